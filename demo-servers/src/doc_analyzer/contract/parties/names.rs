//! The name of a company or person in English text.

use crate::doc_analyzer::rules::rule;
use crate::doc_analyzer::text::{Document, Span};

const MAX_WORDS: usize = 16;

pub(super) struct Name {
    pub(super) span: Span,
    /// It ends in a legal form, such as "Inc." or "GmbH".
    pub(super) incorporated: bool,
}

/// The name that starts at an offset. `join_and` reads "Smith and Sons" as one name.
pub(super) fn read(doc: &Document, start: usize, join_and: bool) -> Option<Name> {
    let window = doc.after(start, 240);
    let (text, lower) = (&doc.text[window.clone()], doc.lower(&window));
    let [word, form, comma_form, stop, link] =
        ["en.word", "en.form_here", "en.comma_form", "en.stop", "en.link"].map(rule);
    let (mut at, mut end, mut incorporated) = (0, 0, false);
    for _ in 0..MAX_WORDS {
        let Some(found) = word.find(&text[at..]).map(|found| found.as_str()) else { break };
        let rest = &lower[at..];
        if let Some(form) = form
            .captures(rest)
            .and_then(|form| form.get(1))
            .filter(|_| at > 0 && !stop.is_match(rest))
        {
            (at, end, incorporated) = (at + form.end(), at + form.end(), true);
        } else if stop.is_match(rest) || (incorporated && !rule("en.after_form").is_match(rest)) {
            break;
        } else if found.starts_with('(')
            || link.is_match(&lower[at..at + found.len()])
            || (join_and && !incorporated && found.eq_ignore_ascii_case("and"))
        {
            // Part of the name only if more of it follows, as in "Acme (Beijing) Ltd".
            at += found.len();
        } else if is_name_word(found, at == 0) {
            (at, end, incorporated) = (at + found.len(), at + found.len(), false);
            if found.ends_with('.') && !rule("layout.abbreviation").is_match(&lower[..at - 1]) {
                end -= 1;
                break;
            }
        } else {
            break;
        }
        if comma_form.is_match(&lower[at..]) {
            at += 1;
        } else if !text[at..].starts_with(' ') {
            break;
        }
        at += usize::from(text[at..].starts_with(' '));
    }
    let name = &lower[..end];
    let plausible = name.chars().filter(|c| c.is_alphabetic()).count() > 1
        && !rule("en.not_a_name").is_match(name);
    let cased = incorporated || text[..end].contains(char::is_uppercase);
    (plausible && cased).then_some(Name { span: start..start + end, incorporated })
}

/// A name without capitals, where a party is expected.
pub(super) fn read_lower_case(doc: &Document, start: usize) -> Option<Name> {
    let name = rule("en.lower_name").captures(&doc.text[doc.after(start, 100)])?.get(1)?.as_str();
    (!rule("en.not_a_name").is_match(name))
        .then_some(Name { span: start..start + name.len(), incorporated: false })
}

/// Capitalised, or in the style of "eBay", "3M" or "shop.com".
fn is_name_word(word: &str, first: bool) -> bool {
    let branded =
        first && word.trim_end_matches('.').contains(|c: char| c == '.' || c.is_ascii_digit());
    !word.eq_ignore_ascii_case("and")
        && (word.contains(char::is_uppercase)
            || branded
            || word.bytes().all(|b| b.is_ascii_digit()))
}
