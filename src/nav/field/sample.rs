//! Directions between the cells' centres.

use fearless_simd::{f32x8, i32x8, prelude::*};

use super::arrows::{LINE, Signposts, arrow_at, unpack};
use super::plane::SIDE;
use crate::nav::lanes::Vec2x8;
use crate::simd::LANES;

/// Eight positions, as the places to read in a field of any goal.
pub(crate) struct Places {
    /// Each one's tile, by column and row.
    pub tiles: [[i32; LANES]; 2],
    /// Within the tile: the cost of its cell, and the arrow of the centre above and left of it.
    costs: [i32; LANES],
    arrows: [i32; LANES],
}

impl Places {
    /// The positions are measured in half cells from the map's corner.
    #[inline(always)]
    pub fn new<S: Simd>(half_x: i32x8<S>, half_y: i32x8<S>) -> Self {
        let (x, y) = (half_x & (2 * SIDE - 1), half_y & (2 * SIDE - 1));
        Self {
            tiles: [*(half_x >> (2 * SIDE).ilog2()), *(half_y >> (2 * SIDE).ilog2())],
            costs: *(((y >> 1) << SIDE.ilog2()) + (x >> 1)),
            arrows: *(((y + 1) >> 1) * LINE as i32 + ((x + 1) >> 1) + arrow_at(-1, -1) as i32),
        }
    }
}

/// The arrows round eight positions, each of which may come from a different field.
#[derive(Clone, Copy)]
pub(crate) struct Probes {
    /// The two arrows above each position, the left one in the low half. Then the two below.
    pairs: [[i32; LANES]; 2],
    /// The cost of each position's cell; infinite where there is no route.
    pub costs: [f32; LANES],
}

impl Probes {
    pub const EMPTY: Self = Self { pairs: [[0; _]; 2], costs: [f32::INFINITY; _] };

    #[inline(always)]
    pub fn read(&mut self, lane: usize, posts: &Signposts, places: &Places) {
        self.costs[lane] = posts.costs[places.costs[lane] as usize % posts.costs.len()];
        let square = &posts.arrows[places.arrows[lane] as u16 as usize..][..LINE + 2];
        for (pairs, left) in self.pairs.iter_mut().zip([0, LINE]) {
            pairs[lane] = i32::from(square[left]) | i32::from(square[left + 1]) << 16;
        }
    }

    /// The arrow of each position's own cell.
    #[inline(always)]
    pub fn arrows<S: Simd>(&self, from_centre: Vec2x8<S>) -> Vec2x8<S> {
        let simd = from_centre.x.simd;
        let (above, below) =
            (i32x8::load_array(simd, self.pairs[0]), i32x8::load_array(simd, self.pairs[1]));
        let pair = from_centre.y.simd_lt(0.0).select(below, above);
        unpack(from_centre.x.simd_lt(0.0).select(pair >> 16, pair))
    }

    /// Blends the four nearest arrows, for positions this far from their cell's centre.
    ///
    /// The result always gains ground along the cell's own arrow, and leaves the cell only by a
    /// side that this arrow leans to. So it keeps the arrows' promise to lead downhill.
    #[inline(always)]
    pub fn blend<S: Simd>(&self, simd: S, from_centre: Vec2x8<S>) -> Vec2x8<S> {
        let own = self.arrows(from_centre);
        let zero = Vec2x8::zero(simd);
        let (right, lower) = (far_share(from_centre.x), far_share(from_centre.y));
        let mut sum = zero;
        for (pairs, row_share) in self.pairs.iter().zip([-lower + 1.0, lower]) {
            let pairs = i32x8::load_array_ref(simd, pairs);
            for (bits, share) in [(pairs, -right + 1.0), (pairs >> 16, right)] {
                let arrow = unpack(bits);
                // An arrow from beyond a ridge would cancel this cell's.
                sum = sum + (arrow * (share * row_share)).or(arrow.dot(own).simd_ge(0.0), zero);
            }
        }
        let safe = Vec2x8 {
            x: stay_or_descend(sum.x, own.x, from_centre.x),
            y: stay_or_descend(sum.y, own.y, from_centre.y),
        };
        safe.normalize_or_zero().or(own.length_squared().simd_gt(0.0), zero)
    }
}

/// The weight of the right or lower one of the two centres that a position lies between.
#[inline(always)]
fn far_share<S: Simd>(from_centre: f32x8<S>) -> f32x8<S> {
    from_centre.simd_lt(0.0).select(from_centre + 1.0, from_centre)
}

/// Drops a lean that leads out of the cell by a side that the cell's own arrow does not lean to.
#[inline(always)]
fn stay_or_descend<S: Simd>(lean: f32x8<S>, own: f32x8<S>, from_centre: f32x8<S>) -> f32x8<S> {
    let is_safe = (lean * own).simd_gt(0.0) | (lean * from_centre).simd_lt(0.0);
    is_safe.select(lean, f32x8::splat(lean.simd, 0.0))
}
