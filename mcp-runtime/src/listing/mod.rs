//! What `list --json` saves of a server, and what in a later build would break the callers of that.
//!
//! [`saved`] has the format. [`entries`] pairs each saved entry with today's, and [`compare`] holds
//! their schemas against each other.

mod aliases;
mod alternatives;
mod compare;
mod contract;
mod entries;
mod flow;
mod keywords;
mod saved;
mod templates;
mod unversioned;

pub(crate) use entries::breaking_changes;
pub(crate) use saved::Listing;
#[cfg(feature = "cli")]
pub(crate) use saved::{key_of, listed_entries};
