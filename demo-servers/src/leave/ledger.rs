//! Balances and booked days, and the rules for changing them.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OptionalExtension};

use super::database::{Database, Seed};
use super::dates::Dates;
use crate::sheet::quote;

pub(super) struct Ledger(Database);

pub(super) struct Employee {
    /// As the company spells it. Look-ups ignore letter case.
    pub(super) id: String,
    pub(super) balance: i64,
}

impl Ledger {
    pub(super) fn open(path: &Path) -> Result<Self> {
        Database::open(path).map(Self)
    }

    pub(super) fn employee(&self, id: &str) -> Result<Employee> {
        self.with_employee(id, |_, employee| Ok(employee))
    }

    /// The employee and their booked days, oldest first.
    pub(super) fn history(&self, id: &str) -> Result<(Employee, Vec<String>)> {
        self.with_employee(id, |db, employee| {
            let days = db
                .prepare("SELECT day FROM leave_days WHERE employee_id = ?1 ORDER BY day")?
                .query_map([&employee.id], |row| row.get(0))?
                .collect::<Result<_, _>>()?;
            Ok((employee, days))
        })
    }

    /// Books the days, and returns the new balance.
    pub(super) fn book(&self, id: &str, dates: &Dates) -> Result<i64> {
        self.with_employee(id, |db, Employee { id, balance }| {
            let (taken, _) = split_booked(db, &id, dates)?;
            ensure!(taken.is_empty(), "{id} has already taken leave on {}.", taken.join(", "));
            ensure!(
                dates.len() <= balance,
                "Insufficient leave balance: {id} requested {} day(s) but has only {balance}.",
                dates.len()
            );
            let mut insert = db.prepare("INSERT INTO leave_days VALUES (?1, ?2)")?;
            for day in dates.iter() {
                insert.execute((&id, day))?;
            }
            set_balance(db, &id, balance - dates.len())
        })
    }

    /// The employee, if [`Self::cancel`] would now succeed.
    pub(super) fn check_cancel(&self, id: &str, dates: &Dates) -> Result<Employee> {
        self.with_employee(id, |db, employee| {
            require_booked(db, &employee.id, dates)?;
            Ok(employee)
        })
    }

    /// Gives the days back, and returns the new balance.
    pub(super) fn cancel(&self, id: &str, dates: &Dates) -> Result<i64> {
        self.with_employee(id, |db, Employee { id, balance }| {
            require_booked(db, &id, dates)?;
            let mut delete =
                db.prepare("DELETE FROM leave_days WHERE employee_id = ?1 AND day = ?2")?;
            for day in dates.iter() {
                delete.execute((&id, day))?;
            }
            set_balance(db, &id, balance + dates.len())
        })
    }

    fn with_employee<T>(
        &self,
        id: &str,
        work: impl FnOnce(&Connection, Employee) -> Result<T>,
    ) -> Result<T> {
        self.0.transact(Seed::Samples, |db| {
            let sql = "SELECT id, balance FROM employees WHERE id = ?1";
            let found = db.query_row(sql, [id.trim()], |row| row.try_into());
            let (id, balance) = found
                .optional()?
                .with_context(|| format!("Employee ID {} not found.", quote(id)))?;
            work(db, Employee { id, balance })
        })
    }
}

/// The dates that are booked, and those that are not.
fn split_booked<'a>(
    db: &Connection,
    id: &str,
    dates: &'a Dates,
) -> Result<(Vec<&'a str>, Vec<&'a str>)> {
    let mut query = db.prepare("SELECT 1 FROM leave_days WHERE employee_id = ?1 AND day = ?2")?;
    let (mut booked, mut free) = (Vec::new(), Vec::new());
    for day in dates.iter() {
        match query.exists((id, day))? {
            true => booked.push(day),
            false => free.push(day),
        }
    }
    Ok((booked, free))
}

fn require_booked(db: &Connection, id: &str, dates: &Dates) -> Result<()> {
    let (_, free) = split_booked(db, id, dates)?;
    ensure!(free.is_empty(), "{id} has no leave booked on {}.", free.join(", "));
    Ok(())
}

fn set_balance(db: &Connection, id: &str, balance: i64) -> Result<i64> {
    let sql = "UPDATE employees SET balance = ?2 WHERE id = ?1";
    db.execute(sql, (id, balance))?;
    Ok(balance)
}
