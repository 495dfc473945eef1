//! A wave that counts in the narrowest numbers that hold its costs.

use serde::{Deserialize, Serialize};

use super::plane::at;
use super::stencil;
use super::terrain::Terrain;
use super::tiling::Tiling;
use super::visit::Setting;
use super::wave::{Plan, Run, Setback, Wave};
use crate::map::{Cell, CellRect};

#[derive(Clone, Serialize, Deserialize)]
enum Width {
    Narrow(Wave<i32>),
    Wide(Wave<i64>),
}

macro_rules! either {
    ($width:expr, $wave:ident => $body:expr) => {
        match $width {
            Width::Narrow($wave) => $body,
            Width::Wide($wave) => $body,
        }
    };
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct AnyWave {
    width: Width,
    pub plan: Plan,
}

impl AnyWave {
    pub fn new(plan: Plan) -> Self {
        Self { width: Width::Narrow(Wave::new(&plan)), plan }
    }

    pub fn advance(&mut self, terrain: Terrain, run: &mut Run) {
        let Self { plan: ref plan @ Plan { metric, tiling, ref sources, .. }, ref mut width } =
            *self;
        let least_step = i64::from(metric.unit()) * i64::from(terrain.cheapest);
        let least_diagonal = stencil::least_diagonal(metric, terrain.cheapest);
        while let Err(setback) = either!(width, wave => {
            let setting = Setting { stencil: wave.stencil, tiling, terrain, sources, least_step, least_diagonal };
            wave.advance(&setting, run)
        }) {
            (0..tiling.count()).for_each(&mut *run.on_visit);
            *width = match setback {
                Setback::NumbersTooNarrow => Width::Wide(Wave::new(plan)),
                Setback::RepairTooWide => Width::Narrow(Wave::new(plan)),
            };
        }
    }

    /// Queues the tiles under an edit.
    pub fn redraw(&mut self, area: CellRect) {
        either!(&mut self.width, wave => wave.redraw(area));
    }

    pub fn is_complete(&self) -> bool {
        either!(&self.width, wave => wave.is_complete())
    }

    #[inline(always)]
    pub fn cost(&self, cell: Cell) -> Option<i64> {
        either!(&self.width, wave => wave.cost(cell))
    }

    /// The terrain cost of `cell` as the wave saw it from `near`, which is at most a step away.
    /// `None` for a wall.
    pub fn weight(&self, near: Cell, cell: Cell) -> Option<i64> {
        let (tile, (x, y)) = self.plan.tiling.locate(near)?;
        let index = at(x + cell.x - near.x, y + cell.y - near.y);
        either!(&self.width, wave => {
            let tile = wave.tile(tile)?;
            (tile.costs.0[index] >= 0).then(|| tile.weights.at(index))
        })
    }

    /// Calls `visit` with each reached cell of `area` and its cost, tile by tile.
    #[inline(always)]
    pub fn for_each_reached_in(&self, area: CellRect, mut visit: impl FnMut(Cell, i64)) {
        for tile in self.plan.tiling.covering(area) {
            either!(&self.width, wave => wave.for_each_reached_in(tile, area, &mut visit));
        }
    }

    /// Writes each reached cell of `area` to its place in `out`, whose lines are `stride` apart.
    #[inline(always)]
    pub fn copy_costs<T: Copy>(
        &self,
        area: CellRect,
        out: &mut [T],
        stride: usize,
        convert: impl Fn(i64) -> T,
    ) {
        for tile in self.plan.tiling.covering(area) {
            either!(&self.width, wave => wave.copy_costs(tile, area, (&mut *out, stride), &convert));
        }
    }

    pub fn tiling(&self) -> Tiling {
        self.plan.tiling
    }

    /// The tiles in which some cell may cost no more than `highest`.
    pub fn tiles_below(&self, highest: i64) -> Vec<usize> {
        either!(&self.width, wave => wave.tiles_below(highest).collect())
    }

    pub fn fold(&mut self) {
        either!(&mut self.width, wave => wave.fold(&self.plan.sources));
    }

    /// The bytes that the wave's costs take.
    pub fn memory(&self) -> usize {
        either!(&self.width, wave => wave.memory())
    }
}
