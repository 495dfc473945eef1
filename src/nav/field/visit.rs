//! One visit to one tile: read the neighbours' borders, settle, and report what they should see.

use fearless_simd::Simd;
use serde::{Deserialize, Serialize};

use super::changes::{Border, Lines};
use super::cost::Cost;
use super::plane::{Edge, LEN, Plane};
use super::sources::Sources;
use super::stencil::Stencil;
use super::terrain::Terrain;
use super::tile::{Bench, Tile};
use super::tiling::Tiling;
use super::wakes::wakes;
use crate::map::Cell;
use crate::simd::set_bits;

/// Costs that rise by up to this many straight steps are first mended by settling the tile again.
const SMALL_RISE: i64 = 8;
/// How often one repair tries that on a tile. Two tiles can prop up each other's stale costs, and
/// would otherwise creep upwards without end.
const MOST_RETRIES: u8 = 4;

/// What the next visit to a tile has to do.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Duties {
    /// The neighbours' border cells that the halo does not show yet.
    pub stale_halo: Border,
    /// Some of those may have risen, which happens only in a repair.
    pub may_rise: bool,
    /// The map changed under the tile.
    pub redraw: bool,
    /// The tile has dropped its stale costs, and takes no offers until all stale costs are gone.
    pub withdrawn: bool,
    pub retries: u8,
}

/// What a visit means for the wave.
#[derive(Clone, Copy, Debug)]
pub(super) struct Report {
    pub changed: Border,
    /// For each neighbour, the lowest changed cost that matters to it, or `i64::MAX`.
    pub wakes: [i64; 8],
    /// The highest cost that entered the tile.
    pub highest_entry: i64,
    pub costs_rose: bool,
}

/// What stays the same through a round of visits.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub stencil: Stencil,
    pub tiling: Tiling,
    pub terrain: Terrain<'a>,
    pub sources: &'a Sources,
    /// The cost of a straight step over the cheapest ground.
    pub least_step: i64,
    /// No offer across a corner adds less than this.
    pub least_diagonal: i64,
}

/// A tile that has been taken out of the wave, so that it can change while others are read.
pub(super) struct Visit<C> {
    pub index: usize,
    pub around: [u32; 8],
    pub tile: Option<Box<Tile<C>>>,
    pub duties: Duties,
    pub report: Report,
}

impl<C: Cost> Visit<C> {
    pub fn new(index: usize, around: [u32; 8], tile: Option<Box<Tile<C>>>, duties: Duties) -> Self {
        let report = Report {
            changed: Border::default(),
            wakes: [i64::MAX; 8],
            highest_entry: 0,
            costs_rose: false,
        };
        Self { index, around, tile, duties, report }
    }

    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        setting: &Setting,
        neighbours: &[Option<&Tile<C>>; 8],
        bench: &mut Bench,
    ) {
        let is_new = self.tile.is_none();
        let tile = self.tile.get_or_insert_with(Tile::walled);
        let origin = setting.tiling.cells(self.index).min;
        let (duties, report) = (&mut self.duties, &mut self.report);
        let stale = std::mem::take(&mut duties.stale_halo);
        let mut work = Work { setting, index: self.index, origin, tile, neighbours, bench, report };

        let may_rise = std::mem::take(&mut duties.may_rise) && !is_new;
        let rise = if may_rise { work.largest_rise(stale) } else { None };
        let afresh = is_new || rise.is_some() || duties.redraw;
        if std::mem::take(&mut duties.redraw) {
            duties.withdrawn = false;
        } else if !is_new && (duties.withdrawn || rise.is_some()) {
            duties.retries = duties.retries.saturating_add(1);
            let small = SMALL_RISE * setting.least_step;
            duties.withdrawn |= duties.retries > MOST_RETRIES || rise.is_some_and(|by| by > small);
        }

        let before =
            (!is_new && (afresh || duties.withdrawn)).then(|| Box::new(work.tile.costs.clone()));
        work.report.costs_rose = before.is_some();

        if duties.withdrawn {
            work.withdraw(stale);
        } else {
            let seeded = if afresh { work.start_afresh(simd) } else { Lines::default() };
            let entered = work.pull_halo(if before.is_some() { Border::ALL } else { stale });
            work.report.changed =
                work.tile.settle(simd, setting.stencil, [seeded, entered], work.bench);
        }
        match before {
            Some(before) => work.report_mending(&before),
            None => work.report_progress(),
        }
    }
}

struct Work<'a, C> {
    setting: &'a Setting<'a>,
    index: usize,
    origin: Cell,
    tile: &'a mut Tile<C>,
    neighbours: &'a [Option<&'a Tile<C>>; 8],
    bench: &'a mut Bench,
    report: &'a mut Report,
}

