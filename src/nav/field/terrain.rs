//! A tile's share of the map: where its walls are, and what its ground costs.

use fearless_simd::{i32x8, mask32x8, prelude::*};

use super::cost::Cost;
use super::plane::{LEN, Plane, SIDE, at};
use crate::map::{BitGrid, Cell, CellRect, Map};
use crate::simd::LANES;

/// The ground that a wave runs over.
#[derive(Clone, Copy)]
pub(super) struct Terrain<'a> {
    map: &'a Map,
    /// The cells where the body fits.
    pub open: &'a BitGrid,
    pub cheapest: u8,
    is_even: bool,
}

/// The terrain costs of a tile and its halo.
#[derive(Clone)]
pub(super) enum Weights {
    Even(u8),
    /// As they lie, and transposed.
    Varied(Box<[Plane<u8>; 2]>),
}

impl Weights {
    #[inline(always)]
    pub fn at(&self, index: usize) -> i64 {
        match self {
            Self::Even(weight) => (*weight).into(),
            Self::Varied(planes) => planes[0].0[index].into(),
        }
    }
}

impl<'a> Terrain<'a> {
    pub fn new(map: &'a Map, open: &'a BitGrid) -> Self {
        Self { map, open, cheapest: map.cheapest(), is_even: map.is_even() }
    }

    /// Row `y` of the tile at `origin`: a bit for each open cell, from the left halo on.
    #[inline(always)]
    pub fn open_in_row(self, origin: Cell, y: i32) -> u64 {
        self.open.window(origin.x - 1, origin.y + y) & ((1 << (SIDE + 2)) - 1)
    }

    /// Marks the walls in a plane, and gives every other cell the cost `unreached`.
    #[inline(always)]
    pub fn lay_out<S: Simd, C: Cost>(
        self,
        simd: S,
        origin: Cell,
        unreached: C,
        costs: &mut Plane<C>,
    ) {
        for y in -1..SIDE + 1 {
            let open = self.open_in_row(origin, y);
            let blank = |x: i32| if open >> (x + 1) & 1 == 1 { unreached } else { C::WALL };
            (costs[(-1, y)], costs[(SIDE, y)]) = (blank(-1), blank(SIDE));
            let own = &mut costs.0[at(0, y)..at(SIDE, y)];
            let Some(own) = C::as_lanes(own) else {
                (0..SIDE).for_each(|x| costs[(x, y)] = blank(x));
                continue;
            };
            let [wall, unreached] =
                [i32::WALL, unreached.wide() as i32].map(|cost| i32x8::splat(simd, cost));
            for (block, lanes) in own.chunks_exact_mut(LANES).enumerate() {
                let open = mask32x8::from_bitmask(simd, open >> (1 + block * LANES));
                open.select(unreached, wall).store_slice(lanes);
            }
        }
    }

    /// How many times a wall's edge turns in the tile. Each turn may cost another round of sweeps.
    #[inline(always)]
    pub fn corners(self, origin: Cell) -> u32 {
        let mut corners = 0;
        let mut above = self.open_in_row(origin, 0);
        for y in 1..SIDE + 1 {
            let row = self.open_in_row(origin, y);
            let edges = above ^ row;
            corners += ((edges ^ edges >> 1) & ((1 << SIDE) - 1)).count_ones();
            above = row;
        }
        corners
    }

    /// Whether a straight line over `cell` is as cheap as a route can be.
    pub fn is_plain(self, cell: Cell) -> bool {
        self.open.get(cell) && (self.is_even || self.map.cost(cell) == self.cheapest)
    }

    /// The first column from `from.x` to `last` that is not plain, or one past `last`.
    pub fn end_of_plain(self, from: Cell, last: i32) -> i32 {
        let end = self.open.next_column(from.x, from.y, false).min(last + 1);
        if self.is_even {
            return end;
        }
        (from.x..end).find(|&x| !self.is_plain(Cell::new(x, from.y))).unwrap_or(end)
    }

    pub fn weights(self, origin: Cell) -> Weights {
        if self.is_even {
            return Weights::Even(self.cheapest);
        }
        let area = CellRect::new(origin.offset(-1, -1), origin.offset(SIDE, SIDE));
        let area = area.intersection(self.map.bounds()).expect("a tile starts on the map");
        let rows = (area.min.y..=area.max.y).map(|y| {
            let [first, last] = [area.min.x, area.max.x].map(|x| self.map.index(Cell::new(x, y)));
            (y - origin.y, &self.map.costs()[first..=last])
        });
        // Subtracting one makes a wall the highest of all.
        let (lowest, highest) = rows.clone().fold((u8::MAX, 0), |range, (_, costs)| {
            costs.iter().fold(range, |(low, high), &c| (low.min(c.wrapping_sub(1)), high.max(c)))
        });
        if lowest.wrapping_add(1) == highest {
            return Weights::Even(highest);
        }
        let mut planes = Box::new([Plane([0; LEN]), Plane([0; LEN])]);
        for (y, costs) in rows {
            for (x, &cost) in (area.min.x - origin.x..).zip(costs) {
                (planes[0][(x, y)], planes[1][(y, x)]) = (cost, cost);
            }
        }
        Weights::Varied(planes)
    }
}
