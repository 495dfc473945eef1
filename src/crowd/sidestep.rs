//! A unit looks ahead, and turns aside: from those it is about to meet, towards where there is room,
//! and to the right where two crowds meet head-on.

use fearless_simd::{f32x8, i32x8, mask32x8, prelude::*};

use super::column::{Xy, floats, ints};
use super::fixed;
use super::gait::Build;
use super::steering::Surroundings;
use super::units::notice;
use super::walls::Walls;
use crate::nav::lanes::{Vec2x8, only};
use crate::simd::set_bits;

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
/// Two units oppose or follow each other when the cosine between their headings is beyond this.
const ALIGNED: f32 = 0.5;
/// How hard opponents turn a stalled unit to the right, as a tangent. Where two crowds stand face
/// to face, this shears the front until it runs along their way, as the line between two lanes.
const SHEAR: f32 = 4.0;
/// The farthest that a unit turns from its more crowded side, as a tangent. Best routes run
/// together, and without this a stream would be drawn into a thread.
const ELBOW: f32 = 0.7;
/// It finds no room on a side that has a wall at one of these places, in radii ahead and across.
const NO_ROOM: [[f32; 2]; 2] = [[2.0, 3.0], [4.0, 3.0]];
const BESIDE_WALL: [f32; 2] = [0.0, 1.5];
const FARTHEST_PROBE: f32 = 5.0;
/// Word of a crowd that comes the other way counts down from this, by one for each row or bar. It
/// takes the low bits of the sidestep, which are too fine to matter.
pub(super) const WORD_OF_ONCOMING: i32 = 127;
/// It is no more than this, but in a passage where the crowds have stood for so many seconds.
pub(super) const ROWS_IN_THE_OPEN: i32 = 15;
const LANES_AFTER: f32 = 5.0;
/// A unit starts the word when strangers turn it by this tangent, and hold it below this share of its speed.
const SPREADS_WORD: f32 = 0.5;
const STANDING_PACE: f32 = 0.03;
/// All who hear it turn by this tangent, unless they have a lane to keep to.
const LANE_CHANGE: f32 = 1.0;

