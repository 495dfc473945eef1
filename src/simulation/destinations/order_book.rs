//! The orders that units are carrying out. Equal orders are one, however often they were given.

use std::collections::HashMap;

use crate::nav::{Navigation, OnArrival};
use crate::simulation::Goal;

/// A goal in a form that can be hashed.
type GoalBits = (Vec<[u32; 4]>, OnArrival, Navigation);

fn bits_of(goal: &Goal) -> GoalBits {
    let areas = goal
        .areas
        .iter()
        .map(|area| [area.min.x, area.min.y, area.max.x, area.max.y].map(f32::to_bits));
    (areas.collect(), goal.on_arrival, goal.navigation)
}

#[derive(Clone, Debug)]
pub(crate) struct Order {
    /// Measured in cells.
    pub goal: Goal,
    /// One for each size of body, and for each place that stands in for the goal.
    pub destinations: Vec<usize>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct OrderBook {
    orders: Vec<Option<Order>>,
    by_goal: HashMap<GoalBits, usize>,
    free: Vec<usize>,
}

impl OrderBook {
    /// The order lasts until the last destination that is added to it goes.
    pub fn find_or_add(&mut self, goal: Goal) -> usize {
        *self.by_goal.entry(bits_of(&goal)).or_insert_with(|| {
            let number = self.free.pop().unwrap_or_else(|| {
                self.orders.push(None);
                self.orders.len() - 1
            });
            self.orders[number] = Some(Order { goal, destinations: Vec::new() });
            number
        })
    }

    pub fn get(&self, number: usize) -> &Order {
        self.orders[number].as_ref().expect("an order is kept while it has a destination")
    }

    fn get_mut(&mut self, number: usize) -> &mut Order {
        self.orders[number].as_mut().expect("an order is kept while it has a destination")
    }

    pub fn add_destination(&mut self, number: usize, destination: usize) {
        self.get_mut(number).destinations.push(destination);
    }

    pub fn remove_destination(&mut self, number: usize, destination: usize) {
        self.get_mut(number).destinations.retain(|&other| other != destination);
        if let Some(order) = self.orders[number].take_if(|order| order.destinations.is_empty()) {
            self.by_goal.remove(&bits_of(&order.goal));
            self.free.push(number);
        }
    }
}
