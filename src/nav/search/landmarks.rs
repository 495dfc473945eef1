//! A far better heuristic than the distance, from the costs to a few far cells.
//!
//! No route between two cells is cheaper than the difference between their costs to a landmark.
//! That stays true while cells only become costlier or walls, so only an easing edit ends it.

use fearless_simd::{i32x8, prelude::*};
use serde::{Deserialize, Serialize};

use super::PathOptions;
use crate::map::{Cell, CellRect, Map, Regions, Revision};
use crate::nav::Metric;
use crate::nav::field::{FieldGoal, FlowField, TILE_SIDE};

/// For each region. Their costs take 28 bytes a cell, and one vector compares them all.
const COUNT: usize = 7;
/// A larger map gets none: they would take more than 120 MB.
const MOST_CELLS: usize = 2048 * 2048;
/// A search through a smaller region is quick anyway.
const SMALLEST_REGION: u32 = 1024;
/// In units of a search's work: a visit to a field's tile, and copying this many cells.
const WORK_PER_VISIT: u64 = 100;
const CELLS_PER_WORK: u64 = 12;
/// Rows that are copied at a time: one band of tiles.
const BAND: i32 = TILE_SIDE;

/// A goal's costs to the landmarks, and all bits set for those that were ready.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Bearings {
    costs: [i32; 8],
    is_ready: [i32; 8],
}

/// The landmark that is being added.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Survey {
    field: FlowField,
    rows_copied: i32,
    /// For each region, the cell that is farthest from all its landmarks so far, and how far.
    remotest: Vec<Option<(i32, Cell)>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Landmarks {
    revision: Revision,
    /// The metric and the size class that they hold for.
    kind: (Metric, u16),
    width: usize,
    /// [`COUNT`] for each cell, row by row, and one more so that the last can be read as a vector.
    costs: Vec<i32>,
    /// How many of them are finished.
    ready: usize,
    survey: Option<Survey>,
    /// Work that searches have done, and that may be spent here.
    credit: u64,
}

impl Landmarks {
    /// Catches up with the map's edits. Call it before every use.
    pub fn update(&mut self, map: &Map, options: &PathOptions) {
        let kind = (options.grid_metric(), map.size_class(options.radius));
        if self.revision == map.journal().revision() && self.kind == kind {
            return;
        }
        let edits = map.journal().since(&self.revision).filter(|_| self.kind == kind);
        match edits.filter(|edits| !edits.clone().any(|edit| edit.eases)) {
            None => *self = Self { kind, width: map.width() as usize, ..Self::default() },
            Some(edits) => {
                if let Some(survey) = &mut self.survey {
                    // The field refuses a map whose cell size has changed since.
                    let is_repairable = edits
                        .into_iter()
                        .all(|edit| survey.field.note_edit(map, edit.area).is_ok());
                    (survey.rows_copied, survey.remotest) = (0, Vec::new());
                    self.survey.take_if(|_| !is_repairable);
                }
            }
        }
        self.revision = map.journal().revision();
    }

    /// Counts work that searches have done, or are about to.
    pub fn earn(&mut self, work: u64) {
        self.credit = self.credit.saturating_add(work);
    }

