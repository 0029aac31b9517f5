//! Serves the order status tool.

use demo_servers::order_status::query_order_status_tool;
use mcp_runtime::Server;

fn main() -> Result<(), mcp_runtime::Error> {
    Server::new("order-status", env!("CARGO_PKG_VERSION")).tool(query_order_status_tool()).run()
}
