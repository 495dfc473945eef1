//! The search itself. One loop serves plain A*, jump point search and the watched [`Search`](super::Search).

use fearless_simd::{Level, Simd, dispatch};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};
use serde::{Deserialize, Serialize};

use super::heuristic::Estimate;
use super::jumps::{Jumper, LEGAL_MOVES, Landing, stepped, surroundings};
use super::landmarks::{Bearings, Landmarks};
use super::nodes::{Nodes, Record};
use super::open_set::{Entry, LOT_BITS, OpenSet};
use super::route::extend_line;
use super::smoothing::Smoother;
use super::{AStar, Method, PathOptions, Route};
use crate::map::{Cell, Footing, Map};
use crate::nav::Metric;
use crate::nav::metric::AROUND;
use crate::simd::set_bits;

/// What a search runs on. It must be the same from the search's beginning to its end.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    pub map: &'a Map,
    pub footing: &'a Footing,
    pub landmarks: Option<&'a Landmarks>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Status {
    #[default]
    NoRoute,
    Searching,
    Found,
}

/// A search, and its memory, which the next one reuses.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Engine {
    pub(super) nodes: Nodes,
    open: OpenSet,
    options: PathOptions,
    start: Cell,
    /// The cell that was asked for, and the one that the search leads to.
    wanted: Cell,
    goal: Cell,
    pub(super) estimate: Estimate,
    bearings: Option<Bearings>,
    /// The cost of every open cell, if it is the same.
    even_weight: Option<u64>,
    half_steps: [u64; 2],
    is_jumping: bool,
    /// Draws the lots that break ties, if they are broken at random.
    lots: Option<Xoshiro256PlusPlus>,
    status: Status,
    pub(super) last_expanded: Cell,
    landings: Vec<Landing>,
    corners: Vec<Cell>,
    smoother: Smoother,
}

impl Engine {
    /// The cells must be on the map, and the options valid.
    pub fn begin(&mut self, setting: Setting, options: &PathOptions, start: Cell, wanted: Cell) {
        let (map, goal) =
            (setting.map, options.reachable_goal(setting.footing.regions(), start, wanted));
        self.nodes.begin(map);
        self.status = if goal.is_some() { Status::Searching } else { Status::NoRoute };
        let Some(goal) = goal else { return };

        let choices = match options.method {
            Method::AStar(choices) => choices,
            _ => AStar::default(),
        };
        let cheapest = map.cheapest();
        (self.options, self.start, self.wanted, self.goal) = (*options, start, wanted, goal);
        self.estimate = Estimate::new(choices, options.grid_metric(), cheapest, goal);
        self.bearings = setting.landmarks.and_then(|landmarks| landmarks.bearings(goal));
        self.half_steps = options.grid_metric().half_lengths();
        self.even_weight = map.is_even().then_some(cheapest.into());
        self.is_jumping = self.even_weight.is_some() && options.method == Method::Auto;
        self.lots = choices.tie_seed.map(Xoshiro256PlusPlus::seed_from_u64);

        // In steps over the cheapest ground: by how much f tends to rise from a cell to the next.
        let spread = if self.is_jumping {
            64
        } else if map.is_even() {
            3
        } else {
            12
        };
        self.open.begin(spread * u64::from(options.grid_metric().unit()) * u64::from(cheapest));
        self.nodes.improve(start, 0, 0);
        self.enqueue(start, 0, self.estimate.at(start));
    }

    pub fn is_searching(&self) -> bool {
        self.status == Status::Searching
    }

    /// Searches on until the end, or until it has done `budget` work, and returns the work done.
    /// The unit of work is one plain expansion.
    pub fn run(&mut self, setting: Setting, budget: u64) -> u64 {
        let mut work = 0;
        dispatch!(Level::new(), simd => while self.is_searching() && work < budget {
            let entry = self.open.pop(|cell| self.nodes.is_closed(cell));
            let cell = entry.expect("the goal is in the start's region").cell();
            let record = self.nodes.close(cell);
            self.last_expanded = cell;
            work += 1;
            if cell == self.goal {
                self.status = Status::Found;
            } else if self.is_jumping {
                work += self.open_jump_points(simd, setting, cell, record);
            } else {
                self.open_neighbours(simd, setting, cell, record.cost_so_far());
            }
        });
        work
    }

