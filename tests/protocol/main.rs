//! The messages of each revision, as real binaries send them.

mod any_function;
mod batches;
mod entries;
mod extensions;
mod host_quirks;
mod library;
mod lifecycle;
mod notifications;
mod order_status;
mod questions;
mod tools;
mod turns;

use mcp_runtime::testing::Revision::{self, V2026_07_28};
use serde_json::{Value, json};
use tests::{Process, command};

const SHOP: &str = env!("CARGO_BIN_EXE_feature-server");
const PLANNER: &str = env!("CARGO_BIN_EXE_planner-server");

/// A client that can answer every kind of question.
fn shop(revision: Revision) -> Process {
    let capabilities =
        json!({ "elicitation": { "form": {}, "url": {} }, "sampling": {}, "roots": {} });
    Process::connect(&mut command(SHOP, &[]), revision, capabilities)
}

fn planner(revision: Revision) -> Process {
    Process::connect(&mut command(PLANNER, &["--db", "x"]), revision, json!({ "elicitation": {} }))
}

fn shops() -> impl Iterator<Item = (Revision, Process)> {
    Revision::ALL.iter().map(|&revision| {
        println!("on {}", revision.name());
        (revision, shop(revision))
    })
}

/// A reply's result, without the members that every stateless result has.
#[track_caller]
fn result(mut reply: Value, revision: Revision) -> Value {
    assert!(reply["result"].is_object(), "{reply}");
    let mut result = reply["result"].take();
    if revision >= V2026_07_28 {
        let members = result.as_object_mut().unwrap();
        assert_eq!(members.remove("resultType"), Some("complete".into()));
        let meta = members.remove("_meta").unwrap();
        assert!(meta["io.modelcontextprotocol/serverInfo"]["name"].is_string());
    }
    result
}

/// `all`, without those members that came after `revision`.
fn known(revision: Revision, mut all: Value, since: &[(&str, Revision)]) -> Value {
    for (member, _) in since.iter().filter(|(_, first)| revision < *first) {
        all.as_object_mut().unwrap().remove(*member);
    }
    all
}

/// The member `key` of each element.
fn each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}
