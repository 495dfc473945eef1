//! The units, and the phases that move them.
//!
//! Each phase reads the columns that earlier ones wrote and writes its own, a chunk to a job. So no
//! result depends on which thread ran first.

mod arrival;
mod bins;
mod column;
mod contacts;
mod extremes;
pub(crate) mod fixed;
mod gait;
mod heading;
mod sidestep;
mod sort;
mod steering;
mod units;
mod walker;
mod walls;

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};
use glam::{IVec2, Vec2};
use rayon::prelude::*;

use crate::map::{CellRect, Map};
use crate::nav::{Destination, Itinerary};
use crate::simd::{LANES, SimdLevel, set_bits};
use arrival::{Outcome, Progress, Tally};
use bins::{Bins, Neighbourhood, Sweep};
use column::{CHUNK, FEWEST_UNITS_TO_SHARE, FIRST, floats, for_each_chunk, ints};
use contacts::{Bodies, ContactList};
use extremes::Extremes;
use gait::Gait;
use heading::{Guide, Headings};
use sort::Sorter;
use steering::{Plans, Surroundings};
pub(crate) use units::{Body, BoundMember, RouteNews};
use units::{GONE, RESTING, Scratch, Units};
use walls::Walls;

#[derive(Clone, Debug)]
pub(crate) struct Crowd {
    simd: Level,
    gait: Gait,
    /// The map's size in quanta.
    world: IVec2,
    units: Units,
    /// How many units, from the first, are in the order of their keys.
    sorted: usize,
    /// Some unit has been put far from where it was sorted.
    is_shuffled: bool,
    bins: Bins,
    extremes: Extremes,
    /// For each packet, as of the last sort.
    neighbourhoods: Vec<Neighbourhood>,
    /// The tick's place in the [`Gait::bar`].
    beat: u32,
    sorter: Sorter,
    scratch: Scratch,
    contacts: Vec<ContactList>,
    tallies: Vec<Tally>,
}

/// The phases of a tick.
impl Crowd {
    pub fn sort_into_bins(&mut self) {
        let has_newcomers = std::mem::take(&mut self.is_shuffled) || self.sorted < self.units.count;
        if has_newcomers || self.beat.is_multiple_of(self.extremes.ticks_a_sort_lasts()) {
            self.sort();
            self.find_neighbourhoods();
        }
    }

    fn sort(&mut self) {
        let bins = Bins::new(self.world, self.extremes.sight());
        if std::mem::replace(&mut self.bins, bins) != bins {
            self.sorted = 0;
        }
        let Self { units, scratch, .. } = self;
        // The last tick's scratch is spent, so it lends its columns.
        let keys = &mut scratch.notices;
        keys.resize(units.count);
        for_each_chunk(keys.chunks(), |first, keys| {
            dispatch!(self.simd, simd => for (packet, keys) in (first..).step_by(LANES).zip(keys.chunks_mut(LANES)) {
                let is_gone = ints(simd, &units.slot, packet).simd_lt(0);
                let key = bins.keys(units.position.points(simd, packet));
                is_gone.select(GONE.simd_into(simd), key).store_slice(keys);
            });
        });
        let old_keys = &units.key[FIRST..FIRST + self.sorted];
        let order = self.sorter.sort(bins, old_keys, &keys[FIRST..FIRST + units.count]);

        units.key.gather(keys, order);
        units.key[..FIRST].fill(i32::MIN);
        let (ints, floats) = units.columns();
        ints.into_iter().for_each(|column| column.permute(order, keys));
        floats.into_iter().for_each(|column| column.permute(order, &mut scratch.heading.x));
        (units.count, self.sorted) = (order.len(), order.len());

        scratch.resize(units.count);
        self.contacts.resize_with(units.count.div_ceil(CHUNK), ContactList::default);
        self.tallies.resize_with(units.count.div_ceil(CHUNK), Tally::default);
    }

