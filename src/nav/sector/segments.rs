//! Which tiles a crowd needs of its field: those that it stands on, and a stretch of the way ahead.
//!
//! The field ends in exits, at the portals' costs to the goal. It is built again, farther on, before
//! anyone nears them. The new field keeps every old tile that is ahead of any unit, and exits only
//! move on along ways that can really be walked, so no extension sends a unit back.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::corridor::{Corridor, tiles_round, way};
use super::graph::{Changes, Node, Sectors};
use super::search::{PortalSearch, Unfinished};
use super::vista::{Lookout, Vista};
use crate::map::{BitGrid, Cell, CellRect, Map};
use crate::nav::field::{
    Confinement, FieldGoal, FlowField, LoneTile, TILE_SIDE, cells_of, tile_of, tiles_under,
};
use crate::nav::metric::AROUND;
use crate::simd::set_bits;

/// The field reaches this many sectors ahead of a lone unit, and one more for each occupied sector
/// within two of its own, so that a wide crowd is not drawn together. Half of it may be used up.
const LOOK_AHEAD: usize = 8;
/// The cells that it covers round a unit, and round the way.
const UNIT_MARGIN: i32 = 2 * TILE_SIDE;
const WAY_MARGIN: i32 = 24;
/// It is built again once a unit has fewer than this many cells of it round itself.
const LEAST_MARGIN: i32 = TILE_SIDE;
/// A crowd that is spread over more sectors than this gets a whole field.
const MOST_SECTORS: usize = 3000;

/// A cell with a unit on it, that stands for all in its part of a sector.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Start {
    cell: Cell,
    /// Once its way is known: the portal by which that leaves the sector, if it does.
    entry: Option<Option<Node>>,
    /// A point on that way beyond the field, to which it can walk straight.
    vista: Option<Vista>,
}

