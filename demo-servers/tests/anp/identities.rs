//! What `anp_setAuth` reads, and what it refuses.

use std::fs;
use std::path::Path;

use base64::Engine;
use base64::prelude::{BASE64_URL_SAFE, BASE64_URL_SAFE_NO_PAD};
use serde_json::json;
use tempfile::TempDir;

use crate::agent::Agent;
use crate::bridge::{Bridge, Outcome, assert_fails};
use crate::keys::{ALICE, BOB, Guest, multibase, pem, secp256k1};

const BAD_DOCUMENT: &str = "ANP_DID_LOAD_ERROR";
const BAD_KEY: &str = "ANP_KEY_LOAD_ERROR";

fn load(bridge: &Bridge, document: impl ToString, key: &str) -> Outcome {
    fs::write(bridge.key_dir().join("did.json"), document.to_string()).unwrap();
    fs::write(bridge.key_dir().join("key.pem"), key).unwrap();
    bridge.set_auth("did.json", "key.pem")
}

fn assert_signs_as(bridge: &Bridge, agent: &Agent, key_id: &str) {
    bridge.book(&agent.url("/rpc")).unwrap();
    let input = &agent.seen().pop().unwrap().headers["signature-input"];
    assert!(input.ends_with(&format!("keyid=\"{key_id}\"")), "{input}");
}

#[test]
fn every_published_form_of_a_key_matches_that_key_alone() {
    let (raw, point) = (ALICE.public_key(), BOB.public_key());
    let compressed = [&[2 + point[64] % 2], &point[1..33]].concat();
    let bridge = Bridge::to(&[]);
    for (guest, method) in [
        (ALICE, json!({ "publicKeyMultibase": multibase(&[&[0xed, 1], &raw]) })),
        (ALICE, json!({ "publicKeyMultibase": multibase(&[&raw]) })),
        (ALICE, json!({ "publicKeyBase58": multibase(&[&raw])[1..] })),
        (ALICE, json!({ "publicKeyJwk": { "crv": "Ed25519", "x": BASE64_URL_SAFE.encode(&raw) } })),
        (BOB, BOB.document()["verificationMethod"][0].take()),
        (BOB, json!({ "publicKeyMultibase": multibase(&[&point]) })),
        (BOB, json!({ "publicKeyMultibase": multibase(&[&[0xe7, 1], &compressed]) })),
    ] {
        let document = guest.document_with(method);
        load(&bridge, &document, &guest.private_pem()).unwrap();
        for stranger in [Guest::Ed25519(1), Guest::Secp256k1(1)] {
            assert_fails(
                load(&bridge, &document, &stranger.private_pem()),
                BAD_KEY,
                "does not match",
            );
        }
    }
}

#[test]
fn a_coordinate_may_lack_its_leading_zero() {
    let guest = Guest::Secp256k1(153);
    let point = guest.public_key();
    assert_eq!(point[1], 0);
    let mut document = guest.document();
    document["verificationMethod"][0]["publicKeyJwk"]["x"] =
        json!(BASE64_URL_SAFE_NO_PAD.encode(&point[2..33]));
    load(&Bridge::to(&[]), document, &guest.private_pem()).unwrap();
}

#[test]
fn files_load_as_openssl_and_windows_editors_save_them() {
    let guest = Guest::Secp256k1(5);
    let sec1 = pem("EC PRIVATE KEY", &secp256k1(5).to_sec1_der().unwrap());
    let parameters = pem("EC PARAMETERS", b"\x06\x05\x2b\x81\x04\x00\x0a");
    let on_windows = |text: &str| format!("\u{feff}{}\r\n\r\n", text.replace('\n', "\r\n"));
    let document = on_windows(&format!("{:#}", guest.document()));
    let bridge = Bridge::to(&[]);
    for key in [
        parameters + &sec1,
        sec1,
        on_windows(&guest.private_pem()),
        guest.private_pem().trim().to_owned(),
    ] {
        assert_eq!(load(&bridge, &document, &key), Ok(json!({ "ok": true })), "{key}");
    }
}

#[test]
fn the_key_id_is_that_of_the_matching_authentication_entry() {
    let mut embedded = BOB.document()["verificationMethod"][0].take();
    embedded["id"] = json!("#spare");
    let mut document = ALICE.document();
    document["authentication"] = json!(["#key-1", embedded]);
    let agent = Agent::obliging();
    let bridge = Bridge::to(&[&agent]);
    for (guest, name) in [(ALICE, "key-1"), (BOB, "spare")] {
        load(&bridge, &document, &guest.private_pem()).unwrap();
        assert_signs_as(&bridge, &agent, &format!("{}#{name}", ALICE.did()));
    }
}

#[test]
fn a_failure_names_its_cause_echoes_nothing_and_keeps_the_identity() {
    let (document, key) = (BOB.document().to_string(), BOB.private_pem());
    let unauthorized =
        json!({ "id": BOB.did(), "verificationMethod": BOB.document()["verificationMethod"] });
    let agent = Agent::obliging();
    let bridge = Bridge::signed_in(ALICE, &[&agent]);
    for (document, key, code, cause) in [
        ("SECRET=1", &*key, BAD_DOCUMENT, "not valid JSON (line 1, column 1)"),
        (r#""SECRET""#, &key, BAD_DOCUMENT, "no `id`"),
        (r#"{"id": "SECRET"}"#, &key, BAD_DOCUMENT, "no `id`"),
        (&document.replace("guests", r#"SECRET\""#), &key, BAD_DOCUMENT, "no `id`"),
        (&unauthorized.to_string(), &key, BAD_DOCUMENT, "`authentication`"),
        (&"SECRET".repeat(11_000), &key, BAD_DOCUMENT, "larger than 65536 bytes"),
        (&document, "-----BEGIN SECRET", BAD_KEY, "PEM"),
        (&document, &key.replace("PRIVATE", "ENCRYPTED PRIVATE"), BAD_KEY, "unencrypted"),
        (&document.replace("guests", "SECRET"), &ALICE.private_pem(), BAD_KEY, "does not match"),
    ] {
        let error = assert_fails(load(&bridge, document, key), code, cause);
        assert!(!error.to_string().contains("SECRET"), "{error}");
    }
    assert_signs_as(&bridge, &agent, &format!("{}#key-1", ALICE.did()));
}

#[test]
fn only_files_inside_the_key_folder_are_read() {
    let bridge = Bridge::signed_in(ALICE, &[]);
    let inside = bridge.key_dir();
    bridge.set_auth(inside.join("did.json"), "./key.pem").unwrap();
    assert_fails(bridge.set_auth(".", "key.pem"), BAD_DOCUMENT, "not a regular file");

    // A sibling whose name begins with the key folder's.
    let outside = TempDir::with_prefix(inside.file_name().unwrap()).unwrap();
    ALICE.save(outside.path());
    let mut ways_out =
        vec![outside.path().to_owned(), Path::new("..").join(outside.path().file_name().unwrap())];
    #[cfg(unix)]
    std::os::unix::fs::symlink(outside.path(), inside.join("link")).unwrap();
    ways_out.extend(["link", "missing"].map(Into::into));
    for folder in ways_out {
        let cause = "is not a file inside --key-dir";
        assert_fails(bridge.set_auth(folder.join("did.json"), "key.pem"), BAD_DOCUMENT, cause);
        assert_fails(bridge.set_auth("did.json", folder.join("key.pem")), BAD_KEY, cause);
    }
}
