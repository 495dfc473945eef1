//! Asks each unit's field or route which way to go, and how far it still is.
//!
//! A slow unit keeps its heading for a bar, in which it crosses only a small part of a cell.

use fearless_simd::{f32x8, i32x8, mask32x8, prelude::*};
use glam::Vec2;

use super::column::{CHUNK, Xy, floats, ints};
use super::fixed::{self, QUANTA_PER_CELL};
use super::gait::{Build, Builds, Gait, TOP_SPEED};
use super::progress::{Progress, Standing};
use super::rank::{self, FIRST_RANK, LAST_RANK};
use super::reading::{Reader, Reading, from_centres};
use super::sidestep::WORD_OF_ONCOMING;
use super::stride::LONGEST_BLIND_STEP;
use super::units::notice;
use super::walker::{Bearing, FINAL_APPROACH, Walker};
use super::walls::Walls;
use crate::map::Map;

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
    /// Else steady units keep their headings.
    pub all_look: bool,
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

/// Those of a packet.
struct Bearings<S: Simd> {
    heading: Vec2x8<S>,
    cost: f32x8<S>,
    notices: i32x8<S>,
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
        let (mut reader, mut readings) =
            (Reader::new(self.destinations), [const { None }; CHUNK / LANES]);
        for (number, reading) in readings.iter_mut().enumerate().take(out.stirs.len()) {
            let (offset, packet) = (number * LANES, first + number * LANES);
            if out.stirs[number] && (self.all_look || !out.is_steady(simd, offset)) {
                let is_resting = ints(simd, out.progress.idle, offset).simd_lt(0);
                let destinations = ints(simd, self.destination, packet) | is_resting.to_vector();
                reader.read(
                    self.position.points(simd, packet),
                    destinations,
                    reading.insert(Reading::NONE),
                );
            }
        }
        let turn_bits = (self.gait.ticks(PATIENCE) as u32).max(1).ilog2();
        let (none, bar) = (i32x8::splat(simd, 0), self.gait.bar() as f32);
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
            let (idle, velocity) =
                (ints(simd, out.progress.idle, offset), self.velocity.load(simd, packet));
            let is_walking = idle.simd_ge(0);
            let Bearings { heading, cost, mut notices } = match &readings[number] {
                Some(reading) => self.look(packet, idle, bar, reading, &mut reader),
                None => out.carry_on(offset, velocity),
            };

            let standing =
                Standing { cost, notices, velocity, wait: ints(simd, self.wait, packet) };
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

    /// The bearings that follow from a reading. A `bar` is so many ticks.
    #[inline(always)]
    fn look<S: Simd>(
        &self,
        packet: usize,
        idle: i32x8<S>,
        bar: f32,
        reading: &Reading,
        reader: &mut Reader,
    ) -> Bearings<S> {
        let (simd, probes) = (idle.simd, &reading.probes);
        let (position, Build { radius, speed, .. }) =
            (self.position.points(simd, packet), self.builds.load(simd, packet));
        let (from_centre, cell_cost) =
            (from_centres(position), f32x8::load_array(simd, probes.costs));
        let mut heading = probes.blend(simd, from_centre);
        let mut cost = cell_cost - probes.arrows(from_centre).dot(from_centre);

        let is_walking = idle.simd_ge(0);
        let needs_care = is_walking
            & (cell_cost.simd_le(FINAL_APPROACH)
                | heading.length_squared().simd_eq(0.0)
                | cell_cost.simd_eq(f32::INFINITY));
        let is_steady =
            !needs_care & (!is_walking | (speed * (bar - 1.0)).simd_le(LONGEST_BLIND_STEP));
        let gathering = f32x8::load_array(simd, reading.gathering_cost);
        let is_near_gathering =
            cell_cost.simd_le(gathering * 2.0 + FINAL_APPROACH) & gathering.simd_ge(0.0);
        let mut notices = i32x8::load_array(simd, reading.notices)
            | cell_cost.simd_le(gathering).to_vector() & notice::GATHERING
            | is_near_gathering.to_vector() & notice::NEAR_GATHERING
            | is_steady.to_vector() & notice::STEADY;
        let ticks = if is_steady.all_true() { bar } else { 1.0 };
        notices |= Walls(self.map.walkable())
            .are_out_of_reach(position, radius + speed * (TOP_SPEED * ticks))
            .to_vector()
            & notice::CLEAR_OF_WALLS;

        let mut fast = (is_walking & speed.simd_gt(LONGEST_BLIND_STEP)).to_bitmask();
        for lane in set_bits(needs_care.to_bitmask()).map(|lane| lane as usize) {
            let usual = Bearing { heading: heading.lane(lane), cost: cost[lane], notices: 0 };
            if let Some(bearing) = self.with_care(packet + lane, idle[lane], cell_cost[lane], usual)
            {
                heading.set_lane(lane, bearing.heading);
                cost[lane] = bearing.cost;
                notices[lane] |= bearing.notices;
                fast &= !(1 << lane);
            }
        }
        if fast != 0 {
            heading = self.stride(packet, heading, mask32x8::from_bitmask(simd, fast), reader);
        }
        Bearings { heading, cost, notices }
    }

