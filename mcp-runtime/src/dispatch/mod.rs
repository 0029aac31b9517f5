//! One request to one response, with no I/O and no memory of earlier requests.

mod call;
mod drive;
mod middleware;
mod rate_limit;

use std::sync::Arc;

use serde_json::{Value, json};

pub use call::Call;
pub use middleware::{Middleware, Next};
pub use rate_limit::RateLimit;

pub(crate) use call::Method;
pub(crate) use middleware::ErasedMiddleware;

use crate::Limits;
use crate::json::object;
use crate::jsonrpc::{Id, Params, Reply, RpcError};
use crate::protocol::{About, Responder, Revision, SERVER_INFO};
use crate::registry::{List, Registry};
use crate::schema::Unknown;
use crate::seal::Sealer;

/// How long clients may keep a list that cannot change. Short, since a new build can follow.
const FIXED_LIST_TTL_MS: u32 = 60_000;

/// Everything that a server's connections share.
pub(crate) struct Service {
    pub(crate) about: About,
    pub(crate) version: String,
    pub(crate) instructions: Option<String>,
    pub(crate) registry: Arc<Registry>,
    pub(crate) limits: Limits,
    pub(crate) unknown: Unknown,
    pub(crate) middleware: Vec<Box<dyn ErasedMiddleware>>,
    pub(crate) sealer: Sealer,
    /// Whether a handle exists that could change the entries.
    pub(crate) is_dynamic: bool,
    signature: String,
}

impl Service {
    pub(crate) fn new(name: String, version: String) -> Self {
        Self {
            signature: format!("\"{SERVER_INFO}\":{}", json!({ "name": name, "version": version })),
            about: About::named(name),
            version,
            instructions: None,
            registry: Arc::default(),
            limits: Limits::default(),
            unknown: Unknown::Refuse,
            middleware: Vec::new(),
            sealer: Sealer::default(),
            is_dynamic: false,
        }
    }

    pub(crate) fn responder<'a>(&'a self, id: &'a Id, revision: Revision) -> Responder<'a> {
        Responder { id, revision, signature: &self.signature }
    }

    pub(crate) fn initialize(&self, responder: Responder) -> Reply {
        let revision = responder.revision;
        responder.result(&object([
            ("protocolVersion", revision.name().into()),
            ("capabilities", self.capabilities(revision)),
            ("serverInfo", self.identity(revision)),
            ("instructions", self.instructions.as_deref().into()),
            ("_meta", Some(self.about.meta.clone()).filter(|meta| !meta.is_empty()).into()),
        ]))
    }

    pub(crate) fn discover(&self, responder: Responder) -> Reply {
        let result = object([
            ("supportedVersions", Revision::names()),
            ("capabilities", self.capabilities(responder.revision)),
            ("instructions", self.instructions.as_deref().into()),
        ]);
        // Icons can be large, so only this result carries more than the name and version.
        let mut meta = Value::from(self.about.meta.clone());
        meta[SERVER_INFO] = self.identity(responder.revision);
        let meta = meta.to_string();
        Responder { signature: &meta[1..meta.len() - 1], ..responder }
            .cacheable(self.ttl_ms(), &|out| _ = out.members(&result))
    }

    fn identity(&self, revision: Revision) -> Value {
        let mut identity = self.about.describe(revision);
        if let Value::Object(members) = &mut identity {
            members.shift_remove("_meta");
            members.insert("version".into(), self.version.as_str().into());
        }
        identity
    }

    fn capabilities(&self, revision: Revision) -> Value {
        let has = |list| self.is_dynamic || self.registry.has(list);
        let (resources, prompts) =
            (has(List::Resources) || has(List::Templates), has(List::Prompts));
        let changes = Value::from(self.is_dynamic.then_some(true));
        object([
            ("tools", object([("listChanged", changes.clone())])),
            (
                "resources",
                resources
                    .then(|| {
                        object([("listChanged", changes.clone()), ("subscribe", changes.clone())])
                    })
                    .into(),
            ),
            ("prompts", prompts.then(|| object([("listChanged", changes.clone())])).into()),
            (
                "completions",
                (revision.declares_completions() && (resources || prompts))
                    .then(|| json!({}))
                    .into(),
            ),
            ("logging", json!({})),
        ])
    }

    fn ttl_ms(&self) -> u32 {
        if self.is_dynamic { 0 } else { FIXED_LIST_TTL_MS }
    }

    pub(crate) fn list(
        &self,
        list: List,
        params: &Params,
        responder: Responder,
    ) -> Result<Reply, RpcError> {
        let start = match params.get("cursor") {
            Value::Null => Some(0),
            cursor => cursor.as_str().and_then(|cursor| cursor.parse().ok()),
        };
        let page = start.and_then(|start| {
            self.registry.page(list, start, self.limits.page_size.unwrap_or(usize::MAX))
        });
        let (entries, next) =
            page.ok_or_else(|| RpcError::params("`cursor` is not one that this list gave"))?;
        let key = match list {
            List::Tools => "tools",
            List::Resources => "resources",
            List::Templates => "resourceTemplates",
            List::Prompts => "prompts",
        };
        Ok(responder.cacheable(self.ttl_ms(), &|out| {
            out.key(key).raw("[");
            for entry in &entries {
                out.comma().raw(entry.listing(responder.revision, self.unknown));
            }
            out.raw("]");
            if let Some(next) = next {
                out.key("nextCursor").string(&next.to_string());
            }
        }))
    }
}
