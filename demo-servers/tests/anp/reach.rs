//! Where the bridge refuses to go. Each refused URL names a server of the test's own.

use crate::agent::{Agent, Answer};
use crate::bridge::{Bridge, assert_fails};

const CODE: &str = "ANP_REQUEST_ERROR";

/// Spellings of one loopback port, with the reason why each is refused.
fn spellings(agent: &Agent) -> Vec<(String, &'static str)> {
    [
        ("http://127.0.0.1", "is not HTTPS"),
        ("https://127.0.0.1", "is not a public address"),
        ("https://2130706433", "is not a public address"),
        ("https://0x7f.1", "is not a public address"),
        ("https://[::ffff:127.0.0.1]", "is not a public address"),
        ("https://localhost", "localhost has no public address"),
        ("ftp://127.0.0.1", "scheme is `ftp`"),
    ]
    .map(|(start, cause)| (format!("{start}:{}/", agent.port), cause))
    .into()
}

#[test]
fn loopback_is_refused_in_every_spelling() {
    let agent = Agent::obliging();
    let bridge = Bridge::to(&[]);
    for (url, cause) in spellings(&agent) {
        let refusal = assert_fails(bridge.fetch(&url), CODE, cause);
        // The same words: a call that never left is not in doubt.
        assert_eq!(bridge.book(&url), Err(refusal));
    }
    assert!(agent.seen().is_empty());
}

#[test]
fn each_redirect_is_judged_again() {
    let forbidden = Agent::obliging();
    for (url, cause) in spellings(&forbidden) {
        let allowed = Agent::new(move |_, _| Answer::redirect(307, &url));
        assert_fails(Bridge::to(&[&allowed]).fetch(&allowed.url("/")), CODE, cause);
    }
    assert!(forbidden.seen().is_empty());
}

#[test]
fn allowing_an_origin_allows_no_other_scheme_or_name() {
    let agent = Agent::obliging();
    let bridge = Bridge::to(&[&agent]);
    for start in ["https://127.0.0.1", "http://localhost", "https://localhost"] {
        assert_fails(bridge.fetch(&format!("{start}:{}/", agent.port)), CODE, "--allow-origin");
    }
    bridge.fetch(&agent.url("/")).unwrap();
    assert_eq!(agent.seen().len(), 1);
}

#[test]
fn malformed_urls_are_refused_by_cause() {
    let agent = Agent::obliging();
    let bridge = Bridge::to(&[&agent]);
    assert_fails(bridge.fetch("ad.json"), CODE, "not a full URL");
    assert_fails(
        bridge.fetch(&agent.url("/").replace("//", "//me:pw@")),
        CODE,
        "user name or password",
    );
    assert_fails(bridge.fetch(&agent.url(&"/a".repeat(2048))), CODE, "longer than 4096 bytes");
    assert!(agent.seen().is_empty());
}
