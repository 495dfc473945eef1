//! Asks each unit's field which way to go, and how far it still is.

use fearless_simd::{f32x8, i32x8, prelude::*};
use glam::Vec2;

use super::column::{CHUNK, Xy, floats, ints};
use super::fixed::{self, CELL, CELL_BITS, QUANTA_PER_CELL};
use super::units::{LAST_RANK, RESTING, Units, notice};
use crate::map::{Cell, CellRect, Map, sight};
use crate::nav::Destination;
use crate::nav::field::{Places, Probes};
use crate::nav::lanes::Vec2x8;
use crate::simd::{LANES, set_bits};

/// Within this cost of its goal a unit walks straight at it, since a field only knows cells.
const FINAL_APPROACH: f32 = 2.0;
/// The longest step, in cells, for which the direction at its start holds all the way.
const LONGEST_BLIND_STEP: f32 = 0.25;

pub(super) struct Guide<'a> {
    pub map: &'a Map,
    pub destinations: &'a [Option<Destination>],
    pub units: &'a Units,
}

pub(super) struct Headings<'a> {
    pub heading: Xy<&'a mut [f32]>,
    pub rank: &'a mut [i32],
    pub notices: &'a mut [i32],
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

/// One unit's answer.
struct Bearing {
    heading: Vec2,
    cost: f32,
    notices: i32,
}

impl Guide<'_> {
    #[inline(always)]
    pub fn find_headings<S: Simd>(&self, simd: S, first: usize, mut out: Headings) {
        // Reading the fields comes first, in a loop of its own, so that its cache misses overlap.
        let mut readings = [Reading::NONE; CHUNK / LANES];
        let readings = &mut readings[..out.rank.len() / LANES];
        for (packet, reading) in (first..).step_by(LANES).zip(readings.iter_mut()) {
            self.read(simd, packet, reading);
        }
        for (offset, &Reading { ref probes, gathering_cost, rerouted }) in
            (0..).step_by(LANES).zip(&*readings)
        {
            let packet = first + offset;
            let position = self.units.position.points(simd, packet);
            let from_centre = Vec2x8 { x: from_centre(position.x), y: from_centre(position.y) };
            let arrow = probes.arrows(from_centre);
            let cell_cost = f32x8::load_array(simd, probes.costs);

            let mut heading = probes.blend(simd, from_centre);
            let mut cost = cell_cost - arrow.dot(from_centre);
            let gathering_cost = f32x8::load_array(simd, gathering_cost);
            let none = i32x8::splat(simd, 0);
            let mut notices =
                cell_cost.simd_le(gathering_cost).select(none + notice::GATHERING, none)
                    | (cell_cost.simd_le(gathering_cost * 2.0 + FINAL_APPROACH)
                        & gathering_cost.simd_ge(0.0))
                    .select(none + notice::NEAR_GATHERING, none);

            notices |= i32x8::load_array(simd, rerouted);

            let idle = ints(simd, &self.units.idle, packet);
            notices |= idle.simd_gt(1).to_vector() & notice::STALLED;
            let is_walking = idle.simd_ne(RESTING);
            let speed = floats(simd, &self.units.speed, packet);
            let needs_care = cell_cost.simd_le(FINAL_APPROACH)
                | cell_cost.simd_eq(f32::INFINITY)
                | speed.simd_gt(LONGEST_BLIND_STEP * QUANTA_PER_CELL);
            for lane in set_bits((is_walking & needs_care).to_bitmask()).map(|lane| lane as usize) {
                let usual = Bearing { heading: heading.lane(lane), cost: cost[lane], notices: 0 };
                let bearing = self.with_care(packet + lane, cell_cost[lane], usual);
                heading.set_lane(lane, bearing.heading);
                cost[lane] = bearing.cost;
                notices[lane] |= bearing.notices;
            }

            const SETTLING: i32 = notice::GATHERING | notice::STALLED;
            for lane in set_bits((notices & SETTLING).simd_eq(SETTLING).to_bitmask()) {
                if !self.is_within_gathering_reach(packet + lane as usize) {
                    notices[lane as usize] &= !notice::GATHERING;
                }
            }

            let rank = is_walking.select(cost.abs().bitcast(), none + LAST_RANK);
            out.heading.store(offset, heading);
            rank.store_slice(&mut out.rank[offset..offset + LANES]);
            notices.store_slice(&mut out.notices[offset..offset + LANES]);
        }
    }

    #[inline(always)]
    fn read<S: Simd>(&self, simd: S, packet: usize, reading: &mut Reading) {
        let position = self.units.position.points(simd, packet);
        let to_half_cells = CELL_BITS as u32 - 1;
        let places = Places::new(position.x >> to_half_cells, position.y >> to_half_cells);
        let is_resting = ints(simd, &self.units.idle, packet).simd_eq(RESTING);
        let destinations = *(ints(simd, &self.units.destination, packet) | is_resting.to_vector());
        for (lane, destination) in destinations.into_iter().enumerate() {
            if let Some(Some(destination)) = self.destinations.get(destination as u32 as usize)
                && destination.is_ready
            {
                destination.field.probe(&mut reading.probes, lane, &places);
                reading.gathering_cost[lane] = destination.gathering_cost;
                reading.rerouted[lane] = i32::from(destination.is_rerouted) * notice::REROUTED;
            }
        }
    }

    fn is_within_gathering_reach(&self, index: usize) -> bool {
        let position = fixed::to_cells(self.units.position_of(index));
        let destination = &self.destinations[self.units.destination[index] as usize];
        destination.as_ref().is_some_and(|goal| goal.is_within_gathering_reach(position))
    }

    /// The bearing of a unit that is near its goal, off its field, or fast.
    #[inline(never)]
    fn with_care(&self, index: usize, cell_cost: f32, usual: Bearing) -> Bearing {
        let destination = &self.destinations[self.units.destination[index] as usize];
        let Some(destination) = destination.as_ref().filter(|destination| destination.is_ready)
        else {
            return Bearing { notices: notice::AWAITING_ROUTE, ..usual };
        };
        let walker = Walker {
            map: self.map,
            destination,
            position: fixed::to_cells(self.units.position_of(index)),
            radius: self.units.radius[index] / QUANTA_PER_CELL,
            step: self.units.speed[index] / QUANTA_PER_CELL,
        };
        if cell_cost == f32::INFINITY {
            return walker.back_to_field().unwrap_or(usual);
        }
        let approach = (cell_cost <= FINAL_APPROACH).then(|| walker.final_approach(cell_cost));
        match approach.flatten() {
            Some(bearing) => bearing,
            None if walker.step > LONGEST_BLIND_STEP => {
                Bearing { heading: walker.stride(), ..usual }
            }
            None => usual,
        }
    }
}

