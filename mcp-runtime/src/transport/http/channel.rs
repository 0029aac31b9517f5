//! The queue of messages for one HTTP response.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use crate::jsonrpc::{Reply, Sink};
use crate::sync::lock;

/// With this much unsent, progress and logs are skipped; with twice as much, a subscription is cut.
const BACKLOG_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Delivery {
    /// The client accepts only JSON.
    #[default]
    ReplyOnly,
    Stream,
    /// A stream with no end of its own.
    Subscription,
}

#[derive(Default)]
struct Queue {
    messages: VecDeque<Vec<u8>>,
    unsent: usize,
    reply: Option<Reply>,
    is_closed: bool,
    waker: Option<Waker>,
}

struct Sender(Arc<Mutex<Queue>>, Delivery);

pub(super) struct Receiver(Arc<Mutex<Queue>>);

pub(super) enum Outgoing {
    Message(Vec<u8>),
    Reply(Reply),
}

pub(super) fn open(delivery: Delivery) -> (Arc<dyn Sink>, Receiver) {
    let queue = Arc::default();
    (Arc::new(Sender(Arc::clone(&queue), delivery)), Receiver(queue))
}

impl Sender {
    fn change(&self, change: impl FnOnce(&mut Queue)) {
        let mut queue = lock(&self.0);
        if !queue.is_closed {
            change(&mut queue);
        }
        let waker = queue.waker.take();
        drop(queue);
        waker.into_iter().for_each(Waker::wake);
    }
}

impl Sink for Sender {
    fn send(&self, message: Vec<u8>) {
        self.change(|queue| {
            queue.unsent += message.len();
            queue.messages.push_back(message);
            queue.is_closed = self.1 == Delivery::Subscription && queue.unsent > 2 * BACKLOG_BYTES;
        });
    }

    fn reply(&self, reply: Reply) {
        self.change(|queue| (queue.reply, queue.is_closed) = (Some(reply), true));
    }

    fn is_backlogged(&self) -> bool {
        self.1 == Delivery::ReplyOnly || lock(&self.0).unsent > BACKLOG_BYTES
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        self.change(|queue| queue.is_closed = true);
    }
}

impl Receiver {
    /// `None` after the reply, or once nothing is left that could send one.
    pub(super) fn poll(&self, task: &Context<'_>) -> Poll<Option<Outgoing>> {
        let mut queue = lock(&self.0);
        if let Some(message) = queue.messages.pop_front() {
            queue.unsent -= message.len();
            return Poll::Ready(Some(Outgoing::Message(message)));
        }
        if queue.is_closed {
            return Poll::Ready(queue.reply.take().map(Outgoing::Reply));
        }
        queue.waker = Some(task.waker().clone());
        Poll::Pending
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        *lock(&self.0) = Queue { is_closed: true, ..Queue::default() };
    }
}
