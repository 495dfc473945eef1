//! The work of keeping the destinations' fields current.
//!
//! All of it is budgeted in visits to field tiles, so it is spread over ticks in the same way on
//! every machine.

use super::traffic::Traffic;
use super::{Destinations, census, field_cache};
use crate::crowd::Crowd;
use crate::map::Map;

/// Visits in one tick for new orders: a few milliseconds, and about half a field of 1024² cells.
const VISITS_PER_TICK: usize = 1024;
/// Routing round jams gets one visit a tick for this many walking units, and a few for any crowd.
/// That keeps it to about a tenth of the tick.
const UNITS_PER_VISIT: usize = 2000;
const FEWEST_VISITS: usize = 6;
/// Seconds between samples of the traffic.
const SAMPLE_EVERY: f32 = 0.5;

impl Destinations {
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
                    destination.reroute();
                    self.rerouted.push(index);
                }
                self.update_gathering(index, map);
            }
            self.accounts[index].is_queued = false;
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
            destination.reroute();
            self.update_gathering(self.turn, map);
            self.rerouted.push(self.turn);
        }
    }
}
