//! Asks each unit's field or route which way to go, and how far it still is.

use fearless_simd::{f32x8, i32x8, prelude::*};

use super::column::{CHUNK, Xy, floats, ints};
use super::fixed::{self, CELL, CELL_BITS, QUANTA_PER_CELL};
use super::gait::{Builds, Gait};
use super::progress::{Progress, Standing};
use super::rank::{self, FIRST_RANK, LAST_RANK};
use super::sidestep::WORD_OF_ONCOMING;
use super::units::notice;
use super::walker::{Bearing, FINAL_APPROACH, LONGEST_BLIND_STEP, Walker};
use crate::map::Map;
use crate::nav::field::{Places, Probes};
use crate::nav::lanes::Vec2x8;
use crate::nav::{Destination, Itinerary};
use crate::simd::{LANES, set_bits};

/// Seconds without progress after which a unit asks for a way round, and again each time they double.
const STUCK_AFTER: f32 = 2.0;
/// A unit that makes no progress takes turns of about this many seconds: it turns aside in three,
/// and presses straight on in the fourth.
const PATIENCE: f32 = 0.8;

pub(super) struct Guide<'a> {
    pub gait: Gait,
    pub map: &'a Map,
    pub destinations: &'a [Option<Destination>],
    /// By slot.
    pub itineraries: &'a [Option<Box<Itinerary>>],
    pub position: Xy<&'a [i32]>,
    pub velocity: Xy<&'a [f32]>,
    pub builds: Builds<'a>,
    pub sidestep: &'a [f32],
    pub wait: &'a [i32],
    pub slot: &'a [i32],
    pub destination: &'a [i32],
}

pub(super) struct Headings<'a> {
    pub heading: Xy<&'a mut [f32]>,
    pub rank: &'a mut [i32],
    pub notices: &'a mut [i32],
    pub progress: Progress<'a>,
    pub stirs: &'a [bool],
    /// The others still have their blank headings.
    pub was_awake: &'a [bool],
}

/// What the walking units of a packet learn from their destinations.
#[derive(Clone, Copy)]
struct Reading {
    probes: Probes,
    gathering_cost: [f32; LANES],
    rerouted: [i32; LANES],
}

impl Reading {
    const NONE: Self = Self { probes: Probes::EMPTY, gathering_cost: [-1.0; _], rerouted: [0; _] };
}

