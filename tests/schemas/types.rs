//! A type of each shape that serde has, with a tool that returns it and a way to make one.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZero;

use chrono::{DateTime, NaiveDate, Utc};
use fastrand::Rng;
use mcp_runtime::{Tool, data, tool};
use serde_json::{Value, json};

use crate::random;

#[data]
struct Numbers {
    small: u8,
    signed: i32,
    wide: i64,
    widest: u64,
    single: f32,
    double: f64,
    not_zero: NonZero<i16>,
    #[schemars(range(min = 1, max = 5))]
    stars: Option<u32>,
}

/// How a search runs.
#[data]
#[serde(rename_all = "camelCase")]
struct Renamed {
    /// Words to look for.
    #[schemars(length(min = 1, max = 8), pattern("^[a-z]+$"))]
    title_words: String,
    #[serde(rename = "type")]
    colour: Option<Colour>,
    #[serde(default = "ten")]
    page_size: u32,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    tags: BTreeSet<char>,
}

fn ten() -> u32 {
    10
}

#[data]
#[serde(rename_all = "lowercase")]
enum Colour {
    /// Stop.
    Red,
    Amber,
    /// Go.
    Green,
}

#[data]
enum External {
    /// Nothing at all.
    Empty,
    /// How many.
    Count(u32),
    Pair(i32, bool),
    Named {
        name: String,
    },
}

#[data]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Internal {
    /// A round shape.
    Circle {
        radius: f64,
        label: Option<String>,
    },
    Rectangle {
        width: u32,
        height: u32,
        label: Option<String>,
    },
    Span(Range),
    Point,
}

#[data]
#[serde(tag = "op", content = "with")]
enum Adjacent {
    /// Says something.
    Say(String),
    Wait(u32),
    Stop,
}

#[data]
#[serde(untagged)]
enum Untagged {
    Both(Range),
    From { min: i32 },
    Id(u64),
    Name(String),
    Many(Vec<u64>),
}

#[data]
struct Range {
    min: i32,
    max: i32,
}

#[data]
struct Flattened {
    id: u32,
    #[serde(flatten)]
    range: Range,
    #[serde(flatten)]
    shape: Internal,
}

#[data]
struct TwoEnums {
    #[serde(flatten)]
    action: Adjacent,
    #[serde(flatten)]
    setting: Setting,
}

#[data]
#[serde(tag = "set")]
enum Setting {
    Volume { to: u8 },
    Mute { to: bool },
}

#[data]
struct WithRest {
    id: u32,
    #[serde(flatten)]
    rest: BTreeMap<String, bool>,
}

/// A distance in metres.
#[data]
struct Metres(f64);

#[data]
struct Tuples {
    /// From the shore.
    distance: Metres,
    mixed: (String, i32),
    fixed: [u8; 2],
    gaps: Vec<Option<i32>>,
}

#[data]
struct Maps {
    by_name: BTreeMap<String, Range>,
    by_number: BTreeMap<u32, String>,
}

#[data]
struct Anything {
    one: Value,
    many: Vec<Value>,
    object: serde_json::Map<String, Value>,
}

#[data]
struct Tree {
    name: String,
    children: Vec<Tree>,
    #[serde(skip_serializing_if = "Option::is_none")]
    twin: Option<Box<Tree>>,
}

#[data]
#[serde(rename_all = "lowercase")]
enum Sum {
    Number(i32),
    Add(Vec<Sum>),
}

#[data]
struct Foreign {
    day: NaiveDate,
    moment: Option<DateTime<Utc>>,
    id: uuid::Uuid,
    link: url::Url,
}

/// A type, behind a tool that takes it as `value` and returns it.
pub(crate) struct Case {
    pub(crate) name: &'static str,
    pub(crate) tool: fn() -> Tool,
    /// What schemars says of the tool's arguments.
    pub(crate) full_schema: fn() -> Value,
    pub(crate) sample: fn(&mut Rng) -> Value,
}

#[data]
struct Arguments<T> {
    value: T,
}

macro_rules! cases {
    ($($name:ident: $ty:ty = $sample:expr;)*) => {
        pub(crate) const CASES: &[Case] = &[$({
            #[tool]
            fn echo(value: $ty) -> $ty {
                value
            }
            Case {
                name: stringify!($name),
                tool: echo_tool,
                full_schema: || schemars::schema_for!(Arguments<$ty>).to_value(),
                sample: |rng| {
                    let sample: fn(&mut Rng) -> $ty = $sample;
                    // Through text, as a client would send it.
                    serde_json::to_string(&sample(rng)).unwrap().parse().unwrap()
                },
            }
        }),*];
    };
}

