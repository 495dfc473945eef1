//! A route by way of sectors: a field along the portals' way, followed down.

use super::route::extend_line;
use super::smoothing::Smoother;
use super::{PathOptions, Route};
use crate::map::{Cell, Map};
use crate::nav::Metric;
use crate::nav::sector::Sectors;

/// The field covers this many cells round each portal, so that the route need not pass through any.
const MARGIN: i32 = 14;

/// The route, and the work that it took in visits to tiles. `map` must have the walls that the
/// sectors were surveyed on.
pub(crate) fn route_by_sectors(
    sectors: &Sectors,
    map: &Map,
    options: &PathOptions,
    (from, to): (Cell, Cell),
) -> (Option<Route>, usize) {
    let Some(goal) = options.reachable_goal(map.footing(options.radius).regions(), from, to) else {
        return (None, 0);
    };
    let (field, work) =
        sectors.field_along(map, &options.for_fields(), &[goal.into()], &[from], MARGIN);
    let route = field.cost(from).map(|mut cost| {
        let mut corners = Vec::new();
        field.descent(from).for_each(|cell| extend_line(&mut corners, cell, false));
        if options.metric == Metric::AnyAngle {
            cost = Smoother::default().straighten(map, options.radius, &mut corners) as f32;
        }
        Route { corners, cost, reaches_goal: goal == to }
    });
    (route, work)
}
