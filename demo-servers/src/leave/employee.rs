//! The employees as they are stored.

use std::fmt;

use anyhow::{Context, Result};
use rusqlite::{Connection, OptionalExtension, Row};
use unicode_normalization::UnicodeNormalization;

use super::changes::{Action, Recorder};
use super::dates::Dates;
use super::days::Days;
use super::text::with_name;
use crate::sheet::quote;

const SELECT: &str = "SELECT id, name, half_days FROM employees";

pub(super) struct Employee {
    /// As the company spells it. Look-ups ignore letter case.
    pub(super) id: String,
    /// Empty until an import gives one.
    pub(super) name: String,
    pub(super) balance: Days,
}

impl Employee {
    pub(super) fn get(db: &Connection, id: &str) -> Result<Self> {
        let found = db.query_row(&format!("{SELECT} WHERE id = ?1"), [id], Self::from_row);
        found.optional()?.with_context(|| format!("Employee ID {} not found.", quote(id)))
    }

    pub(super) fn all(db: &Connection) -> Result<Vec<Self>> {
        let mut query = db.prepare(&format!("{SELECT} ORDER BY id"))?;
        Ok(query.query_map([], Self::from_row)?.collect::<Result<_, _>>()?)
    }

    /// Those whose name has every word of `wanted`, or whose ID it is. Whole names come first.
    pub(super) fn search(db: &Connection, wanted: &str) -> Result<Vec<Self>> {
        let words: Vec<_> = wanted.split([' ', '\u{3000}', ',']).map(fold).collect();
        let whole = words.concat();
        let mut found = Self::all(db)?;
        found.retain(|employee| {
            let name = fold(&employee.name);
            employee.id.eq_ignore_ascii_case(wanted.trim())
                || (!whole.is_empty() && words.iter().all(|word| name.contains(word)))
        });
        found.sort_by_cached_key(|employee| fold(&employee.name) != whole);
        Ok(found)
    }

    pub(super) fn booked(&self, db: &Connection) -> Result<Dates> {
        let mut query = db.prepare("SELECT day, part FROM leave_days WHERE employee_id = ?1")?;
        Ok(query.query_map([&self.id], |row| row.try_into())?.collect::<Result<_, _>>()?)
    }

    /// The record keeps all that this deletes.
    pub(super) fn remove(&self, db: &Connection, recorder: &mut Recorder) -> Result<()> {
        let detail = match self.booked(db)? {
            booked if booked.is_empty() => self.name.clone(),
            booked => format!("{} with leave on {booked}", self.name),
        };
        db.execute("DELETE FROM leave_days WHERE employee_id = ?1", [&self.id])?;
        db.execute("DELETE FROM employees WHERE id = ?1", [&self.id])?;
        recorder.employee(&self.id, Action::Removed, detail.trim_start(), self.balance)
    }

    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        let (id, name, balance) = row.try_into()?;
        Ok(Self { id, name, balance })
    }
}

impl fmt::Display for Employee {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&with_name(&self.id, &self.name))
    }
}

/// Without case, accents, punctuation and spacing: Chinese sheets pad short names, as in 张　三.
fn fold(name: &str) -> String {
    name.nfkd().flat_map(char::to_lowercase).filter(|c| c.is_alphanumeric()).collect()
}
