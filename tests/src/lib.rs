//! What the tests share: a client for a real child process, and the specification's schemas.

mod manual;
mod process;
mod spec;

pub use process::{PATIENCE, Process, request, text, wait};
pub use spec::Spec;
