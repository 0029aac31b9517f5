//! Takes a call to its end: a result, a question, a panic, a timeout or a cancellation.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tracing::Instrument;
use tracing::field::Empty;

use super::call::{Invocation, not_found};
use super::{Call, Method, Next, Service};
use crate::context::{AskError, Caller, Context, Rounds, Scope};
use crate::json::{self, canonical, members};
use crate::jsonrpc::{INTERNAL_ERROR, Params, Reply, RpcError};
use crate::output::{Cause, Outcome};
use crate::protocol::Responder;
use crate::sync::lock;

enum Ending {
    Returned(Outcome),
    Asked,
    Panicked,
    TimedOut(Duration),
    Cancelled,
}

impl Ending {
    fn name(&self) -> &'static str {
        match self {
            Self::Returned(Ok(_)) => "ok",
            Self::Returned(Err(_)) => "error",
            Self::Asked => "input_required",
            Self::Panicked => "panic",
            Self::TimedOut(_) => "timeout",
            Self::Cancelled => "cancelled",
        }
    }
}

impl Service {
    /// The reply to a call; `None` if it was cancelled. `may_block` holds for the first poll.
    pub(crate) async fn call(
        self: &Arc<Self>,
        method: Method,
        params: &mut Params,
        scope: &Arc<Scope>,
        may_block: bool,
    ) -> Option<Reply> {
        let responder = self.responder(&scope.exchange.id, scope.revision);
        let prepared = self.prepare(method, params, Context(Arc::clone(scope)));
        let call =
            match prepared.and_then(|call| self.resume(&call, params).map(|()| Arc::new(call))) {
                Ok(call) => call,
                Err(error) => return Some(responder.error(error)),
            };
        let entry = &call.entry;
        let span = tracing::info_span!(
            "call",
            kind = entry.kind.name(),
            name = entry.about.name,
            outcome = Empty,
            duration_us = Empty
        );
        let started = (!span.is_disabled()).then(Instant::now);

        let timeout = entry.timeout.or(self.limits.timeout);
        // A timer, ours or a middleware's, cannot fire on a thread that is inside the function.
        let work = async {
            match self.middleware.is_empty() {
                true => Arc::clone(&call).invoke(may_block && timeout.is_none()).await,
                false => Next::first(Arc::clone(self)).run(Call(Arc::clone(&call))).await,
            }
        };
        let ending = drive(pin!(work), scope, timeout, self.limits.answer_time)
            .instrument(span.clone())
            .await;
        let ending = match ending {
            Ending::Returned(Ok(output)) => Ending::Returned(entry.vet(output)),
            other => other,
        };
        if let Some(started) = started {
            span.record("outcome", ending.name())
                .record("duration_us", started.elapsed().as_micros() as u64);
            tracing::info!(parent: &span, "finished");
        }
        let name = &entry.about.name;
        let outcome = match ending {
            Ending::Cancelled => return None,
            Ending::Asked => return Some(self.suspend(&call, responder)),
            Ending::Returned(outcome) => outcome,
            // The panic's own text, which may hold anything, has gone to stderr.
            Ending::Panicked => {
                Err(format!("`{name}` failed with an internal error; see the server's log").into())
            }
            Ending::TimedOut(limit) => Err(format!("`{name}` timed out after {limit:?}").into()),
        };
        Some(reply(&call, outcome, responder))
    }

    /// Takes in the answers that a retried call brings.
    fn resume(&self, call: &Invocation, params: &Params) -> Result<(), RpcError> {
        let scope = &call.arguments.context.0;
        let (state, answers) = (params.get("requestState"), params.get("inputResponses"));
        if !scope.revision.is_stateless() || state.is_null() && answers.is_null() {
            return Ok(());
        }
        if !(answers.is_null()
            || answers.is_object() && members(answers).all(|(_, answer)| answer.is_object()))
        {
            return Err(RpcError::params("`inputResponses` must map each key to a result object"));
        }
        let mut records = None;
        if !state.is_null() {
            let opened = self.sealer.open(state.as_str().unwrap_or_default(), &purpose(call));
            let text = opened.map_err(|cause| {
                RpcError::params(format!("`requestState` {cause}; start the call again"))
            })?;
            records = json::parse::<Value>(&String::from_utf8_lossy(&text))
                .ok()
                .and_then(|value| value.as_object().cloned());
        }
        *lock(&scope.rounds) = Some(Box::new(Rounds::resume(records, answers)));
        Ok(())
    }

