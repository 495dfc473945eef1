//! The map as a crowd finds it: ground where bodies are held up costs more.
//!
//! Shortest routes all graze the same corners, where a crowd would file past one by one. Fields
//! built on this map lead round the jams instead, and so over the whole width of a street.
//!
//! The costs are smooth and finely graded. A crowd would chase every chance dip in them, and the
//! swerving would cost it more than the jams do.

use serde::{Deserialize, Serialize};

use super::delays::{BLOCK, Delays, Patches};
use crate::crowd::fixed::{self, QUANTA_PER_CELL};
use crate::crowd::{Body, Crowd};
use crate::map::{Band, Cell, CellRect, Map, Share};

/// Crossing a standing jam costs this many more cells of plain ground per cell. It follows the
/// measured fall of walking speed with density.
const JAM_SURCHARGE: f32 = 6.0;
/// Costs are this many times the ground's, if they leave room for that.
const FINEST_GRADE: u32 = 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Traffic {
    #[serde(with = "crate::map::stored")]
    pub map: Map,
    delays: Delays,
    /// The cells under units that hold their ground, which cost all that a cell can.
    held: Vec<Cell>,
    /// Rises after each whole sample that changed the map.
    pub version: u64,
    has_changed: bool,
}

impl Traffic {
    /// `radius` is that of a typical body, in cells.
    pub fn new(ground: &Map, radius: f32) -> Self {
        let costliest =
            u32::from(ground.costliest()) + JAM_SURCHARGE as u32 * u32::from(ground.cheapest());
        let map = ground.graded((255 / costliest).clamp(1, FINEST_GRADE) as u8);
        Self {
            map,
            delays: Delays::new(ground, radius),
            held: Vec::new(),
            version: 0,
            has_changed: false,
        }
    }

    /// Follows an edit of the `ground`, and says whether its cost was low enough for that.
    pub fn fill(&mut self, ground: &Map, area: CellRect, cost: u8) -> bool {
        let Some(cost) = cost.checked_mul(self.map.grade()) else { return false };
        self.map.fill(area, cost);
        self.delays.note_edit(ground, area);
        true
    }

    /// Mixes the crowd's last tick into the delays, and updates the costs over `ground`.
    pub fn sample(&mut self, ground: &Map, crowd: &Crowd, share: Share) {
        self.delays.sample(ground, crowd, share);
        let is_last = share.turn + 1 == share.turns;
        if is_last {
            self.mark_holders(ground, crowd);
        }
        let (delays, grade) = (&self.delays, self.map.grade());
        let full = JAM_SURCHARGE * f32::from(ground.cheapest()) * f32::from(grade);
        self.has_changed |=
            self.map.paint_bands(delays.cells_in_a_block() as usize, share, |row, mut band| {
                delays.for_each_block_in(row, |cells, jams| {
                    paint(
                        &mut band,
                        ground,
                        grade,
                        cells,
                        &jams.map(|line| line.map(|jam| (jam * full) as u8)),
                    )
                });
            });
        self.version += u64::from(is_last && std::mem::take(&mut self.has_changed));
    }

    fn mark_holders(&mut self, ground: &Map, crowd: &Crowd) {
        let under = |body: Body| {
            let (centre, half) =
                (fixed::to_cells(body.position), 0.7 * body.radius / QUANTA_PER_CELL);
            CellRect::new(Cell::containing(centre - half), Cell::containing(centre + half)).cells()
        };
        if !crowd.holders().flat_map(under).eq(self.held.iter().copied()) {
            for cell in self.held.drain(..) {
                self.map.reweigh(cell, ground.cost(cell) * self.map.grade());
            }
            self.held.extend(crowd.holders().flat_map(under));
            self.has_changed = true;
        }
        self.held.iter().for_each(|&cell| self.map.reweigh(cell, u8::MAX));
    }
}

/// Gives the cells of one block the cost of their ground, and the surcharge of their patch.
fn paint(band: &mut Band, ground: &Map, grade: u8, cells: CellRect, surcharges: &Patches<u8>) {
    let patch_bits = ((cells.max.x - cells.min.x + 1) as usize / BLOCK).ilog2();
    let CellRect { min, max } = cells.intersection(ground.bounds()).expect("a body stood there");
    for y in min.y..=max.y {
        let (first, line) =
            (ground.index(Cell::new(min.x, y)), &surcharges[(y - min.y) as usize >> patch_bits]);
        for (number, plain) in
            ground.costs()[first..][..(max.x - min.x + 1) as usize].chunks(BLOCK).enumerate()
        {
            let mut costs = if patch_bits == 0 {
                *line
            } else {
                std::array::from_fn(|x| line[(number * BLOCK + x) >> patch_bits])
            };
            for (cost, &plain) in costs.iter_mut().zip(plain) {
                *cost = if plain == Map::WALL {
                    plain
                } else {
                    plain.wrapping_mul(grade).saturating_add(*cost).min(u8::MAX - 1)
                };
            }
            band.paint(first + number * BLOCK, &costs[..plain.len()]);
        }
    }
}
