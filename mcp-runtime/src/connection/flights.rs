//! Calls in flight.

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use super::Connection;
use crate::context::{Context, Scope};
use crate::dispatch::Method;
use crate::jsonrpc::{INTERNAL_ERROR, Id, Params, RpcError};
use crate::sync::lock;

#[derive(Default)]
pub(crate) struct Flights {
    state: Mutex<State>,
    emptied: Condvar,
}

#[derive(Default)]
struct State {
    /// The serial number keeps apart the calls of a client that reuses an id.
    calls: BTreeMap<(Id, u64), Arc<Scope>>,
    next_serial: u64,
    is_draining: bool,
}

impl Flights {
    pub(super) fn cancel(&self, id: &Id) {
        let calls: Vec<_> = lock(&self.state)
            .calls
            .extract_if((id.clone(), 0)..=(id.clone(), u64::MAX), |_, _| true)
            .collect();
        calls.iter().for_each(|(_, scope)| scope.exchange.end(None));
    }

    /// Waits up to `grace` for the calls to end, then answers those that are left with an error.
    pub(crate) fn drain(&self, grace: Duration) {
        let mut state = lock(&self.state);
        state.is_draining = true;
        drop(self.emptied.wait_timeout_while(state, grace, |state| !state.calls.is_empty()));
        self.abandon();
    }

    /// Answers every call with an error, which also stops it.
    pub(crate) fn abandon(&self) {
        let calls = std::mem::take(&mut lock(&self.state).calls);
        calls.values().for_each(|scope| fail(scope, "the server stopped before the call finished"));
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
    params: Params,
    scope: Arc<Scope>,
    serial: u64,
}

impl Work {
    pub(super) fn new(
        connection: Arc<Connection>,
        method: Method,
        params: Params,
        Context(scope): Context,
    ) -> Self {
        let mut state = lock(&connection.flights.state);
        let serial = state.next_serial;
        state.next_serial += 1;
        state.calls.insert((scope.exchange.id.clone(), serial), Arc::clone(&scope));
        drop(state);
        Self { connection, method, params, scope, serial }
    }

    /// Runs the call and sends its answer. With `may_block`, the first poll may run a plain function.
    pub(crate) async fn run(mut self, may_block: bool) {
        let params = std::mem::take(&mut self.params);
        let reply = self.connection.service.call(self.method, params, &self.scope, may_block).await;
        self.scope.exchange.end(reply);
    }

    pub(crate) fn refuse(self, cause: &str) {
        fail(&self.scope, cause);
    }
}

impl Drop for Work {
    fn drop(&mut self) {
        if !self.scope.exchange.is_over() {
            fail(&self.scope, "the call ended with an internal error; see the server's log");
        }
        let flights = &self.connection.flights;
        let mut state = lock(&flights.state);
        state.calls.remove(&(self.scope.exchange.id.clone(), self.serial));
        if state.is_draining && state.calls.is_empty() {
            flights.emptied.notify_all();
        }
    }
}
