//! Serves the document analysis tools.

use std::io;
use std::path::PathBuf;

use clap::Parser;
use demo_servers::doc_analyzer::{FileTools, Roots, TextTools};
use mcp_runtime::Server;

/// Analyses contracts, and summarises and classifies documents, in Chinese and English.
#[derive(Parser)]
#[command(name = "doc-analyzer", version)]
struct Cli {
    /// Offer `analyze_file` for the files in this folder; may be repeated
    #[arg(long, value_name = "DIR", global = true)]
    root: Vec<PathBuf>,
    #[command(flatten)]
    server: mcp_runtime::cli::Args,
}

fn main() -> Result<(), mcp_runtime::Error> {
    let cli = Cli::parse();
    let mut server = Server::new("doc-analyzer", env!("CARGO_PKG_VERSION")).toolbox(TextTools);
    if !cli.root.is_empty() {
        let roots =
            Roots::new(&cli.root).map_err(|error| io::Error::other(format!("{error:#}")))?;
        server = server.toolbox(FileTools(roots));
    }
    server.run_with::<Cli>(cli.server)
}
