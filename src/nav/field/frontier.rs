//! Settles a tile cell by cell, the fast way where walls would turn a sweep back at every step.

use fearless_simd::{i32x8, prelude::*, u8x32};

use super::changes::Border;
use super::cost::Cost;
use super::passages::Passages;
use super::plane::{Edge, LEN, Plane, SIDE, STRIDE, at, offset};
use super::stencil::{Stencil, any_angle, any_angle_lanes, cheaper};
use crate::nav::metric::{AROUND, HalfSteps, Metric};
use crate::simd::set_bits;

/// A power of two above the plane's length, so that the queue can hold every cell at once.
const CAPACITY: usize = LEN.next_power_of_two();
/// The stretch of a plane from a cell's top left neighbour to its bottom right one.
const NEAR: usize = 2 * STRIDE + 3;
const MIDDLE: usize = NEAR / 2;

/// Where each of a cell's neighbours is in that stretch.
const RING: [usize; 8] = {
    let (mut ring, mut towards) = ([0; 8], 0);
    while towards < 8 {
        ring[towards] = MIDDLE.wrapping_add_signed(offset(AROUND[towards]));
        towards += 1;
    }
    ring
};
/// For each neighbour, the two that are as near to it as to the cell, or at right angles to it.
const FLANKS: [[usize; 2]; 8] = [[2, 3], [2, 3], [0, 1], [0, 1], [0, 2], [1, 3], [1, 2], [0, 3]];

/// Where in its tile a cell is.
#[derive(Clone, Copy)]
struct Place {
    /// A bit for each of its neighbours that is the tile's own.
    own: u8,
    /// Its number along the four sides of the border, if it is below 128. A corner counts to a row.
    on_border: u8,
}

const PLACES: [Place; CAPACITY] = {
    let (mut places, mut n) = ([Place { own: 0, on_border: u8::MAX }; CAPACITY], 0);
    while n < SIDE * SIDE * 8 {
        let (cell, towards) = (at(n / 8 % SIDE, n / 8 / SIDE), n as usize % 8);
        places[cell + RING[towards] - MIDDLE].own |= 1 << (towards ^ 1);
        if n < 4 * SIDE {
            places[Edge::ALL[(n / SIDE) as usize].own(n % SIDE)].on_border = n as u8;
        }
        n += 1;
    }
    places
};

/// The cells whose cost has fallen and has not been offered on yet, first in, first out.
pub(super) struct Frontier {
    queue: [u16; CAPACITY],
    head: usize,
    tail: usize,
    is_waiting: [bool; CAPACITY],
}

impl Frontier {
    pub const fn new() -> Self {
        Self { queue: [0; CAPACITY], head: 0, tail: 0, is_waiting: [false; CAPACITY] }
    }

