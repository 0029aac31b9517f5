//! Refusals worded so that a model can mend its call in one try.

use std::fmt::{self, Write};

use serde_json::Value;

use super::rules::{Bound, RuleId, Rules, Size};
use super::types::Types;
use crate::json::{excerpt, shorten};

const MOST_PROBLEMS: usize = 20;
const MOST_CHOICES: usize = 50;

/// Where a value is, as a chain of stack frames, so that a sound value costs no allocation.
#[derive(Clone, Copy)]
pub(super) enum Path<'a> {
    Root,
    Member(&'a Path<'a>, &'a str),
    Element(&'a Path<'a>, usize),
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root => Ok(()),
            Self::Member(Self::Root, name) => formatter.write_str(&shorten(name)),
            Self::Member(parent, name) => write!(formatter, "{parent}.{}", shorten(name)),
            Self::Element(parent, index) => write!(formatter, "{parent}[{index}]"),
        }
    }
}

/// What is wrong with a value: a path and a complaint each.
#[derive(Clone, Default)]
pub(crate) struct Problems(Vec<(String, String)>);

impl Problems {
    /// Keeps the first complaint about a path, since later ones follow from it.
    pub(crate) fn add(&mut self, path: String, complaint: String) {
        if !self.is_full() && !self.0.iter().any(|(known, _)| *known == path && !path.is_empty()) {
            self.0.push((path, complaint));
        }
    }

    pub(super) fn append(&mut self, other: Self) {
        for (path, complaint) in other.0 {
            self.add(path, complaint);
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn is_full(&self) -> bool {
        self.0.len() > MOST_PROBLEMS
    }

    /// Whether any problem lies at or below this top-level member.
    pub(crate) fn concern(&self, name: &str) -> bool {
        self.0
            .iter()
            .filter_map(|(path, _)| path.strip_prefix(name))
            .any(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (path, complaint) in self.0.iter().take(MOST_PROBLEMS) {
            match path.is_empty() {
                true => write!(formatter, "\n- {complaint}")?,
                false => write!(formatter, "\n- `{path}`: {complaint}")?,
            }
        }
        if self.is_full() {
            formatter.write_str("\n- and more")?;
        }
        Ok(())
    }
}

/// The candidate most like `given`, and how alike they are, from 0 to 1.
pub(crate) fn nearest<'a>(given: &str, candidates: &[&'a str]) -> Option<(&'a str, f64)> {
    let plain = |name: &str| {
        name.chars()
            .take(128)
            .filter(|c| !matches!(c, '_' | '-' | '.'))
            .flat_map(char::to_lowercase)
            .collect::<String>()
    };
    let given = plain(given);
    let scored = candidates
        .iter()
        .rev()
        .map(|candidate| (*candidate, strsim::jaro_winkler(&given, &plain(candidate))));
    scored.max_by(|a, b| a.1.total_cmp(&b.1))
}

pub(super) fn unknown_name(given: &str, known: &[&str]) -> String {
    match nearest(given, known) {
        Some((name, likeness)) if likeness > 0.75 => {
            format!("unknown name; did you mean `{name}`?")
        }
        Some(_) => format!(
            "unknown name; the names are {}",
            list(known.iter().map(|name| format!("`{name}`")).collect())
        ),
        None => "unknown name".into(),
    }
}

pub(super) fn one_of(values: &[Value]) -> String {
    let words: Vec<_> = values
        .iter()
        .filter(|value| !value.is_null() || values.len() == 1)
        .map(Value::to_string)
        .collect();
    if words.len() == 1 { list(words) } else { format!("one of {}", list(words)) }
}

fn list(mut words: Vec<String>) -> String {
    if words.len() > MOST_CHOICES {
        let more = format!("and {} more", words.len() - MOST_CHOICES);
        words.truncate(MOST_CHOICES);
        words.push(more);
    }
    words.join(", ")
}

impl Rules {
    pub(super) fn mismatch(&self, id: RuleId, value: &Value) -> String {
        let rule = &self.0[id];
        let size = match value {
            Value::String(text) if rule.characters.is_set() => {
                format!(" (length {})", text.chars().count())
            }
            Value::Array(items) if rule.length.is_set() => format!(" (length {})", items.len()),
            _ => String::new(),
        };
        let is_large = value.as_f64().is_some_and(|number| number.abs() > f64::from(i32::MAX));
        format!("expected {}, got {}{size}", self.expectation(id, is_large), excerpt(value))
    }

    /// What a rule wants. The Rust type's own range is noise unless `with_width`.
    pub(super) fn expectation(&self, id: RuleId, with_width: bool) -> String {
        let rule = &self.0[id];
        if let Some(values) = &rule.values {
            return one_of(values);
        }
        let mut words = match (rule.reference, rule.unions.first()) {
            (Some(target), _) => self.expectation(target, with_width),
            (None, Some(union)) => self.alternatives(&union.branches, with_width),
            (None, None) => rule.types().describe(),
        };
        let mut limits = Vec::new();
        for is_upper in [false, true] {
            let side = |bound: &&Bound| bound.is_upper == is_upper;
            let stated = rule.bounds.iter().find(side);
            if let Some(bound) = stated.or(rule.width.iter().find(side).filter(|_| with_width)) {
                let relation = [["at least", "above"], ["at most", "below"]][usize::from(is_upper)]
                    [usize::from(bound.is_exclusive)];
                limits.push(format!("{relation} {}", bound.limit));
            }
        }
        limits.extend(rule.multiple_of.iter().map(|step| format!("a multiple of {step}")));
        limits.extend(size(rule.characters, "characters"));
        limits.extend(size(rule.length, "items"));
        limits.extend(size(rule.member_count, "members"));
        limits.extend(rule.is_unique.then(|| "no item twice".to_owned()));
        limits.extend(rule.format.iter().map(|format| format!("format {format}")));
        limits.extend(rule.pattern.iter().map(|pattern| format!("matching `{pattern}`")));
        limits.extend(rule.description.clone());
        limits.extend(rule.not.map(|not| format!("not {}", self.expectation(not, false))));
        limits.extend(
            rule.contains.map(|(item, _)| format!("containing {}", self.expectation(item, false))),
        );
        if !rule.required.is_empty() {
            limits.push(format!("with `{}`", rule.required.join("`, `")));
        }
        if !limits.is_empty() {
            let _ = write!(words, " ({})", limits.join(", "));
        }
        words
    }

    fn alternatives(&self, branches: &[RuleId], with_width: bool) -> String {
        let (mut values, mut words) = (Vec::new(), Vec::new());
        for &branch in branches {
            match &self.0[branch].values {
                Some(allowed) => values.extend_from_slice(allowed),
                None if self.0[branch].types() == Types::NULL => {}
                None => words.push(self.expectation(branch, with_width)),
            }
        }
        if let Some((tag, allowed)) = self.tag(branches) {
            return format!("an object whose `{tag}` is {}", one_of(&allowed));
        }
        if !values.is_empty() {
            words.insert(0, one_of(&values));
        }
        words.dedup();
        words.join(" or ")
    }
}

fn size(size: Size, unit: &str) -> Option<String> {
    match (size.min, size.max) {
        (0, None) => None,
        (0, Some(max)) => Some(format!("at most {max} {unit}")),
        (min, None) => Some(format!("at least {min} {unit}")),
        (min, Some(max)) if min == max => Some(format!("exactly {min} {unit}")),
        (min, Some(max)) => Some(format!("{min} to {max} {unit}")),
    }
}
