//! The right of way. It goes to the lower rank.
//!
//! Ranks are one order over the whole crowd, so no ring of units can wait for each other. Only those
//! in lanes are equal, and there the lane gives the order.

use fearless_simd::{f32x8, i32x8, prelude::*};

use super::manner::HIGHEST_PRIORITY;

/// A unit that holds its ground.
pub(super) const FIRST_RANK: i32 = 0;
/// A resting unit, which gives way to everyone.
pub(super) const LAST_RANK: i32 = i32::MAX;
/// The low bits of a rank hold the cost to the goal.
const COST_BITS: u32 = 25;
/// In the lanes of a passage all come first in the lowest priority, and one who makes its way into
/// the other lane comes before the rest.
pub(super) const CHANGING_LANES: i32 = ((HIGHEST_PRIORITY as i32 + 1) << COST_BITS) + 1;
pub(super) const IN_LANE: i32 = CHANGING_LANES + 1;
/// A unit that yields to a claim comes after all walkers: at this rank plus that claim.
pub(super) const YIELDING: i32 = 1 << 30;

/// Among walkers the higher priority has the way, and then the one that is nearer its goal.
#[inline(always)]
pub(super) fn of_walkers<S: Simd>(priority: i32x8<S>, cost: f32x8<S>) -> i32x8<S> {
    // The bits of positive floats sort as the floats do. From 1 to 2³², they span 28 bits.
    let bits = (cost.abs() + 1.0).min(4e9).bitcast::<i32x8<S>>() - 1_f32.to_bits() as i32;
    (-priority + i32::from(HIGHEST_PRIORITY + 1)) << COST_BITS | bits >> (28 - COST_BITS)
}
