//! Keeps bodies apart.
//!
//! Units whose planned steps would overlap them are pushed apart. That is usually enough, but
//! promises nothing in a crush. So each unit last shortens its step until it closes at most half of
//! the gap to any neighbour's hard core. The neighbour does the same, and the cores never meet.

use fearless_simd::{f32x8, i32x8, mask32x8, prelude::*};
use glam::Vec2;

use super::column::{Xy, floats, ints};
use super::contact_list::ContactList;
use super::gait::TOP_SPEED;
use super::rank::{FIRST_RANK, LAST_RANK};
use super::sleep::waking;
use super::units::notice;
use super::walls::{Touch, Walls};
use crate::nav::lanes::{Vec2x8, only, scatter};
use crate::simd::set_bits;

/// The hard core's share of a radius. Overlap stays below the remaining 8%.
const CORE: f32 = 0.92;
/// Bodies nearer than this share of their radii were placed so, and are free to part in any way.
const PLACED_OVERLAPPING: f32 = 0.9;
/// Overlap up to this share of the radii is left alone, so that a gathered crowd comes to rest.
const SLACK: f32 = 0.01;
const SLACK_AT_REST: f32 = 0.04;
/// The share of an overlap that the unit with the right of way undoes. The other undoes the rest.
const SHARE_WITH_WAY: f32 = 0.2;
/// The share that each of two resting units undoes. With six neighbours, more would overshoot.
const SHARE_AT_REST: f32 = 0.35;
/// A unit is pressed when one with the right of way is nearer than this share of their radii. It
/// then retreats at this share of its speed, so that no arch of bodies can stand in a doorway.
const PRESSED: f32 = 0.94;
const RETREAT: f32 = 0.2;
/// That does not hold if the other is behind it, at a cosine below this. The two would block each other.
const BEHIND: f32 = -0.3;
/// The share of its velocity that a resting unit keeps while it is being pushed. Without it a push
/// would only seep through a resting crowd, at a few centimetres a second.
const MOMENTUM: f32 = 0.85;
/// A resting unit ignores a push below this share of its radius, so that a gathering ends still.
const FRICTION: f32 = 0.004;
/// Quanta that cover the rounding of a step to whole quanta.
const ROUNDING: f32 = 2.0;

/// What resolving contacts reads.
pub(super) struct Bodies<'a> {
    pub walls: Walls<'a>,
    pub position: Xy<&'a [i32]>,
    pub heading: Xy<&'a [f32]>,
    pub step: Xy<&'a [f32]>,
    pub radius: &'a [f32],
    pub rank: &'a [i32],
    pub speed: &'a [f32],
    pub notices: &'a [i32],
}

/// Each unit of a packet and one other, at the start of the tick.
#[derive(Clone, Copy)]
struct Meeting<S: Simd> {
    /// Towards the other, 1 long.
    normal: Vec2x8<S>,
    distance: f32x8<S>,
    radii: f32x8<S>,
    /// Whether the packet's unit has the right of way.
    has_way: mask32x8<S>,
}

