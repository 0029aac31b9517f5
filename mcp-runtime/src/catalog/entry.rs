//! Tools, resources and prompts with their types erased. All three are an [`Entry`].

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::Semaphore;

use super::confirmation::Phrase;
use crate::call::{Context, Outcome};
use crate::json::Object;
use crate::schema::{DiagnoseFn, Source};
use crate::sync::BoxFuture;
use crate::wire::{About, Kind};

pub(crate) type PlainFn = dyn Fn(&Context) -> Outcome + Send + Sync;
pub(crate) type AsyncFn = dyn for<'a> Fn(&'a Context) -> BoxFuture<'a, Outcome> + Send + Sync;
pub(crate) type CompleteFn = dyn Fn(&str, &Value) -> Vec<String> + Send + Sync;

pub(crate) enum Handler {
    Plain(Box<PlainFn>),
    Async(Box<AsyncFn>),
}

/// What a function's parameter has beside its schema.
pub(crate) struct Parameter {
    pub(crate) name: &'static str,
    pub(crate) default: Option<Value>,
    /// Whether its type takes this JSON. That needs no tree, unlike finding out why it does not.
    pub(crate) takes: fn(&str) -> bool,
    pub(crate) diagnose: DiagnoseFn,
    pub(crate) complete: Option<Box<CompleteFn>>,
    /// It has these if it is flattened.
    pub(crate) fields: Option<Fields>,
}

impl Parameter {
    pub(super) fn has_argument(&self, name: &str) -> bool {
        match &self.fields {
            Some(fields) => fields.has(name),
            None => self.name == name,
        }
    }
}

/// The arguments that make up a flattened parameter.
#[derive(Default)]
pub(crate) struct Fields {
    pub(crate) names: Vec<String>,
    /// It also takes the arguments that no parameter names.
    pub(crate) takes_rest: bool,
    pub(crate) is_optional: bool,
}

impl Fields {
    pub(crate) fn has(&self, name: &str) -> bool {
        self.names.iter().any(|known| known == name)
    }
}

/// What an extension keeps with an entry. A server has the extensions that its entries bring.
#[derive(Clone)]
pub(crate) struct Attachment {
    /// The extension's identifier.
    pub(crate) extension: &'static str,
    /// The engine's `StartExtension`, which this module may not name.
    pub(crate) start: &'static (dyn Any + Send + Sync),
    pub(crate) facts: Arc<dyn Any + Send + Sync>,
}

/// A tool, resource or prompt, as [`Toolbox::retain`](crate::Toolbox::retain),
/// [`Server::visible`](crate::Server::visible) and [`Call::entry`](crate::Call::entry) show it.
pub struct Entry {
    pub(crate) kind: Kind,
    pub(crate) about: About,
    pub(crate) aliases: Vec<String>,
    pub(crate) annotations: Object,
    pub(crate) timeout: Option<Duration>,
    pub(crate) scopes: Vec<String>,
    pub(crate) tags: Vec<String>,
    /// A resource's URI or URI template.
    pub(crate) uri: String,
    pub(crate) mime_type: Option<String>,
    /// The full schema of the arguments.
    pub(crate) input: Value,
    /// Where `input` comes from. A schema that was written by hand is listed as written.
    pub(crate) source: Source,
    pub(crate) parameters: Vec<Parameter>,
    /// The full schema of a tool's result, and where that comes from.
    pub(crate) output: Option<(Value, Source)>,
    pub(crate) handler: Handler,
    /// What the user is asked before each call.
    pub(crate) confirmation: Option<Vec<Phrase>>,
    /// The one permit of a toolbox whose calls take turns.
    pub(crate) turn: Option<Arc<Semaphore>>,
    pub(crate) attachments: Vec<Attachment>,
    /// The extension without which a client has no use for it. Any client may still call it.
    pub(crate) listed_only_with: Option<&'static str>,
    /// The extension without which a client's call is refused.
    pub(crate) required_extension: Option<&'static str>,
    /// The extension by which a client reads its `structuredContent`, as a page does.
    pub(crate) structure_read_by: Option<&'static str>,
    /// Its results may have blocks beside the text of their data.
    pub(crate) may_add_blocks: bool,
    /// Its calls may take hours.
    pub(crate) is_long_running: bool,
    /// Makes the resources that come and go with it, once its name is final.
    pub(crate) make_parts: Option<fn(&mut Entry) -> Vec<Entry>>,
    /// What was found wrong while it was built. It stops the server at start-up.
    pub(crate) mistake: Option<String>,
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
            tags: Vec::new(),
            uri: String::new(),
            mime_type: None,
            input,
            source: Source::Generated,
            parameters: Vec::new(),
            output: None,
            handler,
            confirmation: None,
            turn: None,
            attachments: Vec::new(),
            listed_only_with: None,
            required_extension: None,
            structure_read_by: None,
            may_add_blocks: false,
            is_long_running: false,
            make_parts: None,
            mistake: None,
        }
    }

    /// Whether it is a tool, a resource or a prompt.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Its listed name, with any prefix.
    pub fn name(&self) -> &str {
        &self.about.name
    }

    /// The name that people see.
    pub fn title(&self) -> Option<&str> {
        self.about.title.as_deref()
    }

    /// The text that tells a model what it is for.
    pub fn description(&self) -> Option<&str> {
        self.about.description.as_deref()
    }

    /// A resource's URI or template.
    pub fn uri(&self) -> Option<&str> {
        (self.kind == Kind::Resource).then_some(&self.uri)
    }

    /// Whether a tool is marked `read_only`. Resources and prompts always are.
    pub fn is_read_only(&self) -> bool {
        self.hint("readOnlyHint").unwrap_or(self.kind != Kind::Tool)
    }

    /// Whether it may delete or overwrite. As hosts do, this assumes so of a tool with no hints.
    pub fn is_destructive(&self) -> bool {
        self.hint("destructiveHint").unwrap_or(!self.is_read_only())
    }

    /// Whether a tool is marked `idempotent`.
    pub fn is_idempotent(&self) -> bool {
        self.hint("idempotentHint") == Some(true)
    }

    /// Whether it reaches outside its own data. As hosts do, this assumes so unless it says not.
    pub fn is_open_world(&self) -> bool {
        self.hint("openWorldHint") != Some(false)
    }

    pub(crate) fn hint(&self, name: &str) -> Option<bool> {
        self.annotations.get(name)?.as_bool()
    }

    /// Its tags, which clients do not see.
    pub fn tags(&self) -> &[String] {
        &self.tags
    }

    /// Whether `tag` is among them.
    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|known| known == tag)
    }

    /// The scopes that a caller over HTTP needs.
    pub fn scopes(&self) -> &[String] {
        &self.scopes
    }

    /// The full schema that arguments are held to. Hosts get a plainer form of a generated one.
    pub fn input_schema(&self) -> &Value {
        &self.input
    }

    /// The full schema of a tool's structured result.
    pub fn output_schema(&self) -> Option<&Value> {
        self.output.as_ref().map(|(schema, _)| schema)
    }

    /// What an extension has attached to it.
    pub(crate) fn facts<T: Any>(&self) -> Option<&T> {
        self.attachments.iter().find_map(|attachment| attachment.facts.downcast_ref())
    }

    /// The name, URI or template by which requests know it.
    pub(crate) fn key(&self) -> &str {
        if self.kind == Kind::Resource { &self.uri } else { &self.about.name }
    }
}

impl std::fmt::Debug for Entry {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} `{}`", self.kind.name(), self.key())
    }
}
