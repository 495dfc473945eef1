//! Which packets a tick may skip.
//!
//! A packet stirs while one of its units walks or is being moved. It sleeps while neither it nor
//! any packet that it meets stirs. Whoever comes near wakes it before they can touch.

use fearless_simd::{i32x8, prelude::*};
use serde::{Deserialize, Serialize};

use super::column::PACKETS;
use super::neighbours::Neighbourhoods;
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
    #[serde(skip)]
    pub flagged: Flagged,
}

#[inline(always)]
pub(super) fn stirs<S: Simd>(idle: i32x8<S>, velocity: Vec2x8<S>) -> bool {
    (idle.simd_ne(RESTING) | velocity.length_squared().simd_gt(0.0)).any_true()
}

/// The offsets of a chunk's packets that are awake.
#[inline(always)]
pub(super) fn waking(is_awake: &[bool]) -> impl Iterator<Item = usize> {
    (0..is_awake.len()).filter(|&number| is_awake[number]).map(|number| number * LANES)
}

/// Running counts of the packets that have some flag, which tell at once whether any of a run does.
#[derive(Clone, Debug, Default)]
pub(super) struct Flagged {
    /// For each packet, and for the fillers at both ends. They wrap, but no packet meets that many.
    before: Vec<u16>,
}

impl Flagged {
    pub fn count(&mut self, flags: &[bool]) -> &Self {
        let mut count = 0_u16;
        self.before.clear();
        self.before.reserve_exact((flags.len() + 3).next_multiple_of(PACKETS));
        self.before.extend([0; 2]);
        self.before.extend(flags.iter().map(|&flag| {
            count = count.wrapping_add(flag.into());
            count
        }));
        self.before.push(count);
        self
    }

    /// Whether a packet has the flag, or meets one that has.
    #[inline(always)]
    pub fn is_at_or_near(&self, packet: usize, neighbourhoods: &Neighbourhoods) -> bool {
        let before = |index: usize| self.before[(index / LANES).min(self.before.len() - 1)];
        let any_in = |first: usize, last: usize| before(first) != before(last + LANES);
        any_in(packet, packet)
            || neighbourhoods.of(packet).iter().fold(false, |any, range| {
                any | (!range.is_empty()
                    & any_in(range.start as usize, range.end as usize + LANES - 2))
            })
    }
}
