//! The distances and rates that follow from a unit's radius, speed and manner.

use fearless_simd::{f32x8, prelude::*};
use serde::{Deserialize, Serialize};

use super::column::{floats, ints};
use super::manner::{self, Manners};
use super::units::Body;

/// A unit keeps its time gap as if it made at most this many radii a second, so that a fast one
/// need not look farther than a slow one.
const FASTEST_FOR_GAP: f32 = 7.7;
/// The gap that a standing queue keeps, in radii.
pub(super) const STANDING_GAP: f32 = 0.15;
/// Seconds in which a unit's default acceleration would bring it to its speed.
const STARTING_TIME: f32 = 0.6;
/// A fast unit gets there sooner: in the time that it takes for this many radii.
const STARTING_DISTANCE: f32 = 6.6;
/// Acceleration is full until the change that is wished falls below this share of the speed.
pub(super) const FULL_EFFORT: f32 = 0.5;
/// Seconds between two looks ahead: about a person's reaction time.
const LOOK_EVERY: f32 = 0.2;
/// However short its time gap, a unit sees this many radii ahead if it moves fast enough to need it.
const LEAST_SIGHT: f32 = 3.5;
/// A unit is sure to see others within this share of its free gap. Beyond, they would barely slow it.
const GAP_IN_SIGHT: f32 = 0.85;
/// No push makes a unit move faster than this many times its speed.
pub(super) const TOP_SPEED: f32 = 1.3;

/// The length of a tick, which turns seconds into ticks.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Gait {
    pub tick: f32,
}

/// How a unit walks, apart from its size and speed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Habits {
    /// The seconds in which its acceleration would bring it to its speed, if not the default.
    pub starting_time: Option<f32>,
    pub time_gap: f32,
    pub priority: u8,
}

impl Gait {
    pub fn ticks(self, seconds: f32) -> f32 {
        seconds / self.tick
    }

    /// The ticks in which every unit looks ahead once, and the crowd is sorted at least once.
    pub fn bar(self) -> u32 {
        (self.ticks(LOOK_EVERY).round() as u32).max(1)
    }

    pub fn bars(self, seconds: f32) -> i32 {
        (self.ticks(seconds) / self.bar() as f32).ceil() as i32
    }

    pub fn manner(self, body: Body, habits: Habits) -> i32 {
        let radii_a_tick = body.speed / body.radius;
        let gap = (radii_a_tick / self.tick).min(FASTEST_FOR_GAP) * habits.time_gap;
        let starting_ticks = habits.starting_time.map_or_else(
            || self.ticks(STARTING_TIME).min(STARTING_DISTANCE / radii_a_tick),
            |seconds| self.ticks(seconds),
        );
        manner::pack(gap, 1.0 / (FULL_EFFORT * starting_ticks), habits.priority)
    }

    /// The habits that give a body this manner.
    pub fn habits(self, body: Body, manner: i32) -> Habits {
        let (gap, response, priority) = manner::unpack(manner);
        Habits {
            starting_time: Some(self.tick / (FULL_EFFORT * response)),
            time_gap: gap / (body.speed / body.radius / self.tick).min(FASTEST_FOR_GAP),
            priority,
        }
    }
}

/// The columns that do not change while a unit walks.
#[derive(Clone, Copy)]
pub(super) struct Builds<'a> {
    pub radius: &'a [f32],
    pub speed: &'a [f32],
    pub manner: &'a [i32],
}

/// Those of eight units.
#[derive(Clone, Copy)]
pub(super) struct Build<S: Simd> {
    pub radius: f32x8<S>,
    pub speed: f32x8<S>,
    pub manner: Manners<S>,
}

impl Builds<'_> {
    #[inline(always)]
    pub fn load<S: Simd>(self, simd: S, at: usize) -> Build<S> {
        Build {
            radius: floats(simd, self.radius, at),
            speed: floats(simd, self.speed, at),
            manner: Manners(ints(simd, self.manner, at)),
        }
    }
}

impl<S: Simd> Build<S> {
    /// The gap to the unit ahead at which a unit walks at full speed.
    #[inline(always)]
    pub fn free_gap(self) -> f32x8<S> {
        (self.radius * self.manner.gap()).max(self.speed + self.radius * STANDING_GAP)
    }

    /// The gap within which a unit may touch another during this tick.
    #[inline(always)]
    pub fn contact_gap(self) -> f32x8<S> {
        (self.speed * (2.0 * TOP_SPEED)).max(self.radius * (2.0 * STANDING_GAP))
    }

    /// The farthest from its centre that a unit heeds the centre of another of its size.
    #[inline(always)]
    pub fn sight(self, gait: Gait) -> f32x8<S> {
        let least = self.closing_in(gait.bar()).min(self.radius * LEAST_SIGHT);
        self.radius * 2.0 + (self.free_gap() * GAP_IN_SIGHT).max(self.contact_gap()).max(least)
    }

    /// The most by which two such units can come nearer to each other.
    #[inline(always)]
    pub fn closing_in(self, ticks: u32) -> f32x8<S> {
        self.speed * (2.0 * TOP_SPEED * ticks as f32)
    }
}
