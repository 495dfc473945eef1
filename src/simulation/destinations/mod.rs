//! The destinations that units are bound for. Units with the same goal and size share one.

mod atlas;
mod census;
mod field_cache;
mod traffic;
mod upkeep;

use std::collections::{HashMap, VecDeque};

use super::types::{Goal, Settings};
use crate::map::{CellRect, Map, Rect};
use crate::nav::field::FlowField;
use crate::nav::sector::Sectors;
use crate::nav::{Destination, Navigation, OnArrival};
use atlas::Atlas;
use traffic::Traffic;

/// A goal, measured in cells, in a form that can be hashed.
pub(super) type GoalBits = ([u32; 4], OnArrival, Navigation);

pub(super) fn bits_of(Goal { area, on_arrival, navigation }: Goal) -> GoalBits {
    ([area.min.x, area.min.y, area.max.x, area.max.y].map(f32::to_bits), on_arrival, navigation)
}

/// What makes two destinations the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub ordered: GoalBits,
    /// The place that stands in for that goal, if the goal itself cannot be reached.
    pub stand_in: Option<GoalBits>,
    pub size_class: u16,
}

#[derive(Clone, Debug)]
struct Account {
    key: Key,
    /// The units that are bound to the destination, and those of them that still walk.
    members: usize,
    walking: usize,
    /// The version of the traffic that its newest field was started on.
    traffic_version: u64,
    /// The map has changed under its field.
    is_being_repaired: bool,
    is_queued: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Destinations {
    pub atlas: Atlas,
    /// Ticks until the crowd is next counted for segmented fields.
    census_in: u32,
    memory_budget: usize,
    places: Vec<Option<Destination>>,
    accounts: Vec<Account>,
    by_key: HashMap<Key, usize>,
    free: Vec<usize>,
    /// The destinations that have work left, oldest first.
    unfinished: VecDeque<usize>,
    walking: usize,

    /// Made when a crowd is first held up.
    traffic: Option<Traffic>,
    /// The destination whose turn it is to be routed round jams, and its next field.
    turn: usize,
    rerouting: Option<FlowField>,
    /// The destinations whose fields changed in this tick.
    rerouted: Vec<usize>,
}

impl Destinations {
    pub fn new(map: &Map, settings: &Settings) -> Self {
        Self {
            atlas: Atlas::new(map, settings),
            census_in: 0,
            memory_budget: settings.field_memory,
            places: Vec::new(),
            accounts: Vec::new(),
            by_key: HashMap::new(),
            free: Vec::new(),
            unfinished: VecDeque::new(),
            walking: 0,
            traffic: None,
            turn: 0,
            rerouting: None,
            rerouted: Vec::new(),
        }
    }

    pub fn all(&self) -> &[Option<Destination>] {
        &self.places
    }

    pub fn get(&self, index: usize) -> &Destination {
        self.places[index].as_ref().expect("a unit's destination is kept")
    }

    /// The map with the cost of jams on it, once there has been one.
    pub fn traffic(&self) -> Option<&Map> {
        self.traffic.as_ref().map(|traffic| &traffic.map)
    }

    pub fn walking(&self) -> usize {
        self.walking
    }

    /// The destination with this key. It lasts until the last unit to join it leaves.
    pub fn find_or_add(
        &mut self,
        key: Key,
        make: impl FnOnce(Option<&Sectors>) -> Destination,
    ) -> usize {
        let index = *self.by_key.entry(key).or_insert_with(|| {
            let account = Account {
                key,
                members: 0,
                walking: 0,
                traffic_version: 0,
                is_being_repaired: false,
                is_queued: false,
            };
            let index = self.free.pop().unwrap_or_else(|| {
                self.places.push(None);
                self.accounts.push(account.clone());
                self.accounts.len() - 1
            });
            (self.places[index], self.accounts[index]) =
                (Some(make(self.atlas.get(key.size_class))), account);
            index
        });
        self.enqueue(index);
        self.census_in = 0;
        index
    }

    fn enqueue(&mut self, index: usize) {
        if !std::mem::replace(&mut self.accounts[index].is_queued, true) {
            self.unfinished.push_back(index);
        }
    }

    /// The goal that the destination's units were given.
    pub fn order(&self, index: usize) -> Goal {
        let (bits, on_arrival, navigation) = self.accounts[index].key.ordered;
        let [x0, y0, x1, y1] = bits.map(f32::from_bits);
        Goal { area: Rect::new(x0, y0, x1, y1), on_arrival, navigation }
    }

    /// The cells of `area` have been given `cost`. Units follow the old fields while those are repaired.
    pub fn note_edit(&mut self, map: &Map, area: CellRect, cost: u8) {
        self.traffic.iter_mut().for_each(|traffic| traffic.fill(area, cost));
        self.rerouting
            .iter_mut()
            .for_each(|field| field.note_edit(map, area).expect("the map keeps its size"));
        for index in 0..self.places.len() {
            if self.places[index].as_mut().is_some_and(|place| place.note_edit(map, area)) {
                self.accounts[index].is_being_repaired = true;
                self.enqueue(index);
            }
        }
    }

    /// Whether an edit that joins and parts nothing can still change where some unit should go.
    pub fn may_move_a_goal(&self, area: CellRect) -> bool {
        let mut places = self
            .places
            .iter()
            .zip(&self.accounts)
            .filter_map(|(place, account)| Some((place.as_ref()?, account)));
        places.any(|(place, account)| {
            account.key.stand_in.is_some()
                || area.grown(place.radius as i32 + 1).intersection(place.cells).is_some()
        })
    }

    pub fn memory(&self) -> usize {
        field_cache::held_by(&self.places) + self.rerouting.as_ref().map_or(0, FlowField::memory)
    }

    /// Binds a walking unit to a destination. `radius` is in cells.
    pub fn join(&mut self, index: usize, radius: f32) {
        self.accounts[index].members += 1;
        self.accounts[index].walking += 1;
        self.walking += 1;
        self.places[index].as_mut().expect("it was just found").count_body(radius, true);
    }

    pub fn stop_walking(&mut self, index: usize) {
        self.accounts[index].walking -= 1;
        self.walking -= 1;
    }

    /// Unbinds a unit that no longer counts as walking there.
    pub fn leave(&mut self, index: usize, radius: f32) {
        let account = &mut self.accounts[index];
        account.members -= 1;
        if account.members == 0 {
            self.by_key.remove(&account.key);
            self.places[index] = None;
            self.free.push(index);
            self.rerouting.take_if(|_| self.turn == index);
        } else if let Some(destination) = &mut self.places[index] {
            destination.count_body(radius, false);
        }
    }
}
