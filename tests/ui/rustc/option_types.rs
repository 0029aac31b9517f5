use mcp_runtime::{prompt, tool};

#[tool]
fn text_for_a_number(#[param(default = "ten")] _limit: u32) {} //~

#[tool]
fn number_for_text(#[param(default = 10)] _name: &str) {} //~

#[tool]
fn fraction_for_an_integer(#[param(max = 1.5)] _limit: u32) {} //~

#[tool]
fn negative_for_unsigned(#[param(min = -1)] _limit: u32) {} //~

#[tool]
fn bound_on_text(#[param(min = 1)] _name: String) {} //~

#[tool]
fn length_of_a_number(#[param(max_len = 1)] _limit: u32) {} //~

#[tool]
fn pattern_on_a_number(#[param(pattern = "^1")] _limit: u32) {} //~

#[tool(title = 1)] //~
fn number_for_a_title() {}

#[prompt]
fn no_such_completer(#[param(complete = missing)] topic: String) -> String { topic } //~

fn main() {}
