//! Goals that move. An order is amended in place, so its units need not wait for a new field.

use super::Simulation;
use super::approach::Approach;
use super::destinations::{Home, Order, Purpose};
use super::types::Event;
use crate::crowd::fixed;
use crate::nav::Navigation;

/// A goal that was at rest and moves by more than this many cells at once is another goal.
const LONGEST_MOVE: f32 = 8.0;
/// Followers hear of their leader's place again once it has moved by this share of its radius.
const LEADER_MOVES_BY: f32 = 0.5;
/// One that rests has to move by this many radii. Else their jostling would never let them settle.
const RESTING_LEADER_MOVES_BY: f32 = 5.0;

impl Simulation {
    /// The order that `new` only moves: one like it, all of whose units are among `indices`.
    pub(super) fn order_moved_by(
        &self,
        new: &Order,
        indices: impl ExactSizeIterator<Item = usize> + Clone,
    ) -> Option<usize> {
        let destinations = &self.destinations;
        let number = indices.clone().find_map(|index| self.order_at(index))?;
        let Order { goal: old, purpose } = destinations.orders.get(number);
        let is_alike = (*purpose, old.on_arrival, old.navigation)
            == (new.purpose, new.goal.on_arrival, Navigation::Field)
            && new.goal.navigation == Navigation::Field;
        let is_near = || {
            old.areas.len() == new.goal.areas.len()
                && old.areas.iter().zip(&new.goal.areas).all(|(old, new)| {
                    old.min.distance(new.min).max(old.max.distance(new.max)) <= LONGEST_MOVE
                })
        };
        let is_at_rest = || {
            destinations
                .orders
                .destinations(number)
                .iter()
                .all(|&index| destinations.is_settled(index))
        };
        let has_all = || {
            indices.len() >= self.len()
                || indices.filter(|&index| self.order_at(index) == Some(number)).count()
                    == destinations.members_of(number).0
        };
        (is_alike
            && (is_near() || !is_at_rest())
            && destinations.orders.find(new).is_none()
            && has_all())
        .then_some(number)
    }

    #[inline]
    pub(super) fn order_at(&self, index: usize) -> Option<usize> {
        Some(self.destinations.order_of(self.crowd.destination(index)?))
    }

    /// Puts `order` in the place of the one with this number. Those who had arrived set out again.
    pub(super) fn move_order(&mut self, number: usize, order: Order) {
        self.reconsider_orders();
        self.stalemate.dismiss();
        self.destinations.orders.amend(number, order.clone());
        let mut newly_cut_off = Vec::new();
        for index in self.destinations.orders.destinations(number).to_vec() {
            let radius = self.destinations.get(index).radius_in_world();
            let approach = Approach::new(&self.map, order.clone(), radius);
            let region = match *self.destinations.home(index) {
                Home::Region(cell) => Some(approach.region_at(cell)),
                _ => None,
            };
            if region.is_none() {
                self.destinations.doubt(index);
            }
            let (key, target) = approach.target(&self.map, number, region);
            newly_cut_off
                .extend((key.is_cut_off && !self.destinations.is_cut_off(index)).then_some(index));
            self.destinations.move_goal(index, key, &target, &self.map);
        }

        let (members, walking) = self.destinations.members_of(number);
        if members == walking && newly_cut_off.is_empty() {
            return;
        }
        for index in self.crowd.indices() {
            let bound = self
                .crowd
                .destination(index)
                .filter(|&bound| self.destinations.order_of(bound) == number);
            let Some(destination) = bound else { continue };
            if !self.crowd.is_walking(index) {
                self.crowd.send(index, destination);
                self.destinations.start_walking(destination);
            }
            if newly_cut_off.contains(&destination) {
                self.coming_events.push(Event::Unreachable(self.unit_at(index)));
            }
        }
    }

    /// When a leader is gone, its followers go on to where it last was.
    pub(super) fn follow_leaders(&mut self) {
        for number in 0..self.destinations.orders.end() {
            let Some(order) = self.destinations.orders.try_get(number) else { continue };
            let Purpose::Follow(leader, radius) = order.purpose else { continue };
            let index = self.index_of(leader).ok();
            let place = index.map(|index| fixed::to_cells(self.crowd.body(index).position));
            let rests = index.is_some_and(|index| {
                !self.crowd.is_walking(index) && self.crowd.control(index).is_none()
            });
            let least = radius * if rests { RESTING_LEADER_MOVES_BY } else { LEADER_MOVES_BY };
            let has_moved = |place| order.goal.areas[0].min.distance(place) > least;
            if place.is_none_or(has_moved) {
                let mut order = order.clone();
                match place {
                    Some(place) => order.goal.areas[0] = place.into(),
                    None => order.purpose = Purpose::Reach,
                }
                self.move_order(number, order);
            }
        }
    }
}
