//! `server.json`, by which the MCP registry lists a bundle.

use std::path::Path;
use std::str::FromStr;

use serde_json::{Value, json};

use crate::Error;
use crate::cli::{file, in_file, print};
use crate::json::{self, elements};
use crate::seal::sha256_hex;

const FILE: &str = "server.json";
const SCHEMA: &str = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json";
const LONGEST_DESCRIPTION: usize = 100;
/// Stand for what only the author knows.
const NO_NAMESPACE: &str = "com.example";
const NO_ADDRESS: &str = "https://example.com";

/// `OWNER/NAME` on GitHub, which proves a namespace to the registry and may host a bundle for it.
#[derive(Clone, Debug)]
pub(super) struct Repository(String, String);

impl Repository {
    pub(super) fn owner(&self) -> &str {
        &self.0
    }

    fn url(&self) -> String {
        format!("https://github.com/{}/{}", self.0, self.1)
    }
}

impl FromStr for Repository {
    type Err = &'static str;

    fn from_str(url: &str) -> Result<Self, Self::Err> {
        let shape =
            regex_lite::Regex::new(r"^https://github\.com/([A-Za-z0-9-]+)/([\w.-]+?)(\.git)?/?$");
        let parts = shape.ok().and_then(|shape| shape.captures(url));
        let parts = parts.ok_or("expected https://github.com/OWNER/NAME")?;
        Ok(Self(parts[1].to_owned(), parts[2].to_owned()))
    }
}

pub(super) struct Release<'a> {
    pub(super) manifest: &'a Value,
    pub(super) file: &'a str,
    pub(super) bundle: &'a [u8],
}

impl Release<'_> {
    /// The working folder's `server.json` brought up to this release, or else a new one.
    pub(super) fn record(&self, repository: Option<&Repository>) -> Result<Value, Error> {
        let text = |key| self.manifest[key].as_str().unwrap_or_default();
        let (name, version) = (text("name"), text("version"));
        let summary = text("description").lines().next().unwrap_or(name);
        let mut record = read().map_err(in_file(Path::new(FILE)))?.unwrap_or_else(|| {
            json!({
                "$schema": SCHEMA,
                "name": format!("{NO_NAMESPACE}/{name}"),
                "description": String::from_iter(summary.chars().take(LONGEST_DESCRIPTION)),
                "version": version,
            })
        });
        let earlier = std::mem::replace(&mut record["version"], version.into());
        let mut packages = elements(&record["packages"]).to_vec();
        let place =
            packages.iter().position(|it| it["registryType"] == "mcpb").unwrap_or_else(|| {
                packages.push(json!({
                    "registryType": "mcpb",
                    "identifier": format!("{NO_ADDRESS}/{}", self.file),
                    "transport": { "type": "stdio" },
                }));
                packages.len() - 1
            });
        let package = &mut packages[place];
        let address = package["identifier"].as_str().unwrap_or_default();
        package["identifier"] = match repository {
            Some(repository) => {
                format!("{}/releases/download/v{version}/{}", repository.url(), self.file)
            }
            None if address.ends_with(self.file) => address.to_owned(),
            None => address.replace(earlier.as_str().unwrap_or(version), version),
        }
        .into();
        package["version"] = version.into();
        package["fileSha256"] = sha256_hex(self.bundle).into();
        record["packages"] = packages.into();
        if let Some(repository) = repository {
            if record["name"] == format!("{NO_NAMESPACE}/{name}") {
                record["name"] = format!("io.github.{}/{name}", repository.owner()).into();
            }
            if record["repository"]["url"] != repository.url() {
                record["repository"] = json!({ "url": repository.url(), "source": "github" });
            }
        }
        Ok(record)
    }
}

fn read() -> Result<Option<Value>, Error> {
    let text = file::read_or_empty(Path::new(FILE))?;
    let text = text.trim_start_matches('\u{feff}').trim();
    if text.is_empty() {
        return Ok(None);
    }
    let record: Value = json::parse(text).map_err(Error::new)?;
    match record["name"].as_str().is_some_and(|it| it.contains('/'))
        && record["version"].is_string()
    {
        true => Ok(Some(record)),
        false => Err(Error::new("it is not the MCP registry's; run `package` in another folder")),
    }
}

pub(super) fn save(record: &Value) -> Result<(), Error> {
    std::fs::write(FILE, format!("{record:#}\n")).map_err(in_file(Path::new(FILE)))?;
    print(&format!("Wrote {FILE}."))?;
    if record["name"].as_str().is_some_and(|name| name.starts_with(&format!("{NO_NAMESPACE}/"))) {
        eprintln!("Its name and address are examples; to publish it, add `--repository URL`.");
    }
    Ok(())
}
