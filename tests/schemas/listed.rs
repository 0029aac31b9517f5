//! Schemas as they are listed.

use expect_test::{expect, expect_file};
use mcp_runtime::testing::{Client, Revision};
use mcp_runtime::{data, tool};
use serde_json::{Value, json};

use crate::types::CASES;
use crate::{client, server};

#[test]
fn snapshots() {
    for case in CASES {
        let tool = client((case.tool)()).tools().remove(0);
        let value = &tool["inputSchema"]["properties"]["value"];
        let text =
            format!("input: {}\n\noutput: {}\n", show(value, 0), show(&tool["outputSchema"], 0));
        expect_file![format!("snapshots/{}.txt", case.name)].assert_eq(&text);
    }
}

#[test]
fn every_schema_suits_both_dialects_and_every_host() {
    for case in CASES {
        for revision in [Revision::V2026_07_28, Revision::V2025_06_18] {
            let tool = client((case.tool)()).revision(revision).tools().remove(0);
            for (key, is_input) in [("inputSchema", true), ("outputSchema", false)] {
                let schema = &tool[key];
                assert!(jsonschema::draft202012::meta::is_valid(schema), "{schema}");
                assert!(jsonschema::draft7::meta::is_valid(schema), "{schema}");
                assert_portable(schema, is_input);
                if is_input || revision < Revision::V2026_07_28 {
                    assert_eq!(schema["type"], "object", "{schema}");
                }
            }
        }
    }
}

fn assert_portable(schema: &Value, is_input: bool) {
    const PORTABLE: &str = "type description properties required additionalProperties items anyOf \
        enum default format minimum maximum minLength maxLength pattern minItems maxItems uniqueItems";
    let object = schema.as_object().unwrap_or_else(|| panic!("a boolean schema: {schema}"));
    for keyword in object.keys() {
        assert!(PORTABLE.split(' ').any(|known| known == keyword), "`{keyword}` in {schema}");
    }
    assert!(!schema["type"].is_array(), "{schema}");
    assert!(!is_input || schema["type"] != "null", "{schema}");
    assert!(schema["type"] != "array" || schema["items"].is_object(), "{schema}");
    assert!(object.get("format").is_none_or(|format| format == "date-time"), "{schema}");
    assert!(object.get("default").is_none_or(|default| !default.is_null()), "{schema}");
    let members = schema["properties"].as_object().into_iter().flat_map(|members| members.values());
    let rest = object.get("additionalProperties").filter(|rest| **rest != false);
    let branches = schema["anyOf"].as_array().into_iter().flatten();
    for inner in members.chain(branches).chain(rest).chain(object.get("items")) {
        assert_portable(inner, is_input);
    }
}

/// JSON with each part that is short enough on one line.
fn show(value: &Value, level: usize) -> String {
    let (line, indent) = (value.to_string(), "  ".repeat(level));
    let (open, parts, close): (_, Vec<_>, _) = match value {
        Value::Array(items) if line.len() > 70 => {
            ('[', items.iter().map(|item| show(item, level + 1)).collect(), ']')
        }
        Value::Object(object) if line.len() > 70 => {
            let member = |(name, member)| format!("{name:?}: {}", show(member, level + 1));
            ('{', object.iter().map(member).collect(), '}')
        }
        _ => return line,
    };
    format!("{open}\n{indent}  {}\n{indent}{close}", parts.join(&format!(",\n{indent}  ")))
}

#[data]
enum Order {
    Newest,
    Oldest,
}

#[tool]
fn search(
    /// Words to look for.
    #[param(min_len = 1, max_len = 80)]
    words: &str,
    #[param(default = 10, min = 1, max = 100)] limit: u32,
    /// How to sort.
    #[param(default = Order::Newest)]
    order: Order,
    #[param(pattern = r"^\d{4}$", header = "Year")] year: Option<&str>,
    #[param(max_len = 3)] authors: Option<Vec<String>>,
    #[param(default = 0.1, min = 0)] weight: f32,
) {
    let _ = (words, limit, order, year, authors, weight);
}

#[test]
fn parameters_keep_their_order_and_options() {
    expect![[r#"
        {
          "type": "object",
          "properties": {
            "words": {
              "type": "string",
              "description": "Words to look for.",
              "minLength": 1,
              "maxLength": 80
            },
            "limit": {"type":"integer","minimum":1,"default":10,"maximum":100},
            "order": {
              "description": "How to sort.",
              "default": "Newest",
              "type": "string",
              "enum": ["Newest","Oldest"]
            },
            "year": {"type":"string","pattern":"^\\d{4}$","x-mcp-header":"Year"},
            "authors": {"type":"array","items":{"type":"string"},"maxItems":3},
            "weight": {"type":"number","default":0.1,"minimum":0}
          },
          "required": ["words"],
          "additionalProperties": false
        }"#]]
    .assert_eq(&show(&client(search_tool()).tools()[0]["inputSchema"], 0));
}

#[test]
fn the_root_is_open_when_unknown_arguments_are_ignored() {
    #[tool]
    fn nothing() {}
    let schema = client(nothing_tool()).tools()[0]["inputSchema"].take();
    assert_eq!(schema, json!({ "type": "object", "properties": {} }));
    let tools = Client::new(server(search_tool()).ignore_unknown_arguments()).tools();
    assert_eq!(tools[0]["inputSchema"].get("additionalProperties"), None);
}

#[test]
fn a_pattern_that_javascript_cannot_compile_is_described_and_enforced() {
    #[tool]
    fn find(
        #[param(pattern = "(?i)^abc$")] flags: Option<&str>,
        #[param(pattern = r"\A[[:alpha:]]\z")] posix: Option<&str>,
        #[param(pattern = r"^a\-b$")] dash: Option<&str>,
        #[param(pattern = r"^(?:[\w\-(]+\.)\\$")] plain: Option<&str>,
    ) {
        let _ = (flags, posix, dash, plain);
    }
    let mut client = client(find_tool());
    expect![[r#"
        {
          "flags": {"type":"string","description":"Matches (?i)^abc$"},
          "posix": {"type":"string","description":"Matches \\A[[:alpha:]]\\z"},
          "dash": {"type":"string","description":"Matches ^a\\-b$"},
          "plain": {"type":"string","pattern":"^(?:[\\w\\-(]+\\.)\\\\$"}
        }"#]]
    .assert_eq(&show(&client.tools()[0]["inputSchema"]["properties"], 0));
    assert!(client.call("find", json!({ "flags": "ABC" })).is_ok());
    assert!(client.call("find", json!({ "flags": "abd" })).is_err());
}

#[test]
fn exclusive_bounds_become_inclusive() {
    #[data]
    struct Bounded {
        #[schemars(extend("exclusiveMinimum" = 0))]
        count: i32,
        #[schemars(extend("exclusiveMaximum" = 1))]
        share: f64,
    }
    #[tool]
    fn take(value: Bounded) -> Bounded {
        value
    }
    let mut client = client(take_tool());
    let tool = client.tools().remove(0);
    expect![[r#"
        {
          "count": {"type":"integer","minimum":1},
          "share": {"type":"number","maximum":1,"description":"Below 1."}
        }"#]]
    .assert_eq(&show(&tool["inputSchema"]["properties"]["value"]["properties"], 0));
    assert!(client.call("take", json!({ "value": { "count": 1, "share": 1 } })).is_err());
}
