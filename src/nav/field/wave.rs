//! The wavefront: visits tiles in the order of the costs that enter them, several at a time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::select_unpredictable;

use fearless_simd::dispatch;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cost::Cost;
use super::folding::Shelf;
use super::plane::{SIDE, at};
use super::sources::Sources;
use super::stencil::Stencil;
use super::tile::{Bench, Tile};
use super::tiling::Tiling;
use super::visit::{Duties, Setting, Visit};
use crate::map::{Cell, CellRect};
use crate::nav::Metric;
use crate::simd::SimdLevel;

/// A round takes tiles up to this many cells behind the leading one. More gives threads more to
/// share, and makes it likelier that a tile has to be visited again.
const ROUND_DEPTH: i64 = 6 * SIDE as i64;
/// A round with fewer visits than this costs less than handing it to other threads.
const FEWEST_VISITS_TO_SHARE: usize = 8;
/// No route within one tile costs more than this.
const MOST_WITHIN_A_TILE: i64 = (SIDE * SIDE) as i64 * 255 * Metric::Octile.unit() as i64;
const NOT_QUEUED: i64 = i64::MAX;
/// No cost is lower, so a tile that is queued at this is never visited.
const SHUT: i64 = i64::MIN;

/// What a wave is to work out.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Plan {
    pub metric: Metric,
    /// The highest cost that it keeps.
    pub limit: i64,
    pub tiling: Tiling,
    pub sources: Sources,
    /// The tiles that it is confined to, if it is.
    pub only: Option<Vec<usize>>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "C: Cost")]
struct Slot<C> {
    tile: Shelf<C>,
    duties: Duties,
    /// The lowest cost that has ever entered.
    lowest: i64,
    /// The lowest cost that waits to enter.
    queued_at: i64,
    /// The last round that took a neighbour of this tile.
    crowded_in: u32,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "C: Cost")]
pub(super) struct Wave<C> {
    pub stencil: Stencil,
    tiling: Tiling,
    /// The last stands for every tile off the map, and is never visited.
    slots: Vec<Slot<C>>,
    /// May hold outdated entries, which differ from their slot's `queued_at`.
    queue: BinaryHeap<Reverse<(i64, u32)>>,
    round: u32,
    /// The tiles in which the current repair has met rising costs.
    mended: Vec<usize>,
}

/// The tiles that a round visits, and the queue's entries that it leaves for a later one.
#[derive(Default)]
struct Round {
    picked: Vec<usize>,
    postponed: Vec<Reverse<(i64, u32)>>,
}

/// Why a wave has to start again.
pub(super) enum Setback {
    NumbersTooNarrow,
    RepairTooWide,
}

impl<C: Cost> Wave<C> {
    pub fn new(&Plan { metric, limit, tiling, ref sources, ref only }: &Plan) -> Self {
        let queued_at = if only.is_some() { SHUT } else { NOT_QUEUED };
        let idle = Slot {
            tile: Shelf::holding(None),
            duties: Duties::default(),
            lowest: i64::MAX,
            queued_at,
            crowded_in: 0,
        };
        let mut wave = Self {
            stencil: Stencil { metric, unreached: limit.saturating_add(1).min(C::HIGHEST) },
            tiling,
            slots: vec![idle; tiling.count() + 1],
            queue: BinaryHeap::new(),
            round: 0,
            mended: Vec::new(),
        };
        wave.slots[tiling.count()].queued_at = SHUT;
        only.iter().flatten().for_each(|&tile| wave.slots[tile].queued_at = NOT_QUEUED);
        sources.for_each_tile(tiling, |tile, start| wave.enqueue(tile, start));
        wave
    }

    fn enqueue(&mut self, tile: usize, cost: i64) {
        let slot = &mut self.slots[tile];
        if cost < slot.queued_at {
            (slot.queued_at, slot.lowest) = (cost, slot.lowest.min(cost));
            self.queue.push(Reverse((cost, tile as u32)));
        }
    }

    /// The lowest cost that waits to enter any tile. In a fresh build, all below it are final.
    fn next_cost(&mut self) -> Option<i64> {
        while let Some(&Reverse((cost, tile))) = self.queue.peek() {
            if self.slots[tile as usize].queued_at == cost {
                return Some(cost);
            }
            self.queue.pop();
        }
        None
    }