impl Surroundings<'_> {
    /// The tangent of the angle by which each unit of a packet turns right of its heading.
    #[inline(always)]
    pub(super) fn sidestep<S: Simd>(&self, simd: S, packet: usize, neighbours: &[i32]) -> f32x8<S> {
        let build @ Build { radius, speed, .. } = self.builds.load(simd, packet);
        let (position, heading) =
            (self.position.points(simd, packet), self.heading.load(simd, packet));
        let sight = build.sight(self.gait).max(radius * 2.0 + build.free_gap()).max(1.0);
        let per_sight = f32x8::splat(simd, 1.0) / (sight * sight);
        let per_foresight = 1.0 / self.gait.ticks(FORESIGHT);

        let [mut swerve, mut opposition, mut crowding, mut past_resting] =
            [f32x8::splat(simd, 0.0); 4];

        let len = self.key.len();
        let (positions, velocities, headings) =
            (self.position.view(len), self.velocity.view(len), self.heading.view(len));
        let (all_radii, speeds, notices) =
            (&self.builds.radius[..len], &self.builds.speed[..len], &self.notices[..len]);
        let own = ints(simd, notices, packet);
        let in_lane = (own & notice::IN_LANE).simd_ne(0);
        let mut word = own >> notice::WORD_SHIFT & in_lane.to_vector();
        for others in neighbours.iter().map(|&others| others as u32 as usize) {
            let offset = positions.seen_from(position, others);
            let velocity = velocities.load(simd, others);
            let radii = radius + floats(simd, all_radii, others);
            let (ahead, right) = (heading.dot(offset), heading.perp_dot(offset));
            let closeness = ((radii * radii - offset.length_squared()) * per_sight + 1.0).max(0.0);
            let nearness = only(closeness, ahead.simd_gt(0.0));
            let agreement = heading.dot(headings.load(simd, others));
            let is_followed = agreement.simd_gt(ALIGNED);

            // Where the other will be, sideways, when the unit draws level with it. Nobody overtakes
            // one who is only held up by the same queue.
            let free_pace = agreement * floats(simd, speeds, others);
            let closing = speed - is_followed.select(free_pace, heading.dot(velocity));
            let ticks_to_meet = ahead / closing.max(1.0);
            let miss = right + heading.perp_dot(velocity) * ticks_to_meet - radius * KEEP_RIGHT;
            let lacking = (radii * PASSING_ROOM - miss.abs()).max(0.0);
            let urgency = (ticks_to_meet * -per_foresight + 1.0).max(0.0).min(nearness);
            let towards = (lacking * urgency).copysign(miss);
            swerve -= towards;
            past_resting -= only(towards, agreement.simd_eq(0.0));

            opposition += only((-agreement - ALIGNED).max(0.0) * nearness, right.simd_gt(-radii));
            crowding += right * closeness * agreement.max(0.0);

            let theirs = ints(simd, notices, others) >> notice::WORD_SHIFT;
            word = word.max(theirs & (is_followed & nearness.simd_gt(0.0)).to_vector());
        }

        let pace = self.velocity.load(simd, packet).dot(heading) / speed.max(1.0);
        let stall = (-pace + 1.0).max(0.0).min(1.0);
        let shear = opposition * stall * stall * SHEAR;
        let mut starts_word = shear.simd_gt(SPREADS_WORD) & pace.simd_lt(STANDING_PACE);
        if starts_word.any_true() {
            starts_word &= self.sees_strangers(packet, sight, starts_word, neighbours);
        }
        let is_lasting = ints(simd, self.idle, packet).simd_ge(self.gait.ticks(LANES_AFTER) as i32);
        let started = is_lasting
            .select(i32x8::splat(simd, WORD_OF_ONCOMING), ROWS_IN_THE_OPEN.simd_into(simd));
        let word = (word - 1).max(started & starts_word.to_vector());
        let elbow = (-crowding / sight).max(-ELBOW).min(ELBOW);
        let mut lean = word.simd_gt(0).select(f32x8::splat(simd, LANE_CHANGE), elbow);
        if !Walls(self.open).are_beyond::<6, S>(position, radius.reduce_max() * FARTHEST_PROBE) {
            let forward = heading * radius;
            for probe in NO_ROOM {
                lean = self.unless_walled(position, forward, probe, lean);
            }
            // A unit that tried to pass between a wall and one who rests would push that one along for ever.
            swerve += (self.unless_walled(position, forward, BESIDE_WALL, past_resting)
                - past_resting)
                * 2.0;
        }

        let swerve = swerve * (SWERVE / (2.0 * PASSING_ROOM)) / radius.max(1.0);
        let turn = (swerve + shear + lean).max(-SHARPEST).min(SHARPEST);
        // A step that is longer than the body clears another at a smaller angle.
        let turn = only(turn * (radius / speed.max(1.0)).min(1.0), !in_lane) + 0.0;
        (turn.bitcast::<i32x8<S>>() & !WORD_OF_ONCOMING | word).bitcast()
    }

    #[inline(always)]
    fn sees_strangers<S: Simd>(
        &self,
        packet: usize,
        sight: f32x8<S>,
        asks: mask32x8<S>,
        neighbours: &[i32],
    ) -> mask32x8<S> {
        let (simd, mut sees) = (sight.simd, mask32x8::splat(sight.simd, false));
        let heading = self.heading.load(simd, packet);
        let (position, destination) =
            (self.position.points(simd, packet), ints(simd, self.destination, packet));
        for others in neighbours.iter().map(|&others| others as u32 as usize) {
            let is_near =
                self.position.seen_from(position, others).length_squared().simd_lt(sight * sight);
            let opposes = self.heading.load(simd, others).dot(heading).simd_lt(-ALIGNED);
            sees |= is_near & opposes & ints(simd, self.destination, others).simd_ne(destination);
            if (sees | !asks).all_true() {
                break;
            }
        }
        sees
    }

    /// Each `lean`, or 0 if it leads to a wall. `forward` is a radius long.
    #[inline(always)]
    fn unless_walled<S: Simd>(
        &self,
        position: Xy<i32x8<S>>,
        forward: Vec2x8<S>,
        [ahead, across]: [f32; 2],
        mut lean: f32x8<S>,
    ) -> f32x8<S> {
        let simd = lean.simd;
        let leaning = lean.abs().simd_gt(0.05).to_bitmask();
        if leaning == 0 {
            return lean;
        }
        let probe = forward * f32x8::splat(simd, ahead)
            + forward.perp() * f32x8::splat(simd, across).copysign(lean);
        let (x, y) =
            (position.x + probe.x.to_int::<i32x8<S>>(), position.y + probe.y.to_int::<i32x8<S>>());
        for lane in set_bits(leaning).map(|lane| lane as usize) {
            if !self.open.get(fixed::cell_of([x[lane], y[lane]].into())) {
                lean[lane] = 0.0;
            }
        }
        lean
    }
}
