//! What a game asks of the library.

mod any_calls;
#[path = "../common/mod.rs"]
mod common;
mod orders;
mod queries;
mod snapshots;