impl Bodies<'_> {
    /// Turns a chunk's planned steps into safe ones, in whole quanta. `out` holds the last tick's.
    #[inline(always)]
    pub fn resolve<S: Simd>(
        &self,
        simd: S,
        first: usize,
        (list, is_awake): (&ContactList, &[bool]),
        mut out: Xy<&mut [f32]>,
    ) {
        // The fences of most packets fit here. The others are worked out again for each use.
        let mut kept = [Fence { normal: Vec2x8::zero(simd), room: f32x8::splat(simd, 0.0) }; 48];
        for (number, offset) in waking(is_awake).enumerate() {
            let packet = first + offset;
            let all_others = list.of_packet(number);
            let mut push = Vec2x8::zero(simd);
            let (heading, mut is_pressed) =
                (self.heading.load(simd, packet), mask32x8::splat(simd, false));
            for (entry, others) in all_others.iter().map(|&i| i as u32 as usize).enumerate() {
                let meeting = self.meet(simd, packet, others);
                push = push + self.push(packet, others, meeting);
                is_pressed |= !meeting.has_way
                    & meeting.distance.simd_lt(meeting.radii * PRESSED)
                    & meeting.normal.dot(heading).simd_gt(BEHIND);
                kept[entry.min(kept.len() - 1)] = meeting.fence();
            }
            let mut step = self.step.load(simd, packet) - push;
            let is_resting = ints(simd, self.rank, packet).simd_eq(LAST_RANK);
            if is_resting.any_true() {
                step = self.drift(packet, step, out.load(simd, offset)).or(is_resting, step);
            }
            let retreat =
                floats(simd, self.speed, packet).min(floats(simd, self.radius, packet)) * RETREAT;
            step = step - heading * only((step.dot(heading) + retreat).max(0.0), is_pressed);
            let is_astray = (ints(simd, self.notices, packet) & notice::ASTRAY).simd_ne(0);
            step = step - heading * only(step.dot(heading).min(0.0), is_astray);
            let fences = Fences { bodies: self, packet, all_others, kept: &kept[..kept.len() - 1] };

            let (safe, deep) = self.confine(packet, step, Touch::Expels);
            let safe = safe.trunc();
            let is_safe = fences.allow(safe);
            let is_free = ints(simd, self.rank, packet).simd_ne(FIRST_RANK);
            let mut step = if is_safe.all_true() {
                safe
            } else {
                let mended = fences
                    .stop_short(self.confine(packet, fences.slide_along(safe), Touch::Stops).0);
                safe.or(is_safe, mended)
            };
            for lane in set_bits(deep).map(|lane| lane as usize) {
                if self.walls.is_entered(
                    self.position.get(packet + lane),
                    self.radius[packet + lane],
                    step.lane(lane),
                ) {
                    step.set_lane(lane, Vec2::ZERO);
                }
            }
            out.store(offset, step.or(is_free, Vec2x8::zero(simd)));
        }
    }

    /// The step of a resting unit that gets this push.
    #[inline(always)]
    fn drift<S: Simd>(&self, packet: usize, push: Vec2x8<S>, velocity: Vec2x8<S>) -> Vec2x8<S> {
        let simd = push.x.simd;
        let step = push
            + velocity * only(f32x8::splat(simd, MOMENTUM), push.length_squared().simd_gt(0.0));
        let least = floats(simd, self.radius, packet).min(floats(simd, self.speed, packet) * 3.0)
            * FRICTION;
        step.or(step.length_squared().simd_gt(least * least), Vec2x8::zero(simd))
    }

    /// Holds a packet's steps to its top speed, and out of walls. Also gives those who are deep in one.
    #[inline(always)]
    fn confine<S: Simd>(&self, packet: usize, step: Vec2x8<S>, touch: Touch) -> (Vec2x8<S>, u64) {
        let simd = step.x.simd;
        let top_speed = floats(simd, self.speed, packet) * TOP_SPEED;
        let is_too_fast = step.length_squared().simd_gt(top_speed * top_speed);
        let mut step = if is_too_fast.any_true() { step.clamp_length(top_speed) } else { step };
        let position = self.position.points(simd, packet);
        let deep = self.walls.confine(
            position,
            (
                floats(simd, self.radius, packet),
                (ints(simd, self.notices, packet) & notice::CLEAR_OF_WALLS).simd_eq(0),
            ),
            top_speed,
            touch,
            &mut step,
        );
        (step, deep)
    }

    #[inline(always)]
    fn meet<S: Simd>(&self, simd: S, packet: usize, others: usize) -> Meeting<S> {
        let offset = self.position.seen_from(self.position.points(simd, packet), others);
        let distance = offset.length();
        let mut normal = offset * (f32x8::splat(simd, 1.0) / distance.max(1.0));
        let radii = floats(simd, self.radius, packet) + floats(simd, self.radius, others);
        let was_placed = distance.simd_lt(radii * PLACED_OVERLAPPING);
        if was_placed.any_true() {
            // On one spot or one line they would have no way to choose, so each seems a little off.
            let indices = i32x8::from_fn(simd, |lane| lane as i32);
            let apart = (scatter(indices + others as i32) - scatter(indices + packet as i32))
                * f32x8::splat(simd, 0.05);
            normal =
                (offset + apart * (radii - distance)).normalize_or_zero().or(was_placed, normal);
        }
        // Between equal ranks, the earlier in the columns has the right of way.
        let own_rank = ints(simd, self.rank, packet) - i32::from(packet < others);
        Meeting {
            normal,
            distance,
            radii,
            has_way: own_rank.simd_lt(ints(simd, self.rank, others)),
        }
    }

    /// Each unit's share of the overlap that the two steps would leave, towards the other.
    #[inline(always)]
    fn push<S: Simd>(&self, packet: usize, others: usize, meeting: Meeting<S>) -> Vec2x8<S> {
        let simd = meeting.radii.simd;
        let approach =
            (self.step.load(simd, packet) - self.step.load(simd, others)).dot(meeting.normal);

        let share = f32x8::splat(simd, SHARE_WITH_WAY);
        let both_rest =
            ints(simd, self.rank, packet).min(ints(simd, self.rank, others)).simd_eq(LAST_RANK);
        let slack = both_rest.select(f32x8::splat(simd, SLACK_AT_REST), f32x8::splat(simd, SLACK));
        let overlap = (meeting.radii * (-slack + 1.0) - meeting.distance + approach).max(0.0);
        let share = both_rest
            .select(f32x8::splat(simd, SHARE_AT_REST), meeting.has_way.select(share, -share + 1.0));
        meeting.normal * (overlap * share)
    }
}

