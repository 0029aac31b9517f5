//! A request for one of the author's functions: finding it, and running it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use serde_json::{Value, json};
use tokio::sync::{Semaphore, oneshot};

use super::Service;
use crate::context::{Caller, Context};
use crate::entry::{Arguments, Checked, Handler, Kind};
use crate::json::shorten;
use crate::jsonrpc::{INVALID_REQUEST, Params, RpcError};
use crate::output::{Cause, Failure, Outcome};
use crate::pool;
use crate::protocol::Revision;
use crate::registry::List;
use crate::schema::{Problems, nearest};

/// A plain function cannot be stopped, so cancelled calls could otherwise pile up threads.
static THREADS: Semaphore = Semaphore::const_new(4096);

/// The methods that run an author's code.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Method {
    CallTool,
    ReadResource,
    GetPrompt,
    Complete,
}

impl Method {
    pub(crate) fn parse(name: &str) -> Option<Self> {
        match name {
            "tools/call" => Some(Self::CallTool),
            "resources/read" => Some(Self::ReadResource),
            "prompts/get" => Some(Self::GetPrompt),
            "completion/complete" => Some(Self::Complete),
            _ => None,
        }
    }
}

/// A call to a tool, resource or prompt, as [`Middleware`](crate::Middleware) sees it.
pub struct Call(pub(super) Arc<Invocation>);

pub(super) struct Invocation {
    pub(super) method: Method,
    pub(super) entry: Arc<Checked>,
    pub(super) arguments: Arguments,
    problems: Problems,
    pub(super) uri: Option<String>,
}

impl Call {
    /// Whether a tool, a resource or a prompt is called.
    pub fn kind(&self) -> Kind {
        self.0.entry.kind
    }

    /// The entry's registered name, whichever alias the client used.
    pub fn name(&self) -> &str {
        &self.0.entry.about.name
    }

    /// The URI that is read, for a resource.
    pub fn uri(&self) -> Option<&str> {
        self.0.uri.as_deref()
    }

    /// The arguments as the function would get them: repaired, with defaults filled in.
    ///
    /// Invalid ones are refused after middleware, so they can appear here.
    pub fn arguments(&self) -> &Value {
        &self.0.arguments.values
    }

    /// Whether the client only wants suggestions. The arguments are then the `name` of the one
    /// being typed and its `value` so far.
    pub fn is_completion(&self) -> bool {
        self.0.method == Method::Complete
    }

    /// Who is calling; `None` on stdio.
    pub fn caller(&self) -> Option<&Caller> {
        self.context().caller()
    }

    /// The context that the function will get.
    pub fn context(&self) -> &Context {
        &self.0.arguments.context
    }
}

impl Service {
    /// The entry that a request is for.
    pub(crate) fn target(
        &self,
        method: Method,
        params: &Params,
        revision: Revision,
    ) -> Result<Arc<Checked>, RpcError> {
        let (kind, key) = match method {
            Method::CallTool => (Kind::Tool, params.string("name")?),
            Method::GetPrompt => (Kind::Prompt, params.string("name")?),
            Method::ReadResource => {
                let uri = params.string("uri")?;
                return self.registry.resource(uri).ok_or_else(|| not_found(uri, revision));
            }
            Method::Complete => {
                let reference = params.get("ref");
                match (
                    reference["type"].as_str(),
                    reference["name"].as_str(),
                    reference["uri"].as_str(),
                ) {
                    (Some("ref/prompt"), Some(name), _) => (Kind::Prompt, name),
                    (Some("ref/resource"), _, Some(uri)) => (Kind::Resource, uri),
                    _ => {
                        return Err(RpcError::params(
                            "`params.ref` must name a prompt or a resource",
                        ));
                    }
                }
            }
        };
        self.registry.get(kind, key).ok_or_else(|| self.unknown_entry(kind, key))
    }

