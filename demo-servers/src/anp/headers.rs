//! What an agent's response headers grant, demand and permit.

use std::time::Duration;

use http_auth::{ChallengeParser, ChallengeRef};
use reqwest::header::{
    AGE, AUTHORIZATION, AsHeaderName, CACHE_CONTROL, HeaderMap, HeaderValue, WWW_AUTHENTICATE,
};

const MAX_TOKEN_LIFE: Duration = Duration::from_secs(3600);
const MAX_DOCUMENT_LIFE: Duration = Duration::from_secs(60);

/// The nonce that a `DIDWba` challenge wants signed.
pub(super) fn challenge_nonce(headers: &HeaderMap) -> Option<String> {
    values(headers, WWW_AUTHENTICATE)
        .flat_map(|value| ChallengeParser::new(value).map_while(Result::ok))
        .filter(|challenge| challenge.scheme.eq_ignore_ascii_case("DIDWba"))
        .find_map(|challenge| parameter(&challenge, "nonce"))
}

/// A granted bearer token as an `Authorization` value, and how long it lasts.
pub(super) fn granted_token(headers: &HeaderMap) -> Option<(HeaderValue, Duration)> {
    let (token, life) =
        authentication_info(headers).or_else(|| Some((legacy_token(headers)?, None)))?;
    let mut value = HeaderValue::from_str(&format!("Bearer {token}")).ok()?;
    value.set_sensitive(true);
    Some((value, life.unwrap_or(MAX_TOKEN_LIFE).min(MAX_TOKEN_LIFE)))
}

fn authentication_info(headers: &HeaderMap) -> Option<(String, Option<Duration>)> {
    // The header is a challenge's parameter list without the scheme in front.
    let as_challenge = format!("Info {}", values(headers, "authentication-info").next()?);
    let info = ChallengeParser::new(&as_challenge).next()?.ok()?;
    let life = parameter(&info, "expires_in").as_deref().and_then(seconds);
    Some((parameter(&info, "access_token")?, life))
}

/// Older agents grant a token in a response header named `Authorization`.
fn legacy_token(headers: &HeaderMap) -> Option<String> {
    let (scheme, token) = values(headers, AUTHORIZATION).next()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.to_owned())
}

/// How long a response may be reused; zero if it may not.
pub(super) fn cache_life(headers: &HeaderMap) -> Duration {
    let age = values(headers, AGE).find_map(seconds).unwrap_or_default();
    values(headers, CACHE_CONTROL)
        .flat_map(|value| value.split(','))
        .filter_map(|directive| {
            let (name, value) = directive.split_once('=').unwrap_or((directive, ""));
            match name.trim().to_ascii_lowercase().as_str() {
                "no-store" | "no-cache" => Some(Duration::ZERO),
                "max-age" => Some(seconds(value).unwrap_or_default().saturating_sub(age)),
                _ => None,
            }
        })
        .fold(MAX_DOCUMENT_LIFE, Duration::min)
}

fn values(headers: &HeaderMap, name: impl AsHeaderName) -> impl Iterator<Item = &str> {
    headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok())
}

fn parameter(challenge: &ChallengeRef<'_>, wanted: &str) -> Option<String> {
    let (_, value) = challenge.params.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted))?;
    Some(value.to_unescaped())
}

fn seconds(text: &str) -> Option<Duration> {
    text.trim().parse().ok().map(Duration::from_secs)
}
