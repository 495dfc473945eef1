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
mod members;
mod sidestep;
mod sort;
mod steering;
mod units;
mod walker;
mod walls;

use fearless_simd::{Level, dispatch, prelude::*};
use glam::IVec2;
use rayon::prelude::*;

use crate::map::Map;
use crate::nav::{Destination, Itinerary};
use crate::simd::{LANES, SimdLevel};
use arrival::{Outcome, Progress, Tally};
use bins::{Bins, Neighbourhood, Sweep};
use column::{CHUNK, FEWEST_UNITS_TO_SHARE, FIRST, for_each_chunk, ints};
use contacts::{Bodies, ContactList};
use extremes::Extremes;
use gait::Gait;
use heading::{Guide, Headings};
use sort::Sorter;
use steering::{Plans, Surroundings};
pub(crate) use units::{Body, BoundMember, RouteNews};
use units::{GONE, Scratch, Units};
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
