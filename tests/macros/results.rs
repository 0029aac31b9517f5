//! What each return type becomes.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::error::Error;
use std::num::NonZero;
use std::sync::Arc;

use anyhow::Context as _;
use mcp_runtime::testing::Revision;
use mcp_runtime::{Audio, Content, Image, Message, ResourceLink, Toolbox};
use mcp_runtime::{data, prompt, resource, tool};
use serde_json::{Value, json};

use crate::{client, serve};

#[data]
struct Book {
    pages: u32,
}

/// The result of a tool that returns `$value`, plain and async alike, and its output schema.
macro_rules! returning {
    ($ty:ty = $value:expr) => {{
        #[tool(name = "give")]
        fn plain() -> $ty {
            $value
        }
        #[tool(name = "give")]
        async fn waiting() -> $ty {
            tokio::task::yield_now().await;
            $value
        }
        let [plain, waiting] = [plain_tool(), waiting_tool()].map(|tool| {
            let mut client = client(tool).revision(Revision::V2025_11_25);
            let result = client.request("tools/call", json!({ "name": "give" })).unwrap();
            (result, client.tools()[0]["outputSchema"].take())
        });
        assert_eq!(plain, waiting);
        plain
    }};
}

fn text(text: &str) -> (Value, Value) {
    (json!({ "content": [{ "type": "text", "text": text }] }), Value::Null)
}

fn structured(data: Value) -> Value {
    json!({ "content": [{ "type": "text", "text": data.to_string() }], "structuredContent": data })
}

fn error(text: &str) -> Value {
    json!({ "content": [{ "type": "text", "text": text }], "isError": true })
}

#[test]
fn text_numbers_and_booleans_are_one_unquoted_block() {
    assert_eq!(returning!(String = "{\"a\"}".into()), text("{\"a\"}"));
    assert_eq!(returning!(&'static str = ""), text(""));
    assert_eq!(returning!(Cow<'static, str> = "a".into()), text("a"));
    assert_eq!(returning!(u64 = u64::MAX), text("18446744073709551615"));
    assert_eq!(returning!(&'static i32 = &-1), text("-1"));
    assert_eq!(returning!(NonZero<u8> = NonZero::<u8>::MIN), text("1"));
    assert_eq!(returning!(f32 = 0.1), text("0.1"));
    assert_eq!(returning!(bool = true), text("true"));
}

#[test]
fn unit_is_no_content() {
    assert_eq!(returning!(anyhow::Result<()> = Ok(())), (json!({ "content": [] }), Value::Null));
}

#[test]
fn other_values_are_structured_and_wrapped_unless_they_are_objects() {
    let (result, schema) = returning!(Book = Book { pages: 1 });
    assert_eq!(
        (result, &schema["required"]),
        (structured(json!({ "pages": 1 })), &json!(["pages"]))
    );
    let (result, schema) = returning!(Vec<u8> = vec![1]);
    assert_eq!(result, structured(json!({ "result": [1] })));
    assert_eq!(schema["properties"]["result"]["type"], "array");
    let (result, _) = returning!(BTreeMap<u8, bool> = [(1, true)].into());
    assert_eq!(result, structured(json!({ "1": true })));
    // The type decides, so both values of an `Option` fit one schema.
    let (result, _) = returning!(Option<Book> = Some(Book { pages: 1 }));
    assert_eq!(result, structured(json!({ "result": { "pages": 1 } })));
    assert_eq!(returning!(Option<Book> = None).0, structured(json!({ "result": null })));
}

#[test]
fn an_output_schema_needs_a_type_that_says_something() {
    #[derive(mcp_runtime::serde::Serialize)]
    #[serde(crate = "mcp_runtime::serde")]
    struct Bare {
        a: u8,
    }
    let expected = (structured(json!({ "a": 1 })), Value::Null);
    assert_eq!(returning!(Bare = Bare { a: 1 }), expected);
    assert_eq!(returning!(Value = json!({ "a": 1 })), expected);
}

#[test]
fn content_goes_out_as_blocks() {
    let image = json!({ "type": "image", "data": "AQ==", "mimeType": "image/png" });
    assert_eq!(
        returning!(Image = Image::new([1], "image/png")),
        (json!({ "content": [image] }), Value::Null)
    );
    let (result, _) = returning!(
        Vec<Content> = vec![
            "a".into(),
            Audio::new([1], "audio/wav").into(),
            ResourceLink::new("book://1", "one").into(),
        ]
    );
    let kinds = result["content"].as_array().unwrap().iter().map(|block| &block["type"]);
    assert_eq!(Vec::from_iter(kinds), ["text", "audio", "resource_link"]);
}

#[test]
fn a_result_is_split_under_any_alias() {
    type Answer = Result<Book, String>;
    let (result, schema) = returning!(Answer = Err("no".into()));
    assert_eq!((result, &schema["required"]), (error("no"), &json!(["pages"])));
    assert_eq!(returning!(Answer = Ok(Book { pages: 1 })).0, structured(json!({ "pages": 1 })));
    assert_eq!(returning!(std::io::Result<u8> = Ok(1)), text("1"));
    assert_eq!(returning!(Result<u8, Box<dyn Error>> = Err("boxed".into())).0, error("boxed"));
    assert_eq!(
        returning!(anyhow::Result<u8> = "x".parse().context("bad count")).0,
        error("bad count: invalid digit found in string")
    );
}

#[test]
fn a_value_that_json_cannot_hold_is_an_error() {
    let (result, _) = returning!(BTreeMap<(u8, u8), u8> = [((1, 2), 3)].into());
    assert_eq!(result, error("the result cannot be written as JSON: key must be a string"));
}

#[test]
fn a_resource_sends_bytes_as_a_blob_however_they_are_held() {
    macro_rules! check {
        ($($ty:ty = $value:expr),*) => {$({
            #[resource("data://bytes")]
            fn bytes() -> anyhow::Result<Option<$ty>> {
                Ok(Some($value))
            }
            let reply = serve(Toolbox::new().resource(bytes_resource())).read("data://bytes");
            assert_eq!(reply.unwrap().raw()["contents"][0]["blob"], "YQ==", stringify!($ty));
        })*};
    }
    check!(Vec<u8> = b"a".into(), &'static [u8] = b"a", &'static [u8; 1] = b"a");
    check!(Cow<'static, [u8]> = b"a".into(), Arc<[u8]> = Arc::new(*b"a"));
    check!(&'static Vec<u8> = Box::leak(Box::new(b"a".into())));
}

#[test]
fn a_prompt_takes_typed_arguments_and_returns_turns() {
    #[prompt]
    async fn quiz(count: u8) -> Result<Vec<Message>, String> {
        Ok(vec![Message::user(format!("{}?", count + 1)), Message::assistant("Yes.")])
    }
    let reply = serve(Toolbox::new().prompt(quiz_prompt())).prompt("quiz", json!({ "count": "1" }));
    assert_eq!(reply.unwrap().text(), "2?\nYes.");
}
