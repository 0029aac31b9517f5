//! The word from any thread that serving is over.

use std::io;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::sync::Notify;

use crate::sync::lock;

#[derive(Default)]
pub(super) struct Stop {
    /// The first reason given, until it is heard.
    reason: Mutex<Option<io::Result<()>>>,
    given: Notify,
    heard: AtomicBool,
}

impl Stop {
    pub(super) fn give(&self, reason: io::Result<()>) {
        lock(&self.reason).get_or_insert(reason);
        self.given.notify_one();
    }

    pub(super) async fn wait(&self) -> io::Result<()> {
        self.given.notified().await;
        self.heard.store(true, Ordering::Relaxed);
        lock(&self.reason).take().unwrap_or(Ok(()))
    }

    pub(super) fn was_heard(&self) -> bool {
        self.heard.load(Ordering::Relaxed)
    }
}
