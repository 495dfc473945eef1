//! Sending units to goals.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::Vec2;

use super::Simulation;
use super::destinations::{GoalBits, Key, bits_of};
use super::types::{Event, Goal, SimulationError, UnitId, UnitState};
use crate::crowd::fixed::{self, QUANTA_PER_CELL};
use crate::map::{Cell, Footing, Rect, Region, sight};
use crate::nav::{Destination, Itinerary, Navigation, OnArrival};

/// How one order works out for the bodies of one size class.
struct Approach {
    /// In world units.
    radius: f32,
    footing: Arc<Footing>,
    goal_regions: HashSet<Region>,
    /// For each region with units in it: their destination, and whether it only stands in.
    routes: HashMap<Region, (usize, bool)>,
}

/// One round of sending units to goals.
#[derive(Default)]
struct Dispatch {
    /// By goal and size class, and the last one that was used.
    approaches: Vec<Approach>,
    by_order: HashMap<(GoalBits, u16), usize>,
    last: Option<((GoalBits, u16), usize)>,
    /// The destinations that units have left, and their radii in cells.
    left: Vec<(usize, f32)>,
}

impl Simulation {
    /// Sends units to a goal.
    ///
    /// A unit that cannot reach the goal, because it lies in a wall or on an island, walks to the
    /// nearest place that it can reach. The next step reports [`Event::Unreachable`] for it.
    ///
    /// The goal's field, or each unit's route, is worked out over the next ticks, a bounded share
    /// in each, and the units wait for it. A field of 1024² cells takes about two.
    pub fn send(&mut self, units: &[UnitId], goal: Goal) -> Result<(), SimulationError> {
        self.send_via(units, &[], goal)
    }

    /// Sends units past each of some waypoints in turn, and then to a goal. With any waypoints,
    /// they go by [`Navigation::Path`]. They pass as near as they can to one that is out of reach.
    pub fn send_via(
        &mut self,
        units: &[UnitId],
        waypoints: &[Vec2],
        goal: Goal,
    ) -> Result<(), SimulationError> {
        waypoints
            .iter()
            .map(|&point| point.into())
            .chain([goal.area])
            .try_for_each(|area| self.check_on_map(area))?;
        let indices = units.iter().map(|&id| self.index_of(id)).collect::<Result<_, _>>()?;
        self.send_indices(
            indices,
            waypoints,
            if waypoints.is_empty() { goal } else { goal.by_path() },
        );
        Ok(())
    }

    /// Sends every unit to a goal, as [`send`](Self::send) does.
    pub fn send_all(&mut self, goal: Goal) -> Result<(), SimulationError> {
        self.check_on_map(goal.area)?;
        self.send_indices(self.crowd.members().map(|(index, _)| index).collect(), &[], goal);
        Ok(())
    }

    /// Works out the fields and routes of all orders so far at once, so that no unit has to wait.
    pub fn finish_planning(&mut self) {
        self.reconsider_orders();
        self.destinations.finish(&self.map, &self.crowd);
        while self.routing.is_busy() {
            self.plan_routes(u64::from(u16::MAX) * 4);
        }
    }

    fn send_indices(&mut self, indices: Vec<usize>, waypoints: &[Vec2], goal: Goal) {
        let goal = Goal { area: self.map.in_cells(goal.area), ..goal };
        let waypoints: Arc<[Vec2]> =
            waypoints.iter().map(|&point| self.map.in_cells(point.into()).min).collect();
        let mut dispatch = Dispatch::default();
        for index in indices {
            let route = self.destination_for(index, goal, &mut dispatch);
            self.bind(index, route, &mut dispatch);
            let itinerary =
                (goal.navigation == Navigation::Path).then(|| Itinerary::new(waypoints.clone()));
            self.routing.assign(self.crowd.slot(index), itinerary);
        }
        self.finish_dispatch(dispatch);
    }

    /// After walls have moved, some units may have been cut off from their goal, or have got a way to it.
    pub(super) fn reconsider_orders(&mut self) {
        if !std::mem::take(&mut self.have_walls_moved) {
            return;
        }
        let mut dispatch = Dispatch::default();
        for (index, slot) in self.crowd.members().collect::<Vec<_>>() {
            let record = *self.roster.record(slot);
            let Some(old) =
                self.crowd.destination(index).filter(|_| record.state != UnitState::Arrived)
            else {
                continue;
            };
            let goal = self.destinations.order(old);
            let route = self.destination_for(index, goal, &mut dispatch);
            if route != (old, record.is_cut_off) {
                self.bind(index, route, &mut dispatch);
                if goal.navigation == Navigation::Path {
                    self.routing.restart(slot);
                }
            }
        }
        self.finish_dispatch(dispatch);
    }

