//! The JSON-RPC envelope: ids, errors, and the kinds of message.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Request, Revision};

/// A request's id as the client spelt it, so that it goes back exactly.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Id(Arc<str>);

impl Id {
    /// Takes the JSON text of a string or a number.
    pub(crate) fn new(json: &str) -> Option<Self> {
        matches!(json.as_bytes().first()?, b'"' | b'-' | b'0'..=b'9').then(|| Self(json.into()))
    }

    pub(crate) fn json(&self) -> &str {
        &self.0
    }
}

/// What kind of error it is. Several share a number, and HTTP gives them different statuses.
#[derive(Debug, PartialEq)]
pub(crate) enum Code {
    Parse,
    InvalidRequest,
    /// The caller lacks one of these.
    MissingScope(Vec<String>),
    /// A function has said so.
    Forbidden,
    MethodNotFound,
    InvalidParams,
    ResourceNotFound,
    Internal,
    /// Nothing was run, so the client may try again.
    Busy,
    #[cfg(feature = "http")]
    HeaderMismatch,
    MissingCapability,
    UnsupportedVersion,
}

impl Code {
    pub(crate) fn number(&self, revision: Revision) -> i32 {
        match self {
            Self::Parse => -32700,
            Self::InvalidRequest | Self::MissingScope(_) | Self::Forbidden => -32600,
            Self::MethodNotFound => -32601,
            Self::ResourceNotFound if !revision.is_stateless() => -32002,
            Self::InvalidParams | Self::ResourceNotFound => -32602,
            Self::Internal | Self::Busy => -32603,
            #[cfg(feature = "http")]
            Self::HeaderMismatch => -32020,
            Self::MissingCapability => -32021,
            Self::UnsupportedVersion => -32022,
        }
    }
}

#[derive(Debug)]
pub(crate) struct RpcError {
    pub(crate) code: Code,
    pub(crate) message: String,
    pub(crate) data: Option<Box<Value>>,
}

impl RpcError {
    pub(crate) fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), data: None }
    }

    pub(crate) fn params(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidParams, message)
    }

    pub(crate) fn with_data(self, data: Value) -> Self {
        Self { data: Some(Box::new(data)), ..self }
    }
}

/// One message from a client.
pub(crate) enum Received {
    Request(Request),
    /// With the id of the request that it cancels. No other notification means anything here.
    Notification(Option<Id>),
    /// The client's answer to a question of ours.
    Response {
        id: Id,
        outcome: Result<Value, String>,
    },
    /// To be answered with this error.
    Invalid {
        id: Option<Id>,
        error: RpcError,
    },
    /// A broken notification or response, which nobody may answer.
    Unanswerable(String),
}

/// One line, or one HTTP body.
pub(crate) enum Incoming<T = Received> {
    One(T),
    Batch(Vec<T>),
}

impl<T> Incoming<T> {
    pub(crate) fn all(&self) -> &[T] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::Batch(all) => all,
        }
    }

    #[cfg(feature = "http")]
    pub(crate) fn all_mut(&mut self) -> &mut [T] {
        match self {
            Self::One(one) => std::slice::from_mut(one),
            Self::Batch(all) => all,
        }
    }
}

/// The one answer to a request.
pub(crate) struct Reply {
    pub(crate) json: Vec<u8>,
    #[cfg_attr(not(feature = "http"), allow(dead_code, reason = "it chooses the HTTP status"))]
    pub(crate) error: Option<Code>,
}

/// The error of a call that is reported outside any response, as a task's is.
pub(crate) fn internal_error(message: &str) -> Value {
    json!({ "code": Code::Internal.number(Revision::NEWEST), "message": message })
}
