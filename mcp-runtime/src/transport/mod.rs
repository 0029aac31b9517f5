//! The ways that messages reach a connection.

pub(crate) mod local;
pub(crate) mod stdio;
