//! Calls in flight.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::Connection;
use crate::context::{Context, Scope};
use crate::dispatch::Method;
use crate::jsonrpc::{INTERNAL_ERROR, Id, Params, RpcError};
use crate::sync::lock;

#[derive(Default)]
pub(crate) struct Flights {
    state: Mutex<State>,
    ended: Condvar,
}

#[derive(Default)]
struct State {
    /// By place, not by id: a client may reuse an id, and few calls are ever looked for.
    calls: Vec<Option<Arc<Scope>>>,
    vacant: Vec<usize>,
    is_draining: bool,
}

impl State {
    /// The calls that still owe an answer. A cancelled plain function may run on, but owes none.
    fn open(&self) -> impl Iterator<Item = &Arc<Scope>> {
        self.calls.iter().flatten().filter(|scope| !scope.exchange.is_over())
    }
}

impl Flights {
    pub(super) fn cancel(&self, id: &Id) {
        let is_meant = |scope: &&Arc<Scope>| scope.exchange.id == *id;
        let calls: Vec<_> =
            lock(&self.state).calls.iter().flatten().filter(is_meant).cloned().collect();
        calls.iter().for_each(|scope| scope.exchange.end(None));
    }

    /// Waits up to `grace` for the calls to end, and says whether they did.
    pub(crate) fn wait(&self, grace: Duration) -> bool {
        let mut state = lock(&self.state);
        state.is_draining = true;
        let waited =
            self.ended.wait_timeout_while(state, grace, |state| state.open().next().is_some());
        !waited.unwrap_or_else(PoisonError::into_inner).1.timed_out()
    }

    /// Answers every call with an error, which also stops it.
    pub(crate) fn abandon(&self) {
        let calls: Vec<_> = lock(&self.state).open().cloned().collect();
        calls.iter().for_each(|scope| fail(scope, "the server stopped before the call finished"));
    }
}

fn fail(scope: &Scope, cause: &str) {
    scope.exchange.end(Some(
        scope.revision.error(Some(&scope.exchange.id), RpcError::new(INTERNAL_ERROR, cause)),
    ));
}

/// A call that has been accepted. It gets an answer even if this is dropped.
pub(crate) struct Work {
    connection: Arc<Connection>,
    method: Method,
    params: Box<Params>,
    pub(crate) scope: Arc<Scope>,
    place: usize,
}

impl Work {
    pub(super) fn new(
        connection: Arc<Connection>,
        method: Method,
        params: Box<Params>,
        Context(scope): Context,
    ) -> Self {
        let mut state = lock(&connection.flights.state);
        let place = state.vacant.pop().unwrap_or(state.calls.len());
        if place == state.calls.len() {
            state.calls.push(None);
        }
        state.calls[place] = Some(Arc::clone(&scope));
        drop(state);
        Self { connection, method, params, scope, place }
    }

    /// Runs the call and sends its answer. With `may_block`, the first poll may run a plain function.
    pub(crate) async fn run(mut self, may_block: bool) {
        let reply = self
            .connection
            .service
            .call(self.method, &mut self.params, &self.scope, may_block)
            .await;
        self.scope.exchange.end(reply);
    }

    pub(crate) fn refuse(self, cause: &str) {
        fail(&self.scope, cause);
    }
}

impl Drop for Work {
    fn drop(&mut self) {
        if !self.scope.exchange.is_over() {
            fail(&self.scope, "the call was stopped before it finished");
        }
        let flights = &self.connection.flights;
        let mut state = lock(&flights.state);
        state.calls[self.place] = None;
        state.vacant.push(self.place);
        if state.is_draining {
            flights.ended.notify_all();
        }
    }
}
