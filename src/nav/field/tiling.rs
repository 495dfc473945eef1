//! How a map, or a window on it, is cut into tiles, which are numbered in reading order.

use serde::{Deserialize, Serialize};

use super::plane::SIDE;
use crate::map::{Cell, CellRect, Map};
use crate::nav::metric::AROUND;

/// The column and row of the tile that holds `cell`.
#[inline(always)]
pub(crate) fn tile_of(cell: Cell) -> Cell {
    Cell::new(cell.x >> SIDE.ilog2(), cell.y >> SIDE.ilog2())
}

/// The columns and rows of the tiles that hold a part of `area`.
#[inline]
pub(crate) fn tiles_under(area: CellRect) -> CellRect {
    CellRect::new(tile_of(area.min), tile_of(area.max))
}

/// The cells of the tile in a column and row, some of which may be off the map.
pub(crate) fn cells_of(tile: Cell) -> CellRect {
    let min = Cell::new(tile.x * SIDE, tile.y * SIDE);
    CellRect { min, max: min.offset(SIDE - 1, SIDE - 1) }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tiling {
    /// Of the whole map.
    pub bounds: CellRect,
    first: Cell,
    pub columns: i32,
    pub rows: i32,
}

impl Tiling {
    pub fn of(map: &Map) -> Self {
        Self::window(map, map.bounds())
    }

    /// Just the tiles that hold a part of `area`, which is on the map.
    pub fn window(map: &Map, area: CellRect) -> Self {
        let (first, last) = (tile_of(area.min), tile_of(area.max));
        Self {
            bounds: map.bounds(),
            first,
            columns: last.x - first.x + 1,
            rows: last.y - first.y + 1,
        }
    }

    pub fn count(self) -> usize {
        (self.columns * self.rows) as usize
    }

    /// The map's cells that are in a tile.
    pub fn area(self) -> CellRect {
        let last = cells_of(self.first.offset(self.columns - 1, self.rows - 1)).max;
        CellRect { min: cells_of(self.first).min, max: self.bounds.clamp(last) }
    }

    /// The tile that holds `cell`, and the cell's place in it.
    #[inline(always)]
    pub fn locate(self, cell: Cell) -> Option<(usize, (i32, i32))> {
        Some((self.index(tile_of(cell))?, (cell.x & (SIDE - 1), cell.y & (SIDE - 1))))
    }

    /// A tile's column and row.
    #[inline(always)]
    pub fn place(self, tile: usize) -> Cell {
        Cell::new(
            self.first.x + tile as i32 % self.columns,
            self.first.y + tile as i32 / self.columns,
        )
    }

    pub fn cells(self, tile: usize) -> CellRect {
        cells_of(self.place(tile))
    }

    /// A tile's neighbours, in the order of [`AROUND`]. One outside has the number [`Self::count`].
    #[inline(always)]
    pub fn around(self, tile: usize) -> [u32; 8] {
        let (place, mut around) = (self.place(tile), [0; 8]);
        for (number, (dx, dy)) in around.iter_mut().zip(AROUND) {
            *number =
                self.index(Cell::new(place.x + dx, place.y + dy)).unwrap_or(self.count()) as u32;
        }
        around
    }

    /// The tiles that hold a part of `area`.
    pub fn covering(self, area: CellRect) -> impl Iterator<Item = usize> {
        (area.intersection(self.area()).into_iter())
            .flat_map(|area| tiles_under(area).cells())
            .filter_map(move |place| self.index(place))
    }

    /// The number of the tile in a column and row.
    #[inline(always)]
    pub fn index(self, place: Cell) -> Option<usize> {
        let (column, row) =
            (place.x.wrapping_sub(self.first.x), place.y.wrapping_sub(self.first.y));
        let inside = (column as u32) < self.columns as u32 && (row as u32) < self.rows as u32;
        inside.then(|| (row * self.columns + column) as usize)
    }
}
