//! An issuer's public keys, kept fresh.

use std::sync::Mutex;
use std::time::Duration;

use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey};
use reqwest::{Client, Url, redirect};
use serde_json::Value;
use tokio::time::Instant;

use super::super::gate::is_loopback;
use crate::json::elements;
use crate::sync::lock;

/// A withdrawn key works for this long at most, while the issuer can be reached.
const FRESH: Duration = Duration::from_secs(10 * 60);
/// While it cannot, the last keys serve for this long.
const USABLE: Duration = Duration::from_secs(6 * 60 * 60);
/// Anyone can name an unknown key, so they share one fetch in this time.
const PAUSE: Duration = Duration::from_secs(1);
const FETCH_TIME: Duration = Duration::from_secs(10);
const MOST_BYTES: usize = 1 << 20;

pub(super) struct Keys {
    issuer: String,
    pub(super) url: Option<Url>,
    client: Client,
    known: Mutex<Option<(Instant, Vec<Key>)>>,
    /// When the last fetch ended, and how. Held during a fetch.
    last_fetch: tokio::sync::Mutex<Option<(Instant, Result<(), String>)>>,
}

struct Key {
    id: Option<String>,
    algorithm: Option<String>,
    key: DecodingKey,
}

pub(super) fn secure_url(text: &str) -> Result<Url, String> {
    let is_secure = |url: &Url| {
        url.scheme() == "https" || url.scheme() == "http" && url.host_str().is_some_and(is_loopback)
    };
    Url::parse(text)
        .ok()
        .filter(is_secure)
        .ok_or_else(|| format!("`{text}` must be an https URL, or an http one on loopback"))
}

impl Keys {
    pub(super) fn new(issuer: &str) -> Result<Self, String> {
        let mut client = Client::builder().timeout(FETCH_TIME).redirect(redirect::Policy::none());
        if secure_url(issuer)?.scheme() == "http" {
            client = client.no_proxy();
        }
        let client = client.build().map_err(|error| format!("cannot set up HTTPS: {error:?}"))?;
        Ok(Self {
            issuer: issuer.to_owned(),
            url: None,
            client,
            known: Mutex::default(),
            last_fetch: tokio::sync::Mutex::default(),
        })
    }

    /// The keys that could have signed a token with this header.
    pub(super) async fn find(
        &self,
        id: Option<&str>,
        algorithm: Algorithm,
    ) -> Result<Vec<DecodingKey>, String> {
        let asked = Instant::now();
        let matching = |max_age| {
            let known = lock(&self.known);
            let keys = known
                .iter()
                .filter(|(fetched, _)| fetched.elapsed() < max_age)
                .flat_map(|(_, keys)| keys);
            let suits = |key: &&Key| {
                (id.is_none() || key.id.as_deref() == id)
                    && key.key.family() == algorithm.family()
                    && key.algorithm.as_ref().is_none_or(|name| {
                        name.parse().is_ok_and(|named: Algorithm| named == algorithm)
                    })
            };
            Some(keys.filter(suits).map(|key| key.key.clone()).collect::<Vec<_>>())
                .filter(|keys| !keys.is_empty())
        };
        if let Some(keys) = matching(FRESH) {
            return Ok(keys);
        }
        // With a stale key in hand, one request refreshes and the others go on.
        let mut last_fetch = match (self.last_fetch.try_lock(), matching(USABLE)) {
            (Ok(last), Some(stale))
                if last.as_ref().is_some_and(|(ended, _)| ended.elapsed() < FETCH_TIME) =>
            {
                return Ok(stale);
            }
            (Err(_), Some(stale)) => return Ok(stale),
            (Ok(last), _) => last,
            (Err(_), None) => self.last_fetch.lock().await,
        };
        if last_fetch.as_ref().is_none_or(|(ended, _)| *ended < asked) {
            if let Some((ended, _)) = &*last_fetch {
                tokio::time::sleep_until(*ended + PAUSE).await;
            }
            // Noted first, since a client that hangs up drops this future.
            *last_fetch = Some((Instant::now(), Err("the last fetch was interrupted".into())));
            let result =
                self.fetch().await.map(|keys| *lock(&self.known) = Some((Instant::now(), keys)));
            *last_fetch = Some((Instant::now(), result));
        }
        match (matching(USABLE), &*last_fetch) {
            (None, Some((_, Err(reason)))) => Err(reason.clone()),
            (keys, _) => Ok(keys.unwrap_or_default()),
        }
    }

    async fn fetch(&self) -> Result<Vec<Key>, String> {
        let url = match &self.url {
            Some(url) => url.clone(),
            None => self.discover().await?,
        };
        let set = self.get(url.clone()).await?;
        let read = |jwk: &Value| {
            let key =
                DecodingKey::from_jwk(&serde_json::from_value::<Jwk>(jwk.clone()).ok()?).ok()?;
            // A secret that is published would let anyone sign.
            let is_for_signatures = key.family() != AlgorithmFamily::Hmac && jwk["use"] != "enc";
            let text = |name: &str| jwk[name].as_str().map(str::to_owned);
            is_for_signatures.then(|| Key { id: text("kid"), algorithm: text("alg"), key })
        };
        set["keys"]
            .is_array()
            .then(|| elements(&set["keys"]).iter().filter_map(read).collect())
            .ok_or_else(|| format!("{url} is not a key set"))
    }

    /// Reads `jwks_uri` from the issuer's OAuth or OpenID metadata.
    async fn discover(&self) -> Result<Url, String> {
        let mut url = secure_url(&self.issuer)?;
        let tenant = url.path().trim_end_matches('/').to_owned();
        let mut reasons = Vec::new();
        for path in [
            format!("/.well-known/oauth-authorization-server{tenant}"),
            format!("{tenant}/.well-known/openid-configuration"),
        ] {
            url.set_path(&path);
            match self.get(url.clone()).await {
                Ok(metadata) if metadata["issuer"] == *self.issuer => {
                    return secure_url(metadata["jwks_uri"].as_str().unwrap_or_default());
                }
                Ok(metadata) => {
                    reasons.push(format!("{url} names the issuer {}", metadata["issuer"]))
                }
                Err(reason) => reasons.push(reason),
            }
        }
        Err(reasons.join("; "))
    }

    async fn get(&self, url: Url) -> Result<Value, String> {
        let failed =
            |error: reqwest::Error| format!("cannot fetch {url}: {:?}", error.without_url());
        let mut response = self
            .client
            .get(url.clone())
            .send()
            .await
            .and_then(reqwest::Response::error_for_status)
            .map_err(failed)?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(failed)? {
            body.extend_from_slice(&chunk);
            if body.len() > MOST_BYTES {
                return Err(format!("{url} is over {MOST_BYTES} bytes"));
            }
        }
        serde_json::from_slice(&body).map_err(|error| format!("{url} is not JSON: {error}"))
    }
}
