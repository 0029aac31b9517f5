//! The two kinds of private key that did:wba uses.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use ed25519_dalek::Signer;
use ed25519_dalek::pkcs8::DecodePrivateKey;
use rustls_pki_types::PrivateKeyDer;
use rustls_pki_types::pem::PemObject;
use serde_json::Value;

/// The multicodec tags that may precede a public key in `publicKeyMultibase`.
const ED25519_TAG: [u8; 2] = [0xed, 0x01];
const SECP256K1_TAG: [u8; 2] = [0xe7, 0x01];

pub(super) enum PrivateKey {
    Ed25519(Box<ed25519_dalek::SigningKey>),
    Secp256k1(k256::ecdsa::SigningKey),
}

impl PrivateKey {
    /// Drops the parsers' errors, which may quote the file.
    pub(super) fn from_pem(pem: &str) -> Option<Self> {
        let der = PrivateKeyDer::from_pem_slice(pem.as_bytes()).ok()?;
        match ed25519_dalek::SigningKey::from_pkcs8_der(der.secret_der()) {
            Ok(key) => Some(Self::Ed25519(Box::new(key))),
            Err(_) => {
                Some(Self::Secp256k1(k256::SecretKey::from_der(der.secret_der()).ok()?.into()))
            }
        }
    }

    /// Ed25519 signs `message` itself; ECDSA signs its SHA-256 and gives `r || s`.
    pub(super) fn sign(&self, message: &[u8]) -> Option<Vec<u8>> {
        match self {
            Self::Ed25519(key) => Some(key.try_sign(message).ok()?.to_vec()),
            Self::Secp256k1(key) => {
                let signature: k256::ecdsa::Signature = key.try_sign(message).ok()?;
                Some(signature.to_vec())
            }
        }
    }

    /// Whether a DID document's verification `method` publishes this key's public half.
    pub(super) fn is_published_in(&self, method: &Value) -> bool {
        let Some(published) = public_key_bytes(method) else {
            return false;
        };
        match self {
            Self::Ed25519(key) => {
                let public = key.verifying_key().to_bytes();
                published == public || published.strip_prefix(&ED25519_TAG) == Some(&public)
            }
            Self::Secp256k1(key) => {
                let point = published.strip_prefix(&SECP256K1_TAG).unwrap_or(&published);
                k256::ecdsa::VerifyingKey::from_sec1_bytes(point)
                    .is_ok_and(|public| public == *key.verifying_key())
            }
        }
    }
}

fn public_key_bytes(method: &Value) -> Option<Vec<u8>> {
    if let Some(jwk) = method.get("publicKeyJwk") {
        return match jwk["crv"].as_str()? {
            "Ed25519" => coordinate(&jwk["x"]),
            // 4 marks an uncompressed SEC1 point.
            "secp256k1" => Some([vec![4], coordinate(&jwk["x"])?, coordinate(&jwk["y"])?].concat()),
            _ => None,
        };
    }
    let base58 = match method["publicKeyMultibase"].as_str() {
        Some(multibase) => multibase.strip_prefix('z')?,
        None => method["publicKeyBase58"].as_str()?,
    };
    // A fixed buffer, since base58 takes quadratic time and no key is longer.
    let mut bytes = [0; 67];
    let length = bs58::decode(base58).onto(&mut bytes).ok()?;
    Some(bytes[..length].to_vec())
}

/// Published coordinates sometimes lack their leading zeros.
fn coordinate(encoded: &Value) -> Option<Vec<u8>> {
    let bytes = BASE64_URL_SAFE_NO_PAD.decode(encoded.as_str()?.trim_end_matches('=')).ok()?;
    Some([vec![0; 32_usize.checked_sub(bytes.len())?], bytes].concat())
}
