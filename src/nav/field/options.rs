//! What a field is built from.

use serde::{Deserialize, Serialize};

use crate::map::{Cell, CellRect, Map};
use crate::nav::Metric;
use crate::simd::SimdLevel;

/// Cells that a field leads to. Among several goals the cheapest to reach wins.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FieldGoal {
    /// The goal's cells. Walls among them are ignored.
    pub cells: CellRect,
    /// What it costs to be there, from 0 to 10¹². A goal with a higher cost draws from less far.
    pub starting_cost: f32,
}

impl From<CellRect> for FieldGoal {
    fn from(cells: CellRect) -> Self {
        Self { cells, starting_cost: 0.0 }
    }
}

impl From<Cell> for FieldGoal {
    fn from(cell: Cell) -> Self {
        CellRect::from(cell).into()
    }
}

/// How a field turns costs into directions. Under either rule, every route reaches a goal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Directions {
    /// Towards the neighbour through which the goal is cheapest: one of eight directions.
    LowestNeighbour,
    /// Down the gradient, smoothed by a 3×3 kernel except beside walls and on ridges.
    #[default]
    Kernel,
}

/// The kind of field to build.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct FieldOptions {
    /// How steps are measured.
    pub metric: Metric,
    /// How costs become directions.
    pub directions: Directions,
    /// The radius of the body that will follow the field, in world units. The field covers the
    /// cells at whose centre it fits.
    pub radius: f32,
    /// The wave stops at this cost, and cells beyond it have no route.
    pub cost_limit: Option<f32>,
    /// Lead away from the goals, to the far places that are best to reach. How far a place is, and
    /// the `cost_limit`, then go by length alone, and terrain costs only choose the way.
    pub flee: bool,
    /// The vector instructions to use.
    #[serde(skip)]
    pub simd: SimdLevel,
}

/// Why a field could not be built.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum FieldError {
    /// The list of goals is empty.
    #[error("a field needs at least one goal")]
    NoGoals,
    /// A goal has no cell on the map.
    #[error("the goal {goal} is off the map, whose cells run from 0,0 to {last}")]
    GoalOffMap {
        /// The goal's first cell.
        goal: Cell,
        /// The map's bottom right cell.
        last: Cell,
    },
    /// A starting cost or the cost limit is out of range.
    #[error("a starting cost or cost limit must be a number from 0 to 1e12, not {0}")]
    Cost(f32),
    /// The radius is out of range.
    #[error("the radius must be a number from 0 to {largest} on this map, not {radius}")]
    Radius {
        /// The radius that was asked for.
        radius: f32,
        /// [`Map::MAX_RADIUS_IN_CELLS`] in world units.
        largest: f32,
    },
    /// The map has another size or cell size than the one that the field was built on.
    #[error("the field was built on a map of another size")]
    OtherMap,
}

impl FieldOptions {
    pub(crate) fn check_without_goals(&self, map: &Map) -> Result<(), FieldError> {
        // Every map has this cell.
        self.check(map, &[Cell::default().into()])
    }

    pub(crate) fn check(&self, map: &Map, goals: &[FieldGoal]) -> Result<(), FieldError> {
        let largest = map.largest_radius();
        if !(0.0..=largest).contains(&self.radius) {
            return Err(FieldError::Radius { radius: self.radius, largest });
        }
        if goals.is_empty() {
            return Err(FieldError::NoGoals);
        }
        if let Some(goal) = goals.iter().find(|g| g.cells.intersection(map.bounds()).is_none()) {
            return Err(FieldError::GoalOffMap { goal: goal.cells.min, last: map.bounds().max });
        }
        let mut costs = goals.iter().map(|goal| goal.starting_cost).chain(self.cost_limit);
        costs.find(|cost| !(0.0..=1e12).contains(cost)).map_or(Ok(()), |c| Err(FieldError::Cost(c)))
    }
}
