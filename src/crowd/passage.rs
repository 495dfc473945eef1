//! Two-way traffic in a narrow passage.
//!
//! Once crowds have stood face to face in one, all who hear of it walk with the nearest wall on their
//! right. So does a unit in the wrong lane, although that leads away from its goal, until it finds a
//! gap in its own. So nobody stands waiting in the way of a lane.

use fearless_simd::prelude::*;
use glam::{IVec2, Vec2};

use super::column::ints;
use super::jams::{Jams, Verdicts};
use super::rank::{CHANGING_LANES, IN_LANE};
use super::sidestep::ROWS_IN_THE_OPEN;
use super::units::notice;
use super::walls::Walls;
use crate::simd::set_bits;

/// The widths, in radii, of the passages that have lanes. In wider ones, sidesteps are enough.
const NARROWEST: f32 = 3.75;
const WIDEST: f32 = 14.0;
/// Two walls face each other when the cosine between the ways to them is below this.
const OPPOSITE: f32 = -0.3;
/// A unit makes for its wall until it is this many radii from the middle, at this share of its speed.
const CLEAR_OF_MIDDLE: f32 = 1.5;
const SIDEWAYS_PACE: f32 = 0.7;
/// The share of its speed at which it goes with the wrong lane while it looks for a gap.
const BACKWARD_PACE: f32 = 0.5;
/// It is in the wrong lane once this share of its body is.
const WRONG_LANE: f32 = 0.3;
/// There it takes turns: it tries to get across in one, and walks on in three. A turn lasts this
/// many seconds, or as long as it needs to go this many radii sideways.
const TRIES_FOR: f32 = 0.4;
const WAY_ACROSS: f32 = 2.0;
/// It leaves its lane, to cross a junction, as the cosine between that and its way falls over this range.
const CROSSING: [f32; 2] = [0.7, 0.2];

impl Jams<'_> {
    /// Puts those in a packet who have heard the word into lanes, if they are in a passage.
    #[inline(always)]
    pub(super) fn keep_lanes<S: Simd>(
        &self,
        simd: S,
        packet: usize,
        offset: usize,
        out: &mut Verdicts,
    ) {
        let words = ints(simd, out.notices, offset) >> notice::WORD_SHIFT;
        for lane in set_bits(words.simd_gt(ROWS_IN_THE_OPEN).to_bitmask()) {
            self.keep_lane(packet + lane as usize, offset + lane as usize, out);
        }
    }

    #[inline(never)]
    fn keep_lane(&self, index: usize, at: usize, out: &mut Verdicts) {
        let (notices, idle) = (&mut out.notices[at], self.idle[index]);
        let (radius, speed) = (self.builds.radius[index], self.builds.speed[index].max(1.0));
        let is_exempt = idle < 0 || *notices & (notice::ASTRAY | notice::GATHERING) != 0;
        let passage = Passage::round(self.walls, self.position.get(index), radius, speed);
        let Some(passage) = passage.filter(|_| !is_exempt) else {
            let others = *notices & ((1 << notice::WORD_SHIFT) - 1);
            *notices = others | ROWS_IN_THE_OPEN << notice::WORD_SHIFT;
            return;
        };
        let way = Vec2::new(out.heading.x[at], out.heading.y[at]);
        let (heading, is_wrong) = passage.towards_own_lane(way);
        let turn = self.gait.ticks(TRIES_FOR).max(WAY_ACROSS * radius / (SIDEWAYS_PACE * speed));
        let walks_on = is_wrong && !((idle as f32 / turn) as u32).is_multiple_of(4);
        [out.heading.x[at], out.heading.y[at]] =
            if walks_on { passage.along_wall() } else { heading }.into();
        out.rank[at] = if is_wrong && !walks_on { CHANGING_LANES } else { IN_LANE };
        *notices = *notices & !notice::STEADY | notice::IN_LANE;
    }
}

/// A passage, as one unit in it sees it.
struct Passage {
    /// Towards the nearer side, 1 long.
    outwards: Vec2,
    /// How many radii the unit is from the middle.
    off_centre: f32,
    /// The most of its speed that it turns sideways. A long step would cross the whole lane.
    swiftest: f32,
}

impl Passage {
    fn round(walls: Walls, position: IVec2, radius: f32, speed: f32) -> Option<Self> {
        let widest = (WIDEST * radius).min(Walls::FARTHEST);
        let mut nearest = (Vec2::ZERO, f32::INFINITY);
        walls.for_each_near(position, (0.5 * widest) as i32, |normal, distance| {
            nearest = if distance < nearest.1 { (normal, distance) } else { nearest };
        });
        let ((to_nearest, near), mut far, mut outwards) = (nearest, f32::INFINITY, Vec2::ZERO);
        walls.for_each_near(position, (widest - near).max(0.0) as i32, |normal, distance| {
            if normal.dot(to_nearest) < OPPOSITE {
                far = far.min(distance);
            } else {
                // A wall ahead counts too as it comes near, which rounds the outside of a bend.
                let nearness = near / distance;
                outwards += normal * (nearness * nearness * nearness);
            }
        });
        (NARROWEST * radius..widest).contains(&(near + far)).then(|| Self {
            outwards: outwards.normalize_or_zero(),
            off_centre: 0.5 * (far - near) / radius,
            swiftest: SIDEWAYS_PACE * (radius / speed).min(1.0),
        })
    }

    /// The heading of the lane that the unit is in.
    fn along_wall(&self) -> Vec2 {
        (self.outwards * self.sideways_pace(self.off_centre) - self.outwards.perp())
            .normalize_or_zero()
    }

    /// The heading for a unit whose field points this `way`, and whether it is in the wrong lane.
    fn towards_own_lane(&self, way: Vec2) -> (Vec2, bool) {
        let side = way.perp_dot(self.outwards);
        let (right, to_the_right) =
            (self.outwards * side.signum(), self.off_centre * side.signum());
        let wrong = (0.5 - 0.5 * to_the_right).clamp(0.0, 1.0);
        let lane = right * self.sideways_pace(to_the_right)
            - right.perp() * (1.0 - (1.0 + BACKWARD_PACE) * wrong);
        let binding = ((side.abs() - CROSSING[1]) / (CROSSING[0] - CROSSING[1])).clamp(0.0, 1.0);
        (way.lerp(lane * way.length(), binding).clamp_length_max(1.0), wrong * binding > WRONG_LANE)
    }

    fn sideways_pace(&self, off_centre: f32) -> f32 {
        (CLEAR_OF_MIDDLE - off_centre).clamp(0.0, 1.0) * self.swiftest
    }
}
