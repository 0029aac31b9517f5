//! The stream is the server's alone, whatever kind of stream it is.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::Stdio;

use serde_json::json;
use tests::{text, wait};

use crate::{PING, PONG, assert_sound, command, server};

#[test]
fn whatever_is_printed_goes_to_stderr() {
    let mut server = server(&[]);
    assert_eq!(server.call("noisy", json!({}))["result"]["content"], json!([]));
    assert_eq!(text(&server.call("shell", json!({ "script": "echo from a child" }))), "true");
    let stderr = assert_sound(server);
    for noise in ["unflushed at start", "from println", "from print", "from C", "from a child"] {
        assert!(stderr.contains(noise), "{noise} is not in {stderr}");
    }
}

#[test]
fn a_child_reads_nothing() {
    let mut server = server(&[]);
    // With the real stdin, `cat` would never end.
    assert_eq!(text(&server.call("shell", json!({ "script": "test -z \"$(cat)\"" }))), "true");
    assert_sound(server);
}

#[cfg(target_os = "linux")]
#[test]
fn a_child_inherits_no_copy_of_the_streams() {
    use std::os::fd::AsRawFd;
    let mut child = command(&[])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let name =
        |fd: i32| std::fs::read_link(format!("/proc/self/fd/{fd}")).unwrap().display().to_string();
    let mut input = child.stdin.take().unwrap();
    let [stdin, stdout, stderr] = [
        input.as_raw_fd(),
        child.stdout.as_ref().unwrap().as_raw_fd(),
        child.stderr.as_ref().unwrap().as_raw_fd(),
    ]
    .map(name);
    let params = json!({ "name": "shell", "arguments": { "script": "ls -l /proc/self/fd" } });
    writeln!(
        input,
        "{}",
        json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params })
    )
    .unwrap();
    drop(input);
    let listing = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
    assert!(
        listing.contains(&stderr) && !listing.contains(&stdin) && !listing.contains(&stdout),
        "{listing}"
    );
}

#[test]
fn sockets_work_even_if_they_do_not_block() {
    for is_nonblocking in [false, true] {
        let (mut ours, theirs) = UnixStream::pair().unwrap();
        theirs.set_nonblocking(is_nonblocking).unwrap();
        let end = || Stdio::from(OwnedFd::from(theirs.try_clone().unwrap()));
        let mut child =
            command(&[]).stdin(end()).stdout(end()).stderr(Stdio::null()).spawn().unwrap();
        drop(theirs);
        let long = "x".repeat(2_000_000);
        let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": "echo", "arguments": { "text": long } } });
        ours.write_all(format!("{call}\n").as_bytes()).unwrap();
        ours.shutdown(std::net::Shutdown::Write).unwrap();
        assert_eq!(text(&serde_json::from_reader(BufReader::new(ours)).unwrap()), long);
        assert!(wait(&mut child).success());
    }
}

#[test]
fn files_work() {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("in"), folder.path().join("out"));
    std::fs::write(&input, format!("{PING}\n").repeat(5000)).unwrap();
    let (from, to) = (File::open(input).unwrap(), File::create(&output).unwrap());
    assert!(
        wait(&mut command(&[]).stdin(from).stdout(to).stderr(Stdio::null()).spawn().unwrap())
            .success()
    );
    assert_eq!(std::fs::read_to_string(output).unwrap(), format!("{PONG}\n").repeat(5000));
}

#[test]
#[expect(unsafe_code, reason = "std cannot open a terminal")]
fn a_terminal_works_and_is_told_what_is_wanted() {
    let (mut keyboard, mut terminal) = (0, 0);
    // SAFETY: the other arguments may be null, and on success both descriptors are new and ours.
    let (mut keyboard, terminal) = unsafe {
        use std::ptr::null_mut;
        assert_eq!(
            libc::openpty(&mut keyboard, &mut terminal, null_mut(), null_mut(), null_mut()),
            0
        );
        (File::from_raw_fd(keyboard), File::from_raw_fd(terminal))
    };
    let mut child =
        command(&[]).stdin(terminal).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    write!(keyboard, "{PING}\n\x04").unwrap();
    assert_eq!(
        BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap(),
        PONG
    );
    assert!(wait(&mut child).success());
    let mut stderr = String::new();
    child.stderr.unwrap().read_to_string(&mut stderr).unwrap();
    assert!(
        stderr.contains("faults is an MCP server, waiting for JSON-RPC messages on stdin"),
        "{stderr}"
    );
    assert!(!assert_sound(server(&[])).contains("waiting for"));
}
