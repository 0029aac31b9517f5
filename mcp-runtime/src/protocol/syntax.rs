//! The spelling of URIs and `_meta` keys, which strict clients hold a server to.

/// Catches what authors get wrong: a missing scheme, and characters that need escaping.
pub(crate) fn check_uri(uri: &str) -> Result<(), String> {
    let is_scheme = |scheme: &str| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic()) && is_made_of(scheme, "+-.")
    };
    if !uri.split_once(':').is_some_and(|(scheme, _)| is_scheme(scheme)) {
        return Err("the URI must start with a scheme, as in `https://` or `book://`".into());
    }
    match uri.chars().find(|c| c.is_ascii_control() || *c == ' ') {
        Some(c) => Err(format!("the URI has {c:?} in it; write `%{:02X}`", c as u32)),
        None => Ok(()),
    }
}

pub(super) fn check_meta_key(key: &str) -> Result<(), String> {
    let is_word = |word: &str, inside| {
        let is_edge = |c: char| c.is_ascii_alphanumeric();
        word.starts_with(is_edge) && word.ends_with(is_edge) && is_made_of(word, inside)
    };
    let is_label =
        |label| is_word(label, "-") && label.starts_with(|c: char| c.is_ascii_alphabetic());
    let (has_sound_prefix, name) = key
        .split_once('/')
        .map_or((true, key), |(prefix, name)| (prefix.split('.').all(is_label), name));
    if has_sound_prefix && (name.is_empty() || is_word(name, "-_.")) {
        return Ok(());
    }
    Err(format!("`{key}` is not a legal `_meta` key; write one such as `com.example/some-name`"))
}

fn is_made_of(text: &str, punctuation: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}
