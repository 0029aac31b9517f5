//! The resource server, against an issuer of our own.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use axum::routing::get;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header, get_current_timestamp};
use mcp_runtime::http::{Jwt, Settings};
use reqwest::Method;
use serde_json::{Value, json};

use crate::client::{Client, host};
use crate::fixture::server;

const RESOURCE: &str = "https://tools.example.com/mcp";
const METADATA: &str =
    r#"resource_metadata="https://tools.example.com/.well-known/oauth-protected-resource/mcp""#;

struct Key {
    id: &'static str,
    algorithm: Algorithm,
    secret: EncodingKey,
}

impl Key {
    fn new(id: &'static str) -> Self {
        let der =
            EcdsaKeyPair::generate_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, &SystemRandom::new())
                .unwrap();
        Self { id, algorithm: Algorithm::ES256, secret: EncodingKey::from_ec_der(der.as_ref()) }
    }
}

#[derive(Default)]
struct Issuer {
    url: std::sync::OnceLock<String>,
    published: Mutex<Value>,
    fetches: AtomicUsize,
}

impl Issuer {
    /// It has OpenID metadata only, and under a tenant's path, which takes the longer way to find.
    async fn start(keys: &[&Key]) -> Arc<Self> {
        let issuer = Arc::new(Self::default());
        let (about, set) = (Arc::clone(&issuer), Arc::clone(&issuer));
        let metadata = get(async move || {
            json!({ "issuer": about.url(), "jwks_uri": format!("{}/keys", about.url()) })
                .to_string()
        });
        let published = get(async move || {
            set.fetches.fetch_add(1, SeqCst);
            set.published.lock().unwrap().to_string()
        });
        let router = axum::Router::new()
            .route("/tenant/.well-known/openid-configuration", metadata)
            .route("/tenant/keys", published);
        issuer.url.set(host(router).await + "/tenant").unwrap();
        issuer.publish(keys);
        issuer
    }

    fn url(&self) -> &str {
        self.url.get().unwrap()
    }

    fn publish(&self, keys: &[&Key]) {
        let public = |key: &&Key| {
            let mut jwk = json!(Jwk::from_encoding_key(&key.secret, key.algorithm).unwrap());
            jwk["kid"] = key.id.into();
            jwk
        };
        let unknown = json!({ "kty": "of the future", "kid": "x" });
        *self.published.lock().unwrap() =
            json!({ "keys": keys.iter().map(public).chain([unknown]).collect::<Value>() });
    }

    /// A good token, but for `changes`, where null removes a claim.
    fn token(&self, key: &Key, changes: Value) -> String {
        let mut claims = json!({ "iss": self.url(), "aud": RESOURCE, "sub": "ada", "exp": get_current_timestamp() + 600, "scope": "read" });
        let claims = claims.as_object_mut().unwrap();
        claims.extend(changes.as_object().unwrap().clone());
        claims.retain(|_, value| !value.is_null());
        jsonwebtoken::encode(
            &Header { kid: Some(key.id.into()), ..Header::new(key.algorithm) },
            claims,
            &key.secret,
        )
        .unwrap()
    }

    async fn client(&self) -> Client {
        let jwt = Jwt::new(self.url(), RESOURCE)
            .unwrap()
            .require_scope("read")
            .scope_implies("write", "read")
            .scope_implies("admin", "write");
        Client::of(server().0.http(Settings::new().verifier(jwt)))
            .await
            .with("host", "tools.example.com")
    }
}

