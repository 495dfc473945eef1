//! Where a unit's neighbours are in the sorted columns.
//!
//! The map is cut into horizontal strips as high as a unit can see, and each strip into narrow
//! bins. A unit's key numbers its bin in reading order. Only the keys are stored, so empty ground
//! costs nothing.
//!
//! The sort is not repeated on every tick. Between sorts a unit may overlook another at the edge of
//! its sight, but never one that it could touch.
//!
//! Eight consecutive units form a packet, and meet their neighbours in step: the packet is compared
//! lane by lane with the eight units from some index on, then with those from the next index.

use std::ops::Range;

use fearless_simd::{i32x8, prelude::*};
use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::column::{FIRST, Xy, ints};
use crate::simd::LANES;

/// Bins are about this many to a strip's height. Finer bins mean fewer strangers to look at, but
/// more units that change places in each sort.
const BINS_PER_SIGHT: f32 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Bins {
    /// Strips in a quantum of y; kept as a factor, since vectors cannot divide integers.
    strips_per_quantum: f32,
    bin_bits: u32,
    /// Keys in a strip, as a power of two.
    strip_bits: u32,
    /// How many bins to each side a neighbour can be.
    reach: i32,
    /// The map's size in quanta.
    world: IVec2,
}

impl Bins {
    /// Bins in which everyone within `sight` of a unit is in its strip or the next on either side.
    pub fn new(world: IVec2, sight: f32) -> Self {
        // Rounding y and the product to floats moves each unit by up to one part in 2²³.
        let height = sight + world.y as f32 / (1 << 21) as f32;
        let strips = (world.y as f32 / height) as u32 + 3;
        let with_bins_of = |bin_bits: u32| {
            let reach = (sight as i32 >> bin_bits) + 1;
            let bins = (world.x >> bin_bits) + 2 * reach + 2;
            let strip_bits = (bins as u32).next_power_of_two().ilog2();
            Self { strips_per_quantum: 1.0 / height, bin_bits, strip_bits, reach, world }
        };
        let finest = ((sight / BINS_PER_SIGHT) as u32).max(1).ilog2();
        let fits = |bins: &Self| u64::from(strips) << bins.strip_bits < 1 << 31;
        (finest..31).map(with_bins_of).find(fits).expect("a strip of one bin fits")
    }

    #[inline(always)]
    pub fn keys<S: Simd>(self, position: Xy<i32x8<S>>) -> i32x8<S> {
        let strip = position.y.to_float::<fearless_simd::f32x8<S>>() * self.strips_per_quantum;
        (strip.to_int::<i32x8<S>>() << self.strip_bits) + (position.x >> self.bin_bits)
    }

    /// The indices of the units in the bins under a rectangle, strip by strip.
    #[inline]
    pub fn indices_in(
        self,
        keys: &[i32],
        min: IVec2,
        max: IVec2,
    ) -> impl Iterator<Item = Range<usize>> {
        let [left, right] = [min.x, max.x].map(|x| x.clamp(0, self.world.x) >> self.bin_bits);
        let top = self.strip_at(min.y);
        let mut start = keys.partition_point(|&key| key < self.first_key_of(top) + left);
        (top..self.strip_at(max.y) + 1).map(move |strip| {
            start += count_below(&keys[start..], self.first_key_of(strip) + left);
            let within =
                keys[start..].iter().take_while(|&&key| key <= self.first_key_of(strip) + right);
            start..start + within.count()
        })
    }

    /// The keys of all the strips from one height to another.
    pub fn keys_between(self, top: i32, bottom: i32) -> Range<i32> {
        let [top, bottom] = [top, bottom].map(|y| self.strip_at(y));
        self.first_key_of(top)..self.first_key_of(bottom + 1)
    }

    fn strip_at(self, y: i32) -> i32 {
        (y.clamp(0, self.world.y) as f32 * self.strips_per_quantum) as i32
    }

    #[inline(always)]
    pub fn strip_of(self, key: i32) -> i32 {
        key >> self.strip_bits
    }

    pub fn first_key_of(self, strip: i32) -> i32 {
        strip << self.strip_bits
    }
}

/// The next strip is near, and a search of all the rest would miss the cache at every step.
#[inline]
fn count_below(keys: &[i32], limit: i32) -> usize {
    let (mut start, mut stride) = (0, 64);
    while keys.get(start + stride).is_some_and(|&key| key < limit) {
        (start, stride) = (start + stride, 2 * stride);
    }
    start + keys[start..keys.len().min(start + stride)].partition_point(|&key| key < limit)
}

/// Walks along the strips above, at and below a run of packets.
pub(super) struct Sweep<'a> {
    bins: Bins,
    keys: &'a [i32],
    /// One past the last unit.
    end: usize,
    /// The start and end of each strip's range for the last packet. They never move back.
    bounds: [usize; 6],
}

impl<'a> Sweep<'a> {
    pub fn from(first: usize, bins: Bins, keys: &'a [i32], count: usize) -> Self {
        let units = &keys[FIRST..FIRST + count];
        let bounds = Self::margins(bins).map(|margin| {
            let below = units.partition_point(|&key| key < keys[first] + margin);
            FIRST + below - (LANES - 1)
        });
        Self { bins, keys, end: FIRST + count, bounds }
    }

    /// For each bound, how far from a unit's key the first key past that bound is.
    #[inline(always)]
    fn margins(bins: Bins) -> [i32; 6] {
        let (strip, before, after) = (bins.first_key_of(1), -bins.reach, bins.reach + 1);
        [before - strip, after - strip, before, after, before + strip, after + strip]
    }

    /// The indices at which a packet meets its neighbours. Packets must be asked for in order.
    #[inline(always)]
    pub fn neighbours<S: Simd>(&mut self, simd: S, packet: usize) -> [Range<u32>; 4] {
        let own = ints(simd, self.keys, packet).min(self.keys[self.end - 1]);
        let margins = Self::margins(self.bins);
        for strip in 0..3 {
            let (start, end) = (2 * strip, 2 * strip + 1);
            self.bounds[start] = self.advance::<S, true>(self.bounds[start], own + margins[start]);
            self.bounds[end] = self.advance::<S, false>(self.bounds[end], own + margins[end]);
        }
        let [above, above_end, level, level_end, below, below_end] = self.bounds.map(|i| i as u32);
        let packet = packet as u32;
        let above_end = above_end.min(packet);
        [
            above..above_end,
            level.max(above_end)..packet,
            packet + 1..level_end,
            below.max(level_end).max(packet + 1)..below_end,
        ]
    }

    /// Moves on while the keys are below `limit`, in all lanes or in any. It halves its stride
    /// instead of stopping at the first miss, because that branch could not be predicted.
    #[inline(always)]
    fn advance<S: Simd, const ALL: bool>(&self, mut index: usize, limit: i32x8<S>) -> usize {
        while self.is_short::<S, ALL>(index + 15, limit) {
            index += 16;
        }
        for stride in [8, 4, 2, 1] {
            index += stride * usize::from(self.is_short::<S, ALL>(index + stride - 1, limit));
        }
        index
    }

    #[inline(always)]
    fn is_short<S: Simd, const ALL: bool>(&self, index: usize, limit: i32x8<S>) -> bool {
        let below = ints(limit.simd, self.keys, index.min(self.end)).simd_lt(limit);
        if ALL { below.all_true() } else { below.any_true() }
    }
}
