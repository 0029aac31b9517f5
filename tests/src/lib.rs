//! What the tests share: a client for a real child process, and the specification's schemas.

mod manual;
mod posts;
mod process;
mod spec;
mod usage;

pub use posts::Posts;
pub use process::{
    PATIENCE, Process, command, demo, request, run, signal, text, wait, wait_until,
    wait_until_running,
};
pub use spec::Spec;

/// Says that a check did not run. The test harness would hide what `eprintln!` says.
pub fn report_skipped(what: &str) {
    use std::io::Write;
    let _ = writeln!(std::io::stderr(), "skipped: {what}");
}
