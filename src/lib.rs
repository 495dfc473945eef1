//! A data-parallel crowd simulation engine.
//!
//! A [`Simulation`] moves units over a [`Map`]. They follow [`FlowField`]s, avoid each other, and
//! never pass through a wall. The same calls give the same bits on every run.
//!
//! ```
//! use throng::{Goal, Map, Settings, Simulation, UnitDef, Vec2};
//!
//! let map = Map::from_rows("
//!     ....#.....
//!     ....#.....
//!     ..........
//!     ....#.....")?;
//! let mut simulation = Simulation::new(map, Settings::default())?;
//! let unit = simulation.spawn(Vec2::new(0.5, 0.5), &UnitDef::default())?;
//! simulation.send(&[unit], Goal::stop_at(Vec2::new(9.0, 0.5)))?;
//! while simulation.walking() > 0 {
//!     simulation.step();
//! }
//! assert!(simulation.unit(unit).unwrap().position.x > 8.9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Scene`] sets up a simulation from a TOML file. Maps, fields and the [`Pathfinder`] also work
//! without a crowd.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod crowd;
mod draft;
mod formats;
mod map;
mod nav;
mod scene;
mod simd;
mod simulation;
mod storage;

pub use draft::Draft;
pub use formats::{
    LoadError, MapFile, MapFormat, MapObject, MapOptions, Query, Role, TrajectoryWriter,
};
pub use glam::Vec2;
pub use map::{Cell, CellRect, Map, MapError, Rect};
pub use nav::field::{Directions, FieldError, FieldGoal, FieldOptions, FlowField};
pub use nav::search::{
    AStar, Heuristic, Method, Node, PathError, PathOptions, Pathfinder, Route, Search,
};
pub use nav::sector::Sectors;
pub use nav::{Metric, Navigation, OnArrival, UnknownMetric};
pub use scene::{
    CountingLine, CrowdSurvey, Edits, Ending, GoalSurvey, MeasuringArea, Reach, Reading, Scene,
    Study, Survey,
};
pub use simd::SimdLevel;
pub use simulation::{
    Columns, Event, FieldMode, Goal, Hit, Preview, Settings, Simulation, SimulationError,
    SnapshotError, Unit, UnitDef, UnitId, UnitState,
};

/// Runs the examples in the README and the manual as tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/fields.md")]
#[doc = include_str!("../docs/games.md")]
#[doc = include_str!("../docs/routes.md")]
struct Manual;
