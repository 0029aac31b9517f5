//! Serves the bridge to ANP agents.

use clap::Parser;
use demo_servers::anp::{self, Callers, Options};
use mcp_runtime::{Error, cli};

/// Lets an MCP host talk to ANP agents, with did:wba authentication.
#[derive(Parser)]
#[command(name = "anp-bridge", version)]
struct Flags {
    #[command(flatten)]
    bridge: Options,
    #[command(flatten)]
    mcp: cli::Args,
}

fn main() -> Result<(), Error> {
    let Flags { bridge, mut mcp } = Flags::parse();
    bridge.pin_identity(&mut mcp);
    let callers = if mcp.serves_http() { Callers::Many } else { Callers::One };
    anp::server(&bridge, callers).map_err(Error::new)?.run_with::<Flags>(mcp)
}
