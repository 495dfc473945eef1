//! Each unit plans its step: it sidesteps those it is about to meet, and keeps its distance.
//!
//! Keeping distance means closing on another no faster than the gap allows in the time gap. Only
//! the part of the velocity towards that other is held back, so a blocked unit slides round it.
//!
//! The right of way goes to the lower rank, the unit nearer to its goal. Ranks are one order over
//! the whole crowd, so no ring of units can wait for each other.

use fearless_simd::{f32x8, i32x8, mask32x8, prelude::*};

use super::bins::{Bins, Sweep};
use super::column::{Xy, floats, ints};
use super::contacts::ContactList;
use super::gait::{Gait, STANDING_GAP};
use super::units::notice;
use crate::nav::lanes::Vec2x8;
use crate::simd::LANES;

/// Seconds ahead in which a meeting is worth a sidestep.
const FORESIGHT: f32 = 1.5;
/// Units try to pass with this many times the sum of their radii between their centres.
const PASSING_ROOM: f32 = 1.2;
/// How hard a meeting that is dead ahead and about to happen turns a unit, as a tangent.
const SIDESTEP: f32 = 1.6;
/// No number of meetings turns a unit farther from its heading than this tangent.
const SHARPEST_SIDESTEP: f32 = 2.0;
/// Others seem this much farther left than they are, in radii, so that all keep right when in doubt.
const KEEP_RIGHT: f32 = 0.3;
/// Two units oppose each other when the cosine between their headings is below minus this.
const OPPOSING: f32 = 0.5;
/// How hard opponents turn a stalled unit to the right, as a tangent. Where two crowds stand face
/// to face, this shears the front until it runs along their way, as the line between two lanes.
const SHEAR: f32 = 4.0;
/// The share of its speed at which a unit presses on against one that has to give way.
const SHOVE: f32 = 0.5;
/// Within the standing gap, a unit backs away from one that has the right of way: at this many
/// times its speed for each radius that it is too near. That is what breaks arches.
const RECOIL: f32 = 3.0;
/// It backs away by at most this many radii in a tick.
const FASTEST_RECOIL: f32 = 0.2;
/// The share of each excess speed that is shed in one tick. Several neighbours add up.
const BRAKING: f32 = 0.35;

/// What steering reads.
pub(super) struct Surroundings<'a> {
    pub gait: Gait,
    pub bins: Bins,
    pub count: usize,
    pub key: &'a [i32],
    pub position: Xy<&'a [i32]>,
    pub velocity: Xy<&'a [f32]>,
    pub radius: &'a [f32],
    pub rank: &'a [i32],
    pub speed: &'a [f32],
    pub heading: Xy<&'a [f32]>,
    pub notices: &'a [i32],
}

/// What steering writes, for one chunk.
pub(super) struct Plans<'a> {
    pub facing: Xy<&'a mut [f32]>,
    pub step: Xy<&'a mut [f32]>,
    pub contacts: &'a mut ContactList,
}

/// Eight units as they look round.
struct Walkers<S: Simd> {
    position: Xy<i32x8<S>>,
    heading: Vec2x8<S>,
    /// The step that it would take alone.
    intent: Vec2x8<S>,
    radius: f32x8<S>,
    per_radius: f32x8<S>,
    speed: f32x8<S>,
    rank: i32x8<S>,
    /// 1 for a unit that queues behind resting ones: added to the last rank, it wraps to the first.
    deference: i32x8<S>,
    speed_per_gap: f32x8<S>,
    per_sight_gap: f32x8<S>,
    contact_gap: f32x8<S>,
    per_foresight: f32,
}

/// What the neighbours add up to.
struct Impressions<S: Simd> {
    /// How much room is lacking to pass them, to the right.
    swerve: f32x8<S>,
    /// How many of those in the way are going the other way, the nearer counting for more.
    opposition: f32x8<S>,
    /// The speeds at which the intent closes on them too fast.
    excess: Vec2x8<S>,
}

