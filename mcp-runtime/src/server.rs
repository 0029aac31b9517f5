//! The builder.

use std::sync::Arc;

use serde_json::Value;
use tokio::runtime::Builder;

use crate::dispatch::{Middleware, Service};
use crate::entry::{Prompt, Resource, Tool, Toolbox};
use crate::protocol::Icon;
use crate::registry::Handle;
use crate::schema::Unknown;
use crate::seal::Sealer;
use crate::transport::stdio;
use crate::{Error, Limits};

/// The variable that holds the secret when [`Server::secret`] is not called.
const SECRET_VARIABLE: &str = "MCP_STATE_SECRET";

/// An MCP server: its entries and its settings.
///
/// Mistakes such as a duplicate name are reported together when it starts.
#[must_use = "a server does nothing until it is run"]
pub struct Server {
    pub(crate) service: Service,
    secret: Option<Vec<u8>>,
    mistakes: Vec<String>,
    #[cfg(feature = "http")]
    pub(crate) http: crate::transport::http::Settings,
}

impl Server {
    /// A server with no entries. Hosts show its name and version.
    pub fn new(name: impl Into<String>, version: impl Into<String>) -> Self {
        Self {
            service: Service::new(name.into(), version.into()),
            secret: None,
            mistakes: Vec::new(),
            #[cfg(feature = "http")]
            http: Default::default(),
        }
    }

    /// Adds a tool. Lists keep the order of registration.
    pub fn tool(self, tool: Tool) -> Self {
        self.toolbox(Toolbox::new().tool(tool))
    }

    /// Adds a resource. Of two templates that match a URI, the earlier wins.
    pub fn resource(self, resource: Resource) -> Self {
        self.toolbox(Toolbox::new().resource(resource))
    }

    /// Adds a prompt.
    pub fn prompt(self, prompt: Prompt) -> Self {
        self.toolbox(Toolbox::new().prompt(prompt))
    }

    /// Adds a [`Toolbox`], or a value whose `impl` has [`#[toolbox]`](macro@crate::toolbox).
    pub fn toolbox(mut self, toolbox: impl Into<Toolbox>) -> Self {
        self.mistakes.extend(self.service.registry.add(toolbox.into()).err());
        self
    }

    /// Tells the model how to use the server as a whole.
    pub fn instructions(mut self, text: impl Into<String>) -> Self {
        self.service.instructions = Some(text.into());
        self
    }

    /// Sets the name that people see.
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.service.about.title = Some(title.into());
        self
    }

    /// Adds an icon.
    pub fn icon(mut self, icon: impl Into<Icon>) -> Self {
        self.service.about.icons.push(icon.into());
        self
    }

    /// Adds a member to the `_meta` of `server/discover` and `initialize`.
    pub fn meta(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.service.about.meta.insert(key.to_owned(), value.into());
        self
    }

    /// Wraps every call. The middleware added first is outermost.
    pub fn middleware(mut self, middleware: impl Middleware) -> Self {
        self.service.middleware.push(Box::new(middleware));
        self
    }

    /// Replaces the default limits.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.service.limits = limits;
        self
    }

    /// Drops arguments that no parameter has, for hosts that add their own. By default they are
    /// refused, since ignoring a misspelt one gives a plausible wrong answer.
    pub fn ignore_unknown_arguments(mut self) -> Self {
        self.service.unknown = Unknown::Ignore;
        self
    }

    /// Sets the key, of at least 32 bytes, that seals answers between the rounds of a question.
    ///
    /// Replicas must share it. The default is the variable `MCP_STATE_SECRET`, or else a random key.
    pub fn secret(mut self, secret: impl Into<Vec<u8>>) -> Self {
        self.secret = Some(secret.into());
        self
    }

    /// A handle that changes the entries while the server runs.
    ///
    /// Only a server that starts while a handle exists tells clients that its lists may change.
    pub fn handle(&self) -> Handle {
        Handle(Arc::downgrade(&self.service.registry))
    }

    /// Serves stdin and stdout on a runtime of its own, until the input ends, the output is closed,
    /// or SIGTERM or Ctrl-C arrives.
    ///
    /// From here on, whatever the process prints goes to stderr.
    ///
    /// # Errors
    ///
    /// If an entry or a setting is unsound, a stream fails, or a Tokio runtime is already running on
    /// this thread: use [`serve_stdio`](Self::serve_stdio) there.
    pub fn run_stdio(self) -> Result<(), Error> {
        block_on(Builder::new_current_thread(), stdio::serve(self.start()?, true))
    }

    /// As [`run_stdio`](Self::run_stdio), inside your Tokio runtime. Signals are left to you.
    ///
    /// # Errors
    ///
    /// If an entry or a setting is unsound, or a stream fails.
    pub async fn serve_stdio(self) -> Result<(), Error> {
        stdio::serve(self.start()?, false).await
    }

    /// Builds the service for a process that it will be the purpose of.
    pub(crate) fn start(self) -> Result<Arc<Service>, Error> {
        #[cfg(feature = "cli")]
        crate::logging::to_stderr(None)?;
        self.build()
    }

    pub(crate) fn build(mut self) -> Result<Arc<Service>, Error> {
        self.mistakes.extend(self.service.limits.validate().err());
        self.mistakes.extend(self.service.about.validate().err());
        match self
            .secret
            .or_else(|| Some(std::env::var_os(SECRET_VARIABLE)?.into_encoded_bytes()))
            .map(Sealer::with_secret)
        {
            Some(Ok(sealer)) => self.service.sealer = sealer,
            Some(Err(mistake)) => {
                self.mistakes.push(format!("{SECRET_VARIABLE} or `Server::secret`: {mistake}"))
            }
            None => {}
        }
        if !self.mistakes.is_empty() {
            return Err(Error::new(self.mistakes.join("\n")));
        }
        self.service.is_dynamic = Arc::weak_count(&self.service.registry) > 0;
        Ok(Arc::new(self.service))
    }
}

/// Serves on a new runtime, and does not wait for work that is stuck there afterwards.
pub(crate) fn block_on(
    mut builder: Builder,
    serve: impl Future<Output = Result<(), Error>>,
) -> Result<(), Error> {
    if tokio::runtime::Handle::try_current().is_ok() {
        return Err(Error::new(
            "a Tokio runtime is already running; remove `#[tokio::main]`, or await `serve_stdio` or `serve_http`",
        ));
    }
    let runtime = builder.enable_all().build()?;
    let result = runtime.block_on(serve);
    runtime.shutdown_background();
    result
}