#[tokio::test]
async fn a_client_with_no_token_is_told_where_to_get_one() {
    let issuer = Issuer::start(&[]).await;
    let client = issuer.client().await;
    let response = client.request("tools/list", json!({})).await;
    assert_eq!(
        (response.status().as_u16(), response.header("www-authenticate")),
        (401, &*format!(r#"Bearer scope="read", {METADATA}"#))
    );
    for path in
        ["/.well-known/oauth-protected-resource/mcp", "/.well-known/oauth-protected-resource"]
    {
        let document = Client::at(client.url.replace("/mcp", path))
            .send(Method::GET, &Value::Null, "")
            .await
            .body()
            .await;
        let expected = json!({ "resource": RESOURCE, "authorization_servers": [issuer.url()], "bearer_methods_supported": ["header"], "scopes_supported": ["read"] });
        assert_eq!(document.parse::<Value>().unwrap(), expected);
    }
}

#[tokio::test]
async fn every_claim_and_the_signature_are_checked() {
    let key = Key::new("one");
    let shared = Key {
        id: "shared",
        algorithm: Algorithm::HS256,
        secret: EncodingKey::from_secret(&[7; 32]).unwrap(),
    };
    let issuer = Issuer::start(&[&key, &shared]).await;
    let client = issuer.client().await;
    for changes in [
        json!({}),
        json!({ "aud": ["another", RESOURCE] }),
        json!({ "scope": null, "scp": ["read"] }),
    ] {
        assert_eq!(
            client.bearing(&issuer.token(&key, changes)).text("whoami").await,
            r#"Some("ada") through Some("tests")"#
        );
    }
    let now = get_current_timestamp();
    let good = issuer.token(&key, json!({}));
    // The header is `{"alg":"none"}`.
    let unsigned = format!("eyJhbGciOiJub25lIn0.{}.", good.split('.').nth(1).unwrap());
    for (token, cause) in [
        (issuer.token(&key, json!({ "exp": now - 30 })), "expired"),
        (issuer.token(&key, json!({ "nbf": now + 300 })), "not valid yet"),
        (issuer.token(&key, json!({ "iss": "https://other.example" })), "another issuer"),
        (issuer.token(&key, json!({ "aud": "https://other.example/mcp" })), "audience"),
        (issuer.token(&key, json!({ "exp": null })), "`exp`"),
        (issuer.token(&key, json!({ "aud": null })), "`aud`"),
        (issuer.token(&key, json!({ "iss": null })), "`iss`"),
        (issuer.token(&key, json!({ "sub": null })), "`sub`"),
        (issuer.token(&Key::new("one"), json!({})), "not signed with"),
        (issuer.token(&shared, json!({})), "not signed with"),
        (unsigned, "not a signed JWT"),
        ("junk".into(), "not a signed JWT"),
    ] {
        let response = client.bearing(&token).call("whoami", json!({})).await;
        assert_eq!(
            response.header("www-authenticate"),
            format!(r#"Bearer error="invalid_token", scope="read", {METADATA}"#)
        );
        response.refused(401, -32600, cause).await;
    }
}

#[tokio::test]
async fn a_missing_scope_is_challenged_with_all_that_are_needed() {
    let key = Key::new("one");
    let issuer = Issuer::start(&[&key]).await;
    let client = issuer.client().await;
    for (granted, tool, needed) in [("other", "whoami", "read"), ("read", "erase", "read write")] {
        let response = client
            .bearing(&issuer.token(&key, json!({ "scope": granted })))
            .call(tool, json!({}))
            .await;
        let challenge =
            format!(r#"Bearer error="insufficient_scope", scope="{needed}", {METADATA}"#);
        assert_eq!(
            (response.status().as_u16(), response.header("www-authenticate")),
            (403, &*challenge)
        );
    }
    assert_eq!(
        client.bearing(&issuer.token(&key, json!({ "scope": "admin" }))).text("erase").await,
        "erased"
    );
}

#[tokio::test]
async fn keys_rotate_and_unknown_ones_share_a_fetch() {
    let (old, new) = (Key::new("old"), Key::new("new"));
    let issuer = Issuer::start(&[&old]).await;
    let client = issuer.client().await;
    let status = |key: &Key| {
        let client = client.bearing(&issuer.token(key, json!({})));
        async move { client.call("whoami", json!({})).await.status().as_u16() }
    };
    assert_eq!(
        (status(&old).await, status(&old).await, issuer.fetches.load(SeqCst)),
        (200, 200, 1)
    );
    issuer.publish(&[&new]);
    assert_eq!((status(&new).await, issuer.fetches.load(SeqCst)), (200, 2));
    let statuses = tokio::task::JoinSet::from_iter((0..20).map(|_| status(&old))).join_all().await;
    assert_eq!(statuses, [401; 20]);
    assert!(issuer.fetches.load(SeqCst) < 10);
}

#[tokio::test]
async fn an_issuer_that_is_down_costs_only_the_keys_not_yet_known() {
    let (known, new) = (Key::new("known"), Key::new("new"));
    let issuer = Issuer::start(&[&known]).await;
    let client = issuer.client().await;
    let regular = client.bearing(&issuer.token(&known, json!({})));
    assert_eq!(regular.call("whoami", json!({})).await.status(), 200);
    *issuer.published.lock().unwrap() = json!("under maintenance");
    client
        .bearing(&issuer.token(&new, json!({})))
        .call("whoami", json!({}))
        .await
        .refused(503, -32603, "just now")
        .await;
    assert_eq!(regular.call("whoami", json!({})).await.status(), 200);
}

#[test]
fn keys_are_never_fetched_in_the_clear() {
    assert!(Jwt::new("http://login.example.com", RESOURCE).is_err());
    assert!(
        Jwt::new("https://login.example.com", RESOURCE)
            .unwrap()
            .jwks_url("http://login.example.com/keys")
            .is_err()
    );
}
