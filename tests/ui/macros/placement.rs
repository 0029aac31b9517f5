use mcp_runtime::{data, prompt, tool, toolbox};

#[tool] //~
struct NotAFunction;

#[toolbox] //~
fn not_an_impl() {}

#[data] //~
fn not_a_type() {}

impl NotAFunction {
    #[tool]
    fn without_a_toolbox(&self) {} //~
}

#[tool]
#[prompt] //~
fn both() -> String {
    String::new()
}

fn main() {}
