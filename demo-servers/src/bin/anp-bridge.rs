//! Serves the bridge to ANP agents.

use std::process::ExitCode;

use clap::Parser;
use demo_servers::anp::{self, Callers, Options};
use mcp_runtime::cli;

/// Lets an MCP host talk to ANP agents, with did:wba authentication.
#[derive(Parser)]
#[command(name = "anp-bridge", version)]
struct Flags {
    #[command(flatten)]
    bridge: Options,
    #[command(flatten)]
    mcp: cli::Args,
}

fn main() -> ExitCode {
    // Returning the error would print a backtrace for a mere bad setting.
    let Err(error) = run(Flags::parse()) else { return ExitCode::SUCCESS };
    eprintln!("Error: {error:#}");
    ExitCode::FAILURE
}

fn run(Flags { bridge, mut mcp }: Flags) -> anyhow::Result<()> {
    bridge.pin_identity(&mut mcp);
    let callers = if mcp.serves_http() { Callers::Many } else { Callers::One };
    Ok(anp::server(&bridge, callers)?.run_with::<Flags>(mcp)?)
}
