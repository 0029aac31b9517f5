//! Finds the branch of an `anyOf` or `oneOf` that a value is meant for.
//!
//! A glance at types, tags and required names settles `Option` and tagged enums, so their cost is
//! linear and their errors speak of one variant. Only untagged enums need trials.

use serde_json::Value;

use super::check::{Mode, Walk, is_among};
use super::problem::{Path, Problems, one_of};
use super::repair::reinterpret;
use super::rules::{RuleId, Rules, Union};
use super::types::Types;
use crate::json::{elements, excerpt, members};

/// Steps of trials for each part of a value: room for a repair at every level of nesting.
const FUEL_PER_PART: usize = 1024;

impl Rules {
    /// False only if `value`, as it stands, cannot pass the rule.
    pub(super) fn fits(&self, id: RuleId, value: &Value) -> bool {
        let rule = &self.0[id];
        let tag_fits = |(name, id): &(String, RuleId)| match (&self.0[*id].values, value.get(name))
        {
            (Some(allowed), Some(tag)) => is_among(tag, allowed),
            _ => true,
        };
        rule.types().admit(value)
            && rule.values.as_ref().is_none_or(|allowed| is_among(value, allowed))
            && (!value.is_object()
                || rule.required.iter().all(|name| value.get(name).is_some())
                    && rule.properties.iter().all(tag_fits))
            && rule.reference.iter().chain(&rule.all).all(|inner| self.fits(*inner, value))
            && rule
                .unions
                .iter()
                .all(|union| union.branches.iter().any(|branch| self.fits(*branch, value)))
    }

    fn types(&self, id: RuleId) -> Types {
        let rule = &self.0[id];
        let types = rule
            .reference
            .iter()
            .chain(&rule.all)
            .fold(rule.types(), |types, inner| types.and(self.types(*inner)));
        rule.unions.iter().fold(types, |types, union| types.and(self.types_of_any(&union.branches)))
    }

    fn types_of_any(&self, branches: &[RuleId]) -> Types {
        branches.iter().fold(Types::NONE, |types, branch| types.or(self.types(*branch)))
    }

    /// The member whose value tells these branches apart, and its value in each.
    pub(super) fn tag(&self, branches: &[RuleId]) -> Option<(&str, Vec<Value>)> {
        self.0[*branches.first()?].properties.iter().find_map(|(name, _)| {
            let mut tags = Vec::new();
            for branch in branches {
                match self.0[self.0[*branch].property(name)?].values.as_deref()? {
                    [tag] if !tags.contains(tag) => tags.push(tag.clone()),
                    _ => return None,
                }
            }
            Some((name.as_str(), tags))
        })
    }
}

impl<'a> Walk<'a> {
    pub(super) fn choose(
        &mut self,
        owner: RuleId,
        union: &Union,
        value: &mut Value,
        path: &Path,
        applied: &mut Vec<RuleId>,
    ) {
        let rules = self.rules;
        let select = |keep: &dyn Fn(RuleId) -> bool| {
            union.branches.iter().copied().filter(|id| keep(*id)).collect::<Vec<_>>()
        };
        let mut candidates = select(&|id| rules.fits(id, value));
        if candidates.is_empty()
            && self.mode == Mode::Repair
            && let Some(meant) = reinterpret(value, rules.types_of_any(&union.branches))
        {
            (*value, self.repaired) = (meant, true);
            candidates = select(&|id| rules.fits(id, value));
        }
        if candidates.is_empty() && (value.is_object() || value.is_array()) {
            candidates = select(&|id| rules.types(id).admit(value));
            if let Some((tag, tags)) = rules.tag(&candidates) {
                let Some(index) = tags.iter().position(|known| *known == value[tag]) else {
                    applied.extend(candidates);
                    return self.fail(&Path::Member(path, tag), &|| match value.get(tag) {
                        Some(given) => {
                            format!("expected {}, got {}", one_of(&tags), excerpt(given))
                        }
                        None => format!("missing; expected {}", one_of(&tags)),
                    });
                };
                candidates = vec![candidates[index]];
            }
        }
        match candidates[..] {
            [] => self.fail(path, &|| rules.mismatch(owner, value)),
            [only] => self.apply(only, value, path, applied),
            _ => {
                let outer = self.fuel;
                self.fuel =
                    outer.or_else(|| Some(FUEL_PER_PART * (union.branches.len() + parts(value))));
                self.try_each(owner, &candidates, union.is_exclusive, value, path, applied);
                self.fuel = outer.and(self.fuel);
            }
        }
    }

