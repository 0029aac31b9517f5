//! Holds a call's arguments to their schema, after repairing what can be repaired.

use std::cell::Cell;

use serde_json::{Value, json};

use super::entry::{Fields, Handler};
use super::registered::Registered;
use crate::call::{Arguments, Cause, Failure};
use crate::hosts::{DUMMY_ARGUMENT, Quirks};
use crate::json::{self, Writer, members, shorten, unquote};
use crate::memory::{NoRoom, Reservation};
use crate::schema::{Findings, Problems, Repair, Source, UnknownNames};
use crate::wire::{Kind, RawObject, RpcError, SentArguments};

/// Arguments this short take little memory in any form, so nothing is worked out for them.
const SHORT_TEXT: usize = 1024;
/// A function's own types take no more than about a third of what a tree would.
const TREE_TO_TYPED: usize = 3;
/// What a typical field takes in a struct, whether or not it was sent.
const FIELD_BYTES: usize = size_of::<String>();
/// In a call that is refused already, a longer argument is not read just to find more faults.
const LONGEST_ARGUMENT_TO_DIAGNOSE: usize = 64 << 10;

/// What one call's arguments are repaired with.
struct RepairContext<'a> {
    unknown: UnknownNames,
    quirks: &'a Quirks,
    memory: &'a Reservation,
    /// Once one step of a repair gets no memory, the whole call is refused.
    refusal: Cell<Option<NoRoom>>,
}

impl RepairContext<'_> {
    fn make_room(&self, bytes: usize) -> bool {
        if self.refusal.get().is_none() {
            self.refusal.set(self.memory.grow(bytes).err());
        }
        self.refusal.get().is_none()
    }

    fn check_room(&self) -> Result<(), NoRoom> {
        match self.refusal.get() {
            Some(refusal) => Err(refusal),
            None => Ok(()),
        }
    }
}