impl Start {
    /// The cell that lies this many sectors towards its vista.
    fn straight_on(self, sectors: usize) -> Option<Cell> {
        let length = (sectors as i32 * TILE_SIDE) as f32;
        self.vista.map(|vista| {
            Cell::containing(self.cell.centre().move_towards(vista.cell.centre(), length))
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Segments {
    goals: Vec<FieldGoal>,
    search: Option<PortalSearch>,
    /// The sectors, by column and row, that held a unit at the last census, and those with starts.
    occupied: BitGrid,
    known: BitGrid,
    /// The sectors that the ways from the starts have led through.
    on_ways: BitGrid,
    /// The nearest to the goal that any start has had.
    best_vista: Option<Vista>,
    /// The highest cost of any unit at the last census.
    highest_cost: f32,
    starts: BTreeMap<Cell, Vec<Start>>,
    /// By sector, a bit for the cell of each unit that has no start yet.
    newcomers: BTreeMap<Cell, [u32; TILE_SIDE as usize]>,
    /// `None` before the first field, and for good once the field is whole.
    confinement: Option<Confinement>,
    /// There has been a census since the starts were last forgotten.
    is_counted: bool,
    is_outdated: bool,
    /// The last plan ran out of budget.
    is_resuming: bool,
    is_whole: bool,
}

impl Segments {
    pub fn new(graph: &Sectors, goals: Vec<FieldGoal>) -> Self {
        let nowhere = BitGrid::clear(graph.tiling.columns, graph.tiling.rows);
        Self {
            goals,
            search: None,
            occupied: nowhere.clone(),
            known: nowhere.clone(),
            on_ways: nowhere,
            best_vista: None,
            highest_cost: 0.0,
            starts: BTreeMap::new(),
            newcomers: BTreeMap::new(),
            confinement: None,
            is_counted: false,
            is_outdated: true,
            is_resuming: false,
            is_whole: false,
        }
    }

    pub fn confinement(&self) -> Option<&Confinement> {
        self.confinement.as_ref()
    }

    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    pub fn move_goals(&mut self, goals: Vec<FieldGoal>) {
        self.goals = goals;
        self.forget_ways();
    }

    pub fn has_work(&self) -> bool {
        !self.is_whole && (self.is_outdated || self.is_resuming || !self.newcomers.is_empty())
    }

    pub fn begin_census(&mut self) {
        self.occupied.clear_all();
        (self.highest_cost, self.is_counted) = (0.0, true);
    }

    /// Counts a unit with the lowest `cost` that it has had. `is_covered` is asked only in doubt.
    #[inline]
    pub fn count(&mut self, cell: Cell, cost: f32, is_covered: impl FnOnce() -> bool) {
        let sector = tile_of(cell);
        self.occupied.set(sector, true);
        self.highest_cost =
            if cost.is_finite() { self.highest_cost.max(cost) } else { self.highest_cost };
        if !(self.is_whole || self.known.get(sector) && is_covered()) {
            self.newcomers.entry(sector).or_default()[(cell.y % TILE_SIDE) as usize] |=
                1 << (cell.x % TILE_SIDE);
        }
    }

    /// The ways are searched for again if the changes lie on them, or may have opened a shortcut.
    pub fn note_changes(&mut self, graph: &Sectors, changes: &Changes) {
        let is_near =
            |place: Cell| self.confinement.as_ref().is_some_and(|now| now.allowed.get(place));
        let mut places = changes.sectors.iter().map(|&sector| graph.tiling.place(sector));
        if changes.opens_shortcut || places.any(|place| self.on_ways.get(place) || is_near(place)) {
            self.forget_ways();
        }
        if let Some(search) = &mut self.search {
            changes.sectors.iter().for_each(|&sector| search.scar(sector));
        }
    }

    /// An edit has changed some of the map, though perhaps no way over portals.
    pub fn note_edit(&mut self, area: CellRect) {
        let sectors = tiles_under(area).grown(1);
        let mut goals = self.goals.iter().map(|goal| tiles_under(goal.cells));
        if goals.any(|goal| sectors.intersection(goal).is_some())
            || self.starts.keys().any(|&sector| sectors.contains(sector))
        {
            self.forget_ways();
        }
    }

    fn forget_ways(&mut self) {
        (self.search, self.best_vista) = (None, None);
        self.starts.clear();
        self.on_ways.clear_all();
        self.known.clear_all();
        (self.is_outdated, self.is_counted) = (true, false);
    }

    /// Whether a census has to come before the next plan.
    pub fn needs_census(&self) -> bool {
        !self.is_whole && !self.is_counted
    }

    /// Finds the newcomers' ways, within a `budget` of visits to tiles. Once it has, it says whether
    /// the `field` that is in use has to be built again.
    pub fn plan(
        &mut self,
        graph: &Sectors,
        map: &Map,
        field: Option<&FlowField>,
        budget: &mut usize,
    ) -> Option<bool> {
        if !self.has_work() {
            return Some(false);
        }
        self.starts.retain(|&sector, _| {
            self.known.set(sector, self.occupied.get(sector));
            self.occupied.get(sector)
        });
        if self.starts.len() + self.newcomers.len() > MOST_SECTORS {
            (self.is_whole, self.confinement, self.search) = (true, None, None);
            return Some(true);
        }
        let footing = map.footing(graph.options.radius);
        let mut tile = LoneTile::new(map, &footing.cells, graph.metric());
        let mut search = self
            .search
            .take()
            .unwrap_or_else(|| PortalSearch::new(graph, map, &mut tile, &self.goals));
        while *budget > 0
            && let Some((sector, cells)) = self.newcomers.pop_first()
        {
            *budget -= 1;
            self.add_starts(&mut tile, sector, cells, |cell| {
                footing.regions().foothold(cell).map(|(cell, _)| cell)
            });
        }
        let lookout = Lookout { graph, cheapest: map.cheapest() };
        let mut outcome = self.find_ways(lookout, &mut search, &mut tile, field, budget);
        if outcome == Err(Unfinished::Scarred) {
            (search, self.is_outdated) =
                (PortalSearch::new(graph, map, &mut tile, &self.goals), true);
            self.starts.values_mut().flatten().for_each(|start| start.entry = None);
            self.best_vista = None;
            outcome = self.find_ways(lookout, &mut search, &mut tile, field, budget);
        }
        let is_done = outcome.is_ok() && self.newcomers.is_empty();
        let must_build = is_done && std::mem::take(&mut self.is_outdated);
        if must_build {
            self.confinement = Some(self.confine(lookout, &search, field));
        }
        self.is_resuming = !is_done;
        self.search = Some(search);
        is_done.then_some(must_build)
    }

    /// Adds a start for each part of a sector that has one of the `cells` and no start yet.
    fn add_starts(
        &mut self,
        tile: &mut LoneTile,
        sector: Cell,
        cells: [u32; TILE_SIDE as usize],
        foothold: impl Fn(Cell) -> Option<Cell>,
    ) {
        let area = cells_of(sector);
        self.known.set(sector, true);
        let starts = self.starts.entry(sector).or_default();
        tile.move_to(area.min);
        let spread = |tile: &mut LoneTile, starts: &[Start]| {
            tile.spread_from(
                &mut starts.iter().map(|start| start.cell).filter(|&cell| area.contains(cell)),
            )
        };
        spread(tile, starts);
        for cell in (0..)
            .zip(cells)
            .flat_map(|(y, row)| set_bits(row.into()).map(move |x| area.min.offset(x, y)))
        {
            // A wide body may stand where it has no footing, with the nearest in another sector.
            let is_new = |&cell: &Cell| {
                if area.contains(cell) {
                    tile.cost(cell).is_none()
                } else {
                    starts.iter().all(|start| start.cell != cell)
                }
            };
            if let Some(cell) = Some(cell).filter(is_new).and_then(&foothold).filter(is_new) {
                starts.push(Start { cell, entry: None, vista: None });
                spread(tile, starts);
            }
        }
    }

    fn find_ways(
        &mut self,
        lookout @ Lookout { graph, .. }: Lookout,
        search: &mut PortalSearch,
        tile: &mut LoneTile,
        field: Option<&FlowField>,
        budget: &mut usize,
    ) -> Result<(), Unfinished> {
        let mut waiting: Vec<&mut Start> =
            self.starts.values_mut().flatten().filter(|start| start.entry.is_none()).collect();
        // The way from the farthest is likely to pass the others.
        waiting.sort_by_key(|start| {
            std::cmp::Reverse(start.cell.distance_squared(self.goals[0].cells.min))
        });
        for start in waiting {
            if *budget == 0 {
                return Err(Unfinished::OutOfBudget);
            }
            let entry = search.way_from(graph, tile, start.cell, budget)?;
            search
                .way(entry)
                .for_each(|node| self.on_ways.set(graph.tiling.place(node.sector()), true));
            start.entry = Some(entry);
            let sectors = look_ahead(&self.occupied, start.cell);
            start.vista = lookout.vista(
                search,
                start.cell,
                entry,
                &self.goals,
                (sectors as i32 * TILE_SIDE) as f32,
            );
            self.best_vista = self.best_vista.into_iter().chain(start.vista).min();
            let by_portals =
                way(graph, search, entry.filter(|_| start.vista.is_none()), sectors / 2);
            let ahead = by_portals.chain(start.straight_on(sectors / 2)).map(tile_of);
            let near = tiles_round(start.cell, LEAST_MARGIN).intersection(self.occupied.bounds());
            let mut needed = ahead.chain(near.into_iter().flat_map(CellRect::cells));
            let is_served = field.is_some_and(|field| field.cost(start.cell).is_some())
                && self
                    .confinement
                    .as_ref()
                    .is_some_and(|now| needed.all(|tile| now.allowed.get(tile)));
            self.is_outdated |= !is_served;
        }
        Ok(())
    }

    fn confine(
        &self,
        lookout: Lookout,
        search: &PortalSearch,
        old: Option<&FlowField>,
    ) -> Confinement {
        let (mut corridor, mut ends) = (Corridor::new(lookout.graph), Vec::new());
        for &start @ Start { cell, entry, vista } in self.starts.values().flatten() {
            let sectors = look_ahead(&self.occupied, cell);
            corridor.add_round(cell, UNIT_MARGIN);
            if let Some((end, vista)) = start.straight_on(sectors).zip(vista) {
                corridor.add_line(cell, end, WAY_MARGIN);
                ends.push((tile_of(end), vista));
            } else if let Some(end) = corridor.add_way(search, entry.flatten(), sectors, WAY_MARGIN)
            {
                corridor.add_line(cell, end, 0);
            }
        }
        for tile in
            old.iter().flat_map(|field| field.tiles_below(self.highest_cost + LEAST_MARGIN as f32))
        {
            corridor.tiles.set(tile, true);
        }

        let mut confinement = corridor.with_exits(search);
        let Confinement { allowed, exits } = &mut confinement;
        let mut is_done = BitGrid::clear(allowed.bounds().max.x + 1, allowed.height());
        for (end, vista) in ends {
            for sector in CellRect::from(end).grown(2).cells().filter(|&sector| allowed.get(sector))
            {
                let is_rim = |&side: &usize| {
                    !is_done.get(sector)
                        && !allowed.get(sector.offset(AROUND[side].0, AROUND[side].1))
                };
                exits.extend((0..4).filter(is_rim).flat_map(|side| {
                    lookout.exits(sector, side, self.best_vista.into_iter().chain([vista]))
                }));
                is_done.set(sector, true);
            }
        }
        confinement
    }

    pub fn memory(&self) -> usize {
        self.search.as_ref().map_or(0, PortalSearch::memory) + 4 * self.known.memory()
    }
}

fn look_ahead(occupied: &BitGrid, cell: Cell) -> usize {
    let sector = tile_of(cell);
    LOOK_AHEAD
        + (-2..=2)
            .map(|dy| {
                (occupied.window(sector.x - 2, sector.y + dy) & 0b11111).count_ones() as usize
            })
            .sum::<usize>()
}
