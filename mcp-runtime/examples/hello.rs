//! The smallest server. Try `cargo run --example hello -- call add a=2 b=3`.

use mcp_runtime::{Server, tool};

/// Adds two integers.
#[tool(read_only)]
fn add(a: i64, b: i64) -> i64 {
    a + b
}

fn main() -> Result<(), mcp_runtime::Error> {
    Server::new("hello", "1.0.0").tool(add_tool()).run()
}
