//! One HTTP response: plain JSON if the reply comes first, and otherwise a stream.

use std::convert::Infallible;
use std::future::poll_fn;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::http::{HeaderValue, StatusCode};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};

use super::capacity::{Calls, Place, Share};
use super::channel::{Delivery, Outgoing, Receiver};
use super::plan::Plan;
use super::rejection::json;
use crate::connection::Connection;
use crate::jsonrpc::{INVALID_REQUEST, METHOD_NOT_FOUND, PARSE_ERROR};
use crate::protocol::MISSING_CAPABILITY;

/// Well inside the minute after which proxies drop a quiet connection.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

/// Waits for the first message, since an error decides the status. A call that stays quiet becomes
/// a stream too, whose keep-alives stop proxies from timing out.
pub(super) async fn answer(
    receiver: Receiver,
    mut calls: Calls,
    share: Arc<Share>,
    plan: &Plan,
) -> Response {
    let next = poll_fn(|task| {
        calls.poll(task);
        receiver.poll(task)
    });
    let first = match plan.delivery {
        Delivery::ReplyOnly => next.await,
        _ => match tokio::time::timeout(KEEP_ALIVE, next).await {
            Ok(first) => first,
            Err(_) => return call_stream(None, receiver, calls),
        },
    };
    match first {
        Some(Outgoing::Reply(reply)) => {
            let status = match reply.error_code {
                Some(PARSE_ERROR | INVALID_REQUEST | MISSING_CAPABILITY) => StatusCode::BAD_REQUEST,
                // In the handshake era, 404 would mean that the session is gone.
                Some(METHOD_NOT_FOUND) if plan.is_stateless => StatusCode::NOT_FOUND,
                _ => StatusCode::OK,
            };
            json(status, Bytes::from_owner(Unwritten { json: reply.json, _share: share }))
        }
        // A cancelled call has no answer, and only a stream can be empty.
        None if plan.calls == 0 => StatusCode::ACCEPTED.into_response(),
        first => call_stream(first, receiver, calls),
    }
}

/// Keeps its request's share until it is written, so that unread replies cannot pile up.
struct Unwritten {
    json: Vec<u8>,
    _share: Arc<Share>,
}

impl AsRef<[u8]> for Unwritten {
    fn as_ref(&self) -> &[u8] {
        &self.json
    }
}

fn call_stream(first: Option<Outgoing>, receiver: Receiver, mut calls: Calls) -> Response {
    // A body is polled only as fast as the client reads, which must not hold a function up.
    calls.detach();
    let rest = stream::poll_fn(move |task| {
        let _until_the_client_leaves = &calls;
        receiver.poll(task)
    });
    events(stream::iter(first).chain(rest))
}

/// A stream that lasts until the client leaves or the server stops. `held` lasts as long.
pub(super) fn subscription(
    receiver: Receiver,
    connection: Arc<Connection>,
    place: Place,
    held: Option<Arc<Share>>,
) -> Response {
    events(stream::unfold((receiver, connection, place, held), async |mut state| {
        let (receiver, connection, place, _) = &mut state;
        let next = tokio::select! {
            next = poll_fn(|task| receiver.poll(task)) => next,
            () = place.server_stopping() => {
                connection.hang_up();
                poll_fn(|task| receiver.poll(task)).await
            }
        };
        Some((next?, state))
    }))
}

fn events(messages: impl stream::Stream<Item = Outgoing> + Send + 'static) -> Response {
    let events = messages.map(|message| {
        let (Outgoing::Message(json) | Outgoing::Reply(crate::jsonrpc::Reply { json, .. })) =
            message;
        Event::default().event("message").data(String::from_utf8_lossy(&json))
    });
    // A comment first, so that the headers go out at once.
    let events = stream::iter([Event::DEFAULT_KEEP_ALIVE]).chain(events).map(Ok::<_, Infallible>);
    let mut response =
        Sse::new(events).keep_alive(KeepAlive::new().interval(KEEP_ALIVE)).into_response();
    response.headers_mut().insert("x-accel-buffering", HeaderValue::from_static("no"));
    response
}
