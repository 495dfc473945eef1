//! Whether a walker is getting anywhere.
//!
//! Its `idle` count runs while it gains no ground itself. Its `wait` runs only while nobody in
//! touch with it does either, however long the chain between them. So a slow queue is not blocked.

use fearless_simd::{f32x8, i32x8, mask32x8, prelude::*};

use super::column::{floats, ints};
use super::fixed::{QUANTA_PER_CELL, WIDE};
use super::gait::{Build, Gait};
use super::units::{RESTING, notice};
use crate::nav::lanes::Vec2x8;
use crate::simd::LANES;

/// A unit has made progress once it is nearer its goal by its radius, or by the way that it walks
/// in this many seconds if that is less.
const PROGRESS_TIME: f32 = 0.15;
/// After a wait of this many seconds it takes this many radii, since fidgeting on a field that
/// keeps changing would now and then pass for less.
const STUCK_AFTER: f32 = 6.0;
const STUCK_GAIN: f32 = 10.0;
/// A body wider than a cell may be pushed through a gap that its field does not know. Its cost then
/// leaps by more than this many cells and steps, and it starts afresh.
const LEAP: f32 = 8.0;
/// The `cost` of a unit whose next one will not compare with it.
pub(super) const UNKNOWN_COST: f32 = f32::INFINITY;

/// One chunk's share of the columns.
pub(super) struct Progress<'a> {
    pub cost: &'a mut [f32],
    pub best_cost: &'a mut [f32],
    pub idle: &'a mut [i32],
}

/// What a packet has just learned.
pub(super) struct Standing<S: Simd> {
    pub cost: f32x8<S>,
    pub notices: i32x8<S>,
    pub velocity: Vec2x8<S>,
    pub wait: i32x8<S>,
}

impl Progress<'_> {
    /// Returns the new `idle` counts.
    #[inline(always)]
    pub fn record<S: Simd>(
        &mut self,
        offset: usize,
        gait: Gait,
        build: Build<S>,
        now: Standing<S>,
    ) -> i32x8<S> {
        let (simd, lanes) = (now.cost.simd, offset..offset + LANES);
        let noticed = |notice: i32| -> mask32x8<S> { (now.notices & notice).simd_ne(0) };
        let (last, best) = (floats(simd, self.cost, offset), floats(simd, self.best_cost, offset));
        // On a new field, the unit has as much ground to make up as it had on the old one.
        let is_known = last.simd_lt(UNKNOWN_COST);
        let shortfall = is_known.select(last - best, f32x8::splat(simd, 0.0));
        let is_through_gap = build.radius.simd_gt(WIDE)
            & (now.cost - last).simd_gt(build.speed * (LEAP / QUANTA_PER_CELL) + LEAP);
        let best = (noticed(notice::REROUTED) | !is_known | is_through_gap)
            .select(now.cost - shortfall, best);

        let worthwhile = build.radius.min(build.speed * gait.ticks(PROGRESS_TIME));
        let is_stuck = now.wait.simd_ge(gait.bars(STUCK_AFTER));
        let worthwhile = is_stuck.select(build.radius * STUCK_GAIN, worthwhile);
        let has_gained = (now.cost + worthwhile * (1.0 / QUANTA_PER_CELL)).simd_lt(best);
        let has_moved = now.velocity.length_squared().simd_gt(0.0);
        let is_excused = has_gained & has_moved | noticed(notice::AWAITING_ROUTE);

        let idle = ints(simd, self.idle, offset);
        let waited = is_excused.select(i32x8::splat(simd, 0), idle.saturating_add(1));
        let idle = idle.simd_ge(0).select(waited, i32x8::splat(simd, RESTING));
        now.cost.store_slice(&mut self.cost[lanes.clone()]);
        has_gained.select(now.cost, best).store_slice(&mut self.best_cost[lanes.clone()]);
        idle.store_slice(&mut self.idle[lanes]);
        idle
    }
}
