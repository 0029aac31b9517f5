//! Digests, random tokens, and sealed tokens, which a client can read but not change or reuse.

use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};

const SHORTEST_SECRET: usize = 32;

pub(crate) fn sha256(bytes: &[u8]) -> [u8; 32] {
    Sha256::digest(bytes).into()
}

/// A short name for `bytes`. Nobody can find other bytes with the same name.
pub(crate) fn digest(bytes: &[u8]) -> String {
    BASE64.encode(&sha256(bytes)[..18])
}

/// A hash in the form that manifests state it.
pub(crate) fn sha256_hex(bytes: &[u8]) -> String {
    sha256(bytes).map(|byte| format!("{byte:02x}")).concat()
}

pub(crate) fn random_token() -> String {
    let mut bytes = [0; 18];
    getrandom::fill(&mut bytes).expect("the operating system has no source of randomness");
    BASE64.encode(bytes)
}

/// Seals and opens tokens of the form `EXPIRY.CONTENTS.SIGNATURE`.
#[derive(Default)]
pub(crate) struct Sealer {
    /// It has the secret. If none was given, a random one is made at the first use.
    signer: OnceLock<Hmac<Sha256>>,
}

impl Sealer {
    pub(crate) fn with_secret(secret: Vec<u8>) -> Result<Self, String> {
        if secret.len() < SHORTEST_SECRET {
            return Err(format!(
                "the secret must have at least {SHORTEST_SECRET} bytes; make one with `openssl rand -hex 32`"
            ));
        }
        Ok(Self { signer: signer_with(&secret).into() })
    }

    /// Makes a token that opens only with the same `purpose`, and only within its `lifetime`.
    pub(crate) fn seal(&self, contents: &[u8], purpose: &[u8], lifetime: Duration) -> String {
        let expiry = now().saturating_add(lifetime).as_millis();
        let body = format!("{expiry}.{}", BASE64.encode(contents));
        let signature = self.sign(&body, purpose).finalize().into_bytes();
        format!("{body}.{}", BASE64.encode(signature))
    }

    /// The token's contents, or else what is wrong with it, as the end of a sentence.
    pub(crate) fn open(&self, token: &str, purpose: &[u8]) -> Result<Vec<u8>, &'static str> {
        let Some((expiry, contents)) = self.verify(token, purpose) else {
            return Err("was changed, or belongs to another call, caller or server");
        };
        if now().as_millis() > expiry {
            return Err("has expired");
        }
        Ok(contents)
    }

    /// The expiry and the contents of a token whose signature is right.
    fn verify(&self, token: &str, purpose: &[u8]) -> Option<(u128, Vec<u8>)> {
        let (body, signature) = token.rsplit_once('.')?;
        self.sign(body, purpose).verify_slice(&BASE64.decode(signature).ok()?).ok()?;
        let (expiry, contents) = body.split_once('.')?;
        Some((expiry.parse().ok()?, BASE64.decode(contents).ok()?))
    }

    fn sign(&self, body: &str, purpose: &[u8]) -> Hmac<Sha256> {
        let with_random_secret = || signer_with((random_token() + &random_token()).as_bytes());
        let mut signature = self.signer.get_or_init(with_random_secret).clone();
        signature.update(&sha256(purpose));
        signature.update(body.as_bytes());
        signature
    }
}

fn signer_with(secret: &[u8]) -> Hmac<Sha256> {
    Hmac::new_from_slice(secret).expect("HMAC takes a key of any length")
}

fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
