//! The key facts of a contract.

mod amounts;
mod clauses;
mod dates;
mod law;
mod numerals;
mod parties;
mod subject;
mod term;
mod warnings;

use mcp_runtime::data;

use super::text::Document;
pub use amounts::Amount;
pub use clauses::{Clause, ClauseKind};
pub use parties::Party;

const MAX_AMOUNTS: usize = 100;

/// The key facts of a contract. What the text does not give is null.
#[data]
pub struct Contract {
    /// The text's length in characters.
    pub length: usize,
    /// The contract's title.
    pub title: Option<String>,
    /// Who makes the contract.
    pub parties: Vec<Party>,
    /// What it is about, in its own words.
    pub subject: Option<String>,
    /// When it takes effect, as YYYY-MM-DD.
    pub effective_date: Option<String>,
    /// The stated last day, as YYYY-MM-DD.
    pub expiry_date: Option<String>,
    /// How long it runs, in its own words.
    pub term: Option<String>,
    /// Each different sum of money.
    pub amounts: Vec<Amount>,
    /// The jurisdiction whose law it chooses.
    pub governing_law: Option<String>,
    /// Up to three quotes for each kind of clause.
    pub clauses: Vec<Clause>,
    /// What a reader should check.
    pub warnings: Vec<String>,
}

pub(super) fn analyze(doc: &Document) -> Contract {
    let parties = parties::find(doc);
    let term = term::find(doc);
    let governing_law = law::find(doc);
    let clauses = clauses::find(doc);
    let mut sums = amounts::find(doc);
    let amounts = sums.by_ref().take(MAX_AMOUNTS).collect();
    let findings = warnings::Findings {
        parties: parties.len(),
        term: &term,
        has_law: governing_law.is_some(),
        clauses: &clauses,
        more_amounts: sums.next().is_some(),
    };
    Contract {
        warnings: warnings::list(&findings, doc.language),
        length: doc.length(),
        title: subject::title(doc),
        parties,
        subject: subject::subject(doc),
        effective_date: term.effective.map(|(date, _)| date.to_string()),
        expiry_date: term.expiry.map(|date| date.to_string()),
        term: term.wording,
        amounts,
        governing_law,
        clauses,
    }
}
