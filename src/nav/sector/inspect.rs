//! What a viewer shows of sectors.

use super::Sectors;
use super::corridor::way;
use super::search::PortalSearch;
use crate::map::{Cell, CellRect, Map};
use crate::nav::field::{FieldError, FieldGoal, FlowField, LoneTile, TILE_SIDE, cells_of};

impl Sectors {
    /// The cells along a sector's side.
    pub const SIDE: u32 = TILE_SIDE as u32;

    /// The cells at which routes cross from one sector into the next, on `map` as it is now.
    pub fn portals(&mut self, map: &Map) -> Result<Vec<Cell>, FieldError> {
        self.options.check_without_goals(map)?;
        self.update(map);
        Ok(self.sectors.iter().flat_map(|sector| &sector.portals).map(|at| at.cell).collect())
    }

    /// The portals on the way from `start` to the goals, in order. It is empty if there is no way,
    /// or if the way stays in one sector.
    pub fn way(
        &mut self,
        map: &Map,
        goals: &[FieldGoal],
        start: Cell,
    ) -> Result<Vec<Cell>, FieldError> {
        self.options.check(map, goals)?;
        self.update(map);
        let footing = map.footing(self.options.radius);
        if !footing.cells.get(start) {
            return Ok(Vec::new());
        }
        let mut tile = LoneTile::new(map, &footing.cells, self.metric());
        let (mut search, mut budget) = (PortalSearch::new(self, map, &mut tile, goals), usize::MAX);
        let entry = search.way_from(self, &mut tile, start, &mut budget).ok().flatten();
        Ok(way(self, &search, entry, usize::MAX).collect())
    }
}

impl FlowField {
    /// The tiles in which it has costs. Each is one of the [`Sectors`], and may overhang the map.
    pub fn built_tiles(&self) -> impl Iterator<Item = CellRect> {
        self.tiles_below(1e12).map(cells_of)
    }
}