    fn try_each(
        &mut self,
        owner: RuleId,
        candidates: &[RuleId],
        is_exclusive: bool,
        value: &mut Value,
        path: &Path,
        applied: &mut Vec<RuleId>,
    ) {
        let rules = self.rules;
        let mode = if self.mode == Mode::Repair { Mode::Unchanged } else { self.mode };
        let mut passed = 0;
        for &id in candidates {
            // Every passing branch names members, but nothing else needs more than one.
            if passed == 0 || is_exclusive || value.is_object() {
                passed += usize::from(self.passes(id, value, mode, applied));
            }
        }
        if passed > 1 && is_exclusive {
            self.fail(path, &|| format!("{} fits more than one alternative", excerpt(value)));
        } else if passed == 0
            && !(self.mode == Mode::Repair && self.repair_one(candidates, value, path, applied))
        {
            applied.extend(candidates);
            self.fail(path, &|| rules.mismatch(owner, value));
        }
    }

    /// Repairs for each branch in turn. Takes the result if all that succeed agree, or else
    /// reports the branch that came closest. False if neither is clear.
    fn repair_one(
        &mut self,
        candidates: &[RuleId],
        value: &mut Value,
        path: &Path,
        applied: &mut Vec<RuleId>,
    ) -> bool {
        let mut best: Option<(Problems, Value, Vec<RuleId>)> = None;
        let mut is_tied = false;
        for &id in candidates {
            if self.fuel == Some(0) {
                return false;
            }
            self.fuel = self.fuel.map(|fuel| fuel.saturating_sub(parts(value)));
            let (mut copy, mut named) = (value.clone(), Vec::new());
            let mut trial = self.trial(Mode::Repair, Some(Problems::default()));
            trial.apply(id, &mut copy, path, &mut named);
            self.fuel = trial.fuel;
            let problems = trial.problems.unwrap_or_default();
            match &best {
                Some((fewest, ..)) if fewest.len() < problems.len() => {}
                Some((fewest, meant, _)) if fewest.len() == problems.len() => {
                    is_tied |= !problems.is_empty() || *meant != copy;
                    applied.extend(named);
                }
                _ => (best, is_tied) = (Some((problems, copy, named)), false),
            }
        }
        let Some((problems, meant, named)) = best.filter(|_| !is_tied) else { return false };
        self.failed |= !problems.is_empty();
        if let Some(own) = &mut self.problems {
            own.append(problems);
        }
        (*value, self.repaired) = (meant, true);
        applied.extend(named);
        true
    }

    /// Whether `value` passes a rule, with nothing reported.
    pub(super) fn passes(
        &mut self,
        id: RuleId,
        value: &mut Value,
        mode: Mode,
        applied: &mut Vec<RuleId>,
    ) -> bool {
        let before = applied.len();
        let mut trial = self.trial(mode, None);
        trial.apply(id, value, &Path::Root, applied);
        self.fuel = trial.fuel;
        if trial.failed {
            applied.truncate(before);
        }
        !trial.failed
    }

    fn trial(&self, mode: Mode, problems: Option<Problems>) -> Walk<'a> {
        let unknown = self.unknown.filter(|_| mode != Mode::Standard);
        Walk { mode, unknown, problems, failed: false, repaired: false, ..*self }
    }
}

/// A measure of the work that copying or checking `value` takes. Strings may hold JSON.
fn parts(value: &Value) -> usize {
    let inner = members(value).map(|(_, member)| member).chain(elements(value));
    1 + value.as_str().map_or(0, |text| text.len() / 64) + inner.map(parts).sum::<usize>()
}
