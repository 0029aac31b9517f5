//! Doc comments as the text that a model reads.

use std::sync::LazyLock;

use proc_macro2::TokenStream;
use quote::quote;
use regex_lite::Regex;
use syn::{Attribute, Meta};

use crate::tokens;

#[derive(Default)]
pub(crate) struct Docs {
    /// An expression for the text, without `# Arguments` and `# Examples`.
    pub(crate) description: Option<TokenStream>,
    /// The items of `# Arguments`: a parameter's name and its text.
    arguments: Vec<(String, String)>,
    /// The indentation of those items, once one has been seen.
    item_indent: Option<usize>,
}

#[derive(PartialEq)]
enum Section {
    Kept,
    Arguments,
    Examples,
}

impl Docs {
    pub(crate) fn read(attributes: &[Attribute]) -> Self {
        let pieces = attributes.iter().filter_map(|attribute| match &attribute.meta {
            Meta::NameValue(pair) if pair.path.is_ident("doc") => Some(&pair.value),
            _ => None,
        });
        let Some(texts) = pieces
            .clone()
            .map(|piece| tokens::string(piece).map(syn::LitStr::value))
            .collect::<Option<Vec<_>>>()
        else {
            // Only rustc knows what `include_str!` or `concat!` gives, so it is used whole.
            return Self {
                description: Some(quote!(::core::concat!(#(#pieces, "\n"),*).trim())),
                ..Self::default()
            };
        };
        Self::from_lines(&lines(&texts))
    }

    fn from_lines(lines: &[&str]) -> Self {
        let (mut docs, mut kept) = (Self::default(), Vec::new());
        let (mut section, mut section_level, mut in_code) = (Section::Kept, 0, false);
        let mut follows_gap = false;
        for line in lines {
            in_code ^= ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
            let title = line.trim_start_matches('#');
            let level = line.len() - title.len();
            if !in_code
                && level > 0
                && title.starts_with(' ')
                && (section == Section::Kept || level <= section_level)
            {
                section_level = level;
                section = match title.trim().trim_end_matches(':').to_lowercase().as_str() {
                    "arguments" | "parameters" => Section::Arguments,
                    "examples" | "example" => Section::Examples,
                    _ => Section::Kept,
                };
            } else if section == Section::Arguments && !docs.read_argument(line, follows_gap) {
                section = Section::Kept;
            }
            follows_gap = line.is_empty();
            if section == Section::Kept {
                kept.push(*line);
            }
        }
        let text = without_links(&kept.join("\n"));
        docs.description =
            Some(text.trim()).filter(|text| !text.is_empty()).map(|text| quote!(#text));
        docs
    }

    /// Reads ``* `name` - text`` and its usual variations, or the next line of one. False for a
    /// paragraph after the list, which belongs to the description again.
    fn read_argument(&mut self, line: &str, follows_gap: bool) -> bool {
        let content = line.trim_start();
        let indent = line.len() - content.len();
        let is_nested = self.item_indent.is_some_and(|items| indent > items);
        let item = content.strip_prefix(['*', '-', '+']).map(split_item).or_else(|| {
            let (name, text, has_separator) = split_item(content.strip_prefix('`')?);
            has_separator.then_some((name, text, true))
        });
        match (item, self.arguments.last_mut()) {
            (Some((name, text, _)), _) if !is_nested => {
                self.item_indent = Some(indent);
                self.arguments.push((name.to_owned(), text.to_owned()));
            }
            (_, Some(_)) if content.is_empty() => {}
            (_, Some(_)) if follows_gap && !is_nested => return false,
            (_, Some((_, text))) => *text = format!("{text} {content}").trim_start().to_owned(),
            (_, None) => {}
        }
        true
    }

    pub(crate) fn argument(&self, name: &str) -> Option<TokenStream> {
        self.arguments
            .iter()
            .find(|(known, text)| known == name && !text.is_empty())
            .map(|(_, text)| without_links(text))
            .map(|text| quote!(#text))
    }
}

/// Reduces links to items, such as ``[`Book`]`` and ``[a book](crate::Book)``, to their text.
fn without_links(text: &str) -> String {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        let to_item = r"\[([^\[\]]+)\]\((?:\w+@)?\w+(?:::\w+)*(?:\(\)|!)?\)";
        Regex::new(&format!(r"{to_item}|\[(`[^`]+`)\]($|[^(\[:])")).expect("the pattern is valid")
    });
    LINK.replace_all(text, "$1$2$3").into_owned()
}

/// An item's name and text, and whether a dash or a colon stood between them.
fn split_item(item: &str) -> (&str, &str, bool) {
    let item = item.trim_start_matches([' ', '`', '*']).trim_start_matches("r#");
    let end = item.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(item.len());
    let rest = item[end..].trim_start_matches(['`', '*']).trim_start();
    let text = rest.strip_prefix(['-', ':', '–', '—', '：']);
    (&item[..end], text.unwrap_or(rest).trim(), text.is_some())
}

/// The lines without their common indentation, or the stars down the side of a block comment.
fn lines(texts: &[String]) -> Vec<&str> {
    let mut lines = Vec::new();
    for text in texts {
        let has_stars = text.contains('\n')
            && text
                .lines()
                .skip(1)
                .all(|line| line.trim().is_empty() || line.trim_start().starts_with('*'));
        lines.extend(text.split('\n').map(|line| {
            line.trim_start().strip_prefix('*').filter(|_| has_stars).unwrap_or(line).trim_end()
        }));
    }
    let indent = |line: &&str| line.len() - line.trim_start_matches(' ').len();
    let common = lines.iter().filter(|line| !line.is_empty()).map(indent).min().unwrap_or(0);
    lines.into_iter().map(|line| line.get(common..).unwrap_or_default()).collect()
}
