//! `list`: the entries, laid out for a person.

use serde_json::Value;

use super::output::print;
use super::words::{plain, type_name};
use crate::error::Error;
use crate::json::{elements, members};
use crate::listing::{Listing, key_of, listed_entries};
use crate::schema::requires;
use crate::transport::local::LocalClient;
use crate::wire::List;

const HEADINGS: [(List, &str); 4] = [
    (List::Tools, "Tools"),
    (List::Resources, "Resources"),
    (List::Templates, "Resource templates"),
    (List::Prompts, "Prompts"),
];

const HINTS: [(&str, &str); 4] = [
    ("readOnlyHint", "read-only"),
    ("destructiveHint", "destructive"),
    ("idempotentHint", "idempotent"),
    ("openWorldHint", "open world"),
];

/// The keywords that are shown beside a parameter's type.
const KEYWORDS: [&str; 9] = [
    "default",
    "minimum",
    "maximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "pattern",
    "format",
];

pub(super) fn run(client: &LocalClient, as_json: bool) -> Result<(), Error> {
    if as_json {
        return print(&format!("{:#}", Listing::of(client)?.to_json()));
    }
    let mut sections = Vec::new();
    for (list, heading) in HEADINGS {
        let entries: Vec<_> =
            listed_entries(client, list)?.iter().map(|entry| describe(entry, list)).collect();
        if !entries.is_empty() {
            sections.push(format!("{heading}\n{}", entries.join("\n\n")));
        }
    }
    if sections.is_empty() {
        return print("This server has no tools, resources or prompts.");
    }
    print(&sections.join("\n\n"))
}

fn describe(entry: &Value, list: List) -> String {
    let name = key_of(entry, list);
    let mut notes = Vec::new();
    for (hint, word) in HINTS {
        if entry["annotations"][hint] == true {
            notes.push(word.to_owned());
        }
    }
    if let Some(mime_type) = entry["mimeType"].as_str() {
        notes.push(mime_type.to_owned());
    }

    let mut lines = vec![format!("  {name}{}", in_brackets(&notes))];
    add_description(entry, 4, &mut lines);
    add_parameters(&entry["inputSchema"], 4, &mut lines);
    for argument in elements(&entry["arguments"]) {
        let note = if argument["required"] == true { "" } else { " (optional)" };
        lines.push(format!("    {}{note}", plain(&argument["name"])));
        add_description(argument, 8, &mut lines);
    }
    lines.join("\n")
}

fn add_parameters(schema: &Value, indent: usize, lines: &mut Vec<String>) {
    for (name, member) in members(&schema["properties"]) {
        let mut notes = Vec::new();
        if !requires(schema, name) {
            notes.push("optional".to_owned());
        }
        for keyword in KEYWORDS {
            if let Some((_, value)) = members(member).find(|(name, _)| *name == keyword) {
                notes.push(format!("{keyword} {}", plain(value)));
            }
        }
        lines.push(format!("{:indent$}{name}: {}{}", "", type_name(member), in_brackets(&notes)));
        add_description(member, indent + 4, lines);
        add_parameters(member.get("items").unwrap_or(member), indent + 4, lines);
    }
}

fn add_description(owner: &Value, indent: usize, lines: &mut Vec<String>) {
    for line in owner["description"].as_str().unwrap_or_default().lines() {
        lines.push(format!("{:indent$}{line}", "").trim_end().to_owned());
    }
}

fn in_brackets(notes: &[String]) -> String {
    if notes.is_empty() {
        return String::new();
    }
    format!(" ({})", notes.join(", "))
}
