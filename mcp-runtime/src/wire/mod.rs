//! JSON-RPC and MCP as types, and every rule that differs between revisions.

mod about;
mod arguments;
mod blocks;
mod content;
mod message;
mod meta;
mod read;
mod request;
mod results;
mod revision;
mod skim;
pub(crate) mod syntax;
pub(crate) mod write;

pub use about::Icon;
pub use content::{Audio, Content, EmbeddedResource, Image, Message, ResourceLink};
pub use meta::Level;
pub use request::Kind;
pub use revision::Revision;

pub(crate) use about::{About, Identity, Offer};
pub(crate) use arguments::{Members, Sent};
pub(crate) use blocks::{Body, messages};
pub(crate) use message::{Code, Id, Incoming, Received, Reply, RpcError, internal_error};
pub(crate) use meta::{Capability, Meta};
pub(crate) use read::{read, too_large};
pub(crate) use request::{
    CallRequest, Filter, Handshake, List, Operation, Request, Retry, Target, no_such_method,
};
pub(crate) use results::{Responder, wrap_output_schema};
pub(crate) use skim::{Skim, is_deeper_than};

pub(crate) const PROTOCOL_VERSION: &str = "io.modelcontextprotocol/protocolVersion";
pub(crate) const CLIENT_CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
pub(crate) const CLIENT_INFO: &str = "io.modelcontextprotocol/clientInfo";
pub(crate) const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";
const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";
const SUBSCRIPTION_ID: &str = "io.modelcontextprotocol/subscriptionId";
pub(crate) const TASKS: &str = "io.modelcontextprotocol/tasks";
/// Where a task has its progress as numbers, beside the text of its status.
pub(crate) const TASK_PROGRESS: &str = "mcp-runtime/progress";
/// Where a tool's error has its data, for programs.
pub(crate) const ERROR_DATA: &str = "mcp-runtime/errorData";
