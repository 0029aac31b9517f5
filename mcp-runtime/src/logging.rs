//! The log on stderr.

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;

use crate::Error;

/// Starts the log unless the program has its own. `filter` falls back to `RUST_LOG`.
pub(crate) fn to_stderr(filter: Option<&str>) -> Result<(), Error> {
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
                    .with_target("mcp_runtime::dispatch", LevelFilter::WARN)
            }),
    };
    let subscriber = tracing_subscriber::registry()
        .with(targets)
        .with(tracing_subscriber::fmt::layer().with_writer(std::io::stderr));
    let _ = tracing::subscriber::set_global_default(subscriber);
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
