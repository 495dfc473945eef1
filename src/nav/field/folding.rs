//! A tile that has given up its memory, and gets its costs back when they are next read.
//!
//! A settled tile with no source in it has only one state for its halo and its ground. So those
//! are all that is kept, and no reader can tell whether a tile was ever folded.

use std::sync::OnceLock;

use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use super::changes::Lines;
use super::cost::Cost;
use super::plane::SIDE;
use super::stencil::Stencil;
use super::terrain::{Outline, Weights};
use super::tile::{Bench, Tile};

const HALO: usize = 4 * (SIDE as usize + 1);

#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "C: Cost")]
struct Folded<C> {
    stencil: Stencil,
    #[serde(with = "crate::storage::array")]
    halo: [C; HALO],
    outline: Outline,
    weights: Weights,
}

/// The `n`th cell of the halo, going round it.
fn in_halo(n: usize) -> (i32, i32) {
    let along = (n % (HALO / 4)) as i32;
    [(along, -1), (SIDE, along), (along - 1, SIDE), (-1, along - 1)][n / (HALO / 4)]
}

/// The place of one tile in a wave: empty, whole or folded.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "C: Cost")]
pub(super) struct Shelf<C> {
    #[serde(with = "crate::storage::once")]
    whole: OnceLock<Box<Tile<C>>>,
    folded: Option<Box<Folded<C>>>,
}

impl<C: Cost> Shelf<C> {
    pub fn holding(tile: Option<Box<Tile<C>>>) -> Self {
        Self { whole: tile.map_or_else(OnceLock::new, OnceLock::from), folded: None }
    }

    pub fn is_empty(&self) -> bool {
        self.whole.get().is_none() && self.folded.is_none()
    }

    #[inline(always)]
    pub fn get(&self) -> Option<&Tile<C>> {
        match self.whole.get() {
            Some(tile) => Some(tile),
            None => {
                self.folded.as_ref().map(|folded| &**self.whole.get_or_init(|| folded.unfold()))
            }
        }
    }

    pub fn take(&mut self) -> Option<Box<Tile<C>>> {
        let folded = self.folded.take();
        self.whole.take().or_else(|| Some(folded?.unfold()))
    }

    /// The tile must be settled, and hold no source.
    pub fn fold(&mut self, stencil: Stencil) {
        if let Some(tile) = self.whole.take()
            && self.folded.is_none()
        {
            let halo = std::array::from_fn(|n| tile.costs[in_halo(n)]);
            self.folded = Some(Box::new(Folded {
                stencil,
                halo,
                outline: Outline::of(&tile.costs),
                weights: tile.weights,
            }));
        }
    }

    pub fn memory(&self) -> usize {
        self.whole.get().map_or(0, |tile| tile.memory())
            + self
                .folded
                .as_ref()
                .map_or(0, |folded| size_of::<Folded<C>>() + folded.weights.memory())
    }
}

impl<C: Cost> Folded<C> {
    #[cold]
    fn unfold(&self) -> Box<Tile<C>> {
        let (mut tile, mut bench, mut entered) = (Tile::walled(), Bench::new(), Lines::default());
        dispatch!(Level::new(), simd => {
            tile.lay_out(simd, self.stencil, &self.outline, self.weights.clone());
            for (n, cost) in self.halo.into_iter().enumerate() {
                tile.enter(in_halo(n), cost.wide(), &mut entered, &mut bench);
            }
            tile.settle(simd, self.stencil, [Lines::default(), entered], &mut bench);
        });
        tile
    }
}
