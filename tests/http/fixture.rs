//! The server that these tests call.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use mcp_runtime::http::{Settings, StaticTokens};
use mcp_runtime::{AskError, Caller, Context, Handle, Server, data, toolbox};
use tokio::sync::Notify;

pub(crate) struct Tools {
    pub(crate) handle: Handle,
    running: AtomicUsize,
    pub(crate) finished: AtomicUsize,
    pub(crate) release: Notify,
}

struct Running<'a>(&'a AtomicUsize);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}

#[data]
struct Name {
    name: String,
}

#[toolbox]
impl Tools {
    #[tool]
    fn echo(text: String) -> String {
        text
    }

    #[tool]
    fn whoami(ctx: &Context) -> String {
        format!("{:?} through {:?}", ctx.caller().map(Caller::id), ctx.client_name())
    }

    #[tool(scope = "write", alias = "wipe")]
    fn erase() -> &'static str {
        "erased"
    }

    #[tool]
    fn route(
        #[param(header = "Region")] region: Option<String>,
        #[param(header = "Shard")] shard: Option<u32>,
    ) -> String {
        format!("{region:?} {shard:?}")
    }

    #[tool]
    async fn wait(&self, ctx: &Context) -> &str {
        let released = self.release.notified();
        self.running.fetch_add(1, SeqCst);
        let _running = Running(&self.running);
        ctx.progress(1.0, None, "");
        released.await;
        self.finished.fetch_add(1, SeqCst);
        "released"
    }

    #[tool]
    async fn ask(ctx: &Context) -> Result<String, AskError> {
        Ok(ctx.elicit::<Name>("Who?").await?.name)
    }

    #[resource("note://{name}")]
    fn note(name: String) -> String {
        name
    }

    pub(crate) async fn wait_until_running(&self, count: usize) {
        let poll = async {
            while self.running.load(SeqCst) != count {
                tokio::time::sleep(Duration::from_millis(2)).await;
            }
        };
        tokio::time::timeout(tests::PATIENCE, poll)
            .await
            .unwrap_or_else(|_| panic!("{count} calls never ran"));
    }
}

pub(crate) fn server() -> (Server, Arc<Tools>) {
    let server = Server::new("fixture", "1");
    let tools = Arc::new(Tools {
        handle: server.handle(),
        running: 0.into(),
        finished: 0.into(),
        release: Notify::new(),
    });
    (server.toolbox(Arc::clone(&tools)), tools)
}

/// Each token is its caller's name; only `ada` may write.
pub(crate) fn with_tokens() -> Settings {
    let ada = Caller::new("ada").with_scopes(["write"]);
    Settings::new().verifier(
        StaticTokens::new()
            .token("ada", ada)
            .token("bob", Caller::new("bob"))
            .token("", Caller::new("nobody")),
    )
}
