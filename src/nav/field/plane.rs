//! The layout of a tile: its own cells, and a halo one cell wide that mirrors its neighbours.

use std::ops::{Index, IndexMut};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::nav::metric::AROUND;
use crate::simd::LANES;

/// Cells along a tile's side. Two planes of this size fit the first-level cache together.
pub(crate) const SIDE: i32 = 32;
/// Vectors in a line.
pub(super) const BLOCKS: usize = SIDE as usize / LANES;
/// A line starts with a vector of padding, so that its own cells stay aligned. The padding's last
/// lane is this line's left halo, and its first is the right halo of the line before.
pub(super) const STRIDE: usize = SIDE as usize + LANES;
/// One more line at each end lets a halo cell look at its neighbours like any other.
pub(super) const LEN: usize = STRIDE * (SIDE as usize + 4) + LANES;

/// Where the cell (`x`, `y`) of a tile is stored. Each runs from -1 to [`SIDE`].
#[inline(always)]
pub(super) const fn at(x: i32, y: i32) -> usize {
    ((y + 2) * STRIDE as i32 + x + LANES as i32) as usize
}

/// How far apart two cells are stored.
pub(super) const fn offset((dx, dy): (i32, i32)) -> isize {
    dy as isize * STRIDE as isize + dx as isize
}

/// The own cells of a tile that touch one of its neighbours.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    first: usize,
    /// From one of them to the next; 0 at a corner.
    along: usize,
    /// From one of them to the halo.
    outwards: isize,
}

impl Edge {
    /// In the order of [`AROUND`].
    pub const ALL: [Self; 8] = {
        let mut edges = [Self { first: 0, along: 0, outwards: 0 }; 8];
        let mut towards = 0;
        while towards < 8 {
            let (dx, dy) = AROUND[towards];
            edges[towards] = Self {
                first: at((dx + 1) / 2 * (SIDE - 1), (dy + 1) / 2 * (SIDE - 1)),
                along: offset((1 - dx.abs(), 1 - dy.abs())) as usize,
                outwards: offset((dx, dy)),
            };
            towards += 1;
        }
        edges
    };

    #[inline(always)]
    pub const fn own(self, k: i32) -> usize {
        self.first + k as usize * self.along
    }

    #[inline(always)]
    pub fn halo(self, k: i32) -> usize {
        self.own(k).wrapping_add_signed(self.outwards)
    }
}

/// One value for each cell of a tile and its halo.
#[derive(Clone, Serialize, Deserialize)]
#[repr(align(32))]
#[serde(bound = "T: Serialize + DeserializeOwned")]
pub(super) struct Plane<T>(#[serde(with = "crate::storage::array")] pub [T; LEN]);

impl<T> Index<(i32, i32)> for Plane<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, (x, y): (i32, i32)) -> &T {
        &self.0[at(x, y)]
    }
}

impl<T> IndexMut<(i32, i32)> for Plane<T> {
    #[inline(always)]
    fn index_mut(&mut self, (x, y): (i32, i32)) -> &mut T {
        &mut self.0[at(x, y)]
    }
}
