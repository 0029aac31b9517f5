//! Tools, resources and prompts with their types erased. All three are an [`Entry`].

mod checked;
mod kinds;
mod listing;
mod template;
mod toolbox;

use std::time::Duration;

use serde_json::Value;

pub use kinds::{Prompt, Resource, Tool};
pub use toolbox::{Entries, Toolbox};

pub(crate) use checked::Checked;

use crate::context::Context;
use crate::json::Object;
use crate::output::Outcome;
use crate::protocol::About;
use crate::schema::DiagnoseFn;
use crate::sync::BoxFuture;

/// The three kinds of entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A function that a model calls.
    Tool,
    /// Data that a client reads by its URI.
    Resource,
    /// Messages that a user picks.
    Prompt,
}

impl Kind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Tool => "tool",
            Self::Resource => "resource",
            Self::Prompt => "prompt",
        }
    }
}

/// What a handler is given.
pub struct Arguments {
    /// An object, repaired and with defaults filled in.
    pub(crate) values: Value,
    pub(crate) context: Context,
}

pub(crate) type PlainFn = dyn Fn(&Arguments) -> Outcome + Send + Sync;
pub(crate) type AsyncFn = dyn for<'a> Fn(&'a Arguments) -> BoxFuture<'a, Outcome> + Send + Sync;
pub(crate) type CompleteFn = dyn Fn(&str) -> Vec<String> + Send + Sync;

pub(crate) enum Handler {
    Plain(Box<PlainFn>),
    Async(Box<AsyncFn>),
}

/// What a function's parameter has beside its schema.
pub(crate) struct Parameter {
    pub(crate) name: &'static str,
    pub(crate) default: Option<Value>,
    pub(crate) diagnose: DiagnoseFn,
    pub(crate) complete: Option<Box<CompleteFn>>,
}

pub(crate) struct Entry {
    pub(crate) kind: Kind,
    pub(crate) about: About,
    pub(crate) aliases: Vec<String>,
    pub(crate) annotations: Object,
    pub(crate) timeout: Option<Duration>,
    pub(crate) scopes: Vec<String>,
    /// A resource's URI or URI template.
    pub(crate) uri: String,
    pub(crate) mime_type: Option<String>,
    /// The full schema of the arguments.
    pub(crate) input: Value,
    /// A schema written by hand is listed as written.
    pub(crate) is_handwritten: bool,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) output: Option<Value>,
    pub(crate) handler: Handler,
}

impl Entry {
    pub(crate) fn new(kind: Kind, name: String, input: Value, handler: Handler) -> Self {
        Self {
            kind,
            about: About::named(name),
            aliases: Vec::new(),
            annotations: Object::new(),
            timeout: None,
            scopes: Vec::new(),
            uri: String::new(),
            mime_type: None,
            input,
            is_handwritten: false,
            parameters: Vec::new(),
            output: None,
            handler,
        }
    }

    /// What requests call it.
    pub(crate) fn key(&self) -> &str {
        if self.kind == Kind::Resource { &self.uri } else { &self.about.name }
    }
}
