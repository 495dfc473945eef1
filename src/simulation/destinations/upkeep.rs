//! The work of keeping the destinations' fields current.
//!
//! All of it is budgeted in visits to field tiles, so it is spread over ticks in the same way on
//! every machine.

use super::traffic::Traffic;
use super::{Destinations, census, field_cache};
use crate::crowd::Crowd;
use crate::map::{Map, Share};
use crate::nav::Destination;

/// Visits in one tick for new orders: a few milliseconds, and about half a field of 1024² cells.
pub(super) const VISITS_PER_TICK: usize = 1024;
/// Seconds between samples of the traffic.
const SAMPLE_EVERY: f32 = 0.5;

impl Destinations {
    /// Does one tick's share of the planning.
    pub fn advance(&mut self, map: &Map, crowd: &Crowd) {
        for place in self.places.iter_mut().flatten() {
            place.unrest = place.unrest.saturating_sub(1);
        }
        self.watch_segments(map, crowd);
        self.atlas.place_landmarks(map);
        self.build_new_fields(map, VISITS_PER_TICK);
        self.chase(map);
        self.reroute(map, crowd.starts_bar());
    }

    /// The units have read their fields.
    pub fn forget_rerouting(&mut self) {
        self.places.iter_mut().flatten().for_each(|place| place.is_rerouted = false);
    }

    pub fn finish(&mut self, map: &Map, crowd: &Crowd) {
        // A goal that has moved has to wait for the work on its last place.
        for _ in 0..2 {
            self.watch_segments(map, crowd);
            while !self.unfinished.is_empty() {
                self.build_new_fields(map, 16 * VISITS_PER_TICK);
                self.trim_memory(crowd);
            }
        }
        self.finish_chases(map);
    }

    /// Keeps fields within their budget. That changes no result, so it may be done at any time.
    pub fn trim_memory(&mut self, crowd: &Crowd) {
        field_cache::trim(&mut self.places, self.rebuilds.fields(), crowd, self.memory_budget);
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
        for (place, account) in self.places.iter_mut().zip(&mut self.accounts) {
            if account.has_moved
                && !account.is_queued
                && place.as_mut().is_some_and(Destination::move_segments)
            {
                account.has_moved = false;
            }
        }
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

    /// Takes this tick's share of a sample of where the crowd is held up.
    pub fn watch_traffic(&mut self, map: &Map, crowd: &Crowd, ticks: u64, tick: f32) {
        let turns = ((SAMPLE_EVERY / tick) as u64).max(1);
        let (turn, is_last) = (ticks % turns, (ticks + 1).is_multiple_of(turns));
        if self.walking > 0 && is_last && self.traffic.is_none() && crowd.is_held_up() {
            self.traffic = Some(Traffic::new(map, crowd.mean_radius()));
        }
        let Some(traffic) = self.traffic.as_mut().filter(|_| self.walking > 0) else { return };
        if crowd.is_worth_sharing() {
            traffic.sample(map, crowd, Share { turn: turn as usize, turns: turns as usize });
        } else if is_last {
            traffic.sample(map, crowd, Share { turn: 0, turns: 1 });
        }
    }

    fn build_new_fields(&mut self, map: &Map, mut visits: usize) {
        while let Some(&index) = self.unfinished.front() {
            let account = &mut self.accounts[index];
            if let Some(destination) = &mut self.places[index] {
                let traffic = self.traffic.as_ref().map(|traffic| &traffic.map);
                let (before, is_ready) = (visits, destination.is_ready);
                let outcome = destination.advance(
                    map,
                    traffic,
                    self.atlas.get(account.key.size_class),
                    &mut visits,
                );
                if !is_ready {
                    account.visits_for_a_field += before - visits;
                }
                // A field round the jams that is under way covers the old tiles.
                if outcome == Some(true) || destination.is_moving_on() {
                    self.rebuilds.drop_for(index);
                }
                let Some(is_replaced) = outcome else { return };
                if std::mem::take(&mut account.is_being_repaired) || is_replaced {
                    destination.reroute();
                }
                self.update_gathering(index, map);
            }
            self.accounts[index].is_queued = false;
            self.unfinished.pop_front();
        }
    }
}