    fn is_within_gathering_reach(&self, index: usize) -> bool {
        let position = fixed::to_cells(self.position.get(index));
        let destination = &self.destinations[self.destination[index] as usize];
        destination.as_ref().is_some_and(|goal| goal.is_within_gathering_reach(position))
    }

    /// `None` if the usual bearing holds.
    #[inline(never)]
    fn with_care(
        &self,
        index: usize,
        idle: i32,
        cell_cost: f32,
        usual: Bearing,
    ) -> Option<Bearing> {
        let waiting = Some(Bearing { notices: notice::AWAITING_ROUTE, ..usual });
        let Some(destination) = &self.destinations[self.destination[index] as usize] else {
            return waiting;
        };
        let walker = Walker {
            map: self.map,
            destination,
            position: fixed::to_cells(self.position.get(index)),
            radius: self.builds.radius[index] / QUANTA_PER_CELL,
            step: self.builds.speed[index] / QUANTA_PER_CELL,
            velocity: Vec2::new(self.velocity.x[index], self.velocity.y[index]) / QUANTA_PER_CELL,
        };
        match (destination.ready_field(), self.itineraries.get(self.slot[index] as usize)) {
            (Some(field), _) => walker.on_field(field, cell_cost, usual),
            (None, Some(Some(itinerary))) => {
                let (idle, wait) = (idle as u32, (self.gait.ticks(STUCK_AFTER) as u32).max(4));
                let is_stuck = idle.is_multiple_of(wait) && (idle / wait).is_power_of_two();
                let stuck = i32::from(is_stuck) * notice::STUCK;
                walker
                    .on_route(itinerary)
                    .map(|bearing| Bearing { notices: bearing.notices | stuck, ..bearing })
                    .or(waiting)
            }
            (None, _) => waiting,
        }
    }
}

impl Headings<'_> {
    #[inline(always)]
    fn is_steady<S: Simd>(&self, simd: S, offset: usize) -> bool {
        (ints(simd, self.notices, offset) & notice::STEADY).simd_ne(0).all_true()
    }

    #[inline(always)]
    fn carry_on<S: Simd>(&self, offset: usize, velocity: Vec2x8<S>) -> Bearings<S> {
        let (simd, heading) = (velocity.x.simd, self.heading.load(velocity.x.simd, offset));
        Bearings {
            heading,
            cost: floats(simd, self.progress.cost, offset)
                - heading.dot(velocity) * (1.0 / QUANTA_PER_CELL),
            notices: ints(simd, self.notices, offset) & notice::LASTING,
        }
    }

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
