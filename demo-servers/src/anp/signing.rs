//! The two ways to prove an identity in a request's headers.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use jiff::Timestamp;
use reqwest::Request;
use reqwest::header::HeaderValue;
use serde_json::json;
use sha2::{Digest, Sha256};
use url::Position;

use super::error::{Code, Error, Result};
use super::identity::{Identity, is_quotable};

const VALID_FOR_SECONDS: i64 = 300;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(super) enum Scheme {
    /// HTTP message signatures (RFC 9421), over the method, URL and body.
    Signature,
    /// The older `Authorization: DIDWba` header, which covers neither path nor body.
    Legacy,
}

impl Scheme {
    /// Adds the proof to `request`, over the agent's `nonce` if it set one.
    pub(super) fn sign(
        self,
        request: &mut Request,
        identity: &Identity,
        nonce: Option<String>,
    ) -> Result<()> {
        let nonce = nonce.map_or_else(random_id, Ok)?;
        if !is_quotable(&nonce) {
            return Err(cannot_sign(
                "the agent's nonce is empty or holds a quote, backslash or control character",
            ));
        }
        match self {
            Self::Signature => add_message_signature(request, identity, &nonce, Timestamp::now()),
            Self::Legacy => add_legacy_header(request, identity, &nonce, Timestamp::now()),
        }
    }
}

/// 128 random bits in hexadecimal.
pub(super) fn random_id() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)
        .map_err(|cause| Code::Request.because(format!("no random numbers: {cause}")))?;
    Ok(format!("{:032x}", u128::from_be_bytes(bytes)))
}

fn add_message_signature(
    request: &mut Request,
    identity: &Identity,
    nonce: &str,
    now: Timestamp,
) -> Result<()> {
    let url = request.url();
    let mut components = vec![
        ("@method", request.method().to_string()),
        ("@target-uri", url.to_string()),
        ("@authority", url[Position::BeforeHost..Position::AfterPort].to_owned()),
    ];
    if let Some(body) = request.body().and_then(|body| body.as_bytes()) {
        let digest = format!("sha-256=:{}:", BASE64_STANDARD.encode(Sha256::digest(body)));
        set_header(request, "content-digest", &digest)?;
        components.push(("content-digest", digest));
    }

    // The ANP verifier rebuilds this line itself, so the parameters and their order are fixed.
    let names: Vec<_> = components.iter().map(|(name, _)| format!("\"{name}\"")).collect();
    let (names, created) = (names.join(" "), now.as_second());
    let expires = created + VALID_FOR_SECONDS;
    let Identity { did, key_name, .. } = identity;
    let parameters = format!(
        r#"({names});created={created};expires={expires};nonce="{nonce}";keyid="{did}#{key_name}""#
    );
    components.push(("@signature-params", parameters.clone()));

    let lines: Vec<_> =
        components.iter().map(|(name, value)| format!("\"{name}\": {value}")).collect();
    let signature = BASE64_STANDARD.encode(signature(identity, lines.join("\n").as_bytes())?);
    set_header(request, "signature-input", &format!("sig1={parameters}"))?;
    set_header(request, "signature", &format!("sig1=:{signature}:"))
}

fn add_legacy_header(
    request: &mut Request,
    identity: &Identity,
    nonce: &str,
    now: Timestamp,
) -> Result<()> {
    let Identity { did, key_name, .. } = identity;
    let service = request.url().host_str().unwrap_or_default().trim_matches(['[', ']']);
    let timestamp = format!("{now:.0}");
    // ASCII strings under sorted keys: this is already canonical JSON (RFC 8785).
    let claims = json!({ "did": did, "nonce": nonce, "service": service, "timestamp": timestamp });
    let signature =
        BASE64_URL_SAFE_NO_PAD.encode(signature(identity, &Sha256::digest(claims.to_string()))?);
    let header = format!(
        r#"DIDWba v="1.0", did="{did}", nonce="{nonce}", timestamp="{timestamp}", verification_method="{key_name}", signature="{signature}""#
    );
    set_header(request, "authorization", &header)
}

fn signature(identity: &Identity, message: &[u8]) -> Result<Vec<u8>> {
    identity.key.sign(message).ok_or_else(|| cannot_sign("the key gave no signature"))
}

fn set_header(request: &mut Request, name: &'static str, value: &str) -> Result<()> {
    let mut value =
        HeaderValue::from_str(value).map_err(|_| cannot_sign("a header would be malformed"))?;
    value.set_sensitive(true);
    request.headers_mut().insert(name, value);
    Ok(())
}

fn cannot_sign(cause: &str) -> Error {
    Code::Request.because(format!("cannot sign the request: {cause}"))
}

#[cfg(test)]
mod tests {
    use super::super::key::PrivateKey;
    use super::*;

    #[test]
    fn a_message_signature_equals_that_of_the_anp_sdk() {
        let identity = Identity {
            did: "did:wba:guests.invalid".into(),
            key_name: "key-1".into(),
            key: PrivateKey::Ed25519(Box::new([7; 32].into())),
        };
        let mut request =
            Request::new(reqwest::Method::POST, "https://hotel.example/rpc".parse().unwrap());
        *request.body_mut() = Some("{}".into());
        let created = Timestamp::from_second(1_700_000_000).unwrap();
        add_message_signature(&mut request, &identity, "abc123", created).unwrap();
        assert_eq!(
            request.headers()["signature"],
            "sig1=:KJiEyXJUwKEup3gBGhh2zhZabcljPdPgXkk4UbCGO5dmmae3QgwnQ4+lD7ZPbLsu5mHdlbOfnkAFuCM3vcpbCA==:"
        );
    }
}
