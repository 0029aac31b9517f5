//! What clients see: four tools, a resource and a prompt.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use mcp_runtime::{AskError, Context, data, prompt, resource, tool, toolbox};
use tokio::task::spawn_blocking;

use super::dates::Dates;
use super::ledger::{Employee, Ledger};

/// A company's leave.
pub struct Leave(Arc<Ledger>);

#[data]
struct Confirmation {
    /// Cancel this leave.
    confirm: bool,
}

#[toolbox]
impl Leave {
    /// Uses the database at `path`. If there is none, the first call creates it with two samples.
    ///
    /// # Errors
    ///
    /// If the file is in a newer format, or is not a leave database.
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self(Arc::new(Ledger::open(path)?)))
    }

    /// Tells how many leave days an employee has left.
    #[tool(read_only, open_world = false)]
    fn get_leave_balance(
        &self,
        /// The employee's ID, such as E001.
        employee_id: &str,
    ) -> Result<String> {
        let Employee { id, balance } = self.0.employee(employee_id)?;
        Ok(format!("{id} has {balance} leave days remaining."))
    }

    /// Books leave on the given days, past or future: on all of them or, after an error, on none.
    #[tool(read_only = false, destructive = false, idempotent, open_world = false)]
    fn apply_leave(
        &self,
        /// The employee's ID, such as E001.
        employee_id: &str,
        /// Each day of leave as YYYY-MM-DD, such as ["2025-04-17", "2025-04-18"].
        leave_dates: &[String],
    ) -> Result<String> {
        let dates = Dates::parse(leave_dates)?;
        let balance = self.0.book(employee_id, &dates)?;
        Ok(format!("Leave applied for {} day(s). Remaining balance: {balance}.", dates.len()))
    }

    /// Lists the days of leave that an employee has taken or booked.
    #[tool(read_only, open_world = false)]
    fn get_leave_history(
        &self,
        /// The employee's ID, such as E001.
        employee_id: &str,
    ) -> Result<String> {
        let (Employee { id, .. }, days) = self.0.history(employee_id)?;
        let days = if days.is_empty() { "No leaves taken.".into() } else { days.join(", ") };
        Ok(format!("Leave history for {id}: {days}"))
    }

    /// Cancels booked leave and gives the days back: all of them or, after an error, none.
    #[tool(read_only = false, destructive, idempotent, open_world = false)]
    async fn cancel_leave(
        &self,
        /// The employee's ID, such as E001.
        employee_id: String,
        /// Each day to cancel as YYYY-MM-DD.
        leave_dates: &[String],
        ctx: &Context,
    ) -> Result<String> {
        let dates = Dates::parse(leave_dates)?;
        let count = dates.len();

        // Nobody is asked to confirm what would then fail.
        let (ledger, days) = (Arc::clone(&self.0), dates.clone());
        let id = spawn_blocking(move || ledger.check_cancel(&employee_id, &days)).await??.id;
        match ctx.elicit(format!("Cancel {count} day(s) of leave for {id}: {dates}?")).await {
            Ok(Confirmation { confirm: true }) | Err(AskError::Unsupported) => {}
            Ok(_) | Err(AskError::Declined | AskError::Cancelled) => {
                return Ok("The user did not confirm, so the leave stays booked.".into());
            }
            Err(error) => return Err(error.into()),
        }

        let ledger = Arc::clone(&self.0);
        let balance = spawn_blocking(move || ledger.cancel(&id, &dates)).await??;
        Ok(format!("Leave cancelled for {count} day(s). Remaining balance: {balance}."))
    }

    /// Greets someone by name.
    #[resource("greeting://{name}")]
    fn get_greeting(&self, name: &str) -> String {
        format!("Hello, {name}! How can I assist you with leave management today?")
    }

    /// Drafts a leave request to the employee's manager.
    #[prompt]
    fn draft_leave_request(
        &self,
        /// The employee's ID, such as E001.
        employee_id: &str,
        /// The days wanted, such as "17 and 18 April".
        leave_dates: &str,
        /// Why, if the manager should know.
        reason: Option<&str>,
    ) -> Result<String> {
        let Employee { id, balance } = self.0.employee(employee_id)?;
        let reason = reason.filter(|reason| !reason.trim().is_empty());
        Ok(format!(
            "Draft a short, polite leave request from employee {id} to their manager.\n\
             Days wanted: {leave_dates}\n\
             Reason: {}\n\
             Leave days remaining before this request: {balance}\n\
             Tell me if that is too few. Only draft the request: do not book the leave yet.",
            reason.unwrap_or("none given, so do not make one up")
        ))
    }
}
