//! The one way that a server ends. It takes nothing new, ends questions and streams, lets its calls
//! finish, and drops the author's state.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use tokio::runtime::{Handle, RuntimeFlavor};
use tokio::sync::oneshot;

use super::ledger::{ENDED_GRACE, Stage};
use super::state::Engine;
use crate::error::Error;
use crate::executor::spawn_thread;
use crate::os;
use crate::wire::Code;

/// What calls that are cut short get to drop their locals, and last replies to go out.
const LAST_MOMENT: Duration = Duration::from_millis(250);

/// What a destructor still gets after a second signal. Hosts kill this long after their SIGTERM.
const LAST_DESTRUCTOR_TIME: Duration = Duration::from_secs(2);

/// How long a collector of telemetry may hold up the exit.
const FLUSH_TIME: Duration = Duration::from_millis(750);

/// What a shutdown needs to know of the way that messages come and go.
pub(crate) trait Transport: Send + Sync {
    fn stop_accepting(&self) {}

    /// Whether calls are held up because their client does not read.
    fn is_client_behind(&self) -> bool {
        false
    }

    /// The time from the start of a shutdown until the client kills the process, if it does.
    fn time_until_kill(&self) -> Option<Duration> {
        None
    }

    fn has_sent_all(&self) -> bool {
        true
    }
}

impl Engine {
    /// Begins the shutdown, or hastens it. It does not block.
    pub(crate) fn stop(&self, stage: Stage) {
        if !self.scheduler.advance_to(stage) {
            return;
        }
        if stage > Stage::InputEnded {
            self.scheduler.refuse_queued_calls();
        }
        for execution in self.scheduler.open_calls(|_| true) {
            execution.exchange().close_questions();
        }
        for listener in self.setup.catalog.listeners.all() {
            listener.end();
        }
    }

    /// Until the result is dropped, SIGTERM or Ctrl-C begins the shutdown, or cuts short one that
    /// has begun. Hosts first close the input, and send a signal when their patience runs out.
    pub(crate) fn stop_at_signals(self: &Arc<Self>) -> io::Result<os::Signals> {
        let engine = Arc::clone(self);
        os::Signals::catch(move || {
            let is_first_sign = engine.scheduler.check_serving().is_ok();
            engine.stop(if is_first_sign { Stage::Stopping } else { Stage::Leaving });
        })
    }

    /// Blocks until the server has been stopped, its calls are over and its state is dropped. It fails
    /// if an extension could not save some work.
    pub(crate) fn finish(self: &Arc<Self>, transport: &dyn Transport) -> Result<(), Error> {
        self.scheduler.wait_until_stopped();
        transport.stop_accepting();

        let mut call_grace = self.setup.limits.shutdown_grace;
        let mut background_grace = ENDED_GRACE;
        let mut flush_time = FLUSH_TIME;
        // Calls get half of the time that the host allows, which leaves the rest for destructors.
        if let Some(time) = transport.time_until_kill() {
            call_grace = call_grace.min(time / 2);
            background_grace = background_grace.min(time / 8);
            flush_time = flush_time.min(time / 2);
        }

        let grace_began = self.wait_for_calls(transport, call_grace);
        self.cut_calls_short();
        self.wait_for_background_work(background_grace);
        let closed = self.close_extensions(
            call_grace.saturating_sub(grace_began.elapsed()).max(background_grace),
        );

        let time_left = call_grace.saturating_sub(grace_began.elapsed()).max(LAST_MOMENT);
        let dropping = self.begin_dropping_state(time_left);
        self.telemetry.close(flush_time);
        self.wait_for_last_work(dropping, transport, time_left);
        closed
    }

    /// Gives the calls their `grace`, and returns the time from which that was counted.
    fn wait_for_calls(&self, transport: &dyn Transport, grace: Duration) -> Instant {
        let mut began = Instant::now();
        self.scheduler.wait_until(|ledger, _| {
            // Calls that wait only for the client to read are not late.
            if ledger.stage == Stage::InputEnded && transport.is_client_behind() {
                began = Instant::now();
            }
            ledger.is_time_to_leave(began.elapsed(), grace)
        });
        began
    }

    fn cut_calls_short(&self) {
        self.scheduler.refuse_queued_calls();
        for execution in self.scheduler.open_calls(|_| true) {
            tracing::warn!("stopping before `{}` has finished", execution.entry.name());
            execution.refuse(Code::Internal, "the server stopped before the call finished");
        }
        self.scheduler.wait_until(|ledger, waited| ledger.is_empty() || waited >= LAST_MOMENT);
    }

    fn wait_for_background_work(&self, grace: Duration) {
        self.scheduler.wait_until(|ledger, waited| {
            !self.has_background_work() || waited >= grace || is_hurried(ledger.stage, waited)
        });
    }

