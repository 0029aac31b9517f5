//! Employees' leave, kept in SQLite.

mod auth;
mod database;
mod dates;
mod env_file;
mod import;
mod ledger;
mod settings;
mod tools;

pub use auth::{Auth, Credentials};
pub use import::{Imported, import};
pub use settings::Settings;
pub use tools::Leave;