    #[inline(always)]
    fn open_neighbours<S: Simd>(
        &mut self,
        simd: S,
        setting: Setting,
        cell: Cell,
        cost_so_far: u64,
    ) {
        let Setting { map, footing, .. } = setting;
        let mut legal = LEGAL_MOVES[surroundings(&footing.cells, cell)];
        if self.options.metric == Metric::FourWay {
            legal &= 0b1111;
        }
        let mut costs = [cost_so_far; 8];
        let half_steps = self.half_steps;
        if let Some(weight) = self.even_weight {
            (0..8).for_each(|towards| costs[towards] += half_steps[towards / 4] * 2 * weight);
        } else {
            let (index, weights) = (map.index(cell), map.costs());
            for (towards, (dx, dy)) in AROUND.into_iter().enumerate() {
                // Off the map this is any number, for a move that is not legal.
                let next = index.wrapping_add_signed((dy * map.width() as i32 + dx) as isize);
                let both =
                    u64::from(weights[index]) + u64::from(weights[next.min(weights.len() - 1)]);
                costs[towards] += half_steps[towards / 4] * both;
            }
        }
        for towards in set_bits(self.nodes.gainers(cell, &costs) & u64::from(legal)) {
            let towards = towards as usize % 8;
            let next = stepped(cell, towards, 1);
            if self.nodes.improve(next, costs[towards], towards) {
                self.enqueue(next, costs[towards], self.cost_left(simd, setting, next));
            }
        }
    }

    /// Returns the work that it took.
    #[inline(always)]
    fn open_jump_points<S: Simd>(
        &mut self,
        simd: S,
        setting: Setting,
        from: Cell,
        record: Record,
    ) -> u64 {
        let mut landings = std::mem::take(&mut self.landings);
        landings.clear();
        let (rows, columns) = (&setting.footing.cells, setting.footing.columns());
        let mut jumper = Jumper {
            rows,
            columns,
            goal: self.goal,
            step_costs: self.step_costs(),
            landings: &mut landings,
        };
        let came_by = (from != self.start).then(|| record.came_by());
        let work = jumper.jump_from(from, record.cost_so_far(), came_by);

        // Each loop reads far-flung memory, and has no branch that would make the reads take turns.
        let (all, mut kept) = (&mut landings[..], 0);
        for index in 0..all.len() {
            let landing @ Landing { cell, cost_so_far, came_by, steps, is_passed, .. } = all[index];
            all[kept] = landing;
            kept += usize::from(
                self.nodes.improve_by_jump(cell, cost_so_far, came_by.into(), steps) & !is_passed,
            );
        }
        for landing in &mut all[..kept] {
            landing.cost_left = self.cost_left(simd, setting, landing.cell);
        }
        for landing in &all[..kept] {
            self.enqueue(landing.cell, landing.cost_so_far, landing.cost_left);
        }
        self.landings = landings;
        work
    }

    #[inline(always)]
    fn enqueue(&mut self, cell: Cell, cost_so_far: u64, left: u64) {
        let lot = self.lots.as_mut().map_or(0, |lots| lots.next_u32() >> (32 - LOT_BITS));
        self.open.push(Entry::new(cost_so_far + left, left, lot, cell));
    }

    #[inline(always)]
    fn cost_left<S: Simd>(&self, simd: S, setting: Setting, cell: Cell) -> u64 {
        let by_distance = self.estimate.at(cell);
        match (setting.landmarks, &self.bearings) {
            (Some(landmarks), Some(goal)) => {
                by_distance.max(landmarks.least_cost(simd, cell, goal))
            }
            _ => by_distance,
        }
    }

    /// Of a straight and a diagonal step on even ground.
    #[inline(always)]
    fn step_costs(&self) -> [u64; 2] {
        let [straight, diagonal] = self.half_steps;
        let both_weights = 2 * self.even_weight.unwrap_or(0);
        [straight * both_weights, diagonal * both_weights]
    }

    /// The cell that the best known way to a reached cell comes from.
    pub(super) fn came_from(&self, cell: Cell) -> Option<Cell> {
        let record = self.nodes.get(cell).filter(|_| cell != self.start)?;
        let steps = if self.is_jumping { self.nodes.jump_length(cell) } else { 1 };
        Some(stepped(cell, record.came_by() ^ 1, steps))
    }

    /// The route, once the search has found one.
    pub fn route(&mut self, map: &Map) -> Option<Route> {
        let found = (self.status == Status::Found).then(|| self.nodes.get(self.goal))??;
        let mut corners = std::mem::take(&mut self.corners);
        corners.clear();
        for cell in std::iter::successors(Some(self.goal), |&cell| self.came_from(cell)) {
            extend_line(&mut corners, cell, self.options.metric == Metric::FourWay);
        }
        corners.reverse();
        let mut cost = found.cost_so_far() as f64 / f64::from(self.options.grid_metric().unit());
        if self.options.metric == Metric::AnyAngle {
            cost = self.smoother.straighten(map, self.options.radius, &mut corners);
        }
        let route = Route {
            corners: corners.clone(),
            cost: cost as f32,
            reaches_goal: self.goal == self.wanted,
        };
        self.corners = corners;
        Some(route)
    }

    pub fn memory(&self) -> usize {
        self.nodes.memory()
    }
}
