//! Settles a tile with vector sweeps, the fast way on open ground.
//!
//! A sweep offers each line what the line before it holds, which carries a front up to 45° off the
//! sweep's direction. Sweeps down and up the rows, then the same on a transposed copy, cover every
//! direction. A sweep starts only where it may gain something, and ends where it gains nothing.

use fearless_simd::{i32x8, prelude::*};

use super::changes::{Lines, block_starts};
use super::cost::Cost;
use super::plane::{BLOCKS, LEN, Plane, SIDE, STRIDE, at};
use super::stencil::{Stencil, any_angle_bound, any_angle_lanes, cheaper};
use super::terrain::Weights;
use super::transpose::{transpose, transpose_halo};
use crate::nav::Metric;
use crate::simd::LANES;

/// A line's values with a vector of padding at each end, where its halo is.
const SPAN: usize = STRIDE + LANES;
/// The tile's own lines, as the bits of [`Lines`].
const OWN: u64 = ((1 << SIDE) - 1) << 1;

type Costs = [i32; LEN];
type Line<S> = [i32x8<S>; BLOCKS + 2];

/// Takes every offer in the tile that follows from the `changed` lines. Returns what it changed.
/// `turned` is room for the transposed copy.
#[inline(always)]
pub(super) fn settle<S: Simd>(
    simd: S,
    stencil: Stencil,
    [costs, turned]: [&mut Costs; 2],
    weights: &Weights,
    changed: Lines,
) -> Lines {
    let planes = [costs, turned];
    match (weights, stencil.metric == Metric::AnyAngle) {
        (&Weights::Even(weight), false) => {
            alternate::<S, _, false>(simd, stencil, planes, [weight; 2], changed)
        }
        (&Weights::Even(weight), true) => {
            alternate::<S, _, true>(simd, stencil, planes, [weight; 2], changed)
        }
        (Weights::Varied(grounds), false) => {
            alternate::<S, _, false>(simd, stencil, planes, grounds.each_ref(), changed)
        }
        (Weights::Varied(grounds), true) => {
            alternate::<S, _, true>(simd, stencil, planes, grounds.each_ref(), changed)
        }
    }
}

/// Terrain costs as vectors. Even ground is a constant, which the compiler lifts out of the loops.
trait Ground: Copy {
    const IS_EVEN: bool;

    fn lanes<S: Simd>(self, simd: S, index: usize) -> i32x8<S>;
}

impl Ground for u8 {
    const IS_EVEN: bool = true;

    #[inline(always)]
    fn lanes<S: Simd>(self, simd: S, _: usize) -> i32x8<S> {
        i32x8::splat(simd, self.into())
    }
}

impl Ground for &Plane<u8> {
    const IS_EVEN: bool = false;

    #[inline(always)]
    fn lanes<S: Simd>(self, simd: S, index: usize) -> i32x8<S> {
        let bytes = &self.0[index..index + LANES];
        i32x8::from_fn(simd, |lane| bytes[lane].into())
    }
}

/// The lines that have something to offer the line below them, and the line above.
#[derive(Clone, Copy)]
struct Due {
    down: u64,
    up: u64,
}

/// Sweeps rows and columns in turn until neither has anything to gain.
#[inline(always)]
fn alternate<S: Simd, G: Ground, const ANY_ANGLE: bool>(
    simd: S,
    stencil: Stencil,
    [mut costs, mut other]: [&mut Costs; 2],
    grounds: [G; 2],
    entered: Lines,
) -> Lines {
    let mut due = Due { down: entered.rows, up: entered.rows };
    let (mut unchecked, mut all_changed) = (entered, Lines::default());
    let (mut is_turned, mut has_copy) = (false, false);
    loop {
        let ground = grounds[usize::from(is_turned)];
        let sweeper = Sweeper::<S, G, ANY_ANGLE> { simd, stencil, ground };
        let changed = sweeper.sweep_both_ways(costs, due);
        all_changed |= if is_turned { changed.turned() } else { changed };
        unchecked |= changed;
        due = sweeper.due_across(costs, std::mem::take(&mut unchecked));

        let is_settled = due.down | due.up == 0;
        if is_settled && !is_turned {
            return all_changed;
        }
        let is_first_turn = !std::mem::replace(&mut has_copy, true);
        if is_first_turn {
            transpose_halo(costs, other);
        }
        transpose(simd, costs, other, if is_first_turn { Lines::ALL } else { changed });
        if is_settled {
            return all_changed;
        }
        (costs, other, is_turned) = (other, costs, !is_turned);
    }
}

