//! What callers hand to a simulation, and what they get back.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::map::Rect;
use crate::nav::{Navigation, OnArrival};
use crate::simd::SimdLevel;

/// What holds for a whole simulation.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The seconds that one [`step`](crate::Simulation::step) covers, from 0.001 to 1.
    pub tick: f32,
    /// The vector instructions to use.
    pub simd: SimdLevel,
    /// Whether fields cover the whole map, or just the way ahead of their units.
    pub fields: FieldMode,
    /// The bytes that fields may hold before they give back what they can work out again. That
    /// changes no result. The directions of the tiles that units stand on are always kept.
    pub field_memory: usize,
    /// Whether jams count as costs, so that a crowd spreads over parallel streets and exits.
    pub avoids_congestion: bool,
}

/// How much of the map a simulation's fields cover.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FieldMode {
    /// Whole on a map of up to 2048² cells, and segmented on a larger one.
    #[default]
    Auto,
    /// All of it.
    Whole,
    /// The way ahead of their units, which is found over [`Sectors`](crate::Sectors). Routes of
    /// single units are found that way too. The first spawn of each body size surveys the sectors.
    Segmented,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            tick: 0.05,
            simd: SimdLevel::default(),
            fields: FieldMode::Auto,
            field_memory: 512 << 20,
            avoids_congestion: true,
        }
    }
}

/// A unit to spawn. The default is a walking person, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UnitDef {
    /// In world units: from 0.01 to 32 cells.
    pub radius: f32,
    /// In world units per second: from 0.0005 to 16 cells a tick.
    pub speed: f32,
    /// How fast it changes its velocity, in world units per second². By default that would bring it
    /// to its speed in 0.6 s, or sooner if it is fast for its size. It always stops in time.
    pub acceleration: Option<f32>,
    /// The seconds that it keeps between itself and the unit ahead, from 0 to 5. One that makes over
    /// 7.7 radii a second keeps the distance that it would at that pace.
    pub time_gap: f32,
    /// From 0 to 15. A walking unit yields to one of a higher priority. In the lanes of a narrow
    /// passage, all count as 0.
    pub priority: u8,
    /// Any number, for the caller's own use.
    pub user_data: u64,
}

impl UnitDef {
    /// A walking person, in metres. Crowds of these agree with measured ones.
    pub const PEDESTRIAN: Self = Self {
        radius: 0.2,
        speed: 1.34,
        acceleration: None,
        time_gap: 0.75,
        priority: 0,
        user_data: 0,
    };
    /// A game's running monster, in metres, which treads on the heels of the one ahead.
    pub const HORDE: Self = Self { radius: 0.3, speed: 4.0, time_gap: 0.15, ..Self::PEDESTRIAN };
}

impl Default for UnitDef {
    fn default() -> Self {
        Self::PEDESTRIAN
    }
}

/// Where to send units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    /// Points or areas, in world units. Each unit goes to the one that is cheapest to reach.
    pub areas: Vec<Rect>,
    /// What the units do there.
    pub on_arrival: OnArrival,
    /// How they find the way.
    pub navigation: Navigation,
}

impl Goal {
    /// The units gather at a point, or in the middle of an area.
    pub fn stop_at(area: impl Into<Rect>) -> Self {
        Self {
            areas: vec![area.into()],
            on_arrival: OnArrival::Stop,
            navigation: Navigation::Field,
        }
    }

    /// The units leave the simulation at a point or an area.
    pub fn leave_at(area: impl Into<Rect>) -> Self {
        Self { on_arrival: OnArrival::Leave, ..Self::stop_at(area) }
    }

    /// The units arrive as they enter a point or an area, and wait there for their next order.
    pub fn pass_through(area: impl Into<Rect>) -> Self {
        Self { on_arrival: OnArrival::Pass, ..Self::stop_at(area) }
    }

