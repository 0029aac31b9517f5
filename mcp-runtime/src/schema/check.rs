//! One walk over a value that repairs it and finds all that is wrong with it.

use std::cmp::Ordering;
use std::collections::HashSet;

use serde_json::{Number, Value};

use super::problem::{Path, Problems, unknown_name};
use super::repair::reinterpret;
use super::rules::{Bound, Rule, RuleId, Rules};
use super::types::Types;
use crate::Limits;
use crate::json::{Object, canonical};

/// What becomes of a member that the schema does not name.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unknown {
    Refuse,
    Ignore,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    /// Mends what has one meaning.
    Repair,
    /// Asks whether `Repair` would accept the value untouched.
    Unchanged,
    /// JSON Schema to the letter.
    Standard,
}

pub(super) struct Walk<'a> {
    pub(super) rules: &'a Rules,
    pub(super) mode: Mode,
    /// `None` where a rule sees only part of an object's schema, and so cannot tell.
    pub(super) unknown: Option<Unknown>,
    /// `None` in a trial, which wants only yes or no.
    pub(super) problems: Option<Problems>,
    pub(super) failed: bool,
    pub(super) repaired: bool,
    pub(super) depth: usize,
    /// Steps left for trying the branches of unions, which could otherwise take exponential time.
    pub(super) fuel: Option<usize>,
}

impl Rules {
    /// Repairs `value` in place and returns what is still wrong.
    pub(crate) fn repair(&self, value: &mut Value, unknown: Unknown) -> Problems {
        let walk = self.walk(value, Mode::Repair, Some(unknown));
        // A repair for one keyword may have broken another that was already checked.
        if walk.repaired && !walk.failed {
            self.validate(value)
        } else {
            walk.problems.unwrap_or_default()
        }
    }

    /// Returns what is wrong with `value`, which is left as it is.
    pub(crate) fn validate(&self, value: &mut Value) -> Problems {
        self.walk(value, Mode::Standard, None).problems.unwrap_or_default()
    }

    fn walk(&self, value: &mut Value, mode: Mode, unknown: Option<Unknown>) -> Walk<'_> {
        let problems = Some(Problems::default());
        let mut walk = Walk {
            rules: self,
            mode,
            unknown,
            problems,
            failed: false,
            repaired: false,
            depth: 0,
            fuel: None,
        };
        walk.check(0, value, &Path::Root);
        walk
    }
}

