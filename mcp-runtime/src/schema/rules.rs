//! A schema compiled once, so that checking a value reads no keywords.

use std::collections::HashMap;

use regex_lite::Regex;
use serde_json::{Number, Value, json};

use super::types::Types;
use crate::json::{elements, excerpt, members};

/// A rule's place in [`Rules`]. Indices let rules refer to each other in cycles.
pub(super) type RuleId = usize;

/// Every subschema of a schema; the root comes first.
pub(crate) struct Rules(pub(super) Vec<Rule>);

pub(super) struct Bound {
    pub(super) limit: Number,
    pub(super) is_upper: bool,
    pub(super) is_exclusive: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub(super) min: u64,
    pub(super) max: Option<u64>,
}

impl Size {
    pub(super) fn is_set(self) -> bool {
        self.min > 0 || self.max.is_some()
    }

    pub(super) fn admits(self, size: usize) -> bool {
        (self.min..=self.max.unwrap_or(u64::MAX)).contains(&(size as u64))
    }
}

pub(super) struct Union {
    pub(super) branches: Vec<RuleId>,
    pub(super) is_exclusive: bool,
}

#[derive(Default)]
pub(super) struct Rule {
    pub(super) types: Option<Types>,
    pub(super) values: Option<Vec<Value>>,
    pub(super) format: Option<String>,
    pub(super) description: Option<String>,

    pub(super) bounds: Vec<Bound>,
    /// The range of the Rust type, which schemars gives only as a format.
    pub(super) width: Vec<Bound>,
    pub(super) multiple_of: Option<Number>,
    pub(super) characters: Size,
    pub(super) pattern: Option<Regex>,

    pub(super) length: Size,
    pub(super) prefix: Vec<RuleId>,
    pub(super) items: Option<RuleId>,
    pub(super) contains: Option<(RuleId, Size)>,
    pub(super) is_unique: bool,

    pub(super) member_count: Size,
    pub(super) properties: Vec<(String, RuleId)>,
    pub(super) required: Vec<String>,
    pub(super) patterned: Vec<(Regex, RuleId)>,
    pub(super) additional: Option<RuleId>,
    pub(super) unevaluated: Option<RuleId>,
    pub(super) names: Option<RuleId>,
    pub(super) dependent: Vec<(String, RuleId)>,

    pub(super) reference: Option<RuleId>,
    pub(super) all: Vec<RuleId>,
    pub(super) unions: Vec<Union>,
    pub(super) not: Option<RuleId>,
    /// `if`, `then` and `else`.
    pub(super) condition: [Option<RuleId>; 3],
}

impl Rule {
    pub(super) fn types(&self) -> Types {
        self.types.unwrap_or(Types::ANY)
    }

    pub(super) fn property(&self, name: &str) -> Option<RuleId> {
        self.properties.iter().find(|(known, _)| known == name).map(|(_, id)| *id)
    }

    /// The rules that apply to the same value as this one.
    fn in_place(&self) -> Vec<RuleId> {
        let mut ids = self.all.clone();
        ids.extend([self.reference, self.not].iter().chain(&self.condition).flatten());
        ids.extend(self.unions.iter().flat_map(|union| &union.branches));
        ids.extend(self.dependent.iter().map(|(_, id)| id));
        ids
    }
}

impl Rules {
    /// Fails on anything that could not be enforced.
    pub(crate) fn compile(root: &Value) -> Result<Self, String> {
        if let Some(dialect) = root["$schema"].as_str()
            && !["2020-12", "2019-09", "draft-07"].iter().any(|known| dialect.contains(known))
        {
            return Err(format!(
                "the dialect `{dialect}` is not supported; use JSON Schema 2020-12"
            ));
        }
        let mut compiler = Compiler { root, rules: Vec::new(), references: HashMap::new() };
        compiler.add(root)?;
        let rules = Self(compiler.rules);
        let mut visits = vec![Visit::No; rules.0.len()];
        match (0..rules.0.len()).all(|id| rules.ends(id, &mut visits)) {
            true => Ok(rules),
            false => {
                Err("a `$ref` leads back to itself without entering a member or an element".into())
            }
        }
    }

    fn ends(&self, id: RuleId, visits: &mut [Visit]) -> bool {
        if visits[id] == Visit::No {
            visits[id] = Visit::Open;
            if self.0[id].in_place().into_iter().all(|inner| self.ends(inner, visits)) {
                visits[id] = Visit::Done;
            }
        }
        visits[id] == Visit::Done
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    No,
    Open,
    Done,
}

struct Compiler<'a> {
    root: &'a Value,
    rules: Vec<Rule>,
    references: HashMap<String, RuleId>,
}

