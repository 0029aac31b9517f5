//! The MCP endpoint: POST, and the handshake era's GET and DELETE.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::http::header::{ACCEPT, ALLOW, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method as Verb, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use tokio::sync::OwnedSemaphorePermit;

use super::body::Bodies;
use super::capacity::Capacity;
use super::channel::{self, Share};
use super::gate::{Gate, METADATA_PATH};
use super::plan::Plan;
use super::rejection::{Rejection, json};
use super::sessions::{self, Sessions};
use super::{Settings, headers};
use crate::Error;
use crate::connection::{Connection, Origin};
use crate::context::{Caller, Handshake};
use crate::dispatch::Service;
use crate::jsonrpc::{self, Incoming, Message, PARSE_ERROR, RpcError};
use crate::protocol::Revision;

pub(crate) struct Endpoint {
    service: Arc<Service>,
    gate: Gate,
    bodies: Bodies,
    pub(super) sessions: Sessions,
    pub(super) capacity: Arc<Capacity>,
}

impl Endpoint {
    pub(crate) fn new(service: Arc<Service>, settings: Settings) -> Result<Arc<Self>, Error> {
        Ok(Arc::new(Self {
            bodies: Bodies::new(service.limits.message_bytes, settings.patience),
            sessions: Sessions::new(Arc::clone(&service), settings.clients),
            capacity: Arc::new(Capacity::new(&service.limits, settings.clients)),
            gate: Gate::new(settings).map_err(Error::new)?,
            service,
        }))
    }

    pub(crate) fn router(self: Arc<Self>) -> Router {
        let mut router = Router::new();
        if let Some(metadata) = &self.gate.metadata {
            let document = metadata.document.to_string().into_bytes();
            // Public by design, and clients in a browser start here.
            let serve = get(async move || {
                ([("access-control-allow-origin", "*")], json(StatusCode::OK, document))
            });
            if metadata.path != METADATA_PATH {
                router = router.route(&metadata.path, serve.clone());
            }
            router = router.route(METADATA_PATH, serve);
        }
        router.route(
            "/mcp",
            any(async move |request: axum::extract::Request| self.handle(request).await),
        )
    }

    async fn handle(&self, request: axum::extract::Request) -> Response {
        let (request, body) = request.into_parts();
        let mut response =
            self.route(&request, body).await.unwrap_or_else(Rejection::into_response);
        self.gate.add_cors(&request.headers, response.headers_mut());
        response
    }

