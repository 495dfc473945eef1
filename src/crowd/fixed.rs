//! Positions are whole numbers of quanta, so they are as fine at a map's far corner as at its origin.
//!
//! Lengths and speeds inside the crowd are floats in quanta and quanta per tick. The size of a cell
//! in world units therefore never enters a tick.

use glam::{IVec2, Vec2};

use crate::map::Cell;

/// A cell is 2¹⁶ quanta wide, so the largest map is 2³⁰ and any difference fits an `i32`.
pub(crate) const CELL_BITS: i32 = 16;
pub(crate) const CELL: i32 = 1 << CELL_BITS;
pub(crate) const QUANTA_PER_CELL: f32 = CELL as f32;

/// `point` is measured in cells.
pub(crate) fn from_cells(point: Vec2) -> IVec2 {
    (point * QUANTA_PER_CELL).as_ivec2()
}

#[inline(always)]
pub(crate) fn to_cells(position: IVec2) -> Vec2 {
    position.as_vec2() / QUANTA_PER_CELL
}

#[inline(always)]
pub(crate) fn cell_of(position: IVec2) -> Cell {
    Cell::new(position.x >> CELL_BITS, position.y >> CELL_BITS)
}

/// A body of a larger radius, in quanta, is wider than a cell. It may fit where it fits no cell's centre.
pub(crate) const WIDE: f32 = QUANTA_PER_CELL / 2.0;