impl Compiler<'_> {
    fn add(&mut self, schema: &Value) -> Result<RuleId, String> {
        let id = self.rules.len();
        self.rules.push(Rule::default());
        let mut rule = Rule::default();
        match schema {
            Value::Bool(true) | Value::Object(_) => {}
            Value::Bool(false) => rule.types = Some(Types::NONE),
            _ => return Err(format!("{} is not a schema", excerpt(schema))),
        }
        for (keyword, value) in members(schema) {
            self.keyword(&mut rule, keyword, value, schema)?;
        }
        self.rules[id] = rule;
        Ok(id)
    }

    fn keyword(
        &mut self,
        rule: &mut Rule,
        keyword: &str,
        value: &Value,
        schema: &Value,
    ) -> Result<(), String> {
        let wrong = || format!("`{keyword}` cannot be {}", excerpt(value));
        let count = || value.as_u64().ok_or_else(wrong);
        let number = || value.as_number().cloned().ok_or_else(wrong);
        let list = || value.as_array().ok_or_else(wrong);
        let text = || value.as_str().ok_or_else(wrong);
        match keyword {
            "type" => {
                let mut types = Types::NONE;
                for name in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
                    types = types.or(Types::named(name).ok_or_else(wrong)?);
                }
                rule.types = Some(types);
            }
            "enum" | "const" if rule.values.is_some() => {
                rule.all.push(self.add(&json!({ keyword: value }))?)
            }
            "enum" => rule.values = Some(list()?.clone()),
            "const" => rule.values = Some(vec![value.clone()]),
            "description" if schema["pattern"].is_string() => {
                rule.description = Some(text()?.to_owned())
            }
            "format" => match width(text()?) {
                Some(width) => rule.width = width,
                None => rule.format = Some(text()?.to_owned()),
            },
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => {
                rule.bounds.push(Bound {
                    limit: number()?,
                    is_upper: keyword.ends_with("aximum"),
                    is_exclusive: keyword.starts_with("exclusive"),
                })
            }
            "multipleOf" => rule.multiple_of = Some(number()?),
            "minLength" => rule.characters.min = count()?,
            "maxLength" => rule.characters.max = Some(count()?),
            "pattern" => rule.pattern = Some(regex(text()?)?),
            "minItems" => rule.length.min = count()?,
            "maxItems" => rule.length.max = Some(count()?),
            "uniqueItems" => rule.is_unique = *value == true,
            "prefixItems" | "items" if value.is_array() => rule.prefix = self.add_all(list()?)?,
            "items" => rule.items = Some(self.add(value)?),
            "additionalItems" if schema["items"].is_array() => rule.items = Some(self.add(value)?),
            "contains" => {
                let size = Size {
                    min: schema["minContains"].as_u64().unwrap_or(1),
                    max: schema["maxContains"].as_u64(),
                };
                rule.contains = Some((self.add(value)?, size));
            }
            "minProperties" => rule.member_count.min = count()?,
            "maxProperties" => rule.member_count.max = Some(count()?),
            "required" => {
                for name in list()? {
                    rule.required.push(name.as_str().ok_or_else(wrong)?.to_owned());
                }
            }
            "properties" | "patternProperties" | "dependencies" | "dependentRequired"
            | "dependentSchemas" => {
                for (name, inner) in value.as_object().ok_or_else(wrong)? {
                    match keyword {
                        "properties" => rule.properties.push((name.clone(), self.add(inner)?)),
                        "patternProperties" => {
                            rule.patterned.push((regex(name)?, self.add(inner)?))
                        }
                        _ if inner.is_array() => rule
                            .dependent
                            .push((name.clone(), self.add(&json!({ "required": inner }))?)),
                        _ => rule.dependent.push((name.clone(), self.add(inner)?)),
                    }
                }
            }
            "additionalProperties" => rule.additional = Some(self.add(value)?),
            "unevaluatedProperties" => rule.unevaluated = Some(self.add(value)?),
            "propertyNames" => rule.names = Some(self.add(value)?),
            "$ref" => rule.reference = Some(self.follow(text()?)?),
            "allOf" => rule.all.extend(self.add_all(list()?)?),
            "anyOf" | "oneOf" if elements(value).is_empty() => return Err(wrong()),
            "anyOf" | "oneOf" => rule
                .unions
                .push(Union { branches: self.add_all(list()?)?, is_exclusive: keyword == "oneOf" }),
            "not" => rule.not = Some(self.add(value)?),
            "if" => rule.condition[0] = Some(self.add(value)?),
            "then" => rule.condition[1] = Some(self.add(value)?),
            "else" => rule.condition[2] = Some(self.add(value)?),
            "$dynamicRef" | "$recursiveRef" | "unevaluatedItems" => {
                return Err(format!("`{keyword}` is not supported"));
            }
            _ => {}
        }
        Ok(())
    }

    fn add_all(&mut self, schemas: &[Value]) -> Result<Vec<RuleId>, String> {
        schemas.iter().map(|schema| self.add(schema)).collect()
    }

    fn follow(&mut self, reference: &str) -> Result<RuleId, String> {
        if let Some(id) = self.references.get(reference) {
            return Ok(*id);
        }
        let target = super::resolve(self.root, reference)
            .ok_or_else(|| format!("`$ref` `{reference}` is not inside the schema"))?;
        self.references.insert(reference.to_owned(), self.rules.len());
        self.add(target)
    }
}

fn regex(pattern: &str) -> Result<Regex, String> {
    Regex::new(pattern)
        .map_err(|error| format!("the pattern `{pattern}` cannot be enforced: {error}"))
}

fn width(format: &str) -> Option<Vec<Bound>> {
    let (min, max): (Number, Number) = match format {
        "int32" => (i32::MIN.into(), i32::MAX.into()),
        "int64" => (i64::MIN.into(), i64::MAX.into()),
        "int" => (isize::MIN.into(), isize::MAX.into()),
        "uint32" => (0.into(), u32::MAX.into()),
        "uint64" => (0.into(), u64::MAX.into()),
        "uint" => (0.into(), usize::MAX.into()),
        // The shortest spelling of `f32::MAX` lies a little above it.
        "float" => (Number::from_f64(-3.402_823_5e38)?, Number::from_f64(3.402_823_5e38)?),
        "int8" | "int16" | "int128" | "uint8" | "uint16" | "uint128" | "double" => {
            return Some(Vec::new());
        }
        _ => return None,
    };
    Some(vec![
        Bound { limit: min, is_upper: false, is_exclusive: false },
        Bound { limit: max, is_upper: true, is_exclusive: false },
    ])
}
