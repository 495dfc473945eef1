//! What a game asks of the library.

mod common;
mod games {
    mod any_calls;
    mod orders;
    mod queries;
    mod snapshots;
}
