//! How a unit walks, packed into one word so that it takes one column.

use fearless_simd::{Level, dispatch, f32x8, i32x8, mask32x8, prelude::*};

/// Each rate is a float that keeps five bits of its exponent and eight of its fraction.
const RATE_BITS: u32 = 13;
const DROPPED_BITS: u32 = 15;
const LEAST_RATE: f32 = 1.0 / (1 << 20) as f32;
const GAP: u32 = 0;
const RESPONSE: u32 = RATE_BITS;
const PRIORITY: u32 = 2 * RATE_BITS;

pub(crate) const HIGHEST_PRIORITY: u8 = 15;
/// The unit rests, and does not make way.
pub(super) const HOLDING: i32 = 1 << 30;
/// The caller drives it, or has pushed it.
pub(super) const CONTROLLED: i32 = i32::MIN;

/// `gap` is in radii, and `response` a share of a change in velocity.
pub(super) fn pack(gap: f32, response: f32, priority: u8) -> i32 {
    let rate = |rate: f32| {
        let above_least = rate.clamp(LEAST_RATE, 1024.0).to_bits() - LEAST_RATE.to_bits();
        (above_least + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS
    };
    (rate(gap) << GAP | rate(response) << RESPONSE | u32::from(priority) << PRIORITY) as i32
}

/// The inverse of [`pack`].
pub(super) fn unpack(manner: i32) -> (f32, f32, u8) {
    dispatch!(Level::fallback(), simd => {
        let manners = Manners(i32x8::splat(simd, manner));
        (manners.gap()[0], manners.response()[0], manners.priority()[0] as u8)
    })
}

/// The manners of eight units.
#[derive(Clone, Copy)]
pub(super) struct Manners<S: Simd>(pub i32x8<S>);

impl<S: Simd> Manners<S> {
    /// The room that a unit wants ahead of it at full speed, in radii.
    #[inline(always)]
    pub fn gap(self) -> f32x8<S> {
        self.rate(GAP)
    }

    /// The share of the change to its wished velocity that a unit makes in one tick.
    #[inline(always)]
    pub fn response(self) -> f32x8<S> {
        self.rate(RESPONSE)
    }

    #[inline(always)]
    pub fn priority(self) -> i32x8<S> {
        (self.0 >> PRIORITY) & i32::from(HIGHEST_PRIORITY)
    }

    #[inline(always)]
    pub fn is_holding(self) -> mask32x8<S> {
        (self.0 & HOLDING).simd_ne(0)
    }

    #[inline(always)]
    fn rate(self, shift: u32) -> f32x8<S> {
        let bits = (self.0 >> shift) & ((1 << RATE_BITS) - 1);
        ((bits << DROPPED_BITS) + LEAST_RATE.to_bits() as i32).bitcast()
    }
}
