//! Which cells of a tile have changed.

use super::plane::{AROUND, SIDE, border_cell};
use crate::simd::set_bits;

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

    pub fn is_empty(self) -> bool {
        self.rows == 0
    }

    /// The cells of the tile's own border where a marked row meets a marked column.
    #[inline(always)]
    pub fn on_border(self) -> Border {
        let own = |lines: u64, d: i32| match d {
            0 => (lines >> 1) as u32 & (u32::MAX >> (32 - SIDE)),
            _ => (lines >> (1 + d.max(0) * (SIDE - 1))) as u32 & 1,
        };
        // One factor is always 0 or 1.
        Border(AROUND.map(|(dx, dy)| own(self.columns, dx) * own(self.rows, dy)))
    }
}

impl std::ops::BitOrAssign for Lines {
    fn bitor_assign(&mut self, other: Self) {
        self.rows |= other.rows;
        self.columns |= other.columns;
    }
}

/// A set of cells along each side and corner of a tile, in the order of [`AROUND`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Border(pub [u32; 8]);

impl Border {
    pub const ALL: Self = {
        let side = u32::MAX >> (32 - SIDE);
        Self([side, side, side, side, 1, 1, 1, 1])
    };

    /// The tile's own cells in the set that touch the neighbour `AROUND[towards]`.
    #[inline(always)]
    pub fn cells(self, towards: usize) -> impl Iterator<Item = (i32, i32)> {
        set_bits(self.0[towards].into()).map(move |k| border_cell(towards, k))
    }
}

impl std::ops::BitOrAssign for Border {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(bits, other)| *bits |= other);
    }
}
