#![deny(dead_code)]

use mcp_runtime::{Server, tool};

#[tool]
fn listed() {}

#[tool]
fn forgotten() {} //~

fn main() {
    forgotten();
    let _ = Server::new("a", "1").tool(listed_tool());
}
