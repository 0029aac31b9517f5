//! `--http` on a real binary.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use reqwest::Method;
use serde_json::{Value, json};
use tests::{text, wait};

use crate::client::Client;

fn command(flags: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_conformance-server"));
    command.args(flags).stderr(Stdio::piped());
    command
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn start(flags: &[&str]) -> (Running, Client) {
    let mut child = command(flags).spawn().unwrap();
    let line = BufReader::new(child.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
    let (_, url) = line.split_once("listening on ").expect(&line);
    (Running(child), Client::at(url.replace("0.0.0.0", "127.0.0.1")))
}

fn refusal(flags: &[&str]) -> String {
    let mut child = command(flags).spawn().unwrap();
    assert!(!wait(&mut child).success());
    String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap()
}

#[tokio::test]
async fn a_bare_port_is_on_loopback_and_has_a_health_check() {
    let (_server, client) = start(&["--http", "0", "--http-allow-host", "tools.example.com"]);
    assert!(client.url.starts_with("http://127.0.0.1:"));
    assert_eq!(
        client.with("host", "tools.example.com").call("test_simple_text", json!({})).await.status(),
        200
    );
    let health = Client::at(client.url.replace("/mcp", "/health")).with("host", "any.example");
    assert_eq!(health.send(Method::GET, &Value::Null, "").await.body().await, "ok\n");
}

#[tokio::test]
async fn a_public_address_needs_tokens_or_an_explicit_flag() {
    assert!(refusal(&["--http", "0.0.0.0:0"]).contains("--http-allow-unauthenticated"));
    assert!(refusal(&["--http", "70000"]).contains("not a port"));
    let (_open, client) = start(&["--http", "0.0.0.0:0", "--http-allow-unauthenticated"]);
    assert_eq!(client.call("test_simple_text", json!({})).await.status(), 200);

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("tokens");
    let flags = ["--http", "0.0.0.0:0", "--http-tokens", file.to_str().unwrap()];
    for (contents, cause) in [
        ("# none\n", "no token"),
        ("\nshort ada\n", "line 2"),
        ("0123456789abcdef a\n0123456789abcdef b", "repeats"),
    ] {
        std::fs::write(&file, contents).unwrap();
        let message = refusal(&flags);
        assert!(message.contains(cause) && !message.contains("0123"), "{message}");
    }
    std::fs::write(&file, "\u{feff}# The team\r\n0123456789abcdef\tada write # since May\r\n")
        .unwrap();
    let (_guarded, client) = start(&flags);
    assert_eq!(client.call("test_simple_text", json!({})).await.status(), 401);
    assert_eq!(
        client.bearing("0123456789abcdef").call("test_simple_text", json!({})).await.status(),
        200
    );
}

#[tokio::test]
async fn sigterm_finishes_calls_and_ends_subscriptions() {
    let (mut server, client) = start(&["--http", "0"]);
    let mut subscription =
        client.request("subscriptions/listen", json!({ "notifications": {} })).await;
    let mut call = client.call("test_tool_with_progress", json!({})).await;
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -TERM {}", server.0.id())])
            .status()
            .unwrap()
            .success()
    );
    let mut last = [Value::Null, Value::Null];
    for (response, last) in [&mut call, &mut subscription].into_iter().zip(&mut last) {
        while let Some(event) = response.event().await {
            *last = event;
        }
    }
    assert_eq!((text(&last[0]), &last[1]["result"]["resultType"]), ("Done.", &json!("complete")));
    assert!(wait(&mut server.0).success());
}
