use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::{Call, Middleware, Next};
use crate::output::Outcome;
use crate::sync::lock;

/// Middleware that gives each caller an allowance of calls, which refills evenly.
///
/// Calls with no caller share one allowance. Completions, which come at every keystroke, have their
/// own. The count is kept in this process alone.
///
/// ```
/// use mcp_runtime::{RateLimit, Server};
/// use std::time::Duration;
///
/// let server = Server::new("books", "1.0.0").middleware(RateLimit::new(60, Duration::from_secs(60)));
/// ```
pub struct RateLimit {
    calls: u32,
    period: Duration,
    /// When each allowance will be full again.
    full_at: Mutex<HashMap<(Option<String>, bool), Instant>>,
}

impl RateLimit {
    /// Allows `calls` at once, and that many more in each `period`.
    pub fn new(calls: u32, period: Duration) -> Self {
        Self { calls, period, full_at: Mutex::default() }
    }

    /// Takes one call from the allowance, or says how long to wait.
    fn admit(&self, call: &Call) -> Result<(), Duration> {
        let now = Instant::now();
        let cost = self.period.checked_div(self.calls).ok_or(self.period)?;
        let mut allowances = lock(&self.full_at);
        if allowances.len() == allowances.capacity() {
            allowances.retain(|_, full_at| *full_at > now);
        }
        let key = (call.caller().map(|caller| caller.id().to_owned()), call.is_completion());
        let full_at = allowances.entry(key).or_insert(now);
        let owed = full_at.saturating_duration_since(now) + cost;
        if owed > self.period {
            return Err(owed - self.period);
        }
        *full_at = now + owed;
        Ok(())
    }
}

impl Middleware for RateLimit {
    async fn handle(&self, call: Call, next: Next) -> Outcome {
        self.admit(&call).map_err(|wait| {
            let seconds = wait.as_secs_f64().ceil();
            format!(
                "rate limit of {} calls in {:?} reached; try again in {seconds} s",
                self.calls, self.period
            )
        })?;
        next.run(call).await
    }
}
