use serde_json::{Value, json};

use super::UNSUPPORTED_VERSION;
use crate::json::shorten;
use crate::jsonrpc::{INVALID_PARAMS, Id, Reply, RpcError};

/// A revision of the Model Context Protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Revision {
    /// The first revision.
    V2024_11_05,
    /// Adds audio, tool annotations and batches.
    V2025_03_26,
    /// Adds structured output, resource links and elicitation; drops batches.
    V2025_06_18,
    /// Adds icons and URL elicitation. The last with a handshake.
    V2025_11_25,
    /// Every request stands alone.
    V2026_07_28,
}

use Revision::{V2024_11_05, V2025_03_26, V2025_06_18, V2025_11_25, V2026_07_28};

impl Revision {
    /// Every revision that is served, newest first.
    pub const ALL: &[Self] = &[V2026_07_28, V2025_11_25, V2025_06_18, V2025_03_26, V2024_11_05];

    pub(crate) const LAST_HANDSHAKE: Self = V2025_11_25;

    /// The name on the wire, such as `2026-07-28`.
    pub fn name(self) -> &'static str {
        match self {
            V2024_11_05 => "2024-11-05",
            V2025_03_26 => "2025-03-26",
            V2025_06_18 => "2025-06-18",
            V2025_11_25 => "2025-11-25",
            V2026_07_28 => "2026-07-28",
        }
    }

    pub(crate) fn names() -> Value {
        Self::ALL.iter().map(|revision| revision.name()).collect()
    }

    pub(crate) fn parse(name: &str) -> Result<Self, RpcError> {
        Self::ALL.iter().copied().find(|revision| revision.name() == name).ok_or_else(|| {
            RpcError::new(
                UNSUPPORTED_VERSION,
                format!("unsupported protocol version `{}`", shorten(name)),
            )
            .with_data(json!({ "supported": Self::names(), "requested": name }))
        })
    }

    /// The answer to an `initialize` that asks for `name`.
    pub(crate) fn negotiate(name: &str) -> Self {
        Self::parse(name)
            .map_or(Self::LAST_HANDSHAKE, |revision| revision.min(Self::LAST_HANDSHAKE))
    }

    pub(crate) fn is_stateless(self) -> bool {
        self >= V2026_07_28
    }

    pub(crate) fn has_batches(self) -> bool {
        self == V2025_03_26
    }

    pub(crate) fn has_audio(self) -> bool {
        self >= V2025_03_26
    }

    pub(crate) fn has_tool_annotations(self) -> bool {
        self >= V2025_03_26
    }

    pub(crate) fn has_progress_messages(self) -> bool {
        self >= V2025_03_26
    }

    pub(crate) fn declares_completions(self) -> bool {
        self >= V2025_03_26
    }

    pub(crate) fn has_structured_output(self) -> bool {
        self >= V2025_06_18
    }

    pub(crate) fn has_links(self) -> bool {
        self >= V2025_06_18
    }

    pub(crate) fn has_titles_and_meta(self) -> bool {
        self >= V2025_06_18
    }

    pub(crate) fn has_forms(self) -> bool {
        self >= V2025_06_18
    }

    /// Whether forms have multiple choice and titled options, and a URL may be opened.
    pub(crate) fn has_rich_elicitation(self) -> bool {
        self >= V2025_11_25
    }

    pub(crate) fn has_icons(self) -> bool {
        self >= V2025_11_25
    }

    pub(crate) fn resource_not_found(self) -> i32 {
        if self.is_stateless() { INVALID_PARAMS } else { -32002 }
    }

    /// An error reply. Where the id is unknown, older revisions have null and newer ones nothing.
    pub(crate) fn error(self, id: Option<&Id>, error: RpcError) -> Reply {
        Reply::error(id.map(Id::json).or((self < V2025_11_25).then_some("null")), error)
    }
}
