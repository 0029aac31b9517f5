//! Results on the wire.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::{Capability, MISSING_CAPABILITY, Revision, SUBSCRIPTION_ID, blocks};
use crate::json::{Writer, elements, object};
use crate::jsonrpc::{Id, Reply, RpcError};
use crate::output::{Outcome, Output};

/// Writes the answer to one request as its revision wants it.
#[derive(Clone, Copy)]
pub(crate) struct Responder<'a> {
    pub(crate) id: &'a Id,
    pub(crate) revision: Revision,
    /// The members of a stateless result's `_meta`, already serialized.
    pub(crate) signature: &'a str,
}

impl Responder<'_> {
    pub(crate) fn error(self, error: RpcError) -> Reply {
        self.revision.error(Some(self.id), error)
    }

    pub(crate) fn result(self, members: &Value) -> Reply {
        self.write("complete", &|out| _ = out.members(members))
    }

    /// A result that a client may keep for `ttl_ms`.
    pub(crate) fn cacheable(self, ttl_ms: u32, write: &dyn Fn(&mut Writer)) -> Reply {
        self.write("complete", &|out| {
            write(out);
            if self.revision.is_stateless() {
                // Never public: a shared cache would show one caller's answer to another.
                out.key("ttlMs").value(&ttl_ms.into()).key("cacheScope").raw("\"private\"");
            }
        })
    }

    fn write(self, result_type: &str, write: &dyn Fn(&mut Writer)) -> Reply {
        Reply::result(self.id, |out| {
            write(out);
            if self.revision.is_stateless() {
                out.key("resultType")
                    .raw("\"")
                    .raw(result_type)
                    .raw("\",\"_meta\":{")
                    .raw(self.signature)
                    .raw("}");
            }
        })
    }

    /// `returns_object` is what the tool's output schema says, if it has one.
    pub(crate) fn tool(self, outcome: Outcome, returns_object: Option<bool>) -> Reply {
        match outcome {
            Err(failure) => self.text(&failure.message, &|out| _ = out.raw(r#","isError":true"#)),
            Ok(Output::Text(text)) => self.text(&text, &|_| {}),
            Ok(Output::Json(json)) => self.structured(json.get(), returns_object),
            Ok(other) => {
                let content = blocks::messages(other)
                    .into_iter()
                    .map(|message| blocks::block(message.content, self.revision));
                self.result(&object([("content", content.collect())]))
            }
        }
    }

    fn text(self, text: &str, more: &dyn Fn(&mut Writer)) -> Reply {
        self.write("complete", &|out| {
            more(out.raw(r#""content":[{"type":"text","text":"#).string(text).raw("}]"))
        })
    }

    fn structured(self, json: &str, returns_object: Option<bool>) -> Reply {
        // A `RawValue` inside the data keeps its line breaks, which would end the message.
        let json = match memchr::memchr2(b'\n', b'\r', json.as_bytes()) {
            Some(_) => Cow::Owned(json.replace(['\n', '\r'], "")),
            None => Cow::Borrowed(json),
        };
        if !self.revision.has_structured_output() {
            return self.text(&json, &|_| {});
        }
        let json =
            match self.revision.is_stateless() || returns_object.unwrap_or(json.starts_with('{')) {
                true => json,
                false => format!(r#"{{"result":{json}}}"#).into(),
            };
        self.text(&json, &|out| _ = out.key("structuredContent").raw(&json))
    }

    pub(crate) fn resource(self, output: Output, uri: &str, mime_type: Option<&str>) -> Reply {
        let contents = blocks::resource(output, uri, mime_type);
        self.cacheable(0, &|out| _ = out.key("contents").value(&contents))
    }

    pub(crate) fn prompt(self, output: Output, description: Option<&str>) -> Reply {
        let messages = blocks::messages(output).into_iter().map(|message| {
            object([
                ("role", message.role.into()),
                ("content", blocks::block(message.content, self.revision)),
            ])
        });
        self.result(&object([
            ("description", description.into()),
            ("messages", messages.collect()),
        ]))
    }

    pub(crate) fn completion(self, output: Output) -> Reply {
        const MOST: usize = 100;
        let values: Value = match output {
            Output::Json(json) => serde_json::from_str(json.get()).unwrap_or_default(),
            _ => Value::Null,
        };
        let total = elements(&values).len();
        let values = &elements(&values)[..total.min(MOST)];
        let completion = object([
            ("values", values.into()),
            ("total", total.into()),
            ("hasMore", (total > MOST).into()),
        ]);
        self.result(&object([("completion", completion)]))
    }

    pub(crate) fn input_required(self, questions: Value, state: String) -> Reply {
        self.write("input_required", &|out| {
            _ = out.key("inputRequests").value(&questions).key("requestState").string(&state)
        })
    }

    pub(crate) fn missing_capabilities(self, lacking: &[Capability], message: String) -> Reply {
        let data = object([("requiredCapabilities", Capability::declare(lacking))]);
        self.error(RpcError::new(MISSING_CAPABILITY, message).with_data(data))
    }

    /// The graceful end of a `subscriptions/listen`.
    pub(crate) fn subscription_end(self) -> Reply {
        let signature = format!("\"{SUBSCRIPTION_ID}\":{},{}", self.id.json(), self.signature);
        Responder { signature: &signature, ..self }.result(&Value::Null)
    }
}

/// The output schema that goes with [`Responder::tool`]'s structured content.
pub(crate) fn wrap_output_schema(schema: &Value, revision: Revision) -> Value {
    if !revision.has_structured_output() {
        Value::Null
    } else if revision.is_stateless() || schema["type"] == "object" {
        schema.clone()
    } else {
        json!({ "type": "object", "properties": { "result": schema }, "required": ["result"] })
    }
}