impl Walk<'_> {
    pub(super) fn fail(&mut self, path: &Path, complaint: &dyn Fn() -> String) {
        self.failed = true;
        if let Some(problems) = self.problems.as_mut().filter(|problems| !problems.is_full()) {
            problems.add(path.to_string(), complaint());
        }
    }

    fn is_settled(&self) -> bool {
        self.problems.as_ref().map_or(self.failed, Problems::is_full)
            || self.failed && self.fuel == Some(0)
    }

    pub(super) fn check(&mut self, id: RuleId, value: &mut Value, path: &Path) {
        // JSON inside strings, once parsed, can nest deeper than the message did.
        if self.depth > Limits::MAX_NESTING {
            return self.fail(path, &|| "nested too deeply".into());
        }
        self.depth += 1;
        let mut applied = Vec::new();
        self.apply(id, value, path, &mut applied);
        if let (Value::Object(object), Some(_)) = (value, self.unknown)
            && applied.iter().any(|id| !self.rules.0[*id].properties.is_empty())
        {
            self.reject_unknown(object, path, &applied);
        }
        self.depth -= 1;
    }

    /// Applies one rule, and notes in `applied` each rule that may name an object's members.
    pub(super) fn apply(
        &mut self,
        id: RuleId,
        value: &mut Value,
        path: &Path,
        applied: &mut Vec<RuleId>,
    ) {
        let (rules, rule) = (self.rules, &self.rules.0[id]);
        self.fuel = self.fuel.map(|fuel| fuel.saturating_sub(1));
        if self.fuel == Some(0) {
            return self
                .fail(path, &|| "fits too many of the schema's alternatives to be checked".into());
        }
        if !self.conform(rule.types(), value) {
            return self.fail(path, &|| rules.mismatch(id, value));
        }
        let first = applied.len();
        match value {
            Value::Object(object) => {
                applied.push(id);
                self.members(id, object, path);
            }
            Value::Array(items) => self.elements(rule, items, path),
            _ => {}
        }
        self.combine(id, value, path, applied);
        if let (Value::Object(object), Some(rest)) = (&mut *value, rule.unevaluated) {
            self.rest(rest, object, path, &applied[first..], Some(id));
        }
        if !self.is_settled() && !within_limits(rule, value) {
            self.fail(path, &|| rules.mismatch(id, value));
        }
    }

    /// Whether `value` is, or has been made, one of `types`.
    fn conform(&mut self, types: Types, value: &mut Value) -> bool {
        match self.mode {
            _ if types.has(Types::of(value)) => true,
            Mode::Standard => types.admit(value),
            Mode::Unchanged => false,
            Mode::Repair => reinterpret(value, types)
                .map(|meant| (*value, self.repaired) = (meant, true))
                .is_some(),
        }
    }

    fn combine(&mut self, id: RuleId, value: &mut Value, path: &Path, applied: &mut Vec<RuleId>) {
        let (rules, rule) = (self.rules, &self.rules.0[id]);
        if self.is_settled() {
            return;
        }
        if let Some(target) = rule.reference {
            self.apply(target, value, path, applied);
        }
        for union in &rule.unions {
            self.choose(id, union, value, path, applied);
        }
        let mut partial = rule.all.clone();
        partial.extend(
            rule.dependent.iter().filter(|(name, _)| value.get(name).is_some()).map(|(_, id)| id),
        );
        if let [Some(test), then, otherwise] = rule.condition {
            let holds = self.passes(test, value, Mode::Standard, applied);
            partial.extend(if holds { then } else { otherwise });
        }
        for inner in partial {
            let unknown = self.unknown.take();
            self.apply(inner, value, path, applied);
            self.unknown = unknown;
        }
        if rule.not.is_some_and(|not| self.passes(not, value, Mode::Standard, &mut Vec::new())) {
            self.fail(path, &|| rules.mismatch(id, value));
        }
    }

    fn elements(&mut self, rule: &Rule, items: &mut [Value], path: &Path) {
        for (index, item) in items.iter_mut().enumerate() {
            match rule.prefix.get(index).copied().or(rule.items) {
                Some(id) if !self.is_settled() => self.check(id, item, &Path::Element(path, index)),
                _ => break,
            }
        }
        if let Some((id, size)) = rule.contains {
            let mut count = 0;
            for item in items {
                count += usize::from(self.passes(id, item, Mode::Standard, &mut Vec::new()));
            }
            if !size.admits(count) {
                let rules = self.rules;
                self.fail(path, &|| {
                    format!(
                        "the wrong number of items ({count}) are {}",
                        rules.expectation(id, false)
                    )
                });
            }
        }
    }

    fn members(&mut self, id: RuleId, object: &mut Object, path: &Path) {
        let (rules, rule) = (self.rules, &self.rules.0[id]);
        for name in rule.required.iter().filter(|name| !object.contains_key(*name)) {
            self.fail(&Path::Member(path, name), &|| match rule.property(name) {
                Some(id) => format!("missing; expected {}", rules.expectation(id, false)),
                None => "missing".into(),
            });
        }
        let mut absent = Vec::new();
        for (name, member) in object.iter_mut() {
            if self.is_settled() {
                return;
            }
            let path = Path::Member(path, name);
            if let Some(id) = rule.property(name) {
                if self.mode == Mode::Standard
                    || !rules.means_absent(id, member)
                    || rule.required.contains(name)
                {
                    self.check(id, member, &path);
                } else if self.mode == Mode::Repair {
                    absent.push(name.clone());
                } else {
                    self.failed = true;
                }
            }
            for (_, id) in rule.patterned.iter().filter(|(pattern, _)| pattern.is_match(name)) {
                self.check(*id, member, &path);
            }
            if let Some(id) = rule.names.filter(|id| {
                !self.passes(*id, &mut name.as_str().into(), Mode::Standard, &mut Vec::new())
            }) {
                self.fail(&path, &|| format!("the name must be {}", rules.expectation(id, false)));
            }
        }
        for name in absent {
            object.shift_remove(&name);
            self.repaired = true;
        }
        if let Some(rest) = rule.additional {
            self.rest(rest, object, path, &[id], Some(id));
        }
    }

    /// Checks the members that none of `applied` covers against the rule `rest`, which is `owner`'s.
    fn rest(
        &mut self,
        rest: RuleId,
        object: &mut Object,
        path: &Path,
        applied: &[RuleId],
        owner: Option<RuleId>,
    ) {
        let rules = self.rules;
        if rules.0[rest].types() == Types::NONE {
            return self.reject(object, path, applied, owner);
        }
        for (name, member) in object.iter_mut() {
            if !self.is_settled() && !rules.covers(applied, owner, name) {
                self.check(rest, member, &Path::Member(path, name));
            }
        }
    }

    /// serde would drop a misspelt member silently, which gives a plausible wrong answer.
    fn reject_unknown(&mut self, object: &mut Object, path: &Path, applied: &[RuleId]) {
        if self.unknown == Some(Unknown::Refuse) || self.mode == Mode::Repair {
            self.reject(object, path, applied, None);
        }
    }

    fn reject(
        &mut self,
        object: &mut Object,
        path: &Path,
        applied: &[RuleId],
        owner: Option<RuleId>,
    ) {
        let rules = self.rules;
        if object.keys().all(|name| rules.covers(applied, owner, name)) {
            return;
        }
        let known: Vec<_> = applied
            .iter()
            .flat_map(|id| &rules.0[*id].properties)
            .map(|(name, _)| name.as_str())
            .collect();
        let pattern = applied.iter().find_map(|id| rules.0[*id].patterned.first());
        // A map's entry with a bad key is data, so it is never dropped.
        if self.mode == Mode::Repair && self.unknown == Some(Unknown::Ignore) && pattern.is_none() {
            object.retain(|name, _| rules.covers(applied, owner, name));
            self.repaired = true;
        }
        for name in object.keys().filter(|name| !rules.covers(applied, owner, name)) {
            self.fail(&Path::Member(path, name), &|| match pattern {
                Some((pattern, _)) => format!("the name must match `{pattern}`"),
                None => unknown_name(name, &known),
            });
        }
    }
}

