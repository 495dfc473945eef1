//! The distances and rates that follow from a unit's radius and speed.

use fearless_simd::{f32x8, prelude::*};

/// Seconds that a unit keeps between itself and the one ahead.
const TIME_GAP: f32 = 0.65;
/// That gap is at most this many radii, so that a fast unit need not look farther than a slow one.
const WIDEST_GAP: f32 = 5.0;
/// The gap that a standing queue keeps, in radii.
pub(super) const STANDING_GAP: f32 = 0.15;
/// Seconds in which a unit makes most of a change in velocity.
const RESPONSE_TIME: f32 = 0.3;
/// A fast unit responds sooner: within this many radii of its way.
const RESPONSE_DISTANCE: f32 = 3.3;
/// Seconds between two looks ahead: about a person's reaction time.
const LOOK_EVERY: f32 = 0.2;
/// No push makes a unit move faster than this many times its speed.
pub(super) const TOP_SPEED: f32 = 1.3;

/// The length of a tick, which turns seconds into ticks.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gait {
    pub tick: f32,
}

impl Gait {
    pub fn ticks(self, seconds: f32) -> f32 {
        seconds / self.tick
    }

    /// The ticks in which every unit looks ahead once, and the crowd is sorted at least once.
    pub fn bar(self) -> u32 {
        (self.ticks(LOOK_EVERY).round() as u32).max(1)
    }

    /// The gap to the unit ahead at which a unit walks at full speed.
    #[inline(always)]
    pub fn free_gap<S: Simd>(self, radius: f32x8<S>, speed: f32x8<S>) -> f32x8<S> {
        let gap = (speed * self.ticks(TIME_GAP)).min(radius * WIDEST_GAP);
        gap.max(speed + radius * STANDING_GAP)
    }

    /// The gap within which a unit may touch another during this tick.
    #[inline(always)]
    pub fn contact_gap<S: Simd>(self, radius: f32x8<S>, speed: f32x8<S>) -> f32x8<S> {
        (speed * (2.0 * TOP_SPEED)).max(radius * (2.0 * STANDING_GAP))
    }

    /// The share of the change to its wished velocity that a unit makes in one tick.
    #[inline(always)]
    pub fn agility<S: Simd>(self, radius: f32x8<S>, speed: f32x8<S>) -> f32x8<S> {
        (speed / (radius * RESPONSE_DISTANCE).max(1.0)).max(self.tick / RESPONSE_TIME).min(1.0)
    }
}
