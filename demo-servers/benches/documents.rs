//! Times each tool of doc-analyzer on 1 MiB and on 4 MiB of ordinary and of awkward text.

use std::time::Instant;

use anyhow::Result;
use demo_servers::doc_analyzer::TextTools;
use mcp_runtime::Server;
use mcp_runtime::testing::Client;
use serde_json::json;

const TEXTS: [(&str, &str); 7] = [
    ("Chinese contracts", include_str!("../tests/doc_analyzer/cases/contracts-zh.txt")),
    ("English contracts", include_str!("../tests/doc_analyzer/cases/contracts-en.txt")),
    ("mixed documents", include_str!("../tests/doc_analyzer/cases/classes.txt")),
    ("one Chinese line", "双方就合作事项达成如下约定"),
    ("one English line", "the parties agree that "),
    ("party markers", "甲方：乙方："),
    ("dates and amounts", "On January 2, 2024 pay $1,000. 2024年1月2日付人民币壹万元。\n"),
];

fn main() -> Result<()> {
    let mut client = Client::new(Server::new("bench", "0").toolbox(TextTools));
    // The first call of a tool loads its dictionary and patterns, and that is counted.
    for (kind, piece) in TEXTS {
        for tool in ["analyze_contract", "summarize_document", "classify_document"] {
            let mut seconds = Vec::new();
            for bytes in [1_usize << 20, 4 << 20] {
                let arguments = json!({ "text": piece.repeat(bytes.div_ceil(piece.len())) });
                let start = Instant::now();
                client.call(tool, arguments)?;
                seconds.push(start.elapsed().as_secs_f64());
            }
            let (small, ratio) = (seconds[0], seconds[1] / seconds[0]);
            println!("{kind:<20}{tool:<20}1 MiB: {small:.3} s; 4 MiB: {ratio:.1} times as long");
        }
    }
    Ok(())
}
