//! The orders that units are carrying out. Equal orders are one, however often they were given.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::nav::{Navigation, OnArrival};
use crate::simulation::{Goal, UnitId};

/// What units are to do about a goal. Lengths are in cells.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Purpose {
    Reach,
    /// The goal moves with a unit of this radius.
    Follow(UnitId, f32),
    /// Get this far from it.
    Flee(f32),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Order {
    /// Measured in cells.
    pub goal: Goal,
    pub purpose: Purpose,
}

/// An order in a form that can be compared.
type Signature = (Vec<u32>, OnArrival, Navigation);

impl Order {
    fn signature(&self) -> Signature {
        let corners = self.goal.areas.iter().flat_map(|area| [area.min, area.max]);
        let places = corners.flat_map(|corner| corner.to_array().map(f32::to_bits));
        // The lengths of the three kinds differ by less than an area's four.
        let words = match self.purpose {
            Purpose::Reach => places.collect(),
            Purpose::Flee(distance) => places.chain([distance.to_bits()]).collect(),
            Purpose::Follow(leader, _) => vec![leader.slot, leader.generation],
        };
        (words, self.goal.on_arrival, self.goal.navigation)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Entry {
    order: Order,
    /// One for each size of body, and for each place that stands in for the goal.
    destinations: Vec<usize>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct OrderBook {
    entries: Vec<Option<Entry>>,
    by_signature: BTreeMap<Signature, usize>,
    free: Vec<usize>,
}

impl OrderBook {
    pub fn find(&self, order: &Order) -> Option<usize> {
        self.by_signature.get(&order.signature()).copied()
    }

    /// The order lasts until the last destination that is added to it goes.
    pub fn find_or_add(&mut self, order: Order) -> usize {
        *self.by_signature.entry(order.signature()).or_insert_with(|| {
            let number = self.free.pop().unwrap_or_else(|| {
                self.entries.push(None);
                self.entries.len() - 1
            });
            self.entries[number] = Some(Entry { order, destinations: Vec::new() });
            number
        })
    }

    /// Puts another order in the place of one.
    pub fn amend(&mut self, number: usize, order: Order) {
        self.forget_signature(number);
        self.by_signature.entry(order.signature()).or_insert(number);
        self.entry_mut(number).order = order;
    }

    /// One past the highest number.
    pub fn end(&self) -> usize {
        self.entries.len()
    }

    pub fn try_get(&self, number: usize) -> Option<&Order> {
        Some(&self.entries[number].as_ref()?.order)
    }

    pub fn get(&self, number: usize) -> &Order {
        self.try_get(number).expect("an order is kept while it has a destination")
    }

    pub fn destinations(&self, number: usize) -> &[usize] {
        self.entries[number].as_ref().map_or(&[], |entry| &entry.destinations)
    }

    fn entry_mut(&mut self, number: usize) -> &mut Entry {
        self.entries[number].as_mut().expect("an order is kept while it has a destination")
    }

    fn forget_signature(&mut self, number: usize) {
        if self.find(self.get(number)) == Some(number) {
            self.by_signature.remove(&self.get(number).signature());
        }
    }

    pub(super) fn add_destination(&mut self, number: usize, destination: usize) {
        self.entry_mut(number).destinations.push(destination);
    }

    pub(super) fn remove_destination(&mut self, number: usize, destination: usize) {
        self.entry_mut(number).destinations.retain(|&other| other != destination);
        if self.destinations(number).is_empty() {
            self.forget_signature(number);
            self.entries[number] = None;
            self.free.push(number);
        }
    }
}