/// The sweeps of a tile that lies one way round.
#[derive(Clone, Copy)]
struct Sweeper<S, G, const ANY_ANGLE: bool> {
    simd: S,
    stencil: Stencil,
    ground: G,
}

impl<S: Simd, G: Ground, const ANY_ANGLE: bool> Sweeper<S, G, ANY_ANGLE> {
    #[inline(always)]
    fn sweep_both_ways(self, costs: &mut Costs, mut due: Due) -> Lines {
        let mut flips = [i32x8::splat(self.simd, 0); BLOCKS];
        let mut rows = 0;
        // A front that enters from below is best followed upwards first.
        let mut is_down = due.up >> (SIDE + 1) == 0;
        while due.down | due.up != 0 {
            let (ahead, back) =
                if is_down { (&mut due.down, &mut due.up) } else { (&mut due.up, &mut due.down) };
            let changed = self.sweep(costs, std::mem::take(ahead), is_down, &mut flips);
            // On even ground, a route that turns straight back is no shorter than one that goes across.
            *back |= if G::IS_EVEN { 0 } else { changed };
            (rows, is_down) = (rows | changed, !is_down);
        }
        let mut columns = 0;
        for (block, flips) in flips.into_iter().enumerate() {
            columns |= flips.simd_ne(0).to_bitmask() << (block * LANES + 1);
        }
        Lines { rows, columns }
    }

    /// Carries on from each of the `due` lines for as long as lines change, and returns those.
    #[inline(always)]
    fn sweep(
        self,
        costs: &mut Costs,
        due: u64,
        is_down: bool,
        flips: &mut [i32x8<S>; BLOCKS],
    ) -> u64 {
        // Lines are counted in the order of the sweep.
        let in_order =
            |lines: u64| if is_down { lines } else { lines.reverse_bits() >> (62 - SIDE) };
        let start =
            |line: usize| STRIDE * if is_down { line + 1 } else { SIDE as usize + 2 - line };
        let (mut due, mut changed) = (in_order(due) & OWN >> 1, 0);
        while due != 0 {
            let mut line = due.trailing_zeros() as usize;
            let mut source = self.load(costs, start(line));
            if (ANY_ANGLE || G::IS_EVEN)
                && !self.leads_up(&source, &self.load(costs, start(line + 1)))
            {
                due &= due - 1;
                continue;
            }
            while line < SIDE as usize {
                let (from, to) = (start(line), start(line + 1));
                line += 1;
                let mut target = self.load(costs, to);
                if !self.offer_line(&source, &mut target, from, to, flips) {
                    break;
                }
                for (block, lanes) in
                    costs[to + LANES..][..SIDE as usize].chunks_mut(LANES).enumerate()
                {
                    target[block + 1].store_slice(lanes);
                }
                (source, changed) = (target, changed | 1 << line);
            }
            due &= u64::MAX << line;
        }
        in_order(changed)
    }

    /// Whether a cell of `target` costs more than the one before it. If not, it gains nothing
    /// from `source`, except by a diagonal step over uneven ground.
    #[inline(always)]
    fn leads_up(self, source: &Line<S>, target: &Line<S>) -> bool {
        let mut rises = i32x8::splat(self.simd, 0);
        for block in 1..=BLOCKS {
            rises |= (source[block] - target[block]) & !(source[block] | target[block]);
        }
        rises.simd_lt(0).any_true()
    }

