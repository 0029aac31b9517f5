//! The calls and streams that a server has room for, and how long its calls live.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::task::Context;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot, watch};

use super::rejection::Rejection;
use crate::Limits;
use crate::connection::Work;
use crate::sync::BoxFuture;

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

/// What a request holds of the server, for as long as anything of it is in memory.
pub(super) struct Share {
    _slots: OwnedSemaphorePermit,
    _memory: Option<OwnedSemaphorePermit>,
}

/// What a subscription holds.
pub(super) struct Place {
    _place: OwnedSemaphorePermit,
    stopping: watch::Receiver<bool>,
}

impl Place {
    pub(super) async fn server_stopping(&mut self) {
        let _ = self.stopping.wait_for(|is_stopping| *is_stopping).await;
    }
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

    pub(super) async fn share(
        &self,
        calls: u32,
        memory: Option<OwnedSemaphorePermit>,
    ) -> Result<Arc<Share>, Rejection> {
        let slots = Arc::clone(&self.slots).acquire_many_owned(calls);
        match tokio::time::timeout(SLOT_PATIENCE, slots).await {
            Ok(Ok(slots)) => Ok(Arc::new(Share { _slots: slots, _memory: memory })),
            _ => Err(Rejection::busy("the server is at its limit of calls in flight; try again")),
        }
    }

    pub(super) fn place(&self) -> Result<Place, Rejection> {
        match Arc::clone(&self.places).try_acquire_owned() {
            Ok(place) => Ok(Place { _place: place, stopping: self.stopping.subscribe() }),
            Err(_) => Err(Rejection::busy("the server is at its limit of open streams; try again")),
        }
    }

    /// Only on 2026-07-28 does leaving mean cancelling. Before, calls go on for a bounded time,
    /// since one may be waiting for an answer that will never come.
    pub(super) fn start(
        self: &Arc<Self>,
        calls: Vec<Work>,
        share: &Arc<Share>,
        is_stateless: bool,
    ) -> Calls {
        let all =
            join_all(calls.into_iter().map(|work| Arc::clone(self).run(work, Arc::clone(share))));
        let mut abandoning = self.abandoning.subscribe();
        let running = Box::pin(async move {
            tokio::select! {
                biased;
                _ = all => {}
                _ = abandoning.wait_for(|is_abandoning| *is_abandoning) => {}
            }
        });
        Calls {
            running: Some(running),
            orphan_time: (!is_stateless).then_some(self.orphan_time),
            _client: None,
        }
    }

    /// A call that asks a question gives up its slot for a place, or open dialogs would stop all calls.
    async fn run(self: Arc<Self>, work: Work, share: Arc<Share>) {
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

/// The calls of one request. They run in its handler, which saves a task, until they are detached.
/// This is dropped when the response is over or the client has gone.
pub(super) struct Calls {
    running: Option<BoxFuture<'static, ()>>,
    orphan_time: Option<Duration>,
    _client: Option<oneshot::Sender<()>>,
}

impl Calls {
    pub(super) fn poll(&mut self, task: &mut Context<'_>) {
        self.running.take_if(|running| running.as_mut().poll(task).is_ready());
    }

    pub(super) fn detach(&mut self) {
        let Some(running) = self.running.take() else { return };
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        let ((client, gone), orphan_time) = (oneshot::channel(), self.orphan_time);
        self._client = Some(client);
        runtime.spawn(async move {
            let orphaned = async {
                let _ = gone.await;
                tokio::time::sleep(orphan_time.unwrap_or_default()).await;
            };
            tokio::select! {
                () = running => {}
                () = orphaned => {}
            }
        });
    }
}

impl Drop for Calls {
    fn drop(&mut self) {
        if self.orphan_time.is_some() {
            self.detach();
        }
    }
}
