//! The room that a map has for bodies of each size, worked out when one first asks.

use std::sync::{Arc, MutexGuard, PoisonError};

use super::{BitGrid, Cell, CellRect, Footing, Map, clearance};

impl Map {
    /// The radius of the largest body that fits at the centre of `cell`, in world units, up to
    /// [`Self::MAX_RADIUS_IN_CELLS`]. The first call measures the whole map, and edits keep that up.
    pub fn clearance(&self, cell: Cell) -> f32 {
        let clearances = self.clearances();
        if !self.is_open(cell) {
            return 0.0;
        }
        let in_half_cells = f32::from(clearances[self.index(cell)]).sqrt();
        (in_half_cells / 2.0).min(Self::MAX_RADIUS_IN_CELLS) * self.cell_size
    }

    /// The largest radius that a body can have, in world units.
    pub(crate) fn largest_radius(&self) -> f32 {
        Self::MAX_RADIUS_IN_CELLS * self.cell_size
    }

    /// A number that is the same for all radii, in world units, that fit the same cells.
    pub(crate) fn size_class(&self, radius: f32) -> u16 {
        clearance::needed_by(radius / self.cell_size)
    }

    /// Where a body of `radius`, in world units, can stand. Bodies that fit alike share the answer.
    pub(crate) fn footing(&self, radius: f32) -> Arc<Footing> {
        let needs = self.size_class(radius);
        if needs == self.open.needs {
            return Arc::clone(&self.open);
        }
        let clearance = self.clearances();
        let mut footings = self.wide_footings();
        if let Some(known) = footings.iter().find(|footing| footing.needs == needs) {
            return Arc::clone(known);
        }
        let cells = BitGrid::from_values(self.width, clearance, |value| value >= needs);
        let footing = Arc::new(Footing::new(needs, cells));
        footings.push(Arc::clone(&footing));
        footing
    }

    pub(super) fn remeasure_clearance_near(&mut self, edit: CellRect) {
        let area = edit.grown(clearance::RANGE).intersection(self.bounds());
        let (Some(clearance), Some(area)) = (self.clearance.get_mut(), area) else {
            return;
        };
        let (clearance, measured) =
            (Arc::make_mut(clearance), clearance::measure(&self.open.cells, area));
        for (cell, &value) in area.cells().zip(&measured) {
            clearance[cell.y as usize * self.width + cell.x as usize] = value;
        }
        for footing in self.wide_footings().iter_mut().map(Arc::make_mut) {
            let needs = footing.needs;
            footing.redraw(area, measured.iter().map(|&value| value >= needs));
        }
    }

    pub(super) fn wide_footings(&self) -> MutexGuard<'_, Vec<Arc<Footing>>> {
        self.wide_footings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn clearances(&self) -> &[clearance::Clearance] {
        // Measured outside `get_or_init`: a rayon worker that waits may take up another such call.
        self.clearance.get().unwrap_or_else(|| {
            let measured = clearance::measure(self.walkable(), self.bounds());
            self.clearance.get_or_init(|| Arc::new(measured))
        })
    }
}