/// Also gives the problem of a name that is there twice, which the tree no longer shows.
fn make_tree(text: &RawObject, memory: &Reservation) -> Result<(Value, Problems), RpcError> {
    memory.grow(text.tree_bytes())?;
    let mut problems = Problems::default();
    if let Some(name) = text.repeated_name() {
        problems.add(String::new(), format!("`{}` is given twice; give it once", shorten(&name)));
    }
    Ok((text.to_tree()?, problems))
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

impl Registered {
    /// Makes what a client sent into what the function takes, as far as that can be done. What
    /// cannot is noted in the result, and is refused only after middleware has seen the call.
    pub(crate) fn accept(
        &self,
        mut sent: SentArguments,
        unknown: UnknownNames,
        quirks: &Quirks,
        memory: &Reservation,
    ) -> Result<Arguments, RpcError> {
        for name in quirks.added_arguments {
            if !self.input_rules().declares(name) {
                sent.remove(name);
            }
        }
        if self.takes_no_arguments()
            && !matches!(&sent, SentArguments::Text(text) if text.is_empty())
        {
            let problems = self.unsafe_to_ignore(sent, unknown);
            if !problems.is_empty() {
                return Ok(Arguments::of_tree(json!({}), problems));
            }
            sent = SentArguments::default();
        }

        let context = RepairContext { unknown, quirks, memory, refusal: Cell::new(None) };
        let held_before = memory.bytes();
        let sent_bytes = sent.bytes();
        let (text, problems) = match sent {
            SentArguments::Text(text) if self.source == Source::Generated => {
                self.repair_text(text, &context)?
            }
            sent => {
                let (tree, problems) = self.repair_sent(sent, &context)?;
                if self.source == Source::Handwritten || !tree.is_object() {
                    return self.keep_tree(tree, problems, memory);
                }
                (RawObject::of(&tree), problems)
            }
        };
        // The trees are gone, and what is left of the repair is text.
        memory.shrink_to(held_before + text.bytes().saturating_sub(sent_bytes));
        if problems.is_empty() {
            self.make_room_for_parameters(&text, memory)?;
        }
        Ok(self.for_parameters(text, problems))
    }

    /// Only the arguments that the scan has doubts about become a tree, and most calls have none.
    fn repair_text(
        &self,
        mut text: RawObject,
        context: &RepairContext,
    ) -> Result<(RawObject, Problems), RpcError> {
        let rules = self.input_rules();
        let may_be_rounded = context.quirks.rounds_numbers
            && text.iter().any(|(_, json)| json::has_large_number(json));
        let scanned = if may_be_rounded {
            Err(Findings::default())
        } else {
            rules.scan_arguments(&mut text.iter())
        };
        let Some(Findings { sound: mut already_checked, long_lists }) = scanned.err() else {
            return Ok((text, Problems::default()));
        };

        let make_room = |bytes| context.make_room(bytes);
        let settings =
            Repair { unknown: context.unknown, already_checked: &[], make_room: &make_room };
        let mut repaired_lists = Vec::new();
        for (name, list) in long_lists {
            if let Some((json, problems)) = rules.repair_long_list(name, list, &settings) {
                already_checked.push(name);
                repaired_lists.push((name, json, problems));
            }
        }
        context.check_room()?;

        let hidden = text.hide(&already_checked);
        let (mut tree, mut problems) = make_tree(&text, context.memory)?;
        problems.append(self.repair_tree(&mut tree, &already_checked, context)?);
        text.restore(hidden, &tree);
        for (name, json, list_problems) in repaired_lists {
            text.push(name, &json);
            problems.append(list_problems);
        }
        Ok((text, problems))
    }

    fn repair_sent(
        &self,
        sent: SentArguments,
        context: &RepairContext,
    ) -> Result<(Value, Problems), RpcError> {
        let (mut tree, mut problems) = match sent {
            SentArguments::Tree(Value::Null) => (json!({}), Problems::default()),
            SentArguments::Tree(tree) => (tree, Problems::default()),
            SentArguments::Text(text) => make_tree(&text, context.memory)?,
        };
        problems.append(self.repair_tree(&mut tree, &[], context)?);
        Ok((tree, problems))
    }

    /// `already_checked` names the arguments that have been dealt with, and so are not in `tree`.
    fn repair_tree(
        &self,
        tree: &mut Value,
        already_checked: &[&str],
        context: &RepairContext,
    ) -> Result<Problems, NoRoom> {
        let rules = self.input_rules();
        if self.kind == Kind::Prompt {
            context.memory.grow(rules.split_lists_bytes(tree))?;
            rules.split_lists(tree);
        }
        let make_room = |bytes| context.make_room(bytes);
        let settings = Repair { unknown: context.unknown, already_checked, make_room: &make_room };
        let mut problems = rules.find_rounded(tree, context.quirks);
        problems.append(rules.repair_with(tree, &settings));
        context.check_room()?;
        Ok(problems)
    }

    fn keep_tree(
        &self,
        mut tree: Value,
        problems: Problems,
        memory: &Reservation,
    ) -> Result<Arguments, RpcError> {
        if self.source == Source::Handwritten {
            self.input_rules().fill_defaults(&mut tree, memory)?;
            // An async closure is given a copy of its own.
            if matches!(self.handler, Handler::Async(_)) {
                memory.grow(json::copy_bytes(&tree))?;
            }
        }
        Ok(Arguments::of_tree(tree, problems))
    }

    /// Reserves what the function's types will take beyond the text. A string takes no more than that.
    fn make_room_for_parameters(
        &self,
        text: &RawObject,
        memory: &Reservation,
    ) -> Result<(), NoRoom> {
        if text.bytes() <= SHORT_TEXT {
            return Ok(());
        }
        let structures = || text.iter().filter(|(_, json)| json.starts_with(['[', '{']));
        let as_trees: usize = structures().map(|(_, json)| json::rough_tree_bytes(json)).sum();
        // A struct whose fields are left out takes far more than the tree of its JSON.
        let as_structs = match self.input_rules().widest_item() {
            0 => 0,
            fields => {
                let objects: usize = structures().map(|(_, json)| json::count_objects(json)).sum();
                objects.saturating_mul(fields * FIELD_BYTES)
            }
        };
        if self.input_rules().is_read_into_trees() {
            return memory.grow(as_trees.max(as_structs));
        }
        memory.grow((as_trees / TREE_TO_TYPED).max(as_structs))
    }

    /// Some hosts send a dummy argument to a tool that has none, so such a tool ignores them all.
    fn takes_no_arguments(&self) -> bool {
        match self.source {
            Source::Generated => self.parameters.is_empty(),
            Source::Handwritten => {
                let is_closed =
                    self.input["additionalProperties"] == false && self.has_plain_root();
                is_closed && members(&self.input["properties"]).next().is_none()
            }
        }
    }

    /// A model that sends `dry_run` to a destructive tool without parameters must not have it run.
    fn unsafe_to_ignore(&self, mut sent: SentArguments, unknown: UnknownNames) -> Problems {
        let mut problems = Problems::default();
        if unknown == UnknownNames::Ignore || self.hint("destructiveHint") != Some(true) {
            return problems;
        }
        // Some clients send the whole object as a string.
        if let SentArguments::Tree(Value::String(json)) = &sent {
            sent = SentArguments::parse(json);
        }
        sent.remove(DUMMY_ARGUMENT);
        if let Some(name) = sent.first_name() {
            let complaint = "unknown name; this tool takes no arguments";
            problems.add(shorten(&name), complaint.into());
        } else if matches!(&sent, SentArguments::Tree(tree) if !is_empty(tree)) {
            problems.add(String::new(), "this tool takes no arguments".into());
        }
        problems
    }

    /// Fills in the parameters' defaults, and gathers the arguments of each flattened parameter.
    fn for_parameters(&self, mut text: RawObject, problems: Problems) -> Arguments {
        let mut flattened = Vec::new();
        for parameter in &self.parameters {
            if let Some(default) = &parameter.default
                && text.get(parameter.name).is_none_or(|json| json == "null")
            {
                text.push(parameter.name, &default.to_string());
            }
            if let Some(fields) = &parameter.fields {
                flattened.push((parameter.name, self.gather(fields, &text)));
            }
        }
        Arguments::of_text(text, flattened, problems)
    }

    /// The JSON for a flattened parameter: an object of its arguments, or null if it is left out.
    fn gather(&self, fields: &Fields, text: &RawObject) -> String {
        let is_claimed =
            |name: &str| self.parameters.iter().any(|parameter| parameter.has_argument(name));
        let belongs = |name: &str| fields.has(name) || (fields.takes_rest && !is_claimed(name));
        let mut object = Writer::default();
        object.raw("{");
        let mut is_given = false;
        for (quoted, json) in text.iter() {
            if unquote(quoted).is_some_and(|name| belongs(&name)) {
                object.comma().raw(quoted).raw(":").raw(json);
                is_given |= json != "null";
            }
        }
        if fields.is_optional && !is_given {
            return "null".into();
        }
        object.raw("}");
        object.into_string()
    }

    /// The refusal for arguments that have a problem, or that a parameter's type has rejected.
    pub(crate) fn refuse_arguments(&self, arguments: &Arguments, memory: &Reservation) -> Failure {
        self.refusal(&self.all_problems(arguments, memory))
    }

    /// Refuses arguments that the function would not take, without calling it.
    pub(crate) fn check_arguments(
        &self,
        arguments: &Arguments,
        memory: &Reservation,
    ) -> Result<(), Failure> {
        let problems = self.all_problems(arguments, memory);
        if !problems.is_empty() {
            return Err(self.refusal(&problems));
        }
        Ok(())
    }

    /// What the schema has found, and what the parameters' own types reject beyond that.
    fn all_problems(&self, arguments: &Arguments, memory: &Reservation) -> Problems {
        let mut problems = arguments.problems.clone();
        for parameter in &self.parameters {
            // A flattened parameter's arguments are at the root, and not under its name.
            let name = if parameter.fields.is_some() { None } else { Some(parameter.name) };
            // serde gets only what the schema allows, since a misfit can cost it exponential time.
            if problems.is_full() || problems.has_any_within(name.unwrap_or_default()) {
                continue;
            }
            let Some(json) = arguments.parameter(parameter.name) else { continue };
            let is_optional_work =
                !arguments.problems.is_empty() && json.len() > LONGEST_ARGUMENT_TO_DIAGNOSE;
            if is_optional_work || (parameter.takes)(json) {
                continue;
            }
            let held_before = memory.bytes();
            if memory.grow(json::tree_bytes(json)).is_ok() {
                self.input_rules().diagnose(name, json, parameter.diagnose, &mut problems);
            } else {
                let complaint = "has a value that its type refuses, and is too large to find which";
                problems.add(name.unwrap_or_default().to_owned(), complaint.into());
            }
            memory.shrink_to(held_before);
        }
        problems
    }

    fn refusal(&self, problems: &Problems) -> Failure {
        Failure::new(
            Cause::Arguments,
            format!("Invalid arguments for `{}`:{problems}", self.name()),
        )
    }
}
