//! Routes found the plain way, to check the fast ways against.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::SQRT_2;

use throng::{Cell, CellRect, FieldGoal, Map, Metric, Vec2};

fn diagonal_length(metric: Metric) -> f64 {
    match metric {
        Metric::FourWay => f64::INFINITY,
        Metric::Manhattan => 2.0,
        Metric::TenFourteen => 1.4,
        Metric::Chebyshev => 1.0,
        _ => SQRT_2,
    }
}

pub fn fits(map: &Map, cell: Cell, radius: f32) -> bool {
    let reach = (radius + 0.5) as i32;
    let gap = |a: i32, b: i32| (a.abs_diff(b) as f32 - 0.5).max(0.0);
    let near = CellRect::new(cell.offset(-reach, -reach), cell.offset(reach, reach));
    map.is_open(cell)
        && near.cells().all(|other| {
            map.is_open(other) || gap(cell.x, other.x).hypot(gap(cell.y, other.y)) >= radius
        })
}

/// The cost of one step to a neighbour; infinite if it is not allowed.
pub fn step_cost(map: &Map, metric: Metric, from: Cell, to: Cell, radius: f32) -> f64 {
    if !CellRect::new(from, to).cells().all(|cell| fits(map, cell, radius)) {
        return f64::INFINITY;
    }
    let length = if from.x != to.x && from.y != to.y { diagonal_length(metric) } else { 1.0 };
    length * (f64::from(map.cost(from)) + f64::from(map.cost(to))) / 2.0
}

/// The cost to the cheapest goal from each cell, row by row.
pub fn dijkstra(map: &Map, metric: Metric, goals: &[FieldGoal], radius: f32) -> Vec<f64> {
    let index = |cell: Cell| (cell.y * map.width() as i32 + cell.x) as usize;
    let mut cost_so_far = vec![f64::INFINITY; map.costs().len()];
    // The bits of positive floats sort as the floats do.
    let mut frontier = BinaryHeap::new();
    for goal in goals {
        let cells = goal.cells.cells().filter(|&cell| fits(map, cell, radius));
        frontier.extend(cells.map(|cell| Reverse((f64::from(goal.starting_cost).to_bits(), cell))));
    }
    while let Some(Reverse((cost, cell))) = frontier.pop() {
        if cost_so_far[index(cell)].is_finite() {
            continue;
        }
        cost_so_far[index(cell)] = f64::from_bits(cost);
        for next in CellRect::new(cell.offset(-1, -1), cell.offset(1, 1)).cells() {
            let cost = f64::from_bits(cost) + step_cost(map, metric, cell, next, radius);
            if cost.is_finite() && cost_so_far[index(next)].is_infinite() {
                frontier.push(Reverse((cost.to_bits(), next)));
            }
        }
    }
    cost_so_far
}

/// True shortest distances to a point: such routes bend only at the corners of walls.
pub struct Euclidean {
    /// Each corner, and the goal, with its distance to the goal.
    corners: Vec<(Vec2, f32)>,
}

impl Euclidean {
    pub fn to(map: &Map, goal: Vec2) -> Self {
        let mut waiting = vec![(goal, 0.0)];
        for wall in map.bounds().cells().filter(|&cell| !map.is_open(cell)) {
            for (dx, dy) in [(1, 1), (1, -1), (-1, 1), (-1, -1)] {
                if [(dx, 0), (0, dy), (dx, dy)].iter().all(|&(x, y)| map.is_open(wall.offset(x, y)))
                {
                    let corner = map.centre_of(wall) + Vec2::new(dx as f32, dy as f32) * 0.501;
                    waiting.push((corner, f32::INFINITY));
                }
            }
        }
        let mut corners = Vec::new();
        while let Some(next) =
            (0..waiting.len()).min_by(|&a, &b| waiting[a].1.total_cmp(&waiting[b].1))
        {
            let (corner, distance) = waiting.swap_remove(next);
            for (other, best) in &mut waiting {
                if distance + corner.distance(*other) < *best
                    && map.is_line_clear(corner, *other, 0.0)
                {
                    *best = distance + corner.distance(*other);
                }
            }
            corners.push((corner, distance));
        }
        Self { corners }
    }

    pub fn from(&self, map: &Map, start: Vec2) -> f32 {
        let in_sight = self.corners.iter().filter(|corner| map.is_line_clear(start, corner.0, 0.0));
        in_sight.map(|&(corner, rest)| start.distance(corner) + rest).fold(f32::INFINITY, f32::min)
    }
}
