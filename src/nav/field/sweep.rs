//! Settles a tile with vector sweeps, the fast way on open ground.
//!
//! A sweep offers each line what the line before it holds, which carries a front up to 45° off the
//! sweep's direction. Sweeps down and up the rows, then the same on a transposed copy, cover every
//! direction. Only lines that changed are offered again.

use fearless_simd::{i32x8, prelude::*, u32x8};

use super::changes::Lines;
use super::cost::Cost;
use super::plane::{LEN, Plane, SIDE, STRIDE, at};
use super::stencil::{Stencil, any_angle_lanes};
use super::terrain::Weights;
use crate::nav::Metric;
use crate::simd::{LANES, set_bits};

/// Vectors in a line.
const BLOCKS: usize = SIDE as usize / LANES;
/// A line's values with a vector of padding at each end, where its halo is.
const SPAN: usize = STRIDE + LANES;

type Costs = [i32; LEN];

/// Takes every offer in the tile that follows from the `changed` lines. Returns what it changed.
#[inline(always)]
pub(super) fn settle<S: Simd>(
    simd: S,
    stencil: Stencil,
    costs: &mut Costs,
    weights: &Weights,
    changed: Lines,
) -> Lines {
    match (weights, stencil.metric == Metric::AnyAngle) {
        (&Weights::Even(weight), false) => {
            alternate::<S, _, false>(simd, stencil, costs, [weight; 2], changed)
        }
        (&Weights::Even(weight), true) => {
            alternate::<S, _, true>(simd, stencil, costs, [weight; 2], changed)
        }
        (Weights::Varied(planes), false) => {
            alternate::<S, _, false>(simd, stencil, costs, planes.each_ref(), changed)
        }
        (Weights::Varied(planes), true) => {
            alternate::<S, _, true>(simd, stencil, costs, planes.each_ref(), changed)
        }
    }
}

/// Terrain costs as vectors. Even ground is a constant, which the compiler lifts out of the loops.
trait Ground: Copy {
    fn lanes<S: Simd>(self, simd: S, index: usize) -> i32x8<S>;
}

impl Ground for u8 {
    #[inline(always)]
    fn lanes<S: Simd>(self, simd: S, _: usize) -> i32x8<S> {
        i32x8::splat(simd, self.into())
    }
}

impl Ground for &Plane<u8> {
    #[inline(always)]
    fn lanes<S: Simd>(self, simd: S, index: usize) -> i32x8<S> {
        let bytes = &self.0[index..index + LANES];
        i32x8::from_fn(simd, |lane| bytes[lane].into())
    }
}

/// Sweeps rows and columns in turn until neither changes.
#[inline(always)]
fn alternate<S: Simd, G: Ground, const ANY_ANGLE: bool>(
    simd: S,
    stencil: Stencil,
    costs: &mut Costs,
    [ground, turned_ground]: [G; 2],
    mut due: Lines,
) -> Lines {
    let mut changed = sweep::<S, G, ANY_ANGLE>(simd, stencil, costs, ground, due.rows);
    let mut turned = Plane([0; LEN]);
    transpose_halo(costs, &mut turned.0);
    transpose(simd, costs, &mut turned.0, Lines::ALL);
    due.columns |= changed.columns;
    loop {
        let across =
            sweep::<S, G, ANY_ANGLE>(simd, stencil, &mut turned.0, turned_ground, due.columns);
        if across.is_empty() {
            return changed;
        }
        transpose(simd, &turned.0, costs, across);
        changed |= Lines { rows: across.columns, columns: across.rows };

        due = sweep::<S, G, ANY_ANGLE>(simd, stencil, costs, ground, across.columns);
        if due.is_empty() {
            return changed;
        }
        transpose(simd, costs, &mut turned.0, due);
        changed |= due;
    }
}

/// Sweeps down and up from the lines in `due` until neither direction changes anything.
#[inline(always)]
fn sweep<S: Simd, G: Ground, const ANY_ANGLE: bool>(
    simd: S,
    stencil: Stencil,
    costs: &mut Costs,
    ground: G,
    due: u64,
) -> Lines {
    // The lines that have one of the tile's own lines below them, and above them.
    const ABOVE_OWN: u64 = (1 << SIDE) - 1;
    const BELOW_OWN: u64 = ABOVE_OWN << 2;
    let (mut down, mut up) = (due & ABOVE_OWN, due & BELOW_OWN);
    let mut rows = 0;
    let mut columns = [i32x8::splat(simd, 0); BLOCKS];
    let mut going_down = true;
    while down | up != 0 {
        going_down = up == 0 || (going_down && down != 0);
        let (from, to) = if going_down {
            let from = down.trailing_zeros() as usize;
            down &= down - 1;
            (from, from + 1)
        } else {
            let from = up.ilog2() as usize;
            up ^= 1 << from;
            (from, from - 1)
        };
        if offer_line::<S, G, ANY_ANGLE>(simd, stencil, costs, ground, from, to, &mut columns) {
            rows |= 1 << to;
            down |= 1 << to & ABOVE_OWN;
            up |= 1 << to & BELOW_OWN;
        }
    }
    let mut changed = Lines { rows, columns: 0 };
    for (block, flips) in columns.into_iter().enumerate() {
        changed.columns |= flips.simd_ne(0).to_bitmask() << (block * LANES + 1);
    }
    changed
}

