//! Revisions and wire shapes: the one place that knows how revisions differ.

mod about;
mod blocks;
mod meta;
mod results;
mod revision;
mod syntax;

pub use about::Icon;
pub use meta::Level;
pub use revision::Revision;

pub(crate) use about::About;
pub(crate) use meta::{Capability, Meta};
pub(crate) use results::{Responder, wrap_output_schema};
pub(crate) use syntax::check_uri;

pub(crate) const PROTOCOL_VERSION: &str = "io.modelcontextprotocol/protocolVersion";
pub(crate) const CLIENT_CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
pub(crate) const CLIENT_INFO: &str = "io.modelcontextprotocol/clientInfo";
pub(crate) const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";
pub(crate) const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";
pub(crate) const SUBSCRIPTION_ID: &str = "io.modelcontextprotocol/subscriptionId";

pub(crate) const MISSING_CAPABILITY: i32 = -32021;
pub(crate) const UNSUPPORTED_VERSION: i32 = -32022;
