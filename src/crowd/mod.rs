//! The units, and the phases that move them.
//!
//! Each phase reads the columns that earlier ones wrote and writes its own, a chunk to a job. So no
//! result depends on which thread ran first.

mod arrival;
mod bins;
mod claim;
mod column;
mod contact_list;
mod contacts;
mod control;
pub(crate) mod fixed;
mod gait;
mod heading;
mod jams;
mod lookup;
mod manner;
mod members;
mod neighbours;
mod ordering;
mod passage;

mod progress;
mod rank;
mod reading;
mod sidestep;
mod sights;
mod sleep;
mod sort;
mod steering;
mod stride;
mod units;
mod walker;
mod walls;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering};

use fearless_simd::{Level, dispatch};
use glam::IVec2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::map::Map;
use crate::nav::{Destination, Itinerary};
use crate::simd::{LANES, SimdLevel};
use arrival::{BLOCKED_AFTER, Outcome, Results, Tally};
use bins::Bins;
use claim::NO_CLAIM;
use column::{FEWEST_UNITS_TO_SHARE, PACKETS, Xy, for_each_chunk};
use contact_list::ContactList;
use contacts::Bodies;
use control::Control;
pub(crate) use gait::Habits;
use gait::{Builds, Gait};
use heading::{Guide, Headings};
use jams::{Jams, Verdicts};
pub(crate) use manner::HIGHEST_PRIORITY;
use neighbours::Neighbourhoods;
use progress::Progress;
use sights::{Horizon, Sights};
use sleep::Sleep;
use sort::Sorter;
use steering::{Plans, Surroundings};
pub(crate) use units::{Body, BoundMember, RouteNews};
use units::{Scratch, Units, notice};
use walls::Walls;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Crowd {
    #[serde(skip, default = "Level::new")]
    simd: Level,
    gait: Gait,
    /// The map's size in quanta.
    world: IVec2,
    units: Units,
    /// How many units, from the first, are in the order of their keys.
    sorted: usize,
    /// And how many know their neighbours.
    known: usize,
    /// The indices of those who were put far from where they were sorted, or now see farther.
    misplaced: BTreeSet<usize>,
    /// By slot.
    controls: BTreeMap<u32, Control>,
    bins: Bins,
    sights: Sights,
    /// The units that were removed since the sights were counted.
    departures: usize,
    /// As of the last sort.
    horizon: Horizon,
    neighbourhoods: Neighbourhoods,
    sleep: Sleep,
    /// Someone has moved or gone since the last sort.
    has_stirred: bool,
    /// The tick's place in the [`Gait::bar`].
    beat: u32,
    /// The units have changed places, or the ground has changed, since they last looked at it.
    has_news: bool,
    #[serde(skip)]
    sorter: Sorter,
    #[serde(skip)]
    unmoved_chunks: Vec<bool>,

    scratch: Scratch,
    #[serde(skip)]
    contacts: Vec<ContactList>,
    #[serde(skip)]
    tallies: Vec<Tally>,
}

impl Crowd {
    pub fn new(map: &Map, tick: f32, simd: SimdLevel) -> Self {
        let world = IVec2::new(map.width() as i32, map.height() as i32) * fixed::CELL;
        let horizon = Sights::default().horizon(Gait { tick });
        Self {
            simd: simd.0,
            gait: Gait { tick },
            world,
            units: Units::new(),
            sorted: 0,
            known: 0,
            misplaced: BTreeSet::new(),
            controls: BTreeMap::new(),
            bins: Bins::new(world, horizon.sight),
            sights: Sights::default(),
            departures: 0,
            horizon,
            neighbourhoods: Neighbourhoods::default(),
            sleep: Sleep::default(),
            has_stirred: false,
            has_news: true,
            unmoved_chunks: Vec::new(),
            beat: 0,
            sorter: Sorter::default(),
            scratch: Scratch::new(),
            contacts: Vec::new(),
            tallies: Vec::new(),
        }
    }

