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
/// The field of a moving goal is built over this many ticks, so that none of them stands out.
const TICKS_FOR_A_CHASE: usize = 4;
const FEWEST_VISITS_FOR_A_CHASE: usize = 192;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Rebuild {
    pub destination: usize,
    pub field: FlowField,
    visits: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Rebuilds {
    pub chase: Option<Rebuild>,
    pub detour: Option<Rebuild>,
    /// The destinations whose turns it last was.
    turns: [usize; 2],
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
        // A field that was finished in the last tick comes into use in this one, whose work is then
        // to turn its costs into directions.
        if let Some(chase) = self.rebuilds.chase.take_if(|chase| chase.field.is_complete()) {
            return self.take_over(chase, map);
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
        let Some(next) = self.next_after(self.rebuilds.turns[0], has_moved) else { return false };
        (self.rebuilds.turns[0], self.accounts[next].has_moved) = (next, false);
        self.rebuilds.drop_for(next);
        self.rebuilds.chase = Some(self.start_rebuild(next, map));
        true
    }

    /// Gives the destinations new fields over the traffic, one after another.
    pub(super) fn reroute(&mut self, map: &Map) {
        let Some(version) = self.traffic.as_ref().map(|traffic| traffic.version) else { return };
        if self.rebuilds.detour.is_none() {
            let is_outdated = |index: usize| {
                let (account, place) = (&self.accounts[index], self.places[index].as_ref());
                account.traffic_version != version
                    && account.walking > 0
                    && self.is_settled(index)
                    && place.is_some_and(|place| place.ready_field().is_some() && !place.flees())
            };
            let Some(next) = self.next_after(self.rebuilds.turns[1], is_outdated) else { return };
            self.rebuilds.turns[1] = next;
            self.rebuilds.detour = Some(self.start_rebuild(next, map));
        }
        let mut detour = self.rebuilds.detour.take().expect("it was just started");
        detour.work(self.traffic(), map, &mut (FEWEST_VISITS + self.walking / UNITS_PER_VISIT));
        if detour.field.is_complete() {
            self.take_over(detour, map);
        } else {
            self.rebuilds.detour = Some(detour);
        }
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
        Rebuild { destination, field, visits: 0 }
    }

    fn take_over(&mut self, Rebuild { destination, field, visits }: Rebuild, map: &Map) {
        let place = self.places[destination].as_mut().expect("leaving drops the rebuild");
        place.field = Some(Box::new(field));
        place.reroute();
        self.accounts[destination].visits_for_a_field = visits;
        self.update_gathering(destination, map);
    }
}

impl Rebuild {
    fn work(&mut self, traffic: Option<&Map>, ground: &Map, budget: &mut usize) {
        let map = traffic.filter(|traffic| self.field.suits(traffic)).unwrap_or(ground);
        let left = self.field.run(map, *budget, i64::MAX);
        self.visits += std::mem::replace(budget, left) - left;
    }
}
