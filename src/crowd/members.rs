//! The crowd's units by index. An index holds until the next sort.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};
use glam::{IVec2, Vec2};

use super::BLOCKED_AFTER;
use super::column::{FIRST, floats, ints, packet_of};
use super::manner::HOLDING;
use super::progress::UNKNOWN_COST;
use super::units::{ROUSED, Units, notice};
use super::{Body, BoundMember, Crowd, Habits, RouteNews, fixed};

use crate::map::Cell;
use crate::simd::{LANES, set_bits};

impl Crowd {
    /// Adds resting units, each with its slot, and returns their indices.
    pub fn add(
        &mut self,
        bodies: impl ExactSizeIterator<Item = (u32, Body, Habits)>,
    ) -> Range<usize> {
        let first = self.units.extend(
            bodies.map(|(slot, body, habits)| (slot, body, self.gait.manner(body, habits))),
        );
        self.count_sights(first..FIRST + self.units.count);
        first..FIRST + self.units.count
    }

    pub(super) fn count_sights(&mut self, units: Range<usize>) {
        dispatch!(self.simd, simd => for packet in units.step_by(LANES) {
            self.sights.include(self.gait, self.units.builds().load(simd, packet));
        });
    }

    pub(super) fn note_new_build(&mut self, index: usize) {
        self.count_sights(index..index + 1);
        self.departures += LANES;
        self.misplaced.insert(index);
    }

    /// The columns of x, y, their velocities, the radii and the slots.
    pub fn columns(&self) -> ([&[i32]; 3], [&[f32]; 3]) {
        let (Units { position, velocity, radius, slot, .. }, units) =
            (&self.units, self.units.indices());
        (
            [&position.x, &position.y, slot].map(|column| &column[units.clone()]),
            [&velocity.x, &velocity.y, radius].map(|column| &column[units.clone()]),
        )
    }

