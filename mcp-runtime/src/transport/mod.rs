//! The ways that messages reach a connection.

#[cfg(feature = "http")]
pub(crate) mod http;
pub(crate) mod local;
pub(crate) mod stdio;
