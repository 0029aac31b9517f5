//! What a model meant by a value of the wrong type, where it can mean only one thing.

use serde_json::Value;

use super::rules::{RuleId, Rules};
use super::types::Types;
use crate::json::whole_float;

/// Formats in which `""` or `"null"` can be a real value.
const FREE_FORMATS: [&str; 5] =
    ["password", "regex", "json-pointer", "uri-reference", "iri-reference"];

/// `value` as another of `types`.
pub(super) fn reinterpret(value: &Value, types: Types) -> Option<Value> {
    let meant = match value {
        Value::String(text) => {
            serde_json::from_str::<Value>(text).ok().filter(|parsed| !parsed.is_string())?
        }
        // Not floats: `1.10` has lost its zero by now.
        Value::Number(number) if !number.is_f64() => number.to_string().into(),
        Value::Number(_) => whole_float(value)?.into(),
        _ => return None,
    };
    match types.has(Types::of(&meant)) {
        true => Some(meant),
        false => whole_float(&meant).filter(|_| types.has(Types::INTEGER)).map(Value::from),
    }
}

impl Rules {
    /// Whether a model sent `value` for an optional member to say "nothing".
    pub(super) fn means_absent(&self, id: RuleId, value: &Value) -> bool {
        match value {
            Value::Null => !self.fits(id, value),
            Value::String(text) => {
                matches!(text.as_str(), "" | "null") && !self.takes_text(id, value, text)
            }
            _ => false,
        }
    }

    fn takes_text(&self, id: RuleId, value: &Value, text: &str) -> bool {
        let rule = &self.0[id];
        rule.types().has(Types::STRING)
            && rule.format.as_deref().is_none_or(|format| FREE_FORMATS.contains(&format))
            && rule.values.as_ref().is_none_or(|values| values.contains(value))
            && rule.pattern.as_ref().is_none_or(|pattern| pattern.is_match(text))
            && rule.conjuncts().all(|inner| self.takes_text(inner, value, text))
            && rule.unions.iter().all(|union| {
                union.branches.iter().any(|branch| self.takes_text(*branch, value, text))
            })
    }
}
