//! The cells from which a goal is in plain sight over the cheapest ground.
//!
//! From those the best route is a straight line, which a wave on a grid only approximates. They are
//! found by casting shadows row by row, so the work follows the walls' outlines, not the area.

use super::terrain::Terrain;
use crate::map::{Cell, CellRect};

/// The sight lines between two slopes, in columns per row away from the goal.
type Wedge = (f64, f64);

#[derive(Clone, Debug)]
pub(super) struct PlainSight {
    pub goal: Cell,
    /// Row, first column and last column, in order.
    spans: Vec<(i32, i32, i32)>,
}

impl PlainSight {
    pub fn cast(terrain: Terrain, goal: Cell, range: i32) -> Self {
        let mut sight = Self { goal, spans: Vec::new() };
        if !terrain.is_plain(goal) {
            return sight;
        }
        let plain_towards = |step: i32| {
            (1..=range).take_while(|&n| terrain.is_plain(goal.offset(n * step, 0))).count() as i32
        };
        let (left, right) = (plain_towards(-1), plain_towards(1));
        sight.spans.push((goal.y, goal.x - left, goal.x + right));
        for step in [-1, 1] {
            // A line leaves the goal's row half a row from the centre.
            let mut wedges = vec![(-f64::from(2 * left + 1), f64::from(2 * right + 1))];
            for rows in 1..=range {
                wedges = sight.cross_row(terrain, goal.y + rows * step, &wedges);
                if wedges.is_empty() {
                    break;
                }
            }
        }
        sight.spans.sort_unstable();
        sight
    }

    /// Records the centres that the wedges light in row `y`, and returns what passes through it.
    fn cross_row(&mut self, terrain: Terrain, y: i32, wedges: &[Wedge]) -> Vec<Wedge> {
        let middle = f64::from((y - self.goal.y).abs());
        let (near, far) = (middle - 0.5, middle + 0.5);
        let column = |offset: f64| self.goal.x + offset.round() as i32;
        let mut passing = Vec::new();
        for &(low, high) in wedges {
            let mut x = column((low * near).min(low * far)).max(0);
            let last = column((high * near).max(high * far)).min(terrain.open.width() - 1);
            while x <= last {
                let end = terrain.end_of_plain(Cell::new(x, y), last);
                // The lines that stay between this stretch's ends while they cross the row.
                let [left, right] = [x, end].map(|edge| f64::from(edge - self.goal.x) - 0.5);
                let to_centres = (low.max(left / near), high.min(right / near));
                let first = (self.goal.x + (to_centres.0 * middle).floor() as i32 + 1).max(x);
                let last = (self.goal.x + (to_centres.1 * middle).ceil() as i32 - 1).min(end - 1);
                if first <= last {
                    self.spans.push((y, first, last));
                }
                let through = (to_centres.0.max(left / far), to_centres.1.min(right / far));
                if through.0 < through.1 {
                    passing.push(through);
                }
                x = end + 1;
            }
        }
        passing
    }

    pub fn spans(&self) -> impl Iterator<Item = CellRect> {
        (self.spans.iter()).map(|&(y, x0, x1)| CellRect::new(Cell::new(x0, y), Cell::new(x1, y)))
    }

    /// The first and last columns of each visible stretch in row `y`.
    pub fn in_row(&self, y: i32) -> impl Iterator<Item = (i32, i32)> {
        let from_row = &self.spans[self.spans.partition_point(|span| span.0 < y)..];
        from_row.iter().take_while(move |span| span.0 == y).map(|span| (span.1, span.2))
    }
}