impl Rules {
    /// Whether one of `applied` speaks for the member `name`, leaving aside `owner`'s catch-all.
    fn covers(&self, applied: &[RuleId], owner: Option<RuleId>, name: &str) -> bool {
        applied.iter().any(|&id| {
            let rule = &self.0[id];
            rule.property(name).is_some()
                || rule.required.iter().any(|required| required == name) && owner.is_none()
                || rule.patterned.iter().any(|(pattern, _)| pattern.is_match(name))
                || rule.additional.or(rule.unevaluated).is_some() && Some(id) != owner
        })
    }
}

pub(super) fn is_among(value: &Value, allowed: &[Value]) -> bool {
    allowed.iter().any(|other| match (value, other) {
        (Value::Number(a), Value::Number(b)) => compare(a, b).is_eq(),
        (Value::Array(_), Value::Array(_)) | (Value::Object(_), Value::Object(_)) => {
            canonical(value) == canonical(other)
        }
        _ => value == other,
    })
}

fn within_limits(rule: &Rule, value: &Value) -> bool {
    rule.values.as_ref().is_none_or(|allowed| is_among(value, allowed))
        && match value {
            Value::Number(number) => {
                rule.bounds.iter().chain(&rule.width).all(|bound| bound.admits(number))
                    && rule.multiple_of.as_ref().is_none_or(|step| is_multiple(number, step))
            }
            Value::String(text) => {
                (!rule.characters.is_set() || rule.characters.admits(text.chars().count()))
                    && rule.pattern.as_ref().is_none_or(|pattern| pattern.is_match(text))
            }
            Value::Array(items) => {
                rule.length.admits(items.len())
                    && (!rule.is_unique
                        || items.iter().map(canonical).collect::<HashSet<_>>().len() == items.len())
            }
            Value::Object(object) => rule.member_count.admits(object.len()),
            _ => true,
        }
}

impl Bound {
    fn admits(&self, number: &Number) -> bool {
        match compare(number, &self.limit) {
            Ordering::Equal => !self.is_exclusive,
            order => order.is_lt() == self.is_upper,
        }
    }
}

/// Exact for 64-bit integers, which floats would round.
fn compare(a: &Number, b: &Number) -> Ordering {
    let float = |number: &Number| number.as_f64().unwrap_or_default();
    let whole = |number: &Number| number.as_i128().unwrap_or_else(|| float(number) as i128);
    whole(a).cmp(&whole(b)).then_with(|| float(a).partial_cmp(&float(b)).unwrap_or(Ordering::Equal))
}

fn is_multiple(number: &Number, step: &Number) -> bool {
    if let (Some(number), Some(step)) = (number.as_i128(), step.as_i128()) {
        return number.checked_rem(step) == Some(0);
    }
    // In binary, 0.3 / 0.1 is not quite 3.
    let times = number.as_f64().unwrap_or_default() / step.as_f64().unwrap_or_default();
    (times - times.round()).abs() <= 4.0 * f64::EPSILON * times.abs()
}
