//! Sums of money.

use std::collections::HashSet;

use mcp_runtime::data;
use regex::Captures;

use super::numerals;
use crate::doc_analyzer::rules::{key, rule};
use crate::doc_analyzer::text::Document;

/// A sum of money.
#[data]
pub struct Amount {
    /// The sum as written.
    pub text: String,
    /// Its value, in whole units of the currency.
    pub value: f64,
    /// The ISO 4217 code; null for a bare "$" or "dollars", which many currencies share.
    pub currency: Option<String>,
}

/// Each different sum, in the order of the text.
pub(super) fn find<'a>(doc: &'a Document) -> impl Iterator<Item = Amount> + 'a {
    let (mut spellings, mut sums) = (HashSet::new(), HashSet::new());
    let [sum, parts, not_money] = ["amount.sum", "amount.parts", "amount.not_money"].map(rule);
    sum.find_iter(&doc.lower).filter_map(move |found| {
        let from_unit = doc.after(doc.lower.floor_char_boundary(found.end() - 1), 9);
        if not_money.is_match(doc.lower(&from_unit)) || !spellings.insert(found.as_str()) {
            return None;
        }
        let parts = parts.captures(found.as_str())?;
        let value = (value(&parts)? * 1e6).round() / 1e6;
        let named = |group| key("currency.names", parts.name(group)?.as_str());
        let currency = match (named("before"), named("after")) {
            // 元 is also the unit of 港币 and 美金, and ¥ the sign of the yen.
            (Some("CNY") | None, Some(code)) | (Some(code), _) => Some(code),
            (None, None) => None,
        };
        (value.is_finite() && sums.insert((value.to_bits(), currency))).then(|| Amount {
            text: doc.plain(&found.range()),
            value,
            currency: currency.map(str::to_owned),
        })
    })
}

fn value(parts: &Captures) -> Option<f64> {
    let part = |name| parts.name(name).map(|found| found.as_str());
    let whole = match (part("words"), part("european")) {
        (Some(words), _) => numerals::english(words)?,
        (_, Some(digits)) => digits.replace('.', "").replace(',', ".").parse().ok()?,
        _ => numerals::chinese(part("number")?)?,
    };
    let fraction = |name| part(name).and_then(numerals::chinese).unwrap_or(0.0);
    let scale = part("scale").and_then(numerals::scale).unwrap_or(1.0);
    Some(whole * scale + fraction("jiao") / 10.0 + fraction("fen") / 100.0)
}
