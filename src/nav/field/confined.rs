//! Fields that cover only some tiles, and give back the memory of others.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::FlowField;
use super::arrows::lowest_neighbour;
use super::tiling::{Tiling, cells_of};
use crate::map::{BitGrid, Cell, CellRect, Map};

/// The tiles that a field is confined to, and how routes go on beyond them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Confinement {
    /// A bit for each tile of the map, by column and row.
    pub allowed: BitGrid,
    /// Cells on the rim that count as goals, each with the cost of its way on.
    pub exits: Vec<(Cell, i64)>,
}

impl Confinement {
    pub(super) fn tiles(&self) -> impl Iterator<Item = Cell> {
        self.allowed.set_cells()
    }

    pub(super) fn tiling(&self, map: &Map) -> Tiling {
        let area = self.tiles().map(cells_of).reduce(CellRect::union);
        Tiling::window(
            map,
            area.and_then(|area| area.intersection(map.bounds())).unwrap_or(Cell::default().into()),
        )
    }
}

impl FlowField {
    /// The columns and rows of the tiles that a route of this cost may pass through.
    pub(crate) fn tiles_below(&self, cost: f32) -> impl Iterator<Item = Cell> {
        self.wave
            .tiles_below(self.scale.to_units(cost))
            .into_iter()
            .map(|tile| self.tiling.place(tile))
    }

    /// The cells from `start` down to a goal, each the lowest neighbour of the one before.
    pub(crate) fn descent(&self, start: Cell) -> impl Iterator<Item = Cell> {
        std::iter::successors(Some(start), |&cell| {
            let (dx, dy) = lowest_neighbour(&self.wave, cell, self.wave.cost(cell)?)?;
            Some(cell.offset(dx, dy))
        })
    }

    /// Frees the memory of its costs. Each tile gets them back, the same, when it is next read.
    pub(crate) fn fold(&mut self) {
        Arc::make_mut(&mut self.wave).fold();
    }
}
