//! Follows the shop's export as it is replaced.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, anyhow, ensure};

use super::table::Table;
use crate::sheet;

/// How long a file must stay unchanged to count as complete. Half of an export parses as well as
/// the whole, and would turn the missing orders into 未知.
const QUIET: Duration = Duration::from_millis(500);
/// The same where timestamps are too coarse to show a second change sooner. FAT's step is 2 s.
const COARSE_QUIET: Duration = Duration::from_millis(2100);
/// How long a look-up waits for a writer to finish.
const PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct Export {
    path: PathBuf,
    last: Mutex<Option<Reading>>,
}

/// A broken file is remembered too, so that it is not parsed again for each call.
struct Reading {
    stamp: Stamp,
    table: Result<Arc<Table>, String>,
}

impl Export {
    pub(super) fn new(path: PathBuf) -> Self {
        let last = Mutex::default();
        Self { path, last }
    }

    /// The orders that the file holds now. While it is unchanged, this costs one `stat`.
    pub(super) fn table(&self) -> Result<Arc<Table>> {
        self.refresh().with_context(|| format!("cannot read the orders in {}", self.path.display()))
    }

    fn refresh(&self) -> Result<Arc<Table>> {
        let deadline = Instant::now() + PATIENCE;
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            let stamp = Stamp::of(&self.path)?;
            if let Some(reading) = last.as_ref().filter(|reading| reading.stamp == stamp) {
                return reading.table.clone().map_err(|cause| anyhow!(cause));
            }
            ensure!(
                Instant::now() < deadline,
                "the file is still being written: try again in a moment"
            );
            *last = self.read_if_settled(stamp)?;
        }
    }

    fn read_if_settled(&self, stamp: Stamp) -> Result<Option<Reading>> {
        sleep(stamp.time_to_settle());
        if Stamp::of(&self.path)? != stamp {
            return Ok(None);
        }
        // A change during this read shows when the caller compares stamps again.
        let table = Table::parse(&sheet::load(&self.path)?);
        let table = table.map(Arc::new).map_err(|cause| format!("{cause:#}"));
        Ok(Some(Reading { stamp, table }))
    }
}

/// What tells one version of a file from the next without reading it.
#[derive(PartialEq)]
struct Stamp {
    size: u64,
    modified: SystemTime,
    /// The inode and its change time, which move even when a copy keeps the modification time.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Result<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;

        let file = fs::metadata(path)?;
        ensure!(file.is_file(), "it is not a regular file");
        Ok(Self {
            size: file.len(),
            modified: file.modified()?,
            #[cfg(unix)]
            inode: (file.ino(), file.ctime(), file.ctime_nsec()),
        })
    }

    fn time_to_settle(&self) -> Duration {
        let since_epoch = self.modified.duration_since(SystemTime::UNIX_EPOCH);
        let quiet = match since_epoch.unwrap_or_default().subsec_nanos() {
            0 => COARSE_QUIET,
            _ => QUIET,
        };
        quiet.saturating_sub(self.modified.elapsed().unwrap_or_default())
    }
}