    /// Once no stale cost is left anywhere, the withdrawn tiles can take offers again.
    fn resume_withdrawn(&mut self) {
        while let Some(tile) = self.mended.pop() {
            let duties = &mut self.slots[tile].duties;
            duties.retries = 0;
            if duties.withdrawn {
                duties.redraw = true;
                let costs = self.tile(tile).into_iter().flat_map(|tile| &tile.costs.0);
                let lowest = costs.map(|&cost| self.stencil.source(cost)).min();
                self.enqueue(tile, lowest.unwrap_or(0));
            }
        }
    }

    pub fn advance(&mut self, setting: &Setting, run: &mut Run) -> Result<(), Setback> {
        let mut bench = Bench::new();
        let (mut round, mut visits) = (Round::default(), Vec::new());
        loop {
            if self.next_cost().is_none() {
                self.resume_withdrawn();
            }
            let Some(lead) = self.next_cost().filter(|&lead| lead <= run.up_to && run.visits > 0)
            else {
                return Ok(());
            };
            let deepest = lead + ROUND_DEPTH * setting.least_step;
            self.pick_round(deepest, run.visits, &mut round);
            visits.extend(round.picked.drain(..).map(|index| {
                let slot = &mut self.slots[index];
                Visit::new(index, self.tiling.around(index), slot.tile.take(), slot.duties)
            }));
            run.visits -= visits.len();

            let visit_all = |visits: &mut [Visit<C>], bench: &mut Bench| {
                dispatch!(run.simd.0, simd => for visit in visits {
                    let neighbours = std::array::from_fn(|n| self.tile(visit.around[n] as usize));
                    visit.run(simd, setting, &neighbours, bench);
                });
            };
            if visits.len() < FEWEST_VISITS_TO_SHARE || rayon::current_num_threads() == 1 {
                visit_all(&mut visits, &mut bench);
            } else {
                let one_by_one = visits.par_chunks_mut(1);
                one_by_one.for_each_init(Bench::new, |bench, one| visit_all(one, bench));
            }

            for visit in visits.drain(..) {
                (run.on_visit)(visit.index);
                self.put_back(visit)?;
            }
        }
    }

    /// Picks queued tiles of which no two touch, so that each can read all its neighbours.
    fn pick_round(&mut self, deepest: i64, most: usize, Round { picked, postponed }: &mut Round) {
        self.round = self.round.wrapping_add(1);
        while picked.len() < most && self.next_cost().is_some_and(|cost| cost <= deepest) {
            let entry = self.queue.pop().expect("a cost was queued");
            let index = entry.0.1 as usize;
            let slot = &mut self.slots[index];
            let around = self.tiling.around(index);
            // A tile that has to wait holds back those at its sides, which it is likely to feed.
            let held_back = if slot.crowded_in == self.round {
                postponed.push(entry);
                &around[..4]
            } else {
                slot.queued_at = NOT_QUEUED;
                picked.push(index);
                &around
            };
            held_back.iter().for_each(|&tile| self.slots[tile as usize].crowded_in = self.round);
        }
        self.queue.extend(postponed.drain(..));
        // Each thread then keeps to one part of the map, whose tiles it has in its cache.
        picked.sort_unstable();
    }

    fn put_back(
        &mut self,
        Visit { index, around, tile, duties, report }: Visit<C>,
    ) -> Result<(), Setback> {
        let slot = &mut self.slots[index];
        if slot.duties.retries == 0 && duties.retries > 0 {
            self.mended.push(index);
        }
        (slot.tile, slot.duties) = (Shelf::holding(tile), duties);
        for (towards, cells) in report.changed.edges() {
            let duties = &mut self.slots[around[towards] as usize].duties;
            duties.stale_halo.0[towards ^ 1] |= cells as u32;
            duties.may_rise |= report.costs_rose;
            self.enqueue(around[towards] as usize, report.wakes[towards]);
        }
        if self.stencil.unreached == C::HIGHEST
            && report.highest_entry > C::HIGHEST - MOST_WITHIN_A_TILE
        {
            Err(Setback::NumbersTooNarrow)
        } else if self.mended.len() > 32 + self.slots.len() / 8 {
            // Mending a tile takes several times as long as building it.
            Err(Setback::RepairTooWide)
        } else {
            Ok(())
        }
    }

