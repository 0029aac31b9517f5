//! Every request gets exactly one answer, and the next one still works.

use mcp_runtime::testing::Revision;
use serde_json::{Value, json};
use tests::{Process, text};

use crate::{PING, PONG, assert_sound, command, connect, server};

/// A call with its id last, where the TypeScript SDK puts it.
fn call_with(tool: &str, arguments: &[u8]) -> Vec<u8> {
    let start =
        format!(r#"{{"method":"tools/call","params":{{"id":9,"name":"{tool}","arguments":"#);
    [start.as_bytes(), arguments, b"},\"jsonrpc\":\"2.0\",\"id\":\"last\"}\n"].concat()
}

fn nested(levels: usize) -> Vec<u8> {
    call_with(
        "any",
        format!(r#"{{"value":{}{}}}"#, "[".repeat(levels), "]".repeat(levels)).as_bytes(),
    )
}

#[track_caller]
fn assert_refused(server: &mut Process, line: &[u8], id: Value, code: i64, cause: &str) {
    server.write(line);
    let reply = server.receive();
    assert_eq!((&reply["id"], &reply["error"]["code"]), (&id, &json!(code)), "{reply}");
    assert!(reply["error"]["message"].as_str().unwrap().contains(cause), "{reply}");
}

#[test]
fn line_endings_and_padding_do_not_matter() {
    let mut server = Process::spawn(&mut command(&[]), Revision::V2025_11_25);
    server.write(format!("\u{feff}{PING}\r\n\n\r\n  \t\n  {PING}  \n{PING}"));
    assert_eq!(server.finish().0, vec![PONG.parse::<Value>().unwrap(); 3]);
}

#[test]
fn input_that_is_there_before_the_server_starts_is_all_answered() {
    let call = call_with("echo", br#"{"text":"first"}"#);
    for first in [&call[..], format!("{PING}\n").as_bytes(), b"broken\n"] {
        let (reader, mut writer) = std::io::pipe().unwrap();
        std::io::Write::write_all(&mut writer, &[first, PING.as_bytes()].concat()).unwrap();
        drop(writer);
        let output =
            String::from_utf8(command(&[]).stdin(reader).output().unwrap().stdout).unwrap();
        assert!(output.lines().count() == 2 && output.lines().any(|line| line == PONG), "{output}");
    }
}

#[test]
fn a_message_may_come_a_byte_at_a_time() {
    let mut server = server(&[]);
    for byte in call_with("echo", r#"{"text":"甲方"}"#.as_bytes()) {
        server.write([byte]);
        std::thread::yield_now();
    }
    assert_eq!(text(&server.receive()), "甲方");
}

#[test]
fn malformed_lines_are_parse_errors() {
    let mut server = server(&[]);
    for line in ["hello", "{", "[1,", "{\"method\":\"ping\",}", "\0", "{} {}"] {
        assert_refused(
            &mut server,
            format!("{line}\n").as_bytes(),
            json!(null),
            -32700,
            "not valid JSON",
        );
    }
    assert_refused(
        &mut server,
        b"{\"id\":7,\"method\":\"ping\",\"params\":{\n",
        json!(7),
        -32700,
        "not valid JSON",
    );
    assert_refused(
        &mut server,
        b"{\"id\":8 \"method\":\"ping\"}\n",
        json!(8),
        -32700,
        "not valid JSON",
    );
    assert_sound(server);
}

#[test]
fn json_that_is_no_request_is_invalid() {
    let mut server = server(&[]);
    for (line, id, cause) in [
        ("42", json!(null), "an object"),
        ("[]", json!(null), "a batch holds"),
        ("{}", json!(null), "`method`"),
        (r#"{"jsonrpc":"2.0","id":1}"#, json!(1), "`method`"),
        (r#"{"jsonrpc":"2.0","id":2,"method":5}"#, json!(2), "`method`"),
        (r#"{"jsonrpc":"1.0","id":3,"method":"ping"}"#, json!(3), "`jsonrpc`"),
        (r#"{"jsonrpc":"2.0","params":[],"method":"ping","id":4}"#, json!(4), "`params`"),
        (r#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#, json!(null), "`id`"),
        (r#"{"jsonrpc":"2.0","id":{"a":1},"method":"ping"}"#, json!(null), "`id`"),
    ] {
        assert_refused(&mut server, format!("{line}\n").as_bytes(), id, -32600, cause);
    }
    assert_sound(server);
}

#[test]
fn unreadable_requests_are_answered_by_their_id() {
    let mut server = server(&["bytes=100000"]);
    let large = format!(r#"{{"text":"{}"}}"#, r#"\",\"id\":1}\\"#.repeat(30_000));
    for (line, code, cause) in [
        (call_with("echo", b"{\"text\":\"\xff\xfe\"}"), -32700, "not UTF-8"),
        (call_with("echo", br#"{"text":"\ud83d"}"#), -32700, "surrogate"),
        (call_with("any", br#"{"value":1e999}"#), -32700, "out of range"),
        (b"{\"\\u0069d\":\"last\",\"method\":\"x\",\"result\":1e999}\n".into(), -32700, "range"),
        (nested(10_000), -32600, "128 levels"),
        (call_with("echo", large.as_bytes()), -32600, "100000 bytes"),
    ] {
        assert_refused(&mut server, &line, json!("last"), code, cause);
    }
    assert_sound(server);
}

#[test]
fn limits_are_exact() {
    for limit in [10, 256] {
        let mut server = server(&[&format!("nesting={limit}")]);
        server.write(nested(limit - 3));
        assert_eq!(text(&server.receive()), (2 * (limit - 3)).to_string());
        assert_refused(&mut server, &nested(limit - 2), json!("last"), -32600, "levels");
    }
    let mut server =
        Process::spawn(&mut command(&[&format!("bytes={}", PING.len())]), Revision::V2025_11_25);
    server.write(format!("{PING}\r\n"));
    assert_eq!(server.receive_line().unwrap(), PONG);
    assert_refused(
        &mut server,
        format!("{PING} \n").as_bytes(),
        json!("p"),
        -32600,
        "over the limit",
    );
}

#[test]
fn every_character_comes_back_at_every_alignment() {
    let characters = ('\0'..='\u{ff}').chain(['甲', '\u{2028}', '😀']);
    let all: String = characters
        .flat_map(|c| (0..17).map(move |gap| format!("{}{c}", "!".repeat(gap))))
        .collect();
    let mut server = server(&[]);
    for sent in [&all[..], "", "\"", "1234567\\", "12345678\n"] {
        assert_eq!(text(&server.call("echo", json!({ "text": sent }))), sent);
    }
}

#[test]
fn brackets_in_text_are_not_nesting() {
    let brackets = "[{".repeat(1000);
    assert_eq!(text(&server(&[]).call("echo", json!({ "text": brackets }))), brackets);
}

#[test]
fn notifications_and_responses_are_never_answered() {
    let mut server = server(&["bytes=1000"]);
    let padding = "x".repeat(2000);
    for line in [
        r#"{"jsonrpc":"2.0","method":"no/such"}"#,
        r#"{"jsonrpc":"2.0","method":"tools/call","params":{"name":"echo"}}"#,
        r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":[]}}"#,
        r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":7}"#,
        r#"{"jsonrpc":"2.0","method":"x","params":{"a":"\ud83d"}}"#,
        r#"{"jsonrpc":"2.0","id":1,"result":{}}"#,
        r#"{"jsonrpc":"2.0","id":1,"result":null}"#,
        r#"{"jsonrpc":"2.0","id":1,"result":"#,
        r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"?"}}"#,
        r#"{"jsonrpc":"2.0","error":{"code":-32700,"message":"?"}}"#,
        r#"[{"jsonrpc":"2.0","id":1,"error":{"code":-32600,"message":"?"}}]"#,
        &format!(r#"{{"jsonrpc":"2.0","method":"x","params":{{"a":"{padding}"}}}}"#),
        &format!(r#"{{"jsonrpc":"2.0","id":1,"result":{{"a":"{padding}"}}}}"#),
    ] {
        server.write(format!("{line}\n"));
    }
    assert_sound(server);
}

#[test]
fn ids_come_back_exactly() {
    let mut server = server(&[]);
    for id in
        ["0", "-1", "1.0", "1e3", "18446744073709551616000", r#""""#, r#""1""#, r#""\u00e9é\n""#]
    {
        server.write(PING.replace(r#""p""#, id) + "\n");
        assert_eq!(server.receive_line().unwrap(), PONG.replace(r#""p""#, id));
    }
}

#[test]
fn a_reused_id_is_answered_each_time() {
    let mut server = server(&[]);
    server.write(call_with("echo_later", br#"{"text":"a","ms":20}"#).repeat(3));
    assert_eq!(server.finish().0.iter().map(text).collect::<Vec<_>>(), ["a"; 3]);
}

#[test]
fn batches_work_on_the_one_revision_that_has_them() {
    let call = |id, name, arguments| json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": { "name": name, "arguments": arguments } });
    let note = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    let batch = json!([
        call(11, "echo_later", json!({ "text": "slow", "ms": 10 })),
        note,
        call(12, "echo", json!({ "text": "quick" })),
        { "jsonrpc": "2.0", "id": 13, "method": "initialize", "params": { "protocolVersion": "2025-03-26" } },
        call(14, "hang", json!({})),
        { "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 14 } },
    ]);
    let mut server = connect(&[], Revision::V2025_03_26);
    server.send(&batch);
    let mut replies = server.receive().as_array().unwrap().clone();
    replies.sort_by_key(|reply| reply["id"].as_u64());
    assert_eq!((replies.len(), text(&replies[0]), text(&replies[1])), (3, "slow", "quick"));
    assert_eq!(replies[2]["error"]["code"], -32600);
    server.send(&json!([note]));
    assert_sound(server);

    let mut server = connect(&[], Revision::V2025_06_18);
    assert_refused(&mut server, format!("{batch}\n").as_bytes(), json!(null), -32600, "2025-03-26");
    assert_sound(server);
}
