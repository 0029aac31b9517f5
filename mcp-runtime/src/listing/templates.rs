//! Compares two URI templates, whose variables callers know by their places and not by their names.

use serde_json::Value;

use crate::json::{Object, elements, members};
use crate::wire::syntax::{Piece, parse_template};

/// Whether the template `new` matches every URI that `old` did.
pub(super) fn covers(new: &str, old: &str) -> bool {
    let (Ok(new), Ok(old)) = (parse_template(new), parse_template(old)) else {
        return false;
    };
    let is_in_query = |piece: &Piece| matches!(piece, Piece::Query(_));
    let (new_query, new_path): (Vec<_>, Vec<_>) = new.into_iter().partition(is_in_query);
    let (old_query, old_path): (Vec<_>, Vec<_>) = old.into_iter().partition(is_in_query);
    new_path.len() == old_path.len()
        && new_path.iter().zip(&old_path).all(|(new, old)| covers_piece(new, old))
        && old_query.iter().all(|old| new_query.iter().any(|new| covers_piece(new, old)))
}

fn covers_piece(new: &Piece, old: &Piece) -> bool {
    match (new, old) {
        (Piece::Text(new), Piece::Text(old)) | (Piece::Query(new), Piece::Query(old)) => new == old,
        (
            Piece::Variable { spans_slashes: spans_now, .. },
            Piece::Variable { spans_slashes: spanned, .. },
        ) => *spans_now || !spanned,
        _ => false,
    }
}

/// Gives the variables in `input`, which is the schema of `old`, the names that they have in `new`.
pub(super) fn rename_variables(input: &mut Value, old: &str, new: &str) {
    let renamings: Vec<_> = path_variables(old).into_iter().zip(path_variables(new)).collect();
    let rename = |name: &str| match renamings.iter().find(|(before, _)| before == name) {
        Some((_, now)) => now.clone(),
        None => name.to_owned(),
    };
    let mut properties = Object::new();
    for (name, schema) in members(&input["properties"]) {
        properties.insert(rename(name), schema.clone());
    }
    let required: Vec<_> =
        elements(&input["required"]).iter().filter_map(Value::as_str).map(rename).collect();
    if let Value::Object(root) = input {
        root.insert("properties".into(), properties.into());
        root.insert("required".into(), required.into());
    }
}

fn path_variables(template: &str) -> Vec<String> {
    let mut names = Vec::new();
    for piece in parse_template(template).unwrap_or_default() {
        if let Piece::Variable { name, .. } = piece {
            names.push(name.to_owned());
        }
    }
    names
}
