//! Pairs each saved entry with the one that now takes its requests, and compares the two.

use std::sync::Arc;

use serde_json::{Value, json};

use super::compare::compare;
use super::contract::contract;
use super::flow::Flow;
use super::saved::{Facts, Listing, key_of};
use super::templates::{covers, rename_variables};
use super::unversioned::with_keywords;
use crate::call::Viewer;
use crate::catalog::{Catalog, Registered};
use crate::error::Error;
use crate::json::{Object, elements, members};
use crate::schema::UnknownNames;
use crate::transport::local::LocalClient;
use crate::wire::{List, Target};

/// A line for each change since `earlier` that breaks a caller, or of which there is no telling.
pub(crate) fn breaking_changes(
    client: &LocalClient,
    earlier: &Listing,
) -> Result<Vec<String>, Error> {
    let releases =
        Releases { earlier, current: &Listing::of(client)?, catalog: &client.engine.setup.catalog };
    let mut lines = Vec::new();
    for list in List::ALL {
        for old in earlier.entries(list) {
            let key = key_of(old, list);
            let (kind, changes) = match list {
                List::Tools => ("tool", releases.tool(key, old)),
                List::Resources => ("resource", releases.resource(key, old)),
                List::Templates => ("resource", releases.template(key, old)),
                List::Prompts => ("prompt", releases.prompt(key, old)),
            };
            for change in changes.unwrap_or_else(|| vec!["gone".into()]) {
                lines.push(format!("{kind} `{key}`: {change}"));
            }
        }
    }
    Ok(lines)
}

/// Its methods give the changes to one saved entry, or `None` if that is gone.
struct Releases<'a> {
    earlier: &'a Listing,
    current: &'a Listing,
    catalog: &'a Catalog,
}

/// An entry of today.
struct Current<'a> {
    entry: Arc<Registered>,
    listed: &'a Value,
    facts: Option<&'a Facts>,
}

impl Releases<'_> {
    /// The catalog is asked, because it knows the aliases, and which template a URI falls to.
    fn find(&self, target: Target) -> Option<Current<'_>> {
        let entry = self.catalog.view(&Viewer::OWNER).find(&target).ok()?;
        let list = match target {
            Target::Tool(_) => List::Tools,
            Target::Prompt(_) => List::Prompts,
            Target::Resource(_) if entry.template.is_some() => List::Templates,
            Target::Resource(_) => List::Resources,
        };
        let listed =
            self.current.entries(list).iter().find(|listed| key_of(listed, list) == entry.key())?;
        Some(Current { listed, facts: self.current.facts(list, entry.key()), entry })
    }

    fn tool(&self, name: &str, old: &Value) -> Option<Vec<String>> {
        let new = self.find(Target::Tool(name.into()))?;
        // An earlier listing without facts is compared with what hosts get today.
        let facts = self.earlier.facts(List::Tools, name).zip(new.facts);
        let mut changes = Vec::new();

        for alias in facts.iter().flat_map(|(before, _)| &before.aliases) {
            let found = self.find(Target::Tool(alias.clone()));
            if !found.is_some_and(|found| Arc::ptr_eq(&found.entry, &new.entry)) {
                changes.push(format!("its alias `{alias}` is gone"));
            }
        }
        let (old_input, new_input) = match facts {
            Some((before, now)) => (tool_input(before, old), tool_input(now, new.listed)),
            None => (with_keywords(&old["inputSchema"]), with_keywords(&new.listed["inputSchema"])),
        };
        changes.extend(compare(Flow::Arguments, &old_input, &new_input, new.entry.input_schema()));

        if old.get("outputSchema").is_some() {
            let before = tool_output(facts.map(|(before, _)| before), old);
            let now = tool_output(facts.map(|(_, now)| now), new.listed);
            match new.listed.get("outputSchema") {
                Some(_) => changes.extend(compare(Flow::Result, &before, &now, &Value::Null)),
                None => changes.push("its result is no longer structured".into()),
            }
        }
        if old["annotations"]["readOnlyHint"] == true && !new.entry.is_read_only() {
            changes.push("no longer read-only".into());
        }
        changes.extend(new_demands(facts));
        Some(changes)
    }

    fn prompt(&self, name: &str, old: &Value) -> Option<Vec<String>> {
        let new = self.find(Target::Prompt(name.into()))?;
        let facts = self.earlier.facts(List::Prompts, name).zip(new.facts);
        let (before, now) = match facts {
            Some((before, now)) => (contract(&before.input), contract(&now.input)),
            None => (arguments_as_schema(old), arguments_as_schema(new.listed)),
        };
        let mut changes = compare_texts(before, &now, new.entry.input_schema());
        changes.extend(new_demands(facts));
        Some(changes)
    }

    fn resource(&self, uri: &str, old: &Value) -> Option<Vec<String>> {
        // Hosts find a page through its tool, and its URI changes with its content.
        let is_its_page = |tool: &Value| tool["_meta"]["ui"]["resourceUri"] == uri;
        if self.earlier.entries(List::Tools).iter().any(is_its_page) {
            return Some(Vec::new());
        }
        let new = self.find(Target::Resource(uri.into()))?;
        let mut changes = Vec::new();
        if !takes_uri(&new.entry, uri) {
            let template = new.entry.key();
            changes.push(format!("the template `{template}` matches it, but refuses its values"));
        }
        changes.extend(new_demands(self.earlier.facts(List::Resources, uri).zip(new.facts)));
        changes.extend(changed_mime_type(old, new.listed));
        Some(changes)
    }

    fn template(&self, template: &str, old: &Value) -> Option<Vec<String>> {
        let mut templates = self.current.entries(List::Templates).iter();
        let new = templates.find(|new| covers(key_of(new, List::Templates), template))?;
        let new_template = key_of(new, List::Templates);
        let new_facts = self.current.facts(List::Templates, new_template);
        let facts = self.earlier.facts(List::Templates, template).zip(new_facts);

        let mut changes = Vec::new();
        if let Some((before, now)) = facts {
            let mut old_input = contract(&before.input);
            rename_variables(&mut old_input, template, new_template);
            changes = compare_texts(old_input, &contract(&now.input), &now.input.schema);
        }
        changes.extend(new_demands(facts));
        changes.extend(changed_mime_type(old, new));
        Some(changes)
    }
}

