//! The ceiling over HTTP: a handler that reads `add`'s arguments and checks nothing.

use axum::serve::ListenerExt;
use axum::{Json, Router, routing::post};
use serde::Deserialize;

#[derive(Deserialize)]
struct Request {
    id: u64,
    params: Params,
}

#[derive(Deserialize)]
struct Params {
    arguments: Arguments,
}

#[derive(Deserialize)]
struct Arguments {
    a: i64,
    b: i64,
}

async fn add(
    Json(Request { id, params }): Json<Request>,
) -> ([(&'static str, &'static str); 1], String) {
    let sum = params.arguments.a + params.arguments.b;
    let result =
        format!(r#"{{"content":[{{"type":"text","text":"{sum}"}}],"resultType":"complete"}}"#);
    (
        [("content-type", "application/json")],
        format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#),
    )
}

#[tokio::main]
async fn main() -> std::io::Result<()> {
    let address = std::env::args().nth(2).expect("--http ADDR");
    let listener =
        tokio::net::TcpListener::bind(address).await?.tap_io(|stream| _ = stream.set_nodelay(true));
    axum::serve(listener, Router::new().route("/mcp", post(add))).await
}