#[inline(always)]
fn from_centre<S: Simd>(coordinate: i32x8<S>) -> f32x8<S> {
    ((coordinate & (CELL - 1)) - CELL / 2).to_float::<f32x8<S>>() * (1.0 / QUANTA_PER_CELL)
}

/// One unit, measured in cells.
struct Walker<'a> {
    map: &'a Map,
    destination: &'a Destination,
    position: Vec2,
    radius: f32,
    step: f32,
}

impl Walker<'_> {
    fn heading_to(&self, point: Vec2) -> Vec2 {
        ((point - self.position) / self.step).clamp_length_max(1.0)
    }

    fn sees(&self, point: Vec2, radius: f32) -> bool {
        sight::is_clear(self.map.walkable(), self.position, point, radius)
    }

    fn final_approach(&self, cell_cost: f32) -> Option<Bearing> {
        let Destination { goal, tolerance, .. } = *self.destination;
        let aim = self.destination.aim_from(self.position);
        let distance = self.position.distance(aim);
        let in_goal_cell = cell_cost == 0.0;
        // A goal on a wall's face touches the wall, so look just short of it.
        let before_aim = aim.move_towards(self.position, 0.01);
        if !in_goal_cell && (goal.min != goal.max || !self.sees(before_aim, 0.0)) {
            return None;
        }

        let mut notices = if in_goal_cell { notice::IN_GOAL_CELL } else { 0 };
        if distance <= tolerance * self.radius {
            notices |= notice::AT_GOAL;
        }
        // Costs count from a goal's edge. Inside, they are squeezed below those of the cells round it.
        let cost = if goal.min == goal.max { distance } else { 0.5 * distance / (distance + 1.0) };
        let heading = if distance == 0.0 { Vec2::ZERO } else { self.heading_to(aim) };
        Some(Bearing { heading, cost, notices })
    }

    /// A body wider than a cell can stand where its field has no cost: nearer a wall than the
    /// cell's centre allows. It makes for the best cell near by that has one.
    fn back_to_field(&self) -> Option<Bearing> {
        let own = CellRect::from(Cell::containing(self.position));
        (1..=self.destination.radius.ceil() as i32 * 2 + 2).find_map(|ring| {
            let with_cost = own.grown(ring).cells().filter_map(|cell| {
                let cost =
                    self.destination.field.cost(cell)? + cell.centre().distance(self.position);
                Some((cost, cell))
            });
            let in_sight =
                with_cost.filter(|(_, cell)| self.sees(cell.centre(), 0.5 * self.radius));
            let (cost, cell) = in_sight.min_by(|a, b| a.0.total_cmp(&b.0))?;
            Some(Bearing { heading: self.heading_to(cell.centre()), cost, notices: 0 })
        })
    }

    /// A fast unit follows its field ahead in thought, and makes for the farthest point of that
    /// track that one straight step can reach.
    fn stride(&self) -> Vec2 {
        let field = &self.destination.field;
        let hops = (self.step / LONGEST_BLIND_STEP).ceil();
        let mut point = self.position;
        for hop in 0..hops as u32 {
            let next = point + field.direction_in_cells(point) * (self.step / hops);
            if next == point || (hop > 0 && !self.sees(next, 0.5 * self.radius)) {
                break;
            }
            point = next;
        }
        self.heading_to(point)
    }
}
