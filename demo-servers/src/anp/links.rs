//! The links in an agent description or an OpenRPC document.

use std::collections::HashSet;
use std::slice;

use mcp_runtime::data;
use serde_json::Value;
use url::Url;

use super::network::MAX_URL_BYTES;

/// Where a document points.
#[data]
pub(super) struct Link {
    /// `interface`, `endpoint` (to invoke, not to fetch), `info`, `schema`, `documentation` or `examples`.
    rel: String,
    url: String,
    /// What an interface speaks, such as `openrpc`.
    #[serde(skip_serializing_if = "Option::is_none")]
    protocol: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
}

/// Every link once, interfaces first, resolved against `base`.
pub(super) fn links<'a>(document: &'a Value, base: &'a Url) -> impl Iterator<Item = Link> + 'a {
    let interfaces = entries(document, "interfaces");
    // An interface may hold its OpenRPC document inline.
    let inline = interfaces.iter().map(|interface| &interface["content"]);
    let endpoints = [document].into_iter().chain(inline).flat_map(servers);
    // `Infomations` is how the ANP specification spells it.
    let informations = ["informations", "Informations", "Infomations", "infomations"];
    let references = ["schema", "documentation", "examples"];

    let mut seen = HashSet::new();
    (interfaces.iter().map(|entry| ("interface", entry)))
        .chain(endpoints.map(|entry| ("endpoint", entry)))
        .chain(
            informations
                .into_iter()
                .flat_map(|field| entries(document, field))
                .map(|entry| ("info", entry)),
        )
        .chain(
            references
                .into_iter()
                .flat_map(|rel| entries(document, rel).iter().map(move |entry| (rel, entry))),
        )
        .filter_map(|(rel, entry)| link(rel, entry, base))
        .filter(move |link| seen.insert(link.url.clone()))
}

/// An OpenRPC document's servers; a method may name its own.
fn servers(openrpc: &Value) -> impl Iterator<Item = &Value> {
    [openrpc]
        .into_iter()
        .chain(entries(openrpc, "methods"))
        .flat_map(|owner| entries(owner, "servers"))
}

/// A field's values, whether it holds one or a list.
fn entries<'a>(object: &'a Value, field: &str) -> &'a [Value] {
    match object.get(field) {
        Some(Value::Array(list)) => list,
        Some(single) => slice::from_ref(single),
        None => &[],
    }
}

fn link(rel: &str, entry: &Value, base: &Url) -> Option<Link> {
    let target = match entry {
        // These fields also hold prose, which would resolve as a relative path.
        Value::String(text) => Some(text.trim())
            .filter(|text| text.contains(['/', '.']) && !text.contains(char::is_whitespace))?,
        _ => entry["url"].as_str().filter(|text| !text.trim().is_empty())?,
    };
    let url = base.join(target).ok()?;
    let text =
        |field| entry.get(field)?.as_str().filter(|text| !text.is_empty()).map(str::to_owned);
    (matches!(url.scheme(), "http" | "https") && url.as_str().len() <= MAX_URL_BYTES).then(|| {
        Link {
            rel: rel.to_owned(),
            url: url.into(),
            protocol: text("protocol"),
            title: ["title", "description", "name"].into_iter().find_map(text),
        }
    })
}