    fn find_neighbourhoods(&mut self) {
        let Units { key, count, .. } = &self.units;
        self.neighbourhoods.resize(count.div_ceil(LANES), Neighbourhood::default());
        for_each_chunk(self.neighbourhoods.par_chunks_mut(CHUNK / LANES), |first, out| {
            dispatch!(self.simd, simd => {
                let mut sweep = Sweep::from(first, self.bins, key, *count);
                for (packet, out) in (first..).step_by(LANES).zip(out) {
                    *out = sweep.neighbours(simd, packet);
                }
            });
        });
    }

    pub fn find_headings(
        &mut self,
        map: &Map,
        destinations: &[Option<Destination>],
        itineraries: &[Option<Box<Itinerary>>],
    ) {
        let guide = Guide { gait: self.gait, map, destinations, itineraries, units: &self.units };
        let Scratch { heading, rank, notices, .. } = &mut self.scratch;
        let chunks = (heading.chunks(), rank.chunks(), notices.chunks());
        for_each_chunk(chunks, |first, (heading, rank, notices)| {
            let out = Headings { heading, rank, notices };
            dispatch!(self.simd, simd => guide.find_headings(simd, first, out));
        });
    }

    pub fn steer(&mut self) {
        let Self { units, scratch, contacts, .. } = self;
        let chunks = (units.sidestep.chunks(), scratch.planned.chunks(), contacts.par_iter_mut());
        for_each_chunk(chunks, |first, (sidestep, step, contacts)| {
            dispatch!(self.simd, simd => {
                let len = units.key.len();
                let surroundings = Surroundings {
                    gait: self.gait,
                    beat: self.beat,
                    beats: self.gait.bar(),
                    bins: self.bins,
                    neighbourhoods: &self.neighbourhoods,
                    key: &units.key,
                    position: units.position.view(len),
                    velocity: units.velocity.view(len),
                    radius: &units.radius[..len],
                    rank: &scratch.rank[..len],
                    speed: &units.speed[..len],
                    heading: scratch.heading.view(len),
                    notices: &scratch.notices[..len],
                };
                surroundings.steer(simd, first, Plans { sidestep, step, contacts });
            });
        });
    }

    pub fn resolve_contacts(&mut self, map: &Map) {
        let Self { units, contacts, .. } = self;
        let Scratch { heading, rank, notices, planned } = &mut self.scratch;
        let chunks = (units.velocity.chunks(), notices.chunks(), contacts.par_iter());
        for_each_chunk(chunks, |first, (out, notices, list)| {
            dispatch!(self.simd, simd => {
                let len = units.key.len();
                let bodies = Bodies {
                    walls: Walls(map.walkable()),
                    position: units.position.view(len),
                    heading: heading.view(len),
                    step: planned.view(len),
                    radius: &units.radius[..len],
                    rank: &rank[..len],
                    speed: &units.speed[..len],
                };
                bodies.resolve(simd, first, list, out, notices);
            });
        });
    }

    /// Moves the units, and lists the indices of those who have arrived.
    pub fn advance(&mut self, arrivals: &mut Vec<usize>) {
        let Self { units, scratch, tallies, .. } = self;
        let outcome = Outcome {
            gait: self.gait,
            velocity: units.velocity.view(units.key.len()),
            radius: &units.radius,
            speed: &units.speed,
            rank: &scratch.rank,
            notices: &scratch.notices,
        };
        let (best_cost, idle) = (units.best_cost.chunks(), units.idle.chunks());
        let chunks = (units.position.chunks(), best_cost, idle, tallies.par_iter_mut());
        for_each_chunk(chunks, |first, (position, best_cost, idle, tally)| {
            let out = Progress { position, best_cost, idle, tally };
            dispatch!(self.simd, simd => outcome.apply(simd, first, out));
        });
        self.beat = (self.beat + 1) % self.gait.bar();
        arrivals.clear();
        arrivals.extend(tallies.iter().flat_map(|tally| &tally.arrivals).map(|&i| i as usize));
    }
}

