//! Authentication over HTTP.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use serde_json::json;

use crate::process::Running;
use crate::{Office, assert_has, day, days};

/// The whole response to an application for one day.
fn apply(address: &str, authorization: &str, date: &str) -> String {
    let params = json!({ "name": "apply_leave", "arguments": days("E002", &[date]) });
    let body = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    let body = body.to_string();
    let request = format!(
        "POST /mcp HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n{authorization}\
         Accept: application/json, text/event-stream\r\nContent-Type: application/json\r\n\
         Content-Length: {}\r\n\r\n{body}",
        body.len()
    );
    let mut stream = TcpStream::connect(address).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    response
}

#[test]
fn credentials_come_from_each_request_and_never_from_the_environment() {
    let office = Office::new();
    let mut command = office.command("--http 0");
    command.stderr(Stdio::piped()).env("MCP_AUTH_REQUIRED", "true");
    command.envs(["MCP_SERVER_API_KEY", "MCP_API_KEY"].map(|name| (name, "key-1")));
    command
        .envs(["MCP_SERVER_TOKEN", "MCP_TOKEN", "MCP_BEARER_TOKEN"].map(|name| (name, "token-1")));
    let mut server = Running::start(&mut command);
    let mut log = BufReader::new(server.child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let listening = log.find(|line| line.contains("http://")).unwrap();
    let address = listening.split('/').nth(2).unwrap();

    let attempts = [
        ("", false),
        ("Authorization: Bearer key-1\r\n", true),
        ("", false),
        ("Authorization: Bearer key-2\r\n", false),
        ("Authorization: Bearer \r\n", false),
        ("Authorization: Bearer token-1\r\n", true),
    ];
    for (n, (authorization, is_admitted)) in attempts.into_iter().enumerate() {
        let expected = if is_admitted { "Leave applied for 1 day(s)." } else { "HTTP/1.1 401" };
        assert_has(&apply(address, authorization, &day(n)), expected);
    }
    assert_eq!(office.history("E002"), [day(1), day(5)]);
}
