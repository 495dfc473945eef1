//! Pulls a grid route taut: straight wherever the body fits and the ground is no costlier.

use serde::{Deserialize, Serialize};

use super::route::cells_along;
use crate::map::{Cell, Map, sight};

/// Two ways whose costs differ by less than this share count as equally good.
const ROUNDING: f64 = 1e-9;
/// The share of its radius that must clear the walls, so that a body that fits exactly passes.
const CLEARANCE: f32 = 0.999;

/// Memory that one route after another can use.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Smoother {
    cells: Vec<Cell>,
    /// Along the grid route, to each of its cells.
    cost_so_far: Vec<f64>,
    /// Indices of `cells`.
    bends: Vec<usize>,
}

impl Smoother {
    /// Replaces the corners with fewer, all on the same grid route. Returns the new cost.
    pub fn straighten(&mut self, map: &Map, radius: f32, corners: &mut Vec<Cell>) -> f64 {
        let Self { cells, cost_so_far, bends } = self;
        let ground =
            Ground { map, radius: CLEARANCE * radius / map.cell_size(), is_even: map.is_even() };
        cells.clear();
        cells.extend(cells_along(corners));
        cost_so_far.clear();
        cost_so_far.push(0.0);
        for &[from, to] in cells.array_windows() {
            cost_so_far.push(cost_so_far[cost_so_far.len() - 1] + ground.cost(from, to));
        }
        let cost = |from: usize, to: usize| ground.cost(cells[from], cells[to]);
        let is_clear =
            |from: usize, to: usize| to <= from + 1 || ground.is_clear(cells[from], cells[to]);
        let last = cells.len() - 1;

        // Each line runs as far as it can, which is some way past the wall that it bends round.
        bends.clear();
        bends.push(0);
        while let Some(&from) = bends.last().filter(|&&from| from < last) {
            let is_shortcut = |steps: usize| {
                let to = from + 1 + steps;
                is_clear(from, to)
                    && cost(from, to) <= cost_so_far[to] * (1.0 + ROUNDING) - cost_so_far[from]
            };
            bends.push(from + 1 + most_steps(last - from - 1, is_shortcut));
        }
        // So each bend then slides back towards that wall.
        for bend in (1..bends.len().saturating_sub(1)).rev() {
            let (before, here, after) = (bends[bend - 1], bends[bend], bends[bend + 1]);
            let through = |middle: usize| cost(before, middle) + cost(middle, after);
            let old_cost = through(here) * (1.0 + ROUNDING);
            let is_better = |steps: usize| {
                is_clear(here - steps, after)
                    && is_clear(before, here - steps)
                    && through(here - steps) <= old_cost
            };
            bends[bend] -= most_steps(here - before, is_better);
        }
        bends.dedup();

        corners.clear();
        corners.extend(bends.iter().map(|&bend| cells[bend]));
        bends.array_windows().map(|&[from, to]| cost(from, to)).fold(0.0, |sum, cost| sum + cost)
    }
}

/// A large number of steps, up to `limit`, that passes `test`, or 0. If the limit itself fails, it
/// grows fourfold and then halves, so that short lines take little time on a long route.
pub(crate) fn most_steps(limit: usize, test: impl Fn(usize) -> bool) -> usize {
    if limit == 0 || test(limit) {
        return limit;
    }
    let (mut good, mut bad) = (0, limit);
    while good + 1 < bad {
        let next = (4 * good + 3).min(good.midpoint(bad));
        *if test(next) { &mut good } else { &mut bad } = next;
    }
    good
}

struct Ground<'a> {
    map: &'a Map,
    /// In cells.
    radius: f32,
    is_even: bool,
}

impl Ground<'_> {
    fn is_clear(&self, from: Cell, to: Cell) -> bool {
        sight::is_clear(self.map.walkable(), from.centre(), to.centre(), self.radius)
    }

    /// The length of a line in each cell that it crosses, times that cell's cost.
    fn cost(&self, from: Cell, to: Cell) -> f64 {
        let length = (from.distance_squared(to) as f64).sqrt();
        if self.is_even || from == to {
            return length * f64::from(self.map.cost(from));
        }
        // Time runs in whole numbers, in which the line takes `per_column` to cross a column.
        let (dx, dy) = (i64::from(to.x - from.x).abs(), i64::from(to.y - from.y).abs());
        let (per_column, per_row, (step_x, step_y)) =
            (2 * dy.max(1), 2 * dx.max(1), from.way_to(to));
        let end = 2 * dx.max(1) * dy.max(1);
        let mut next_column = if dx == 0 { end } else { per_column / 2 };
        let mut next_row = if dy == 0 { end } else { per_row / 2 };
        let (mut cell, mut now, mut sum) = (from, 0, 0);
        while now < end {
            let leaves = next_column.min(next_row).min(end);
            sum += (leaves - now) * i64::from(self.map.cost(cell));
            now = leaves;
            if next_column == now {
                (cell.x, next_column) = (cell.x + step_x, now + per_column);
            }
            if next_row == now {
                (cell.y, next_row) = (cell.y + step_y, now + per_row);
            }
        }
        length * sum as f64 / end as f64
    }
}
