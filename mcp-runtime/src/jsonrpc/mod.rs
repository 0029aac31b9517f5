//! The JSON-RPC envelope: ids, errors, and messages in and out.

mod read;
mod skim;
mod write;

use std::sync::Arc;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::json::Object;

pub(crate) use read::{read, too_large};
pub(crate) use skim::Skim;
pub(crate) use write::{Reply, Sink, notification, request};

pub(crate) const PARSE_ERROR: i32 = -32700;
pub(crate) const INVALID_REQUEST: i32 = -32600;
pub(crate) const METHOD_NOT_FOUND: i32 = -32601;
pub(crate) const INVALID_PARAMS: i32 = -32602;
pub(crate) const INTERNAL_ERROR: i32 = -32603;

/// A request's id as the client spelt it, so that it goes back exactly.
#[derive(Clone, Debug, PartialEq)]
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

#[derive(Debug)]
pub(crate) struct RpcError {
    pub(crate) code: i32,
    pub(crate) message: String,
    pub(crate) data: Option<Box<Value>>,
}

impl RpcError {
    pub(crate) fn new(code: i32, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), data: None }
    }

    pub(crate) fn params(message: impl Into<String>) -> Self {
        Self::new(INVALID_PARAMS, message)
    }

    pub(crate) fn with_data(self, data: Value) -> Self {
        Self { data: Some(Box::new(data)), ..self }
    }
}

/// The parameters of any method.
#[derive(Default)]
pub(crate) struct Params {
    /// Left as text: every request has it, and few read more than two of its members.
    pub(crate) meta: Option<Box<RawValue>>,
    pub(crate) request_id: Option<Id>,
    pub(crate) name: Option<Value>,
    pub(crate) arguments: Option<Value>,
    rest: Object,
}

impl Params {
    /// A member that has no field of its own; null if it is missing.
    pub(crate) fn get(&self, key: &str) -> &Value {
        self.rest.get(key).unwrap_or(&Value::Null)
    }

    pub(crate) fn string(&self, key: &str) -> Result<&str, RpcError> {
        let value = if key == "name" { self.name.as_ref() } else { self.rest.get(key) };
        value
            .and_then(Value::as_str)
            .ok_or_else(|| RpcError::params(format!("`params.{key}` must be a string")))
    }
}

pub(crate) struct Request {
    pub(crate) id: Id,
    pub(crate) method: String,
    pub(crate) params: Box<Params>,
}

pub(crate) enum Message {
    Request(Request),
    Notification {
        method: String,
        params: Box<Params>,
    },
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
pub(crate) enum Incoming {
    One(Message),
    Batch(Vec<Message>),
}
