//! What a cell is offered by its neighbours.
//!
//! Every offer exceeds the costs that it is made from, and never falls when one of them rises. So
//! a field has exactly one state in which no offer is taken, whatever the order of the work.

use fearless_simd::{f32x8, i32x8, prelude::*, u32x8};
use serde::{Deserialize, Serialize};

use super::cost::Cost;
use super::plane::{Plane, STRIDE};
use crate::nav::Metric;

/// An any-angle front that meets a line at more than this sine is taken to come straight from the
/// diagonal cell. It is just under sin 45°, which keeps the rounded formula monotone.
const STEEPEST_LEAN: f32 = 0.7;

/// The four straight moves in a [`Plane`], each with a move at right angles to it.
const MOVES: [(isize, isize); 4] = {
    let line = STRIDE as isize;
    [(1, line), (-1, -line), (line, -1), (-line, 1)]
};

/// The rules of one wave.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Stencil {
    pub metric: Metric,
    /// The cost of a cell that has no route yet. Offers that reach it are dropped.
    pub unreached: i64,
}

/// The any-angle offer to a cell that costs `step` to cross, from the cell straight `ahead` and
/// one `beside` that: a plane front through both reaches it after √(step² − difference²).
#[inline(always)]
pub(super) fn any_angle(ahead: i64, beside: i64, step: i64) -> i64 {
    let steepest = (step as f32 * STEEPEST_LEAN) as i64;
    let from = ahead.min(beside + steepest);
    let lean = (from - beside).max(0) as f32;
    let across = ((step as f32 * step as f32 - lean * lean).sqrt() + 0.5) as i64;
    // Without the floor, a wave would squeeze for free between two costly cells.
    (from + across).max(ahead + 1)
}

/// No offer to a diagonal neighbour adds less than this, on ground of at least this `weight`.
pub(super) fn least_diagonal(metric: Metric, weight: u8) -> i64 {
    let (steps, weight) = (metric.half_steps(), i64::from(weight));
    match metric {
        // The cell may lie beside the way from another that costs no more than it does.
        Metric::AnyAngle => i64::from(metric.unit()) * weight,
        _ => 2 * i64::from(steps.to_corner()) * weight,
    }
}

/// [`any_angle`] for eight cells. Only `beside` may be a wall.
#[inline(always)]
pub(super) fn any_angle_lanes<S: Simd>(
    ahead: i32x8<S>,
    beside: i32x8<S>,
    step: i32x8<S>,
) -> i32x8<S> {
    let step = step.to_float::<f32x8<S>>();
    let steepest = (step * STEEPEST_LEAN).to_int::<i32x8<S>>();
    let from = cheaper(ahead, beside + steepest);
    let lean = (ahead - beside).max(0).min(steepest).to_float::<f32x8<S>>();
    let across = ((step * step - lean * lean).sqrt() + 0.5).to_int::<i32x8<S>>();
    (from + across).max(ahead + 1)
}

/// No any-angle offer is below this, which needs no square root. The costs may be walls.
#[inline(always)]
pub(super) fn any_angle_bound<S: Simd>(
    ahead: i32x8<S>,
    beside: i32x8<S>,
    step: i32x8<S>,
) -> i32x8<S> {
    let steepest = (step.to_float::<f32x8<S>>() * STEEPEST_LEAN).to_int::<i32x8<S>>();
    let zero = i32x8::splat(step.simd, 0);
    let diagonal = any_angle_lanes(steepest, zero, step);
    let least = cheaper(ahead + (diagonal - steepest), beside + diagonal);
    least.cast_unsigned().max((ahead + 1).cast_unsigned()).bitcast()
}

/// The lower of two costs, where a wall is higher than any.
#[inline(always)]
pub(super) fn cheaper<S: Simd>(a: i32x8<S>, b: i32x8<S>) -> i32x8<S> {
    a.bitcast::<u32x8<S>>().min(b.bitcast::<u32x8<S>>()).bitcast()
}

impl Stencil {
    #[inline(always)]
    pub fn is_reached(self, cost: i64) -> bool {
        (cost as u64) < self.unreached as u64
    }

    /// A cell's cost as the source of an offer: a wall offers as little as an unreached cell.
    #[inline(always)]
    pub fn source<C: Cost>(self, cost: C) -> i64 {
        (cost.wide() as u64).min(self.unreached as u64) as i64
    }

    /// The best offer to `cell` from all of its neighbours.
    pub fn best_offer<C: Cost>(
        self,
        costs: &Plane<C>,
        weight: impl Fn(usize) -> i64,
        cell: usize,
    ) -> i64 {
        let steps = self.metric.half_steps();
        let cost = |index: usize| self.source(costs.0[index]);
        let is_open = |index: usize| costs.0[index] != C::WALL;
        let mut best = self.unreached;
        for (forward, sideways) in MOVES {
            let ahead = cell.wrapping_add_signed(forward);
            let [left, right] = [sideways, -sideways].map(|side| ahead.wrapping_add_signed(side));
            if self.metric == Metric::AnyAngle {
                let step = i64::from(self.metric.unit()) * weight(cell);
                best = best.min(any_angle(cost(ahead), cost(left).min(cost(right)), step));
                continue;
            }
            let via =
                |from, half: u32| cost(from) + i64::from(half) * (weight(from) + weight(cell));
            best = best.min(via(ahead, steps.straight));
            if let Some(diagonal) = steps.diagonal
                && is_open(ahead)
                && is_open(cell.wrapping_add_signed(sideways))
            {
                best = best.min(via(left, diagonal));
            }
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_any_angle_offer_never_falls_when_a_neighbour_rises() {
        for weight in 1..=255 {
            let step = i64::from(Metric::AnyAngle.unit()) * weight;
            let offer = |ahead, beside| any_angle(step + ahead, step + beside, step);
            for ahead in -2..step {
                assert!(offer(ahead + 1, 0) >= offer(ahead, 0), "{weight}, {ahead}");
                assert!(offer(ahead, 1) >= offer(ahead, 0), "{weight}, {ahead}");
            }
        }
    }
}
