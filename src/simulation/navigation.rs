//! The destinations that units are bound for. Units with the same goal and size share one.

use std::collections::{HashMap, VecDeque};

use crate::map::Map;
use crate::nav::{Destination, OnArrival};

/// Visits to field tiles in one tick: a few milliseconds, and a whole field of 512² open cells.
const VISITS_PER_TICK: usize = 1024;

/// What makes two destinations the same: the goal's bits, what is done there, and the size class.
pub(super) type Key = ([u32; 4], OnArrival, u16);

#[derive(Clone, Debug, Default)]
pub(super) struct Navigation {
    destinations: Vec<Option<Destination>>,
    /// For each destination, its key and how many units are bound to it.
    members: Vec<(Key, usize)>,
    by_key: HashMap<Key, usize>,
    free: Vec<usize>,
    /// The destinations that have work left, oldest first.
    unfinished: VecDeque<usize>,
}

impl Navigation {
    pub fn destinations(&self) -> &[Option<Destination>] {
        &self.destinations
    }

    pub fn get(&self, index: usize) -> &Destination {
        self.destinations[index].as_ref().expect("a unit's destination is kept")
    }

    /// The destination with this key. It lasts until the last unit to join it leaves.
    pub fn find_or_add(&mut self, key: Key, make: impl FnOnce() -> Destination) -> usize {
        let index = *self.by_key.entry(key).or_insert_with(|| {
            let index = self.free.pop().unwrap_or_else(|| {
                self.destinations.push(None);
                self.members.push((key, 0));
                self.members.len() - 1
            });
            (self.destinations[index], self.members[index]) = (Some(make()), (key, 0));
            index
        });
        self.unfinished.push_back(index);
        index
    }

    /// `radius` is in cells.
    pub fn join(&mut self, index: usize, radius: f32) {
        self.members[index].1 += 1;
        self.destinations[index].as_mut().expect("it was just found").count_body(radius, true);
    }

    pub fn leave(&mut self, index: usize, radius: f32) {
        let (key, members) = &mut self.members[index];
        *members -= 1;
        if *members == 0 {
            self.by_key.remove(key);
            self.destinations[index] = None;
            self.free.push(index);
        } else if let Some(destination) = &mut self.destinations[index] {
            destination.count_body(radius, false);
        }
    }

    /// Does one tick's share of the planning.
    pub fn advance(&mut self, map: &Map) {
        self.work(map, VISITS_PER_TICK);
    }

    pub fn finish(&mut self, map: &Map) {
        self.work(map, usize::MAX);
    }

    fn work(&mut self, map: &Map, mut visits: usize) {
        while let Some(&index) = self.unfinished.front() {
            if let Some(destination) = &mut self.destinations[index] {
                visits = destination.field.run(map, visits, i64::MAX);
                if !destination.field.is_complete() {
                    return;
                }
                destination.is_ready = true;
                destination.update_gathering(map);
            }
            self.unfinished.pop_front();
        }
    }
}
