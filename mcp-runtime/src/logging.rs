//! The log on stderr. A thread of its own writes it, so that a stderr that nobody reads stops no call.

use std::io::{self, Write};
use std::sync::{Condvar, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::writer::MakeWriterExt;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::{Registry, reload};

use crate::sync::lock;
use crate::{Error, os};

/// Past this much that is unwritten, lines are dropped.
const BACKLOG_BYTES: usize = 1 << 20;
/// How long a line is waited for before stderr counts as stalled.
const PATIENCE: Duration = Duration::from_millis(250);
const LAST_PATIENCE: Duration = Duration::from_secs(1);

struct Log {
    unwritten: Vec<u8>,
    dropped: u64,
    servers: usize,
    has_thread: bool,
    is_writing: bool,
    is_stalled: bool,
}

static LOG: Mutex<Log> = Mutex::new(Log {
    unwritten: Vec::new(),
    dropped: 0,
    servers: 0,
    has_thread: false,
    is_writing: false,
    is_stalled: false,
});
static CHANGED: Condvar = Condvar::new();

/// While this exists, only errors are waited for. The rest is when it is dropped.
pub(crate) struct Serving(());

impl Serving {
    pub(crate) fn begin() -> Self {
        lock(&LOG).servers += 1;
        Self(())
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        let mut log = lock(&LOG);
        log.servers -= 1;
        drop(CHANGED.wait_timeout_while(log, LAST_PATIENCE, |log| log.is_writing));
    }
}

/// The subscriber writes each event in one piece.
struct Line {
    is_urgent: bool,
}

impl Write for Line {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut log = lock(&LOG);
        let start = || std::thread::Builder::new().name("mcp-log".into()).spawn(write_all).is_ok();
        log.has_thread = log.has_thread || start();
        // The line may be the one that says that no thread can start.
        if !log.has_thread && os::is_stderr_ready() {
            drop(log);
            return io::stderr().write(line);
        }
        match log.unwritten.len() < BACKLOG_BYTES {
            true => log.unwritten.extend_from_slice(line),
            false => log.dropped += 1,
        }
        if !std::mem::replace(&mut log.is_writing, true) {
            CHANGED.notify_all();
        }
        // The program may be about to exit.
        if self.is_urgent || log.servers == 0 {
            drop(log);
            flush();
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write_all() {
    let mut log = lock(&LOG);
    loop {
        log =
            CHANGED.wait_while(log, |log| !log.is_writing).unwrap_or_else(PoisonError::into_inner);
        let mut bytes = std::mem::take(&mut log.unwritten);
        if let dropped @ 1.. = std::mem::take(&mut log.dropped) {
            let _ = writeln!(bytes, "{dropped} log lines were dropped while stderr was not read");
        }
        drop(log);
        let _ = io::stderr().write_all(&bytes);
        log = lock(&LOG);
        (log.is_writing, log.is_stalled) = (!log.unwritten.is_empty(), false);
        CHANGED.notify_all();
    }
}

/// Waits a little for what is unwritten, and says whether stderr takes more.
fn flush() -> bool {
    let is_pending = |log: &mut Log| log.is_writing && !log.is_stalled;
    let waited = CHANGED.wait_timeout_while(lock(&LOG), PATIENCE, is_pending);
    let (mut log, _) = waited.unwrap_or_else(PoisonError::into_inner);
    log.is_stalled = log.is_writing;
    !log.is_stalled
}

/// Starts the log unless the program has its own. `filter` falls back to `RUST_LOG`, and
/// replaces that of a log that was started earlier.
pub(crate) fn to_stderr(filter: Option<&str>) -> Result<(), Error> {
    static FILTER: OnceLock<reload::Handle<Targets, Registry>> = OnceLock::new();
    if let (Some(filter), Some(running)) = (filter, FILTER.get()) {
        return running.reload(parse(filter).map_err(Error::new)?).map_err(Error::new);
    }
    if tracing::dispatcher::has_been_set() {
        return Ok(());
    }
    let targets = match filter {
        Some(filter) => parse(filter).map_err(Error::new)?,
        // The variable may be meant for another program, so a bad one stops nothing.
        None => std::env::var("RUST_LOG")
            .ok()
            .and_then(|filter| parse(&filter).ok())
            .unwrap_or_else(|| {
                // A line for every call is only for those who ask.
                Targets::new()
                    .with_default(LevelFilter::INFO)
                    .with_target("mcp_runtime::engine", LevelFilter::WARN)
            }),
    };
    let (targets, handle) = reload::Layer::new(targets);
    FILTER.get_or_init(|| handle);
    let urgent = (|| Line { is_urgent: true }).with_max_level(tracing::Level::ERROR);
    let lines =
        tracing_subscriber::fmt::layer().with_writer(urgent.or_else(|| Line { is_urgent: false }));
    let _ = tracing::subscriber::set_global_default(
        tracing_subscriber::registry().with(targets).with(lines),
    );
    // A panic's text would block its call if nobody empties the pipe.
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| match flush() && os::is_stderr_ready() {
        true => print(panic),
        false => _ = Line { is_urgent: false }.write(format!("{panic}\n").as_bytes()),
    }));
    Ok(())
}

fn parse(filter: &str) -> Result<Targets, String> {
    // Python's names, which hosts' existing configurations have.
    let filter = match filter.to_ascii_lowercase().as_str() {
        "warning" => "warn",
        "critical" => "error",
        _ => filter,
    };
    // `Targets` would take a misspelt level for a module's name, and log nothing.
    let is_sound =
        |part: &str| part.contains('=') || !part.is_empty() && part.parse::<LevelFilter>().is_ok();
    let targets = filter.parse().ok().filter(|_| filter.split(',').all(is_sound));
    targets.ok_or_else(|| format!("unknown log level `{filter}`; use off, error, warn, info, debug, trace, or a list such as `warn,my_crate=debug`"))
}
