//! Makes the steps, keeps track of progress, and finds who has arrived.

use fearless_simd::{f32x8, i32x8, prelude::*};

use super::column::{Xy, floats, ints};
use super::fixed::QUANTA_PER_CELL;
use super::gait::Gait;
use super::units::{RESTING, notice};
use crate::simd::{LANES, set_bits};

/// A unit has made progress once it is nearer its goal by its radius, or by the way that it walks
/// in this many seconds if that is less.
const PROGRESS_TIME: f32 = 0.15;
/// Seconds without progress after which a unit in the gathering takes its place as final.
const SETTLES_AFTER: f32 = 0.6;
/// The same for one that is only near the gathering, which may have grown wider than expected.
const SETTLES_OUTSIDE_AFTER: f32 = 8.0;

/// What a chunk reports at the end of a tick.
#[derive(Clone, Debug, Default)]
pub(super) struct Tally {
    /// The indices of those who arrived in this tick.
    pub arrivals: Vec<u32>,
    /// Those who have passed a corner of their own route, or lost it.
    pub route_news: Vec<u32>,
    /// The fewest ticks that any walking unit has gone without progress.
    pub least_idle: u32,
}

pub(super) struct Outcome<'a> {
    pub gait: Gait,
    pub velocity: Xy<&'a [f32]>,
    pub radius: &'a [f32],
    pub speed: &'a [f32],
    pub rank: &'a [i32],
    pub notices: &'a [i32],
}

pub(super) struct Progress<'a> {
    pub position: Xy<&'a mut [i32]>,
    pub best_cost: &'a mut [f32],
    pub idle: &'a mut [i32],
    pub tally: &'a mut Tally,
}

impl Outcome<'_> {
    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, first: usize, out: Progress) {
        out.tally.arrivals.clear();
        out.tally.route_news.clear();
        let mut least_idle = i32x8::splat(simd, RESTING).cast_unsigned();
        for offset in (0..out.idle.len()).step_by(LANES) {
            let (packet, lanes) = (first + offset, offset..offset + LANES);
            let (position, step) =
                (out.position.points(simd, offset), self.velocity.load(simd, packet));
            (position.x + step.x.to_int::<i32x8<S>>())
                .store_slice(&mut out.position.x[lanes.clone()]);
            (position.y + step.y.to_int::<i32x8<S>>())
                .store_slice(&mut out.position.y[lanes.clone()]);

            let (best_cost, idle) =
                (floats(simd, out.best_cost, offset), ints(simd, out.idle, offset));
            let is_walking = idle.simd_ne(RESTING);
            let cost = is_walking.select(ints(simd, self.rank, packet).bitcast(), best_cost);
            let notices = ints(simd, self.notices, packet);
            let is_comparable = (notices & notice::REROUTED).simd_eq(0) & best_cost.simd_ge(0.0);
            let best_cost = is_comparable.select(best_cost, cost);
            let has_gained = self.gain(simd, packet, cost).simd_lt(best_cost);
            // A new route may lower the cost of a unit that has not stirred.
            let has_moved = step.length_squared().simd_gt(0.0);
            let is_excused = has_gained & has_moved | (notices & notice::AWAITING_ROUTE).simd_ne(0);
            let waited = is_excused.select(i32x8::splat(simd, 0), idle.saturating_add(1));
            let idle = is_walking.select(waited, idle);
            has_gained.select(cost, best_cost).store_slice(&mut out.best_cost[lanes.clone()]);
            idle.store_slice(&mut out.idle[lanes]);
            least_idle = least_idle.min(idle.cast_unsigned());

            let has_news =
                (notices & (notice::PASSED_CORNER | notice::LOST | notice::STUCK)).simd_ne(0);
            out.tally
                .route_news
                .extend(set_bits(has_news.to_bitmask()).map(|lane| packet as u32 + lane as u32));
            let may_arrive = notice::AT_GOAL | notice::IN_GOAL_CELL | notice::NEAR_GATHERING;
            if (is_walking & (notices & may_arrive).simd_ne(0)).any_true() {
                let arrived =
                    (0..LANES).filter(|&lane| self.has_arrived(notices[lane], idle[lane]));
                out.tally.arrivals.extend(arrived.map(|lane| (packet + lane) as u32));
            }
        }
        out.tally.least_idle = least_idle.reduce_min();
    }

    /// The cost that a unit must once have had for `cost` to be progress.
    #[inline(always)]
    fn gain<S: Simd>(&self, simd: S, packet: usize, cost: f32x8<S>) -> f32x8<S> {
        let walked = floats(simd, self.speed, packet) * self.gait.ticks(PROGRESS_TIME);
        cost + floats(simd, self.radius, packet).min(walked) * (1.0 / QUANTA_PER_CELL)
    }

    fn has_arrived(&self, notices: i32, idle: i32) -> bool {
        let noticed = |all: i32| notices & all == all;
        let waited = |seconds: f32| idle as f32 >= self.gait.ticks(seconds).max(3.0);
        noticed(notice::AT_GOAL)
            || noticed(notice::IN_GOAL_CELL) && waited(SETTLES_AFTER)
            || noticed(notice::GATHERING | notice::BESIDE_RESTING) && waited(SETTLES_AFTER)
            || noticed(notice::NEAR_GATHERING | notice::BESIDE_RESTING)
                && waited(SETTLES_OUTSIDE_AFTER)
    }
}