    fn unknown_entry(&self, kind: Kind, key: &str) -> RpcError {
        let list = match kind {
            Kind::Tool => List::Tools,
            Kind::Resource => List::Templates,
            Kind::Prompt => List::Prompts,
        };
        let (entries, _) = self.registry.page(list, 0, usize::MAX).unwrap_or_default();
        let names: Vec<_> = entries.iter().map(|entry| entry.key()).collect();
        let hint = nearest(key, &names).map(|(name, _)| format!("; the nearest is `{name}`"));
        RpcError::params(format!(
            "unknown {} `{}`{}",
            kind.name(),
            shorten(key),
            hint.unwrap_or_default()
        ))
    }

    pub(super) fn prepare(
        &self,
        method: Method,
        params: &mut Params,
        context: Context,
    ) -> Result<Invocation, RpcError> {
        let entry = self.target(method, params, context.0.revision)?;
        // HTTP has refused this already, with a challenge. Here it holds for any way in.
        if let Some(caller) = context.caller()
            && let Some(refusal) = Caller::refusal(Some(caller), &entry.scopes)
        {
            return Err(RpcError::new(INVALID_REQUEST, refusal));
        }
        let uri = params
            .get("uri")
            .as_str()
            .filter(|_| method == Method::ReadResource)
            .map(str::to_owned);
        let mut values = match (method, &uri, &entry.template) {
            (Method::Complete, ..) => params.get("argument").clone(),
            (_, Some(uri), Some(template)) => template.variables(uri).map_err(RpcError::params)?,
            (_, Some(_), None) => Value::Null,
            _ => params.arguments.take().unwrap_or_default(),
        };
        let problems = match method {
            Method::Complete if values["name"].is_string() && values["value"].is_string() => {
                Problems::default()
            }
            Method::Complete => {
                return Err(RpcError::params(
                    "`params.argument` needs the strings `name` and `value`",
                ));
            }
            _ => entry.accept(&mut values, self.unknown),
        };
        Ok(Invocation { method, entry, arguments: Arguments { values, context }, problems, uri })
    }
}

pub(super) fn not_found(uri: &str, revision: Revision) -> RpcError {
    RpcError::new(revision.resource_not_found(), format!("resource not found: {}", shorten(uri)))
        .with_data(json!({ "uri": uri }))
}

impl Invocation {
    /// Runs the function. With `may_block`, a plain one runs on this thread.
    pub(super) async fn invoke(self: Arc<Self>, may_block: bool) -> Outcome {
        let outcome = match &self.entry.handler {
            _ if !self.problems.is_empty() => Err(Failure::new(Cause::Arguments, String::new())),
            Handler::Async(function) if self.method != Method::Complete => {
                function(&self.arguments).await
            }
            _ if may_block => self.invoke_plain(),
            _ => Arc::clone(&self).offload().await,
        };
        outcome.map_err(|failure| match failure.cause {
            Cause::Arguments => self.entry.refuse(&self.arguments.values, self.problems.clone()),
            _ => failure,
        })
    }

    fn invoke_plain(&self) -> Outcome {
        let is_blocking = &self.arguments.context.0.is_blocking;
        is_blocking.store(true, Ordering::Relaxed);
        let outcome = match &self.entry.handler {
            Handler::Plain(function) if self.method != Method::Complete => {
                function(&self.arguments)
            }
            _ => {
                let text = |key: &str| self.arguments.values[key].as_str().unwrap_or_default();
                Ok(Value::from(self.entry.suggest(text("name"), text("value"))).into())
            }
        };
        is_blocking.store(false, Ordering::Relaxed);
        outcome
    }

    async fn offload(self: Arc<Self>) -> Outcome {
        let thread = THREADS.acquire().await?;
        let (sender, outcome) = oneshot::channel();
        let (runtime, span) = (tokio::runtime::Handle::current(), tracing::Span::current());
        let queued = pool::queue(move || {
            let _held = (thread, runtime.enter(), span.enter());
            if !sender.is_closed() {
                let _ = sender.send(catch_unwind(AssertUnwindSafe(|| self.invoke_plain())));
            }
        });
        // The other tasks that are ready queue theirs first, so that one wake-up serves them all.
        tokio::task::yield_now().await;
        drop(queued);
        // Passed on, so that a panic is handled in one place wherever the function ran.
        outcome.await?.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
