//! The ways to write a parameter.

use std::borrow::Cow;
use std::collections::HashMap;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use mcp_runtime::{Context, Toolbox, data, tool};
use serde_json::json;

use crate::{client, listing, start_up_error, text};

#[data]
#[derive(Debug, Default)]
struct Point {
    x: i8,
}

#[test]
fn borrowed_parameters_work_in_plain_and_async_functions() {
    #[tool]
    fn plain(a: &str, b: &[u8], c: &Path, d: &Point, e: Option<&str>, f: Cow<'_, str>) -> String {
        format!("{a} {b:?} {c:?} {d:?} {e:?} {f}")
    }
    #[tool]
    async fn waiting<'a>(a: &'a str, b: Option<&'a [u8]>, d: Option<&Point>) -> &'a str {
        tokio::task::yield_now().await;
        if b == Some(&[1]) && d.is_none() { a } else { "wrong" }
    }
    let sent = json!({ "a": "a", "b": [1], "c": "c", "d": { "x": 1 }, "f": "f" });
    assert_eq!(text(plain_tool(), sent), r#"a [1] "c" Point { x: 1 } None f"#);
    assert_eq!(text(waiting_tool(), json!({ "a": "a", "b": [1] })), "a");
}

#[test]
fn types_decide_what_is_optional_or_injected_under_any_alias() {
    type Maybe = Option<u8>;
    type Surroundings = Context;
    #[tool]
    fn aliased(a: Maybe, b: std::option::Option<&str>, _c: &Surroundings, mut d: u8) -> String {
        d += 1;
        format!("{a:?} {b:?} {d}")
    }
    let schema = listing(aliased_tool())["inputSchema"].take();
    assert_eq!(Vec::from_iter(schema["properties"].as_object().unwrap().keys()), ["a", "b", "d"]);
    assert_eq!(schema["required"], json!(["d"]));
    assert_eq!(text(aliased_tool(), json!({ "d": 1 })), "None None 2");
}

#[test]
fn a_default_is_any_expression_of_the_type() {
    const MOST: u64 = 5_000_000_000;
    #[tool]
    fn defaults(
        #[param(default = MOST, max = MOST)] a: u64,
        #[param(default = "b")] b: &str,
        #[param(default = -1, min = -1.5)] c: Option<f64>,
        #[param(default = vec![1])] d: &[u8],
        #[param(default = Point::default())] e: Point,
        #[param(default = 3, min = 2)] f: NonZero<u8>,
        #[param(default = ".")] g: PathBuf,
    ) -> String {
        format!("{a} {b} {c:?} {d:?} {e:?} {f} {g:?}")
    }
    let expected = r#"5000000000 b Some(-1.0) [1] Point { x: 0 } 3 ".""#;
    assert_eq!(text(defaults_tool(), json!({})), expected);
    assert_eq!(text(defaults_tool(), json!({ "b": null, "c": null, "e": "" })), expected);
    assert_eq!(listing(defaults_tool())["inputSchema"].get("required"), None);
}

#[test]
fn limits_are_inclusive_exact_and_count_characters() {
    #[tool]
    fn limited(
        #[param(max = 9_007_199_254_740_992)] id: Option<u64>,
        #[param(min = 0.1)] share: Option<f32>,
        #[param(min_len = 2, max_len = 2)] name: Option<String>,
        #[param(max_len = 1)] map: Option<HashMap<String, u8>>,
    ) {
        let _ = (id, share, name, map);
    }
    let mut client = client(limited_tool());
    for (name, good, bad) in [
        ("id", json!(9_007_199_254_740_992_u64), json!(9_007_199_254_740_993_u64)),
        ("share", json!(0.1), json!(0.099_999)),
        ("name", json!("订单"), json!("订")),
        ("map", json!({ "a": 1 }), json!({ "a": 1, "b": 2 })),
    ] {
        assert!(client.call("limited", json!({ name: good })).is_ok(), "{name}");
        assert!(client.call("limited", json!({ name: bad })).is_err(), "{name}");
    }
}

#[test]
fn a_default_outside_its_own_limits_stops_the_server() {
    #[tool]
    fn wrong(#[param(default = "x", pattern = r"^\d+$")] code: String) -> String {
        code
    }
    assert_eq!(
        start_up_error(Toolbox::new().tool(wrong_tool())),
        r#"tool `wrong`: the default of `code`, "x", is outside that parameter's own limits"#
    );
}

#[test]
fn raw_identifiers_lose_their_prefix() {
    #[tool]
    fn r#match(r#type: String) -> String {
        r#type
    }
    assert_eq!(client(match_tool()).call("match", json!({ "type": "t" })).unwrap().text(), "t");
}

#[test]
fn rename_all_agrees_with_serde() {
    macro_rules! compare {
        ($($case:literal),*) => {$({
            #[data]
            #[serde(rename_all = $case)]
            struct Fields {
                page_size_2x: u8,
            }
            #[tool(rename_all = $case)]
            fn take(page_size_2x: u8) -> u8 {
                page_size_2x
            }
            assert_eq!(text(take_tool(), json!(Fields { page_size_2x: 7 })), "7");
        })*};
    }
    compare!("camelCase", "PascalCase", "snake_case", "kebab-case", "lowercase", "UPPERCASE");
    compare!("SCREAMING_SNAKE_CASE", "SCREAMING-KEBAB-CASE");
}

#[test]
fn data_adds_only_the_derives_that_a_type_lacks() {
    #[mcp_runtime::data]
    #[derive(Clone, mcp_runtime::serde::Serialize)]
    struct Point {
        x: u8,
    }

    #[tool]
    fn same(point: Point) -> Point {
        point
    }
    let mut client = mcp_runtime::testing::Client::new(
        mcp_runtime::Server::new("points", "1").tool(same_tool()),
    );
    assert_eq!(
        client.call("same", json!({ "point": { "x": 1 } })).unwrap().structured(),
        &json!({ "x": 1 })
    );
}
