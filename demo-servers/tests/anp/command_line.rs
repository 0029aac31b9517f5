//! The real binary: its flags, its environment and its log.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::agent::{Agent, Answer};
use crate::keys::{ALICE, BOB};

/// The binary, with the identity in `folder` named by the environment.
fn binary(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_anp-bridge"));
    command.env("ANP_DID_DOCUMENT_PATH", folder.join("did.json"));
    command.env("ANP_DID_PRIVATE_KEY_PATH", folder.join("key.pem"));
    command
}

fn alice() -> TempDir {
    let folder = TempDir::new().unwrap();
    ALICE.save(folder.path());
    folder
}

#[track_caller]
fn assert_stops(command: &mut Command, cause: &str) {
    let output = command.output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && stderr.contains(cause), "{stderr}");
}

#[test]
fn the_environment_gives_an_identity_but_no_proxy() {
    let (folder, agent, proxy) = (alice(), Agent::obliging(), Agent::obliging());
    let mut command = binary(folder.path());
    command.env("ALL_PROXY", proxy.url("")).env_remove("NO_PROXY").env_remove("no_proxy");
    command.args(["call", "anp_fetchDoc", &format!("url={}", agent.url("/"))]);
    assert!(command.args(["--allow-origin", &agent.url("/")]).output().unwrap().status.success());
    assert!(agent.seen()[0].headers["signature-input"].contains(&ALICE.did()));
    assert!(proxy.seen().is_empty());
}

#[test]
fn config_carries_the_environments_identity_to_the_host() {
    let folder = alice();
    let output = binary(folder.path()).arg("config").output().unwrap();
    let config: Value = serde_json::from_slice(&output.stdout).unwrap();
    let [document, key] = ["did.json", "key.pem"].map(|name| folder.path().join(name));
    assert_eq!(
        config["mcpServers"]["anp-bridge"]["args"],
        json!(["--did-document", document, "--did-private-key", key])
    );
}

#[test]
fn a_bad_setting_stops_the_start() {
    let folder = alice();
    let start = || binary(folder.path());
    assert_stops(start().env_remove("ANP_DID_PRIVATE_KEY_PATH"), "needs both");
    assert_stops(start().arg("--key-dir").arg(folder.path().join("key.pem")), "not a directory");
    for origin in
        ["127.0.0.1:8800", "http://127.0.0.1:8800/api", "http://me@127.0.0.1", "ftp://127.0.0.1"]
    {
        assert_stops(start().args(["--allow-origin", origin]), "expected http(s)://HOST[:PORT]");
    }
    std::fs::write(folder.path().join("key.pem"), BOB.private_pem()).unwrap();
    assert_stops(&mut start(), "does not match");
}

#[test]
fn the_fullest_log_holds_no_parameter_key_or_token() {
    // A fetch earns a token; a call spends it, is signed again, and fails in the agent's own words.
    let agent = Agent::new(|request, _| match (request.method.as_str(), request.proof()) {
        ("GET", _) => request.succeed().granting("SECRET-token"),
        (_, "signature") => Answer::json(json!({ "error": { "message": "SECRET-answer" } })),
        _ => Answer::status(401),
    });
    let folder = alice();
    let mut command = binary(folder.path());
    command.args(["--log-level=trace", "--allow-origin", &agent.url("")]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();

    let url = agent.url("/SECRET-path?SECRET-query");
    let client = json!({ "name": "test", "version": "1" });
    let booking = json!({ "endpoint": url, "method": "book", "params": ["SECRET-card"] });
    for (method, params) in [
        (
            "initialize",
            json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client }),
        ),
        ("tools/call", json!({ "name": "anp_fetchDoc", "arguments": { "url": url } })),
        ("tools/call", json!({ "name": "anp_invokeOpenRPC", "arguments": booking })),
    ] {
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        writeln!(child.stdin.as_mut().unwrap(), "{request}").unwrap();
        answers.next().unwrap().unwrap();
    }
    let log = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();

    assert_eq!(agent.proofs(), ["signature", "Bearer SECRET-token", "signature"]);
    assert_eq!(log.matches("agent answered").count(), 3, "{log}");
    for secret in ["SECRET", "sig1=", ALICE.private_pem().lines().nth(1).unwrap()] {
        assert!(!log.contains(secret), "{log}");
    }
}

#[cfg(feature = "http")]
#[test]
fn over_http_no_caller_can_change_the_identity() {
    use std::io::Read;

    let (alices, bobs, agent) = (alice(), TempDir::new().unwrap(), Agent::obliging());
    BOB.save(bobs.path());
    let mut command = binary(alices.path());
    command.args(["--http=0", "--allow-origin", &agent.url(""), "--key-dir"]).arg(bobs.path());
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
    let listening = log.find(|line| line.contains("listening")).unwrap();
    let address = listening.split('/').nth(2).unwrap();

    // No assertion until the server is stopped, so that a failure leaves no process behind.
    let call = |name: &str, arguments: Value| {
        let params = json!({ "name": name, "arguments": arguments });
        let body = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params })
            .to_string();
        let request = format!(
            "POST /mcp HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\
             Content-Length: {}\r\nContent-Type: application/json\r\n\
             MCP-Protocol-Version: 2025-11-25\r\n\
             Accept: application/json, text/event-stream\r\n\r\n{body}",
            body.len()
        );
        let (mut stream, mut response) = (std::net::TcpStream::connect(address)?, String::new());
        stream.write_all(request.as_bytes())?;
        stream.read_to_string(&mut response).map(|_| response)
    };
    let paths = json!({ "didDocumentPath": "did.json", "didPrivateKeyPath": "key.pem" });
    let switched = call("anp_setAuth", paths);
    let fetched = call("anp_fetchDoc", json!({ "url": agent.url("/") }));
    child.kill().unwrap();
    child.wait().unwrap();

    let (switched, fetched) = (switched.unwrap(), fetched.unwrap());
    assert!(switched.contains("unknown tool `anp_setAuth`"), "{switched}");
    assert!(fetched.contains(r#""structuredContent":{"ok":true"#), "{fetched}");
    assert!(agent.seen()[0].headers["signature-input"].contains(&ALICE.did()));
}