    /// The same goal, which another point or area also counts as.
    pub fn or(mut self, area: impl Into<Rect>) -> Self {
        self.areas.push(area.into());
        self
    }

    /// The same goal, to which each unit finds a route of its own.
    pub fn by_path(self) -> Self {
        Self { navigation: Navigation::Path, ..self }
    }
}

/// Names one unit for as long as it exists, and never another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct UnitId {
    pub(super) slot: u32,
    pub(crate) generation: u32,
}

impl UnitId {
    /// A small number that no other living unit has. Units count up from 0 as they are spawned,
    /// except that a new one takes the number of one that was removed.
    pub fn index(self) -> usize {
        self.slot as usize
    }
}

/// What a unit is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum UnitState {
    /// It has no goal.
    Idle,
    /// It has no goal, and does not make way.
    Holding,
    /// It walks at the velocity that it was given.
    Driven,
    /// It is on its way.
    Walking,
    /// It keeps trying, but for 20 s neither it nor anyone in touch with it has gained ground.
    /// Or strangers have kept it, at the front of its crowd, from gaining any for 180 s.
    Blocked,
    /// It has come to rest at its goal, or among those gathered there.
    Arrived,
    /// Its goal is out of reach, and it has come to rest as near as it could.
    Stranded,
}

/// A unit as it is now. Lengths are in world units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unit {
    /// Its name.
    pub id: UnitId,
    /// The centre of its body.
    pub position: Vec2,
    /// Where to draw it so that it moves smoothly: between its last two positions, by the time that
    /// [`advance`](crate::Simulation::advance) has left over.
    pub drawn_position: Vec2,
    /// Its move in the last tick, per second.
    pub velocity: Vec2,

    /// The radius of its body.
    pub radius: f32,
    /// The speed at which it walks when nothing is in its way.
    pub speed: f32,
    /// What it is doing.
    pub state: UnitState,
    /// The number that it was spawned with.
    pub user_data: u64,
}

/// Something that happened to a unit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Event {
    /// It reached its goal. If it left there, its id is no longer valid.
    Arrived(Unit),
    /// No route leads to its goal, so it walks to the nearest place that it can reach.
    Unreachable(Unit),
    /// It has become [`UnitState::Blocked`].
    Blocked(Unit),
}

/// Why a call was refused. A refused call changes nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SimulationError {
    /// A number is out of its range.
    #[error("the {name} must be a number from {least} to {most}, not {value}")]
    OutOfRange {
        /// What the number means.
        name: &'static str,
        /// The number that was given.
        value: f32,
        /// The least that it can be, on this map and with this tick.
        least: f32,
        /// The most that it can be.
        most: f32,
    },
    /// A position or goal is not on the map.
    #[error("{place} is not on the map, which runs from [0, 0] to {size}")]
    OffMap {
        /// The position, or the goal's first corner.
        place: Vec2,
        /// The map's size in world units.
        size: Vec2,
    },
    /// A goal has an empty list of areas.
    #[error("a goal needs at least one area")]
    NoAreas,
    /// The map has no place for a body of this size.
    #[error("no place on the map is wide enough for a body of radius {0}")]
    NoRoom(f32),
    /// There would be more than [`Simulation::MAX_UNITS`](crate::Simulation::MAX_UNITS).
    #[error("a simulation holds at most {} units", crate::Simulation::MAX_UNITS)]
    TooManyUnits,
    /// The unit has left or was removed.
    #[error("the unit no longer exists")]
    StaleId(UnitId),
}

pub(super) fn check_range(
    name: &'static str,
    value: f32,
    least: f32,
    most: f32,
) -> Result<(), SimulationError> {
    // The limits are products of floats. A value that is one but for their rounding passes.
    if (least * 0.99999..=most).contains(&value) {
        Ok(())
    } else {
        let [least, most] =
            [least, most].map(|limit| format!("{limit:.5e}").parse().unwrap_or(limit));
        Err(SimulationError::OutOfRange { name, value, least, most })
    }
}
