//! Where a body of one size can stand.

use std::sync::OnceLock;

use super::clearance::Clearance;
use super::{BitGrid, Cell, CellRect, Regions};

/// An edit with a way round it within this many cells parts no region, and needs no new labelling.
const WAY_ROUND: i32 = 32;
/// After an edit whose surroundings are larger than this, the regions are labelled afresh.
const MOST_CELLS_TO_FOLLOW: i32 = 256 * 256;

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

    /// Says of each cell of `area` whether the body now fits there. The regions are forgotten,
    /// unless they are sure to be joined as they were.
    pub(super) fn redraw(&mut self, area: CellRect, fits: impl Iterator<Item = bool>) {
        let changes: Vec<(Cell, bool)> =
            area.cells().zip(fits).filter(|&(cell, fits)| self.cells.get(cell) != fits).collect();
        let Some(changed) = changes.iter().map(|&(cell, _)| cell.into()).reduce(CellRect::union)
        else {
            return;
        };
        let window =
            changed.grown(WAY_ROUND).intersection(self.cells.bounds()).expect("it is on the map");
        let is_local =
            (window.max.x - window.min.x) * (window.max.y - window.min.y) <= MOST_CELLS_TO_FOLLOW;
        let known = self
            .regions
            .take()
            .filter(|_| is_local)
            .map(|regions| (regions, self.cells.crop(window)));
        for (cell, fits) in changes {
            self.cells.set(cell, fits);
            if let Some(columns) = self.columns.get_mut() {
                columns.set(Cell::new(cell.y, cell.x), fits);
            }
        }
        if let Some((mut regions, before)) = known
            && regions.follow_edit(&self.cells, window, &before)
        {
            self.regions = regions.into();
        }
    }

    pub fn knows_regions(&self) -> bool {
        self.regions.get().is_some()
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
