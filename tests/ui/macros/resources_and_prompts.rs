use mcp_runtime::{prompt, resource, toolbox};

#[resource]
fn no_uri() {} //~

#[resource("pages/1")] //~
fn no_scheme() {}

#[resource("book://{isbn")] //~
fn unclosed(_isbn: &str) {}

#[resource("book://{page-size}", rename_all = "kebab-case")] //~
fn illegal_variable(_page_size: &str) {}

#[resource("book://{ibsn}")] //~
fn misspelt(isbn: &str) -> &str { isbn }

#[resource("book://{isbn}")] //~
fn no_parameter() {}

#[resource("book://{id}/{id}")] //~
fn twice(id: &str) -> &str { id }

#[resource("book://all", mime = "text/plain")] //~
fn misspelt_option() {}

#[prompt(read_only)] //~
fn hinted() {}

#[prompt]
fn with_header(#[param(header = "Topic")] _topic: &str) {} //~

struct Library;

#[toolbox]
impl Library {
    #[resource("book://all")]
    fn all(&self) {}

    #[resource("book://all")] //~
    fn every(&self) {}
}

fn main() {}
