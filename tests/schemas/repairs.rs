//! Each row of the repair table, at the top and further down.

use mcp_runtime::testing::Client;
use mcp_runtime::{data, tool};
use serde_json::{Value, json};

use crate::types::{arguments, case};
use crate::{call, client, server};

#[data]
#[derive(Default)]
#[serde(default)]
struct Fields {
    count: Option<u8>,
    id: Option<u64>,
    offset: Option<i64>,
    ratio: Option<f64>,
    flag: Option<bool>,
    text: Option<String>,
    tags: Option<Vec<String>>,
    day: Option<chrono::NaiveDate>,
    size: Option<Size>,
    level: u32,
}

#[data]
enum Size {
    Small,
    Large,
}

#[tool]
#[expect(clippy::too_many_arguments)]
fn top(
    count: Option<u8>,
    id: Option<u64>,
    offset: Option<i64>,
    ratio: Option<f64>,
    flag: Option<bool>,
    text: Option<&str>,
    tags: Option<&[String]>,
    day: Option<chrono::NaiveDate>,
    size: Option<Size>,
    #[param(default = 0)] level: u32,
) -> Fields {
    let (text, tags) = (text.map(str::to_owned), tags.map(<[_]>::to_vec));
    Fields { count, id, offset, ratio, flag, text, tags, day, size, level }
}

#[tool]
fn deep(mut list: Vec<Fields>) -> Fields {
    list.remove(0)
}

/// What the field `name` holds after `sent`: as a parameter, nested, and nested inside a string.
fn arrivals(name: &str, sent: &Value) -> [Option<Value>; 3] {
    let mut client = Client::new(server(top_tool()).tool(deep_tool()));
    let fields = json!({ name: sent });
    let calls = [
        ("top", fields.clone()),
        ("deep", json!({ "list": [fields] })),
        ("deep", json!({ "list": json!([fields]).to_string() })),
    ];
    calls.map(|(tool, sent)| call(&mut client, tool, sent).ok().map(|mut got| got[name].take()))
}

#[test]
fn what_has_one_meaning_is_repaired() {
    let rows = json!([
        ["count", "10", 10],
        ["count", 30.0, 30],
        ["count", "30.0", 30],
        ["ratio", "2.5", 2.5],
        ["flag", "true", true],
        ["flag", "false", false],
        ["tags", "[\"a\"]", ["a"]],
        ["tags", [7], ["7"]],
        ["text", 25_070_601, "25070601"],
        ["text", u64::MAX, "18446744073709551615"],
        ["text", "[\"a\"]", "[\"a\"]"],
        ["text", "\"a\"", "\"a\""],
        ["text", "", ""],
        ["text", "null", "null"],
        ["text", null, null],
        ["id", u64::MAX, u64::MAX],
        ["id", "18446744073709551615", u64::MAX],
        ["offset", "-9007199254740993", -9_007_199_254_740_993_i64],
        ["level", null, 0],
        ["level", "", 0],
        ["level", "null", 0],
        ["count", "", null],
        ["flag", "null", null],
        ["tags", "", null],
        ["day", "", null],
        ["size", "", null],
        ["size", "null", null],
    ]);
    for row in rows.as_array().unwrap() {
        for arrived in arrivals(row[0].as_str().unwrap(), &row[1]) {
            assert_eq!(arrived.as_ref(), Some(&row[2]), "{row}");
        }
    }
}

#[test]
fn nothing_is_rounded_wrapped_or_guessed() {
    let rows = json!([
        ["count", 3.5],
        ["count", "3.5"],
        ["count", true],
        ["count", 256],
        ["count", -1],
        ["count", "ten"],
        ["count", [1]],
        ["level", 4_294_967_296_u64],
        ["id", "18446744073709551616"],
        ["id", 9_007_199_254_740_992.0],
        ["offset", u64::MAX],
        ["ratio", "NaN"],
        ["ratio", "1e999"],
        ["ratio", "1,5"],
        ["flag", 1],
        ["flag", "yes"],
        ["text", 1.10],
        ["text", true],
        ["text", ["a"]],
        ["tags", "a, b"],
        ["tags", "[\"a\""],
        ["size", "smal"],
        ["cuont", 1],
    ]);
    for row in rows.as_array().unwrap() {
        assert_eq!(arrivals(row[0].as_str().unwrap(), &row[1]), [None, None, None], "{row}");
    }
}

