//! Flow fields: the cost to a goal from every cell, and the way to go.

mod any_wave;
mod arrows;
mod changes;
mod confined;
mod cost;
mod directions;
mod folding;
mod frontier;
mod lone_tile;
mod options;
mod passages;
mod plain_sight;
mod plane;
mod sample;
mod sources;
mod stencil;
mod sweep;
mod terrain;
mod tile;
mod tiling;
mod transpose;
mod visit;
mod wakes;
mod wave;

use std::fmt;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::map::{BitGrid, Cell, CellRect, Map, reach_of};
use crate::nav::Metric;
use any_wave::AnyWave;
pub(crate) use arrows::Signposts;
pub(crate) use confined::Confinement;
pub(crate) use cost::Scale;
pub(crate) use lone_tile::LoneTile;
pub use options::{Directions, FieldError, FieldGoal, FieldOptions};
use plain_sight::PlainSight;
pub(crate) use plane::SIDE as TILE_SIDE;
pub(crate) use sample::{Places, Probes};
use sources::Sources;
use terrain::Terrain;
pub(crate) use tiling::{Tiling, cells_of, tile_of, tiles_under};
use wave::{Plan, Run};

/// A map with fewer tiles than this is built on the calling thread.
const FEWEST_TILES_FOR_THE_POOL: usize = 100;

/// The cost of the best route to a goal from every cell of a map, and the direction of that route.
///
/// Costs count in cells of plain ground. They are the same bits on any number of threads and at any
/// [`SimdLevel`](crate::SimdLevel).
///
/// Its serde layout is private, and holds within one release only.
///
/// ```
/// use throng::{Cell, FieldOptions, FlowField, Map, Vec2};
///
/// let map = Map::new(100, 100)?;
/// let field = FlowField::build(&map, &[Cell::new(90, 10).into()], &FieldOptions::default())?;
/// assert_eq!(field.cost(Cell::new(10, 10)), Some(80.0));
/// assert_eq!(field.direction_at(Vec2::new(10.5, 10.5)), Vec2::X);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Serialize, Deserialize)]
pub struct FlowField {
    options: FieldOptions,
    cell_size: f32,
    scale: Scale,
    tiling: Tiling,
    /// From the goals outwards.
    wave: Arc<AnyWave>,
    /// When fleeing: from the far places inwards, over the cells that `wave` reached.
    escape: Option<(AnyWave, BitGrid)>,
    /// If the goal is one cell, to which routes may run straight.
    plain_sight: Option<PlainSight>,
    /// Made for each tile when a direction in it is first asked for.
    #[serde(with = "crate::storage::caches")]
    signposts: Vec<OnceLock<Arc<Signposts>>>,
    /// How many rings [`Self::step_ring`] has given.
    rings: u32,
}

impl FlowField {
    /// Builds a whole field, on the current rayon pool.
    pub fn build(
        map: &Map,
        goals: &[FieldGoal],
        options: &FieldOptions,
    ) -> Result<Self, FieldError> {
        let mut field = Self::start(map, goals, options)?;
        field.advance(map, usize::MAX)?;
        Ok(field)
    }

    /// Starts a field that [`advance`](Self::advance) or [`step_ring`](Self::step_ring) builds.
    pub fn start(
        map: &Map,
        goals: &[FieldGoal],
        options: &FieldOptions,
    ) -> Result<Self, FieldError> {
        options.check(map, goals)?;
        Ok(Self::start_within(map, goals, options, None))
    }

    /// The goals and options must be valid.
    pub(crate) fn start_within(
        map: &Map,
        goals: &[FieldGoal],
        options: &FieldOptions,
        confinement: Option<&Confinement>,
    ) -> Self {
        let tiling = confinement.map_or(Tiling::of(map), |confinement| confinement.tiling(map));
        let scale = Scale::of(map, options.metric);
        let starts = goals.iter().map(|goal| (goal.cells, scale.to_units(goal.starting_cost)));
        let exits = confinement
            .into_iter()
            .flat_map(|confinement| &confinement.exits)
            .map(|&(cell, cost)| (cell.into(), cost * i64::from(map.grade())));
        let wave = AnyWave::new(Plan {
            metric: options.metric,
            limit: options.cost_limit.map_or(i64::MAX, |limit| scale.to_units(limit)),
            tiling,
            sources: Sources::goals(tiling, starts.chain(exits)),
            only: confinement.map(|confinement| {
                confinement.tiles().filter_map(|place| tiling.index(place)).collect()
            }),
        });
        let runs_straight = options.metric == Metric::AnyAngle
            && options.directions == Directions::Kernel
            && !options.flee;
        Self {
            options: *options,
            cell_size: map.cell_size(),
            scale,
            tiling,
            wave: Arc::new(wave),
            escape: None,
            plain_sight: match goals {
                [goal] if runs_straight && goal.cells.min == goal.cells.max => {
                    let range = options.cost_limit.map_or(i32::MAX, |limit| limit as i32);
                    let area = goal.cells.grown(range).intersection(tiling.area());
                    area.filter(|area| area.contains(goal.cells.min))
                        .map(|area| PlainSight::new(goal.cells.min, area))
                }
                _ => None,
            },
            signposts: vec![OnceLock::new(); tiling.count()],
            rings: 0,
        }
    }

