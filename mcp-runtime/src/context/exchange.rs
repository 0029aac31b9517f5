//! One request's line to its client.

use std::sync::{Arc, Mutex};
use std::task::Waker;

use crate::jsonrpc::{Id, Reply, Sink};
use crate::sync::lock;

/// Ending it takes the sink away, so a request has one answer at most, and nothing after that.
pub(crate) struct Exchange {
    pub(crate) id: Id,
    open: Mutex<Option<Open>>,
}

struct Open {
    sink: Arc<dyn Sink>,
    waker: Option<Waker>,
    /// A nudge that came before there was a waker to take it.
    is_nudged: bool,
    progress: f64,
}

impl Exchange {
    pub(super) fn new(id: Id, sink: Arc<dyn Sink>) -> Self {
        let open = Open { sink, waker: None, is_nudged: false, progress: f64::NEG_INFINITY };
        Self { id, open: Mutex::new(Some(open)) }
    }

    /// Sends a message that may not be skipped. False if the exchange is over.
    pub(super) fn send(&self, message: Vec<u8>) -> bool {
        lock(&self.open).as_ref().map(|open| open.sink.send(message)).is_some()
    }

    /// Sends progress or a log message, unless the client has fallen behind.
    pub(super) fn report(&self, progress: Option<f64>, message: Vec<u8>) {
        if let Some(open) = lock(&self.open).as_mut()
            && progress.is_none_or(|progress| progress > open.progress)
            && !open.sink.is_backlogged()
        {
            open.progress = progress.unwrap_or(open.progress);
            open.sink.send(message);
        }
    }

    /// Ends the exchange, with no reply if it was cancelled. Only the first end counts.
    pub(crate) fn end(&self, reply: Option<Reply>) {
        let mut guard = lock(&self.open);
        let Some(Open { sink, waker, .. }) = guard.take() else { return };
        if let Some(reply) = reply {
            sink.reply(reply);
        }
        // Still under the lock, so that whoever finds the exchange over knows the reply is queued.
        drop(sink);
        drop(guard);
        if let Some(waker) = waker {
            waker.wake();
        }
    }

    pub(crate) fn is_over(&self) -> bool {
        lock(&self.open).is_none()
    }

    /// Has `waker` woken at the end, or at a nudge. False if the end has passed.
    pub(crate) fn watch(&self, waker: &Waker) -> bool {
        let mut guard = lock(&self.open);
        let Some(open) = guard.as_mut() else { return false };
        open.waker = Some(waker.clone());
        if std::mem::take(&mut open.is_nudged) {
            waker.wake_by_ref();
        }
        true
    }

    /// Has the call's driver look again, since a question may be put from another task.
    pub(super) fn nudge(&self) {
        let waker = lock(&self.open).as_mut().and_then(|open| {
            open.is_nudged = open.waker.is_none();
            open.waker.take()
        });
        if let Some(waker) = waker {
            waker.wake();
        }
    }
}
