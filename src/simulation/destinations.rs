//! The destinations that units are bound for, and the work of keeping their fields current.
//!
//! Units with the same goal and size share a destination. All work is budgeted in visits to field
//! tiles, so it is spread over ticks in the same way on every machine.

use std::collections::{HashMap, VecDeque};

use super::atlas::Atlas;
use super::traffic::Traffic;
use super::types::{Goal, Settings};
use super::{census, field_cache};
use crate::crowd::Crowd;
use crate::map::{CellRect, Map, Rect};
use crate::nav::field::FlowField;
use crate::nav::sector::Sectors;
use crate::nav::{Destination, Navigation, OnArrival};

/// Visits in one tick for new orders: a few milliseconds, and about half a field of 1024² cells.
const VISITS_PER_TICK: usize = 1024;
/// Routing round jams gets one visit a tick for this many walking units, and a few for any crowd.
/// That keeps it to about a tenth of the tick.
const UNITS_PER_VISIT: usize = 2000;
const FEWEST_VISITS: usize = 2;
/// Seconds between samples of the traffic.
const SAMPLE_EVERY: f32 = 0.5;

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

    /// Does one tick's share of the planning.
    pub fn advance(&mut self, map: &Map, crowd: &Crowd) {
        for index in self.rerouted.drain(..) {
            self.places[index].iter_mut().for_each(|destination| destination.is_rerouted = false);
        }
        self.watch_segments(map, crowd);
        self.atlas.place_landmarks(map);
        self.build_new_fields(map, VISITS_PER_TICK);
        self.reroute(map, FEWEST_VISITS + self.walking / UNITS_PER_VISIT);
    }

    pub fn finish(&mut self, map: &Map, crowd: &Crowd) {
        self.watch_segments(map, crowd);
        while !self.unfinished.is_empty() {
            self.build_new_fields(map, 16 * VISITS_PER_TICK);
            self.trim_memory(crowd);
        }
    }

    /// Keeps fields within their budget. That changes no result, so it may be done at any time.
    pub fn trim_memory(&mut self, crowd: &Crowd) {
        field_cache::trim(&mut self.places, self.rerouting.as_mut(), crowd, self.memory_budget);
    }

    /// Queues the segmented fields that need other tiles, because the map or their units have moved.
    fn watch_segments(&mut self, map: &Map, crowd: &Crowd) {
        self.atlas.update(map, |sectors, changes| {
            let of_that_size = self
                .places
                .iter_mut()
                .zip(&self.accounts)
                .filter(|(_, account)| account.key.size_class == sectors.size_class());
            of_that_size
                .filter_map(|(place, _)| place.as_mut()?.segments.as_mut())
                .for_each(|segments| segments.note_changes(sectors, changes));
        });
        let mut segments =
            self.places.iter().flatten().filter_map(|place| place.segments.as_deref()).peekable();
        if segments.peek().is_none() {
            return;
        }
        self.census_in = self.census_in.saturating_sub(1);
        if self.census_in == 0 || segments.any(|segments| segments.needs_census()) {
            self.census_in = census::take(&mut self.places, crowd);
            for index in 0..self.places.len() {
                let segments =
                    self.places[index].as_ref().and_then(|place| place.segments.as_ref());
                if segments.is_some_and(|segments| segments.has_work()) {
                    self.enqueue(index);
                }
            }
        }
    }

    /// Takes a sample of where the crowd is held up, if one is due after this tick.
    pub fn watch_traffic(&mut self, map: &Map, crowd: &Crowd, ticks: u64, tick: f32) {
        let is_due = (ticks + 1).is_multiple_of(((SAMPLE_EVERY / tick) as u64).max(1));
        if is_due && self.walking > 0 && (self.traffic.is_some() || crowd.is_held_up()) {
            let traffic =
                self.traffic.get_or_insert_with(|| Traffic::new(map, crowd.mean_radius()));
            traffic.sample(map, crowd);
        }
    }

    fn has_walkers_on_field(&self, index: usize) -> bool {
        self.accounts[index].walking > 0
            && self.get(index).ready_field().is_some()
            && !self.get(index).is_moving_on()
    }

    fn build_new_fields(&mut self, map: &Map, mut visits: usize) {
        while let Some(&index) = self.unfinished.front() {
            let account = &mut self.accounts[index];
            if let Some(destination) = &mut self.places[index] {
                let traffic = self.traffic.as_ref().map_or(map, |traffic| &traffic.map);
                let outcome = destination.advance(
                    map,
                    traffic,
                    self.atlas.get(account.key.size_class),
                    &mut visits,
                );
                // A field round the jams that is under way covers the old tiles.
                self.rerouting.take_if(|_| {
                    self.turn == index && (outcome == Some(true) || destination.is_moving_on())
                });
                let Some(is_replaced) = outcome else { return };
                if std::mem::take(&mut account.is_being_repaired) || is_replaced {
                    destination.reroute(map);
                    self.rerouted.push(index);
                }
                destination.update_gathering(map);
            }
            account.is_queued = false;
            self.unfinished.pop_front();
        }
    }

    /// Gives the destinations new fields over the traffic, one after another.
    fn reroute(&mut self, map: &Map, visits: usize) {
        let Some(traffic) = &self.traffic else { return };
        if self.rerouting.is_none() {
            let count = self.accounts.len();
            let is_outdated = |&index: &usize| {
                self.accounts[index].traffic_version != traffic.version
                    && self.has_walkers_on_field(index)
            };
            let Some(next) = (1..=count).map(|n| (self.turn + n) % count).find(is_outdated) else {
                return;
            };
            self.turn = next;
            self.accounts[next].traffic_version = traffic.version;
            self.rerouting = Some(self.get(next).start_field(&traffic.map));
        }
        self.rerouting.iter_mut().for_each(|field| _ = field.run(&traffic.map, visits, i64::MAX));
        if let Some(field) = self.rerouting.take_if(|field| field.is_complete()) {
            let destination = self.places[self.turn].as_mut().expect("leaving drops the field");
            destination.field = Some(Box::new(field));
            destination.reroute(map);
            self.rerouted.push(self.turn);
        }
    }
}
