//! How crowds behave. Every run is checked for walls, overlap and speed on every tick.

mod alone;
mod built_in;
#[path = "../common/mod.rs"]
mod common;
mod gatherings;
mod meetings;
mod streams;
