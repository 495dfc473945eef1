//! The distances and rates that follow from a unit's radius and speed.

use fearless_simd::{f32x8, prelude::*};

/// Seconds that a unit keeps between itself and the one ahead.
const TIME_GAP: f32 = 0.7;
/// That gap is at most this many radii, so that a fast unit need not look farther than a slow one.
const WIDEST_GAP: f32 = 5.0;
/// Seconds from standing to full speed.
const RUN_UP: f32 = 0.5;
/// Seconds in which a unit turns most of the way to a new direction.
const TURN_TIME: f32 = 0.15;
/// No push makes a unit move faster than this many times its speed.
pub(super) const TOP_SPEED: f32 = 1.3;
/// The gap that a standing queue keeps, in radii.
pub(super) const STANDING_GAP: f32 = 0.15;

/// The length of a tick, which turns seconds into ticks.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gait {
    pub tick: f32,
}

impl Gait {
    pub fn ticks(self, seconds: f32) -> f32 {
        seconds / self.tick
    }

    /// The gap to the unit ahead at which a unit walks at full speed.
    #[inline(always)]
    pub fn free_gap<S: Simd>(self, radius: f32x8<S>, speed: f32x8<S>) -> f32x8<S> {
        (speed * self.ticks(TIME_GAP)).min(radius * WIDEST_GAP).max(speed)
    }

    /// The gap within which a unit may touch another during this tick.
    #[inline(always)]
    pub fn contact_gap<S: Simd>(self, radius: f32x8<S>, speed: f32x8<S>) -> f32x8<S> {
        (speed * (2.0 * TOP_SPEED)).max(radius * (2.0 * STANDING_GAP))
    }

    /// The widest gap across which a unit heeds another.
    #[inline(always)]
    pub fn sight_gap<S: Simd>(self, radius: f32x8<S>, speed: f32x8<S>) -> f32x8<S> {
        self.free_gap(radius, speed).max(self.contact_gap(radius, speed))
    }

    /// The share of its speed that a unit can gain in a tick.
    pub fn acceleration(self) -> f32 {
        self.tick / RUN_UP
    }

    /// The share of a turn that is made in one tick. A unit turns within about its own radius.
    #[inline(always)]
    pub fn turn_rate<S: Simd>(self, radius: f32x8<S>, speed: f32x8<S>) -> f32x8<S> {
        (speed / radius.max(1.0)).max(self.tick / TURN_TIME).min(1.0)
    }
}