/// Whether the variables of a resource's template, if it has one, take their values from `uri`.
fn takes_uri(resource: &Registered, uri: &str) -> bool {
    let Some(template) = &resource.template else {
        return true;
    };
    let Ok(mut variables) = resource.uri_variables(&template.respell(uri)) else {
        return false;
    };
    resource.input_rules().repair(&mut variables, UnknownNames::Refuse).is_empty()
}

/// What a caller needs beside its arguments, and did not need before.
fn new_demands(facts: Option<(&Facts, &Facts)>) -> Vec<String> {
    let Some((before, now)) = facts else {
        return Vec::new();
    };
    let mut changes = Vec::new();
    for scope in &now.scopes {
        if !before.scopes.contains(scope) {
            changes.push(format!("now needs the scope `{scope}`"));
        }
    }
    if now.needs_consent && !before.needs_consent {
        changes.push("now needs a client that can ask for consent".into());
    }
    if let Some(extension) = &now.required_extension
        && before.required_extension != now.required_extension
    {
        changes.push(format!("now needs a client with the extension `{extension}`"));
    }
    changes
}

/// Compares arguments that are sent as text, whatever their types. So one that now takes any text
/// takes all that it did.
fn compare_texts(mut before: Value, now: &Value, full: &Value) -> Vec<String> {
    for (name, schema) in members(&now["properties"]) {
        let earlier = before.get_mut("properties").and_then(|all| all.get_mut(name));
        if let Some(earlier) = earlier
            && earlier.get("items").is_none()
            && takes_any_text(schema)
        {
            *earlier = schema.clone();
        }
    }
    compare(Flow::Arguments, &before, now, full)
}

fn takes_any_text(schema: &Value) -> bool {
    let is_text = schema["type"] == "string" || schema["type"] == json!(["string", "null"]);
    let sets_no_limit =
        |keyword: &str| matches!(keyword, "type" | "description" | "default" | "examples");
    is_text && members(schema).all(|(keyword, _)| sets_no_limit(keyword))
}

fn tool_input(facts: &Facts, listed: &Value) -> Value {
    let mut input = contract(&facts.input);
    // Whether unknown arguments are refused is a setting of the server, which only the list shows.
    if let Value::Object(root) = &mut input
        && listed["inputSchema"]["additionalProperties"] == false
    {
        root.insert("additionalProperties".into(), false.into());
    }
    input
}

fn tool_output(facts: Option<&Facts>, listed: &Value) -> Value {
    match facts.and_then(|facts| facts.output.as_ref()) {
        Some(full) => contract(full),
        None => listed["outputSchema"].clone(),
    }
}

/// A listed prompt's arguments, in the form of a tool's.
fn arguments_as_schema(prompt: &Value) -> Value {
    let mut properties = Object::new();
    let mut required = Vec::new();
    for argument in elements(&prompt["arguments"]) {
        let name = argument["name"].as_str().unwrap_or_default();
        properties.insert(name.to_owned(), json!({}));
        if argument["required"] == true {
            required.push(name);
        }
    }
    json!({ "type": "object", "properties": properties, "required": required })
}

fn changed_mime_type(old: &Value, new: &Value) -> Option<String> {
    let before = old.get("mimeType")?;
    let now = &new["mimeType"];
    (before != now).then(|| format!("`mimeType` was {before}, is {now}"))
}
