//! The server's settings: from flags, else the environment, else the settings file.

use std::env::{self, VarError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::auth::{Auth, Secret};
use super::env_file::EnvFile;

/// How the server is to run.
pub struct Settings {
    /// The SQLite file.
    pub database: PathBuf,
    /// The settings file that was read, as an absolute path.
    pub env_file: Option<PathBuf>,
    /// The secrets, if clients must present one.
    pub auth: Option<Auth>,
}

impl Settings {
    /// Reads the environment and `env_file`, or `.env` in the working folder.
    ///
    /// # Errors
    ///
    /// If it is unclear whether to authenticate, or against what.
    pub fn load(database: Option<PathBuf>, env_file: Option<&Path>) -> Result<Self> {
        let file = EnvFile::find(env_file)?;
        let auth = auth(file.as_ref())?;
        let database = database.map_or_else(|| unnamed_database(file.as_ref()), Ok)?;
        Ok(Self { database, env_file: file.map(|file| file.path), auth })
    }
}

fn unnamed_database(file: Option<&EnvFile>) -> Result<PathBuf> {
    if let Some((file, name)) = file.and_then(|file| Some((file, file.get("LEAVE_DB")?))) {
        ensure!(!name.is_empty(), "LEAVE_DB is empty in {}", file.path.display());
        // Beside the settings, because a host launches the server from any folder.
        return Ok(file.path.with_file_name(name));
    }
    let folder = dirs::data_local_dir().context("found no data folder: name a file with --db")?;
    Ok(folder.join("leave-management").join("leave.db"))
}

fn auth(file: Option<&EnvFile>) -> Result<Option<Auth>> {
    let Some(switch) = setting("MCP_AUTH_REQUIRED", file)? else {
        if ["MCP_SERVER_API_KEY", "MCP_SERVER_TOKEN"]
            .iter()
            .any(|name| matches!(setting(name, file), Ok(Some(_))))
        {
            eprintln!(
                "Warning: a key or token is set, but nothing asks for it without MCP_AUTH_REQUIRED=true."
            );
        }
        return Ok(None);
    };
    match switch.trim().to_ascii_lowercase().as_str() {
        "true" | "1" | "yes" | "on" => {}
        "false" | "0" | "no" | "off" => return Ok(None),
        _ => bail!("MCP_AUTH_REQUIRED is {switch:?}: set it to true or false"),
    }
    let key = secret("MCP_SERVER_API_KEY", file)?;
    let token = secret("MCP_SERVER_TOKEN", file)?;
    ensure!(
        key.is_some() || token.is_some(),
        "MCP_AUTH_REQUIRED is true, but neither MCP_SERVER_API_KEY nor MCP_SERVER_TOKEN is set"
    );
    Ok(Some(Auth { key, token }))
}

fn secret(name: &str, file: Option<&EnvFile>) -> Result<Option<Secret>> {
    let Some(text) = setting(name, file)? else { return Ok(None) };
    ensure!(!text.trim().is_empty(), "{name} is empty: give it a secret, or remove it");
    Ok(Some(Secret::new(&text)))
}

fn setting(name: &str, file: Option<&EnvFile>) -> Result<Option<String>> {
    match env::var(name) {
        Ok(value) => Ok(Some(value)),
        Err(VarError::NotPresent) => Ok(file.and_then(|file| file.get(name)).map(str::to_owned)),
        Err(VarError::NotUnicode(_)) => bail!("{name} is not UTF-8 text"),
    }
}
