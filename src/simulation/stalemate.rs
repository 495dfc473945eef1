//! Crowds that push each other to and fro, each gaining what the other loses, and get nowhere.

use serde::{Deserialize, Serialize};

use crate::crowd::Crowd;

/// Seconds between two looks at the crowds, and with no record before it is a stalemate.
const LOOKS_EVERY: f32 = 5.0;
const CALLED_AFTER: f32 = 600.0;
/// A record must be better than the last by this many cells.
const WORTHWHILE: f64 = 2.0;

/// It watches from when it finds a unit blocked until one arrives, or the caller steps in.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Stalemate {
    /// The tick of the last record, while it watches.
    since: Option<u64>,
    /// By destination: the lowest cost of the foremost walker, and of all of them together.
    records: Vec<[f64; 2]>,
    #[serde(skip)]
    standings: Vec<[f64; 2]>,
}

impl Stalemate {
    pub fn dismiss(&mut self) {
        self.since = None;
        self.records.clear();
    }

    pub fn watch(&mut self, crowd: &Crowd, destinations: usize, ticks: u64, tick: f32) {
        let is_due = ticks.is_multiple_of((LOOKS_EVERY / tick) as u64);
        if !is_due || self.since.is_none() && crowd.blocked() == 0 {
            return;
        }
        self.since.get_or_insert(ticks);
        let standings = &mut self.standings;
        standings.clear();
        standings.resize(destinations, [f64::INFINITY, 0.0]);
        for index in crowd.indices().filter(|&index| crowd.is_walking(index)) {
            if let (Some(destination), Some(cost)) = (crowd.destination(index), crowd.cost(index)) {
                let [foremost, all] = &mut standings[destination];
                (*foremost, *all) = (foremost.min(cost.into()), *all + f64::from(cost));
            }
        }
        self.records.resize(destinations, [f64::INFINITY; 2]);
        for (record, &now) in
            self.records.as_flattened_mut().iter_mut().zip(standings.as_flattened())
        {
            if now + WORTHWHILE < *record {
                (*record, self.since) = (now, Some(ticks));
            }
        }
    }

    pub fn is_called(&self, ticks: u64, tick: f32) -> bool {
        self.since.is_some_and(|since| (ticks - since) as f32 * tick >= CALLED_AFTER)
    }
}
