//! Where a body of one size can stand.

use std::sync::OnceLock;

use super::clearance::Clearance;
use super::{BitGrid, Cell, Regions};

/// The cells at whose centre a body fits. It can walk between any two that share a side.
#[derive(Clone, Debug)]
pub(crate) struct Footing {
    pub(super) needs: Clearance,
    pub cells: BitGrid,
    columns: OnceLock<BitGrid>,
    regions: OnceLock<Regions>,
}

impl Footing {
    pub(super) fn new(needs: Clearance, cells: BitGrid) -> Self {
        Self { needs, cells, columns: OnceLock::new(), regions: OnceLock::new() }
    }

    /// Says of each of some cells whether the body now fits there.
    pub(super) fn redraw(&mut self, cells: impl Iterator<Item = (Cell, bool)>) {
        for (cell, fits) in cells {
            if self.cells.get(cell) != fits {
                self.cells.set(cell, fits);
                self.columns
                    .get_mut()
                    .into_iter()
                    .for_each(|columns| columns.set(Cell::new(cell.y, cell.x), fits));
                self.regions.take();
            }
        }
    }

    /// The same cells with x and y swapped, so that columns can be read as rows are.
    pub fn columns(&self) -> &BitGrid {
        self.columns.get_or_init(|| self.cells.transposed())
    }

    pub fn size_class(&self) -> u16 {
        self.needs
    }

    pub fn regions(&self) -> &Regions {
        self.regions.get_or_init(|| Regions::label(&self.cells))
    }
}
