//! The MCP endpoint: POST, and the handshake era's GET and DELETE.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::http::header::{ALLOW, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method as Verb, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use tokio::sync::OwnedSemaphorePermit;

use super::body::Bodies;
use super::capacity::Capacity;
use super::channel::{self, Delivery};
use super::gate::{Gate, METADATA_PATH};
use super::plan::Plan;
use super::rejection::{Rejection, json};
use super::sessions::{self, Sessions};
use super::{Settings, headers, response};
use crate::Error;
use crate::connection::{Connection, Origin};
use crate::context::{Caller, Handshake};
use crate::dispatch::Service;
use crate::jsonrpc::{self, Incoming, Message, PARSE_ERROR, RpcError};
use crate::protocol::Revision;

pub(super) const PATH: &str = "/mcp";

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
            PATH,
            any(async move |request: axum::extract::Request| self.handle(request).await),
        )
    }

    pub(super) async fn handle(&self, request: axum::extract::Request) -> Response {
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
        let (place, (sink, receiver)) =
            (self.capacity.place()?, channel::open(Delivery::Subscription));
        connection.subscriptions.want_all_lists();
        connection.subscriptions.standing().attach(sink, None);
        Ok(response::subscription(receiver, connection, place, None))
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
        if !headers::accepts(headers, "application/json") {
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
        let share = self.capacity.share(plan.calls, memory).await?;
        let place =
            (plan.delivery == Delivery::Subscription).then(|| self.capacity.place()).transpose()?;
        let (sink, receiver) = channel::open(plan.delivery);
        let calls = connection.receive(incoming, &Origin { sink, caller: caller.clone() });
        if let Some(place) = place.filter(|_| connection.subscriptions.has_streams()) {
            return Ok(response::subscription(receiver, connection, place, Some(share)));
        }
        let calls = self.capacity.start(calls, &share, plan.is_stateless);
        let mut response = response::answer(receiver, calls, share, &plan).await;
        if let Some(handshake) = connection.peer.handshake().filter(|_| plan.is_handshake)
            && let Ok(id) = HeaderValue::try_from(sessions::new_id(&handshake, caller.as_ref()))
        {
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
