//! The layout of a tile: its own cells, and a halo one cell wide that mirrors its neighbours.

use std::ops::{Index, IndexMut};

use crate::map::{Cell, CellRect, Map};
use crate::simd::LANES;

/// Cells along a tile's side. Two planes of this size fit the first-level cache together.
pub(super) const SIDE: i32 = 32;
/// A line starts with a vector of padding, so that its own cells stay aligned. The padding's last
/// lane is this line's left halo, and its first is the right halo of the line before.
pub(super) const STRIDE: usize = SIDE as usize + LANES;
pub(super) const LEN: usize = STRIDE * (SIDE as usize + 2) + LANES;

/// The eight neighbours of a cell or tile. Sides come first; `i ^ 1` is the opposite of `i`.
pub(super) const AROUND: [(i32, i32); 8] =
    [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, 1), (1, -1), (-1, 1)];

/// Where the cell (`x`, `y`) of a tile is stored. Each runs from -1 to [`SIDE`].
#[inline(always)]
pub(super) const fn at(x: i32, y: i32) -> usize {
    ((y + 1) * STRIDE as i32 + x + LANES as i32) as usize
}

/// The `k`th of a tile's own cells that touch its neighbour `AROUND[towards]`.
#[inline(always)]
pub(super) fn border_cell(towards: usize, k: i32) -> (i32, i32) {
    let place = |d: i32| if d == 0 { k } else { d.max(0) * (SIDE - 1) };
    (place(AROUND[towards].0), place(AROUND[towards].1))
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

    /// A tile's neighbours, in the order of [`AROUND`].
    #[inline(always)]
    pub fn around(self, tile: usize) -> [Option<usize>; 8] {
        let (column, row) = (tile as i32 % self.columns, tile as i32 / self.columns);
        AROUND.map(|(dx, dy)| self.index(column + dx, row + dy))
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
