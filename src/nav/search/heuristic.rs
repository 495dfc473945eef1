//! Estimates of the cost that is left, from the distance alone.

use serde::{Deserialize, Serialize};

use super::AStar;
use crate::map::Cell;
use crate::nav::Metric;

/// An estimate of the cost to the goal, as if all ground were the map's cheapest.
///
/// One that can overestimate under the chosen metric may give a longer route than the shortest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Heuristic {
    /// Diagonal steps of √2, then straight ones.
    Octile,
    /// |dx| + |dy|.
    Manhattan,
    /// The straight line.
    Euclidean,
    /// The greater of |dx| and |dy|.
    Chebyshev,
    /// No estimate, which makes the search Dijkstra's.
    Zero,
}

/// Keeps the straight line below the whole numbers that stand for √2.
const JUST_UNDER: f64 = 0.999_999;

/// A heuristic for one goal, in the metric's whole numbers.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Estimate {
    goal: Cell,
    /// For each cell of the longer of |dx| and |dy|, of the shorter, and of the straight line.
    longer: u64,
    shorter: u64,
    direct: f64,
}

impl Estimate {
    pub fn new(choices: AStar, metric: Metric, cheapest: u8, goal: Cell) -> Self {
        let step = f64::from(metric.unit()) * f64::from(cheapest) * f64::from(choices.weight);
        let diagonal_of = |metric: Metric| {
            let steps = metric.half_steps();
            f64::from(steps.to_corner()) / f64::from(steps.straight)
        };
        let diagonal = match choices.heuristic {
            None => diagonal_of(metric),
            Some(Heuristic::Octile) => diagonal_of(Metric::Octile),
            Some(Heuristic::Manhattan) => 2.0,
            Some(Heuristic::Chebyshev) => 1.0,
            Some(Heuristic::Euclidean) => {
                return Self { goal, direct: step * JUST_UNDER, ..Self::default() };
            }
            Some(Heuristic::Zero) => return Self::default(),
        };
        let [longer, shorter] = [step, step * (diagonal - 1.0)].map(|cost| cost.round() as u64);
        Self { goal, longer, shorter, direct: 0.0 }
    }

    #[inline(always)]
    pub fn at(&self, cell: Cell) -> u64 {
        if self.direct > 0.0 {
            return ((cell.distance_squared(self.goal) as f64).sqrt() * self.direct) as u64;
        }
        let (dx, dy) = (cell.x.abs_diff(self.goal.x), cell.y.abs_diff(self.goal.y));
        u64::from(dx.max(dy)) * self.longer + u64::from(dx.min(dy)) * self.shorter
    }
}