    /// Those of the units, and of the holes that removed ones have left.
    pub fn indices(&self) -> Range<usize> {
        self.units.indices()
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
                cell: fixed::cell_of(self.units.position.get(index)),
                step: speed[index] / fixed::QUANTA_PER_CELL,
                best_cost: if idle[index] < 0 { 0.0 } else { best_cost[index] },
                is_getting_on: idle[index] <= 4 && best_cost[index].is_finite(),
            })
        })
    }

    #[inline]
    pub fn is_hole(&self, index: usize) -> bool {
        self.units.slot[index] < 0
    }

    #[inline]
    pub fn slot(&self, index: usize) -> u32 {
        self.units.slot[index] as u32
    }

    #[inline]
    pub fn body(&self, index: usize) -> Body {
        let units = &self.units;
        Body {
            position: units.position.get(index),
            radius: units.radius[index],
            speed: self.own_speed(index),
        }
    }

    #[inline]
    pub fn disc(&self, index: usize) -> (IVec2, f32) {
        (self.units.position.get(index), self.units.radius[index])
    }

    pub fn habits(&self, index: usize) -> Habits {
        self.gait.habits(self.body(index), self.units.manner[index])
    }

    /// Its cost to its goal in the last tick, in cells, if that is known.
    #[inline]
    pub fn cost(&self, index: usize) -> Option<f32> {
        Some(self.units.cost[index]).filter(|cost| cost.is_finite())
    }

    pub fn set_velocity(&mut self, index: usize, velocity: Vec2) {
        (self.units.velocity.x[index], self.units.velocity.y[index]) = velocity.into();
    }

    #[inline]
    pub fn velocity(&self, index: usize) -> Vec2 {
        self.units.velocity_of(index)
    }

    /// The destination that the unit was last sent to.
    #[inline]
    pub fn destination(&self, index: usize) -> Option<usize> {
        self.units.destination[index].try_into().ok()
    }

    pub fn send(&mut self, index: usize, destination: usize) {
        self.units.destination[index] = destination as i32;
        (self.units.idle[index], self.units.wait[index]) = (0, 0);
        self.units.best_cost[index] = f32::INFINITY;
        self.units.manner[index] &= !HOLDING;
        self.forget_progress(index);
        self.stop_driving(index);
    }

    /// The unit's costs to its goal no longer compare with earlier ones.
    pub fn forget_progress(&mut self, index: usize) {
        self.units.cost[index] = UNKNOWN_COST;
    }

    /// Takes away a unit's destination. It must be resting.
    pub fn dismiss(&mut self, index: usize, holds_ground: bool) {
        self.units.destination[index] = -1;
        self.units.manner[index] =
            self.units.manner[index] & !HOLDING | if holds_ground { HOLDING } else { 0 };
        self.stop_driving(index);
    }

    fn stop_driving(&mut self, index: usize) {
        if self.control(index).is_some() {
            self.change_control(index, |control| control.drive = None);
        }
        self.rouse(index);
    }

    pub fn holders(&self) -> impl Iterator<Item = Body> {
        let any_hold = self.units.manner.iter().fold(0, |all, &manner| all | manner) & HOLDING != 0;
        self.indices()
            .take_while(move |_| any_hold)
            .filter(|&index| self.is_holding(index))
            .map(|index| self.body(index))
    }

    #[inline]
    pub fn is_holding(&self, index: usize) -> bool {
        self.units.manner[index] & HOLDING != 0
    }

    #[inline]
    pub fn is_walking(&self, index: usize) -> bool {
        self.units.idle[index] >= 0
    }

    #[inline]
    pub fn is_blocked(&self, index: usize) -> bool {
        self.is_walking(index) && self.units.wait[index] >= self.gait.bars(BLOCKED_AFTER)
    }

    /// Makes sure that the next tick does not skip the unit.
    pub(super) fn rouse(&mut self, index: usize) {
        if !self.is_walking(index) {
            self.units.idle[index] = ROUSED;
        }
        self.sleep.stirs.get_mut(packet_of(index)).into_iter().for_each(|stirs| *stirs = true);
        self.unsettle(index);
    }

    /// Makes it find its heading anew in the next tick.
    fn unsettle(&mut self, index: usize) {
        self.scratch
            .notices
            .get_mut(index)
            .into_iter()
            .for_each(|notices| *notices &= !notice::STEADY);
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
        self.misplaced.insert(index);
        self.forget_progress(index);
        self.rouse(index);
    }

    /// Brings a unit to rest, and says whether it was walking.
    pub fn rest(&mut self, index: usize) -> bool {
        self.unsettle(index);
        std::mem::replace(&mut self.units.idle[index], ROUSED) >= 0
    }

    pub fn remove(&mut self, index: usize) {
        self.controls.remove(&self.slot(index));
        self.units.vacate(index);
        self.unsettle(index);
        (self.departures, self.has_stirred) = (self.departures + 1, true);
    }

    /// The indices of those who became blocked in this tick.
    pub fn newly_blocked(&self) -> impl Iterator<Item = usize> {
        self.tallies.iter().flat_map(|tally| &tally.newly_blocked).map(|&index| index as usize)
    }

    pub fn blocked(&self) -> usize {
        self.indices().filter(|&index| self.is_blocked(index)).count()
    }

    /// For each walker, the seconds since it or anyone in touch with it gained ground.
    pub fn waits(&self) -> impl Iterator<Item = f32> {
        let bar = self.gait.bar() as f32 * self.gait.tick;
        let walkers = self.units.wait.iter().zip(&*self.units.idle).filter(|&(_, &idle)| idle >= 0);
        walkers.map(move |(&wait, _)| wait as f32 * bar)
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

    /// Calls `visit` for each body in some rows of cells that made clearly less than its full speed along
    /// its heading in this tick: with its cell, whether it is just passing, and its area in cells times
    /// the share that it lost. A resting body loses `resting_delay`.
    #[inline]
    pub fn for_each_delayed(
        &self,
        rows: Range<i32>,
        resting_delay: f32,
        mut visit: impl FnMut(Cell, bool, f32),
    ) {
        let Self { units, scratch, .. } = self;
        let near =
            self.indices_between(rows.start * fixed::CELL, rows.end.saturating_mul(fixed::CELL));
        dispatch!(self.simd, simd => for packet in near.clone().step_by(LANES) {
          let (heading, speed) = (scratch.heading.load(simd, packet), floats(simd, &units.speed, packet));
          let made = units.velocity.load(simd, packet).dot(heading) / speed.max(1.0);
          let is_resting = ints(simd, &units.idle, packet).simd_lt(0);
          let delay = is_resting.select(resting_delay.simd_into(simd), (heading.length_squared() - made).min(1.0));
          let (position, radius) = (units.position.points(simd, packet), floats(simd, &units.radius, packet) * (1.0 / fixed::QUANTA_PER_CELL));
          let (x, y) = (position.x >> fixed::CELL_BITS as u32, position.y >> fixed::CELL_BITS as u32);
          let counts = delay.simd_gt(0.1) & y.simd_ge(rows.start) & y.simd_lt(rows.end);
          let passing = (!is_resting & (ints(simd, &scratch.notices, packet) & notice::NEAR_GATHERING).simd_eq(0)).to_bitmask();
          let (x, y, area) = (*x, *y, *(delay * radius * radius * std::f32::consts::PI));
          for lane in set_bits(counts.to_bitmask()).map(|lane| lane as usize % LANES) {
             visit(Cell::new(x[lane], y[lane]), passing >> lane & 1 == 1, area[lane]);
          }
        });
    }

    /// Feeds all of the units' lasting state to `mix`.
    pub fn hash(&self, mut mix: impl FnMut(u32)) {
        let Units { position, velocity, sidestep, radius, speed, best_cost, .. } = &self.units;
        let Units { slot, destination, idle, wait, claim, manner, .. } = &self.units;
        for (index, _) in self.members() {
            for column in [&position.x, &position.y, slot, destination, idle, wait, claim, manner] {
                mix(column[index] as u32);
            }
            for column in [&velocity.x, &velocity.y, sidestep, radius, speed, best_cost] {
                mix((column[index] + 0.0).to_bits());
            }
        }
    }
}
