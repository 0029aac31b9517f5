//! The SQLite file: its format, its creation and its transactions.

use std::fs;
use std::path::{self, Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, TransactionBehavior};

const FORMAT_VERSION: i32 = 1;
/// Tells our files from those of other programs.
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"LEAV");
/// How long to wait for another process's transaction.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// What a transaction puts in a database that it finds new.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Seed {
    Samples,
    Nothing,
}

/// Each transaction opens the file and checks its format anew, so a server that runs for months
/// notices a restored backup, or an upgrade by a later release.
pub(super) struct Database {
    path: PathBuf,
    /// SQLite's own lock makes waiters poll, which starves some of a busy server's calls.
    turn: Mutex<()>,
}

impl Database {
    /// Refuses a file that is not ours to write. A missing one is left for the first transaction
    /// to create, so that printing the host configuration does not put samples ahead of an import.
    pub(super) fn open(path: &Path) -> Result<Self> {
        // An absolute path is never taken for `:memory:` or a URI.
        let path = path::absolute(path)?;
        let turn = Mutex::default();
        let database = Self { path, turn };
        if database.path.exists() {
            let checked = database.connect().and_then(|file| is_new(&file));
            checked.with_context(|| database.trouble())?;
        }
        Ok(database)
    }

    /// Runs `work` alone among all processes, and keeps all of its changes or none.
    pub(super) fn transact<T>(
        &self,
        seed: Seed,
        work: impl FnOnce(&Connection) -> Result<T>,
    ) -> Result<T> {
        let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        let mut connection = self.connect().with_context(|| self.trouble())?;
        let transaction = begin(&mut connection, seed).with_context(|| self.trouble())?;
        let outcome = work(&transaction).map_err(|error| match error.is::<rusqlite::Error>() {
            true => error.context(self.trouble()),
            false => error,
        })?;
        transaction.commit().with_context(|| self.trouble())?;
        Ok(outcome)
    }

    fn connect(&self) -> Result<Connection> {
        if let Some(folder) = self.path.parent() {
            fs::create_dir_all(folder)?;
        }
        let connection = Connection::open(&self.path)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        // We keep no write-ahead log. Merging another program's would change a file that we refuse.
        let mut log = self.path.clone().into_os_string();
        log.push("-wal");
        let has_log = Path::new(&log).exists();
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log)?;
        // With these, a commit is on the disk before it is answered, on macOS too.
        connection.execute_batch("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON")?;
        Ok(connection)
    }

    fn trouble(&self) -> String {
        format!("cannot use the database {}", self.path.display())
    }
}

fn begin(connection: &mut Connection, seed: Seed) -> Result<rusqlite::Transaction<'_>> {
    // Taking the write lock first means that what a transaction has checked stays true, and that
    // of several processes on a new file exactly one creates it.
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    if is_new(&transaction)? {
        transaction.execute_batch(include_str!("schema.sql"))?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", FORMAT_VERSION)?;
        if seed == Seed::Samples {
            transaction.execute_batch(include_str!("samples.sql"))?;
        }
    }
    Ok(transaction)
}

/// Whether the file is yet to be filled. It is an error if it holds anything but our format.
fn is_new(connection: &Connection) -> Result<bool> {
    let format: (i32, i32, bool) = connection.query_row(
        "SELECT application_id, user_version, EXISTS (SELECT 1 FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
        [],
        |row| row.try_into(),
    )?;
    match format {
        (0, 0, false) => Ok(true),
        (APPLICATION_ID, FORMAT_VERSION, _) => Ok(false),
        (APPLICATION_ID, version, _) if version > FORMAT_VERSION => bail!(
            "its format version {version} is newer than the version {FORMAT_VERSION} \
             that this release reads: upgrade leave-management"
        ),
        (_, version, _) => bail!(
            "it belongs to another program (format version {version}): name a new file with --db"
        ),
    }
}
