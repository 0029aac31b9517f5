//! The messages of one HTTP response: plain JSON if the reply comes first, and otherwise a stream.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use axum::body::Bytes;
use axum::http::{HeaderValue, StatusCode};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use tokio::sync::{OwnedSemaphorePermit, mpsc, watch};

use super::rejection::json;
use crate::connection::Connection;
use crate::jsonrpc::{INVALID_REQUEST, METHOD_NOT_FOUND, PARSE_ERROR, Reply, Sink};
use crate::protocol::MISSING_CAPABILITY;

/// With this much unsent, progress and logs are skipped; with twice as much, a subscription is cut.
const BACKLOG_BYTES: usize = 1 << 20;
/// Well inside the minute after which proxies drop a quiet connection.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

enum Outgoing {
    Message(Vec<u8>),
    Reply(Reply),
    Cut,
}

pub(super) struct Channel {
    sender: mpsc::UnboundedSender<Outgoing>,
    unsent: Arc<AtomicUsize>,
    /// False for a client that accepts only JSON.
    wants_stream: bool,
    is_standing: bool,
}

/// The receiving end. It is dropped when the client goes away.
pub(super) struct Outlet {
    receiver: mpsc::UnboundedReceiver<Outgoing>,
    unsent: Arc<AtomicUsize>,
    connection: Arc<Connection>,
    is_stateless: bool,
    standing: Option<Standing>,
    share: Option<Arc<Share>>,
}

/// What a stream with no end of its own needs.
pub(super) struct Standing {
    pub(super) _place: OwnedSemaphorePermit,
    pub(super) stopping: watch::Receiver<bool>,
}

/// What a request holds of the server, for as long as anything of it is in memory.
pub(super) struct Share {
    pub(super) _slots: OwnedSemaphorePermit,
    pub(super) _memory: Option<OwnedSemaphorePermit>,
}

/// A reply that keeps its request's share until it is written, so that unread ones cannot pile up.
struct Unwritten(Vec<u8>, #[expect(dead_code, reason = "held")] Arc<Share>);

impl AsRef<[u8]> for Unwritten {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

pub(super) fn open(
    connection: Arc<Connection>,
    is_stateless: bool,
    wants_stream: bool,
    standing: Option<Standing>,
) -> (Arc<Channel>, Outlet) {
    let ((sender, receiver), unsent) = (mpsc::unbounded_channel(), Arc::default());
    let channel = Channel {
        sender,
        unsent: Arc::clone(&unsent),
        wants_stream,
        is_standing: standing.is_some(),
    };
    (
        Arc::new(channel),
        Outlet { receiver, unsent, connection, is_stateless, standing, share: None },
    )
}

impl Channel {
    /// Ends when the response is over, whether it was sent or the client has gone.
    pub(super) async fn closed(&self) {
        self.sender.closed().await;
    }
}

impl Sink for Channel {
    fn send(&self, message: Vec<u8>) {
        let is_hopeless =
            self.unsent.fetch_add(message.len(), Relaxed) > 2 * BACKLOG_BYTES && self.is_standing;
        let _ =
            self.sender.send(if is_hopeless { Outgoing::Cut } else { Outgoing::Message(message) });
    }

    fn reply(&self, reply: Reply) {
        let _ = self.sender.send(Outgoing::Reply(reply));
    }

    fn is_backlogged(&self) -> bool {
        !self.wants_stream || self.unsent.load(Relaxed) > BACKLOG_BYTES
    }
}

impl Outlet {
    /// Waits for the first message, since an error decides the status. A call that stays quiet
    /// becomes a stream too, whose keep-alives stop proxies from timing out.
    pub(super) async fn respond(
        mut self,
        share: Arc<Share>,
        has_requests: bool,
        wants_stream: bool,
    ) -> Response {
        self.share = self.standing.is_some().then(|| Arc::clone(&share));
        let first = tokio::select! {
            biased;
            first = self.receiver.recv() => first,
            () = tokio::time::sleep(KEEP_ALIVE), if wants_stream => return self.stream(None),
        };
        match first {
            Some(Outgoing::Reply(reply)) => {
                json(self.status(reply.error_code), Bytes::from_owner(Unwritten(reply.json, share)))
            }
            // A cancelled request has no answer, and only a stream can be empty.
            None if !has_requests => StatusCode::ACCEPTED.into_response(),
            first => self.stream(first),
        }
    }

    fn status(&self, error_code: Option<i32>) -> StatusCode {
        match error_code {
            Some(PARSE_ERROR | INVALID_REQUEST | MISSING_CAPABILITY) => StatusCode::BAD_REQUEST,
            // In the handshake era, 404 would mean that the session is gone.
            Some(METHOD_NOT_FOUND) if self.is_stateless => StatusCode::NOT_FOUND,
            _ => StatusCode::OK,
        }
    }

    pub(super) fn into_stream(self) -> Response {
        self.stream(None)
    }

    fn stream(self, first: Option<Outgoing>) -> Response {
        let events = futures_util::stream::unfold((self, first), async |(mut outlet, first)| {
            let next = if first.is_some() { first } else { outlet.next().await };
            let bytes = match next? {
                Outgoing::Message(bytes) => {
                    outlet.unsent.fetch_sub(bytes.len(), Relaxed);
                    bytes
                }
                Outgoing::Reply(reply) => {
                    outlet.receiver.close();
                    reply.json
                }
                Outgoing::Cut => return None,
            };
            Some((
                Ok::<_, Infallible>(
                    Event::default().event("message").data(String::from_utf8_lossy(&bytes)),
                ),
                (outlet, None),
            ))
        });
        // A comment first, so that the headers go out at once.
        let opening = futures_util::stream::iter([Ok(Event::DEFAULT_KEEP_ALIVE)]);
        let events = futures_util::StreamExt::chain(opening, events);
        let mut response =
            Sse::new(events).keep_alive(KeepAlive::new().interval(KEEP_ALIVE)).into_response();
        response.headers_mut().insert("x-accel-buffering", HeaderValue::from_static("no"));
        response
    }

    async fn next(&mut self) -> Option<Outgoing> {
        if let Some(Standing { stopping, .. }) = &mut self.standing {
            tokio::select! {
                next = self.receiver.recv() => return next,
                _ = stopping.wait_for(|is_stopping| *is_stopping) => self.connection.hang_up(),
            }
        }
        self.receiver.recv().await
    }
}

impl Drop for Outlet {
    fn drop(&mut self) {
        // Only on 2026-07-28 does leaving mean cancelling.
        if self.is_stateless {
            self.connection.flights.abandon();
        }
    }
}
