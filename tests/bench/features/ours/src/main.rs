//! Every timed feature, on mcp-runtime.

#[path = "../../content.rs"]
mod content;
#[path = "../../in_process.rs"]
mod in_process;
#[path = "../../shapes.rs"]
#[expect(dead_code, reason = "only the peers need a struct for their arguments")]
mod shapes;

use std::net::Ipv4Addr;

use futures_util::Stream;
use mcp_runtime::{AskError, Context, Error, Image, Resource, Server, Tool, data, toolbox};

use shapes::{Direction, Filter, Order, Search, StoredOrders};

#[data]
struct Confirm {
    sure: bool,
}

struct Features;

#[toolbox]
impl Features {
    /// Add two integers
    #[tool]
    fn add(a: i64, b: i64) -> i64 {
        a + b
    }

    /// Search
    #[tool]
    fn search(
        query: String,
        limit: Option<u32>,
        tags: Vec<String>,
        order: Direction,
        filter: Option<Filter>,
    ) -> Search {
        Search { query, limit, tags, order, filter }
    }

    /// Total the orders
    #[tool]
    fn total_orders(orders: Vec<Order>) -> String {
        shapes::totals(&orders)
    }

    /// List the orders
    #[tool]
    fn list_orders() -> StoredOrders {
        content::stored_orders()
    }

    /// Give each order
    #[tool]
    fn iterate_orders() -> impl Iterator<Item = &'static Order> {
        content::stored_orders().orders.iter()
    }

    /// Give each order as it comes
    #[tool]
    fn stream_orders() -> impl Stream<Item = &'static Order> {
        futures_util::stream::iter(content::stored_orders().orders)
    }

    /// Count the private addresses
    #[tool]
    fn count_private(#[param(parse)] addresses: Vec<Ipv4Addr>) -> usize {
        addresses.iter().filter(|address| address.is_private()).count()
    }

    /// Clear, with consent
    #[tool(confirm = "Clear {count}?")]
    fn clear(count: usize) -> usize {
        count
    }

    /// Draw
    #[tool]
    fn image(count: usize) -> Image {
        Image::new(content::pixels(count), "image/png")
    }

    /// Report progress
    #[tool]
    fn report(count: usize, ctx: &Context) -> &'static str {
        for done in 1..=count {
            ctx.progress(done as f64, Some(count as f64), "working");
        }
        "done"
    }

    /// Ask first
    #[tool]
    async fn ask(count: usize, ctx: &Context) -> Result<String, AskError> {
        let Confirm { sure } = ctx.elicit(content::QUESTION).await?;
        Ok(format!("{count} {sure}"))
    }

    /// Yield, then add
    #[tool]
    async fn add_later(a: i64, b: i64) -> i64 {
        tokio::task::yield_now().await;
        a + b
    }

    /// Wait
    #[tool(task)]
    async fn wait(count: usize) -> &'static str {
        content::wait(count).await
    }

    /// The motto
    #[resource("bench://motto")]
    fn motto() -> &'static str {
        content::MOTTO
    }

    /// Ask for a review
    #[prompt]
    fn review(title: &str) -> String {
        format!("Review {title}.")
    }
}

fn server() -> Server {
    let mut server = Server::new("features", "1.0.0").toolbox(Features);
    for (name, description, schema) in content::run_time_tools() {
        server = server.tool(Tool::new(&name, schema, |_, _| Ok("ok")).description(&description));
    }
    for n in content::numbers("templates") {
        let (name, template) = (format!("table{n}"), format!("bench://table{n}/{{row}}"));
        server = server.resource(Resource::new(&name, &template, move |variables, _| {
            Ok(format!("{n} {}", variables["row"].as_str().unwrap_or_default()))
        }));
    }
    if content::has("filter") {
        server = server.visible(|entry, ctx| {
            !content::is_odd(entry.name()) || ctx.client_name().is_none_or(|name| name != "load")
        });
    }
    server
}

fn main() -> Result<(), Error> {
    if content::has("floor") {
        // Every server's program makes these before its framework can do anything with them.
        let tools: Vec<_> = content::run_time_tools().collect();
        println!("{}", std::hint::black_box(&tools).len());
        std::process::exit(0);
    }
    let Some(tool) = content::flag("--in-process") else { return server().run() };
    let tools = server().in_process()?;
    let call = async |arguments| tools.call(&tool, arguments).await.unwrap();
    let runtime = tokio::runtime::Runtime::new().unwrap();
    runtime.block_on(in_process::time(call, |reply| reply.raw().clone()));
    Ok(())
}