    /// Does a slice of the work that is left, and says whether the field is complete.
    ///
    /// `budget` counts visits to tiles of 32×32 cells, each of which takes a few microseconds. The
    /// same budgets give the same field after each call, on any machine.
    pub fn advance(&mut self, map: &Map, budget: usize) -> Result<bool, FieldError> {
        self.check_map(map)?;
        self.run(map, budget, i64::MAX);
        Ok(self.is_complete())
    }

    /// Builds just far enough to give the next ring: the cells whose cost rounds down to the next
    /// whole number, starting from 0. A ring may be empty. `None` follows the last one.
    pub fn step_ring(&mut self, map: &Map) -> Result<Option<Vec<Cell>>, FieldError> {
        self.check_map(map)?;
        let unit = i64::from(self.options.metric.unit());
        let ring = i64::from(self.rings) * unit..i64::from(self.rings + 1) * unit;
        self.run(map, usize::MAX, ring.end);
        let (mut cells, mut is_more) = (Vec::new(), !self.is_complete());
        self.for_each_reached(|cell, cost| {
            is_more |= cost >= ring.start;
            cells.extend(ring.contains(&cost).then_some(cell));
        });
        self.rings += u32::from(is_more);
        Ok(is_more.then_some(cells))
    }

    /// Brings the field up to date after the cells in `edit` changed. It then equals a fresh build.
    pub fn repair(&mut self, map: &Map, edit: impl Into<CellRect>) -> Result<(), FieldError> {
        self.note_edit(map, edit)?;
        self.advance(map, usize::MAX).map(drop)
    }

    /// Like [`repair`](Self::repair), but leaves the work to [`advance`](Self::advance).
    pub fn note_edit(&mut self, map: &Map, edit: impl Into<CellRect>) -> Result<(), FieldError> {
        self.check_map(map)?;
        if self.escape.take().is_some() {
            self.signposts.fill(OnceLock::new());
        }
        let edit = edit.into().grown(reach_of(self.options.radius / self.cell_size));
        self.plain_sight.iter_mut().for_each(|sight| sight.note_edit(edit));
        Arc::make_mut(&mut self.wave).redraw(edit);
        Ok(())
    }

    /// Whether no work is left.
    pub fn is_complete(&self) -> bool {
        self.reported_wave().is_some_and(AnyWave::is_complete)
            && self.plain_sight.as_ref().is_none_or(PlainSight::is_current)
    }

    /// The cost from `cell` to the goal, or `None` if the field has no route from there.
    pub fn cost(&self, cell: Cell) -> Option<f32> {
        Some(self.scale.to_cells(self.reported_wave()?.cost(cell)?))
    }

    /// Every cell's cost, row by row from the top; infinite where there is no route.
    pub fn to_costs(&self) -> Vec<f32> {
        let last = self.tiling.bounds.max;
        let width = last.x as usize + 1;
        let mut costs = vec![f32::INFINITY; width * (last.y as usize + 1)];
        self.for_each_reached(|cell, cost| {
            costs[cell.y as usize * width + cell.x as usize] = self.scale.to_cells(cost);
        });
        costs
    }

    /// How many cells have a route.
    pub fn reached(&self) -> usize {
        let mut count = 0;
        self.for_each_reached(|_, _| count += 1);
        count
    }

    /// The bytes that the field holds.
    pub fn memory(&self) -> usize {
        let signposts = self.signposts.iter().filter_map(OnceLock::get).count();
        self.wave.memory()
            + self.escape.as_ref().map_or(0, |(escape, _)| escape.memory())
            + self.plain_sight.as_ref().map_or(0, PlainSight::memory)
            + size_of_val(&self.signposts[..])
            + signposts * size_of::<Signposts>()
    }

