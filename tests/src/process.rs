//! A server in a child process, spoken to over its real stdin and stdout, or over HTTP.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use mcp_runtime::testing::Revision;
use serde_json::{Value, json};

use crate::posts::Posts;
use crate::{Spec, usage};

/// How long anything may take before a test counts it as hung.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// A request as a client on `revision` with these capabilities writes it.
pub fn request(
    revision: Revision,
    capabilities: &Value,
    id: Value,
    method: &str,
    mut params: Value,
) -> Value {
    if revision >= Revision::V2026_07_28 {
        let meta = &mut params["_meta"];
        meta["io.modelcontextprotocol/protocolVersion"] = revision.name().into();
        meta["io.modelcontextprotocol/clientCapabilities"] = capabilities.clone();
        meta["io.modelcontextprotocol/clientInfo"] = json!({ "name": "tests", "version": "1" });
    }
    json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })
}

/// The first text of a tool's reply.
#[track_caller]
pub fn text(reply: &Value) -> &str {
    reply["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {reply}"))
}

/// Every message that it receives goes through [`Spec`]. The child is killed on drop.
pub struct Process {
    child: Child,
    input: Option<ChildStdin>,
    posts: Option<Posts>,
    reads_stderr: Arc<AtomicBool>,
    lines: Receiver<String>,
    stderr: Option<JoinHandle<String>>,
    spec: Spec,
    revision: Revision,
    capabilities: Value,
    client_name: String,
    next_id: u64,
}

impl Process {
    /// Starts a server and sends nothing. With `--http` among its arguments, messages are posted.
    pub fn spawn(command: &mut Command, revision: Revision) -> Self {
        let spawned =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        let (stdout, mut stderr) =
            (child.stdout.take().unwrap(), BufReader::new(child.stderr.take().unwrap()));
        // Unbuffered, so that a test that does not read is a client that does not read.
        let (sender, lines) = mpsc::sync_channel(0);
        let mut posts = None;
        if command.get_args().any(|argument| argument == "--http") {
            let line = stderr.by_ref().lines().next().unwrap().unwrap();
            let (_, url) = line.split_once("listening on http://").expect(&line);
            posts = Some(Posts::new(url.trim_end_matches("/mcp"), revision, sender));
        } else {
            thread::spawn(move || {
                BufReader::new(stdout).lines().try_for_each(|line| sender.send(line.unwrap()))
            });
        }
        let reads_stderr = Arc::new(AtomicBool::new(true));
        let is_reading = Arc::clone(&reads_stderr);
        let stderr = thread::spawn(move || {
            let mut text = String::new();
            while stderr.read_line(&mut text).unwrap() > 0 {
                while !is_reading.load(Ordering::Relaxed) {
                    thread::sleep(Duration::from_millis(5));
                }
            }
            text
        });
        let (input, spec) = (child.stdin.take(), Spec::new(revision));
        Self {
            child,
            input,
            posts,
            reads_stderr,
            lines,
            stderr: Some(stderr),
            spec,
            revision,
            capabilities: json!({}),
            client_name: "tests".into(),
            next_id: 0,
        }
    }

    /// Starts a server, and shakes hands if the revision does.
    pub fn connect(command: &mut Command, revision: Revision, capabilities: Value) -> Self {
        Self::connect_as("tests", command, revision, capabilities)
    }

    /// As [`connect`](Self::connect), for a client that calls itself `client_name`.
    pub fn connect_as(
        client_name: &str,
        command: &mut Command,
        revision: Revision,
        capabilities: Value,
    ) -> Self {
        let mut process = Self::spawn(command, revision);
        if revision < Revision::V2026_07_28 {
            let client = json!({ "name": client_name, "version": "1" });
            let greeting = json!({ "protocolVersion": revision.name(), "capabilities": capabilities, "clientInfo": client });
            let reply = process.request("initialize", greeting);
            assert_eq!(reply["result"]["protocolVersion"], revision.name());
            process.notify("notifications/initialized", json!({}));
        }
        process.capabilities = capabilities;
        process.client_name = client_name.into();
        process
    }

