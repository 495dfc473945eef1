//! One sector: the places where routes cross its border, and the costs between them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::landmarks::{Bearings, UNKNOWN};
use crate::map::{Cell, Map};
use crate::nav::Metric;
use crate::nav::field::{LoneTile, TILE_SIDE, cells_of};
use crate::nav::metric::AROUND;

/// An opening gets a portal for every this many cells of its width.
const SPACING: u32 = 16;
/// The cost between two portals that a wall parts.
pub(super) const NO_WAY: u32 = u32::MAX;
/// Openings of one cell with one wall between them, on all four sides.
pub(super) const MOST_PORTALS: usize = 2 * TILE_SIDE as usize;

/// A cell on a sector's border. The one across the border is a portal too: its twin.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Portal {
    pub cell: Cell,
    /// An index of [`AROUND`], and its place among the portals of that side.
    pub side: u8,
    pub rank: u8,
    /// The cost of the step to its twin.
    pub crossing: u32,
    pub bearings: Bearings,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Sector {
    /// Side by side, and in order along each.
    pub portals: Box<[Portal]>,
    pub first_of_side: [u8; 4],
    /// Within the sector, from each portal to each.
    costs: Box<[u32]>,
}

impl Sector {
    /// `place` is its column and row. Also returns the cost of its ground if that is even and has no
    /// wall, or else 0.
    pub fn survey(map: &Map, metric: Metric, tile: &mut LoneTile, place: Cell) -> (Self, u8) {
        let origin = cells_of(place).min;
        tile.move_to(origin);
        let (mut portals, mut first_of_side) = (Vec::with_capacity(MOST_PORTALS), [0; 4]);
        for (side, &(dx, dy)) in (0..4).zip(&AROUND) {
            first_of_side[usize::from(side)] = portals.len() as u8;
            for (rank, span) in (0..).zip(spans(tile.crossings(side.into()))) {
                let portal_at = |along: i32| {
                    let offset = |d: i32| if d == 0 { along } else { d.max(0) * (TILE_SIDE - 1) };
                    let cell = origin.offset(offset(dx), offset(dy));
                    let weights =
                        u32::from(map.cost(cell)) + u32::from(map.cost(cell.offset(dx, dy)));
                    Portal {
                        cell,
                        side,
                        rank,
                        crossing: metric.half_steps().straight * weights,
                        bearings: UNKNOWN,
                    }
                };
                // It stands for its whole span, so it goes on the cheapest crossing nearest the middle.
                let middle = span.start.midpoint(span.end);
                let cheapest =
                    span.min_by_key(|&along| (portal_at(along).crossing, along.abs_diff(middle)));
                portals.extend(cheapest.map(portal_at));
            }
        }

        let (count, plain_weight) = (portals.len(), tile.plain_weight());
        let mut costs = vec![0; count * count];
        for from in 1..count {
            if plain_weight.is_none() {
                tile.spread_from(&mut [portals[from].cell].into_iter());
            }
            for to in 0..from {
                let cost = match plain_weight {
                    Some(weight) => {
                        u32::from(weight)
                            * metric.distance(portals[from].cell, portals[to].cell) as u32
                    }
                    None => tile.cost(portals[to].cell).map_or(NO_WAY, |cost| cost as u32),
                };
                (costs[from * count + to], costs[to * count + from]) = (cost, cost);
            }
        }
        (
            Self { portals: portals[..].into(), first_of_side, costs: costs.into() },
            plain_weight.unwrap_or(0),
        )
    }

    #[inline(always)]
    pub fn costs_from(&self, portal: usize) -> &[u32] {
        &self.costs[portal * self.portals.len()..][..self.portals.len()]
    }

    /// Whether every route over portals is the same through both.
    pub fn routes_like(&self, other: &Self) -> bool {
        let key = |portal: &Portal| (portal.cell, portal.side, portal.crossing);
        self.costs == other.costs && self.portals.iter().map(key).eq(other.portals.iter().map(key))
    }

    pub fn memory(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.portals) + size_of_val(&*self.costs)
    }
}

/// The stretches of a side that get a portal each, given a bit for each place at which it can be crossed.
fn spans(crossings: u32) -> impl Iterator<Item = Range<i32>> {
    let mut left = u64::from(crossings);
    let openings = std::iter::from_fn(move || {
        let first = (left != 0).then(|| left.trailing_zeros())?;
        let width = (left >> first).trailing_ones();
        left &= u64::MAX << (first + width);
        Some((first, width, width.div_ceil(SPACING)))
    });
    openings.flat_map(|(first, width, count)| {
        let start = move |n: u32| (first + n * width / count) as i32;
        (0..count).map(move |n| start(n)..start(n + 1))
    })
}