/// Units by index. An index holds until the next sort.
impl Crowd {
    pub fn new(map: &Map, tick: f32, simd: SimdLevel) -> Self {
        let world = IVec2::new(map.width() as i32, map.height() as i32) * fixed::CELL;

        Self {
            simd: simd.0,
            gait: Gait { tick },
            world,
            units: Units::new(),
            sorted: 0,
            is_shuffled: false,
            bins: Bins::new(world, Extremes::default().sight()),
            extremes: Extremes::default(),
            neighbourhoods: Vec::new(),
            beat: 0,
            sorter: Sorter::default(),
            scratch: Scratch::new(),
            contacts: Vec::new(),
            tallies: Vec::new(),
        }
    }

    /// Whether a tick gains from running inside the thread pool.
    pub fn is_worth_sharing(&self) -> bool {
        self.units.count > FEWEST_UNITS_TO_SHARE
    }

    /// Adds resting units, each with its slot, and returns their indices.
    pub fn add(&mut self, bodies: impl ExactSizeIterator<Item = (u32, Body)>) -> Range<usize> {
        let first = self.units.extend(bodies);
        let Units { radius, speed, count, .. } = &self.units;
        dispatch!(self.simd, simd => for packet in (first..FIRST + count).step_by(LANES) {
            self.extremes.include(self.gait, floats(simd, radius, packet), floats(simd, speed, packet));
        });
        first..FIRST + count
    }

    /// Every unit's index and slot.
    pub fn members(&self) -> impl Iterator<Item = (usize, u32)> {
        let slots = &self.units.slot[FIRST..FIRST + self.units.count];
        (FIRST..).zip(slots).filter_map(|(index, &slot)| Some((index, slot.try_into().ok()?)))
    }

    /// Every unit that has a destination, whether it still walks or not.
    pub fn bound_members(&self) -> impl Iterator<Item = BoundMember> {
        let Units { speed, best_cost, idle, .. } = &self.units;
        self.members().filter_map(|(index, _)| {
            Some(BoundMember {
                destination: self.destination(index)?,
                cell: fixed::cell_of(self.units.position_of(index)),
                step: speed[index] / fixed::QUANTA_PER_CELL,
                best_cost: if idle[index] == RESTING { 0.0 } else { best_cost[index] },
                is_getting_on: idle[index] <= 4 && best_cost[index].is_finite(),
            })
        })
    }

    /// The indices of the units whose centres are in `area`.
    pub fn members_in(&self, area: CellRect) -> Vec<usize> {
        let mut found = Vec::new();
        dispatch!(self.simd, simd => for packet in (FIRST..FIRST + self.units.count).step_by(LANES) {
            let position = self.units.position.points(simd, packet);
            let (x, y) = (position.x >> fixed::CELL_BITS as u32, position.y >> fixed::CELL_BITS as u32);
            let is_inside = x.simd_ge(area.min.x) & x.simd_le(area.max.x) & y.simd_ge(area.min.y) & y.simd_le(area.max.y);
            found.extend(set_bits(is_inside.to_bitmask()).map(|lane| packet + lane as usize));
        });
        found
    }

    pub fn slot(&self, index: usize) -> u32 {
        self.units.slot[index] as u32
    }

    pub fn body(&self, index: usize) -> Body {
        let units = &self.units;
        Body {
            position: units.position_of(index),
            radius: units.radius[index],
            speed: units.speed[index],
        }
    }

    pub fn velocity(&self, index: usize) -> Vec2 {
        self.units.velocity_of(index)
    }

    /// The destination that the unit was last sent to.
    pub fn destination(&self, index: usize) -> Option<usize> {
        self.units.destination[index].try_into().ok()
    }

