//! Sending units to goals.

use std::sync::Arc;

use glam::Vec2;

use super::Simulation;
use super::destinations::{Order, Purpose};
use super::dispatch::Dispatch;
use super::types::{Goal, SimulationError, UnitId, check_range};
use crate::crowd::fixed::{self, QUANTA_PER_CELL};
use crate::map::Rect;
use crate::nav::{Itinerary, Navigation};

/// In cells: farther than any route is long.
pub(super) const FARTHEST_FLIGHT: f32 = 1e9;

impl Simulation {
    /// Sends units to a goal.
    ///
    /// A unit that cannot reach the goal, because it lies in a wall or on an island, walks to the
    /// nearest place that it can reach. The next step reports [`Event::Unreachable`](crate::Event::Unreachable) for it.
    ///
    /// The goal's field, or each unit's route, is worked out over the next ticks, a bounded share
    /// in each, and the units wait for it. A field of 1024² cells takes about two.
    ///
    /// To move a goal, send the same units again, as often as every tick. They then keep walking, by
    /// a field that is at most a few ticks old.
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
        let goal = self.goal_in_cells(if waypoints.is_empty() { goal } else { goal.by_path() })?;
        let waypoints =
            waypoints.iter().map(|&point| self.map.in_cells(point.into()).min).collect();
        self.give(self.indices_of(units)?, waypoints, Order { goal, purpose: Purpose::Reach });
        Ok(())
    }

    /// Sends every unit to a goal, as [`send`](Self::send) does.
    pub fn send_all(&mut self, goal: Goal) -> Result<(), SimulationError> {
        let order = Order { goal: self.goal_in_cells(goal)?, purpose: Purpose::Reach };
        self.give(self.crowd.indices(), [].into(), order);
        Ok(())
    }

    /// Sends units after another, wherever it goes. They arrive each time that they catch up with it.
    /// If it is removed, they go on to where it last was.
    pub fn follow(&mut self, units: &[UnitId], leader: UnitId) -> Result<(), SimulationError> {
        let (leader_index, mut indices) = (self.index_of(leader)?, self.indices_of(units)?);
        indices.retain(|&index| index != leader_index);
        let body = self.crowd.body(leader_index);
        let purpose = Purpose::Follow(leader, body.radius / QUANTA_PER_CELL);
        self.give(
            indices,
            [].into(),
            Order { goal: Goal::stop_at(fixed::to_cells(body.position)), purpose },
        );
        Ok(())
    }

    /// Sends units away from a point or an area. They arrive once the way back to it is `distance`
    /// long, whatever its terrain costs, or when they can get no farther. Call it again to move the threat.
    pub fn flee(
        &mut self,
        units: &[UnitId],
        threat: impl Into<Rect>,
        distance: f32,
    ) -> Result<(), SimulationError> {
        check_range("distance", distance, 0.0, f32::MAX)?;
        let purpose = Purpose::Flee((distance / self.map.cell_size()).min(FARTHEST_FLIGHT));
        let order = Order { goal: self.goal_in_cells(Goal::stop_at(threat))?, purpose };
        self.give(self.indices_of(units)?, [].into(), order);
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

    /// Each once, however often it is named.
    pub(super) fn indices_of(&self, units: &[UnitId]) -> Result<Vec<usize>, SimulationError> {
        let mut indices =
            units.iter().map(|&id| self.index_of(id)).collect::<Result<Vec<_>, _>>()?;
        if indices.len() > 1 {
            let mut is_named = vec![0_u64; self.crowd.indices().end / 64 + 1];
            indices.retain(|index| {
                let (word, bit) = (&mut is_named[index / 64], 1 << (index % 64));
                std::mem::replace(word, *word | bit) & bit == 0
            });
        }
        Ok(indices)
    }

    pub(super) fn goal_in_cells(&self, mut goal: Goal) -> Result<Goal, SimulationError> {
        goal.areas.first().ok_or(SimulationError::NoAreas)?;
        for area in &mut goal.areas {
            self.check_on_map(*area)?;
            *area = self.map.in_cells(*area);
        }
        Ok(goal)
    }

    /// Works out the fields and routes of all orders so far at once, so that no unit has to wait.
    pub fn finish_planning(&mut self) {
        self.reconsider_orders();
        self.destinations.finish(&self.map, &self.crowd);
        while self.routing.is_busy() {
            self.plan_routes(u64::from(u16::MAX) * 4);
        }
    }

    /// Only a list of all units may also name holes.
    pub(super) fn give(
        &mut self,
        indices: impl IntoIterator<Item = usize, IntoIter: ExactSizeIterator + Clone>,
        waypoints: Arc<[Vec2]>,
        order: Order,
    ) {
        let indices = indices.into_iter();
        if indices.len().min(self.len()) == 0 {
            return;
        }
        let navigation = order.goal.navigation;
        let number = match self.order_moved_by(&order, indices.clone()) {
            Some(number) => {
                self.move_order(number, order);
                number
            }
            None => self.destinations.orders.find_or_add(order),
        };
        // Those who are on their way there by its field just carry on.
        let carries_on = |index: usize| {
            navigation == Navigation::Field
                && self.crowd.is_walking(index)
                && self.order_at(index) == Some(number)
        };
        let indices: Vec<usize> =
            indices.filter(|&index| !carries_on(index) && !self.crowd.is_hole(index)).collect();
        let mut dispatch = Dispatch::default();
        for index in indices {
            let destination = self.destination_for(index, number, &mut dispatch);
            self.bind(index, destination, &mut dispatch);
            let itinerary =
                (navigation == Navigation::Path).then(|| Itinerary::new(waypoints.clone()));
            self.routing.assign(self.crowd.slot(index), itinerary);
        }
        self.finish_dispatch(dispatch);
        self.stalemate.dismiss();
    }
}
