//! The ways that messages reach a connection.

#[cfg(feature = "http")]
pub(crate) mod http;
#[cfg(any(feature = "cli", feature = "testing"))]
pub(crate) mod local;
pub(crate) mod stdio;
