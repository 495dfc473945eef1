//! Sending units to goals.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::Vec2;

use super::Simulation;
use super::destinations::Key;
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
    /// The destination for each region with units in it.
    routes: HashMap<Region, usize>,
}

/// One round of sending units to goals.
#[derive(Default)]
struct Dispatch {
    /// By order and size class, and the last one that was used.
    approaches: Vec<Approach>,
    by_order: HashMap<(usize, u16), usize>,
    last: Option<((usize, u16), usize)>,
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
        waypoints.iter().try_for_each(|&point| self.check_on_map(point.into()))?;
        self.check_goal(&goal)?;
        let indices = self.indices_of(units)?;
        self.send_indices(
            indices,
            waypoints,
            if waypoints.is_empty() { goal } else { goal.by_path() },
        );
        Ok(())
    }

    /// Sends every unit to a goal, as [`send`](Self::send) does.
    pub fn send_all(&mut self, goal: Goal) -> Result<(), SimulationError> {
        self.check_goal(&goal)?;
        self.send_indices(self.crowd.members().map(|(index, _)| index).collect(), &[], goal);
        Ok(())
    }

    /// Takes away the orders of some units. They stand, and make way for others.
    pub fn stop(&mut self, units: &[UnitId]) -> Result<(), SimulationError> {
        self.dismiss(units, false)
    }

    /// Like [`stop`](Self::stop), but they hold their ground until their next order. Others go round
    /// them, or are reported as blocked.
    pub fn hold(&mut self, units: &[UnitId]) -> Result<(), SimulationError> {
        self.dismiss(units, true)
    }

    fn dismiss(&mut self, units: &[UnitId], holds_ground: bool) -> Result<(), SimulationError> {
        for index in self.indices_of(units)? {
            self.release(index);
            self.crowd.dismiss(index, holds_ground);
        }
        Ok(())
    }

    fn indices_of(&self, units: &[UnitId]) -> Result<Vec<usize>, SimulationError> {
        units.iter().map(|&id| self.index_of(id)).collect()
    }

    fn check_goal(&self, goal: &Goal) -> Result<(), SimulationError> {
        goal.areas.first().ok_or(SimulationError::NoAreas)?;
        goal.areas.iter().try_for_each(|&area| self.check_on_map(area))
    }

    /// Works out the fields and routes of all orders so far at once, so that no unit has to wait.
    pub fn finish_planning(&mut self) {
        self.reconsider_orders();
        self.destinations.finish(&self.map, &self.crowd);
        while self.routing.is_busy() {
            self.plan_routes(u64::from(u16::MAX) * 4);
        }
    }

    fn send_indices(&mut self, indices: Vec<usize>, waypoints: &[Vec2], mut goal: Goal) {
        if indices.is_empty() {
            return;
        }
        goal.areas.iter_mut().for_each(|area| *area = self.map.in_cells(*area));
        let (navigation, order) = (goal.navigation, self.destinations.orders.find_or_add(goal));
        let waypoints: Arc<[Vec2]> =
            waypoints.iter().map(|&point| self.map.in_cells(point.into()).min).collect();
        let mut dispatch = Dispatch::default();
        for index in indices {
            let destination = self.destination_for(index, order, &mut dispatch);
            self.bind(index, destination, &mut dispatch);
            let itinerary =
                (navigation == Navigation::Path).then(|| Itinerary::new(waypoints.clone()));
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
            let Some(old) = self
                .crowd
                .destination(index)
                .filter(|_| self.state_at(index) != UnitState::Arrived)
            else {
                continue;
            };
            let order = self.destinations.order_of(old);
            let destination = self.destination_for(index, order, &mut dispatch);
            if destination != old {
                self.bind(index, destination, &mut dispatch);
                if self.destinations.orders.get(order).goal.navigation == Navigation::Path {
                    self.routing.restart(slot);
                }
            }
        }
        self.finish_dispatch(dispatch);
    }

    /// The destination by which a unit carries out an order.
    fn destination_for(&mut self, index: usize, order: usize, dispatch: &mut Dispatch) -> usize {
        let body = self.crowd.body(index);
        let radius = body.radius / QUANTA_PER_CELL * self.map.cell_size();
        let kind = (order, self.map.size_class(radius));
        let known =
            dispatch.last.filter(|last| last.0 == kind).map(|last| last.1).unwrap_or_else(|| {
                *dispatch.by_order.entry(kind).or_insert_with(|| {
                    dispatch.approaches.push(self.approach(order, radius));
                    dispatch.approaches.len() - 1
                })
            });
        dispatch.last = Some((kind, known));
        let approach = &mut dispatch.approaches[known];
        let regions = approach.footing.regions();
        let region = regions.foothold(fixed::cell_of(body.position)).map(|(_, region)| region);
        let region = region.unwrap_or(Region::MAX);
        if let Some(&destination) = approach.routes.get(&region) {
            return destination;
        }
        let destination = self.route(approach, region, order);
        approach.routes.insert(region, destination);
        destination
    }

    fn bind(&mut self, index: usize, destination: usize, dispatch: &mut Dispatch) {
        let radius = self.crowd.body(index).radius / QUANTA_PER_CELL;
        self.destinations.join(destination, radius);
        dispatch.left.extend(self.stop_walking(index).map(|old| (old, radius)));
        self.crowd.send(index, destination);
        if self.destinations.is_cut_off(destination) {
            self.coming_events.push(Event::Unreachable(self.unit_at(index)));
        }
    }

    /// Destinations are left last, so that one that stays in use is not dropped on the way.
    fn finish_dispatch(&mut self, dispatch: Dispatch) {
        dispatch.left.into_iter().for_each(|(old, radius)| self.destinations.leave(old, radius));
    }

    fn approach(&self, order: usize, radius: f32) -> Approach {
        let footing = self.map.footing(radius);
        let areas = self.destinations.orders.get(order).goal.areas.iter();
        let in_goal = areas.flat_map(|&area| footing.regions().runs_in(self.map.cells_under(area)));
        let goal_regions = in_goal.map(|(_, run)| run.region).collect();
        Approach { radius, footing, goal_regions, routes: HashMap::new() }
    }

    /// The destination for the units of a region.
    fn route(&mut self, approach: &Approach, region: Region, order: usize) -> usize {
        let mut goal = self.destinations.orders.get(order).goal.clone();
        let mut key = Key {
            order,
            stand_in: None,
            is_cut_off: false,
            size_class: approach.footing.size_class(),
        };
        if !approach.goal_regions.contains(&region) {
            let (spot, is_cut_off) = self.stand_in(approach, region, &goal.areas);
            key = Key { stand_in: Some(spot), is_cut_off, ..key };
            goal.areas = vec![spot.centre().into()];
            goal.on_arrival = if is_cut_off { OnArrival::Stop } else { goal.on_arrival };
        }
        self.destinations.find_or_add(key, |sectors| {
            Destination::new(
                &self.map,
                &goal.areas,
                (goal.on_arrival, goal.navigation),
                key.stand_in.is_some(),
                approach.radius,
                self.settings.simd,
                sectors,
            )
        })
    }

    /// The cell of a region that is nearest to some areas outside it, and whether it is cut off from them.
    fn stand_in(&self, approach: &Approach, region: Region, areas: &[Rect]) -> (Cell, bool) {
        let nearest_to =
            |cell: Cell| approach.footing.regions().nearest(cell, |other| other == region);
        let candidates = areas.iter().filter_map(|&area| {
            let cells = self.map.cells_under(area);
            // The nearest to the middle finds the side of an area that faces the region.
            let spot = nearest_to(cells.clamp(nearest_to(Cell::containing(area.centre()))?))?;
            Some((
                !self.can_touch(spot.centre(), approach.radius, area),
                spot.distance_squared(cells.clamp(spot)),
                spot,
            ))
        });
        candidates
            .min()
            .map_or((self.map.cells_under(areas[0]).min, true), |(is_cut_off, _, spot)| {
                (spot, is_cut_off)
            })
    }

    /// Whether a body at `spot` is as near to a goal as walls let it be: the goal is on a wall's
    /// face, or nearer to one than the body's centre can go.
    fn can_touch(&self, spot: Vec2, radius: f32, goal: Rect) -> bool {
        let nearest = goal.clamp(spot);
        nearest.distance(spot) <= 1.5 * (radius / self.map.cell_size() + 1.0)
            && sight::is_clear(self.map.walkable(), spot, nearest.move_towards(spot, 0.01), 0.0)
    }
}
