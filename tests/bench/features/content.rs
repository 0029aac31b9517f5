//! What the feature servers serve. Large catalogues are opt-in, so that they slow no other row.

use std::sync::LazyLock;
use std::time::Duration;

use serde_json::{Value, json};

use crate::shapes::{Order, StoredOrders};

pub const MOTTO: &str = "Measure twice.";
pub const QUESTION: &str = "Are you sure?";

/// Whether `BENCH_WITH` names `extra`: `tools`, `filter`, `templates`, `progress` or `floor`.
pub fn has(extra: &str) -> bool {
    std::env::var("BENCH_WITH").is_ok_and(|extras| extras.split(',').any(|it| it == extra))
}

/// The numbers of the run-time entries of one kind.
pub fn numbers(extra: &str) -> std::ops::Range<usize> {
    0..if has(extra) { 1000 } else { 0 }
}

/// The name, description and schema of each run-time tool.
pub fn run_time_tools() -> impl Iterator<Item = (String, String, Value)> {
    numbers("tools").map(|n| {
        let properties = json!({
            "text": { "type": "string", "description": format!("What to find in table {n}") },
            "limit": { "type": "integer", "minimum": 1, "maximum": n + 1 },
            "exact": { "type": "boolean" },
        });
        let schema = json!({ "type": "object", "properties": properties, "required": ["text"] });
        (format!("tool{n}"), format!("Searches table {n}"), schema)
    })
}

/// The filter hides these from the client called `load`.
pub fn is_odd(tool: &str) -> bool {
    tool.ends_with(['1', '3', '5', '7', '9'])
}

pub fn stored_orders() -> StoredOrders {
    static ORDERS: LazyLock<Vec<Order>> = LazyLock::new(|| {
        let path = std::env::var("BENCH_ORDERS").expect("BENCH_ORDERS names a file");
        serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
    });
    StoredOrders { orders: &ORDERS }
}

pub fn pixels(count: usize) -> &'static [u8] {
    static PIXELS: LazyLock<Vec<u8>> =
        LazyLock::new(|| (0..=250).collect::<Vec<u8>>().repeat(20_000));
    &PIXELS[..count]
}

pub async fn wait(milliseconds: usize) -> &'static str {
    tokio::time::sleep(Duration::from_millis(milliseconds as u64)).await;
    "done"
}

/// The value of a flag on the command line.
pub fn flag(name: &str) -> Option<String> {
    std::env::args().skip_while(|argument| argument != name).nth(1)
}
