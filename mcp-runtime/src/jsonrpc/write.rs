//! Messages to bytes, and where they go.

use serde_json::Value;

use super::{Id, RpcError};
use crate::json::{Writer, object};

/// Where the messages for a request go. No method blocks.
pub(crate) trait Sink: Send + Sync {
    /// Sends a notification or a question.
    fn send(&self, message: Vec<u8>);

    /// Sends the one answer to a request.
    fn reply(&self, reply: Reply) {
        self.send(reply.json);
    }

    /// Whether the client has fallen so far behind that progress and logs are better skipped.
    fn is_backlogged(&self) -> bool {
        false
    }
}

pub(crate) struct Reply {
    pub(crate) json: Vec<u8>,
    #[cfg_attr(not(feature = "http"), expect(dead_code, reason = "it chooses the HTTP status"))]
    pub(crate) error_code: Option<i32>,
}

impl Reply {
    /// A result whose members `write` adds.
    pub(crate) fn result(id: &Id, write: impl FnOnce(&mut Writer)) -> Self {
        let mut out = Writer(Vec::with_capacity(320));
        out.raw(r#"{"jsonrpc":"2.0","id":"#).raw(id.json()).raw(r#","result":{"#);
        write(&mut out);
        out.raw("}}");
        Self { json: out.0, error_code: None }
    }

    /// An error for the id with this JSON text, or for none.
    pub(crate) fn error(id: Option<&str>, error: RpcError) -> Self {
        let mut out = Writer::default();
        out.raw(r#"{"jsonrpc":"2.0""#);
        if let Some(id) = id {
            out.key("id").raw(id);
        }
        let data = error.data.map_or(Value::Null, |data| *data);
        out.key("error").value(&object([
            ("code", error.code.into()),
            ("message", error.message.into()),
            ("data", data),
        ]));
        out.raw("}");
        Self { json: out.0, error_code: Some(error.code) }
    }
}

/// A notification whose parameters `write` adds.
pub(crate) fn notification(method: &str, write: impl FnOnce(&mut Writer)) -> Vec<u8> {
    let mut out = Writer::default();
    out.raw(r#"{"jsonrpc":"2.0","method":"#).string(method).raw(r#","params":{"#);
    write(&mut out);
    out.raw("}}");
    out.0
}

pub(crate) fn request(id: Value, method: &str, params: Value) -> Vec<u8> {
    let message = object([
        ("jsonrpc", "2.0".into()),
        ("id", id),
        ("method", method.into()),
        ("params", params),
    ]);
    message.to_string().into_bytes()
}