impl Guide<'_> {
    #[inline(always)]
    pub fn find_headings<S: Simd>(&self, simd: S, first: usize, mut out: Headings) {
        if out.was_awake.contains(&true) || out.stirs.contains(&true) {
            self.guide_chunk(simd, first, &mut out);
        }
    }

    #[inline(always)]
    fn guide_chunk<S: Simd>(&self, simd: S, first: usize, out: &mut Headings) {
        // Reading the fields comes first, in a loop of its own, so that its cache misses overlap.
        let mut readings = [Reading::NONE; CHUNK / LANES];
        for (number, reading) in readings.iter_mut().enumerate().take(out.stirs.len()) {
            if out.stirs[number] {
                self.read(
                    simd,
                    first + number * LANES,
                    ints(simd, out.progress.idle, number * LANES),
                    reading,
                );
            }
        }
        let turn_bits = (self.gait.ticks(PATIENCE) as u32).max(1).ilog2();
        let none = i32x8::splat(simd, 0);
        for (number, (&stirs, &was_awake)) in out.stirs.iter().zip(out.was_awake).enumerate() {
            if !stirs && !was_awake {
                continue;
            }
            let (offset, packet) = (number * LANES, first + number * LANES);
            let build = self.builds.load(simd, packet);
            let at_rest = build.manner.is_holding().select(none + FIRST_RANK, none + LAST_RANK);
            if !stirs {
                out.store(offset, Vec2x8::zero(simd), at_rest, none);
                continue;
            }
            let Reading { ref probes, gathering_cost, rerouted } = readings[number];
            let position = self.position.points(simd, packet);
            let from_centre = Vec2x8 { x: from_centre(position.x), y: from_centre(position.y) };
            let arrow = probes.arrows(from_centre);
            let cell_cost = f32x8::load_array(simd, probes.costs);

            let mut heading = probes.blend(simd, from_centre);
            let mut cost = cell_cost - arrow.dot(from_centre);
            let gathering_cost = f32x8::load_array(simd, gathering_cost);
            let mut notices =
                cell_cost.simd_le(gathering_cost).select(none + notice::GATHERING, none)
                    | (cell_cost.simd_le(gathering_cost * 2.0 + FINAL_APPROACH)
                        & gathering_cost.simd_ge(0.0))
                    .select(none + notice::NEAR_GATHERING, none);

            notices |= i32x8::load_array(simd, rerouted);

            let idle = ints(simd, out.progress.idle, offset);
            let is_walking = idle.simd_ge(0);
            let needs_care = cell_cost.simd_le(FINAL_APPROACH)
                | heading.length_squared().simd_eq(0.0)
                | cell_cost.simd_eq(f32::INFINITY)
                | build.speed.simd_gt(LONGEST_BLIND_STEP * QUANTA_PER_CELL);
            for lane in set_bits((is_walking & needs_care).to_bitmask()).map(|lane| lane as usize) {
                let usual = Bearing { heading: heading.lane(lane), cost: cost[lane], notices: 0 };
                let bearing = self.with_care(packet + lane, idle[lane], cell_cost[lane], usual);
                heading.set_lane(lane, bearing.heading);
                cost[lane] = bearing.cost;
                notices[lane] |= bearing.notices;
            }

            let standing = Standing {
                cost,
                notices,
                velocity: self.velocity.load(simd, packet),
                wait: ints(simd, self.wait, packet),
            };
            let idle = out.progress.record(offset, self.gait, build, standing);
            let word = floats(simd, self.sidestep, packet).bitcast::<i32x8<S>>() & WORD_OF_ONCOMING;
            notices |= word << notice::WORD_SHIFT;
            notices |= idle.simd_gt(1).to_vector() & notice::STALLED;
            notices |= ((idle >> turn_bits) & 3).simd_eq(3).to_vector() & notice::IMPATIENT;

            const SETTLING: i32 = notice::GATHERING | notice::STALLED;
            for lane in set_bits((notices & SETTLING).simd_eq(SETTLING).to_bitmask()) {
                if !self.is_within_gathering_reach(packet + lane as usize) {
                    notices[lane as usize] &= !notice::GATHERING;
                }
            }

            let rank = is_walking.select(rank::of_walkers(build.manner.priority(), cost), at_rest);
            out.store(offset, heading, rank, notices);
        }
    }

    #[inline(always)]
    fn read<S: Simd>(&self, simd: S, packet: usize, idle: i32x8<S>, reading: &mut Reading) {
        let position = self.position.points(simd, packet);
        let to_half_cells = CELL_BITS as u32 - 1;
        let places = Places::new(position.x >> to_half_cells, position.y >> to_half_cells);
        let destinations = *(ints(simd, self.destination, packet) | idle.simd_lt(0).to_vector());
        for (lane, destination) in destinations.into_iter().enumerate() {
            if let Some(Some(destination)) = self.destinations.get(destination as u32 as usize)
                && let Some(field) = destination.ready_field()
            {
                field.probe(&mut reading.probes, lane, &places);
                reading.gathering_cost[lane] = destination.gathering_cost;
                reading.rerouted[lane] = i32::from(destination.is_rerouted) * notice::REROUTED;
            }
        }
    }

    fn is_within_gathering_reach(&self, index: usize) -> bool {
        let position = fixed::to_cells(self.position.get(index));
        let destination = &self.destinations[self.destination[index] as usize];
        destination.as_ref().is_some_and(|goal| goal.is_within_gathering_reach(position))
    }

    #[inline(never)]
    fn with_care(&self, index: usize, idle: i32, cell_cost: f32, usual: Bearing) -> Bearing {
        let waiting = Bearing { notices: notice::AWAITING_ROUTE, ..usual };
        let Some(destination) = &self.destinations[self.destination[index] as usize] else {
            return waiting;
        };
        let walker = Walker {
            map: self.map,
            destination,
            position: fixed::to_cells(self.position.get(index)),
            radius: self.builds.radius[index] / QUANTA_PER_CELL,
            step: self.builds.speed[index] / QUANTA_PER_CELL,
        };
        match (destination.ready_field(), self.itineraries.get(self.slot[index] as usize)) {
            (Some(field), _) => walker.on_field(field, cell_cost, usual),
            (None, Some(Some(itinerary))) => {
                let (idle, wait) = (idle as u32, (self.gait.ticks(STUCK_AFTER) as u32).max(4));
                let is_stuck = idle.is_multiple_of(wait) && (idle / wait).is_power_of_two();
                let stuck = i32::from(is_stuck) * notice::STUCK;
                walker.on_route(itinerary).map_or(waiting, |bearing| Bearing {
                    notices: bearing.notices | stuck,
                    ..bearing
                })
            }
            (None, _) => waiting,
        }
    }
}

impl Headings<'_> {
    #[inline(always)]
    fn store<S: Simd>(
        &mut self,
        offset: usize,
        heading: Vec2x8<S>,
        rank: i32x8<S>,
        notices: i32x8<S>,
    ) {
        self.heading.store(offset, heading);
        rank.store_slice(&mut self.rank[offset..offset + LANES]);
        notices.store_slice(&mut self.notices[offset..offset + LANES]);
    }
}

#[inline(always)]
fn from_centre<S: Simd>(coordinate: i32x8<S>) -> f32x8<S> {
    ((coordinate & (CELL - 1)) - CELL / 2).to_float::<f32x8<S>>() * (1.0 / QUANTA_PER_CELL)
}
