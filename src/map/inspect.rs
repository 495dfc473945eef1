//! What a viewer shows of a map, beside its costs.

use std::sync::Arc;

use super::{Cell, Map, clearance};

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

    pub(super) fn clearances(&self) -> &[clearance::Clearance] {
        // Measured outside `get_or_init`: a rayon worker that waits may take up another such call.
        self.clearance.get().unwrap_or_else(|| {
            let measured = clearance::measure(self.walkable(), self.bounds());
            self.clearance.get_or_init(|| Arc::new(measured))
        })
    }
}
