//! Tool sets built with `mcp-runtime`, one module each. A thin binary serves each of them.

pub mod order_status;