/// Offers line `to` what line `from` holds, and says whether it took anything.
#[inline(always)]
fn offer_line<S: Simd, G: Ground, const ANY_ANGLE: bool>(
    simd: S,
    stencil: Stencil,
    costs: &mut Costs,
    ground: G,
    from: usize,
    to: usize,
    changed_columns: &mut [i32x8<S>; BLOCKS],
) -> bool {
    let (from, to) = (from * STRIDE, to * STRIDE);
    let (source, target) = (load_line(simd, costs, from), load_line(simd, costs, to));
    let steps = stencil.metric.half_steps();
    let (straight, diagonal) = (steps.straight as i32, steps.diagonal.unwrap_or(0) as i32);
    let no_diagonals = if steps.diagonal.is_some() { 0 } else { i32::WALL };
    let unreached = i32x8::splat(simd, stencil.unreached as i32);

    // What each source offers diagonally; nothing if the target's side of the corner is a wall.
    let mut leaving = source;
    if !ANY_ANGLE {
        for (block, leaving) in leaving.iter_mut().enumerate() {
            let half_step = ground.lanes(simd, from + block * LANES) * diagonal;
            *leaving = (*leaving + half_step) | (target[block] & i32::WALL);
        }
    }

    let mut flips = i32x8::splat(simd, 0);
    for block in 1..=BLOCKS {
        let index = to + block * LANES;
        let (ahead, weight) = (source[block], ground.lanes(simd, index));
        let beside = cheaper(
            leaving[block - 1].slide::<{ LANES - 1 }>(leaving[block]),
            leaving[block].slide::<1>(leaving[block + 1]),
        );
        let offer = if ANY_ANGLE {
            let step = weight * (2 * straight);
            any_angle_lanes(cheaper(ahead, unreached), cheaper(beside, unreached), step)
        } else {
            let both_weights = weight + ground.lanes(simd, from + block * LANES);
            let corner_blocked = (ahead & i32::WALL) | no_diagonals;
            let round_corner = (beside + weight * diagonal) | corner_blocked;
            cheaper(cheaper(ahead + both_weights * straight, round_corner), unreached)
        };
        let taken = target[block].min(offer);
        taken.store_slice(&mut costs[index..index + LANES]);
        flips |= taken ^ target[block];
        changed_columns[block - 1] |= taken ^ target[block];
    }
    flips.simd_eq(0).any_false()
}

#[inline(always)]
fn load_line<S: Simd>(simd: S, costs: &Costs, start: usize) -> [i32x8<S>; BLOCKS + 2] {
    let span = &costs[start..start + SPAN];
    let mut line = [i32x8::splat(simd, 0); BLOCKS + 2];
    for (block, lanes) in line.iter_mut().zip(span.as_chunks::<LANES>().0) {
        *block = i32x8::load_array_ref(simd, lanes);
    }
    line
}

/// The lower of two costs, where a wall is higher than any.
#[inline(always)]
fn cheaper<S: Simd>(a: i32x8<S>, b: i32x8<S>) -> i32x8<S> {
    a.bitcast::<u32x8<S>>().min(b.bitcast::<u32x8<S>>()).bitcast()
}

fn transpose_halo(from: &Costs, to: &mut Costs) {
    for edge in [-1, SIDE] {
        for along in -1..SIDE + 1 {
            to[at(edge, along)] = from[at(along, edge)];
            to[at(along, edge)] = from[at(edge, along)];
        }
    }
}

/// Copies, transposed, the 8×8 squares in which a `changed` row meets a changed column.
#[inline(always)]
fn transpose<S: Simd>(simd: S, from: &Costs, to: &mut Costs, changed: Lines) {
    let starts = |lines: u64| {
        let touched = |block: usize| u64::from((lines >> (1 + block * LANES)) as u8 != 0) << block;
        set_bits((0..BLOCKS).map(touched).sum()).map(|block| block % BLOCKS as i32 * LANES as i32)
    };
    for y in starts(changed.rows) {
        for x in starts(changed.columns) {
            let mut square = [i32x8::splat(simd, 0); LANES];
            for (line, lanes) in square.iter_mut().enumerate() {
                *lanes = i32x8::from_slice(simd, &from[at(x, y) + line * STRIDE..][..LANES]);
            }
            // Three perfect shuffles transpose eight lines of eight.
            for _ in 0..3 {
                let old = square;
                for pair in 0..LANES / 2 {
                    (square[2 * pair], square[2 * pair + 1]) = old[pair].interleave(old[pair + 4]);
                }
            }
            for (line, lanes) in square.iter().enumerate() {
                lanes.store_slice(&mut to[at(y, x) + line * STRIDE..][..LANES]);
            }
        }
    }
}
