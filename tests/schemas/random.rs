//! Values and schemas from a stream of choices, for the property tests and the fuzzer.
//!
//! Both draw on the same few names and numbers, so that values often come close to passing.

use serde_json::{Map, Value, json};

/// Gives a number below the one that it is given.
pub(crate) type Choose<'a> = dyn FnMut(usize) -> usize + 'a;

const NAMES: [&str; 4] = ["a", "b", "c", "xa"];
const TYPES: [&str; 7] = ["integer", "string", "object", "array", "number", "boolean", "null"];
const SCALARS: [&str; 27] = [
    "0",
    "1",
    "2",
    "-1",
    "6",
    "2.0",
    "2.5",
    "0.3",
    "300",
    "9007199254740993",
    "18446744073709551615",
    "true",
    "false",
    "null",
    r#""""#,
    r#""a""#,
    r#""ab""#,
    r#""订单""#,
    r#""1""#,
    r#""2.0""#,
    r#""2.5""#,
    r#""true""#,
    r#""null""#,
    r#""[1]""#,
    r#""[\"1\"]""#,
    r#""{}""#,
    r#""{\"a\":\"1\"}""#,
];

fn pick<T: Copy>(choose: &mut Choose, options: &[T]) -> T {
    options[choose(options.len())]
}

pub(crate) fn value(choose: &mut Choose, depth: u8) -> Value {
    match choose(if depth == 0 { 1 } else { 4 }) {
        1 => (0..choose(4)).map(|_| value(choose, depth - 1)).collect(),
        2 => (0..choose(4)).map(|_| (pick(choose, &NAMES), value(choose, depth - 1))).collect(),
        _ => pick(choose, &SCALARS).parse().unwrap(),
    }
}

/// The input schema of a tool whose one argument, `value`, has a random schema.
///
/// With `is_explicit`, whatever names properties also says what becomes of the others.
pub(crate) fn input_schema(choose: &mut Choose, is_explicit: bool) -> Value {
    let mut maker = Maker { choose, is_explicit };
    json!({
        "type": "object",
        "properties": { "value": maker.schema(3, true) },
        "required": ["value"],
        "$defs": { "node": maker.schema(2, false) },
    })
}

struct Maker<'a, 'b> {
    choose: &'a mut Choose<'b>,
    is_explicit: bool,
}

impl Maker<'_, '_> {
    /// A `$ref` may not lead back to itself before it has entered a member or an element.
    fn schema(&mut self, depth: u8, may_refer: bool) -> Value {
        if (self.choose)(12) == 11 {
            return ((self.choose)(3) > 0).into();
        }
        let mut schema = Map::new();
        for _ in 0..=(self.choose)(3) {
            let (keyword, value) = match depth.checked_sub(1).filter(|_| (self.choose)(2) > 0) {
                Some(below) => self.applicator(below, may_refer, &mut schema),
                None => self.assertion(may_refer),
            };
            schema.insert(keyword.into(), value);
        }
        if self.is_explicit && schema.contains_key("properties") {
            schema.entry("additionalProperties").or_insert(true.into());
        }
        schema.into()
    }

    fn assertion(&mut self, may_refer: bool) -> (&'static str, Value) {
        let choose = &mut *self.choose;
        match choose(16) {
            5 => ("type", json!([pick(choose, &TYPES[..3]), pick(choose, &TYPES[3..])])),
            6 => ("enum", (0..=choose(3)).map(|_| value(choose, 1)).collect()),
            7 => ("const", value(choose, 1)),
            8 => (
                pick(choose, &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]),
                pick(choose, &["0", "2", "2.5", "9007199254740992"]).parse().unwrap(),
            ),
            9 => ("multipleOf", pick(choose, &["2", "3", "0.5"]).parse().unwrap()),
            10 => {
                let sizes = [
                    "minLength",
                    "maxLength",
                    "minItems",
                    "maxItems",
                    "minProperties",
                    "maxProperties",
                ];
                (pick(choose, &sizes), choose(3).into())
            }
            11 => ("pattern", pick(choose, &["^a", r"^\d+$", "b"]).into()),
            12 => ("uniqueItems", true.into()),
            13 => ("required", json!([pick(choose, &NAMES)])),
            14 => ("dependentRequired", json!({ pick(choose, &NAMES): [pick(choose, &NAMES)] })),
            15 if may_refer => ("$ref", "#/$defs/node".into()),
            _ => ("type", pick(choose, &TYPES).into()),
        }
    }

    fn applicator(
        &mut self,
        depth: u8,
        may_refer: bool,
        schema: &mut Map<String, Value>,
    ) -> (&'static str, Value) {
        match (self.choose)(12) {
            0..3 => {
                let keyword = pick(self.choose, &["anyOf", "oneOf", "allOf"]);
                (keyword, (0..=(self.choose)(3)).map(|_| self.schema(depth, may_refer)).collect())
            }
            3 => ("not", self.schema(depth, may_refer)),
            4 => {
                schema.insert("if".into(), self.schema(depth, may_refer));
                (pick(self.choose, &["then", "else"]), self.schema(depth, may_refer))
            }
            5 => ("dependentSchemas", json!({ "a": self.schema(depth, may_refer) })),
            6 => ("prefixItems", json!([self.schema(depth, true)])),
            7 => ("patternProperties", json!({ "a$": self.schema(depth, true) })),
            8 | 9 => {
                let keywords = [
                    "items",
                    "contains",
                    "additionalProperties",
                    "unevaluatedProperties",
                    "propertyNames",
                ];
                (pick(self.choose, &keywords), self.schema(depth, true))
            }
            _ => {
                let count = (self.choose)(3);
                let members =
                    (0..=count).map(|_| (pick(self.choose, &NAMES), self.schema(depth, true)));
                ("properties", members.collect())
            }
        }
    }
}
