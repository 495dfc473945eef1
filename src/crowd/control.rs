//! Units that the caller drives, or has pushed.

use fearless_simd::{dispatch, f32x8, i32x8, prelude::*};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::Crowd;
use super::column::{ints, packet_of};
use super::manner::{CONTROLLED, Manners};
use super::rank;
use super::units::notice;
use crate::simd::set_bits;

/// A push fades over about this many seconds, and ends at this share of the unit's own speed.
const PUSH_FADES_IN: f32 = 0.25;
const FAINTEST_PUSH: f32 = 0.02;

/// In quanta a tick.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Control {
    pub drive: Option<Vec2>,
    pub push: Vec2,
    /// Its column holds more while it is pushed, so that it looks far enough for bodies and walls.
    own_speed: f32,
}

impl Crowd {
    pub fn control(&self, index: usize) -> Option<&Control> {
        (self.units.manner[index] & CONTROLLED != 0).then(|| &self.controls[&self.slot(index)])
    }

    #[inline]
    pub(super) fn own_speed(&self, index: usize) -> f32 {
        self.control(index).map_or(self.units.speed[index], |control| control.own_speed)
    }

    pub fn change_control(&mut self, index: usize, change: impl FnOnce(&mut Control)) {
        let (slot, own_speed) = (self.slot(index), self.own_speed(index));
        let control =
            self.controls.entry(slot).or_insert(Control { own_speed, ..Control::default() });
        change(control);
        let (needed, speed) = (own_speed + control.push.length(), self.units.speed[index]);
        if control.drive.is_some() || control.push != Vec2::ZERO {
            self.units.manner[index] |= CONTROLLED;
        } else {
            self.units.manner[index] &= !CONTROLLED;
            self.controls.remove(&slot);
        }
        if needed > speed || (needed == own_speed && speed > own_speed) {
            self.units.speed[index] = needed;
            self.note_new_build(index);
        }
        self.rouse(index);
    }

    /// Overrules their headings.
    pub(super) fn obey_the_caller(&mut self) {
        if self.controls.is_empty() {
            return;
        }
        dispatch!(self.simd, simd => for packet in self.units.packets() {
            let manners = ints(simd, &self.units.manner, packet);
            for lane in set_bits(manners.simd_lt(0).to_bitmask()).map(|lane| lane as usize) {
                let ranks: i32x8<_> = rank::of_walkers(Manners(manners).priority(), f32x8::splat(simd, 0.0));
                self.obey(packet + lane, ranks[lane]);
            }
        });
    }

    fn obey(&mut self, index: usize, rank: i32) {
        let Control { drive, push, own_speed } = self.controls[&self.slot(index)];
        let (heading, notices) = (&mut self.scratch.heading, &mut self.scratch.notices[index]);
        let own = drive.unwrap_or(Vec2::new(heading.x[index], heading.y[index]) * own_speed);
        let wish = (own.clamp_length_max(own_speed) + push) / self.units.speed[index];
        (heading.x[index], heading.y[index]) = wish.into();
        *notices = *notices
            & !(notice::STALLED | notice::ASTRAY | notice::STEADY | notice::IN_LANE)
            | notice::IMPATIENT;
        *notices |= i32::from(push != Vec2::ZERO) * notice::PUSHED;
        self.scratch.rank[index] = rank;
        self.sleep.stirs[packet_of(index)] = true;

        let faded = push * (1.0 - self.gait.tick / PUSH_FADES_IN).max(FAINTEST_PUSH);
        self.controls.entry(self.slot(index)).and_modify(|control| control.push = faded);
    }

    /// Ends the pushes that have faded. It changes speeds, so it comes before the sort.
    pub(super) fn end_pushes(&mut self) {
        let has_faded = |control: &Control| {
            control.push != Vec2::ZERO && control.push.length() < FAINTEST_PUSH * control.own_speed
        };
        if self.controls.values().any(has_faded) {
            for index in self.units.indices() {
                if self.control(index).is_some_and(has_faded) {
                    self.change_control(index, |control| control.push = Vec2::ZERO);
                }
            }
        }
    }
}
