//! Where requests may go, and the HTTP clients that can go nowhere else.

use std::net::IpAddr;
use std::sync::LazyLock;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Client, ClientBuilder, Request, Response, redirect, retry};
use url::{Host, Origin, Url};

use super::address::is_public;
use super::error::{Code, Error, Result};

pub(super) const MAX_URL_BYTES: usize = 4096;
const HOW_TO_ALLOW: &str = "the operator can permit this origin with --allow-origin";

/// Parses a URL that the model gave.
pub(super) fn parse_url(text: &str) -> Result<Url> {
    let url = Url::parse(text)
        .map_err(|cause| Code::Request.because(format!("not a full URL: {cause}")))?;
    as_sent(url)
}

/// The URL as it goes on the wire, which is the form that is signed and cached.
pub(super) fn as_sent(mut url: Url) -> Result<Url> {
    url.set_fragment(None);
    if url.as_str().len() > MAX_URL_BYTES {
        return Err(Code::Request.because(format!("the URL is longer than {MAX_URL_BYTES} bytes")));
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Code::Request.because("the URL must not hold a user name or password"));
    }
    Ok(url)
}

/// Built on first use: it reads the system's certificates, which listing tools does not need.
type LazyClient = LazyLock<reqwest::Result<Client>>;

pub(super) struct Network {
    allowed: Vec<Origin>,
    // Two clients, because a resolver sees a host but not the scheme or port that were allowed.
    to_allowed: LazyClient,
    to_public: LazyClient,
}

impl Network {
    pub(super) fn new(allowed: Vec<Origin>) -> Self {
        Self {
            allowed,
            to_allowed: LazyLock::new(|| client_builder().build()),
            to_public: LazyLock::new(|| client_builder().dns_resolver(PublicOnly).build()),
        }
    }

    /// Sends one request, once, if its destination is permitted.
    pub(super) async fn send(&self, request: Request) -> Result<Response> {
        let (method, origin) =
            (request.method().clone(), request.url().origin().ascii_serialization());
        let response = self.client_for(request.url())?.execute(request).await.map_err(|error| {
            let may_have_arrived = !error.is_connect() && !error.is_builder();
            failure(&format!("the request to {origin} failed"), &error.without_url())
                .in_doubt(may_have_arrived)
        })?;
        // The origin alone: a path or query is the caller's data.
        tracing::debug!(%method, %origin, status = response.status().as_u16(), "agent answered");
        Ok(response)
    }

    fn client_for(&self, url: &Url) -> Result<&Client> {
        let client = if self.allowed.contains(&url.origin()) {
            &self.to_allowed
        } else {
            check_public_https(url)?;
            &self.to_public
        };
        client.as_ref().map_err(|error| failure("cannot set up TLS", error))
    }
}

/// Names are judged later, by [`PublicOnly`]; an address in the URL never reaches a resolver.
fn check_public_https(url: &Url) -> Result<()> {
    let address = match url.host() {
        Some(Host::Ipv4(address)) => Some(IpAddr::from(address)),
        Some(Host::Ipv6(address)) => Some(IpAddr::from(address)),
        _ => None,
    };
    let origin = url.origin().ascii_serialization();
    let cause = match url.scheme() {
        "https" if address.is_none_or(is_public) => return Ok(()),
        "https" => format!("{origin} is not a public address; {HOW_TO_ALLOW}"),
        "http" => format!("{origin} is not HTTPS; {HOW_TO_ALLOW}"),
        scheme => format!("the URL's scheme is `{scheme}`, not HTTPS"),
    };
    Err(Code::Request.because(cause))
}

fn client_builder() -> ClientBuilder {
    Client::builder()
        .user_agent(concat!("anp-bridge/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .retry(retry::never())
        // A proxy would resolve names itself, out of the address rule's sight.
        .no_proxy()
}

/// Hands the connector public addresses only, so what is judged is what is dialled.
struct PublicOnly;

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let public: Vec<_> = found.filter(|socket| is_public(socket.ip())).collect();
            if public.is_empty() {
                return Err(
                    format!("{} has no public address; {HOW_TO_ALLOW}", name.as_str()).into()
                );
            }
            Ok(Box::new(public.into_iter()) as Addrs)
        })
    }
}

/// Reports the innermost cause: the layers above it say only "error sending request".
pub(super) fn failure(what: &str, mut cause: &dyn std::error::Error) -> Error {
    while let Some(source) = cause.source() {
        cause = source;
    }
    Code::Request.because(format!("{what}: {cause}"))
}
