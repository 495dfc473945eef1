//! Each unit plans its step: it sidesteps those it is about to meet, and keeps its distance from
//! those ahead.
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
/// The share of its speed at which a unit presses on against one that has to give way.
const SHOVE: f32 = 0.35;
/// Bodies count as pressed together when their centres are nearer than this share of their radii.
const PRESSED: f32 = 0.98;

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
    /// 1 long.
    forward: Vec2x8<S>,
    radius: f32x8<S>,
    speed: f32x8<S>,
    rank: i32x8<S>,
    /// 1 for a unit that queues behind resting ones: added to the last rank, it wraps to the first.
    deference: i32x8<S>,
    free_gap: f32x8<S>,
    per_sight_gap: f32x8<S>,
    contact_gap: f32x8<S>,
    per_foresight: f32,

    /// To the right, as a tangent.
    sidestep: f32x8<S>,
    /// The smallest gap ahead, where one that must give way counts as farther off.
    headway: f32x8<S>,
}

impl Surroundings<'_> {
    #[inline(always)]
    pub fn steer<S: Simd>(&self, simd: S, first: usize, mut plans: Plans) {
        let mut sweep = Sweep::from(first, self.bins, self.key, self.count);
        plans.contacts.clear();
        for offset in (0..plans.step.x.len()).step_by(LANES) {
            let packet = first + offset;
            let heading = self.heading.load(simd, packet);
            let facing = plans.facing.load(simd, offset);
            let mut walkers = self.walkers(simd, packet, heading, facing);

            let neighbours = sweep.neighbours(simd, packet);
            let mut contacts =
                plans.contacts.open(neighbours.iter().map(|range| range.len()).sum());
            for range in neighbours {
                for others in range {
                    contacts.keep_if(others, self.heed(&mut walkers, others).any_true());
                }
            }
            contacts.close();

            let (facing, step) = self.decide(&walkers, heading, facing, packet);
            plans.facing.store(offset, facing);
            plans.step.store(offset, step);
        }
    }

    #[inline(always)]
    fn walkers<S: Simd>(
        &self,
        simd: S,
        packet: usize,
        heading: Vec2x8<S>,
        facing: Vec2x8<S>,
    ) -> Walkers<S> {
        let (radius, speed) = (floats(simd, self.radius, packet), floats(simd, self.speed, packet));
        let deference = ints(simd, self.notices, packet) & notice::GATHERING;
        let free_gap = self.gait.free_gap(radius, speed);
        Walkers {
            position: self.position.points(simd, packet),
            forward: (facing + heading * f32x8::splat(simd, 0.01)).normalize_or_zero(),
            radius,
            speed,
            rank: ints(simd, self.rank, packet) + deference,
            deference,
            free_gap,
            per_sight_gap: f32x8::splat(simd, 1.0) / self.gait.sight_gap(radius, speed).max(1.0),
            contact_gap: self.gait.contact_gap(radius, speed),
            per_foresight: 1.0 / self.gait.ticks(FORESIGHT),
            sidestep: f32x8::splat(simd, 0.0),
            headway: free_gap,
        }
    }

    /// Lets each walker heed the unit in its lane from `others` on. Returns who may touch theirs.
    #[inline(always)]
    fn heed<S: Simd>(&self, own: &mut Walkers<S>, others: usize) -> mask32x8<S> {
        let simd = own.radius.simd;
        let offset = self.position.seen_from(own.position, others);
        let velocity = self.velocity.load(simd, others);
        let radii = own.radius + floats(simd, self.radius, others);
        let gap = offset.length() - radii;
        let (ahead, right) = (own.forward.dot(offset), own.forward.perp_dot(offset));
        let is_ahead = ahead.simd_gt(0.0);

        // Where the other will be, sideways, when the walker draws level with it.
        let closing = (own.speed - own.forward.dot(velocity)).max(1.0);
        let ticks_to_meet = ahead / closing;
        let miss = right + own.forward.perp_dot(velocity) * ticks_to_meet - own.radius * KEEP_RIGHT;
        let intrusion = (radii * PASSING_ROOM - miss.abs()).max(0.0);
        let remoteness = (ticks_to_meet * own.per_foresight).max(gap * own.per_sight_gap);
        let swerve = (intrusion * (-remoteness + 1.0).max(0.0)).copysign(miss);
        own.sidestep -= is_ahead.select(swerve, f32x8::splat(simd, 0.0));

        let has_way = (ints(simd, self.rank, others) + own.deference).simd_lt(own.rank);
        let in_lane = is_ahead & right.abs().simd_lt(radii * PRESSED);
        // A unit that is pressed by one with the right of way stops pushing, which breaks arches.
        let is_pressed = gap.simd_lt(radii * (PRESSED - 1.0));
        let room = has_way.select(gap, gap.max(own.free_gap * SHOVE));
        own.headway = (in_lane | (is_pressed & has_way)).select(own.headway.min(room), own.headway);

        gap.simd_lt(own.contact_gap)
    }

    /// The new facing, and the step along it.
    #[inline(always)]
    fn decide<S: Simd>(
        &self,
        own: &Walkers<S>,
        heading: Vec2x8<S>,
        facing: Vec2x8<S>,
        packet: usize,
    ) -> (Vec2x8<S>, Vec2x8<S>) {
        let simd = own.radius.simd;
        let sidestep = own.sidestep * (SIDESTEP / (2.0 * PASSING_ROOM)) / own.radius.max(1.0);
        let sidestep = sidestep.max(-SHARPEST_SIDESTEP).min(SHARPEST_SIDESTEP);
        let wish = (heading + heading.perp() * sidestep).normalize_or_zero();
        let haste = heading.length();
        let turned = facing + (wish - facing) * self.gait.turn_rate(own.radius, own.speed);
        // A unit with nowhere to go keeps facing the way it came.
        let facing = turned.or(haste.simd_gt(0.0), facing);

        let standing_gap = own.radius * STANDING_GAP;
        let room = (own.headway - standing_gap) / (own.free_gap - standing_gap).max(1.0);
        let run_up =
            self.velocity.load(simd, packet).length() + own.speed * self.gait.acceleration();
        let pace = (own.speed * room.min(haste).max(0.0)).min(run_up);
        (facing, facing * pace)
    }
}
