//! What a route is asked for with.

use serde::{Deserialize, Serialize};

use super::Heuristic;
use crate::map::{Cell, Map, Regions};
use crate::nav::Metric;
use crate::nav::field::FieldOptions;

/// The kind of route to find.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PathOptions {
    /// How steps are measured. [`Metric::AnyAngle`] finds an octile route, and then straightens it
    /// wherever the body fits and the ground is no costlier.
    pub metric: Metric,
    /// The radius of the body that will follow the route, in world units.
    pub radius: f32,
    /// How to search.
    pub method: Method,
    /// If the goal cannot be reached, lead to the nearest cell that can.
    pub or_nearest: bool,
}

impl Default for PathOptions {
    fn default() -> Self {
        Self { metric: Metric::Octile, radius: 0.0, method: Method::Auto, or_nearest: false }
    }
}

/// How a route is searched for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Method {
    /// The fastest way to a shortest route: jump points on even ground, and landmarks once they pay.
    #[default]
    Auto,
    /// The textbook search, cell by cell.
    AStar(AStar),
    /// Over the portals of [`Sectors`](crate::Sectors), which the first query surveys. It is the
    /// fastest on very large maps. Routes are a fraction of a percent longer on average.
    Sectors,
}

/// The choices in a plain A*.
///
/// It expands the open cell with the lowest f = g + h, and among those the one with the lowest h.
/// It never opens a closed cell again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct AStar {
    /// The estimate h. The default is the metric's own distance over the cheapest ground, which
    /// never overestimates.
    pub heuristic: Option<Heuristic>,
    /// Multiplies h, by 0 to 16. Above 1 the search is faster, and the route may be that many
    /// times the shortest.
    pub weight: f32,
    /// Breaks the remaining ties at random from this seed, instead of in reading order.
    pub tie_seed: Option<u64>,
}

impl Default for AStar {
    fn default() -> Self {
        Self { heuristic: None, weight: 1.0, tie_seed: None }
    }
}

/// Why a search was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PathError {
    /// A start or goal is not on the map.
    #[error("the cell {cell} is off the map, whose cells run from 0,0 to {last}")]
    OffMap {
        /// The cell that was given.
        cell: Cell,
        /// The map's bottom right cell.
        last: Cell,
    },
    /// The radius is out of range.
    #[error("the radius must be a number from 0 to {largest} on this map, not {radius}")]
    Radius {
        /// The radius that was asked for.
        radius: f32,
        /// [`Map::MAX_RADIUS_IN_CELLS`] in world units.
        largest: f32,
    },
    /// The heuristic's weight is out of range.
    #[error("the heuristic's weight must be a number from 0 to 16, not {0}")]
    Weight(f32),
}

impl PathOptions {
    pub(super) fn check(
        &self,
        map: &Map,
        cells: impl IntoIterator<Item = Cell>,
    ) -> Result<(), PathError> {
        let (radius, largest, bounds) = (self.radius, map.largest_radius(), map.bounds());
        if !(0.0..=largest).contains(&radius) {
            return Err(PathError::Radius { radius, largest });
        }
        if let Method::AStar(AStar { weight, .. }) = self.method
            && !(0.0..=16.0).contains(&weight)
        {
            return Err(PathError::Weight(weight));
        }
        let off_map = cells.into_iter().find(|&cell| !bounds.contains(cell));
        off_map.map_or(Ok(()), |cell| Err(PathError::OffMap { cell, last: bounds.max }))
    }

    /// The metric that the search itself runs in.
    pub(super) fn grid_metric(&self) -> Metric {
        if self.metric == Metric::AnyAngle { Metric::Octile } else { self.metric }
    }

    /// The options of the fields and sectors that serve such routes.
    pub(super) fn for_fields(&self) -> FieldOptions {
        FieldOptions { metric: self.grid_metric(), radius: self.radius, ..FieldOptions::default() }
    }

    /// The cell that a route from `start` is to end in, if there is one.
    pub(super) fn reachable_goal(
        &self,
        regions: &Regions,
        start: Cell,
        wanted: Cell,
    ) -> Option<Cell> {
        let own = regions.at(start)?;
        match regions.at(wanted) {
            Some(region) if region == own => Some(wanted),
            _ if self.or_nearest => regions.nearest(wanted, |region| region == own),
            _ => None,
        }
    }
}
