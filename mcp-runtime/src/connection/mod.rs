//! One client: its handshake, its calls in flight, its cancellations and its subscriptions.

mod batch;
mod flights;
mod subscriptions;

use std::sync::Arc;

use serde_json::Value;

pub(crate) use flights::Work;

use crate::context::{Caller, Context, Handshake, Peer};
use crate::dispatch::{Method, Service};
use crate::json::shorten;
use crate::jsonrpc::{
    INVALID_REQUEST, Id, Incoming, METHOD_NOT_FOUND, Message, Params, Reply, Request, RpcError,
    Sink,
};
use crate::protocol::{Level, Meta, Revision};
use crate::registry::List;
use batch::Batch;
use flights::Flights;
use subscriptions::Subscriptions;

pub(crate) struct Connection {
    pub(crate) service: Arc<Service>,
    pub(crate) peer: Arc<Peer>,
    pub(crate) flights: Flights,
    pub(crate) subscriptions: Subscriptions,
}

/// Who sent a message, and where its answers go.
pub(crate) struct Origin {
    pub(crate) sink: Arc<dyn Sink>,
    pub(crate) caller: Option<Caller>,
}

impl Connection {
    pub(crate) fn new(service: Arc<Service>) -> Arc<Self> {
        Arc::new(Self {
            subscriptions: Subscriptions::new(Arc::clone(&service)),
            service,
            peer: Arc::default(),
            flights: Flights::default(),
        })
    }

    /// Answers what can be answered at once, and returns the calls for the transport to run.
    pub(crate) fn receive(self: &Arc<Self>, incoming: Incoming, origin: &Origin) -> Vec<Work> {
        match incoming {
            Incoming::One(message) => self.message(message, origin).into_iter().collect(),
            Incoming::Batch(messages) if self.peer.revision().has_batches() => {
                let origin = Origin {
                    sink: Arc::new(Batch::new(Arc::clone(&origin.sink))),
                    caller: origin.caller.clone(),
                };
                messages
                    .into_iter()
                    .filter_map(|message| self.message(batch::admit(message), &origin))
                    .collect()
            }
            Incoming::Batch(messages) => {
                if !messages.iter().all(|message| {
                    matches!(message, Message::Response { .. } | Message::Unanswerable(_))
                }) {
                    let error = RpcError::new(
                        INVALID_REQUEST,
                        "only revision 2025-03-26 has batches; send each message alone",
                    );
                    origin.sink.reply(self.peer.revision().error(None, error));
                }
                Vec::new()
            }
        }
    }

    fn message(self: &Arc<Self>, message: Message, origin: &Origin) -> Option<Work> {
        match message {
            Message::Request(Request { id, method, params }) => {
                match self.request(&id, &method, params, origin) {
                    Ok(work) => return work,
                    Err(error) => origin.sink.reply(self.peer.revision().error(Some(&id), error)),
                }
            }
            Message::Notification { method, params } => {
                if let ("notifications/cancelled", Some(id)) = (method.as_str(), &params.request_id)
                {
                    self.flights.cancel(id);
                    self.subscriptions.cancel(id);
                }
            }
            Message::Response { id, outcome } => _ = self.peer.answer(&id, outcome),
            Message::Invalid { id, error } => {
                origin.sink.reply(self.peer.revision().error(id.as_ref(), error))
            }
            Message::Unanswerable(cause) => {
                tracing::warn!("dropped a notification or response: {cause}")
            }
        }
        None
    }

    fn request(
        self: &Arc<Self>,
        id: &Id,
        method: &str,
        mut params: Box<Params>,
        origin: &Origin,
    ) -> Result<Option<Work>, RpcError> {
        let meta = Meta::read(params.meta.take())?;
        let revision = meta.revision.unwrap_or_else(|| self.peer.revision());
        if let Some(method) = Method::parse(method) {
            let context = Context::new(
                id.clone(),
                revision,
                meta,
                Arc::clone(&self.peer),
                Arc::clone(&origin.sink),
                origin.caller.clone(),
            );
            return Ok(Some(Work::new(Arc::clone(self), method, params, context)));
        }
        match (method, revision.is_stateless()) {
            ("initialize", false) => self.initialize(id, &params, &*origin.sink)?,
            ("subscriptions/listen", true) => {
                self.subscriptions.listen(id, &params, &origin.sink)?
            }
            _ => origin.sink.reply(self.answer(id, method, &params, revision)?),
        }
        Ok(None)
    }

    fn initialize(&self, id: &Id, params: &Params, sink: &dyn Sink) -> Result<(), RpcError> {
        let revision = Revision::negotiate(params.string("protocolVersion")?);
        let client_name = params.get("clientInfo")["name"].as_str().map(str::to_owned);
        self.peer.greet(Handshake {
            revision,
            capabilities: params.get("capabilities").clone(),
            client_name,
        });
        sink.reply(self.service.initialize(self.service.responder(id, revision)));
        self.subscriptions.want_all_lists();
        Ok(())
    }

    fn answer(
        &self,
        id: &Id,
        method: &str,
        params: &Params,
        revision: Revision,
    ) -> Result<Reply, RpcError> {
        let (service, responder) = (&self.service, self.service.responder(id, revision));
        match (method, revision.is_stateless()) {
            ("tools/list", _) => return service.list(List::Tools, params, responder),
            ("resources/list", _) => return service.list(List::Resources, params, responder),
            ("resources/templates/list", _) => {
                return service.list(List::Templates, params, responder);
            }
            ("prompts/list", _) => return service.list(List::Prompts, params, responder),
            ("server/discover", true) => return Ok(service.discover(responder)),
            ("server/discover" | "subscriptions/listen", false) => {
                return Err(Meta::lacks_version());
            }
            ("ping", false) => {}
            ("logging/setLevel", false) => {
                self.peer.set_log_level(Level::parse(params.string("level")?)?)
            }
            ("resources/subscribe", false) => {
                self.subscriptions.standing().subscribe(params.string("uri")?)?
            }
            ("resources/unsubscribe", false) => {
                self.subscriptions.standing().unsubscribe(params.string("uri")?)
            }
            _ => {
                return Err(RpcError::new(
                    METHOD_NOT_FOUND,
                    format!(
                        "revision {} has no method `{}` here",
                        revision.name(),
                        shorten(method)
                    ),
                ));
            }
        }
        Ok(responder.result(&Value::Null))
    }

    /// The client will send nothing more: ends its questions and subscriptions. Calls run on.
    pub(crate) fn hang_up(&self) {
        self.peer.hang_up();
        self.subscriptions.end_all();
    }
}