cases! {
    numbers: Numbers = |rng| Numbers {
        small: rng.u8(..),
        signed: rng.i32(..),
        wide: [i64::MIN, i64::MAX, rng.i64(..)][rng.usize(..3)],
        widest: [u64::MAX, rng.u64(..)][rng.usize(..2)],
        single: [f32::MAX, f32::MIN, rng.f32()][rng.usize(..3)],
        double: [f64::MAX, 3.0, rng.f64()][rng.usize(..3)],
        not_zero: NonZero::new(rng.i16(..) | 1).unwrap(),
        stars: maybe(rng, |rng| rng.u32(1..=5)),
    };
    renamed: Renamed = |rng| Renamed {
        title_words: (0..rng.usize(1..=8)).map(|_| rng.lowercase()).collect(),
        colour: maybe(rng, colour),
        page_size: rng.u32(..),
        tags: some(rng, |rng| rng.char(..)),
    };
    unit_enum: Colour = colour;
    external: External = |rng| match rng.u8(..4) {
        0 => External::Empty,
        1 => External::Count(rng.u32(..)),
        2 => External::Pair(rng.i32(..), rng.bool()),
        _ => External::Named { name: text(rng) },
    };
    internal: Internal = internal;
    adjacent: Adjacent = adjacent;
    untagged: Untagged = |rng| match rng.u8(..5) {
        0 => Untagged::Both(range(rng)),
        1 => Untagged::From { min: rng.i32(..) },
        2 => Untagged::Id(rng.u64(..)),
        3 => Untagged::Name(text(rng)),
        _ => Untagged::Many(some(rng, |rng| rng.u64(..))),
    };
    flattened: Flattened = |rng| loop {
        // A span's fields would collide with the range's.
        let shape = internal(rng);
        if !matches!(shape, Internal::Span(_)) {
            break Flattened { id: rng.u32(..), range: range(rng), shape };
        }
    };
    two_enums: TwoEnums = |rng| TwoEnums {
        action: adjacent(rng),
        setting: if rng.bool() { Setting::Volume { to: rng.u8(..) } } else { Setting::Mute { to: rng.bool() } },
    };
    with_rest: WithRest = |rng| WithRest { id: rng.u32(..), rest: some(rng, |rng| (text(rng), rng.bool())) };
    tuples: Tuples = |rng| Tuples {
        distance: Metres(rng.f64()),
        mixed: (text(rng), rng.i32(..)),
        fixed: [rng.u8(..), rng.u8(..)],
        gaps: some(rng, |rng| maybe(rng, |rng| rng.i32(..))),
    };
    maps: Maps = |rng| Maps {
        by_name: some(rng, |rng| (text(rng), range(rng))),
        by_number: some(rng, |rng| (rng.u32(..), text(rng))),
    };
    anything: Anything = |rng| Anything {
        one: any(rng),
        many: some(rng, any),
        object: some(rng, |rng| (text(rng), any(rng))),
    };
    tree: Tree = |rng| tree(rng, 3);
    recursive_enum: Sum = |rng| sum(rng, 3);
    foreign: Foreign = |rng| Foreign {
        day: NaiveDate::from_yo_opt(rng.i32(1900..2100), rng.u32(1..=365)).unwrap(),
        moment: maybe(rng, |rng| DateTime::from_timestamp(rng.i64(0..1 << 32), 0).unwrap()),
        id: uuid::Uuid::from_u128(rng.u128(..)),
        link: format!("https://example.com/{}", rng.u32(..)).parse().unwrap(),
    };
    optional_struct: Option<Range> = |rng| maybe(rng, range);
    list: Vec<Colour> = |rng| some(rng, colour);
}

pub(crate) fn case(name: &str) -> &'static Case {
    CASES.iter().find(|case| case.name == name).unwrap()
}

pub(crate) fn arguments(value: &Value) -> Value {
    json!({ "value": value })
}

fn maybe<T>(rng: &mut Rng, make: impl Fn(&mut Rng) -> T) -> Option<T> {
    rng.bool().then(|| make(rng))
}

fn some<T, C: FromIterator<T>>(rng: &mut Rng, make: impl Fn(&mut Rng) -> T) -> C {
    (0..rng.usize(..3)).map(|_| make(rng)).collect()
}

/// Mostly text that a careless repair would take for something else.
fn text(rng: &mut Rng) -> String {
    ["", "null", "10", "true", "[1]", "{\"min\":1}", "订单", "a\n\"b\""][rng.usize(..8)].into()
}

fn any(rng: &mut Rng) -> Value {
    random::value(&mut |count| rng.usize(..count), 2)
}

fn colour(rng: &mut Rng) -> Colour {
    rng.choice([Colour::Red, Colour::Amber, Colour::Green]).unwrap()
}

fn range(rng: &mut Rng) -> Range {
    Range { min: rng.i32(..), max: rng.i32(..) }
}

fn internal(rng: &mut Rng) -> Internal {
    let label = maybe(rng, text);
    match rng.u8(..4) {
        0 => Internal::Circle { radius: rng.f64(), label },
        1 => Internal::Rectangle { width: rng.u32(..), height: rng.u32(..), label },
        2 => Internal::Span(range(rng)),
        _ => Internal::Point,
    }
}

fn adjacent(rng: &mut Rng) -> Adjacent {
    match rng.u8(..3) {
        0 => Adjacent::Say(text(rng)),
        1 => Adjacent::Wait(rng.u32(..)),
        _ => Adjacent::Stop,
    }
}

fn tree(rng: &mut Rng, depth: u8) -> Tree {
    let Some(below) = depth.checked_sub(1) else {
        return Tree { name: text(rng), children: Vec::new(), twin: None };
    };
    Tree {
        name: text(rng),
        children: some(rng, |rng| tree(rng, below)),
        twin: maybe(rng, |rng| Box::new(tree(rng, below))),
    }
}

fn sum(rng: &mut Rng, depth: u8) -> Sum {
    match depth.checked_sub(1).filter(|_| rng.bool()) {
        Some(below) => Sum::Add(some(rng, |rng| sum(rng, below))),
        None => Sum::Number(rng.i32(..)),
    }
}