    /// Spends up to `budget` of the credit. It starts once searches have cost as much as a field or two.
    pub fn advance(&mut self, map: &Map, options: &PathOptions, budget: u64) {
        let cells = map.costs().len();
        if self.ready == COUNT
            || cells > MOST_CELLS
            || (self.costs.is_empty() && self.credit < cells as u64 / 2)
        {
            return;
        }
        let footing = map.footing(options.radius);
        let regions = footing.regions();
        let start = |cells: &mut dyn Iterator<Item = Cell>| {
            let goals: Vec<FieldGoal> = cells.map(FieldGoal::from).collect();
            let field = FlowField::start(map, &goals, &options.for_fields()).ok()?;
            Some(Survey { field, rows_copied: 0, remotest: Vec::new() })
        };
        if self.costs.is_empty() {
            self.costs = vec![0; cells * COUNT + 1];
            self.survey = start(&mut first_cells(map, regions));
        }
        let mut left = budget.min(self.credit);
        while left >= WORK_PER_VISIT
            && let Some(mut survey) = self.survey.take()
        {
            let spent = if survey.field.is_complete() {
                self.copy_band(&mut survey, regions);
                BAND as u64 * self.width as u64 / CELLS_PER_WORK
            } else {
                let visits = usize::try_from(left / WORK_PER_VISIT).unwrap_or(usize::MAX);
                (visits - survey.field.run(map, visits, i64::MAX)) as u64 * WORK_PER_VISIT
            };
            (left, self.credit) = (left.saturating_sub(spent), self.credit.saturating_sub(spent));
            self.survey = if survey.rows_copied < map.height() as i32 {
                Some(survey)
            } else {
                self.ready += 1;
                let mut remotest = survey.remotest.into_iter().flatten().map(|(_, cell)| cell);
                if self.ready < COUNT { start(&mut remotest) } else { None }
            };
        }
    }

    fn copy_band(&mut self, survey: &mut Survey, regions: &Regions) {
        let top = Cell::new(0, survey.rows_copied);
        let band = CellRect::new(top, top.offset(self.width as i32 - 1, BAND - 1));
        survey.rows_copied += BAND;
        let (width, lane) = (self.width, self.ready);
        let first_of = |cell: Cell| (cell.y as usize * width + cell.x as usize) * COUNT;
        survey.field.for_each_reached_in(band, |cell, cost| {
            self.costs[first_of(cell) + lane] = cost.min(i32::MAX.into()) as i32;
        });
        survey.remotest.resize(regions.sizes().len(), None);
        let is_large = |region: u32| regions.sizes()[region as usize] >= SMALLEST_REGION;
        for (y, run) in regions.runs_in(band).filter(|(_, run)| is_large(run.region)) {
            for cell in (run.first..run.last).step_by(16).chain([run.last]).map(|x| Cell::new(x, y))
            {
                let nearest =
                    self.costs[first_of(cell)..][..=lane].iter().min().map(|&cost| (cost, cell));
                let remotest = &mut survey.remotest[run.region as usize];
                *remotest = nearest.max(*remotest);
            }
        }
    }

    pub fn memory(&self) -> usize {
        size_of_val(&self.costs[..])
            + self.survey.as_ref().map_or(0, |survey| survey.field.memory())
    }

    pub(super) fn bearings(&self, goal: Cell) -> Option<Bearings> {
        let is_ready = std::array::from_fn(|lane| -i32::from(lane < self.ready));
        (self.ready > 0).then(|| Bearings { costs: *self.costs_of(goal), is_ready })
    }

    /// No route from `cell` to the goal is cheaper than this.
    #[inline(always)]
    pub(super) fn least_cost<S: Simd>(&self, simd: S, cell: Cell, goal: &Bearings) -> u64 {
        let load = |lanes: &[i32; 8]| i32x8::load_array_ref(simd, lanes);
        let (own, goals) = (load(self.costs_of(cell)), load(&goal.costs));
        ((own - goals).max(goals - own) & load(&goal.is_ready)).reduce_max() as u64
    }

    #[inline(always)]
    fn costs_of(&self, cell: Cell) -> &[i32; 8] {
        let first = (cell.y as usize * self.width + cell.x as usize) * COUNT;
        self.costs[first..first + 8].try_into().expect("a whole vector")
    }
}

/// The first cell of each large region, which is on its rim.
fn first_cells(map: &Map, regions: &Regions) -> impl Iterator<Item = Cell> {
    let mut is_seen = vec![false; regions.sizes().len()];
    regions.runs_in(map.bounds()).filter_map(move |(y, run)| {
        let is_first = !std::mem::replace(&mut is_seen[run.region as usize], true);
        (is_first && regions.sizes()[run.region as usize] >= SMALLEST_REGION)
            .then_some(Cell::new(run.first, y))
    })
}