impl<S: Simd> Meeting<S> {
    #[inline(always)]
    fn fence(self) -> Fence<S> {
        let half_gap = ((self.distance - self.radii * CORE) * 0.5).max(0.0);
        let is_held = self.distance.simd_ge(self.radii * PLACED_OVERLAPPING);
        let room = is_held.select(half_gap, f32x8::splat(half_gap.simd, f32::MAX));
        Fence { normal: self.normal, room }
    }
}

/// A limit on a step: it may go `room` along `normal`.
#[derive(Clone, Copy)]
struct Fence<S: Simd> {
    normal: Vec2x8<S>,
    room: f32x8<S>,
}

/// All the fences round one packet.
struct Fences<'a, S: Simd> {
    bodies: &'a Bodies<'a>,
    packet: usize,
    all_others: &'a [i32],
    kept: &'a [Fence<S>],
}

impl<S: Simd> Fences<'_, S> {
    #[inline(always)]
    fn get(&self, simd: S, entry: usize) -> Fence<S> {
        match self.kept.get(entry) {
            Some(&fence) => fence,
            None => self.bodies.meet(simd, self.packet, self.all_others[entry] as usize).fence(),
        }
    }

    #[inline(always)]
    fn allow(&self, step: Vec2x8<S>) -> mask32x8<S> {
        let mut is_allowed = mask32x8::splat(step.x.simd, true);
        for entry in 0..self.all_others.len() {
            let Fence { normal, room } = self.get(step.x.simd, entry);
            is_allowed &= step.dot(normal).simd_le(room);
        }
        is_allowed
    }

    /// Takes out of a step what goes through a fence, so that the unit slides along it.
    #[inline(always)]
    fn slide_along(&self, mut step: Vec2x8<S>) -> Vec2x8<S> {
        for entry in 0..self.all_others.len() {
            let Fence { normal, room } = self.get(step.x.simd, entry);
            step = step - normal * (step.dot(normal) - (room - 2.0 * ROUNDING)).max(0.0);
        }
        step
    }

    /// Shortens a step until it passes no fence, and rounds it to whole quanta.
    #[inline(always)]
    fn stop_short(&self, step: Vec2x8<S>) -> Vec2x8<S> {
        let simd = step.x.simd;
        let mut share = f32x8::splat(simd, 1.0);
        for entry in 0..self.all_others.len() {
            let Fence { normal, room } = self.get(simd, entry);
            let (advance, room) = (step.dot(normal), (room - ROUNDING).max(0.0));
            share = advance.simd_gt(room).select(share.min(room / advance.max(1e-6)), share);
        }
        let step = (step * share).trunc();
        step.or(self.allow(step), Vec2x8::zero(simd))
    }
}
