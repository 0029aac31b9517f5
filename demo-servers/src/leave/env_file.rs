//! The server's settings file.

use std::collections::HashMap;
use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

/// All that is taken from the file. The client's credentials are not among them: a server that
/// read both sides of the comparison from one file would admit everyone.
const SETTINGS: [&str; 4] =
    ["LEAVE_DB", "MCP_AUTH_REQUIRED", "MCP_SERVER_API_KEY", "MCP_SERVER_TOKEN"];

pub(super) struct EnvFile {
    pub(super) path: PathBuf,
    values: HashMap<String, String>,
}

impl EnvFile {
    /// The file that was named, or else `.env` in the working folder if there is one.
    pub(super) fn find(named: Option<&Path>) -> Result<Option<Self>> {
        let default = Path::new(".env");
        // A folder of that name is a Python environment. A dangling link is a lost file: an error.
        let has_default = default.symlink_metadata().is_ok() && !default.is_dir();
        let Some(path) = named.or(has_default.then_some(default)) else {
            return Ok(None);
        };
        let path = path::absolute(path)?;
        let values = read(&path)
            .with_context(|| format!("cannot read the settings in {}", path.display()))?;
        Ok(Some(Self { path, values }))
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }
}

fn read(path: &Path) -> Result<HashMap<String, String>> {
    // The parser trips over a byte-order mark, and over a space that ends the file.
    let text = fs::read_to_string(path)? + "\n";
    let text = text.trim_start_matches('\u{feff}');
    let mut values = HashMap::new();
    // Unquoted, the secret `ab$Xk29` shrinks to `ab`, and `${MCP_API_KEY}` matches every client.
    // To notice that, the text is also read with each `$` swapped for a character that is inert.
    let inert = text.replace("\\$", "\0").replace('$', "\0");
    for ((name, value), (_, written)) in parse(text)?.into_iter().zip(parse(&inert)?) {
        // Ignoring `mcp_auth_required=true` would leave the server open.
        let setting = name.to_ascii_uppercase();
        if !SETTINGS.contains(&setting.as_str()) {
            continue;
        }
        ensure!(
            !setting.starts_with("MCP_SERVER_") || written.replace('\0', "$") == value,
            "{name} has a $, which would be read as a variable: put the value in single quotes"
        );
        let earlier = values.insert(setting, value.clone());
        ensure!(
            earlier.is_none_or(|earlier| earlier == value),
            "{name} is set twice, to different values"
        );
    }
    Ok(values)
}

fn parse(text: &str) -> Result<Vec<(String, String)>> {
    let entries = dotenvy::from_read_iter(text.as_bytes());
    entries.map(|entry| entry.map_err(|error| without_secrets(error, text))).collect()
}

/// The parser's message quotes the line, which may hold a secret and would land in a host's log.
fn without_secrets(error: dotenvy::Error, text: &str) -> anyhow::Error {
    let dotenvy::Error::LineParse(piece, _) = error else {
        return error.into();
    };
    let piece = piece.lines().next().unwrap_or_default();
    let is_culprit = |line: &&str| line.contains(piece) && !line.trim_start().starts_with('#');
    let line = 1 + text.lines().take_while(|line| !is_culprit(line)).count();
    anyhow!(
        "line {line} is not NAME=value: put a value with spaces or backslashes in single quotes"
    )
}
