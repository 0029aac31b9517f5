//! JSON-RPC calls, and never making one twice.

use serde_json::{Value, json};

use crate::agent::{Agent, Answer, Delivery};
use crate::bridge::{Bridge, Outcome, assert_fails};
use crate::keys::ALICE;

const IN_DOUBT: &str = "the agent may have carried out the call";

/// The outcome of call 1 when the agent answers with `response`.
fn outcome_of(response: Value) -> Outcome {
    let agent = Agent::new(move |_, _| Answer::json(response.clone()));
    let arguments = json!({ "endpoint": agent.url("/rpc"), "method": "book", "id": 1 });
    Bridge::to(&[&agent]).call("anp_invokeOpenRPC", arguments)
}

#[test]
fn params_and_id_arrive_as_given() {
    let agent = Agent::obliging();
    let bridge = Bridge::to(&[&agent]);
    for (params, id) in [
        (json!({ "guest": { "name": "张\"三", "age": "7", "pet": null } }), json!("7")),
        (json!([1, "2", null]), json!(7)),
    ] {
        let arguments =
            json!({ "endpoint": agent.url("/rpc"), "method": "book", "params": params, "id": id });
        let raw = json!({ "jsonrpc": "2.0", "id": id, "result": "done" });
        assert_eq!(
            bridge.call("anp_invokeOpenRPC", arguments),
            Ok(json!({ "ok": true, "result": "done", "raw": raw }))
        );
        let sent = agent.seen().pop().unwrap();
        assert_eq!(
            sent.json(),
            json!({ "jsonrpc": "2.0", "id": id, "method": "book", "params": params })
        );
        assert_eq!(sent.headers["content-type"], "application/json");
    }
}

#[test]
fn absent_params_stay_absent_and_ids_are_fresh() {
    let agent = Agent::obliging();
    let bridge = Bridge::to(&[&agent]);
    for _ in 0..2 {
        bridge
            .call("anp_invokeOpenRPC", json!({ "endpoint": agent.url("/rpc"), "method": "ping" }))
            .unwrap();
    }
    let [first, second] = [0, 1].map(|index| agent.seen()[index].json());
    assert_eq!(first.get("params"), None);
    assert_ne!(first["id"], second["id"]);
}

#[test]
fn a_null_result_or_a_null_error_is_a_success() {
    for raw in [json!({ "id": 1, "result": null }), json!({ "id": 1, "result": 5, "error": null })]
    {
        assert_eq!(
            outcome_of(raw.clone()),
            Ok(json!({ "ok": true, "result": raw["result"], "raw": raw }))
        );
    }
}

#[test]
fn a_json_rpc_error_is_a_failed_invocation() {
    let error = json!({ "code": -32602, "message": "Invalid params", "data": "no such room" });
    let expected = json!({ "code": "ANP_INVOCATION_FAILED", "message": "JSON-RPC error: Invalid params", "raw": error });
    for id in [json!(1), Value::Null] {
        assert_eq!(
            outcome_of(json!({ "jsonrpc": "2.0", "id": id, "error": error })),
            Err(expected.clone())
        );
    }
}

#[test]
fn an_answer_to_something_else_is_invalid() {
    for (response, cause) in [
        (json!({ "openrpc": "1.3.2" }), "neither `result` nor `error`"),
        (json!([{ "id": 1, "result": 5 }]), "neither `result` nor `error`"),
        (json!({ "id": 2, "result": 5 }), "the call's `id`"),
        (json!({ "id": 2, "error": { "message": "no" } }), "the call's `id`"),
    ] {
        let error = assert_fails(outcome_of(response.clone()), "ANP_INVALID_RESPONSE", cause);
        assert_eq!(error["raw"], response);
    }
}

#[test]
fn a_failed_call_is_sent_once_and_says_whether_it_may_have_run() {
    let cases: [(fn() -> Answer, _, _); 6] = [
        (|| Answer::status(403), "ANP_HTTP_ERROR", false),
        (|| Answer::status(429), "ANP_HTTP_ERROR", false),
        (|| Answer::status(500), "ANP_HTTP_ERROR", true),
        (|| Answer::status(503).header("Retry-After", "0"), "ANP_HTTP_ERROR", true),
        (|| Answer::status(200).body("text/html", "<p>Thanks"), "ANP_INVALID_RESPONSE", true),
        (|| Answer::status(200).delivery(Delivery::HangUp), "ANP_REQUEST_ERROR", true),
    ];
    for (answer, code, in_doubt) in cases {
        let agent = Agent::new(move |_, _| answer());
        let error = Bridge::signed_in(ALICE, &[&agent]).book(&agent.url("/rpc")).unwrap_err();
        assert_eq!(error["code"], code);
        assert_eq!(error["message"].as_str().unwrap().contains(IN_DOUBT), in_doubt, "{error}");
        assert_eq!(agent.seen().len(), 1, "{error}");
    }
}

#[test]
fn a_call_follows_no_redirect() {
    for status in [301, 302, 303, 307, 308] {
        let agent = Agent::new(move |_, _| Answer::redirect(status, "/moved"));
        let booked = Bridge::signed_in(ALICE, &[&agent]).book(&agent.url("/rpc"));
        assert_fails(
            booked,
            "ANP_HTTP_ERROR",
            &format!("follows no redirect (to {})", agent.url("/moved")),
        );
        assert_eq!(agent.seen().len(), 1);
    }
}