    fn close_extensions(&self, grace: Duration) -> Result<(), Error> {
        let extensions = self.extensions();
        self.scheduler.wait_until(|ledger, waited| {
            let is_saved = !extensions.iter().any(|(_, extension)| extension.has_unsaved_work());
            is_saved || waited >= grace || is_hurried(ledger.stage, waited)
        });
        let outcomes: Vec<_> = extensions.iter().map(|(_, extension)| extension.close()).collect();
        outcomes.into_iter().collect()
    }

    /// Drops the state on another thread, so that a second signal also ends a destructor that hangs.
    fn begin_dropping_state(self: &Arc<Self>, time_left: Duration) -> Option<JoinHandle<()>> {
        let mut patience = time_left.min(ENDED_GRACE);
        if !self.scheduler.is_idle() {
            tracing::warn!("a function is still running, so the state that it uses is not dropped");
            patience = LAST_MOMENT;
        }
        let engine = Arc::clone(self);
        let thread = spawn_thread("mcp-drop", move || engine.drop_state(patience));
        if thread.is_err() {
            self.drop_state(Duration::ZERO);
        }
        thread.ok()
    }

    /// `patience` is for work that functions have left on the runtime's blocking threads.
    fn drop_state(&self, patience: Duration) {
        // A destructor may spawn a task, as a pooled connection's does.
        let in_runtime = self.runtime.handle().map(Handle::enter);
        self.setup.catalog.close();
        drop(self.take_middleware());
        drop(in_runtime);
        self.runtime.shut_down(patience);
    }

    /// Waits for the thread that is `dropping` the state, and then for the last replies to go out.
    fn wait_for_last_work(
        &self,
        dropping: Option<JoinHandle<()>>,
        transport: &dyn Transport,
        time_left: Duration,
    ) {
        let mut leaving_since = None;
        self.scheduler.wait_until(|ledger, waited| {
            if ledger.stage == Stage::Leaving {
                let since = *leaving_since.get_or_insert(waited);
                if waited - since >= LAST_DESTRUCTOR_TIME {
                    return true;
                }
            }
            if dropping.as_ref().is_some_and(|thread| !thread.is_finished()) {
                return false;
            }
            let is_out_of_time = match ledger.stage {
                Stage::Serving | Stage::InputEnded => false,
                Stage::Stopping => waited >= time_left,
                Stage::Leaving => waited >= 2 * LAST_MOMENT,
            };
            is_out_of_time || transport.has_sent_all()
        });
    }

    /// As [`finish`](Self::finish). Dropping the future stops the server, and blocks until it has.
    ///
    /// This needs a thread, so call it before any request is taken.
    pub(crate) fn finish_async(
        self: Arc<Self>,
        transport: Arc<dyn Transport>,
    ) -> io::Result<impl Future<Output = Result<(), Error>>> {
        let (notice, finished) = oneshot::channel();
        let engine = Arc::clone(&self);
        let thread = spawn_thread("mcp-shutdown", move || {
            // Nobody hears this if the future was dropped, and the losses are in the log.
            let _ = notice.send(engine.finish(&*transport));
        })?;
        // While a single-threaded runtime is blocked by the drop, none of its calls can finish.
        let is_single_threaded = Handle::current().runtime_flavor() == RuntimeFlavor::CurrentThread;
        let stage = if is_single_threaded { Stage::Leaving } else { Stage::Stopping };
        let stop_on_drop = StopOnDrop { engine: self, stage, thread: Some(thread) };
        Ok(async move {
            let mut stop_on_drop = stop_on_drop;
            let outcome = finished.await;
            stop_on_drop.stage = Stage::Leaving;
            outcome.unwrap_or_else(|_| Err(Error::new("the shutdown has panicked")))
        })
    }
}

/// Whether a second signal has ended a wait that has lasted this long.
fn is_hurried(stage: Stage, waited: Duration) -> bool {
    stage == Stage::Leaving && waited >= LAST_MOMENT
}

struct StopOnDrop {
    engine: Arc<Engine>,
    stage: Stage,
    /// The thread that runs [`Engine::finish`].
    thread: Option<JoinHandle<()>>,
}

impl StopOnDrop {
    fn join(&mut self) {
        if let Some(thread) = self.thread.take() {
            // A panic there has been printed already.
            let _ = thread.join();
        }
    }
}

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.engine.stop(self.stage);
        let is_on_runtime_worker = tokio::task::try_id().is_some();
        if self.stage == Stage::Stopping && is_on_runtime_worker {
            // The worker hands its other tasks on while it waits. Tokio panics at that inside a
            // `LocalSet`, and the plain wait below then serves.
            let _ = catch_unwind(AssertUnwindSafe(|| tokio::task::block_in_place(|| self.join())));
        }
        self.join();
    }
}
