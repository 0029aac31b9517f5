//! `skills/list`, `skills/get` and `resources/directory/read`.

use std::sync::Arc;

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::folder::Folder;
use crate::engine::extension::{Extension, Request};
use crate::json::{object, shorten};
use crate::sync::BoxFuture;
use crate::wire::syntax::{STRUCTURE, normal_uri};
use crate::wire::{List, Operation, Reply, Revision, RpcError};

const LIST: &str = "skills/list";
const GET: &str = "skills/get";
const READ_DIRECTORY: &str = "resources/directory/read";

pub(super) struct Skills;

impl Extension for Skills {
    fn settings(&self, _: Revision) -> Option<Value> {
        Some(json!({ "directoryRead": true }))
    }

    fn serves(&self, operation: &Operation) -> bool {
        matches!(operation, Operation::Other(method, _) if [LIST, GET, READ_DIRECTORY].contains(&&**method))
    }

    fn respond(
        self: Arc<Self>,
        request: Arc<Request>,
        operation: Operation,
    ) -> BoxFuture<'static, Result<Option<Reply>, RpcError>> {
        let Operation::Other(method, params) = operation else { unreachable!("it is not served") };
        Box::pin(async move { answer(&request, &method, &params).map(Some) })
    }
}

fn answer(request: &Request, method: &str, params: &Value) -> Result<Reply, RpcError> {
    let (setup, viewer) = (&request.engine.setup, request.viewer());
    let view = setup.catalog.view(&viewer);
    let mut entries = view.all(List::Resources);
    // Other lists may offer what takes a further scope, but these answers tell of its contents.
    entries.retain(|entry| viewer.principal.authorize(&entry.scopes).is_ok());
    let mut skills = entries.iter().filter_map(|entry| entry.facts::<Folder>());

    let uri = || {
        let uri = params["uri"].as_str().map(|uri| normal_uri(uri, STRUCTURE));
        uri.ok_or_else(|| RpcError::params("`params.uri` must be a string"))
    };
    let missing = |what, uri: &str| RpcError::params(format!("no {what} is at {}", shorten(uri)));
    let page = |key, items: &[&Value]| page(key, items, &params["cursor"], setup.limits.page_size);
    let result = match method {
        LIST => page("skills", &skills.map(|skill| &skill.manifest).collect::<Vec<_>>())?,
        GET => {
            let uri = uri()?;
            let skill = skills.find(|skill| skill.files[0].uri == uri);
            json!({ "skill": skill.ok_or_else(|| missing("skill's SKILL.md", &uri))?.manifest })
        }
        _ => {
            let uri = uri()?;
            let found = skills.map(|skill| children(skill, &uri)).find(|found| !found.is_empty());
            let found = found.ok_or_else(|| missing("directory", &uri))?;
            page("resources", &found.iter().collect::<Vec<_>>())?
        }
    };
    Ok(request.responder().cacheable(view.may_change(), &|out| _ = out.members(&result)))
}

/// The files and folders right inside `directory`, which is in its normal spelling.
fn children(skill: &Folder, directory: &str) -> Vec<Value> {
    let (depth, mut children) = (directory.split('/').count(), Vec::new());
    for (index, file) in skill.files.iter().enumerate() {
        let steps: Vec<_> = file.uri.split('/').collect();
        // The first three steps are `skill://NAME`.
        if !(3..steps.len()).contains(&depth)
            || normal_uri(&steps[..depth].join("/"), STRUCTURE) != directory
        {
            continue;
        }
        let (name, mime_type) = match steps.len() == depth + 1 {
            true => (file.name.as_str().into(), file.mime_type),
            false => (percent_decode_str(steps[depth]).decode_utf8_lossy(), "inode/directory"),
        };
        children.push(object([
            ("uri", steps[..=depth].join("/").into()),
            ("name", name.into()),
            ("description", (index == 0).then(|| skill.description()).into()),
            ("mimeType", mime_type.into()),
        ]));
    }
    children.dedup();
    children
}

/// A cursor is the URI that its page starts with, so that it outlasts changes before it.
fn page(
    key: &str,
    items: &[&Value],
    cursor: &Value,
    size: Option<usize>,
) -> Result<Value, RpcError> {
    let start = items.iter().position(|item| item["uri"] == *cursor);
    let start = start.or(cursor.is_null().then_some(0));
    let start = start.ok_or_else(|| RpcError::params("`cursor` is not one that this list gave"))?;
    let mut rest = items[start..].iter().copied();
    let page = rest.by_ref().take(size.unwrap_or(usize::MAX)).cloned().collect();
    Ok(object([(key, page), ("nextCursor", rest.next().map(|next| next["uri"].clone()).into())]))
}
