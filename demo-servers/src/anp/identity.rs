//! A DID together with a private key that its document vouches for.
//!
//! No error here quotes a file: the model chose the path, and the file may be a secret.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use serde_json::Value;

use super::error::{Code, Result};
use super::key::PrivateKey;

const MAX_FILE_BYTES: usize = 64 << 10;

pub(super) struct Identity {
    pub(super) did: String,
    /// The part of the key's id after `#`.
    pub(super) key_name: String,
    pub(super) key: PrivateKey,
}

impl Identity {
    pub(super) fn load(document_path: &Path, key_path: &Path) -> Result<Self> {
        let bad_document = |fault: &str| Code::DidLoad.because(format!("the DID document {fault}"));
        let bad_key = |fault: &str| Code::KeyLoad.because(format!("the private key {fault}"));

        let text = read_text(document_path)
            .map_err(|cause| bad_document(&format!("cannot be read: {cause}")))?;
        let document: Value = serde_json::from_str(&text).map_err(|cause| {
            bad_document(&format!(
                "is not valid JSON (line {}, column {})",
                cause.line(),
                cause.column()
            ))
        })?;
        let did = document["id"].as_str().filter(|id| id.starts_with("did:") && is_quotable(id));
        let did = did.ok_or_else(|| bad_document("has no `id` that is a DID"))?;
        let methods = authentication_methods(&document, did);
        if methods.is_empty() {
            return Err(bad_document("names none of its own keys under `authentication`"));
        }

        let pem =
            read_text(key_path).map_err(|cause| bad_key(&format!("cannot be read: {cause}")))?;
        let key = PrivateKey::from_pem(&pem).ok_or_else(|| {
            bad_key("is not an unencrypted Ed25519 or secp256k1 key in PKCS#8 or SEC1 PEM")
        })?;
        let (key_name, _) =
            methods.into_iter().find(|(_, method)| key.is_published_in(method)).ok_or_else(
                || bad_key("does not match any `authentication` key of the DID document"),
            )?;
        Ok(Self { did: did.to_owned(), key_name: key_name.to_owned(), key })
    }
}

/// Whether `text` can stand between double quotes in a header without ending them.
pub(super) fn is_quotable(text: &str) -> bool {
    !text.is_empty()
        && text.bytes().all(|byte| matches!(byte, b' '..=b'~') && !b"\"\\".contains(&byte))
}

/// Each `authentication` entry, embedded or referred to, with its key name.
fn authentication_methods<'a>(document: &'a Value, did: &str) -> Vec<(&'a str, &'a Value)> {
    let list = |field| document.get(field).and_then(Value::as_array).into_iter().flatten();
    let key_name = |id: &'a Value| {
        let (owner, name) = id.as_str()?.split_once('#')?;
        ((owner.is_empty() || owner == did) && is_quotable(name)).then_some(name)
    };
    let named = |method: &'a Value| Some((key_name(&method["id"])?, method));
    let declared: HashMap<_, _> = list("verificationMethod").filter_map(named).collect();
    list("authentication")
        .filter_map(|entry| match key_name(entry) {
            Some(name) => Some((name, *declared.get(name)?)),
            None => named(entry),
        })
        .collect()
}

fn read_text(path: &Path) -> io::Result<String> {
    // Before opening it, since opening a pipe would block.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    if File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("it is larger than {MAX_FILE_BYTES} bytes")));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