    /// Adds a cell, unless it waits already.
    #[inline(always)]
    pub fn push(&mut self, cell: usize) {
        if !std::mem::replace(&mut self.is_waiting[cell % CAPACITY], true) {
            self.queue[self.tail % CAPACITY] = cell as u16;
            self.tail += 1;
        }
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<usize> {
        (self.head != self.tail).then(|| {
            let cell = usize::from(self.queue[self.head % CAPACITY]) % CAPACITY;
            self.head += 1;
            self.is_waiting[cell] = false;
            cell
        })
    }

    /// Adds the tile's own cells around `cell`, which may be in the halo.
    pub fn push_around(&mut self, cell: usize) {
        for towards in set_bits(PLACES[cell].own.into()) {
            self.push(cell + RING[towards as usize] - MIDDLE);
        }
    }

    /// Takes every offer that follows from the waiting cells. Returns the border cells among all
    /// that waited.
    #[inline(always)]
    pub fn settle<S: Simd, C: Cost>(
        &mut self,
        simd: S,
        stencil: Stencil,
        costs: &mut Plane<C>,
        passages: &Passages,
        weight: impl Fn(usize) -> i64 + Copy,
    ) -> Border {
        let steps = stencil.metric.half_steps();
        let unit = i64::from(stencil.metric.unit());
        if stencil.metric == Metric::AnyAngle {
            self.spread(
                simd,
                costs,
                passages,
                #[inline(always)]
                |near, first| any_angle_offers(simd, near, |place| weight(first + place)),
                #[inline(always)]
                |[from, cell, next], [before, cost]| {
                    let step = unit * weight(next);
                    let is_bend = from + next != 2 * cell;
                    if is_bend { any_angle(cost, before, step) } else { cost + step }
                },
            )
        } else {
            self.spread(
                simd,
                costs,
                passages,
                #[inline(always)]
                |near, first| grid_offers(steps, near, |place| weight(first + place)),
                #[inline(always)]
                |[_, cell, next], [_, cost]| cost + unit / 2 * (weight(cell) + weight(next)),
            )
        }
    }

    /// `offers` is given a cell's surroundings, and where they start in the plane.
    #[inline(always)]
    fn spread<S: Simd, C: Cost>(
        &mut self,
        simd: S,
        costs: &mut Plane<C>,
        passages: &Passages,
        offers: impl Fn(&[C; NEAR], usize) -> Offers,
        offer_in_passage: impl Fn([usize; 3], [i64; 2]) -> i64 + Copy,
    ) -> Border {
        let mut waited = [0_u8; 256];
        while let Some(cell) = self.pop() {
            let Place { own, on_border } = PLACES[cell];
            waited[usize::from(on_border)] = 1;
            let (first, cost) = (cell - MIDDLE, costs.0[cell].wide());
            let near = costs.0[first..first + NEAR].try_into().expect("that long");
            let Offers { more, gainers } = offers(near, first);
            for towards in set_bits(gainers & u64::from(own)).map(|towards| towards as usize % 8) {
                let next = first + RING[towards];
                // A passage may have led round to it meanwhile.
                costs.0[next] = costs.0[next].min(C::narrow(cost + i64::from(more[towards])));
                let last = if towards < 4 {
                    passages.follow(costs, (cell, next), offer_in_passage)
                } else {
                    Some(next)
                };
                last.into_iter().for_each(|last| self.push(last));
            }
        }
        let side = |towards: usize| {
            let cells = &waited[towards * SIDE as usize..][..SIDE as usize];
            u8x32::from_slice(simd, cells).simd_ne(0).to_bitmask() as u32
        };
        Border::of_sides([side(0), side(1), side(2), side(3)])
    }
}

/// What a cell offers its neighbours.
struct Offers {
    /// By how much each offer exceeds its own cost.
    more: [i32; 8],
    /// A bit for each neighbour that gains.
    gainers: u64,
}

/// Negative if a diagonal step to this neighbour would touch a wall.
#[inline(always)]
fn corner<C: Cost>(near: &[C; NEAR], towards: usize) -> i64 {
    let [a, b] = FLANKS[towards];
    near[RING[towards]].wide() | near[RING[a]].wide() | near[RING[b]].wide()
}

#[inline(always)]
fn grid_offers<C: Cost>(
    steps: HalfSteps,
    near: &[C; NEAR],
    weight: impl Fn(usize) -> i64,
) -> Offers {
    let cost = |towards: usize| near[RING[towards]].wide();
    let mut more = [0; 8];
    for (towards, more) in more.iter_mut().enumerate() {
        let half = if towards < 4 { steps.straight } else { steps.diagonal.unwrap_or(0) };
        *more = half as i32 * (weight(MIDDLE) + weight(RING[towards])) as i32;
    }
    let gains =
        |towards: usize| u64::from(near[MIDDLE].wide() + i64::from(more[towards]) < cost(towards));
    let mut gainers = (0..4).fold(0, |gainers, towards| gainers | gains(towards) << towards);
    if steps.diagonal.is_some()
        && corner(near, 4) & corner(near, 5) & corner(near, 6) & corner(near, 7) >= 0
    {
        for towards in 4..8 {
            gainers |= (gains(towards) & u64::from(corner(near, towards) >= 0)) << towards;
        }
    }
    Offers { more, gainers }
}

/// The cell lies ahead of the neighbours at its sides, and beside the way of those at its corners.
#[inline(always)]
fn any_angle_offers<S: Simd, C: Cost>(
    simd: S,
    near: &[C; NEAR],
    weight: impl Fn(usize) -> i64,
) -> Offers {
    let seen = |place: usize| near[place].seen_from(near[MIDDLE]);
    let flank = |side: usize| i32x8::from_fn(simd, |towards| seen(RING[FLANKS[towards][side]]));
    let flank = cheaper(cheaper(flank(0), flank(1)), i32x8::splat(simd, i32::HIGHEST as i32));
    let middle = i32x8::splat(simd, seen(MIDDLE));
    let step = i32x8::from_fn(simd, |towards| weight(RING[towards]) as i32);
    let is_side = i32x8::from_fn(simd, |towards| towards as i32).simd_lt(4);
    let (ahead, beside) = (is_side.select(middle, flank), is_side.select(flank, middle));
    let offers = any_angle_lanes(ahead, beside, step * Metric::AnyAngle.unit() as i32);
    let costs = i32x8::from_fn(simd, |towards| seen(RING[towards]));
    Offers { more: *(offers - middle), gainers: offers.simd_lt(costs).to_bitmask() }
}
