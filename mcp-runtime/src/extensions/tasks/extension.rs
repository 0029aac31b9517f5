//! Plugs tasks into the engine, and into the builders that an author uses.

use std::sync::Arc;

use serde_json::{Value, json};

use super::limits::TaskLimits;
use super::service::Tasks;
use super::{requests, start, subscriptions};
use crate::call::Outcome;
use crate::catalog::Tool;
use crate::engine::{Call, Extension, ProtocolRequest, StartExtension};
use crate::error::Error;
use crate::server::Server;
use crate::sync::BoxFuture;
use crate::wire::{Reply, Revision, RpcError, SubscriptionFilter, tasks};

static START: StartExtension = StartExtension(|setup| Arc::new(Tasks::new(setup)));

impl Server {
    /// Replaces the default limits of tasks.
    pub fn task_limits(mut self, limits: TaskLimits) -> Self {
        self.setup.extension_settings.push(Box::new(limits));
        self
    }

    /// Keeps tasks in the PostgreSQL database at `url`, so that replicas share them and results
    /// outlive a restart. The server makes its own tables.
    /// The URL means what it does to libpq, except that without an `sslmode`, a database beyond
    /// loopback is reached with TLS and its certificate is checked.
    ///
    /// A wrong setting, such as the password, stops the server at start-up. A database that is down does not.
    #[cfg(feature = "postgres")]
    pub fn task_store(mut self, url: &str) -> Self {
        use super::postgres::{Address, Postgres};
        use super::service::limits_of;
        use super::store::Store;

        let address = match Address::parse(url) {
            Ok(address) => address,
            Err(mistake) => {
                self.mistakes.push(format!("the task store's URL: {mistake}"));
                return self;
            }
        };
        self.last_step = Some(Box::new(|setup| {
            let store: Arc<dyn Store> =
                Arc::new(Postgres::start(address, &setup.identity.about.name, limits_of(setup))?);
            setup.extension_settings.push(Box::new(store));
            // Even a replica with no tool of that kind answers for the tasks of the others.
            setup.catalog.add_extension(&START.attachment(tasks::EXTENSION, ()));
            Ok(())
        }));
        self
    }
}

impl Tool {
    /// Makes each call a task for a client that has the tasks extension. For any other client it
    /// stays an ordinary call.
    pub fn task(mut self, is_task: bool) -> Self {
        self.0.is_long_running = is_task;
        self.0.required_extension = None;
        if is_task {
            self.0.attach(tasks::EXTENSION, &START, ());
        } else {
            self.0.detach(tasks::EXTENSION);
        }
        self
    }

    /// Makes each call a task, and refuses a client that lacks the extension.
    pub fn task_required(self) -> Self {
        let mut tool = self.task(true);
        tool.0.required_extension = Some(tasks::EXTENSION);
        tool
    }
}

impl Extension for Tasks {
    fn settings(&self, revision: Revision) -> Option<Value> {
        revision.has_tasks().then(|| json!({}))
    }

    fn methods(&self) -> &'static [&'static str] {
        &[tasks::GET, tasks::UPDATE, tasks::CANCEL]
    }

    fn respond(
        self: Arc<Self>,
        request: Arc<ProtocolRequest>,
        method: String,
        params: Value,
    ) -> BoxFuture<'static, Result<Reply, RpcError>> {
        Box::pin(async move { requests::respond(&self, &request, &method, params).await })
    }

    fn filter_key(&self) -> Option<&'static str> {
        Some(subscriptions::FILTER_KEY)
    }

    fn listen(
        self: Arc<Self>,
        request: Arc<ProtocolRequest>,
        filter: SubscriptionFilter,
    ) -> BoxFuture<'static, Result<(), RpcError>> {
        Box::pin(async move { subscriptions::listen(self, &request, filter).await })
    }

    fn release(&self, id: &str) {
        self.store.discard(id);
    }

    fn has_unsaved_work(&self) -> bool {
        self.store.has_unsaved_work()
    }

    fn close(&self) -> Result<(), Error> {
        self.store.close()
    }

    fn around(
        self: Arc<Self>,
        call: Call,
        function: BoxFuture<'static, Outcome>,
    ) -> BoxFuture<'static, Outcome> {
        Box::pin(start::run(self, call, function))
    }
}
