//! A tile's share of the map: where its walls are, and what its ground costs.

use std::hint::select_unpredictable;

use fearless_simd::{i32x8, prelude::*};
use serde::{Deserialize, Serialize};

use super::cost::Cost;
use super::plane::{LEN, Plane, SIDE, at};
use crate::map::{BitGrid, Cell, CellRect, Map};
use crate::simd::LANES;

/// With more corners of walls than this to each open square of 2×2 cells, sweeps are the slower way.
const CORNERS_PER_OPEN_SQUARE: u32 = 8;

/// The ground that a wave runs over.
#[derive(Clone, Copy)]
pub(super) struct Terrain<'a> {
    map: &'a Map,
    /// The cells where the body fits.
    open: &'a BitGrid,
    pub cheapest: u8,
    is_even: bool,
}

/// The terrain costs of a tile and its halo.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Weights {
    Even(u8),
    /// As they lie, and transposed.
    Varied(Box<[Plane<u8>; 2]>),
}

impl Weights {
    pub fn memory(&self) -> usize {
        if let Self::Varied(planes) = self { size_of_val(&**planes) } else { 0 }
    }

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

    /// The same walls on plain ground.
    pub fn levelled(self) -> Self {
        Self { cheapest: Map::OPEN, is_even: true, ..self }
    }

    #[inline(always)]
    pub fn outline(self, origin: Cell) -> Outline {
        let mut rows = [0; _];
        for (row, y) in rows.iter_mut().zip(origin.y - 1..) {
            *row = self.open.window(origin.x - 1, y);
        }
        Outline(rows)
    }

    /// Whether a straight line over `cell` is as cheap as a route can be.
    pub fn is_plain(self, cell: Cell) -> bool {
        self.open.get(cell) && (self.is_even || self.map.cost(cell) == self.cheapest)
    }

    /// The first column from `from.x` to `last` that is not plain, or one past `last`.
    pub fn end_of_plain(self, from: Cell, last: i32) -> i32 {
        let end = self.open.next_column(from.x..last + 1, from.y, false);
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

/// For each row of a tile and its halo, a bit for each open cell, from the left halo on.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Outline(#[serde(with = "crate::storage::array")] [u64; SIDE as usize + 2]);

impl Outline {
    pub fn of<C: Cost>(costs: &Plane<C>) -> Self {
        let row = |y: i32| {
            (-1..SIDE + 1).fold(0, |bits, x| bits | u64::from(costs[(x, y)] != C::WALL) << (x + 1))
        };
        Self(std::array::from_fn(|line| row(line as i32 - 1)))
    }

    pub fn is_all_open(&self) -> bool {
        self.0[1..=SIDE as usize].iter().all(|&row| (row >> 1) as u32 == u32::MAX)
    }

    /// A bit for each place along a side where the cells on both sides of the border are open.
    pub fn crossings(&self, side: usize) -> u32 {
        const LAST: usize = SIDE as usize;
        let down = |first: usize| {
            (self.0[1..=LAST].iter().rev())
                .fold(0, |bits, row| bits << 1 | u32::from(row >> first & 3 == 3))
        };
        let across = |first: usize| ((self.0[first] & self.0[first + 1]) >> 1) as u32;
        if side < 2 { down(side * LAST) } else { across((side - 2) * LAST) }
    }

    /// Marks the walls in a plane, and gives every other cell the cost `unreached`.
    #[inline(always)]
    pub fn lay_out<S: Simd, C: Cost>(&self, simd: S, unreached: C, costs: &mut Plane<C>) {
        for (y, &open) in (-1..SIDE + 1).zip(&self.0) {
            let blank = |x: i32| select_unpredictable(open >> (x + 1) & 1 == 1, unreached, C::WALL);
            (costs[(-1, y)], costs[(SIDE, y)]) = (blank(-1), blank(SIDE));
            let Some(own) = C::as_lanes(&mut costs.0[at(0, y)..at(SIDE, y)]) else {
                (0..SIDE).for_each(|x| costs[(x, y)] = blank(x));
                continue;
            };
            let [wall, unreached, open] = [i32::WALL, unreached.wide() as i32, (open >> 1) as i32];
            for (block, lanes) in own.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                let bits = i32x8::from_fn(simd, |lane| 1 << (block * LANES + lane));
                let is_wall = (bits & open).simd_eq(0);
                is_wall
                    .select(wall.simd_into(simd), i32x8::splat(simd, unreached))
                    .store_slice(lanes);
            }
        }
    }

    /// Whether the tile is all narrow, winding passages. Each turn may cost another round of sweeps,
    /// and only where cells lie abreast can a sweep gain on going cell by cell.
    #[inline(always)]
    pub fn is_cramped(&self) -> bool {
        let (mut corners, mut open_squares) = (0, 0);
        // Three rows apart, the samples fall out of step with the pattern of a maze.
        for pair in self.0.windows(2).step_by(3) {
            let (edges, open) = (pair[0] ^ pair[1], pair[0] & pair[1]);
            corners += ((edges ^ edges >> 1) as u32).count_ones();
            open_squares += ((open & open >> 1) as u32).count_ones();
        }
        corners > CORNERS_PER_OPEN_SQUARE * (open_squares + 1)
    }
}
