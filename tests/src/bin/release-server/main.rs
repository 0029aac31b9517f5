//! A server for the tests of `check --against`. The variable `RELEASE` says which release it is.

mod demands;
mod shop;
mod single;

use mcp_runtime::{Error, Server};

fn main() -> Result<(), Error> {
    let server = Server::new("shop", "1.0.0");
    let release = std::env::var("RELEASE").map_err(Error::new)?;
    let server = match release.as_str() {
        "first" => server.toolbox(shop::first::Shop),
        "compatible" => server.toolbox(shop::compatible::Shop),
        "breaking" => server.toolbox(shop::breaking::Shop),

        "loose" => server.toolbox(demands::loose::Store),
        "strict" => server.toolbox(demands::strict::Store),

        "u32" => server.tool(single::count_u32_tool()),
        "u64" => server.tool(single::count_u64_tool()),

        "aliases" => server.tool(single::ship_tool().alias("send")),
        "no-tool-alias" => server.tool(single::ship_tool()),
        "no-parameter-alias" => server.tool(single::ship_without_memo_tool().alias("send")),
        "no-field-alias" => server.tool(single::ship_without_zip_tool().alias("send")),

        "optional-code" => server.tool(single::pay_tool()),
        "required-code" => server.tool(single::pay_with_code_tool()),

        "2-stars" => server.tool(single::rate_to_2_tool()),
        "3-stars" => server.tool(single::rate_to_3_tool()),
        "59-stars" => server.tool(single::rate_to_59_tool()),
        "60-stars" => server.tool(single::rate_to_60_tool()),

        _ => return Err(Error::new(format!("there is no release `{release}`"))),
    };
    server.run()
}
