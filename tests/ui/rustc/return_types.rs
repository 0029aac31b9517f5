use mcp_runtime::{prompt, resource, tool};

struct Plain;

#[tool]
fn value() -> Plain { Plain } //~

#[tool]
async fn success() -> Result<Plain, String> { Ok(Plain) } //~

#[tool]
fn failure() -> Result<String, Plain> { Err(Plain) } //~

#[resource("plain://one")]
fn record() -> Option<Plain> { None } //~

#[prompt]
fn numbers() -> Vec<u8> { Vec::new() } //~

fn main() {}
