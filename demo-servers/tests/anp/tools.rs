//! The tools as a host sees them.

use demo_servers::anp::Callers;
use serde_json::json;

use crate::agent::Agent;
use crate::bridge::{Bridge, assert_fails, client};
use crate::keys::ALICE;

fn names(callers: Callers) -> Vec<String> {
    client(&[], callers)
        .tools()
        .iter()
        .map(|tool| tool["name"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn names_are_listed_without_dots_and_called_with_or_without() {
    assert_eq!(names(Callers::One), ["anp_fetchDoc", "anp_invokeOpenRPC", "anp_setAuth"]);

    let agent = Agent::obliging();
    let bridge = Bridge::to(&[&agent]);
    ALICE.save(bridge.key_dir());
    bridge
        .call(
            "anp.setAuth",
            json!({ "didDocumentPath": "did.json", "didPrivateKeyPath": "key.pem" }),
        )
        .unwrap();
    bridge.call("anp.fetchDoc", json!({ "url": agent.url("/") })).unwrap();
    bridge
        .call("anp.invokeOpenRPC", json!({ "endpoint": agent.url("/"), "method": "book" }))
        .unwrap();
    assert_eq!(agent.proofs(), ["signature", "signature"]);
}

#[test]
fn many_callers_cannot_change_the_identity() {
    assert_eq!(names(Callers::Many), ["anp_fetchDoc", "anp_invokeOpenRPC"]);
    let refusal = client(&[], Callers::Many).call("anp.setAuth", json!({})).unwrap_err();
    assert!(refusal.message.starts_with("unknown tool"), "{refusal}");
}

#[test]
fn without_a_key_folder_no_file_is_read() {
    let folder = tempfile::tempdir().unwrap();
    ALICE.save(folder.path());
    let [document, key] = ["did.json", "key.pem"].map(|name| folder.path().join(name));
    let paths = json!({ "didDocumentPath": document, "didPrivateKeyPath": key });
    let refusal = client(&[], Callers::One).call("anp_setAuth", paths).unwrap_err();
    assert_eq!(
        refusal.message,
        r#"{"ok":false,"error":{"code":"ANP_DID_LOAD_ERROR","message":"no file may be read unless the bridge is started with --key-dir"}}"#
    );
}

#[test]
fn bad_arguments_fail_in_the_same_shape_as_all_else() {
    let agent = Agent::obliging();
    let bridge = Bridge::to(&[&agent]);
    assert_fails(bridge.call("anp_fetchDoc", json!({})), "ANP_REQUEST_ERROR", "`url`: missing");
    let arguments = json!({ "endpoint": agent.url("/"), "method": "book", "params": 5 });
    assert_fails(bridge.call("anp_invokeOpenRPC", arguments), "ANP_REQUEST_ERROR", "`params`");
    assert!(agent.seen().is_empty());
}

#[test]
fn params_that_a_host_sent_as_text_arrive_as_json() {
    let agent = Agent::obliging();
    let bridge = Bridge::to(&[&agent]);
    for params in [json!({ "nights": 2 }), json!([2])] {
        let arguments =
            json!({ "endpoint": agent.url("/"), "method": "book", "params": params.to_string() });
        bridge.call("anp_invokeOpenRPC", arguments).unwrap();
        assert_eq!(agent.seen().pop().unwrap().json()["params"], params);
    }
}
