//! Fields that are built again while their units follow the old ones: because the goal has moved,
//! or to lead round the latest jams.

use serde::{Deserialize, Serialize};

use super::Destinations;
use super::upkeep::VISITS_PER_TICK;
use crate::map::Map;
use crate::nav::field::FlowField;

/// Routing round jams gets one visit a tick for this many walking units, and a few for any crowd.
/// That keeps it to about a tenth of the tick.
const UNITS_PER_VISIT: usize = 2000;
const FEWEST_VISITS: usize = 6;
/// The field of a moving goal is built over some ticks, and its costs are turned into directions
/// over some more, so that none of them stands out.
const TICKS_FOR_A_CHASE: usize = 3;
const TICKS_FOR_DIRECTIONS: usize = 2;
/// A field round the jams gets one tick for its directions to this many that it took to build.
const BUILDING_TICKS_TO_ONE: usize = 8;
const FEWEST_VISITS_FOR_A_CHASE: usize = 192;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Rebuild {
    pub destination: usize,
    pub field: FlowField,
    visits: usize,
    /// The ticks that have gone into its directions.
    ticks_complete: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Rebuilds {
    pub chase: Option<Rebuild>,
    pub detour: Option<Rebuild>,
    /// The destinations whose turns it last was.
    last_chased: usize,
    last_rerouted: usize,
}

impl Rebuilds {
    pub fn fields(&mut self) -> impl Iterator<Item = &mut FlowField> {
        self.chase.iter_mut().chain(&mut self.detour).map(|rebuild| &mut rebuild.field)
    }

    pub fn memory(&self) -> usize {
        self.chase.iter().chain(&self.detour).map(|rebuild| rebuild.field.memory()).sum()
    }

    pub fn is_chasing(&self, destination: usize) -> bool {
        self.chase.as_ref().is_some_and(|chase| chase.destination == destination)
    }

    pub fn drop_for(&mut self, destination: usize) {
        for rebuild in [&mut self.chase, &mut self.detour] {
            rebuild.take_if(|rebuild| rebuild.destination == destination);
        }
    }
}

impl Destinations {
    /// One tick's share of the work for goals that have moved.
    pub(super) fn chase(&mut self, map: &Map) {
        if let Some(chase) = self.rebuilds.chase.take_if(|chase| chase.field.is_complete()) {
            self.rebuilds.chase = self.prepare(chase, TICKS_FOR_DIRECTIONS, map);
            return;
        }
        let mut left = None;
        while self.rebuilds.chase.is_some() || self.start_chase(map) {
            let chase = self.rebuilds.chase.as_mut().expect("it was just started");
            let last_time = self.accounts[chase.destination].visits_for_a_field;
            let pace = last_time.div_ceil(TICKS_FOR_A_CHASE) * 11 / 10;
            let budget = left.get_or_insert(pace.clamp(FEWEST_VISITS_FOR_A_CHASE, VISITS_PER_TICK));
            chase.work(self.traffic.as_ref().map(|traffic| &traffic.map), map, budget);
            let is_cheap =
                |chase: &mut Rebuild| chase.field.is_complete() && chase.visits <= *budget;
            let Some(chase) = self.rebuilds.chase.take_if(is_cheap) else { return };
            self.take_over(chase, map);
        }
    }

    pub(super) fn finish_chases(&mut self, map: &Map) {
        while self.rebuilds.chase.is_some() || self.start_chase(map) {
            let mut chase = self.rebuilds.chase.take().expect("it was just started");
            chase.work(self.traffic(), map, &mut (usize::MAX / 2));
            self.take_over(chase, map);
        }
    }

    fn start_chase(&mut self, map: &Map) -> bool {
        let has_moved = |index: usize| {
            self.accounts[index].has_moved
                && self.places[index].as_ref().is_some_and(|place| {
                    place.is_ready
                        && place.segments.as_ref().is_none_or(|segments| segments.is_whole())
                })
        };
        let Some(next) = self.next_after(self.rebuilds.last_chased, has_moved) else {
            return false;
        };
        (self.rebuilds.last_chased, self.accounts[next].has_moved) = (next, false);
        self.rebuilds.drop_for(next);
        self.rebuilds.chase = Some(self.start_rebuild(next, map));
        true
    }

    /// Gives the destinations new fields over the traffic, one after another.
    pub(super) fn reroute(&mut self, map: &Map, may_take_over: bool) {
        let Some(version) = self.traffic.as_ref().map(|traffic| traffic.version) else { return };
        if self.rebuilds.detour.is_none() {
            let is_outdated = |index: usize| {
                let (account, place) = (&self.accounts[index], self.places[index].as_ref());
                account.traffic_version != version
                    && account.walking > 0
                    && self.is_settled(index)
                    && place.is_some_and(|place| place.ready_field().is_some() && !place.flees())
            };
            let Some(next) = self.next_after(self.rebuilds.last_rerouted, is_outdated) else {
                return;
            };
            self.rebuilds.last_rerouted = next;
            self.rebuilds.detour = Some(self.start_rebuild(next, map));
        }
        let mut detour = self.rebuilds.detour.take().expect("it was just started");
        let visits = FEWEST_VISITS + self.walking / UNITS_PER_VISIT;
        detour.work(self.traffic(), map, &mut { visits });
        self.rebuilds.detour = if detour.field.is_complete() {
            let ticks = detour.visits.div_ceil(visits * BUILDING_TICKS_TO_ONE).max(1);
            let is_last = detour.ticks_complete + 1 >= ticks;
            if is_last && !may_take_over { Some(detour) } else { self.prepare(detour, ticks, map) }
        } else {
            Some(detour)
        };
    }

    /// Does the next of so many ticks' work on a whole field's directions. After the last, units follow it.
    fn prepare(&mut self, mut rebuild: Rebuild, ticks: usize, map: &Map) -> Option<Rebuild> {
        if let Some(old) = self.get(rebuild.destination).ready_field() {
            rebuild.field.prepare_like(old, rebuild.ticks_complete.min(ticks - 1), ticks);
        }
        rebuild.ticks_complete += 1;
        if rebuild.ticks_complete < ticks {
            return Some(rebuild);
        }
        self.take_over(rebuild, map);
        None
    }

    /// Whether its field leads to where its goal now is.
    pub fn is_settled(&self, index: usize) -> bool {
        !self.accounts[index].has_moved
            && !self.rebuilds.is_chasing(index)
            && self.places[index]
                .as_ref()
                .is_some_and(|place| place.is_ready && !place.is_moving_on())
    }

    fn next_after(&self, last: usize, is_wanted: impl Fn(usize) -> bool) -> Option<usize> {
        let count = self.accounts.len();
        (1..=count).map(|n| (last + n) % count).find(|&index| is_wanted(index))
    }

    fn start_rebuild(&mut self, destination: usize, map: &Map) -> Rebuild {
        let traffic = self.traffic.as_ref().filter(|_| !self.get(destination).flees());
        let field = self.get(destination).start_field(traffic.map_or(map, |traffic| &traffic.map));
        self.accounts[destination].traffic_version = traffic.map_or(0, |traffic| traffic.version);
        Rebuild { destination, field, visits: 0, ticks_complete: 0 }
    }

    fn take_over(&mut self, Rebuild { destination, field, visits, .. }: Rebuild, map: &Map) {
        let place = self.places[destination].as_mut().expect("leaving drops the rebuild");
        place.field = Some(Box::new(field));
        place.is_outdated = self.accounts[destination].has_moved;
        place.reroute();
        self.accounts[destination].visits_for_a_field = visits;
        self.update_gathering(destination, map);
    }
}

impl Rebuild {
    fn work(&mut self, traffic: Option<&Map>, ground: &Map, budget: &mut usize) {
        let map = self.field.ground_or_traffic(ground, traffic);
        let left = self.field.run(map, *budget, i64::MAX);
        self.visits += std::mem::replace(budget, left) - left;
    }
}