    fn suspend(&self, call: &Invocation, responder: Responder) -> Reply {
        let (questions, records) =
            lock(&call.arguments.context.0.rounds).take().unwrap_or_default().suspend();
        let state = self.sealer.seal(
            records.to_string().as_bytes(),
            &purpose(call),
            self.limits.answer_time,
        );
        responder.input_required(questions, state)
    }
}

/// What sealed state is bound to.
fn purpose(call: &Invocation) -> Vec<u8> {
    let caller = call.arguments.context.caller().map(Caller::id);
    let mut purpose =
        json!([call.entry.kind.name(), call.entry.key(), caller]).to_string().into_bytes();
    purpose.extend(canonical(&call.arguments.values));
    purpose
}

async fn drive(
    mut work: Pin<&mut (dyn Future<Output = Outcome> + Send + '_)>,
    scope: &Scope,
    timeout: Option<Duration>,
    answer_time: Duration,
) -> Ending {
    let start = |limit| (limit, Box::pin(tokio::time::sleep(limit)));
    let (mut timer, mut awaits_answer) = (timeout.map(start), false);
    poll_fn(|task| {
        if scope.exchange.is_over() {
            return Poll::Ready(Ending::Cancelled);
        }
        Poll::Ready(match catch_unwind(AssertUnwindSafe(|| work.as_mut().poll(task))) {
            Ok(Poll::Ready(outcome)) => Ending::Returned(outcome),
            Err(_) => Ending::Panicked,
            Ok(Poll::Pending) if scope.has_open_questions() => Ending::Asked,
            Ok(Poll::Pending) if !scope.exchange.watch(task.waker()) => Ending::Cancelled,
            Ok(Poll::Pending) => {
                // As between stateless rounds, the user's time is not the function's.
                if awaits_answer != scope.awaits_answer() {
                    awaits_answer = !awaits_answer;
                    timer = if awaits_answer { Some(answer_time) } else { timeout }.map(start);
                }
                let Some((limit, timer)) = &mut timer else { return Poll::Pending };
                return timer.as_mut().poll(task).map(|()| Ending::TimedOut(*limit));
            }
        })
    })
    .await
}

fn reply(call: &Invocation, outcome: Outcome, responder: Responder) -> Reply {
    let (entry, uri) = (&call.entry, call.uri.as_deref().unwrap_or_default());
    // The error's type is gone by now, but anyhow and `Box<dyn Error>` both keep its text.
    if let Err(failure) = &outcome
        && responder.revision.is_stateless()
        && let lacking @ [_, ..] = &lock(&call.arguments.context.0.lacking)[..]
        && failure.message.contains(&AskError::Unsupported.to_string())
    {
        return responder.missing_capabilities(lacking, failure.message.clone());
    }
    match (call.method, outcome) {
        (Method::CallTool, outcome) => responder.tool(outcome, entry.returns_object()),
        (Method::ReadResource, Ok(output)) => {
            responder.resource(output, uri, entry.mime_type.as_deref())
        }
        (Method::GetPrompt, Ok(output)) => {
            responder.prompt(output, entry.about.description.as_deref())
        }
        (Method::Complete, Ok(output)) => responder.completion(output),
        (_, Err(failure)) => responder.error(match failure.cause {
            Cause::Function => RpcError::new(INTERNAL_ERROR, failure.message),
            Cause::Arguments => RpcError::params(failure.message),
            Cause::NotFound => not_found(uri, responder.revision),
        }),
    }
}
