//! One visit to one tile: read the neighbours' borders, settle, and report what they should see.

use fearless_simd::Simd;

use super::changes::{Border, Lines};
use super::cost::Cost;
use super::frontier::{Frontier, place_of};
use super::plane::{AROUND, LEN, Plane, SIDE, Tiling, at, border_cell};
use super::sources::Sources;
use super::stencil::Stencil;
use super::sweep;
use super::terrain::{Terrain, Weights};
use crate::map::Cell;
use crate::nav::Metric;

/// With more wall corners than this, a tile settles faster cell by cell than by sweeps.
const MOST_CORNERS_TO_SWEEP: u32 = 450;
/// Costs that rise by up to this many straight steps are first mended by settling the tile again.
const SMALL_RISE: i64 = 8;
/// How often one repair tries that on a tile. Two tiles can prop up each other's stale costs, and
/// would otherwise creep upwards without end.
const MOST_RETRIES: u8 = 4;

#[derive(Clone)]
pub(super) struct Tile<C> {
    pub costs: Plane<C>,
    pub weights: Weights,
    is_cluttered: bool,
}

/// What the next visit to a tile has to do.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Duties {
    /// The neighbours' border cells that the halo does not show yet.
    pub stale_halo: Border,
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
}

/// A tile that has been taken out of the wave, so that it can change while others are read.
pub(super) struct Visit<C> {
    pub index: usize,
    pub tile: Option<Box<Tile<C>>>,
    pub duties: Duties,
    pub report: Report,
}

impl<C: Cost> Visit<C> {
    pub fn new(index: usize, tile: Option<Box<Tile<C>>>, duties: Duties) -> Self {
        let report = Report {
            changed: Border::default(),
            wakes: [i64::MAX; 8],
            highest_entry: 0,
            costs_rose: false,
        };
        Self { index, tile, duties, report }
    }

    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        setting: &Setting,
        neighbours: [Option<&Tile<C>>; 8],
        frontier: &mut Frontier,
    ) {
        let is_new = self.tile.is_none();
        let tile = self.tile.get_or_insert_with(|| {
            let costs = Plane([C::WALL; LEN]);
            Box::new(Tile { costs, weights: Weights::Even(1), is_cluttered: false })
        });
        let origin = setting.tiling.cells(self.index).min;
        let (duties, report) = (&mut self.duties, &mut self.report);
        let stale = std::mem::take(&mut duties.stale_halo);
        let mut work =
            Work { setting, index: self.index, origin, tile, neighbours, frontier, report };

        let rise = if is_new { None } else { work.largest_rise(stale) };
        work.report.costs_rose = rise.is_some() || duties.redraw;
        if std::mem::take(&mut duties.redraw) {
            duties.withdrawn = false;
        } else if !is_new && (duties.withdrawn || rise.is_some()) {
            duties.retries = duties.retries.saturating_add(1);
            let small = SMALL_RISE * setting.least_step;
            duties.withdrawn |= duties.retries > MOST_RETRIES || rise.is_some_and(|by| by > small);
        }
        let afresh = is_new || work.report.costs_rose;
        let before = (!is_new && (afresh || duties.withdrawn)).then(|| work.tile.costs.clone());

        if duties.withdrawn {
            work.withdraw(stale);
        } else {
            let mut due = Lines::default();
            if afresh {
                work.start_afresh(simd, &mut due);
            }
            work.pull_halo(if before.is_some() { Border::ALL } else { stale }, &mut due);
            work.settle(simd, due);
        }
        work.report_to_neighbours(before.as_ref());
    }
}

struct Work<'a, C> {
    setting: &'a Setting<'a>,
    index: usize,
    origin: Cell,
    tile: &'a mut Tile<C>,
    neighbours: [Option<&'a Tile<C>>; 8],
    frontier: &'a mut Frontier,
    report: &'a mut Report,
}

