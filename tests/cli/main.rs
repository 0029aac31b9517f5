//! The command line of a real binary: `list`, `call`, `check` and `config`, and a program's own flags.

mod commands;
mod config;
mod own_command_line;
#[cfg(unix)]
mod terminal;

use tests::command;

const SHOP: &str = env!("CARGO_BIN_EXE_feature-server");
const PLANNER: &str = env!("CARGO_BIN_EXE_planner-server");
