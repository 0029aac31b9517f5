//! The calls and streams that a server has room for, and running the calls.

use std::future::{pending, poll_fn};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};

use super::channel::{Channel, Share, Standing};
use super::rejection::Rejection;
use crate::Limits;
use crate::connection::Work;

/// How long a call waits at the limit of calls in flight, so that a short burst is not refused.
const SLOT_PATIENCE: Duration = Duration::from_millis(500);

pub(super) struct Capacity {
    slots: Arc<Semaphore>,
    slot_count: u32,
    /// For what waits on a person or on an event, and so may wait long.
    places: Arc<Semaphore>,
    orphan_time: Duration,
    stopping: watch::Sender<bool>,
    abandoning: watch::Sender<bool>,
}

impl Capacity {
    pub(super) fn new(limits: &Limits, clients: usize) -> Self {
        let bounded = |count: usize| count.min(u32::MAX as usize >> 3);
        Self {
            slots: Arc::new(Semaphore::new(bounded(limits.calls_in_flight))),
            slot_count: bounded(limits.calls_in_flight) as u32,
            // Streams leave a quarter of the connections to everything else.
            places: Arc::new(Semaphore::new(bounded(clients - clients / 4))),
            orphan_time: limits.answer_time,
            stopping: watch::Sender::new(false),
            abandoning: watch::Sender::new(false),
        }
    }

    pub(super) async fn slots(&self, count: u32) -> Result<OwnedSemaphorePermit, Rejection> {
        let slots =
            tokio::time::timeout(SLOT_PATIENCE, Arc::clone(&self.slots).acquire_many_owned(count))
                .await;
        slots.ok().and_then(Result::ok).ok_or_else(|| {
            Rejection::busy("the server is at its limit of calls in flight; try again")
        })
    }

    pub(super) fn standing(&self) -> Result<Standing, Rejection> {
        let place = Arc::clone(&self.places).try_acquire_owned();
        let place = place.map_err(|_| {
            Rejection::busy("the server is at its limit of open streams; try again")
        })?;
        Ok(Standing { _place: place, stopping: self.stopping.subscribe() })
    }

    /// `outlives` is the channel of a call that goes on when its client has gone. It does so for a
    /// bounded time, since it may be waiting for an answer that will never come.
    pub(super) fn run(
        self: &Arc<Self>,
        work: Work,
        share: Arc<Share>,
        outlives: Option<Arc<Channel>>,
    ) {
        let capacity = Arc::clone(self);
        tokio::spawn(async move {
            let orphaned = async {
                let Some(channel) = outlives else { return pending().await };
                channel.closed().await;
                tokio::time::sleep(capacity.orphan_time).await;
            };
            let mut abandoning = capacity.abandoning.subscribe();
            tokio::select! {
                biased;
                () = capacity.hold(work, share) => {}
                () = orphaned => {}
                _ = abandoning.wait_for(|is_abandoning| *is_abandoning) => {}
            }
        });
    }

    /// A call that asks a question gives up its slot for a place, or open dialogs would stop all calls.
    async fn hold(&self, work: Work, share: Arc<Share>) {
        let (scope, mut share, mut place) = (Arc::clone(&work.scope), Some(share), None);
        let mut call = pin!(work.run(false));
        poll_fn(|task| {
            let poll = call.as_mut().poll(task);
            if place.is_none() && scope.awaits_answer() {
                place = self.places.try_acquire().ok();
                share.take_if(|_| place.is_some());
            }
            poll
        })
        .await;
    }

    pub(super) fn end_streams(&self) {
        self.stopping.send_replace(true);
    }

    /// Waits for the calls in flight, those whose client has gone too.
    pub(super) async fn calls_ended(&self) {
        let _ = self.slots.acquire_many(self.slot_count).await;
    }

    /// Stops every call, which answers it with an error.
    pub(super) fn abandon_calls(&self) {
        self.abandoning.send_replace(true);
    }
}
