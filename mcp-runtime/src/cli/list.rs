//! `list`: the entries, laid out for a person.

use serde_json::Value;

use super::terminal::{Terminal, plain};
use super::{print, rpc_error};
use crate::Error;
use crate::json::{Object, elements, members};
use crate::schema::requires;
use crate::transport::local::LocalClient;

const LISTS: [(&str, &str, &str); 4] = [
    ("tools/list", "tools", "Tools"),
    ("resources/list", "resources", "Resources"),
    ("resources/templates/list", "resourceTemplates", "Resource templates"),
    ("prompts/list", "prompts", "Prompts"),
];

pub(super) fn run(client: &mut LocalClient, as_json: bool) -> Result<(), Error> {
    let (mut all, mut sections) = (Object::new(), Vec::new());
    for (method, key, heading) in LISTS {
        let entries = client.list(method, key, &mut Terminal).map_err(rpc_error)?;
        if !entries.is_empty() {
            let entries: Vec<_> = entries.iter().map(|entry| describe(entry).join("\n")).collect();
            sections.push(format!("{heading}\n{}", entries.join("\n\n")));
        }
        all.insert(key.to_owned(), entries.into());
    }
    match as_json {
        true => print(&format!("{:#}", Value::from(all))),
        false if sections.is_empty() => print("This server has no tools, resources or prompts."),
        false => print(&sections.join("\n\n")),
    }
}

fn describe(entry: &Value) -> Vec<String> {
    let name = ["uri", "uriTemplate", "name"]
        .iter()
        .find_map(|key| entry[key].as_str())
        .unwrap_or_default();
    let hints = [
        ("readOnlyHint", "read-only"),
        ("destructiveHint", "destructive"),
        ("idempotentHint", "idempotent"),
        ("openWorldHint", "open world"),
    ];
    let hints = hints
        .into_iter()
        .filter(|(key, _)| entry["annotations"][key] == true)
        .map(|(_, word)| word);
    let notes: Vec<_> = hints.chain(entry["mimeType"].as_str()).map(str::to_owned).collect();
    let mut lines = vec![format!("  {name}{}", in_brackets(&notes))];
    lines.extend(description(entry, 4));
    parameters(&entry["inputSchema"], 4, &mut lines);
    for argument in elements(&entry["arguments"]) {
        lines.push(format!(
            "    {}{}",
            plain(&argument["name"]),
            if argument["required"] == true { "" } else { " (optional)" }
        ));
        lines.extend(description(argument, 8));
    }
    lines
}

fn parameters(schema: &Value, indent: usize, lines: &mut Vec<String>) {
    for (name, member) in members(&schema["properties"]) {
        let is_required = requires(schema, name);
        let mut notes = Vec::from_iter((!is_required).then(|| "optional".to_owned()));
        for keyword in [
            "default",
            "minimum",
            "maximum",
            "minLength",
            "maxLength",
            "minItems",
            "maxItems",
            "pattern",
            "format",
        ] {
            notes.extend(member.get(keyword).map(|value| format!("{keyword} {}", plain(value))));
        }
        lines.push(format!("{:indent$}{name}: {}{}", "", type_name(member), in_brackets(&notes)));
        lines.extend(description(member, indent + 4));
        parameters(member.get("items").unwrap_or(member), indent + 4, lines);
    }
}

pub(super) fn type_name(schema: &Value) -> String {
    let join = |names: Vec<String>| names.join(" | ");
    match (schema["type"].as_str(), &schema["enum"], schema.get("anyOf").or(schema.get("oneOf"))) {
        (_, Value::Array(values), _) => join(values.iter().map(plain).collect()),
        (_, _, Some(branches)) => join(elements(branches).iter().map(type_name).collect()),
        (Some("array"), ..) => format!("list of {}", type_name(&schema["items"])),
        (Some(name), ..) => name.to_owned(),
        (None, ..) => schema.get("const").map_or("any".into(), plain),
    }
}

fn description(owner: &Value, indent: usize) -> impl Iterator<Item = String> {
    owner["description"]
        .as_str()
        .unwrap_or_default()
        .lines()
        .map(move |line| format!("{:indent$}{line}", "").trim_end().to_owned())
}

fn in_brackets(notes: &[String]) -> String {
    if notes.is_empty() { String::new() } else { format!(" ({})", notes.join(", ")) }
}