    async fn route(&self, request: &Parts, body: Body) -> Result<Response, Rejection> {
        self.gate.check_address(request)?;
        if request.method == Verb::OPTIONS {
            return Ok(StatusCode::NO_CONTENT.into_response());
        }
        let caller = self.gate.authenticate(&request.headers).await?;
        let session =
            request.headers.get(sessions::HEADER).map(|id| id.to_str().unwrap_or_default());
        match (&request.method, session) {
            (&Verb::POST, _) => self.post(&request.headers, body, session, caller).await,
            (&Verb::GET, Some(id)) if self.service.is_dynamic => {
                headers::revision(&request.headers)?;
                self.stream_changes(self.sessions.find(id, caller.as_ref())?)
            }
            (&Verb::DELETE, Some(id)) => {
                self.sessions.end(id, caller.as_ref()).map(|()| StatusCode::OK.into_response())
            }
            _ => Err(Rejection::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "this is an MCP endpoint; POST JSON-RPC messages to it",
            )
            .with_header(ALLOW, "POST")),
        }
    }

    /// A new stream takes the place of the session's last, which may be dead without anyone knowing.
    fn stream_changes(&self, connection: Arc<Connection>) -> Result<Response, Rejection> {
        let (channel, outlet) =
            channel::open(Arc::clone(&connection), false, true, Some(self.capacity.standing()?));
        connection.subscriptions.want_all_lists();
        connection.subscriptions.standing().attach(channel, None);
        Ok(outlet.into_stream())
    }

    async fn post(
        &self,
        headers: &HeaderMap,
        body: Body,
        session: Option<&str>,
        caller: Option<Caller>,
    ) -> Result<Response, Rejection> {
        // A page can post other types to any address without asking first.
        let media_type =
            headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()?.split(';').next());
        if !media_type.is_some_and(|name| name.trim().eq_ignore_ascii_case("application/json")) {
            return Err(Rejection::new(
                StatusCode::UNSUPPORTED_MEDIA_TYPE,
                "send `Content-Type: application/json`",
            ));
        }
        if !accepts(headers, "application/json") {
            return Err(Rejection::new(
                StatusCode::NOT_ACCEPTABLE,
                "send `Accept: application/json, text/event-stream`",
            ));
        }
        let (bytes, memory) = self.bodies.read(body).await?;
        let incoming = jsonrpc::read(&bytes, &self.service.limits)
            .ok_or_else(|| RpcError::new(PARSE_ERROR, "the body is empty"))?;
        drop(bytes);
        let id = match &incoming {
            Incoming::One(Message::Request(request)) => Some(request.id.clone()),
            _ => None,
        };
        self.exchange(headers, incoming, session, caller, memory)
            .await
            .map_err(|rejection| rejection.of_request(id.as_ref()))
    }

    async fn exchange(
        &self,
        headers: &HeaderMap,
        incoming: Incoming,
        session: Option<&str>,
        caller: Option<Caller>,
        memory: Option<OwnedSemaphorePermit>,
    ) -> Result<Response, Rejection> {
        let plan = Plan::of(&incoming, headers, caller.as_ref(), &self.service, &self.gate)?;
        let connection = match session.filter(|_| !plan.is_stateless && !plan.is_handshake) {
            Some(id) => self.sessions.find(id, caller.as_ref())?,
            None => self.passing_connection(&plan),
        };
        let incoming = match incoming {
            Incoming::One(Message::Response { id, outcome }) => {
                let lost = "no question here waits for this answer; behind a load balancer, clients that shake hands need sticky routing for questions";
                return connection
                    .peer
                    .answer(&id, outcome)
                    .then(|| StatusCode::ACCEPTED.into_response())
                    .ok_or_else(|| Rejection::new(StatusCode::BAD_REQUEST, lost));
            }
            Incoming::One(Message::Unanswerable(cause)) => {
                return Err(Rejection::new(StatusCode::BAD_REQUEST, cause));
            }
            other => other,
        };
        let share =
            Arc::new(Share { _slots: self.capacity.slots(plan.calls).await?, _memory: memory });

        let wants_stream = accepts(headers, "text/event-stream");
        let standing = plan.is_subscription.then(|| self.capacity.standing()).transpose()?;
        let (channel, outlet) =
            channel::open(Arc::clone(&connection), plan.is_stateless, wants_stream, standing);
        let origin = Origin { sink: Arc::clone(&channel) as _, caller };
        let calls = connection.receive(incoming, &origin);
        let session = connection
            .peer
            .handshake()
            .filter(|_| plan.is_handshake)
            .map(|handshake| sessions::new_id(&handshake, origin.caller.as_ref()));
        drop(origin);
        let outlives = Some(channel).filter(|_| !plan.is_stateless);
        calls
            .into_iter()
            .for_each(|work| self.capacity.run(work, Arc::clone(&share), outlives.clone()));
        drop(outlives);

        let mut response = outlet.respond(share, plan.calls > 0, wants_stream).await;
        if let Some(id) = session.and_then(|id| HeaderValue::try_from(id).ok()) {
            response.headers_mut().insert(sessions::HEADER, id);
        }
        Ok(response)
    }

    /// A connection for one request that has no session.
    fn passing_connection(&self, plan: &Plan) -> Arc<Connection> {
        let connection = Connection::new(Arc::clone(&self.service));
        if !plan.is_stateless && !plan.is_handshake {
            // Clients from before the version header send none.
            let revision = plan.revision.unwrap_or(Revision::V2025_03_26);
            connection.peer.greet(Handshake {
                revision,
                capabilities: serde_json::Value::Null,
                client_name: None,
            });
        }
        connection
    }
}

fn accepts(headers: &HeaderMap, media_type: &str) -> bool {
    let mut ranges = headers
        .get_all(ACCEPT)
        .iter()
        .filter_map(|value| value.to_str().ok())
        .flat_map(|value| value.split(','))
        .peekable();
    let covers = |range: &str| {
        let range = range.split(';').next().unwrap_or_default().trim();
        range == "*/*"
            || range.eq_ignore_ascii_case(media_type)
            || range.strip_suffix('*').is_some_and(|family| media_type.starts_with(family))
    };
    ranges.peek().is_none() || ranges.any(covers)
}
