//! One agent's route: A*, its accelerations, and smoothing.

mod astar;
mod by_sectors;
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
pub(crate) use by_sectors::route_by_sectors;
pub use heuristic::Heuristic;
pub(crate) use landmarks::Landmarks;
pub use options::{AStar, Method, PathError, PathOptions};
pub use pathfinder::Pathfinder;
pub use route::Route;
pub(crate) use smoothing::most_steps;
pub use stepping::{Node, Search};