    /// Whether a crowd that was loaded has as many units as it says.
    pub fn is_whole(&mut self) -> bool {
        let (count, (ints, floats)) = (self.units.count, self.units.columns());
        let mut lengths =
            ints.map(|column| column.len()).into_iter().chain(floats.map(|column| column.len()));
        self.sorted <= self.known && self.known <= count && lengths.all(|length| length > count)
    }

    /// Whether the coming tick is one in which all units read their fields anyhow.
    pub fn starts_bar(&self) -> bool {
        self.beat == 0
    }

    /// The map has changed.
    pub fn note_edit(&mut self) {
        self.has_news = true;
    }

    /// Whether a tick gains from running inside the thread pool.
    pub fn is_worth_sharing(&self) -> bool {
        self.units.count > FEWEST_UNITS_TO_SHARE
    }
}

/// The phases of a tick that follow the sort.
impl Crowd {
    pub fn find_headings(
        &mut self,
        map: &Map,
        destinations: &[Option<Destination>],
        itineraries: &[Option<Box<Itinerary>>],
    ) {
        let is_rerouted = destinations.iter().flatten().any(|destination| destination.is_rerouted);
        let all_look = std::mem::take(&mut self.has_news) | is_rerouted | self.starts_bar();
        let Units {
            key,
            position,
            velocity,
            sidestep,
            radius,
            speed,
            manner,
            slot,
            destination,
            cost,
            best_cost,
            idle,
            wait,
            ..
        } = &mut self.units;

        let guide = Guide {
            all_look,
            gait: self.gait,
            map,
            destinations,
            itineraries,
            position: position.view(key.len()),
            velocity: velocity.view(key.len()),
            builds: Builds { radius, speed, manner },
            sidestep,
            wait,
            slot,
            destination,
        };
        let Scratch { heading, rank, notices, .. } = &mut self.scratch;
        let progress = (cost.chunks(), best_cost.chunks(), idle.chunks())
            .into_par_iter()
            .map(|(cost, best_cost, idle)| Progress { cost, best_cost, idle });
        let chunks = (
            heading.chunks(),
            rank.chunks(),
            notices.chunks(),
            progress,
            self.sleep.stirs.par_chunks(PACKETS),
            self.sleep.is_awake.par_chunks(PACKETS),
        );
        for_each_chunk(chunks, |first, (heading, rank, notices, progress, stirs, was_awake)| {
            let out = Headings { heading, rank, notices, progress, stirs, was_awake };
            dispatch!(self.simd, simd => guide.find_headings(simd, first, out));
        });
    }

    pub fn undo_jams(&mut self, map: &Map, ticks: u64) {
        let Self { units, sleep, .. } = self;
        let jams = Jams {
            gait: self.gait,
            ticks,
            walls: Walls(map.walkable()),
            neighbourhoods: &self.neighbourhoods,
            stirs: &sleep.stirs,
            claiming: sleep
                .has_claims
                .contains(&true)
                .then(|| sleep.flagged.count(&sleep.has_claims)),
            position: units.position.view(units.key.len()),
            builds: units.builds(),
            slot: &units.slot,
            destination: &units.destination,
            cost: &units.cost,
            idle: &units.idle,
            wait: &units.wait,
            claim: &units.claim,
        };
        // Neighbours still read the old claims and waits, so the new ones borrow the plans' columns.
        let Scratch { heading, rank, notices, planned } = &mut self.scratch;
        let any_conferred = AtomicBool::new(false);
        for_each_chunk(
            (heading.chunks(), rank.chunks(), notices.chunks(), planned.chunks()),
            |first, (heading, rank, notices, Xy { x: claim, y: wait })| {
                let out = Verdicts { heading, rank, notices, claim, wait };
                if dispatch!(self.simd, simd => jams.confer(simd, first, out)) {
                    any_conferred.store(true, Ordering::Relaxed);
                }
            },
        );
        if any_conferred.into_inner() {
            self.take_verdicts();
        }
    }