    /// Offers `target` what `source` holds, and says whether it took anything.
    #[inline(always)]
    fn offer_line(
        self,
        source: &Line<S>,
        target: &mut Line<S>,
        from: usize,
        to: usize,
        flips: &mut [i32x8<S>; BLOCKS],
    ) -> bool {
        let Self { simd, stencil, ground } = self;
        let steps = stencil.metric.half_steps();
        let straight = steps.straight as i32;
        let unreached = i32x8::splat(simd, stencil.unreached as i32);
        // A diagonal that is as long as two straight steps is as good as none.
        let diagonal = steps.to_corner() as i32;
        // What each source offers diagonally; nothing if the target's side of the corner is a wall.
        let mut leaving = *source;
        if !ANY_ANGLE {
            for (block, leaving) in leaving.iter_mut().enumerate() {
                if !G::IS_EVEN {
                    let none = if steps.diagonal.is_some() { 0 } else { i32::WALL };
                    *leaving =
                        (*leaving + ground.lanes(simd, from + block * LANES) * diagonal) | none;
                }
                *leaving |= target[block] & i32::WALL;
            }
        }

        let mut any_flip = i32x8::splat(simd, 0);
        for block in 1..=BLOCKS {
            let (ahead, weight) = (source[block], ground.lanes(simd, to + block * LANES));
            let beside = cheaper(
                leaving[block - 1].slide::<{ LANES - 1 }>(leaving[block]),
                leaving[block].slide::<1>(leaving[block + 1]),
            );
            let offer = if ANY_ANGLE {
                let step = weight * (2 * straight);
                any_angle_lanes(cheaper(ahead, unreached), beside, step)
            } else {
                let both_weights = weight + ground.lanes(simd, from + block * LANES);
                let rest_of_diagonal = if G::IS_EVEN { both_weights } else { weight } * diagonal;
                let round_corner = (beside + rest_of_diagonal) | (ahead & i32::WALL);
                cheaper(round_corner, cheaper(ahead + both_weights * straight, unreached))
            };
            let taken = target[block].min(offer);
            let flip = taken ^ std::mem::replace(&mut target[block], taken);
            any_flip |= flip;
            flips[block - 1] |= flip;
        }
        any_flip.simd_eq(0).any_false()
    }

    /// The columns from which a sweep to the right or left may gain something after these changes.
    #[inline(always)]
    fn due_across(self, costs: &Costs, changed: Lines) -> Due {
        let Self { simd, stencil, ground } = self;
        let straight = stencil.metric.half_steps().straight as i32;
        let unreached = i32x8::splat(simd, stencil.unreached as i32);
        let spread = |lines: u64| lines | lines << 1 | lines >> 1;
        let rows = if ANY_ANGLE { spread(changed.rows) } else { changed.rows } & OWN;
        let mut due = Due { down: 0, up: 0 };
        if rows == 0 {
            return due;
        }
        let rows = rows.trailing_zeros() as i32 - 1..rows.ilog2() as i32;
        for x in block_starts(spread(changed.columns)) {
            let mut gains = [unreached.simd_ne(unreached); 2];
            for y in rows.clone() {
                let corner = at(x - 1, y - 1);
                let near = &costs[corner..corner + 2 * STRIDE + LANES + 2];
                let cost =
                    |x: usize, y: usize| i32x8::from_slice(simd, &near[y * STRIDE + x..][..LANES]);
                let weight = |x: usize| ground.lanes(simd, corner + STRIDE + x);
                for (gains, side) in gains.iter_mut().zip([0, 2]) {
                    // On a grid, the sweeps that made these changes have covered the diagonals.
                    let least = if ANY_ANGLE {
                        let beside = cheaper(cost(side, 0), cost(side, 2));
                        any_angle_bound(cost(side, 1), beside, weight(1) * (2 * straight))
                    } else {
                        cost(side, 1) + (weight(1) + weight(side)) * straight
                    };
                    *gains |= cheaper(least, unreached).simd_lt(cost(1, 1));
                }
            }
            due.down |= gains[0].to_bitmask() << x;
            due.up |= gains[1].to_bitmask() << (x + 2);
        }
        due
    }

    #[inline(always)]
    fn load(self, costs: &Costs, start: usize) -> Line<S> {
        let span = &costs[start..start + SPAN];
        let mut line = [i32x8::splat(self.simd, 0); BLOCKS + 2];
        for (block, lanes) in line.iter_mut().zip(span.as_chunks::<LANES>().0) {
            *block = i32x8::load_array_ref(self.simd, lanes);
        }
        line
    }
}