impl<'a, C: Cost> Work<'a, C> {
    /// Each open halo cell in `stale`, with the cost that its owner has for it.
    fn in_halo(&self, stale: Border) -> Vec<(usize, i64)> {
        let mut cells = Vec::new();
        for (towards, stale) in stale.edges() {
            let Some(neighbour) = self.neighbours[towards] else { continue };
            let (ours, theirs) = (Edge::ALL[towards], Edge::ALL[towards ^ 1]);
            let is_open = |&k: &i32| self.tile.costs.0[ours.halo(k)] != C::WALL;
            let cost = |k: i32| self.setting.stencil.source(neighbour.costs.0[theirs.own(k)]);
            cells.extend(set_bits(stale).filter(is_open).map(|k| (ours.halo(k), cost(k))));
        }
        cells
    }

    /// By how much a halo cell is about to rise, if any is.
    fn largest_rise(&self, stale: Border) -> Option<i64> {
        let rise = |(cell, cost): (usize, i64)| cost - self.tile.costs.0[cell].wide();
        self.in_halo(stale).into_iter().map(rise).max().filter(|&rise| rise > 0)
    }

    /// Reads the terrain, forgets all costs, and enters the sources.
    #[inline(always)]
    fn start_afresh<S: Simd>(&mut self, simd: S) -> Lines {
        let mut seeded = Lines::default();
        let Setting { stencil, tiling, terrain, sources, .. } = *self.setting;
        self.tile.lay_out(
            simd,
            stencil,
            &terrain.outline(self.origin),
            terrain.weights(self.origin),
        );
        sources.for_each_in(tiling, self.index, |cell, start| {
            self.report.highest_entry = self.report.highest_entry.max(start);
            self.tile.enter(
                (cell.x - self.origin.x, cell.y - self.origin.y),
                start,
                &mut seeded,
                self.bench,
            );
        });
        seeded
    }

    /// Copies the `stale` cells that have fallen, and returns where they are.
    #[inline(always)]
    fn pull_halo(&mut self, stale: Border) -> Lines {
        let goes_by_cell = self.tile.goes_by_cell();
        let (stencil, costs) = (self.setting.stencil, &mut self.tile.costs.0);
        let (mut entered, mut highest) = (Lines::default(), self.report.highest_entry);
        for (towards, stale) in stale.edges() {
            let Some(neighbour) = self.neighbours[towards] else { continue };
            let (ours, theirs) = (Edge::ALL[towards], Edge::ALL[towards ^ 1]);
            let mut fallen = 0;
            for k in set_bits(stale) {
                let (cell, cost) = (ours.halo(k), stencil.source(neighbour.costs.0[theirs.own(k)]));
                let has_fallen = cost < costs[cell].wide();
                costs[cell] = costs[cell].min(C::narrow(cost));
                highest = highest.max(cost * i64::from(has_fallen));
                fallen |= u64::from(has_fallen) << k;
            }
            entered.mark_halo(towards, fallen);
            if goes_by_cell {
                set_bits(fallen).for_each(|k| self.bench.frontier.push(ours.halo(k)));
            }
        }
        self.report.highest_entry = highest;
        entered
    }

    /// Drops every cost that no neighbour or source backs any longer.
    fn withdraw(&mut self, stale: Border) {
        let Setting { stencil, tiling, sources, .. } = *self.setting;
        for (cell, cost) in self.in_halo(stale) {
            self.tile.costs.0[cell] = C::narrow(cost);
            self.bench.frontier.push_around(cell);
        }
        let Tile { costs, weights, .. } = self.tile;
        let mut is_source = Plane([false; LEN]);
        sources.for_each_in(tiling, self.index, |cell, start| {
            let place = (cell.x - self.origin.x, cell.y - self.origin.y);
            is_source[place] |= costs[place].wide() == start;
        });
        while let Some(cell) = self.bench.frontier.pop() {
            let cost = costs.0[cell].wide();
            if stencil.is_reached(cost)
                && !is_source.0[cell]
                && stencil.best_offer(costs, |cell| weights.at(cell), cell) > cost
            {
                costs.0[cell] = C::narrow(stencil.unreached);
                self.bench.frontier.push_around(cell);
            }
        }
    }

    /// Finds the neighbours that may gain from the costs that fell.
    #[inline(always)]
    fn report_progress(&mut self) {
        let costs = &self.tile.costs.0;
        self.report.wakes = wakes(self.setting, &self.tile.costs, self.report.changed, |cell| {
            (costs[cell].wide(), 0)
        });
    }

    /// Finds the neighbours that the differences from `before` may affect.
    fn report_mending(&mut self, before: &Plane<C>) {
        let (stencil, costs) = (self.setting.stencil, &self.tile.costs.0);
        let then_and_now =
            |cell: usize| (stencil.source(before.0[cell]), stencil.source(costs[cell]));
        for (towards, cells) in Border::ALL.edges() {
            let differs =
                |k: i32| matches!(then_and_now(Edge::ALL[towards].own(k)), (a, b) if a != b);
            self.report.changed.0[towards] =
                set_bits(cells).map(|k| u32::from(differs(k)) << k).sum();
        }
        // A rise matters to the same cells that the old cost mattered to, those it just tied included.
        self.report.wakes = wakes(self.setting, &self.tile.costs, self.report.changed, |cell| {
            let (then, now) = then_and_now(cell);
            (then.min(now), i64::from(then < now))
        });
    }
}
