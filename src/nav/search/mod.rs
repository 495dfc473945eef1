//! One agent's route: A*, its accelerations, and smoothing.

mod astar;
mod heuristic;
mod jumps;
mod landmarks;
mod nodes;
mod open_set;
mod options;
mod pathfinder;
mod route;
mod smoothing;
mod stepping;

pub(crate) use astar::{Engine, Setting};
pub use heuristic::Heuristic;
pub(crate) use landmarks::Landmarks;
pub use options::{AStar, Method, PathError, PathOptions};
pub use pathfinder::Pathfinder;
pub use route::Route;
pub use stepping::{Node, Search};
