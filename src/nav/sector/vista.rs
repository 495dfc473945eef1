//! Straight lines over plain sectors.
//!
//! A way over portals zigzags, and ends a field in a single exit, on which a crowd would converge.
//! So where a far point of the way is in plain sight, a whole stretch of the field's rim leads to it.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::graph::{Node, Sectors};
use super::search::PortalSearch;
use crate::map::{Cell, CellRect, sight};
use crate::nav::field::{FieldGoal, TILE_SIDE, cells_of};
use crate::nav::metric::AROUND;
use crate::nav::search::most_steps;

/// Just under, so that a line can run along the edge of the map.
const HALF_A_SECTOR: f32 = 0.48;

/// A point on a way, with its cost to the goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Vista {
    cost: i64,
    pub cell: Cell,
}

#[derive(Clone, Copy)]
pub(super) struct Lookout<'a> {
    pub graph: &'a Sectors,
    /// The cost of the map's cheapest ground.
    pub cheapest: u8,
}

impl Lookout<'_> {
    /// Whether all sectors within half a sector of a line are plain.
    fn sees(self, from: Vec2, to: Cell) -> bool {
        let [from, to] = [from, to.centre()].map(|point| point / TILE_SIDE as f32);
        let is_plain = |place: Cell| {
            self.graph
                .tiling
                .index(place)
                .is_some_and(|sector| self.graph.plain_weights[sector] == self.cheapest)
        };
        sight::rows_touched(from, to, HALF_A_SECTOR).flat_map(CellRect::cells).all(is_plain)
    }

    /// A far point on the way from `start` that is in sight of it, if that is over `least` cells away.
    pub fn vista(
        self,
        search: &PortalSearch,
        start: Cell,
        entry: Option<Node>,
        goals: &[FieldGoal],
        least: f32,
    ) -> Option<Vista> {
        let portals = search.way(entry).map(|node| Vista {
            cost: search.label(node).cost,
            cell: self.graph.portal(node).cell,
        });
        let mut points: Vec<Vista> = portals.collect();
        let end = points.last().map_or(start, |last| last.cell);
        let goal = goals.iter().min_by_key(|goal| goal.cells.clamp(end).distance_squared(end))?;
        points.push(Vista { cost: 0, cell: goal.cells.clamp(start) });
        let sees = |number: usize| self.sees(start.centre(), points[number].cell);
        let farthest = points[most_steps(points.len() - 1, sees)];
        (farthest.cell.centre().distance(start.centre()) > least).then_some(farthest)
    }

    /// The cells along one side of a sector, each with its cost by way of a vista that all can see.
    pub fn exits(
        self,
        sector: Cell,
        side: usize,
        vistas: impl Iterator<Item = Vista>,
    ) -> impl Iterator<Item = (Cell, i64)> {
        let ((dx, dy), cells) = (AROUND[side], cells_of(sector));
        let ends = [cells.min, cells.max]
            .map(|corner| cells.clamp(corner.offset(dx * TILE_SIDE, dy * TILE_SIDE)));
        let middle = ends[0].centre().midpoint(ends[1].centre());
        let cost = move |cell: Cell, vista: Vista| {
            vista.cost
                + i64::from(self.cheapest) * self.graph.metric().distance(cell, vista.cell) as i64
        };
        let best = vistas
            .filter(|vista| self.sees(middle, vista.cell))
            .min_by_key(|&vista| cost(ends[0], vista));
        best.into_iter().flat_map(move |vista| {
            CellRect::new(ends[0], ends[1]).cells().map(move |cell| (cell, cost(cell, vista)))
        })
    }
}
