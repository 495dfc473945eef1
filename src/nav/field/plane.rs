//! The layout of a tile: its own cells, and a halo one cell wide that mirrors its neighbours.

use std::ops::{Index, IndexMut};

use crate::map::{Cell, CellRect, Map};
use crate::nav::metric::AROUND;
use crate::simd::LANES;

/// Cells along a tile's side. Two planes of this size fit the first-level cache together.
pub(super) const SIDE: i32 = 32;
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
    pub along: usize,
    /// From one of them to the halo.
    pub outwards: isize,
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
#[derive(Clone)]
#[repr(align(32))]
pub(super) struct Plane<T>(pub [T; LEN]);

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

/// How a map is cut into tiles, which are numbered in reading order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Tiling {
    pub bounds: CellRect,
    columns: i32,
    rows: i32,
}

impl Tiling {
    pub fn of(map: &Map) -> Self {
        let tiles = |cells: u32| cells.div_ceil(SIDE as u32) as i32;
        Self { bounds: map.bounds(), columns: tiles(map.width()), rows: tiles(map.height()) }
    }

    pub fn count(self) -> usize {
        (self.columns * self.rows) as usize
    }

    /// The tile that holds `cell`, and the cell's place in it.
    #[inline(always)]
    pub fn locate(self, cell: Cell) -> Option<(usize, (i32, i32))> {
        let tile = self.index(cell.x >> SIDE.ilog2(), cell.y >> SIDE.ilog2())?;
        Some((tile, (cell.x & (SIDE - 1), cell.y & (SIDE - 1))))
    }

    /// A tile's own cells, some of which may be off the map.
    pub fn cells(self, tile: usize) -> CellRect {
        let min = Cell::new(tile as i32 % self.columns * SIDE, tile as i32 / self.columns * SIDE);
        CellRect { min, max: min.offset(SIDE - 1, SIDE - 1) }
    }

    /// A tile's neighbours, in the order of [`AROUND`]. One off the map has the number [`Self::count`].
    #[inline(always)]
    pub fn around(self, tile: usize) -> [u32; 8] {
        let (column, row) = (tile as i32 % self.columns, tile as i32 / self.columns);
        let mut around = [0; 8];
        for (number, (dx, dy)) in around.iter_mut().zip(AROUND) {
            *number = self.index(column + dx, row + dy).unwrap_or(self.count()) as u32;
        }
        around
    }

    /// The tiles that hold a part of `area`.
    pub fn covering(self, area: CellRect) -> impl Iterator<Item = usize> {
        let tile_of = |cell: Cell| Cell::new(cell.x / SIDE, cell.y / SIDE);
        (area.intersection(self.bounds).into_iter())
            .flat_map(move |area| CellRect::new(tile_of(area.min), tile_of(area.max)).cells())
            .filter_map(move |tile| self.index(tile.x, tile.y))
    }

    #[inline(always)]
    pub fn index(self, column: i32, row: i32) -> Option<usize> {
        let inside = (column as u32) < self.columns as u32 && (row as u32) < self.rows as u32;
        inside.then(|| (row * self.columns + column) as usize)
    }
}