impl Surroundings<'_> {
    #[inline(always)]
    pub fn steer<S: Simd>(&self, simd: S, first: usize, mut plans: Plans) {
        let mut sweep = Sweep::from(first, self.bins, self.key, self.count);
        let zero = Vec2x8::zero(simd);
        plans.contacts.clear();
        for offset in (0..plans.step.x.len()).step_by(LANES) {
            let packet = first + offset;
            let facing = plans.facing.load(simd, offset);
            let walkers = self.walkers(simd, packet, facing);

            let neighbours = sweep.neighbours(simd, packet);
            let mut contacts =
                plans.contacts.open(neighbours.iter().map(|range| range.len()).sum());
            let mut seen = Impressions { swerve: zero.x, opposition: zero.x, excess: zero };
            for range in neighbours {
                for others in range {
                    contacts.keep_if(others, self.heed(&walkers, others, &mut seen).any_true());
                }
            }
            contacts.close();

            let velocity = self.velocity.load(simd, packet);
            plans.facing.store(offset, walkers.turn(&seen, velocity, facing));
            plans.step.store(offset, walkers.brake(&seen));
        }
    }

    #[inline(always)]
    fn walkers<S: Simd>(&self, simd: S, packet: usize, facing: Vec2x8<S>) -> Walkers<S> {
        let (radius, speed) = (floats(simd, self.radius, packet), floats(simd, self.speed, packet));
        let (heading, velocity) =
            (self.heading.load(simd, packet), self.velocity.load(simd, packet));
        let one = f32x8::splat(simd, 1.0);
        let per_radius = one / radius.max(1.0);

        // A unit on its last step, or at rest, has no inertia: it would overshoot.
        let haste = heading.length();
        let is_under_way = haste.simd_gt(0.9) & facing.dot(heading).simd_gt(0.0);
        let wish = (facing * speed).or(is_under_way, heading * speed);
        let agility = haste.simd_gt(0.9).select(self.gait.agility(per_radius, speed), one);

        let deference = ints(simd, self.notices, packet) & notice::GATHERING;
        let gap_to_full_speed = self.gait.free_gap(radius, speed) - radius * STANDING_GAP;
        Walkers {
            position: self.position.points(simd, packet),
            heading,
            intent: velocity + (wish - velocity) * agility,
            radius,
            per_radius,
            speed,
            rank: ints(simd, self.rank, packet) + deference,
            deference,
            speed_per_gap: speed / gap_to_full_speed.max(1.0),
            per_sight_gap: one / self.gait.sight_gap(radius, speed).max(1.0),
            contact_gap: self.gait.contact_gap(radius, speed),
            per_foresight: 1.0 / self.gait.ticks(FORESIGHT),
        }
    }

    /// Lets each walker heed the unit in its lane from `others` on. Returns who may touch theirs.
    #[inline(always)]
    fn heed<S: Simd>(
        &self,
        own: &Walkers<S>,
        others: usize,
        seen: &mut Impressions<S>,
    ) -> mask32x8<S> {
        let simd = own.radius.simd;
        let offset = self.position.seen_from(own.position, others);
        let radii = own.radius + floats(simd, self.radius, others);
        let distance = offset.length();
        let gap = distance - radii;

        let has_way = (ints(simd, self.rank, others) + own.deference).simd_lt(own.rank);
        let spare = gap - own.radius * STANDING_GAP;
        let allowed = spare * own.speed_per_gap;
        let recoil = spare * (own.speed * own.per_radius * RECOIL).max(own.speed_per_gap);
        let allowed = has_way.select(allowed.min(recoil), allowed.max(own.speed * SHOVE));
        let towards = offset * (f32x8::splat(simd, 1.0) / distance.max(1.0));
        seen.excess = seen.excess + towards * (own.intent.dot(towards) - allowed).max(0.0);

        // Where the other will be, sideways, when the walker draws level with it.
        let velocity = self.velocity.load(simd, others);
        let (ahead, right) = (own.heading.dot(offset), own.heading.perp_dot(offset));
        let ticks_to_meet = ahead / (own.speed - own.heading.dot(velocity)).max(1.0);
        let miss = right + own.heading.perp_dot(velocity) * ticks_to_meet - own.radius * KEEP_RIGHT;
        let lacking = (radii * PASSING_ROOM - miss.abs()).max(0.0);
        let nearness = only((-gap * own.per_sight_gap + 1.0).max(0.0), ahead.simd_gt(0.0));
        let urgency = (-ticks_to_meet * own.per_foresight + 1.0).max(0.0).min(nearness);
        seen.swerve -= (lacking * urgency).copysign(miss);

        let opposition = (-own.heading.dot(self.heading.load(simd, others)) - OPPOSING).max(0.0);
        seen.opposition += only(opposition * nearness, right.simd_gt(-radii));

        gap.simd_lt(own.contact_gap)
    }
}

impl<S: Simd> Walkers<S> {
    /// The heading, bent by the sidestep. A unit with nowhere to go keeps `facing` the way it came.
    #[inline(always)]
    fn turn(&self, seen: &Impressions<S>, velocity: Vec2x8<S>, facing: Vec2x8<S>) -> Vec2x8<S> {
        let stall = (-velocity.dot(self.heading) / self.speed.max(1.0) + 1.0).max(0.0).min(1.0);
        let sidestep = seen.swerve * self.per_radius * (SIDESTEP / (2.0 * PASSING_ROOM))
            + seen.opposition * stall * stall * SHEAR;
        let sidestep = sidestep.max(-SHARPEST_SIDESTEP).min(SHARPEST_SIDESTEP);
        let turned = (self.heading + self.heading.perp() * sidestep).normalize_or_zero();
        turned.or(self.heading.length_squared().simd_gt(0.0), facing)
    }

    /// The intended step, less what would close on others too fast.
    #[inline(always)]
    fn brake(&self, seen: &Impressions<S>) -> Vec2x8<S> {
        let hardest = self.intent.length() + self.radius * FASTEST_RECOIL;
        let braking = seen.excess * f32x8::splat(hardest.simd, BRAKING);
        (self.intent - braking.clamp_length(hardest)).clamp_length(self.speed)
    }
}

/// `value` in the lanes of `keep`, and 0 in the rest.
#[inline(always)]
fn only<S: Simd>(value: f32x8<S>, keep: mask32x8<S>) -> f32x8<S> {
    keep.select(value, f32x8::splat(value.simd, 0.0))
}
