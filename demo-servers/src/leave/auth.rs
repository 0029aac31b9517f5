//! Who may call: one check in front of every tool, resource and prompt.

use std::env;

use hmac_sha256::Hash;
use mcp_runtime::{Call, Middleware, Next};
use subtle::ConstantTimeEq;

/// The server's secrets. [`Settings`](super::Settings) has them when authentication is required.
#[derive(Clone)]
pub struct Auth {
    pub(super) key: Option<Secret>,
    pub(super) token: Option<Secret>,
}

/// What a client on stdio presents.
#[derive(Default)]
pub struct Credentials {
    key: Option<String>,
    tokens: [Option<String>; 2],
}

impl Credentials {
    /// `MCP_API_KEY`, `MCP_TOKEN` and `MCP_BEARER_TOKEN`, as the host that launched us set them.
    pub fn from_env() -> Self {
        let read = |name| env::var(name).ok();
        Self { key: read("MCP_API_KEY"), tokens: ["MCP_TOKEN", "MCP_BEARER_TOKEN"].map(read) }
    }
}

impl Auth {
    /// Middleware that refuses every call, unless `client` has the key or the token.
    pub fn guard(&self, client: &Credentials) -> impl Middleware + use<> {
        let is_admitted = matches(&self.key, client.key.as_deref())
            || client.tokens.iter().any(|token| matches(&self.token, token.as_deref()));
        move |call: Call, next: Next| async move {
            if !is_admitted {
                return Err("Authentication failed: the client needs a valid MCP_API_KEY, \
                            MCP_TOKEN or MCP_BEARER_TOKEN in its entry for this server."
                    .into());
            }
            next.run(call).await
        }
    }
}

/// Kept as a digest, so that a comparison takes the same time whatever the secret's length.
#[derive(Clone)]
pub(super) struct Secret([u8; 32]);

impl Secret {
    pub(super) fn new(text: &str) -> Self {
        Self(Hash::hash(text.as_bytes()))
    }
}

fn matches(secret: &Option<Secret>, presented: Option<&str>) -> bool {
    let pair = secret.as_ref().zip(presented.map(Secret::new));
    pair.is_some_and(|(secret, presented)| secret.0.ct_eq(&presented.0).into())
}
