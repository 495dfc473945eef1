//! The largest sizes and speeds in a crowd, which decide how it is binned.

use fearless_simd::{f32x8, prelude::*};

use super::gait::{Gait, TOP_SPEED};

/// In quanta.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Extremes {
    radius: f32,
    speed: f32,
    free_gap: f32,
    contact_gap: f32,
}

impl Extremes {
    #[inline(always)]
    pub fn include<S: Simd>(&mut self, gait: Gait, radius: f32x8<S>, speed: f32x8<S>) {
        self.radius = self.radius.max(radius.reduce_max());
        self.speed = self.speed.max(speed.reduce_max());
        self.free_gap = self.free_gap.max(gait.free_gap(radius, speed).reduce_max());
        self.contact_gap = self.contact_gap.max(gait.contact_gap(radius, speed).reduce_max());
    }

    /// The farthest apart that two units heed each other.
    pub fn sight(self) -> f32 {
        (2.0 * self.radius + self.free_gap.max(self.contact_gap)).max(1024.0)
    }

    /// For how many ticks after a sort no two units that were out of sight can come to touch.
    pub fn ticks_a_sort_lasts(self) -> u32 {
        1 + ((self.free_gap - self.contact_gap) / (2.0 * TOP_SPEED * self.speed)) as u32
    }
}
