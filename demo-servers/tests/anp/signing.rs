//! Signatures, tokens and the one retry.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use jiff::Timestamp;
use sha2::{Digest, Sha256};

use crate::agent::{Agent, Answer, Seen};
use crate::bridge::{Bridge, assert_fails};
use crate::keys::{ALICE, BOB, Guest};

/// The value of `name="value"` in a header.
fn quoted<'a>(header: &'a str, name: &str) -> &'a str {
    let (_, rest) = header.split_once(&format!("{name}=\"")).unwrap();
    rest.split('"').next().unwrap()
}

/// Verifies the message signature against what really arrived, and returns its nonce.
fn verified_nonce(request: &Seen, guest: Guest) -> String {
    let Seen { method, target, headers, body } = request;
    let host = &headers["host"];
    let mut text = format!(
        "\"@method\": {method}\n\"@target-uri\": http://{host}{target}\n\"@authority\": {host}\n"
    );
    let mut names = r#""@method" "@target-uri" "@authority""#.to_owned();
    let digest = (!body.is_empty())
        .then(|| format!("sha-256=:{}:", BASE64_STANDARD.encode(Sha256::digest(body))));
    assert_eq!(headers.get("content-digest"), digest.as_ref());
    if let Some(digest) = digest {
        text += &format!("\"content-digest\": {digest}\n");
        names += r#" "content-digest""#;
    }

    let input = &headers["signature-input"];
    let created: i64 =
        input.split(';').find_map(|part| part.strip_prefix("created=")).unwrap().parse().unwrap();
    assert!((created - Timestamp::now().as_second()).abs() < 300);
    let (expires, nonce, did) = (created + 300, quoted(input, "nonce"), guest.did());
    let parameters = format!(
        r#"({names});created={created};expires={expires};nonce="{nonce}";keyid="{did}#key-1""#
    );
    assert_eq!(*input, format!("sig1={parameters}"));

    let signature = BASE64_STANDARD
        .decode(headers["signature"].strip_prefix("sig1=").unwrap().trim_matches(':'));
    guest.assert_signed(
        format!("{text}\"@signature-params\": {parameters}").as_bytes(),
        &signature.unwrap(),
    );
    nonce.to_owned()
}

fn challenging(challenge: &'static str) -> Agent {
    Agent::new(move |request, earlier| match earlier {
        0 => Answer::status(401).header("WWW-Authenticate", challenge),
        _ => request.succeed(),
    })
}

#[test]
fn each_key_type_signs_the_request_as_it_is_sent() {
    for guest in [ALICE, BOB] {
        let agent = Agent::obliging();
        let bridge = Bridge::signed_in(guest, &[&agent]);
        bridge.fetch(&agent.url("/a/../酒店 1.json?q=a b&r=%2f#top")).unwrap();
        bridge.book(&agent.url("?")).unwrap();
        let seen = agent.seen();
        assert_eq!(seen[0].target, "/%E9%85%92%E5%BA%97%201.json?q=a%20b&r=%2f");
        assert_ne!(verified_nonce(&seen[0], guest), verified_nonce(&seen[1], guest));
    }
}