    /// The wave whose costs the field reports.
    fn reported_wave(&self) -> Option<&AnyWave> {
        if self.options.flee {
            self.escape.as_ref().map(|(wave, _)| wave)
        } else {
            Some(&self.wave)
        }
    }

    fn for_each_reached(&self, visit: impl FnMut(Cell, i64)) {
        self.for_each_reached_in(self.tiling.bounds, visit);
    }

    pub(crate) fn for_each_cost_in(&self, area: CellRect, mut visit: impl FnMut(Cell, f32)) {
        self.for_each_reached_in(area, |cell, cost| visit(cell, self.scale.to_cells(cost)));
    }

    /// Gives each cost in the metric's whole numbers.
    #[inline]
    pub(crate) fn for_each_reached_in(&self, area: CellRect, visit: impl FnMut(Cell, i64)) {
        if let Some(wave) = self.reported_wave() {
            wave.for_each_reached_in(area, visit);
        }
    }

    /// The map that it is built on: `traffic` if that is graded like it, unless it flees.
    pub(crate) fn ground_or_traffic<'a>(
        &self,
        ground: &'a Map,
        traffic: Option<&'a Map>,
    ) -> &'a Map {
        traffic.filter(|traffic| self.suits(traffic) && !self.options.flee).unwrap_or(ground)
    }

    /// Whether its costs are as finely graded as those of `map`.
    pub(crate) fn suits(&self, map: &Map) -> bool {
        self.scale == Scale::of(map, self.options.metric)
    }

    fn check_map(&self, map: &Map) -> Result<(), FieldError> {
        let is_same = map.bounds() == self.tiling.bounds && map.cell_size() == self.cell_size;
        if is_same { Ok(()) } else { Err(FieldError::OtherMap) }
    }

    /// Makes up to `visits`, or builds until all costs `up_to` are final. Returns the visits left.
    pub(crate) fn run(&mut self, map: &Map, visits: usize, up_to: i64) -> usize {
        if self.is_complete() {
            return visits;
        }
        let Self { options, tiling, .. } = *self;
        let footing = map.footing(options.radius);
        let terrain = Terrain::new(map, &footing.cells);
        let signposts = &mut self.signposts;
        let has_signposts = signposts.iter().any(|posts| posts.get().is_some());
        let mut forget = |area: CellRect| {
            if has_signposts {
                tiling.covering(area.grown(1)).for_each(|tile| drop(signposts[tile].take()));
            }
        };
        let mut forget_signposts = |tile: usize| forget(tiling.cells(tile));
        let mut run = Run { simd: options.simd, visits, up_to, on_visit: &mut forget_signposts };
        let mut work = || {
            if self.escape.is_none() {
                run.up_to = if options.flee { i64::MAX } else { up_to };
                Arc::make_mut(&mut self.wave)
                    .advance(if options.flee { terrain.levelled() } else { terrain }, &mut run);
            }
            if options.flee && self.wave.is_complete() {
                let (escape, ground) =
                    self.escape.get_or_insert_with(|| start_escape(&self.wave, map));
                run.up_to = up_to;
                escape.advance(Terrain::new(map, ground), &mut run);
            }
        };
        // From inside the pool, each round's hand-over costs far less than from outside.
        if tiling.count() >= FEWEST_TILES_FOR_THE_POOL && rayon::current_num_threads() > 1 {
            rayon::scope(|_| work());
        } else {
            work();
        }
        let visits_left = run.visits;
        if let Some(sight) = self.plain_sight.as_mut().filter(|_| self.wave.is_complete()) {
            sight.update(terrain, forget);
        }
        visits_left
    }
}

fn start_escape(threat: &Arc<AnyWave>, map: &Map) -> (AnyWave, BitGrid) {
    let tiling = threat.tiling();
    let mut ground = BitGrid::clear(tiling.bounds.max.x + 1, tiling.bounds.max.y + 1);
    let mut costliest = Map::OPEN;
    threat.for_each_reached_in(tiling.bounds, |cell, _| {
        ground.set(cell, true);
        costliest = costliest.max(map.cost(cell));
    });
    let sources = Sources::away_from(Arc::clone(threat), costliest);
    (
        AnyWave::new(Plan {
            metric: threat.plan.metric,
            limit: i64::MAX,
            tiling,
            sources,
            only: None,
        }),
        ground,
    )
}

impl fmt::Debug for FlowField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("FlowField"))
            .field("options", &self.options)
            .field("is_complete", &self.is_complete())
            .finish_non_exhaustive()
    }
}
