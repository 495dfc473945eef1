//! A unit looks ahead, and turns aside from those it is about to meet.

use fearless_simd::{f32x8, prelude::*};

use super::column::floats;
use super::gait::Build;
use super::steering::Surroundings;
use crate::nav::lanes::only;

/// Seconds ahead in which a meeting is worth a sidestep.
const FORESIGHT: f32 = 1.5;
/// Units try to pass with this many times the sum of their radii between their centres.
const PASSING_ROOM: f32 = 1.2;
/// How hard a meeting that is dead ahead and about to happen turns a unit, as a tangent.
const SWERVE: f32 = 1.6;
/// No number of meetings turns a unit farther from its heading than this tangent.
const SHARPEST: f32 = 2.0;
/// Others seem this much farther left than they are, in radii, so that all keep right when in doubt.
const KEEP_RIGHT: f32 = 0.3;
/// Two units oppose each other when the cosine between their headings is below minus this.
const OPPOSING: f32 = 0.5;
/// How hard opponents turn a stalled unit to the right, as a tangent. Where two crowds stand face
/// to face, this shears the front until it runs along their way, as the line between two lanes.
const SHEAR: f32 = 4.0;

impl Surroundings<'_> {
    /// The tangent of the angle by which each unit of a packet turns right of its heading.
    #[inline(always)]
    pub(super) fn sidestep<S: Simd>(&self, simd: S, packet: usize, neighbours: &[i32]) -> f32x8<S> {
        let build @ Build { radius, speed, .. } = self.builds.load(simd, packet);
        let (position, heading) =
            (self.position.points(simd, packet), self.heading.load(simd, packet));
        let sight = build.sight(self.gait);
        let per_sight = f32x8::splat(simd, 1.0) / (sight * sight).max(1.0);
        let per_foresight = 1.0 / self.gait.ticks(FORESIGHT);

        let (mut swerve, mut opposition) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 0.0));
        for others in neighbours.iter().map(|&others| others as u32 as usize) {
            let offset = self.position.seen_from(position, others);
            let velocity = self.velocity.load(simd, others);
            let radii = radius + floats(simd, self.builds.radius, others);
            let (ahead, right) = (heading.dot(offset), heading.perp_dot(offset));
            let remoteness = (offset.length_squared() - radii * radii) * per_sight;
            let nearness = only((-remoteness + 1.0).max(0.0), ahead.simd_gt(0.0));

            // Where the other will be, sideways, when the unit draws level with it.
            let ticks_to_meet = ahead / (speed - heading.dot(velocity)).max(1.0);
            let miss = right + heading.perp_dot(velocity) * ticks_to_meet - radius * KEEP_RIGHT;
            let lacking = (radii * PASSING_ROOM - miss.abs()).max(0.0);
            let urgency = (-ticks_to_meet * per_foresight + 1.0).max(0.0).min(nearness);
            swerve -= (lacking * urgency).copysign(miss);

            let against = (-heading.dot(self.heading.load(simd, others)) - OPPOSING).max(0.0);
            opposition += only(against * nearness, right.simd_gt(-radii));
        }

        let pace = self.velocity.load(simd, packet).dot(heading) / speed.max(1.0);
        let stall = (-pace + 1.0).max(0.0).min(1.0);
        let swerve = swerve * (SWERVE / (2.0 * PASSING_ROOM)) / radius.max(1.0);
        let turn = (swerve + opposition * stall * stall * SHEAR).max(-SHARPEST).min(SHARPEST);
        // A step that is longer than the body clears another at a smaller angle.
        turn * (radius / speed.max(1.0)).min(1.0)
    }
}
