//! The cells that a wave starts from.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::any_wave::AnyWave;
use super::tiling::Tiling;
use crate::map::{Cell, CellRect};

/// A fleeing unit values each step away from the threat at 6/5 of its cost. The surplus lets it
/// run past the threat to a far place rather than cower in a near corner.
const URGE_TO_FLEE: (i64, i64) = (6, 5);

/// A part of a goal that lies in one tile.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Seed {
    tile: usize,
    cells: CellRect,
    start: i64,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Sources {
    /// In the order of their tiles.
    Goals(Vec<Seed>),
    /// Every cell that a threat's wave reached; the farther from it, the lower the start.
    AwayFrom { threat: Arc<AnyWave>, farthest: i64, costliest: u8 },
}

impl Sources {
    pub fn goals(tiling: Tiling, goals: impl IntoIterator<Item = (CellRect, i64)>) -> Self {
        let mut seeds = Vec::new();
        for (area, start) in goals {
            seeds.extend(tiling.covering(area).filter_map(|tile| {
                Some(Seed { tile, cells: area.intersection(tiling.cells(tile))?, start })
            }));
        }
        seeds.sort_by_key(|seed| seed.tile);
        Self::Goals(seeds)
    }

    pub fn away_from(threat: Arc<AnyWave>, costliest: u8) -> Self {
        let mut farthest = 0;
        threat.for_each_reached_in(threat.tiling().bounds, |_, cost| farthest = farthest.max(cost));
        Self::AwayFrom { threat, farthest, costliest }
    }

    pub fn is_in(&self, tile: usize) -> bool {
        match self {
            Self::Goals(seeds) => seeds.binary_search_by_key(&tile, |seed| seed.tile).is_ok(),
            Self::AwayFrom { .. } => true,
        }
    }

    /// Calls `visit` with every tile that has a source, and a starting cost in it.
    pub fn for_each_tile(&self, tiling: Tiling, mut visit: impl FnMut(usize, i64)) {
        match self {
            Self::Goals(seeds) => seeds.iter().for_each(|seed| visit(seed.tile, seed.start)),
            Self::AwayFrom { .. } => {
                for tile in 0..tiling.count() {
                    let mut lowest = i64::MAX;
                    self.for_each_in(tiling, tile, |_, start| lowest = lowest.min(start));
                    if lowest < i64::MAX {
                        visit(tile, lowest);
                    }
                }
            }
        }
    }

    /// Calls `visit` with each source in a tile and its starting cost.
    #[inline(always)]
    pub fn for_each_in(&self, tiling: Tiling, tile: usize, mut visit: impl FnMut(Cell, i64)) {
        match self {
            Self::Goals(seeds) => {
                let from_tile = &seeds[seeds.partition_point(|seed| seed.tile < tile)..];
                for seed in from_tile.iter().take_while(|seed| seed.tile == tile) {
                    seed.cells.cells().for_each(|cell| visit(cell, seed.start));
                }
            }
            Self::AwayFrom { threat, farthest, costliest } => {
                let rim = 3 * i64::from(threat.plan.metric.unit()) / 2;
                threat.for_each_reached_in(tiling.cells(tile), |cell, length| {
                    // Short of the rim, a step away must be worth more than the worst ground costs.
                    let short = farthest - length;
                    let worth = short + (short - rim).max(0) * i64::from(costliest - 1);
                    visit(cell, worth * URGE_TO_FLEE.0 / URGE_TO_FLEE.1);
                });
            }
        }
    }
}
