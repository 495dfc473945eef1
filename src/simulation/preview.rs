//! What an edit would do, found out on a copy of the map.

use std::collections::HashMap;

use glam::Vec2;

use super::Simulation;
use super::approach::Approach;
use super::destinations::{Order, Purpose};
use super::types::{Goal, SimulationError, UnitId};
use crate::crowd::fixed;
use crate::map::{Cell, CellRect, Map};
use crate::nav::field::{FieldGoal, FieldOptions, FlowField};

/// A route has a point wherever it has turned by about this many radians.
const BEND: f32 = 0.05;

/// A simulation's map as it would be after an edit. Nothing that it does affects the run.
///
/// ```
/// # use throng::*;
/// let simulation = Simulation::new(Map::from_rows("..#..\n.....")?, Settings::default())?;
/// let (gate, exit) = (Vec2::new(0.5, 0.5), Goal::leave_at(Vec2::new(4.5, 0.5)));
/// assert!(!simulation.preview(Cell::new(2, 1), Map::WALL).connects(gate, &exit, 0.2)?);
/// assert!(simulation.preview(Cell::new(1, 0), Map::WALL).route(gate, &exit, 0.2)?.is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Preview<'a> {
    simulation: &'a Simulation,
    map: Map,
}

impl Simulation {
    /// Looks at what [`fill`](Self::fill) would do. This copies the map's cells, one byte each.
    pub fn preview(&self, area: impl Into<CellRect>, cost: u8) -> Preview<'_> {
        let mut map = self.map.clone();
        map.fill(area, cost);
        Preview { simulation: self, map }
    }
}

impl Preview<'_> {
    /// The map with the edit.
    pub fn map(&self) -> &Map {
        &self.map
    }

    /// The walking units that have a way to their goal now, and would have none.
    pub fn cut_off(&self) -> Vec<UnitId> {
        let Simulation { crowd, destinations, roster, .. } = self.simulation;
        let mut known: HashMap<usize, (Approach, HashMap<_, bool>)> = HashMap::new();
        let mut loses_its_way = |index: usize| {
            let bound = crowd
                .destination(index)
                .filter(|&bound| crowd.is_walking(index) && !destinations.is_cut_off(bound))?;
            let (approach, reaches) = known.entry(bound).or_insert_with(|| {
                let order = destinations.orders.get(destinations.order_of(bound)).clone();
                (
                    Approach::new(&self.map, order, destinations.get(bound).radius_in_world()),
                    HashMap::new(),
                )
            });
            let region = approach.region_at(fixed::cell_of(crowd.body(index).position));
            Some(
                !*reaches.entry(region).or_insert_with(|| approach.reaches_from(&self.map, region)),
            )
        };
        crowd
            .members()
            .filter(|&(index, _)| loses_its_way(index) == Some(true))
            .map(|(_, slot)| roster.id(slot))
            .collect()
    }

    /// Whether a body of `radius` could get from a position to a goal. It could not from a wall.
    pub fn connects(&self, from: Vec2, goal: &Goal, radius: f32) -> Result<bool, SimulationError> {
        Ok(self.ends(from, goal, radius)?.is_some())
    }

    /// The way that a lone body of `radius` would take, as the points at which it bends. That builds
    /// a field of the whole map.
    pub fn route(
        &self,
        from: Vec2,
        goal: &Goal,
        radius: f32,
    ) -> Result<Option<Vec<Vec2>>, SimulationError> {
        let Some((start, goals)) = self.ends(from, goal, radius)? else { return Ok(None) };
        let options =
            FieldOptions { radius, simd: self.simulation.settings.simd, ..FieldOptions::default() };
        let field = FlowField::build(&self.map, &goals, &options)
            .expect("the goal and radius were checked");
        let mut route: Vec<Vec2> = Vec::new();
        for point in field.track(start).map(|point| point * self.map.cell_size()) {
            if let [.., before, last] = route[..]
                && (last - before).normalize().distance((point - last).normalize()) < BEND
            {
                route.pop();
            }
            route.push(point);
        }
        Ok(Some(route))
    }

    /// Where a route would start, in cells, and where it could end.
    fn ends(
        &self,
        from: Vec2,
        goal: &Goal,
        radius: f32,
    ) -> Result<Option<(Vec2, Vec<FieldGoal>)>, SimulationError> {
        let (simulation, map) = (self.simulation, &self.map);
        simulation.check_radius(radius)?;
        simulation.check_on_map(from.into())?;
        let order =
            Order { goal: simulation.goal_in_cells(goal.clone())?, purpose: Purpose::Reach };
        let from = map.in_cells(from.into());
        let cell = map.cells_under(from).min;
        let foothold = map.footing(radius).regions().foothold(cell).filter(|_| map.is_open(cell));
        Ok(foothold.and_then(|(foothold, region)| {
            let (key, target) = Approach::new(map, order, radius).target(map, 0, Some(region));
            let start =
                if foothold == Cell::containing(from.min) { from.min } else { foothold.centre() };
            (!key.is_cut_off).then(|| {
                (start, target.areas.iter().map(|&area| map.cells_under(area).into()).collect())
            })
        }))
    }
}
