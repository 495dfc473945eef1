//! Costs within one tile, with no way out of it.

use fearless_simd::{Level, dispatch};

use super::changes::Lines;
use super::cost::Cost;
use super::plane::{LEN, Plane};
use super::stencil::Stencil;
use super::terrain::{Outline, Terrain, Weights};
use super::tile::{Bench, Tile};
use crate::map::{BitGrid, Cell, Map};
use crate::nav::Metric;

pub(crate) struct LoneTile<'a> {
    terrain: Terrain<'a>,
    stencil: Stencil,
    origin: Cell,
    outline: Outline,
    tile: Box<Tile<i32>>,
    /// The tile with no cell reached.
    blank: Box<Plane<i32>>,
    bench: Box<Bench>,
}

impl<'a> LoneTile<'a> {
    /// It lies nowhere until it is [moved](Self::move_to).
    pub fn new(map: &'a Map, open: &'a BitGrid, metric: Metric) -> Self {
        let (terrain, origin) = (Terrain::new(map, open), Cell::new(i32::MIN / 2, 0));
        let (stencil, blank) =
            (Stencil { metric, unreached: i32::HIGHEST }, Box::new(Plane([i32::WALL; LEN])));
        let (outline, tile, bench) =
            (terrain.outline(origin), Tile::walled(), Box::new(Bench::new()));
        Self { terrain, stencil, origin, outline, tile, blank, bench }
    }

    /// `origin` is the first cell of a tile on the map.
    pub fn move_to(&mut self, origin: Cell) {
        if std::mem::replace(&mut self.origin, origin) != origin {
            self.outline = self.terrain.outline(origin);
            let weights = self.terrain.weights(origin);
            dispatch!(Level::new(), simd => self.tile.lay_out(simd, self.stencil, &self.outline, weights));
            self.blank.0 = self.tile.costs.0;
        }
    }

    /// A bit for each place along a side where a step leads into the next tile.
    pub fn crossings(&self, side: usize) -> u32 {
        self.outline.crossings(side)
    }

    /// The cost of its ground, if that is even and has no wall.
    pub fn plain_weight(&self) -> Option<u8> {
        match self.tile.weights {
            Weights::Even(weight) if self.outline.is_all_open() => Some(weight),
            _ => None,
        }
    }

    /// Finds the cost from the nearest of some of its cells to all the others.
    pub fn spread_from(&mut self, cells: &mut dyn Iterator<Item = Cell>) {
        let (Self { tile, blank, bench, origin, .. }, mut entered) = (&mut *self, Lines::default());
        tile.costs.0 = blank.0;
        cells.for_each(|cell| {
            tile.enter((cell.x - origin.x, cell.y - origin.y), 0, &mut entered, bench)
        });
        dispatch!(Level::new(), simd => self.tile.settle(simd, self.stencil, [entered, Lines::default()], &mut self.bench));
    }

    /// Of one of its cells, in the metric's whole numbers.
    pub fn cost(&self, cell: Cell) -> Option<i64> {
        let cost = self.tile.costs[(cell.x - self.origin.x, cell.y - self.origin.y)].into();
        self.stencil.is_reached(cost).then_some(cost)
    }
}
