//! The distances and rates that follow from a unit's radius and speed.

use fearless_simd::{f32x8, prelude::*};

/// Seconds that a unit keeps between itself and the one ahead.
const TIME_GAP: f32 = 0.6;
/// That gap is at most this many radii, so that a fast unit need not look farther than a slow one.
const WIDEST_GAP: f32 = 5.0;
/// The gap that a standing queue keeps, in radii.
pub(super) const STANDING_GAP: f32 = 0.15;
/// Seconds in which a unit makes most of a change in velocity.
const RESPONSE_TIME: f32 = 0.3;
/// A fast unit responds sooner: within this many radii of its way.
const RESPONSE_DISTANCE: f32 = 3.3;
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

    /// The widest gap across which a unit heeds another.
    #[inline(always)]
    pub fn sight_gap<S: Simd>(self, radius: f32x8<S>, speed: f32x8<S>) -> f32x8<S> {
        self.free_gap(radius, speed).max(self.contact_gap(radius, speed))
    }

    /// The share of the change to its wished velocity that a unit makes in one tick.
    #[inline(always)]
    pub fn agility<S: Simd>(self, per_radius: f32x8<S>, speed: f32x8<S>) -> f32x8<S> {
        (speed * per_radius * (1.0 / RESPONSE_DISTANCE)).max(self.tick / RESPONSE_TIME).min(1.0)
    }
}
