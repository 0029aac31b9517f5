//! What a function may know and ask for while it runs.

mod caller;
mod exchange;
mod peer;
mod question;
mod rounds;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::{Map, Value};

pub use caller::Caller;
pub use question::{AskError, Question, Root};

pub(crate) use exchange::Exchange;
pub(crate) use peer::{Handshake, Peer};
pub(crate) use rounds::Rounds;

use crate::json::object;
use crate::jsonrpc::{Id, Sink, notification};
use crate::protocol::{CLIENT_CAPABILITIES, CLIENT_INFO, Capability, Level, Meta, Revision};
use crate::sync::lock;

/// The call that a function is serving. A `&Context` parameter is left out of the schema.
///
/// **Ask, then act.** On 2026-07-28 a question ends the call, and the function runs again from its
/// start once the client has answered. Put side effects after the last question.
///
/// ```
/// use mcp_runtime::{AskError, Context, data, tool};
///
/// #[data]
/// struct Confirm {
///     /// Delete for good.
///     sure: bool,
/// }
///
/// /// Removes a book.
/// #[tool(destructive)]
/// async fn remove(isbn: &str, ctx: &Context) -> Result<&'static str, AskError> {
///     let answer: Confirm = ctx.elicit(format!("Remove {isbn}?")).await?;
///     Ok(if answer.sure { "Removed." } else { "Kept." })
/// }
/// ```
pub struct Context(pub(crate) Arc<Scope>);

pub(crate) struct Scope {
    pub(crate) exchange: Exchange,
    pub(crate) revision: Revision,
    pub(crate) caller: Option<Caller>,
    meta: Meta,
    peer: Arc<Peer>,
    pub(crate) rounds: Mutex<Option<Box<Rounds>>>,
    /// What the function wanted to ask but could not.
    pub(crate) lacking: Mutex<Vec<Capability>>,
    /// Set once a plain `fn` runs: it cannot be suspended, so it cannot ask.
    pub(crate) is_blocking: AtomicBool,
    /// The protocol has no way to answer a completion with a question.
    pub(crate) is_completion: AtomicBool,
    /// Questions that a client with a handshake has yet to answer.
    live_questions: AtomicUsize,
}

impl Context {
    pub(crate) fn new(
        id: Id,
        revision: Revision,
        meta: Meta,
        peer: Arc<Peer>,
        sink: Arc<dyn Sink>,
        caller: Option<Caller>,
    ) -> Self {
        Self(Arc::new(Scope {
            exchange: Exchange::new(id, sink),
            revision,
            caller,
            meta,
            peer,
            rounds: Mutex::default(),
            lacking: Mutex::default(),
            is_blocking: AtomicBool::new(false),
            is_completion: AtomicBool::new(false),
            live_questions: AtomicUsize::new(0),
        }))
    }

    /// Reports that `done` units of `total` are finished, if the client asked for progress.
    ///
    /// A report that does not advance is skipped. An empty `message` is left out.
    pub fn progress(&self, done: f64, total: Option<f64>, message: &str) {
        let scope = &self.0;
        let Some(token) = scope.meta.progress_token.as_ref().filter(|_| done.is_finite()) else {
            return;
        };
        let message =
            Some(message).filter(|text| !text.is_empty() && scope.revision.has_progress_messages());
        let report = object([
            ("progress", done.into()),
            ("total", total.into()),
            ("message", message.into()),
        ]);
        let write = notification("notifications/progress", |out| {
            _ = out.key("progressToken").raw(token.json()).members(&report)
        });
        scope.exchange.report(Some(done), write);
    }

    /// Sends a log message to the client, if it asked for this level.
    ///
    /// Use `tracing` for the server's own log.
    pub fn log(&self, level: Level, data: impl Into<Value>) {
        let scope = &self.0;
        let wanted = if scope.revision.is_stateless() {
            scope.meta.log_level
        } else {
            Some(scope.peer.log_level())
        };
        if wanted.is_some_and(|wanted| level >= wanted) {
            let write = |out: &mut crate::json::Writer| {
                _ = out.key("level").string(level.name()).key("data").value(&data.into())
            };
            scope.exchange.report(None, notification("notifications/message", write));
        }
    }

    /// Whether the call was cancelled or timed out.
    ///
    /// An `async fn` is simply dropped. A plain `fn` that runs long should check this.
    pub fn is_cancelled(&self) -> bool {
        self.0.exchange.is_over()
    }

    /// The name that the client gives itself, which nothing verifies.
    pub fn client_name(&self) -> Option<String> {
        let stated = self.0.meta.get(CLIENT_INFO)["name"].as_str().map(str::to_owned);
        stated.or_else(|| self.0.handshake()?.client_name.clone())
    }

    /// Who is calling, as an HTTP server's verifier established. `None` on stdio.
    pub fn caller(&self) -> Option<&Caller> {
        self.0.caller.as_ref()
    }

    /// The request's `_meta`, with any trace context: `traceparent`, `tracestate` and `baggage`.
    pub fn meta(&self) -> &Map<String, Value> {
        self.0.meta.all()
    }
}

impl std::fmt::Debug for Context {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Context").finish_non_exhaustive()
    }
}

impl Scope {
    /// A stateless request may not lean on an earlier one.
    fn handshake(&self) -> Option<Arc<Handshake>> {
        self.peer.handshake().filter(|_| !self.revision.is_stateless())
    }

    fn supports(&self, capability: Capability) -> bool {
        match self.handshake() {
            Some(handshake) => capability.is_declared(&handshake.capabilities, self.revision),
            None => capability.is_declared(self.meta.get(CLIENT_CAPABILITIES), self.revision),
        }
    }

    pub(crate) fn awaits_answer(&self) -> bool {
        self.live_questions.load(Ordering::Relaxed) > 0
    }

    pub(crate) fn has_open_questions(&self) -> bool {
        lock(&self.rounds).as_ref().is_some_and(|rounds| rounds.has_open_questions())
    }
}
