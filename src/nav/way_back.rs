//! A body wider than a cell can stand where its field has no cost: nearer a wall than the cell's
//! centre allows, or in a pocket that it was pushed into. All lengths are in cells.

use std::collections::{HashSet, VecDeque};

use glam::{IVec2, Vec2};

use crate::map::{BitGrid, Cell, CellRect, sight};

/// The share of its radius that must clear the walls. A body may be pressed a little way into one.
const CLEARANCE: f32 = 0.92;
/// A search gives up after this many points.
const MOST_POINTS: usize = 2000;

pub(crate) struct WayBack {
    pub aim: Vec2,
    /// The first cell on the way that has a cost.
    pub end: Cell,
    pub cost: f32,
    /// The field is not even in the next cell.
    pub is_far: bool,
}

pub(crate) fn find(
    open: &BitGrid,
    cost_of: impl Fn(Cell) -> Option<f32>,
    position: Vec2,
    radius: f32,
) -> Option<WayBack> {
    let own = CellRect::from(Cell::containing(position));
    let in_sight = (1..=radius.ceil() as i32 + 1).find_map(|ring| {
        let costs = own.grown(ring).cells().filter_map(|cell| {
            Some((cost_of(cell)? + cell.centre().distance(position), cell.centre()))
        });
        let seen =
            costs.filter(|&(_, aim)| sight::is_clear(open, position, aim, CLEARANCE * radius));
        let (cost, aim) = seen.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(WayBack { aim, end: Cell::containing(aim), cost, is_far: ring > 1 })
    });
    in_sight.or_else(|| squeeze(open, cost_of, position, radius))
}

/// Searches a lattice that is finer than the cells, and so has points in the middle of every gap.
fn squeeze(
    open: &BitGrid,
    cost_of: impl Fn(Cell) -> Option<f32>,
    position: Vec2,
    radius: f32,
) -> Option<WayBack> {
    const SPACING: f32 = 0.25;
    let sees = |from: Vec2, to: Vec2| sight::is_clear(open, from, to, CLEARANCE * radius);
    // Each point comes with its distance, and the last point before it that the body sees.
    let mut frontier = VecDeque::from([(position, 0.0, position)]);
    let mut seen = HashSet::new();
    while let Some((point, distance, aim)) =
        frontier.pop_front().filter(|_| seen.len() < MOST_POINTS)
    {
        if let Some(cost) = cost_of(Cell::containing(point)) {
            return Some(WayBack {
                aim,
                end: Cell::containing(point),
                cost: cost + distance,
                is_far: true,
            });
        }
        let nearest = (point / SPACING).round().as_ivec2();
        for node in (0..9).map(|n| nearest + IVec2::new(n % 3 - 1, n / 3 - 1)) {
            let next = node.as_vec2() * SPACING;
            if !seen.contains(&node) && sees(point, next) {
                seen.insert(node);
                let aim = if aim == point && sees(position, next) { next } else { aim };
                frontier.push_back((next, distance + point.distance(next), aim));
            }
        }
    }
    None
}
