//! Bytes to messages. Whatever is wrong with them, the id is found if it is there.

use std::borrow::Cow;
use std::fmt;

use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::{INVALID_REQUEST, Id, Incoming, Message, PARSE_ERROR, Params, Request, RpcError, Skim};
use crate::Limits;
use crate::json;

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// Reads one line or body; `None` if it is blank.
pub(crate) fn read(bytes: &[u8], limits: &Limits) -> Option<Incoming> {
    let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes).trim_ascii();
    Some(match bytes.first()? {
        b'[' => batch(bytes, limits),
        _ => Incoming::One(message(bytes, limits)),
    })
}

/// The message for input that was skimmed because it did not fit.
pub(crate) fn too_large(skim: Skim, limits: &Limits) -> Message {
    let cause = format!("the message is over the limit of {} bytes", limits.message_bytes);
    unreadable(skim, RpcError::new(INVALID_REQUEST, cause))
}

fn batch(bytes: &[u8], limits: &Limits) -> Incoming {
    let refuse = |code, cause| {
        Incoming::One(Message::Invalid { id: None, error: RpcError::new(code, cause) })
    };
    let text = match as_text(bytes) {
        Ok(text) => text,
        Err(cause) => return refuse(PARSE_ERROR, cause),
    };
    match json::parse::<Vec<&RawValue>>(text) {
        Ok(items) if (1..=limits.calls_in_flight).contains(&items.len()) => Incoming::Batch(
            items.iter().map(|item| message(item.get().as_bytes(), limits)).collect(),
        ),
        Ok(_) => refuse(
            INVALID_REQUEST,
            format!("a batch holds 1 to {} messages", limits.calls_in_flight),
        ),
        Err(error) => refuse(PARSE_ERROR, format!("the message is not valid JSON: {error}")),
    }
}

fn message(bytes: &[u8], limits: &Limits) -> Message {
    let fail = |code, cause| unreadable(Skim::of(bytes), RpcError::new(code, cause));
    // Counting brackets is far cheaper than following strings, and settles most messages.
    let may_be_deep = memchr::memchr2_iter(b'{', b'[', bytes).nth(limits.nesting).is_some();
    if may_be_deep && Skim::of(bytes).deepest() > limits.nesting {
        return fail(
            INVALID_REQUEST,
            format!("the message nests deeper than the limit of {} levels", limits.nesting),
        );
    }
    let text = match as_text(bytes) {
        Ok(text) => text,
        Err(cause) => return fail(PARSE_ERROR, cause),
    };
    let error = match json::parse::<Envelope>(text) {
        Ok(envelope) => return envelope.classify(),
        Err(error) => error,
    };
    match json::parse::<IgnoredAny>(text) {
        Ok(_) if error.is_data() => {
            fail(INVALID_REQUEST, format!("the message is not a JSON-RPC request: {error}"))
        }
        Ok(_) => fail(
            PARSE_ERROR,
            format!("the message holds half a surrogate pair or a number out of range: {error}"),
        ),
        Err(error) => {
            let error =
                RpcError::new(PARSE_ERROR, format!("the message is not valid JSON: {error}"));
            match unreadable(Skim::of(bytes), error) {
                // Broken syntax may be what hides the id.
                Message::Unanswerable(cause) => {
                    Message::Invalid { id: None, error: RpcError::new(PARSE_ERROR, cause) }
                }
                message => message,
            }
        }
    }
}

fn as_text(bytes: &[u8]) -> Result<&str, String> {
    simdutf8::compat::from_utf8(bytes).map_err(|error| format!("the message is not UTF-8: {error}"))
}

fn unreadable(skim: Skim, error: RpcError) -> Message {
    let outline = skim.finish();
    match outline.id {
        Some(id) if outline.is_response => Message::Response { id, outcome: Err(error.message) },
        None if outline.is_response || outline.is_notification => {
            Message::Unanswerable(error.message)
        }
        id => Message::Invalid { id, error },
    }
}

#[derive(Default)]
struct Envelope<'a> {
    version: Option<&'a RawValue>,
    id: Option<&'a RawValue>,
    method: Option<Value>,
    params: Option<Box<Params>>,
    outcome: Option<Result<Value, Value>>,
}

impl Envelope<'_> {
    fn classify(self) -> Message {
        let id = self.id.and_then(|id| Id::new(id.get()));
        let params = self.params.unwrap_or_default();
        let invalid =
            |id, cause: &str| Message::Invalid { id, error: RpcError::new(INVALID_REQUEST, cause) };
        match (self.method, self.outcome, id) {
            (None, Some(outcome), Some(id)) => {
                let explain = |error: Value| {
                    error["message"].as_str().unwrap_or("no reason given").to_owned()
                };
                Message::Response { id, outcome: outcome.map_err(explain) }
            }
            (None, Some(_), None) => Message::Unanswerable("a response has no id".into()),
            (Some(Value::String(method)), _, None) if self.id.is_none() => {
                Message::Notification { method, params }
            }
            (Some(Value::String(_)), _, None) => invalid(None, "`id` must be a string or a number"),
            (Some(Value::String(method)), _, Some(id)) => match self.version.map(RawValue::get) {
                Some("\"2.0\"") => Message::Request(Request { id, method, params }),
                _ => invalid(Some(id), "`jsonrpc` must be \"2.0\""),
            },
            (_, _, id) => invalid(id, "`method` must be a string"),
        }
    }
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

// By hand, because a derived struct would also accept an array and take `null` for absent.
impl<'de> Deserialize<'de> for Envelope<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Envelope<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(Key(key)) = map.next_key()? {
            match &*key {
                "jsonrpc" => self.version = Some(map.next_value()?),
                "id" => self.id = Some(map.next_value()?),
                "method" => self.method = Some(map.next_value()?),
                "params" => self.params = map.next_value()?,
                "result" => self.outcome = Some(Ok(map.next_value()?)),
                "error" => match map.next_value()? {
                    Value::Null if self.outcome.is_some() => {}
                    error => self.outcome = Some(Err(error)),
                },
                _ => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(self)
    }
}

impl<'de> Deserialize<'de> for Box<Params> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Box<Params> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("`params` to be an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(Key(key)) = map.next_key()? {
            match &*key {
                "_meta" => self.meta = map.next_value()?,
                "requestId" => self.request_id = Id::new(map.next_value::<&RawValue>()?.get()),
                "name" => self.name = Some(map.next_value()?),
                "arguments" => self.arguments = Some(map.next_value()?),
                _ => drop(self.rest.insert(key.into_owned(), map.next_value()?)),
            }
        }
        Ok(self)
    }
}