    pub fn send(&mut self, index: usize, destination: usize) {
        self.units.destination[index] = destination as i32;
        (self.units.idle[index], self.units.best_cost[index]) = (0, f32::INFINITY);
    }

    /// The unit's costs to its goal no longer compare with earlier ones.
    pub fn forget_progress(&mut self, index: usize) {
        self.units.best_cost[index] = -1.0;
    }

    /// What has happened in this tick to those who have routes of their own, by slot.
    pub fn route_news(&self) -> impl Iterator<Item = (u32, RouteNews)> {
        let indices = self.tallies.iter().flat_map(|tally| &tally.route_news);
        indices.map(|&index| {
            (self.slot(index as usize), RouteNews::from(self.scratch.notices[index as usize]))
        })
    }

    /// Puts a unit somewhere else, standing.
    pub fn place(&mut self, index: usize, position: IVec2) {
        let Units { position: at, velocity, .. } = &mut self.units;
        (at.x[index], at.y[index]) = position.into();
        (velocity.x[index], velocity.y[index]) = (0.0, 0.0);
        self.is_shuffled = true;
    }

    /// Brings a unit to rest, and says whether it was walking.
    pub fn rest(&mut self, index: usize) -> bool {
        std::mem::replace(&mut self.units.idle[index], RESTING) != RESTING
    }

    pub fn remove(&mut self, index: usize) {
        self.units.vacate(index);
    }

    /// The seconds for which no walking unit has come nearer to its goal.
    pub fn seconds_without_progress(&self) -> f32 {
        let least = self.tallies.iter().map(|tally| tally.least_idle).min();
        least.filter(|&ticks| ticks != RESTING as u32).unwrap_or(0) as f32 * self.gait.tick
    }

    /// Whether some unit has been stuck for a moment.
    pub fn is_held_up(&self) -> bool {
        let moment = self.gait.ticks(0.4).max(2.0) as i32;
        self.units.idle.iter().fold(false, |any, &idle| any | (idle >= moment))
    }

    /// In cells.
    pub fn mean_radius(&self) -> f32 {
        let sum: f64 = self.units.radius.iter().map(|&radius| f64::from(radius)).sum();
        (sum / self.units.count as f64) as f32 / fixed::QUANTA_PER_CELL
    }

    /// Calls `visit` with each body that made clearly less than its full speed along its heading in
    /// this tick, and with the share that it lost. A resting body loses `resting_delay`.
    #[inline]
    pub fn for_each_delayed(&self, resting_delay: f32, mut visit: impl FnMut(Body, f32)) {
        let Self { units, scratch, .. } = self;
        dispatch!(self.simd, simd => for packet in (FIRST..FIRST + units.count).step_by(LANES) {
            let (heading, speed) = (scratch.heading.load(simd, packet), floats(simd, &units.speed, packet));
            let made = units.velocity.load(simd, packet).dot(heading) / speed.max(1.0);
            let is_resting = ints(simd, &units.idle, packet).simd_eq(RESTING);
            let lost = (heading.length_squared() - made).min(1.0);
            let delay = is_resting.select(resting_delay.simd_into(simd), lost);
            for lane in set_bits((delay.simd_gt(0.1) & speed.simd_gt(0.0)).to_bitmask()) {
                visit(self.body(packet + lane as usize), delay[lane as usize]);
            }
        });
    }

    /// Feeds all of the units' lasting state to `mix`.
    pub fn hash(&self, mut mix: impl FnMut(u32)) {
        let Units { position, velocity, sidestep, radius, speed, best_cost, .. } = &self.units;
        let Units { slot, destination, idle, .. } = &self.units;
        for (index, _) in self.members() {
            for column in [&position.x, &position.y, slot, destination, idle] {
                mix(column[index] as u32);
            }
            for column in [&velocity.x, &velocity.y, sidestep, radius, speed, best_cost] {
                mix((column[index] + 0.0).to_bits());
            }
        }
    }
}
