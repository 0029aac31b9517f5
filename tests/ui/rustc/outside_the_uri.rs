use mcp_runtime::resource;

#[resource("book://{isbn}")]
fn page(isbn: &str, _number: u32) -> &str { isbn } //~

fn main() {}
