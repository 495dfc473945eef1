//! Which packets a tick may skip.
//!
//! A packet stirs while one of its units walks or is being moved. It sleeps while neither it nor
//! any packet that it meets stirs. Whoever comes near wakes it before they can touch.

use std::ops::Range;

use fearless_simd::{i32x8, prelude::*};
use serde::{Deserialize, Serialize};

use super::column::FIRST;
use super::units::RESTING;
use crate::nav::lanes::Vec2x8;
use crate::simd::LANES;

/// By the packets' numbers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Sleep {
    pub stirs: Vec<bool>,
    pub is_awake: Vec<bool>,
    /// One of its units makes a claim or yields to one.
    pub has_claims: Vec<bool>,
}

#[inline(always)]
pub(super) fn stirs<S: Simd>(idle: i32x8<S>, velocity: Vec2x8<S>) -> bool {
    (idle.simd_ne(RESTING) | velocity.length_squared().simd_gt(0.0)).any_true()
}

/// Whether any packet is flagged that is met at these indices.
#[inline(always)]
pub(super) fn is_disturbed(flags: &[bool], neighbours: &[Range<u32>]) -> bool {
    neighbours.iter().filter(|range| !range.is_empty()).any(|range| {
        let first = (range.start as usize).saturating_sub(FIRST) / LANES;
        let last = (range.end as usize + LANES - 2).saturating_sub(FIRST) / LANES;
        flags.iter().take(last + 1).skip(first).any(|&flag| flag)
    })
}
