//! Compares a call among three orders with one among a million, through the in-process client.

use std::fs;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, ensure};
use demo_servers::order_status::Orders;
use mcp_runtime::Server;
use mcp_runtime::testing::Client;
use serde_json::json;

const FIRST: usize = 25_000_000;
const STATUSES: [&str; 3] = ["已发货", "已完成", "已取消"];
const SIZES: [usize; 2] = [3, 1_000_000];
const CALLS: usize = 20_000;

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let mut shops = Vec::new();
    for size in SIZES {
        let path = folder.path().join(format!("{size}.csv"));
        let rows = (0..size).map(|n| format!("{},{}\n", FIRST + n, STATUSES[n % 3]));
        fs::write(&path, format!("订单号,订单状态\n{}", rows.collect::<String>()))?;
        // An older file is read without waiting for its writer.
        let earlier = SystemTime::now() - Duration::from_secs(60);
        fs::File::options().write(true).open(&path)?.set_modified(earlier)?;

        let start = Instant::now();
        let orders = Orders::open(Some(&path))?;
        println!("{size} orders: read in {:.2?}", start.elapsed());
        shops.push((size, Client::new(Server::new("bench", "0").toolbox(orders)), Vec::new()));
    }

    // Taking turns spreads the machine's noise over both.
    for call in 0..CALLS {
        for (size, client, times) in &mut shops {
            let n = call * 7919 % *size;
            let arguments = json!({ "orderNo": (FIRST + n).to_string() });
            let start = Instant::now();
            let reply = client.call("queryOrderStatus", arguments)?;
            times.push(start.elapsed());
            ensure!(reply.text().ends_with(STATUSES[n % 3]), "wrong answer: {}", reply.text());
        }
    }

    let mut medians = Vec::new();
    for (size, _, mut times) in shops {
        times.sort();
        println!("{size} orders: median call {:.1?}", times[CALLS / 2]);
        medians.push(times[CALLS / 2]);
    }
    println!("ratio: {:.2}", medians[1].div_duration_f64(medians[0]));
    Ok(())
}
