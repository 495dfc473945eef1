//! Which cells of a tile have changed.

use serde::{Deserialize, Serialize};

use super::plane::{BLOCKS, SIDE};
use crate::nav::metric::AROUND;
use crate::simd::{LANES, set_bits};

/// The rows and the columns, halo included, that hold a changed cell. Line `n` is bit `n + 1`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Lines {
    pub rows: u64,
    pub columns: u64,
}

impl Lines {
    pub const ALL: Self = Self { rows: (1 << (SIDE + 2)) - 1, columns: (1 << (SIDE + 2)) - 1 };

    #[inline(always)]
    pub fn mark(&mut self, (x, y): (i32, i32)) {
        self.rows |= 1 << (y + 1);
        self.columns |= 1 << (x + 1);
    }

    /// Marks some of the halo's cells on the side or corner `AROUND[towards]`.
    #[inline(always)]
    pub fn mark_halo(&mut self, towards: usize, cells: u64) {
        let lines = |d: i32| if d == 0 { cells << 1 } else { 1 << ((d + 1) / 2 * (SIDE + 1)) };
        if cells != 0 {
            *self |= Self { columns: lines(AROUND[towards].0), rows: lines(AROUND[towards].1) };
        }
    }

    pub fn turned(self) -> Self {
        Self { rows: self.columns, columns: self.rows }
    }

    pub fn is_empty(self) -> bool {
        self.rows == 0
    }

    /// The cells of the tile's own border where a marked row meets a marked column.
    #[inline(always)]
    pub fn on_border(self) -> Border {
        let [rows, columns] = [self.rows, self.columns].map(|lines| (lines >> 1) as u32);
        let [left, right, top, bottom] =
            [columns & 1, columns >> (SIDE - 1), rows & 1, rows >> (SIDE - 1)];
        Border::of_sides([left * rows, right * rows, top * columns, bottom * columns])
    }
}

impl std::ops::BitOrAssign for Lines {
    fn bitor_assign(&mut self, other: Self) {
        self.rows |= other.rows;
        self.columns |= other.columns;
    }
}

/// A set of cells along each side and corner of a tile, in the order of [`AROUND`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Border(pub [u32; 8]);

impl Border {
    pub const ALL: Self = {
        let side = u32::MAX >> (32 - SIDE);
        Self([side, side, side, side, 1, 1, 1, 1])
    };

    /// A corner is in the set if it is in that of its row.
    #[inline(always)]
    pub fn of_sides([west, east, north, south]: [u32; 4]) -> Self {
        let last = SIDE - 1;
        let [top_left, bottom_right, top_right, bottom_left] =
            [north & 1, south >> last, north >> last, south & 1];
        let (west, east) =
            (west | top_left | bottom_left << last, east | top_right | bottom_right << last);
        Self([west, east, north, south, top_left, bottom_right, top_right, bottom_left])
    }

    /// Each edge that has cells in the set, with a bit for each of them.
    #[inline(always)]
    pub fn edges(self) -> impl Iterator<Item = (usize, u64)> {
        let any = (0..8).fold(0, |any, towards| any | u64::from(self.0[towards] != 0) << towards);
        set_bits(any)
            .map(move |towards| (towards as usize % 8, self.0[towards as usize % 8].into()))
    }
}

/// The first line of each block that holds one of these own lines.
#[inline(always)]
pub(super) fn block_starts(lines: u64) -> impl Iterator<Item = i32> {
    let touched = |block: usize| u64::from((lines >> (1 + block * LANES)) as u8 != 0) << block;
    set_bits((0..BLOCKS).map(touched).sum()).map(|block| block % BLOCKS as i32 * LANES as i32)
}