    /// Writes bytes as they are.
    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        match &mut self.posts {
            Some(posts) => posts.send(bytes.as_ref()),
            None => {
                self.input
                    .as_mut()
                    .expect("the input is closed")
                    .write_all(bytes.as_ref())
                    .unwrap();
            }
        }
    }

    /// Writes one message.
    pub fn send(&mut self, message: &Value) {
        self.spec.sent(message);
        self.write(format!("{message}\n"));
    }

    /// Sends a notification.
    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    /// Sends a request, and returns its id.
    pub fn start(&mut self, method: &str, params: Value) -> u64 {
        self.next_id += 1;
        let mut message =
            request(self.revision, &self.capabilities, self.next_id.into(), method, params);
        if let Some(name) =
            message.pointer_mut("/params/_meta/io.modelcontextprotocol~1clientInfo/name")
        {
            *name = self.client_name.as_str().into();
        }
        self.send(&message);
        self.next_id
    }

    /// Sends a tool call, and returns its id.
    pub fn start_call(&mut self, name: &str, arguments: Value) -> u64 {
        self.start("tools/call", json!({ "name": name, "arguments": arguments }))
    }

    /// Sends a request. The next message must be its reply.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.start(method, params);
        let reply = self.receive();
        assert_eq!(reply["id"], id, "another message came first: {reply}");
        reply
    }

    /// Calls a tool. The next message must be its reply.
    #[track_caller]
    pub fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({ "name": name, "arguments": arguments }))
    }

    /// The next line, unparsed; `None` at the end of the output.
    #[track_caller]
    pub fn receive_line(&mut self) -> Option<String> {
        match self.lines.recv_timeout(PATIENCE) {
            Err(RecvTimeoutError::Timeout) => panic!("the server sent nothing for {PATIENCE:?}"),
            line => line.ok(),
        }
    }

    /// The next message.
    #[track_caller]
    pub fn receive(&mut self) -> Value {
        let line = self.receive_line().expect("the server closed its output");
        self.parse(&line)
    }

    #[track_caller]
    fn parse(&mut self, line: &str) -> Value {
        let message =
            serde_json::from_str(line).unwrap_or_else(|error| panic!("not JSON ({error}): {line}"));
        self.spec.received(&message);
        message
    }

    /// Takes the child's stdin, to write from another thread or to close it.
    pub fn take_input(&mut self) -> ChildStdin {
        self.input.take().expect("the input is closed")
    }

    /// The requests of a server that listens on HTTP.
    pub fn posts(&mut self) -> &mut Posts {
        self.posts.as_mut().expect("the server is on stdio")
    }

    /// Stops reading the child's stderr, or goes on with it.
    pub fn read_stderr(&self, is_read: bool) {
        self.reads_stderr.store(is_read, Ordering::Relaxed);
    }

    /// Sends a signal, such as `TERM`.
    pub fn signal(&self, name: &str) {
        signal(&self.child, name);
    }

    /// Fails if the child has ever had more memory than this, beside its code. Only Linux tells,
    /// so other systems report a skip.
    #[track_caller]
    pub fn assert_peak_memory(&self, megabytes: u64) {
        if !cfg!(target_os = "linux") {
            crate::report_skipped("a check of a server's memory, which only Linux tells");
            return;
        }
        let peak = usage::peak_memory(self.id()) / 1_000_000;
        println!("peak: {peak} MB");
        assert!(peak < megabytes, "{peak} MB");
    }

    /// Waits until the child has done all that it can do, which shows in that none of its threads
    /// wakes any more. Only Linux tells, so other systems get a long pause.
    #[track_caller]
    pub fn wait_until_at_rest(&self) {
        // This is longer than the timers of the tools that the tests flood a server with.
        const QUIET: Duration = Duration::from_millis(100);

        if !cfg!(target_os = "linux") {
            thread::sleep(Duration::from_secs(3));
            return;
        }
        wait_until("the server's threads stop waking", || {
            let Some(before) = usage::switches_if_asleep(self.id()) else { return false };
            thread::sleep(QUIET);
            usage::switches_if_asleep(self.id()) == Some(before)
        });
    }

    /// The child's process id.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Waits for the child to end by itself.
    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        wait(&mut self.child)
    }

    /// Closes the input, or over HTTP sends SIGTERM, and goes on as [`rest`](Self::rest).
    #[track_caller]
    pub fn finish(mut self) -> (Vec<Value>, String) {
        self.input = None;
        if self.posts.is_some() {
            self.signal("TERM");
        }
        self.rest()
    }

    /// Expects exit status 0. Returns the messages still to come, and stderr.
    #[track_caller]
    pub fn rest(mut self) -> (Vec<Value>, String) {
        self.posts = None;
        self.read_stderr(true);
        let mut rest = Vec::new();
        while let Some(line) = self.receive_line() {
            rest.push(self.parse(&line));
        }
        let (status, stderr) = (self.wait(), self.stderr.take().unwrap().join().unwrap());
        assert!(status.success(), "{status}: {stderr}");
        (rest, stderr)
    }
}

/// Sends a child a signal, such as `TERM`.
pub fn signal(child: &Child, name: &str) {
    let script = format!("kill -{name} {}", child.id());
    assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
}

/// Waits for a child to end by itself.
#[track_caller]
pub fn wait(child: &mut Child) -> ExitStatus {
    let deadline = Instant::now() + PATIENCE;
    while Instant::now() < deadline {
        if let Some(status) = child.try_wait().unwrap() {
            return status;
        }
        thread::sleep(Duration::from_millis(5));
    }
    let _ = child.kill();
    panic!("the server did not leave");
}

impl Drop for Process {
    fn drop(&mut self) {
        self.read_stderr(true);
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The exit code, stdout and stderr of a command that has no terminal.
pub fn run(command: &mut Command) -> (i32, String, String) {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

/// The binary of a demo, which only `--workspace` builds with the tests.
pub fn demo(name: &str) -> PathBuf {
    let test = std::env::current_exe().unwrap();
    let binaries = test.parent().unwrap().parent().unwrap();
    let binary = binaries.join(format!("{name}{}", std::env::consts::EXE_SUFFIX));
    assert!(binary.exists(), "{name} is not built; test with `--workspace`");
    binary
}

/// Waits for a condition. `what` names it, for the failure if it never holds.
#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !holds() {
        assert!(Instant::now() < deadline, "waited in vain until {what}");
        thread::sleep(Duration::from_millis(2));
    }
}

/// Waits until a `fault-server` runs exactly `count` of the calls that it keeps count of.
#[track_caller]
pub fn wait_until_running(server: &mut Process, count: usize) {
    wait_until(&format!("{count} calls run at once"), || {
        server.call("running", json!({}))["result"]["content"][0]["text"] == *count.to_string()
    });
}

/// A command for a server, which the variables of whoever runs the tests do not affect.
pub fn command(binary: impl AsRef<Path>, args: &[&str]) -> Command {
    let mut command = Command::new(binary.as_ref());
    command.args(args).env_remove("RUST_LOG").env_remove("MCP_STATE_SECRET");
    command
}