    fn take_verdicts(&mut self) {
        let Self { units, sleep, scratch: Scratch { notices, planned, .. }, .. } = self;
        for_each_chunk(
            (units.claim.chunks(), units.wait.chunks(), sleep.has_claims.par_chunks_mut(PACKETS)),
            |first, (claim, wait, has_claims)| {
                for (offset, has_claims) in (0..).step_by(LANES).zip(has_claims) {
                    if notices[first + offset] & notice::CONFERRED != 0 {
                        for (own, new) in [(&mut *claim, &planned.x), (&mut *wait, &planned.y)] {
                            let new = new[first + offset..][..LANES]
                                .iter()
                                .map(|bits| bits.to_bits() as i32);
                            own[offset..][..LANES]
                                .iter_mut()
                                .zip(new)
                                .for_each(|(own, new)| *own = new);
                        }
                        *has_claims = claim[offset..][..LANES] != [NO_CLAIM; LANES];
                    }
                }
            },
        );
    }

    pub fn steer(&mut self, map: &Map) {
        self.obey_the_caller();
        let Self { units, scratch, contacts, sleep, .. } = self;
        let stirring = sleep.flagged.count(&sleep.stirs);
        let len = units.key.len();
        let surroundings = Surroundings {
            gait: self.gait,
            beat: self.beat,
            beats: self.gait.bar(),
            bins: self.bins,
            open: map.walkable(),
            neighbourhoods: &self.neighbourhoods,
            stirring,
            key: &units.key,
            destination: &units.destination,
            idle: &units.idle,
            position: units.position.view(len),
            velocity: units.velocity.view(len),
            builds: Builds { radius: &units.radius, speed: &units.speed, manner: &units.manner },
            rank: &scratch.rank,
            heading: scratch.heading.view(len),
            notices: &scratch.notices,
        };
        let chunks = (
            units.sidestep.chunks(),
            scratch.planned.chunks(),
            contacts.par_iter_mut(),
            sleep.is_awake.par_chunks_mut(PACKETS),
        );
        for_each_chunk(chunks, |first, (sidestep, step, contacts, is_awake)| {
            surroundings.steer(self.simd, first, &mut Plans { sidestep, step, contacts, is_awake });
        });
    }

    pub fn resolve_contacts(&mut self, map: &Map) {
        let Self { units, contacts, .. } = self;
        let Scratch { heading, rank, notices, planned } = &mut self.scratch;
        let chunks =
            (units.velocity.chunks(), contacts.par_iter(), self.sleep.is_awake.par_chunks(PACKETS));
        for_each_chunk(chunks, |first, (out, list, is_awake)| {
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
                    notices: &notices[..len],
                };
                bodies.resolve(simd, first, (list, is_awake), out);
            });
        });
    }

    /// Moves the units, and lists the indices of those who have arrived.
    pub fn advance(&mut self, arrivals: &mut Vec<usize>) {
        self.beat = (self.beat + 1) % self.gait.bar();
        let Self { units, scratch, tallies, sleep, .. } = self;
        let outcome = Outcome {
            gait: self.gait,
            ends_bar: self.beat == 0,
            velocity: units.velocity.view(units.key.len()),
            speed: &units.speed,
            idle: &units.idle,
            notices: &scratch.notices,
            has_claims: &sleep.has_claims,
        };
        let (is_awake, stirs) =
            (sleep.is_awake.par_chunks(PACKETS), sleep.stirs.par_chunks_mut(PACKETS));
        let chunks =
            (units.position.chunks(), units.wait.chunks(), is_awake, stirs, tallies.par_iter_mut());
        for_each_chunk(chunks, |first, (position, wait, is_awake, stirs, tally)| {
            let out = Results { position, wait, is_awake, stirs, tally };
            dispatch!(self.simd, simd => outcome.apply(simd, first, out));
        });
        self.has_stirred |= sleep.stirs.contains(&true);
        arrivals.clear();
        arrivals.extend(tallies.iter().flat_map(|tally| &tally.arrivals).map(|&i| i as usize));
    }
}