#[test]
fn the_operator_may_choose_the_older_header() {
    for guest in [ALICE, BOB] {
        let agent = challenging(r#"DIDWba nonce="n-1""#);
        let bridge = Bridge::with_flags(&[&agent], &["--auth-scheme=legacy"]);
        bridge.sign_in(guest);
        bridge.book(&agent.url("/rpc")).unwrap();

        let (header, did) = (&agent.proofs()[1], guest.did());
        let (time, signature) = (quoted(header, "timestamp"), quoted(header, "signature"));
        let expected = format!(
            r#"DIDWba v="1.0", did="{did}", nonce="n-1", timestamp="{time}", verification_method="key-1", signature="{signature}""#
        );
        assert_eq!(*header, expected);
        assert_eq!(time.len(), "2026-01-01T00:00:00Z".len());
        let claims = format!(
            r#"{{"did":"{did}","nonce":"n-1","service":"127.0.0.1","timestamp":"{time}"}}"#
        );
        guest.assert_signed(
            &Sha256::digest(claims),
            &BASE64_URL_SAFE_NO_PAD.decode(signature).unwrap(),
        );
    }
}

#[test]
fn the_agents_nonce_is_signed() {
    for challenge in [
        r#"DIDWba realm="hotel", error="invalid_nonce", nonce="n-1""#,
        r#"didwba error_description="not nonce=\"n-0\", sorry", Nonce=n-1"#,
        r#"Digest nonce="n-0", DIDWba nonce="n-1""#,
    ] {
        let agent = challenging(challenge);
        Bridge::signed_in(ALICE, &[&agent]).book(&agent.url("/rpc")).unwrap();
        let seen = agent.seen();
        assert_eq!(verified_nonce(&seen[1], ALICE), "n-1", "{challenge}");
        assert_eq!(seen[0].body, seen[1].body);
    }
}

#[test]
fn a_request_that_cannot_be_signed_is_not_sent() {
    let agent = challenging(r#"DIDWba nonce="x\";keyid=\"other""#);
    let booked = Bridge::signed_in(ALICE, &[&agent]).book(&agent.url("/rpc"));
    assert_fails(booked, "ANP_REQUEST_ERROR", "cannot sign the request");
    assert_eq!(agent.proofs(), ["signature"]);
}

#[test]
fn a_401_is_retried_once_and_only_with_an_identity() {
    let agent = Agent::new(|_, _| Answer::status(401));
    let bridge = Bridge::to(&[&agent]);
    assert_fails(bridge.book(&agent.url("/rpc")), "ANP_HTTP_ERROR", "no identity is set");
    bridge.sign_in(ALICE);
    assert_fails(bridge.book(&agent.url("/rpc")), "ANP_HTTP_ERROR", "HTTP 401");
    assert_eq!(agent.proofs(), ["nothing", "signature", "signature"]);
}

#[test]
fn a_token_is_reused_until_it_is_refused() {
    let agent = Agent::new(|request, earlier| match earlier {
        0 => request.succeed().granting("one"),
        2 => Answer::status(401),
        4 => request.succeed().header("Authorization", "bearer two"),
        _ => request.succeed(),
    });
    let bridge = Bridge::signed_in(ALICE, &[&agent]);
    for _ in 0..5 {
        bridge.book(&agent.url("/rpc")).unwrap();
    }
    assert_eq!(
        agent.proofs(),
        ["signature", "Bearer one", "Bearer one", "signature", "signature", "Bearer two"]
    );
}

#[test]
fn a_token_lasts_as_long_as_it_says() {
    for (expires_in, second) in [(0, "signature"), (u64::MAX, "Bearer one")] {
        let info = format!(r#"access_token="one", expires_in={expires_in}"#);
        let agent =
            Agent::new(move |request, _| request.succeed().header("Authentication-Info", &info));
        let bridge = Bridge::signed_in(ALICE, &[&agent]);
        bridge.book(&agent.url("/rpc")).unwrap();
        bridge.book(&agent.url("/rpc")).unwrap();
        assert_eq!(agent.proofs(), ["signature", second]);
    }
}

#[test]
fn a_token_serves_one_origin_and_one_identity() {
    let (hotel, airline) =
        (Agent::new(|request, _| request.succeed().granting("alice")), Agent::obliging());
    let bridge = Bridge::signed_in(ALICE, &[&hotel, &airline]);
    bridge.book(&hotel.url("/rpc")).unwrap();
    bridge.book(&airline.url("/rpc")).unwrap();
    bridge.sign_in(BOB);
    bridge.book(&hotel.url("/rpc")).unwrap();
    assert_eq!(airline.proofs(), ["signature"]);
    assert_eq!(hotel.proofs(), ["signature", "signature"]);
    verified_nonce(&hotel.seen()[1], BOB);
}

#[test]
fn a_redirect_within_the_origin_is_signed_afresh() {
    let agent = Agent::new(|request, earlier| match earlier {
        0 => Answer::redirect(302, "/new#top"),
        _ => request.succeed(),
    });
    Bridge::signed_in(BOB, &[&agent]).fetch(&agent.url("/old")).unwrap();
    let seen = agent.seen();
    assert_eq!(seen[1].target, "/new");
    assert_ne!(verified_nonce(&seen[0], BOB), verified_nonce(&seen[1], BOB));
}

#[test]
fn nothing_is_proved_after_a_redirect_leaves_the_origin() {
    // Each redirects to the URL in its query.
    let [home, away] = [(); 2].map(|()| {
        Agent::new(|request, _| match request.target.split_once('?') {
            Some((_, next)) => Answer::redirect(302, next),
            None if request.proof() == "nothing" => Answer::status(401),
            None => request.succeed().granting("home"),
        })
    });
    let bridge = Bridge::signed_in(ALICE, &[&home, &away]);
    let round_trip = home.url(&format!("/?{}?{}", away.url("/"), home.url("/private")));
    let advice = format!("to sign, fetch {} itself", home.url("/private"));

    assert_fails(bridge.fetch(&round_trip), "ANP_HTTP_ERROR", &advice);
    bridge.fetch(&home.url("/private")).unwrap();
    assert_fails(bridge.fetch(&round_trip), "ANP_HTTP_ERROR", &advice);
    assert_eq!(home.proofs(), ["signature", "nothing", "signature", "Bearer home", "nothing"]);
    assert_eq!(away.proofs(), ["nothing", "nothing"]);
}