#[test]
fn enums_are_repaired_within_their_variant() {
    let rows = json!([
        ["external", { "Count": "3" }, { "Count": 3 }],
        ["external", "{\"Pair\":[\"1\",\"true\"]}", { "Pair": [1, true] }],
        ["internal", { "kind": "span", "min": "1", "max": 2.0 }, { "kind": "span", "min": 1, "max": 2 }],
        ["adjacent", { "op": "Say", "with": 5 }, { "op": "Say", "with": "5" }],
        ["adjacent", { "op": "Wait", "with": "5" }, { "op": "Wait", "with": 5 }],
        ["untagged", "5", "5"],
        ["untagged", ["5"], [5]],
        ["untagged", { "min": "1" }, { "min": 1 }],
        ["untagged", { "min": 1, "max": "2" }, { "min": 1, "max": 2 }],
        ["maps", { "by_name": {}, "by_number": "{\"1\":2}" }, { "by_name": {}, "by_number": { "1": "2" } }],
    ]);
    for row in rows.as_array().unwrap() {
        let server = || server((case(row[0].as_str().unwrap()).tool)());
        for server in [server(), server().ignore_unknown_arguments()] {
            let got = call(&mut Client::new(server), "echo", arguments(&row[1]));
            assert_eq!(got.as_ref(), Ok(&row[2]), "{row}");
        }
    }
}

#[test]
fn missing_or_null_arguments_are_empty() {
    let mut client = client(top_tool());
    for params in [json!({ "name": "top" }), json!({ "name": "top", "arguments": null })] {
        assert_eq!(client.request("tools/call", params).unwrap()["structuredContent"]["level"], 0);
    }
    assert_eq!(call(&mut client, "top", json!("{\"level\":2}")).unwrap()["level"], 2);
}

#[test]
fn a_destructive_tool_without_parameters_ignores_only_a_known_dummy() {
    #[tool(destructive)]
    fn clear() -> &'static str {
        "cleared"
    }
    let mut strict = client(clear_tool());
    let refusal =
        strict.call("clear", json!({ "random_string": "", "dry_run": true })).unwrap_err();
    assert_eq!(
        refusal.to_string(),
        "Invalid arguments for `clear`:\n- `dry_run`: unknown name; this tool takes no arguments"
    );
    let as_text = strict.call("clear", json!(r#"{"dry_run":true}"#)).unwrap_err();
    assert_eq!(as_text.to_string(), refusal.to_string());
    for sent in [json!("{dry_run: true}"), json!(["dry_run"])] {
        let refusal = strict.call("clear", sent).unwrap_err().to_string();
        assert!(refusal.contains("this tool takes no arguments"), "{refusal}");
    }
    for sent in [json!({}), json!("{}"), json!(""), json!({ "random_string": "dummy" })] {
        assert_eq!(strict.call("clear", sent).unwrap().text(), "cleared");
    }

    let mut lenient = Client::new(server(clear_tool()).ignore_unknown_arguments());
    assert_eq!(lenient.call("clear", json!({ "sessionId": "s" })).unwrap().text(), "cleared");
}

#[test]
fn unknown_names_are_ignored_only_on_request_or_without_parameters() {
    #[tool]
    fn now(_context: &mcp_runtime::Context) -> u32 {
        12
    }
    assert_eq!(client(now_tool()).call("now", json!({ "dummy": "" })).unwrap().text(), "12");

    let sent = json!({ "list": [{ "level": 3, "extra": 1 }], "sessionId": "s" });
    assert!(client(deep_tool()).call("deep", sent.clone()).is_err());
    let mut lenient = Client::new(server(deep_tool()).ignore_unknown_arguments());
    assert_eq!(call(&mut lenient, "deep", sent).unwrap()["level"], 3);
}

#[test]
fn a_misspelt_member_is_refused_inside_flattened_enums() {
    #[data]
    struct Job {
        #[serde(flatten)]
        source: Source,
        #[serde(flatten)]
        speed: Speed,
    }
    #[data]
    #[serde(tag = "from")]
    enum Source {
        Query { filter: Fields },
        Everything,
    }
    #[data]
    #[serde(tag = "speed")]
    enum Speed {
        Fast,
        Slow,
    }
    #[tool]
    fn run(job: Job) -> Job {
        job
    }
    let job = json!({ "from": "Query", "filter": { "levle": 1 }, "speed": "Fast" });
    let refusal = call(&mut client(run_tool()), "run", json!({ "job": job })).unwrap_err();
    assert!(
        refusal.ends_with("`job.filter.levle`: unknown name; did you mean `level`?"),
        "{refusal}"
    );
}
