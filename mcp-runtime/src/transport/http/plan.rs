//! What the messages of a POST need, found while checking their headers and scopes.

use axum::http::HeaderMap;

use super::channel::Delivery;
use super::gate::Gate;
use super::headers;
use super::rejection::Rejection;
use crate::context::Caller;
use crate::dispatch::{Method, Service};
use crate::jsonrpc::{Incoming, Message, Request};
use crate::protocol::Revision;

#[derive(Default)]
pub(super) struct Plan {
    /// The revision that the header names.
    pub(super) revision: Option<Revision>,
    pub(super) is_stateless: bool,
    pub(super) is_handshake: bool,
    pub(super) delivery: Delivery,
    pub(super) calls: u32,
}

impl Plan {
    pub(super) fn of(
        incoming: &Incoming,
        headers: &HeaderMap,
        caller: Option<&Caller>,
        service: &Service,
        gate: &Gate,
    ) -> Result<Self, Rejection> {
        let messages = match incoming {
            Incoming::One(message) => std::slice::from_ref(message),
            Incoming::Batch(messages) => messages,
        };
        let mut plan = Self::default();
        if headers::accepts(headers, "text/event-stream") {
            plan.delivery = Delivery::Stream;
        }
        for message in messages {
            let Message::Request(request @ Request { method, params, .. }) = message else {
                continue;
            };
            let is_stateless = headers::check(headers, request)?;
            plan.is_stateless |= is_stateless;
            plan.is_handshake |=
                !is_stateless && method == "initialize" && matches!(incoming, Incoming::One(_));
            if is_stateless && method == "subscriptions/listen" {
                plan.delivery = Delivery::Subscription;
            }
            let Some(method) = Method::parse(method) else { continue };
            plan.calls += 1;
            // An unknown entry is dispatch's to report.
            if let Ok(entry) = service.target(method, params, Revision::LAST_HANDSHAKE) {
                gate.authorize(caller, &entry.scopes)?;
                headers::check_arguments(headers, request, &entry, is_stateless)?;
            }
        }
        plan.revision = headers::revision(headers)?;
        plan.is_stateless |= plan.revision.is_some_and(Revision::is_stateless);
        Ok(plan)
    }
}
