//! What is known of the programs that use MCP servers, as one table with a row for each.
//!
//! Other code asks a row for a fact, and never compares names. To add a host, add a row to
//! [`table`]. To add a kind of quirk, add a field to [`Quirks`] and ask for it where it matters.
//! A fact that can be tried has a test against the real host in `tests/hosts`.

// Only the command line reads the facts about installing and checking.
#![cfg_attr(not(feature = "install"), allow(dead_code))]

mod hazard;
mod installation;
mod quirks;
mod row;
mod table;

pub(crate) use hazard::{Evidence, Hazard};
pub(crate) use installation::{
    Base, CallTimeout, EntryShape, Expansion, Installation, Place, Syntax,
};
pub(crate) use quirks::{BesideStructure, Quirks, SchemaTrimming};
pub(crate) use row::Host;
pub(crate) use table::{DUMMY_ARGUMENT, HOSTS, quirks_of};
