//! The bridge behind an MCP client, with a key folder of its own.

use std::cell::RefCell;
use std::path::Path;

use clap::Parser;
use demo_servers::anp::{self, Callers, Options};
use mcp_runtime::testing::Client;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::agent::Agent;
use crate::keys::Guest;

#[derive(Parser)]
struct CommandLine {
    #[command(flatten)]
    options: Options,
}

pub(crate) fn client(flags: &[String], callers: Callers) -> Client {
    let words = ["anp-bridge"].into_iter().chain(flags.iter().map(String::as_str));
    Client::new(anp::server(&CommandLine::try_parse_from(words).unwrap().options, callers).unwrap())
}

/// A tool's result, or the `error` member of its failure.
pub(crate) type Outcome = Result<Value, Value>;

pub(crate) struct Bridge {
    client: RefCell<Client>,
    keys: TempDir,
}

impl Bridge {
    pub(crate) fn to(agents: &[&Agent]) -> Self {
        Self::with_flags(agents, &[])
    }

    pub(crate) fn signed_in(guest: Guest, agents: &[&Agent]) -> Self {
        let bridge = Self::to(agents);
        bridge.sign_in(guest);
        bridge
    }

    pub(crate) fn with_flags(agents: &[&Agent], flags: &[&str]) -> Self {
        let keys = TempDir::new().unwrap();
        let mut words = vec![format!("--key-dir={}", keys.path().display())];
        words.extend(agents.iter().map(|agent| format!("--allow-origin={}", agent.url(""))));
        words.extend(flags.iter().map(|&flag| flag.to_owned()));
        Self { client: RefCell::new(client(&words, Callers::One)), keys }
    }

    pub(crate) fn key_dir(&self) -> &Path {
        self.keys.path()
    }

    pub(crate) fn sign_in(&self, guest: Guest) {
        guest.save(self.key_dir());
        assert_eq!(self.set_auth("did.json", "key.pem"), Ok(json!({ "ok": true })));
    }

    pub(crate) fn set_auth(&self, document: impl AsRef<Path>, key: impl AsRef<Path>) -> Outcome {
        self.call(
            "anp_setAuth",
            json!({ "didDocumentPath": document.as_ref(), "didPrivateKeyPath": key.as_ref() }),
        )
    }

    pub(crate) fn fetch(&self, url: &str) -> Outcome {
        self.call("anp_fetchDoc", json!({ "url": url }))
    }

    pub(crate) fn book(&self, endpoint: &str) -> Outcome {
        self.call(
            "anp_invokeOpenRPC",
            json!({ "endpoint": endpoint, "method": "book", "params": { "nights": 2 } }),
        )
    }

    pub(crate) fn call(&self, tool: &str, arguments: Value) -> Outcome {
        let reply = self.client.borrow_mut().call(tool, arguments);
        reply.map(|reply| reply.structured().clone()).map_err(|refusal| {
            assert_eq!(refusal.code, None, "not a result with isError: {refusal}");
            let mut failure: Value = serde_json::from_str(&refusal.message).unwrap();
            assert_eq!(failure["ok"], false);
            failure["error"].take()
        })
    }
}

/// Asserts a failure's code and part of its message, and returns the failure.
#[track_caller]
pub(crate) fn assert_fails(outcome: Outcome, code: &str, cause: &str) -> Value {
    let error = outcome.expect_err(cause);
    assert_eq!(error["code"], code, "{error}");
    assert!(error["message"].as_str().unwrap().contains(cause), "no {cause:?} in {error}");
    error
}
