//! `check`: what some host would reject. One bad tool often costs a server its whole list.

use serde_json::Value;

use super::terminal::Terminal;
use super::{print, rpc_error};
use crate::transport::local::LocalClient;
use crate::{Error, schema};

const LONGEST_NAME: usize = 40;
const LONGEST_DESCRIPTION: usize = 2048;
const LARGEST_SCHEMA: usize = 4096;

pub(super) fn run(client: &mut LocalClient) -> Result<(), Error> {
    let tools = client.list("tools/list", "tools", &mut Terminal).map_err(rpc_error)?;
    let mut found = 0;
    for tool in &tools {
        for hazard in hazards(tool) {
            print(&format!("{}: {hazard}", tool["name"].as_str().unwrap_or_default()))?;
            found += 1;
        }
    }
    print(&format!(
        "Tool list: {} tool(s), {} bytes.",
        tools.len(),
        Value::from(&tools[..]).to_string().len()
    ))?;
    if found == 0 {
        print("No hazards.")
    } else {
        Err(Error::new(format!("{found} hazard(s) found")))
    }
}

fn hazards(tool: &Value) -> Vec<String> {
    let name = tool["name"].as_str().unwrap_or_default();
    let description = tool["description"].as_str().unwrap_or_default().trim().chars().count();
    let size = tool["inputSchema"].to_string().len();
    let mut found = Vec::from_iter(
        [
            name.contains('.').then(|| "the name has a dot, which Claude Desktop and Codex reject; keep it as an `alias`".into()),
            (name.len() > LONGEST_NAME).then(|| format!("the name is over {LONGEST_NAME} characters; Cursor allows 60 with the server's")),
            (description == 0).then(|| "the description is missing; add a doc comment".into()),
            (description > LONGEST_DESCRIPTION).then(|| format!("the description is over {LONGEST_DESCRIPTION} characters, where Claude Code cuts it")),
            (size > LARGEST_SCHEMA).then(|| format!("the schema has {size} bytes, over 4 KB")),
        ]
        .into_iter()
        .flatten(),
    );
    found.extend(schema::hazards(&tool["inputSchema"]));
    found
}