    pub fn redraw(&mut self, area: CellRect) {
        for tile in self.tiling.covering(area.grown(1)) {
            let has_costs = |tile: usize| !self.slots[tile].tile.is_empty();
            if has_costs(tile)
                || self.tiling.around(tile).into_iter().any(|n| has_costs(n as usize))
            {
                self.slots[tile].duties.redraw = true;
                self.enqueue(tile, 0);
            }
        }
    }

    pub fn is_complete(&self) -> bool {
        self.queue.is_empty() && self.mended.is_empty()
    }

    #[inline(always)]
    pub fn tile(&self, index: usize) -> Option<&Tile<C>> {
        self.slots[index].tile.get()
    }

    pub fn tiles_below(&self, highest: i64) -> impl Iterator<Item = usize> {
        (0..self.tiling.count()).filter(move |&tile| {
            self.slots[tile].lowest <= highest && !self.slots[tile].tile.is_empty()
        })
    }

    /// Folds every tile that can be.
    pub fn fold(&mut self, sources: &Sources) {
        for (index, Slot { tile, duties, .. }) in self.slots.iter_mut().enumerate() {
            if !tile.is_empty() && !duties.withdrawn && !duties.redraw && !sources.is_in(index) {
                tile.fold(self.stencil);
            }
        }
    }

    pub fn memory(&self) -> usize {
        size_of_val(&self.slots[..])
            + self.slots.iter().map(|slot| slot.tile.memory()).sum::<usize>()
    }

    #[inline(always)]
    pub fn cost(&self, cell: Cell) -> Option<i64> {
        let (tile, place) = self.tiling.locate(cell)?;
        let cost = self.tile(tile)?.costs[place].wide();
        self.stencil.is_reached(cost).then_some(cost)
    }

    /// The first cell and the costs of each row that a tile has in `area`.
    #[inline(always)]
    fn rows_in(&self, tile: usize, area: CellRect) -> impl Iterator<Item = (Cell, &[C])> {
        let cells = self.tiling.cells(tile);
        let part = self.tile(tile).zip(area.intersection(cells));
        let rows = part.map_or(0..0, |(_, area)| area.min.y..area.max.y + 1);
        rows.filter_map(move |y| {
            let (tile, CellRect { min, max }) = part?;
            let costs = &tile.costs.0[at(min.x - cells.min.x, y - cells.min.y)..];
            Some((Cell::new(min.x, y), &costs[..(max.x - min.x + 1) as usize]))
        })
    }

    #[inline(always)]
    pub fn for_each_reached_in(
        &self,
        tile: usize,
        area: CellRect,
        visit: &mut impl FnMut(Cell, i64),
    ) {
        for (first, costs) in self.rows_in(tile, area) {
            for (x, cost) in (0..).zip(costs) {
                if self.stencil.is_reached(cost.wide()) {
                    visit(first.offset(x, 0), cost.wide());
                }
            }
        }
    }

    #[inline(always)]
    pub fn copy_costs<T: Copy>(
        &self,
        tile: usize,
        area: CellRect,
        (out, stride): (&mut [T], usize),
        convert: impl Fn(i64) -> T,
    ) {
        let reached = C::narrow(0)..C::narrow(self.stencil.unreached);
        for (first, costs) in self.rows_in(tile, area) {
            let start = (first.y - area.min.y) as usize * stride + (first.x - area.min.x) as usize;
            for (out, cost) in out[start..].iter_mut().zip(costs) {
                *out = select_unpredictable(reached.contains(cost), convert(cost.wide()), *out);
            }
        }
    }
}

/// How far to advance a wave.
pub(super) struct Run<'a> {
    pub simd: SimdLevel,
    /// How many more visits it may make.
    pub visits: usize,
    /// It stops once all costs up to this are final.
    pub up_to: i64,
    /// Hears of every tile whose costs may have changed.
    pub on_visit: &'a mut (dyn FnMut(usize) + Send + Sync),
}
