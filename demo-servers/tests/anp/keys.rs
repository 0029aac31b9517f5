//! Throwaway identities, and a check of their signatures.

use std::fs;
use std::path::Path;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use ed25519_dalek::Verifier;
use ed25519_dalek::pkcs8::EncodePrivateKey;
use k256::elliptic_curve::sec1::ToSec1Point;
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Guest {
    /// The number is repeated to make the secret.
    Ed25519(u8),
    /// The number is the secret scalar.
    Secp256k1(u16),
}

pub(crate) const ALICE: Guest = Guest::Ed25519(7);
pub(crate) const BOB: Guest = Guest::Secp256k1(9);

fn ed25519(seed: u8) -> ed25519_dalek::SigningKey {
    [seed; 32].into()
}

pub(crate) fn secp256k1(scalar: u16) -> k256::SecretKey {
    k256::SecretKey::from_slice(&[&[0; 30][..], &scalar.to_be_bytes()].concat()).unwrap()
}

pub(crate) fn pem(label: &str, der: &[u8]) -> String {
    format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", BASE64_STANDARD.encode(der))
}

pub(crate) fn multibase(parts: &[&[u8]]) -> String {
    format!("z{}", bs58::encode(parts.concat()).into_string())
}

impl Guest {
    pub(crate) fn did(self) -> String {
        match self {
            Self::Ed25519(seed) => format!("did:wba:guests.invalid:e{seed}"),
            Self::Secp256k1(scalar) => format!("did:wba:guests.invalid:k{scalar}"),
        }
    }

    /// The raw Ed25519 key, or the uncompressed secp256k1 point.
    pub(crate) fn public_key(self) -> Vec<u8> {
        match self {
            Self::Ed25519(seed) => ed25519(seed).verifying_key().to_bytes().into(),
            Self::Secp256k1(scalar) => {
                secp256k1(scalar).public_key().to_sec1_point(false).as_bytes().into()
            }
        }
    }

    pub(crate) fn private_pem(self) -> String {
        let der = match self {
            Self::Ed25519(seed) => ed25519(seed).to_pkcs8_der(),
            Self::Secp256k1(scalar) => secp256k1(scalar).to_pkcs8_der(),
        };
        pem("PRIVATE KEY", der.unwrap().as_bytes())
    }

    pub(crate) fn document(self) -> Value {
        let public = self.public_key();
        let coordinate = |bytes| BASE64_URL_SAFE_NO_PAD.encode(bytes);
        self.document_with(match self {
            Self::Ed25519(_) => json!({ "publicKeyMultibase": multibase(&[&[0xed, 1], &public]) }),
            Self::Secp256k1(_) => json!({ "publicKeyJwk": {
                "kty": "EC", "crv": "secp256k1", "x": coordinate(&public[1..33]), "y": coordinate(&public[33..]),
            } }),
        })
    }

    pub(crate) fn document_with(self, mut method: Value) -> Value {
        method["id"] = json!(format!("{}#key-1", self.did()));
        json!({ "id": self.did(), "verificationMethod": [method], "authentication": [method["id"]] })
    }

    /// Writes `did.json` and `key.pem`.
    pub(crate) fn save(self, folder: &Path) {
        fs::write(folder.join("did.json"), self.document().to_string()).unwrap();
        fs::write(folder.join("key.pem"), self.private_pem()).unwrap();
    }

    pub(crate) fn assert_signed(self, message: &[u8], signature: &[u8]) {
        let verdict = match self {
            Self::Ed25519(seed) => ed25519(seed).verify(message, &signature.try_into().unwrap()),
            Self::Secp256k1(scalar) => {
                k256::ecdsa::VerifyingKey::from(secp256k1(scalar).public_key())
                    .verify(message, &k256::ecdsa::Signature::from_slice(signature).unwrap())
            }
        };
        assert!(verdict.is_ok(), "{self:?} did not sign {}", String::from_utf8_lossy(message));
    }
}
