//! Makes the steps, and finds who has arrived and who is blocked.

use fearless_simd::{i32x8, prelude::*};

use super::column::{Xy, floats, ints, packet_of};
use super::gait::Gait;

use super::sleep;
use super::units::notice;
use crate::simd::{LANES, set_bits};

/// Seconds without progress after which a unit in the gathering takes its place as final.
const SETTLES_AFTER: f32 = 0.6;
/// The same for one that is only near the gathering, which may have grown wider than expected.
const SETTLES_OUTSIDE_AFTER: f32 = 8.0;
/// The same for the first in a line that has run up against its own gathering, however far from the
/// goal. Among passages a gathering reaches much farther than its area suggests.
const SETTLES_IN_LINE_AFTER: f32 = 4.0;
/// A unit is blocked once neither it nor anyone in touch with it has gained ground for this long.
pub(super) const BLOCKED_AFTER: f32 = 20.0;
/// At this share of its speed it does not wait, although it may only be making up lost ground.
const FREE_PACE: f32 = 0.9;

/// What a chunk reports at the end of a tick.
#[derive(Clone, Debug)]
pub(super) struct Tally {
    /// The indices of those who arrived in this tick, and of those who became blocked.
    pub arrivals: Vec<u32>,
    pub newly_blocked: Vec<u32>,
    /// Those who have passed a corner of their own route, or lost it.
    pub route_news: Vec<u32>,
}

impl Default for Tally {
    fn default() -> Self {
        let list = || Vec::with_capacity(4 * LANES);
        Self { arrivals: list(), newly_blocked: list(), route_news: list() }
    }
}

pub(super) struct Outcome<'a> {
    pub gait: Gait,
    pub ends_bar: bool,
    pub velocity: Xy<&'a [f32]>,
    pub speed: &'a [f32],
    pub idle: &'a [i32],
    pub notices: &'a [i32],
    pub has_claims: &'a [bool],
}

pub(super) struct Results<'a> {
    pub position: Xy<&'a mut [i32]>,
    pub wait: &'a mut [i32],

    pub is_awake: &'a [bool],
    pub stirs: &'a mut [bool],
    pub tally: &'a mut Tally,
}

impl Outcome<'_> {
    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, first: usize, out: Results) {
        let Tally { arrivals, newly_blocked, route_news } = out.tally;
        [&mut *arrivals, newly_blocked, route_news].into_iter().for_each(Vec::clear);
        let blocked = self.gait.bars(BLOCKED_AFTER);
        for number in (0..out.stirs.len()).filter(|&number| out.is_awake[number]) {
            let offset = number * LANES;
            let (packet, lanes) = (first + offset, offset..offset + LANES);
            let indices = |bits: u64| set_bits(bits).map(move |lane| packet as u32 + lane as u32);
            let (position, step) =
                (out.position.points(simd, offset), self.velocity.load(simd, packet));
            (position.x + step.x.to_int::<i32x8<S>>())
                .store_slice(&mut out.position.x[lanes.clone()]);
            (position.y + step.y.to_int::<i32x8<S>>())
                .store_slice(&mut out.position.y[lanes.clone()]);

            let (idle, notices) = (ints(simd, self.idle, packet), ints(simd, self.notices, packet));
            let waited = ints(simd, out.wait, offset);
            out.stirs[number] = sleep::stirs(idle, step) || self.has_claims[packet_of(packet)];
            let pace = floats(simd, self.speed, packet) * FREE_PACE;
            let is_held_up = step.length_squared().simd_lt(pace * pace).to_vector();
            let wait = waited.saturating_add(is_held_up & i32::from(self.ends_bar))
                & idle.simd_gt(0).to_vector();
            wait.store_slice(&mut out.wait[lanes]);
            newly_blocked
                .extend(indices((wait.simd_ge(blocked) & waited.simd_lt(blocked)).to_bitmask()));

            let news = notice::PASSED_CORNER | notice::LOST | notice::STUCK;
            route_news.extend(indices((notices & news).simd_ne(0).to_bitmask()));
            let may_arrive = notice::AT_GOAL | notice::IN_GOAL_CELL | notice::BESIDE_RESTING;
            let candidates =
                indices((idle.simd_ge(0) & (notices & may_arrive).simd_ne(0)).to_bitmask());
            arrivals.extend(candidates.filter(|&index| self.has_arrived(index as usize)));
        }
    }

    fn has_arrived(&self, index: usize) -> bool {
        let noticed = |all: i32| self.notices[index] & all == all;
        let waited = |seconds: f32| self.idle[index] as f32 >= self.gait.ticks(seconds).max(3.0);
        noticed(notice::AT_GOAL)
            || noticed(notice::IN_GOAL_CELL) && waited(SETTLES_AFTER)
            || noticed(notice::GATHERING | notice::BESIDE_RESTING) && waited(SETTLES_AFTER)
            || noticed(notice::NEAR_GATHERING | notice::BESIDE_RESTING)
                && waited(SETTLES_OUTSIDE_AFTER)
            || noticed(notice::BEHIND_FELLOW) && waited(SETTLES_IN_LINE_AFTER)
    }
}
