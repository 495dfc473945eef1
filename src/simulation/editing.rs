//! Changing the map under a running crowd.

use glam::IVec2;

use super::Simulation;
use super::types::SimulationError;
use crate::crowd::fixed::{self, QUANTA_PER_CELL};
use crate::map::{CellRect, Edit, Map};

impl Simulation {
    /// Gives `cost` to a cell or a block of cells, as [`Map::fill`] does.
    ///
    /// Units in a new wall go on the nearest free ground. All find their way again with no new
    /// order, within each tick's share of planning. Those who are now cut off from their goal are
    /// reported by the next step, and stranded ones set out again once there is a way.
    pub fn fill(&mut self, area: impl Into<CellRect>, cost: u8) -> Result<(), SimulationError> {
        let Some(area) = area.into().intersection(self.map.bounds()) else { return Ok(()) };
        let old_costs: Vec<u8> = area.cells().map(|cell| self.map.cost(cell)).collect();
        let before = self.map.journal().revision();
        self.map.fill(area, cost);
        let Some(edit) = self.map.journal().since(&before).and_then(Iterator::last) else {
            return Ok(());
        };
        let moves = if cost == Map::WALL { self.ways_out_of(area) } else { Ok(Vec::new()) };
        let moves = moves.inspect_err(|_| {
            area.cells().zip(old_costs).for_each(|(cell, cost)| self.map.fill(cell, cost));
        })?;
        moves.iter().for_each(|&(index, position)| self.crowd.place(index, position));
        self.note_edit(edit, cost);

        // Labelling the regions anew can wait for the next tick, which then looks at all units anyhow.
        if self.destinations.knows_regions(&self.map) {
            self.reconsider(moves.into_iter().map(|(index, _)| index).collect());
        } else if !moves.is_empty() {
            self.destinations.doubt_all();
        }
        self.note_change();
        Ok(())
    }

    /// The index of each unit that a wall in `area` has left with no footing, and the nearest free ground.
    fn ways_out_of(&self, area: CellRect) -> Result<Vec<(usize, IVec2)>, SimulationError> {
        let mut moves = Vec::new();
        let [min, max] = [area.min.offset(-3, -3), area.max.offset(3, 3)]
            .map(|cell| fixed::from_cells(cell.centre()));
        for index in self.crowd.members_near(min, max) {
            let body = self.crowd.body(index);
            let (position, radius) =
                (fixed::to_cells(body.position), body.radius / QUANTA_PER_CELL);
            if area.grown((radius + 2.5) as i32).contains(fixed::cell_of(body.position)) {
                let free = self.free_ground_near(position, radius * self.map.cell_size())?;
                moves.extend((free != position).then(|| (index, fixed::from_cells(free))));
            }
        }
        Ok(moves)
    }

    fn note_edit(&mut self, edit: Edit, cost: u8) {
        self.crowd.note_edit();
        let Self { map, crowd, roster, .. } = self;
        if edit.moves_walls {
            self.destinations.doubt_near(map, edit.area);
        }
        self.destinations.note_edit(map, edit.area, cost);
        self.routing.note_edit(edit, |slot| {
            let index = roster.index_in(slot, crowd);
            crowd.body(index).radius / QUANTA_PER_CELL
        });
    }
}
