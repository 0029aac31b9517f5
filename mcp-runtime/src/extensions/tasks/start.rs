//! Makes a call a task, once its middleware has let it through and its arguments are sound.

use std::future::poll_fn;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, Weak};
use std::task::Poll;
use std::time::{Duration, SystemTime};

use super::origin::{Origin, Owner};
use super::service::{Tasks, has_tasks, lacks_extension};
use super::store::Store;
use super::task::{Keeper, Task};
use crate::call::{Observer, Outcome};
use crate::engine::Call;
use crate::executor::pool;
use crate::seal::random_token;
use crate::sync::{BoxFuture, lock};
use crate::wire::Reply;

/// How long an async function may keep its first poll before the client is given the task anyway.
const LONGEST_FIRST_POLL: Duration = Duration::from_millis(100);

/// A task whose id has yet to go to the client. If that never happens, the task is discarded.
struct Unannounced {
    task: Arc<Task>,
    store: Arc<dyn Store>,
    /// The reply with the task's id.
    reply: Option<Reply>,
    is_announced: bool,
}

impl Unannounced {
    fn announce(mut self) {
        if let Some(reply) = self.reply.take() {
            self.is_announced = self.task.detach_call(reply);
        }
    }
}

impl Drop for Unannounced {
    fn drop(&mut self) {
        if !self.is_announced {
            self.store.discard(&self.task.id);
        }
    }
}

pub(super) async fn run(
    tasks: Arc<Tasks>,
    call: Call,
    mut function: BoxFuture<'static, Outcome>,
) -> Outcome {
    let exchange = call.context().exchange();
    if !has_tasks(&exchange.requester) {
        if call.entry().required_extension.is_some() {
            return call.refuse_with(lacks_extension(&format!("`{}`", call.name())));
        }
        return function.await;
    }
    call.check_arguments()?;
    let _room = match tasks.make_room_for_arguments(call.bytes()) {
        Ok(room) => room,
        Err(error) => return call.refuse_with(error),
    };
    call.leave_memory_budget();
    // A call that runs a lost task again is a task already.
    if exchange.is_detached() {
        exchange.tell_of_beginning();
        return function.await;
    }

    // The box keeps what only the start needs out of this future, which may last for hours.
    match Box::pin(start_task(&tasks, &call, &mut function)).await {
        Poll::Ready(outcome) => outcome,
        Poll::Pending => function.await,
    }
}

/// Stores the task and announces it. It gives the outcome if the call is over by then.
async fn start_task(
    tasks: &Tasks,
    call: &Call,
    function: &mut BoxFuture<'static, Outcome>,
) -> Poll<Outcome> {
    let unannounced = make_task(tasks, call);
    let may_run_again = tasks.store.runs_tasks_again() && call.entry().is_idempotent();
    let arguments = may_run_again.then(|| call.context().exchange().arguments().to_json());
    let added = tasks.store.add(Arc::clone(&unannounced.task), arguments, call.engine()).await;
    if let Err(error) = added {
        return Poll::Ready(call.refuse_with(error));
    }
    if call.is_async() {
        return announce_once_work_begins(unannounced, call, function).await;
    }
    unannounced.announce();
    Poll::Pending
}

fn make_task(tasks: &Tasks, call: &Call) -> Unannounced {
    let owner = Owner::of(&call.context().exchange().requester);
    let keeper: Weak<dyn Keeper> = Arc::<dyn Store>::downgrade(&tasks.store);
    let task = Task::new(
        random_token().into(),
        SystemTime::now(),
        owner,
        Origin::of(call.entry()),
        keeper,
    );
    task.set_call(call.handle());
    task.began();
    let reply =
        call.responder().write("task", &|out| task.snapshot().write(out, tasks.limits.lifetime));
    Unannounced { task, store: Arc::clone(&tasks.store), reply: Some(reply), is_announced: false }
}

/// Announces the task when the function first waits or reports progress, or has run for a while.
///
/// A function that asks a question before any of that has not begun its work. Its question then
/// takes an ordinary round, and the announcement comes too late and has no effect.
async fn announce_once_work_begins(
    task: Unannounced,
    call: &Call,
    function: &mut BoxFuture<'static, Outcome>,
) -> Poll<Outcome> {
    let slot = Arc::new(Mutex::new(Some(task)));
    let weak_slot = Arc::downgrade(&slot);
    let announce = move || {
        let task = weak_slot.upgrade().and_then(|slot| lock(&slot).take());
        if let Some(task) = task {
            task.announce();
        }
    };
    call.context().exchange().before_first_progress(announce.clone());
    // The first poll may block this thread, so another keeps the time.
    let (polling, poll_end) = mpsc::sync_channel::<()>(0);
    let announce_late = announce.clone();
    pool::spawn(move || {
        if poll_end.recv_timeout(LONGEST_FIRST_POLL) == Err(RecvTimeoutError::Timeout) {
            announce_late();
        }
    });

    let first_poll = poll_fn(|context| Poll::Ready(function.as_mut().poll(context))).await;
    drop(polling);
    announce();
    first_poll
}
