//! The days that a request names.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::{Context, Result, ensure};
use jiff::civil::Date;

use crate::sheet::quote;

const MAX_DATES: usize = 1000;

/// Real dates as YYYY-MM-DD: at least one, each once, in order.
#[derive(Clone)]
pub(super) struct Dates(BTreeSet<String>);

impl Dates {
    pub(super) fn parse(texts: &[String]) -> Result<Self> {
        ensure!(!texts.is_empty(), "leave_dates is empty: give at least one date as YYYY-MM-DD.");
        ensure!(
            texts.len() <= MAX_DATES,
            "leave_dates has {} dates: give at most {MAX_DATES} in one call.",
            texts.len()
        );
        let mut dates = BTreeSet::new();
        for text in texts {
            let text = text.trim();
            check(text)?;
            ensure!(dates.insert(text.to_owned()), "{text} is given twice.");
        }
        Ok(Self(dates))
    }

    pub(super) fn len(&self) -> i64 {
        self.0.len() as i64
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }
}

impl fmt::Display for Dates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.iter().collect::<Vec<_>>().join(", "))
    }
}

fn check(text: &str) -> Result<()> {
    // One spelling a day, or the same day could be booked under two.
    let shape = text.bytes().map(|b| if b.is_ascii_digit() { b'0' } else { b });
    ensure!(shape.eq(*b"0000-00-00"), "{} is not a date in the form YYYY-MM-DD.", quote(text));
    let date = text.parse::<Date>().ok();
    date.map(drop).with_context(|| format!("The date {text} does not exist."))
}