    /// The destination that leads a unit to a goal, and whether the unit is cut off from the goal itself.
    fn destination_for(
        &mut self,
        index: usize,
        goal: Goal,
        dispatch: &mut Dispatch,
    ) -> (usize, bool) {
        let body = self.crowd.body(index);
        let radius = body.radius / QUANTA_PER_CELL * self.map.cell_size();
        let order = (bits_of(goal), self.map.size_class(radius));
        let known =
            dispatch.last.filter(|last| last.0 == order).map(|last| last.1).unwrap_or_else(|| {
                *dispatch.by_order.entry(order).or_insert_with(|| {
                    dispatch.approaches.push(self.approach(goal.area, radius));
                    dispatch.approaches.len() - 1
                })
            });
        dispatch.last = Some((order, known));
        let approach = &mut dispatch.approaches[known];
        let regions = approach.footing.regions();
        let region = regions.foothold(fixed::cell_of(body.position)).map(|(_, region)| region);
        self.route(approach, region, goal)
    }

    fn bind(
        &mut self,
        index: usize,
        (destination, is_cut_off): (usize, bool),
        dispatch: &mut Dispatch,
    ) {
        let (radius, slot) =
            (self.crowd.body(index).radius / QUANTA_PER_CELL, self.crowd.slot(index));
        self.destinations.join(destination, radius);
        dispatch.left.extend(self.stop_walking(index).map(|old| (old, radius)));
        self.crowd.send(index, destination);
        self.roster.set_state(slot, UnitState::Walking);
        self.roster.set_cut_off(slot, is_cut_off);
        if is_cut_off {
            self.coming_events.push(Event::Unreachable(self.unit_at(index)));
        }
    }

    /// Destinations are left last, so that one that stays in use is not dropped on the way.
    fn finish_dispatch(&mut self, dispatch: Dispatch) {
        dispatch.left.into_iter().for_each(|(old, radius)| self.destinations.leave(old, radius));
    }

    fn approach(&self, goal: Rect, radius: f32) -> Approach {
        let footing = self.map.footing(radius);
        let in_goal = footing.regions().runs_in(self.map.cells_under(goal));
        let goal_regions = in_goal.map(|(_, run)| run.region).collect();
        Approach { radius, footing, goal_regions, routes: HashMap::new() }
    }

    /// The destination for the units of a region, and whether it only stands in for the goal.
    fn route(
        &mut self,
        approach: &mut Approach,
        region: Option<Region>,
        goal: Goal,
    ) -> (usize, bool) {
        let region = region.unwrap_or(Region::MAX);
        if let Some(&route) = approach.routes.get(&region) {
            return route;
        }
        let (mut target, mut is_cut_off) = (goal, false);
        let stands_in = !approach.goal_regions.contains(&region);
        if stands_in {
            let regions = approach.footing.regions();
            let cells = self.map.cells_under(goal.area);
            let nearest_to = |cell: Cell| regions.nearest(cell, |other| other == region);
            // The nearest to the middle finds the side of an area that faces the region.
            let nearest = nearest_to(Cell::containing(goal.area.centre()))
                .and_then(|first| nearest_to(cells.clamp(first)));
            let spot = nearest.map_or(goal.area.centre(), Cell::centre);
            is_cut_off = nearest.is_none() || !self.can_touch(spot, approach.radius, goal.area);
            let on_arrival = if is_cut_off { OnArrival::Stop } else { goal.on_arrival };
            target = Goal { area: spot.into(), on_arrival, ..goal };
        }

        let Goal { area, on_arrival, navigation } = target;
        let stand_in = stands_in.then(|| bits_of(target));
        let key =
            Key { ordered: bits_of(goal), stand_in, size_class: approach.footing.size_class() };
        let destination = self.destinations.find_or_add(key, |sectors| {
            Destination::new(
                &self.map,
                area,
                (on_arrival, navigation),
                stands_in,
                approach.radius,
                self.settings.simd,
                sectors,
            )
        });
        approach.routes.insert(region, (destination, is_cut_off));
        (destination, is_cut_off)
    }

    /// Whether a body at `spot` is as near to a goal as walls let it be: the goal is on a wall's
    /// face, or nearer to one than the body's centre can go.
    fn can_touch(&self, spot: Vec2, radius: f32, goal: Rect) -> bool {
        let nearest = goal.clamp(spot);
        nearest.distance(spot) <= 1.5 * (radius / self.map.cell_size() + 1.0)
            && sight::is_clear(self.map.walkable(), spot, nearest.move_towards(spot, 0.01), 0.0)
    }
}