impl<C: Cost> Work<'_, C> {
    /// Calls `visit` with each open halo cell in `stale` and the cost that its owner has for it.
    #[inline(always)]
    fn for_each_in_halo(
        &mut self,
        stale: Border,
        mut visit: impl FnMut(&mut Self, (i32, i32), i64),
    ) {
        for (towards, (dx, dy)) in AROUND.into_iter().enumerate() {
            let Some(neighbour) = self.neighbours[towards] else { continue };
            for (x, y) in stale.cells(towards) {
                let place = (x + dx, y + dy);
                if self.tile.costs[place] != C::WALL {
                    let theirs = neighbour.costs[(place.0 - dx * SIDE, place.1 - dy * SIDE)];
                    visit(self, place, self.setting.stencil.source(theirs));
                }
            }
        }
    }

    /// By how much a halo cell is about to rise, if any is. That happens only in a repair.
    #[inline(always)]
    fn largest_rise(&mut self, stale: Border) -> Option<i64> {
        let mut rise = 0;
        self.for_each_in_halo(stale, |work, place, cost| {
            rise = rise.max(cost - work.tile.costs[place].wide());
        });
        (rise > 0).then_some(rise)
    }

    /// Reads the terrain, forgets all costs, and enters the sources.
    #[inline(always)]
    fn start_afresh<S: Simd>(&mut self, simd: S, due: &mut Lines) {
        let Setting { stencil, tiling, terrain, sources, .. } = *self.setting;
        terrain.lay_out(simd, self.origin, C::narrow(stencil.unreached), &mut self.tile.costs);
        self.tile.weights = terrain.weights(self.origin);
        self.tile.is_cluttered =
            C::as_lanes(&mut []).is_none() || terrain.corners(self.origin) > MOST_CORNERS_TO_SWEEP;
        sources.for_each_in(tiling, self.index, |cell, start| {
            let place = (cell.x - self.origin.x, cell.y - self.origin.y);
            self.report.highest_entry = self.report.highest_entry.max(start);
            if start < self.tile.costs[place].wide() {
                self.tile.costs[place] = C::narrow(start);
                due.mark(place);
                if self.tile.is_cluttered {
                    self.frontier.push(at(place.0, place.1));
                }
            }
        });
    }

    #[inline(always)]
    fn pull_halo(&mut self, stale: Border, due: &mut Lines) {
        self.for_each_in_halo(
            stale,
            #[inline(always)]
            |work, place, cost| {
                if cost < work.tile.costs[place].wide() {
                    work.tile.costs[place] = C::narrow(cost);
                    work.report.highest_entry = work.report.highest_entry.max(cost);
                    due.mark(place);
                    if work.tile.is_cluttered {
                        work.offer_inwards(place, cost);
                    }
                }
            },
        );
    }

    /// Lets the own cells next to a halo cell take what it offers.
    #[inline(always)]
    fn offer_inwards(&mut self, (x, y): (i32, i32), cost: i64) {
        let Tile { costs, weights, .. } = self.tile;
        for y in (y - 1).max(0)..(y + 2).min(SIDE) {
            for x in (x - 1).max(0)..(x + 2).min(SIDE) {
                if costs[(x, y)].wide() > cost {
                    let offer = self.setting.stencil.best_offer(costs, |i| weights.at(i), at(x, y));
                    self.frontier.offer(costs, at(x, y), offer);
                }
            }
        }
    }

    #[inline(always)]
    fn settle<S: Simd>(&mut self, simd: S, mut due: Lines) {
        let Tile { costs, weights, is_cluttered } = self.tile;
        let stencil = self.setting.stencil;
        self.report.changed = match (C::as_lanes(&mut costs.0), &*weights) {
            _ if due.is_empty() => Border::default(),
            (Some(lanes), _) if !*is_cluttered => {
                let lanes = lanes.try_into().expect("a whole plane");
                due |= sweep::settle(simd, stencil, lanes, weights, due);
                due.on_border()
            }
            (_, &Weights::Even(weight)) => self.frontier.settle(stencil, costs, |_| weight.into()),
            (_, weights) => self.frontier.settle(stencil, costs, |cell| weights.at(cell)),
        };
    }

    /// Drops every cost that no neighbour or source backs any longer.
    fn withdraw(&mut self, stale: Border) {
        let Setting { stencil, tiling, sources, .. } = *self.setting;
        self.for_each_in_halo(stale, |work, place, cost| {
            work.tile.costs[place] = C::narrow(cost);
            work.frontier.push_around(place);
        });
        let Tile { costs, weights, .. } = self.tile;
        let mut is_source = Plane([false; LEN]);
        sources.for_each_in(tiling, self.index, |cell, start| {
            let place = (cell.x - self.origin.x, cell.y - self.origin.y);
            is_source[place] |= costs[place].wide() == start;
        });
        while let Some(cell) = self.frontier.pop() {
            let cost = costs.0[cell].wide();
            if stencil.is_reached(cost)
                && !is_source.0[cell]
                && stencil.best_offer(costs, |cell| weights.at(cell), cell) > cost
            {
                costs.0[cell] = C::narrow(stencil.unreached);
                self.frontier.push_around(place_of(cell));
            }
        }
    }

    /// Finds the neighbours that the changes may affect. With `before`, costs may have risen too.
    #[inline(always)]
    fn report_to_neighbours(&mut self, before: Option<&Plane<C>>) {
        let Setting { stencil, least_step, .. } = *self.setting;
        let costs = &self.tile.costs;
        if let Some(before) = before {
            self.report.changed = differences(stencil, before, costs);
        }
        let straight = if stencil.metric == Metric::AnyAngle { 1 } else { least_step };
        for (towards, (dx, dy)) in AROUND.into_iter().enumerate() {
            for (x, y) in self.report.changed.cells(towards) {
                // A rise matters to the same cells that the old cost mattered to.
                let now = stencil.source(costs[(x, y)]);
                let cost = before.map_or(now, |before| stencil.source(before[(x, y)]).min(now));
                let slack = if cost < now { 1 } else { 0 };
                let across = |along: i32| costs[(x + dx + along * dy, y + dy + along * dx)].wide();
                let matters = across(0) + slack > cost + straight
                    || (towards < 4 && across(-1).max(across(1)) + slack > cost + least_step);
                if matters {
                    self.report.wakes[towards] = self.report.wakes[towards].min(cost);
                }
            }
        }
    }
}

fn differences<C: Cost>(stencil: Stencil, before: &Plane<C>, after: &Plane<C>) -> Border {
    Border(std::array::from_fn(|towards| {
        (0..Border::ALL.0[towards].count_ones() as i32).fold(0, |bits, k| {
            let place = border_cell(towards, k);
            bits | u32::from(stencil.source(before[place]) != stencil.source(after[place])) << k
        })
    }))
}
