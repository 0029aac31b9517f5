//! Runs the releases of the binary `release-server`.

use std::path::Path;
use std::process::Command;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Format {
    /// What `list --json` prints.
    Versioned,
    /// A file in `unversioned`, which the same release printed when it was built with the runtime
    /// of commit e236710.
    Unversioned,
}

pub(crate) fn command(release: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_release-server"));
    command.env("RELEASE", release);
    command
}

pub(crate) fn listing(format: Format, release: &str) -> String {
    if let Format::Unversioned = format {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("releases/unversioned");
        return std::fs::read_to_string(folder.join(format!("{release}.json"))).unwrap();
    }
    let (code, stdout, stderr) = tests::run(command(release).args(["list", "--json"]));
    assert_eq!(code, 0, "{stderr}");
    stdout
}

/// The exit code, stdout and stderr of `check --against`.
pub(crate) fn check(release: &str, listing: &str) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("old.json");
    std::fs::write(&file, listing).unwrap();
    tests::run(command(release).args(["check", "--against"]).arg(file))
}

/// A line for each change from the release `old` to `new`. The exit code must be 1 if there is any,
/// and 0 if there is none.
#[track_caller]
pub(crate) fn changes(format: Format, old: &str, new: &str) -> String {
    let (code, stdout, stderr) = check(new, &listing(format, old));
    if stdout.starts_with("No change since") {
        assert_eq!(code, 0, "{stderr}");
        return String::new();
    }
    assert!(code == 1 && stderr.contains("may break a caller"), "{code}: {stdout}{stderr}");
    stdout.trim_end().to_owned()
}
