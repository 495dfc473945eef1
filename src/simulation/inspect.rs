//! What a viewer shows of a unit's order.

use super::{Simulation, UnitId};
use crate::map::CellRect;

impl Simulation {
    /// The cells that a unit makes for: those of its goal, or the nearest that it can reach.
    pub fn goal_of(&self, id: UnitId) -> impl Iterator<Item = CellRect> {
        let destination = self.index_of(id).ok().and_then(|index| self.crowd.destination(index));
        let areas = destination.into_iter().flat_map(|bound| &self.destinations.get(bound).areas);
        areas.map(|area| area.cells)
    }
}
