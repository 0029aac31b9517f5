//! Messages on their way out. All that is ready goes in one write.

use std::fs::File;
use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};

use tokio::sync::Notify;

use super::stop::Stop;
use super::sys;
use crate::jsonrpc::Sink;
use crate::pool;
use crate::sync::lock;

/// With this much unsent, the server takes on nothing more until the client reads.
const BACKLOG_BYTES: usize = 1 << 20;
/// A message this large is moved, not copied, and its buffer is not kept.
const LARGE_BYTES: usize = 128 << 10;

const SMALLEST_PIPE_BYTES: usize = 4096;

pub(super) struct Outbox {
    this: Weak<Self>,
    output: File,
    state: Mutex<State>,
    /// Both signal that bytes have left: one to threads, one to tasks.
    drained: Condvar,
    drained_async: Notify,
    stop: Arc<Stop>,
}

#[derive(Default)]
struct State {
    pending: Vec<u8>,
    spare: Vec<u8>,
    /// The reading thread has promised to flush soon.
    is_corked: bool,
    /// Some thread has the task of writing until nothing is pending.
    has_writer: bool,
    is_awaited: bool,
}

impl Outbox {
    pub(super) fn new(output: File, stop: Arc<Stop>) -> Arc<Self> {
        Arc::new_cyclic(|this| Self {
            this: Weak::clone(this),
            output,
            state: Mutex::default(),
            drained: Condvar::new(),
            drained_async: Notify::new(),
            stop,
        })
    }

    pub(super) fn cork(&self) {
        lock(&self.state).is_corked = true;
    }

    /// True if the caller must now [`flush`](Self::flush).
    pub(super) fn uncork(&self) -> bool {
        let mut state = lock(&self.state);
        state.is_corked = false;
        state.claim_writing()
    }

    /// Writes now if that cannot block, given that nothing was written before.
    pub(super) fn flush_if_small(&self) {
        if lock(&self.state).pending.len() <= SMALLEST_PIPE_BYTES && self.uncork() {
            self.flush();
        }
    }

    /// Uncorks, and leaves the writing to another thread.
    pub(super) fn release(&self) {
        if self.uncork() {
            self.flush_elsewhere();
        }
    }

    fn flush_elsewhere(&self) {
        if let Some(outbox) = self.this.upgrade() {
            pool::spawn(move || outbox.flush());
        }
    }

    pub(super) fn flush(&self) {
        let mut state = lock(&self.state);
        while !state.pending.is_empty() {
            let spare = std::mem::take(&mut state.spare);
            let mut bytes = std::mem::replace(&mut state.pending, spare);
            self.signal(state);
            if let Err(error) = sys::write_all(&self.output, &bytes) {
                let has_left = matches!(
                    error.kind(),
                    io::ErrorKind::BrokenPipe | io::ErrorKind::ConnectionReset
                );
                self.stop.give(if has_left { Ok(()) } else { Err(error) });
            }
            bytes.clear();
            bytes.shrink_to(LARGE_BYTES);
            state = lock(&self.state);
            state.spare = bytes;
        }
        state.has_writer = false;
        self.signal(state);
    }

    fn signal(&self, mut state: MutexGuard<'_, State>) {
        if std::mem::take(&mut state.is_awaited) {
            drop(state);
            self.drained.notify_all();
            self.drained_async.notify_waiters();
        }
    }

    pub(super) fn wait_for_room(&self) {
        if self.is_backlogged() {
            self.wait_while(|state| state.pending.len() > BACKLOG_BYTES);
        }
    }

    pub(super) fn wait_until_written(&self) {
        self.wait_while(|state| state.has_writer);
    }

    fn wait_while(&self, condition: fn(&State) -> bool) {
        self.release();
        let mut state = lock(&self.state);
        while condition(&state) {
            state.is_awaited = true;
            state = self.drained.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
    }

    pub(super) async fn room(&self) {
        while self.is_backlogged() {
            let drained = self.drained_async.notified();
            lock(&self.state).is_awaited = true;
            if self.is_backlogged() {
                drained.await;
            }
        }
    }
}

impl State {
    fn claim_writing(&mut self) -> bool {
        !self.pending.is_empty() && !std::mem::replace(&mut self.has_writer, true)
    }
}

impl Sink for Outbox {
    fn send(&self, message: Vec<u8>) {
        let mut state = lock(&self.state);
        if state.pending.is_empty() && message.len() >= LARGE_BYTES {
            state.pending = message;
        } else {
            state.pending.extend_from_slice(&message);
        }
        state.pending.push(b'\n');
        if !state.is_corked && state.claim_writing() {
            drop(state);
            self.flush_elsewhere();
        }
    }

    fn is_backlogged(&self) -> bool {
        lock(&self.state).pending.len() > BACKLOG_BYTES
    }
}
