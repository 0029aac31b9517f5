//! Bounds the calls that run and the calls that wait.
//!
//! Past the limit of calls in flight, reading goes on, because a cancellation or a client's reply
//! may be what frees a slot. Only when the queue is full too does the reader wait.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::task::Poll;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::outbox::Outbox;
use crate::context::Exchange;
use crate::jsonrpc::Sink;
use crate::sync::lock;

/// Small, because each thread that takes its turn at reading leaves this much in its own heap.
const QUEUE_BYTES: usize = 2 << 20;
/// What a waiting call takes beside its text.
const CALL_BYTES: usize = 1536;
/// If a full queue stands still this long, it may be waiting for a message further back.
const PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct Admission(Arc<Shared>);

struct Shared {
    slots: Arc<Semaphore>,
    queue: Mutex<Queue>,
    moved: Condvar,
}

#[derive(Default)]
struct Queue {
    bytes: usize,
    is_stuck: bool,
}

/// A place in the queue.
pub(super) struct Ticket {
    shared: Arc<Shared>,
    bytes: usize,
}

impl Admission {
    pub(super) fn new(slots: usize) -> Self {
        let slots = Arc::new(Semaphore::new(slots.min(Semaphore::MAX_PERMITS)));
        Self(Arc::new(Shared { slots, queue: Mutex::default(), moved: Condvar::new() }))
    }

    pub(super) fn try_slot(&self) -> Option<OwnedSemaphorePermit> {
        Arc::clone(&self.0.slots).try_acquire_owned().ok()
    }

    /// Waits for a place; `None` if the queue is stuck. A client that reads late is waited for.
    pub(super) fn queue(&self, size: usize, outbox: &Outbox) -> Option<Ticket> {
        let mut queue = lock(&self.0.queue);
        while queue.bytes > QUEUE_BYTES {
            if queue.is_stuck {
                return None;
            }
            outbox.release();
            let (woken, wait) =
                self.0.moved.wait_timeout(queue, PATIENCE).unwrap_or_else(PoisonError::into_inner);
            queue = woken;
            queue.is_stuck = wait.timed_out() && !outbox.is_backlogged();
        }
        let bytes = size + CALL_BYTES;
        queue.bytes += bytes;
        Some(Ticket { shared: Arc::clone(&self.0), bytes })
    }
}

impl Ticket {
    /// The call's slot; `None` as soon as it is cancelled, which frees its place.
    pub(super) async fn wait(self, exchange: &Exchange) -> Option<OwnedSemaphorePermit> {
        let mut slot = pin!(Arc::clone(&self.shared.slots).acquire_owned());
        poll_fn(|task| match exchange.watch(task.waker()) {
            true => slot.as_mut().poll(task).map(Result::ok),
            false => Poll::Ready(None),
        })
        .await
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut queue = lock(&self.shared.queue);
        *queue = Queue { bytes: queue.bytes - self.bytes, is_stuck: false };
        self.shared.moved.notify_one();
    }
}
