//! A request's headers. A gateway acts on those that repeat the body, so they must not differ from it.

use std::borrow::Cow;

use axum::http::HeaderMap;
use axum::http::header::ACCEPT;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use crate::dispatch::Method;
use crate::entry::Checked;
use crate::json::{self, shorten};
use crate::jsonrpc::{Request, RpcError};
use crate::protocol::{Meta, PROTOCOL_VERSION, Revision};

pub(super) const HEADER_MISMATCH: i32 = -32020;
const VERSION: &str = "mcp-protocol-version";

fn mismatch(message: String) -> RpcError {
    RpcError::new(HEADER_MISMATCH, message)
}

/// The revision that the header names, if there is one.
pub(super) fn revision(headers: &HeaderMap) -> Result<Option<Revision>, RpcError> {
    single(headers, VERSION)?.map(Revision::parse).transpose()
}

/// Checks the standard headers, and says whether the request is stateless. Only then are they required.
pub(super) fn check(headers: &HeaderMap, request: &Request) -> Result<bool, RpcError> {
    let version = single(headers, VERSION)?;
    let meta = Meta::read(request.params.meta.clone()).or_else(|error| {
        // A version that we do not know may still differ from its header, and that comes first.
        let meta = request
            .params
            .meta
            .as_ref()
            .and_then(|meta| json::parse::<Value>(meta.get()).ok())
            .unwrap_or_default();
        meta[PROTOCOL_VERSION]
            .as_str()
            .map_or(Ok(()), |stated| compare(VERSION, version, Some(stated), true))?;
        Err(error)
    })?;
    match meta.revision {
        Some(stated) => compare(VERSION, version, Some(stated.name()), true)?,
        None if revision(headers)?.is_some_and(Revision::is_stateless) => {
            return Err(Meta::lacks_version());
        }
        None => {}
    }
    let is_stateless = meta.revision.is_some_and(Revision::is_stateless);
    compare("mcp-method", single(headers, "mcp-method")?, Some(&request.method), is_stateless)?;
    let key = match Method::parse(&request.method) {
        Some(Method::CallTool | Method::GetPrompt) => "name",
        Some(Method::ReadResource) => "uri",
        _ => return Ok(is_stateless),
    };
    compare(
        "mcp-name",
        decoded(headers, "mcp-name")?.as_deref(),
        request.params.string(key).ok(),
        is_stateless,
    )?;
    Ok(is_stateless)
}

/// Checks the `Mcp-Param-*` headers of a tool call.
pub(super) fn check_arguments(
    headers: &HeaderMap,
    request: &Request,
    entry: &Checked,
    are_required: bool,
) -> Result<(), RpcError> {
    let arguments = request.params.arguments.as_ref().unwrap_or(&Value::Null);
    for (name, pointer) in &entry.headers {
        // Repair would parse such text, and find an argument that no header was checked against.
        if are_required
            && pointer
                .match_indices('/')
                .any(|(end, _)| arguments.pointer(&pointer[..end]).is_some_and(Value::is_string))
        {
            return Err(mismatch(format!(
                "the argument for the header `{name}` must be inside an object, not inside JSON text"
            )));
        }
        let header = decoded(headers, name)?;
        let stated = match arguments.pointer(pointer) {
            None | Some(Value::Null) => None,
            Some(Value::String(text)) => Some(text.clone()),
            Some(Value::Number(_))
                if is_same_number(header.as_deref(), arguments.pointer(pointer)) =>
            {
                continue;
            }
            Some(other) => Some(other.to_string()),
        };
        compare(name, header.as_deref(), stated.as_deref(), are_required)?;
    }
    Ok(())
}

fn is_same_number(header: Option<&str>, argument: Option<&Value>) -> bool {
    let header = header.and_then(|text| serde_json::from_str::<Value>(text).ok());
    header.as_ref().map(json::canonical) == argument.map(json::canonical)
}

fn compare(
    name: &str,
    header: Option<&str>,
    body: Option<&str>,
    is_required: bool,
) -> Result<(), RpcError> {
    match (header, body) {
        (None, Some(_)) if is_required => Err(mismatch(format!("the header `{name}` is missing"))),
        (Some(header), _) if body != Some(header) => {
            let body = body.map_or("nothing".into(), |body| format!("`{}`", shorten(body)));
            Err(mismatch(format!(
                "the header `{name}` says `{}`, but the body says {body}",
                shorten(header)
            )))
        }
        _ => Ok(()),
    }
}

fn single<'a>(headers: &'a HeaderMap, name: &str) -> Result<Option<&'a str>, RpcError> {
    let mut values = headers.get_all(name).iter();
    match (values.next().map(|value| value.to_str()), values.next()) {
        (None, _) => Ok(None),
        (Some(Ok(value)), None) => Ok(Some(value.trim())),
        _ => Err(mismatch(format!("the header `{name}` must come once, in visible ASCII"))),
    }
}

fn decoded<'a>(headers: &'a HeaderMap, name: &str) -> Result<Option<Cow<'a, str>>, RpcError> {
    let value = single(headers, name)?;
    let Some(encoded) = value.and_then(|value| value.strip_prefix("=?base64?")?.strip_suffix("?="))
    else {
        return Ok(value.map(Cow::Borrowed));
    };
    let text = BASE64_STANDARD.decode(encoded).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    text.map(|text| Some(text.into()))
        .ok_or_else(|| mismatch(format!("the header `{name}` is not Base64 of UTF-8")))
}

/// Whether `Accept` allows a media type.
pub(super) fn accepts(headers: &HeaderMap, media_type: &str) -> bool {
    let mut ranges = headers
        .get_all(ACCEPT)
        .iter()
        .filter_map(|value| value.to_str().ok())
        .flat_map(|value| value.split(','))
        .peekable();
    let covers = |range: &str| {
        let range = range.split(';').next().unwrap_or_default().trim();
        range == "*/*"
            || range.eq_ignore_ascii_case(media_type)
            || range.strip_suffix('*').is_some_and(|family| media_type.starts_with(family))
    };
    ranges.peek().is_none() || ranges.any(covers)
}
