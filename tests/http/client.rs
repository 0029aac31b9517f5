//! A client that sends exactly what a test says, and validates what comes back.

use std::collections::BTreeMap;

use mcp_runtime::Server;
use mcp_runtime::testing::Revision;
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};
use tests::{PATIENCE, Spec, request};

/// Serves a router on a free port, for as long as the test's runtime lasts.
pub(crate) async fn host(router: axum::Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async { axum::serve(listener, router).await });
    url
}

#[derive(Clone)]
pub(crate) struct Client {
    pub(crate) url: String,
    revision: Revision,
    /// `None` takes away a header that would be sent.
    headers: BTreeMap<&'static str, Option<String>>,
    capabilities: Value,
}

impl Client {
    pub(crate) async fn of(server: Server) -> Self {
        Self::at(host(server.router().unwrap()).await + "/mcp")
    }

    pub(crate) fn at(url: String) -> Self {
        Self {
            url,
            revision: Revision::V2026_07_28,
            headers: BTreeMap::new(),
            capabilities: json!({ "elicitation": {} }),
        }
    }

    pub(crate) fn with(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.insert(name, Some(value.to_owned()));
        client
    }

    pub(crate) fn without(&self, name: &'static str) -> Self {
        let mut client = self.clone();
        client.headers.insert(name, None);
        client
    }

    pub(crate) fn bearing(&self, token: &str) -> Self {
        self.with("authorization", &format!("Bearer {token}"))
    }

    pub(crate) fn speaking(&self, revision: Revision) -> Self {
        Self { revision, ..self.clone() }
    }

    pub(crate) fn incapable(&self) -> Self {
        Self { capabilities: json!({}), ..self.clone() }
    }

    /// This client, sent to another's server.
    pub(crate) fn moved_to(&self, other: &Self) -> Self {
        Self { url: other.url.clone(), ..self.clone() }
    }

    pub(crate) async fn shake_hands(&self, revision: Revision) -> Self {
        let client = self.speaking(revision);
        let params = json!({ "protocolVersion": revision.name(), "capabilities": self.capabilities, "clientInfo": { "name": "old", "version": "1" } });
        let response = client.without("mcp-protocol-version").request("initialize", params).await;
        let client = client.with("mcp-session-id", response.header("mcp-session-id"));
        assert_eq!(response.reply().await["result"]["protocolVersion"], revision.name());
        assert_eq!(
            client
                .post(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }))
                .await
                .status(),
            202
        );
        client
    }

    pub(crate) async fn call(&self, name: &str, arguments: Value) -> Response {
        self.request(
            "tools/call",
            json!({ "name": name, "arguments": arguments, "_meta": { "progressToken": 1 } }),
        )
        .await
    }

    pub(crate) async fn text(&self, name: &str) -> String {
        tests::text(&self.call(name, json!({})).await.reply().await).to_owned()
    }

    pub(crate) async fn request(&self, method: &str, params: Value) -> Response {
        self.post(&request(self.revision, &self.capabilities, 7.into(), method, params)).await
    }

    pub(crate) async fn post(&self, message: &Value) -> Response {
        self.send(Method::POST, message, message.to_string()).await
    }

    pub(crate) async fn send(
        &self,
        method: Method,
        message: &Value,
        body: impl Into<reqwest::Body>,
    ) -> Response {
        let mirrored = |value: &Value| {
            value.as_str().filter(|_| self.revision >= Revision::V2026_07_28).map(str::to_owned)
        };
        let mut headers = BTreeMap::from([
            ("content-type", Some("application/json".into())),
            ("accept", Some("application/json, text/event-stream".into())),
            ("mcp-protocol-version", Some(self.revision.name().into())),
            ("mcp-method", mirrored(&message["method"])),
            (
                "mcp-name",
                mirrored(&message["params"]["name"]).or(mirrored(&message["params"]["uri"])),
            ),
        ]);
        headers.extend(self.headers.clone());
        let client = reqwest::Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .timeout(PATIENCE)
            .build()
            .unwrap();
        let mut request = client.request(method, &self.url).body(body);
        for (name, value) in headers.into_iter().filter_map(|(name, value)| Some((name, value?))) {
            request = request.header(name, value);
        }
        let mut spec = Spec::new(self.revision);
        spec.sent(message);
        Response { inner: request.send().await.unwrap(), spec, unread: Vec::new() }
    }
}

pub(crate) struct Response {
    inner: reqwest::Response,
    spec: Spec,
    unread: Vec<u8>,
}

impl Response {
    pub(crate) fn status(&self) -> StatusCode {
        self.inner.status()
    }

    /// Empty if it is missing.
    pub(crate) fn header(&self, name: &str) -> &str {
        self.inner.headers().get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub(crate) async fn body(self) -> String {
        self.inner.text().await.unwrap()
    }

    /// The body, which must be plain JSON.
    pub(crate) async fn reply(mut self) -> Value {
        assert_eq!(self.header("content-type"), "application/json");
        let reply = serde_json::from_slice(&self.inner.bytes().await.unwrap()).unwrap();
        self.spec.received(&reply);
        reply
    }

    /// Expects this status, and an error with this code whose message names `cause`.
    pub(crate) async fn refused(self, status: u16, code: i32, cause: &str) -> Value {
        let (actual, reply) = (self.status(), self.reply().await);
        assert_eq!((actual.as_u16(), &reply["error"]["code"]), (status, &json!(code)), "{reply}");
        assert!(reply["error"]["message"].as_str().unwrap().contains(cause), "{reply}");
        reply
    }

    /// The next message of a stream; `None` at its end.
    pub(crate) async fn event(&mut self) -> Option<Value> {
        assert_eq!(
            (self.header("content-type"), self.header("x-accel-buffering")),
            ("text/event-stream", "no")
        );
        loop {
            while let Some(end) = self.unread.iter().position(|byte| *byte == b'\n') {
                let line: Vec<_> = self.unread.drain(..=end).collect();
                if let Some(data) = line.strip_prefix(b"data:") {
                    let message = serde_json::from_slice(data).unwrap();
                    self.spec.received(&message);
                    return Some(message);
                }
            }
            self.unread.extend(self.inner.chunk().await.unwrap()?);
        }
    }
}
