//! The words that a document is about.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use jieba_rs::{Jieba, KeywordExtract, TfIdf};
use unicode_segmentation::UnicodeSegmentation;

use super::rules::{lines, rule};
use super::text::{Document, Kind, Language, Part};

static JIEBA: LazyLock<(Jieba, TfIdf)> = LazyLock::new(|| (Jieba::new(), TfIdf::default()));
static STOP_WORDS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| lines("summary.stop_words").iter().flat_map(|line| line.split(' ')).collect());

pub(super) struct Keyword {
    /// In the form of [`Document::lower`].
    pub(super) word: String,
    /// From 0 to 1.
    pub(super) weight: f64,
}

/// The weightiest words of some blocks, best first.
pub(super) fn rank(doc: &Document, blocks: &[Part], count: usize) -> Vec<Keyword> {
    let prose = blocks.iter().filter(|block| block.kind != Kind::Code);
    let prose = prose.map(|block| doc.lower(&block.span)).collect::<Vec<_>>().join("\n");
    let prose = rule("summary.address").replace_all(&prose, " ");
    let mut ranked: Vec<(String, f64)> = match doc.language {
        Language::Chinese => {
            let found = JIEBA.1.extract_keywords(&JIEBA.0, &prose, count * 4, Vec::new());
            found.into_iter().map(|found| (found.keyword, found.weight)).collect()
        }
        Language::English => {
            let mut counts = HashMap::<_, f64>::new();
            for word in words(&prose).filter(|word| word.len() > 2) {
                *counts.entry(word).or_default() += 1.0;
            }
            let is_plural =
                |word: &str| word.strip_suffix('s').is_some_and(|one| counts.contains_key(one));
            let with_plural =
                |word: &str, count| count + counts.get(&*format!("{word}s")).unwrap_or(&0.0);
            let singulars = counts.iter().filter(|(word, _)| !is_plural(word));
            singulars.map(|(&word, &count)| (word.to_owned(), with_plural(word, count))).collect()
        }
    };
    ranked.retain(|(word, _)| {
        word.starts_with(char::is_alphabetic)
            && word.len() < 60
            && !STOP_WORDS.contains(word.as_str())
    });
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    let top = ranked.first().map_or(1.0, |best| best.1);
    ranked
        .into_iter()
        .take(count)
        .map(|(word, weight)| Keyword { word, weight: weight / top })
        .collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.unicode_words().map(|word| word.strip_suffix("'s").unwrap_or(word))
}

impl Keyword {
    /// Where the word stands in a text, other than inside a longer Latin word.
    pub(super) fn places<'a>(&'a self, text: &'a str) -> impl Iterator<Item = usize> + 'a {
        let latin = |c: char| c.is_ascii_alphabetic();
        let inside = move |at: usize| self.word.starts_with(latin) && text[..at].ends_with(latin);
        text.match_indices(&self.word).map(|(at, _)| at).filter(move |&at| !inside(at))
    }

    pub(super) fn is_in(&self, text: &str) -> bool {
        self.places(text).next().is_some()
    }
}
