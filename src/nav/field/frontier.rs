//! Settles a tile cell by cell, the fast way where walls would turn a sweep back at every step.

use super::changes::Border;
use super::cost::Cost;
use super::plane::{AROUND, LEN, Plane, SIDE, STRIDE, at};
use super::stencil::{MOVES, Stencil, any_angle};
use crate::nav::Metric;

/// A power of two above the plane's length, so that the queue can hold every cell at once.
const CAPACITY: usize = LEN.next_power_of_two();

/// The cells whose cost has fallen and has not been offered on yet, first in, first out.
pub(super) struct Frontier {
    queue: [u16; CAPACITY],
    head: usize,
    tail: usize,
    /// Whether a cell may join the queue: it is the tile's own, and not waiting in it.
    may_join: [bool; CAPACITY],
}

const IS_OWN: [bool; CAPACITY] = {
    let mut own = [false; CAPACITY];
    let mut cell = 0;
    while cell < SIDE * SIDE {
        own[at(cell % SIDE, cell / SIDE)] = true;
        cell += 1;
    }
    own
};

impl Frontier {
    pub const fn new() -> Self {
        Self { queue: [0; CAPACITY], head: 0, tail: 0, may_join: IS_OWN }
    }

    /// Adds one of the tile's own cells, unless it waits already.
    #[inline(always)]
    pub fn push(&mut self, cell: usize) {
        self.queue[self.tail % CAPACITY] = cell as u16;
        self.tail += usize::from(std::mem::take(&mut self.may_join[cell % CAPACITY]));
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<usize> {
        (self.head != self.tail).then(|| {
            let cell = usize::from(self.queue[self.head % CAPACITY]) % CAPACITY;
            self.head += 1;
            self.may_join[cell] = true;
            cell
        })
    }

    /// Adds the tile's own cells around `place`, which may be in the halo.
    #[inline(always)]
    pub fn push_around(&mut self, (x, y): (i32, i32)) {
        for (x, y) in AROUND.map(|(dx, dy)| (x + dx, y + dy)) {
            if (0..SIDE).contains(&x) && (0..SIDE).contains(&y) {
                self.push(at(x, y));
            }
        }
    }

    /// Takes every offer that follows from the waiting cells. Returns the border cells among all
    /// that waited.
    #[inline(always)]
    pub fn settle<C: Cost>(
        &mut self,
        stencil: Stencil,
        costs: &mut Plane<C>,
        weight: impl Fn(usize) -> i64 + Copy,
    ) -> Border {
        let mut changed = Border::default();
        while let Some(cell) = self.pop() {
            mark_if_on_border(&mut changed, cell);
            if stencil.metric == Metric::AnyAngle {
                self.offer_any_angle(stencil, costs, weight, cell);
            } else {
                self.offer_on_grid(stencil, costs, weight, cell);
            }
        }
        changed
    }

    #[inline(always)]
    fn offer_on_grid<C: Cost>(
        &mut self,
        stencil: Stencil,
        costs: &mut Plane<C>,
        weight: impl Fn(usize) -> i64,
        cell: usize,
    ) {
        let steps = stencil.metric.half_steps();
        let cost = costs.0[cell].wide();
        let offer = |to: usize, half: u32| cost + i64::from(half) * (weight(cell) + weight(to));
        for (forward, sideways) in MOVES {
            let ahead = cell.wrapping_add_signed(forward);
            self.offer(costs, ahead, offer(ahead, steps.straight));
            let beside = cell.wrapping_add_signed(sideways);
            if let Some(diagonal) = steps.diagonal
                && costs.0[ahead].wide() | costs.0[beside].wide() >= 0
            {
                let corner = ahead.wrapping_add_signed(sideways);
                self.offer(costs, corner, offer(corner, diagonal));
            }
        }
    }

    #[inline(always)]
    fn offer_any_angle<C: Cost>(
        &mut self,
        stencil: Stencil,
        costs: &mut Plane<C>,
        weight: impl Fn(usize) -> i64,
        cell: usize,
    ) {
        let unit = i64::from(Metric::AnyAngle.unit());
        let cost = costs.0[cell].wide();
        for (forward, sideways) in MOVES {
            let flanks = [sideways, -sideways].map(|side| cell.wrapping_add_signed(side));
            let flank_costs = flanks.map(|flank| stencil.source(costs.0[flank]));
            let to = cell.wrapping_add_signed(forward);
            if costs.0[to].wide() > cost {
                let beside = flank_costs[0].min(flank_costs[1]);
                self.offer(costs, to, any_angle(cost, beside, unit * weight(to)));
            }
            // This cell is also the diagonal one for the cells past its flanks.
            for (flank, ahead) in flanks.into_iter().zip(flank_costs) {
                let to = flank.wrapping_add_signed(forward);
                if cost < ahead && ahead < costs.0[to].wide() {
                    self.offer(costs, to, any_angle(ahead, cost, unit * weight(to)));
                }
            }
        }
    }

    #[inline(always)]
    pub fn offer<C: Cost>(&mut self, costs: &mut Plane<C>, to: usize, offer: i64) {
        if offer < costs.0[to].wide() && IS_OWN[to] {
            costs.0[to] = C::narrow(offer);
            self.push(to);
        }
    }
}

#[inline(always)]
pub(super) fn place_of(cell: usize) -> (i32, i32) {
    let from_first = cell - at(0, 0);
    ((from_first % STRIDE) as i32, (from_first / STRIDE) as i32)
}

#[inline(always)]
fn mark_if_on_border(border: &mut Border, cell: usize) {
    let (x, y) = place_of(cell);
    if (1..SIDE - 1).contains(&x) && (1..SIDE - 1).contains(&y) {
        return;
    }
    let mut lines = super::changes::Lines::default();
    lines.mark((x, y));
    *border |= lines.on_border();
}
