//! Landmarks among the portals, which keep a search from flooding the map on its way round a river.
//!
//! They only guide the search. When edits make them a little wrong, ways get no more than that much
//! longer; once the errors add up, the landmarks are placed again.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::graph::{Node, Sectors};
use super::portals::{NO_WAY, Sector};
use super::search::PortalSearch;
use crate::map::{Cell, Footing, Map};
use crate::nav::field::{FieldGoal, LoneTile};

const COUNT: usize = 16;
/// In cells: how much shorter edits may make the ways before the landmarks are dropped.
const MOST_ERROR: f32 = 64.0;
/// Across a wider opening, mending does not carry the old bearings from one side to the other.
const MOST_MENDED_SECTORS: usize = 16;

/// The cost to each landmark.
pub(super) type Bearings = [f32; COUNT];
pub(super) const UNKNOWN: Bearings = [f32::INFINITY; COUNT];

/// The better of `known` and the way through a place that is `cost` away.
pub(super) fn through(known: Bearings, place: Bearings, cost: i64) -> Bearings {
    std::array::from_fn(|n| known[n].min(place[n] + cost as f32))
}

/// No way between two places is cheaper than the difference between their costs to a landmark.
#[inline(always)]
pub(super) fn least_cost(from: &Bearings, to: &Bearings) -> f32 {
    let gaps: Bearings = std::array::from_fn(|n| (from[n] - to[n]).abs());
    // The bits of positive floats sort as the floats do, and those of NaN and infinity above all.
    let known =
        gaps.map(|gap| if gap.to_bits() < f32::INFINITY.to_bits() { gap.to_bits() } else { 0 });
    f32::from_bits(known.into_iter().fold(0, u32::max))
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Landmarks {
    placed: usize,
    /// The search from the next landmark.
    search: Option<PortalSearch>,
    /// By how much edits have shortened ways since the first was placed.
    error: f32,
}

impl Landmarks {
    pub fn only_placed(&self, bearings: Bearings) -> Bearings {
        std::array::from_fn(|n| if n < self.placed { bearings[n] } else { f32::INFINITY })
    }
}

impl Sectors {
    /// Goes on placing landmarks, for as long as this many visits to tiles take. With no limit,
    /// the searches run side by side.
    pub(crate) fn place_landmarks(&mut self, map: &Map, mut budget: usize) {
        while self.landmarks.placed < COUNT && budget == usize::MAX {
            let batch = self.landmarks.placed
                ..COUNT.min(self.landmarks.placed + rayon::current_num_threads().min(4));
            let footing = map.footing(self.options.radius);
            let finished = |number: usize| {
                let mut search = self.search_from_landmark(map, &footing, number);
                while search.advance(self, i64::MAX) {}
                search
            };
            let searches: Vec<PortalSearch> = batch.into_par_iter().map(finished).collect();
            self.take_bearings(&searches);
        }
        while self.landmarks.placed < COUNT && budget > 0 {
            let mut search = (self.landmarks.search.take()).unwrap_or_else(|| {
                self.search_from_landmark(
                    map,
                    &map.footing(self.options.radius),
                    self.landmarks.placed,
                )
            });
            while search.advance(self, i64::MAX) {
                budget -= 1;
                if budget == 0 {
                    self.landmarks.search = Some(search);
                    return;
                }
            }
            self.take_bearings(&[search]);
        }
    }

    /// The landmarks stand at even steps round the map's edge, or as near as its largest region comes.
    fn search_from_landmark(&self, map: &Map, footing: &Footing, number: usize) -> PortalSearch {
        const PER_SIDE: i32 = COUNT as i32 / 4;
        let (last, along) = (map.bounds().max, number as i32 / 4);
        let (x, y) =
            [(along, 0), (PER_SIDE - along, PER_SIDE), (PER_SIDE, along), (0, PER_SIDE - along)]
                [number % 4];
        let (regions, on_edge) =
            (footing.regions(), Cell::new(last.x * x / PER_SIDE, last.y * y / PER_SIDE));
        let landmark = regions
            .largest()
            .and_then(|(largest, _)| regions.nearest(on_edge, |region| region == largest));
        let mut tile = LoneTile::new(map, &footing.cells, self.metric());
        PortalSearch::new(self, map, &mut tile, landmark.map(FieldGoal::from).as_slice())
    }

    /// Takes the finished searches of the next landmarks.
    fn take_bearings(&mut self, searches: &[PortalSearch]) {
        let first = self.landmarks.placed;
        self.sectors.par_iter_mut().with_min_len(4096).enumerate().for_each(|(index, sector)| {
            for (number, portal) in sector.portals.iter_mut().enumerate() {
                for (bearing, search) in portal.bearings[first..].iter_mut().zip(searches) {
                    let cost = search.label(Node::new(index, number)).cost;
                    *bearing = if cost == i64::MAX { f32::INFINITY } else { cost as f32 };
                }
            }
        });
        (self.landmarks.placed, self.landmarks.search) = (first + searches.len(), None);
    }

    /// The portals that stay where they were keep their bearings.
    pub(super) fn replace_sector(&mut self, index: usize, mut sector: Sector) {
        for portal in &mut sector.portals {
            let same = self.sectors[index].portals.iter().find(|old| old.cell == portal.cell);
            portal.bearings = same.map_or(UNKNOWN, |old| old.bearings);
        }
        self.sectors[index] = sector;
    }

    /// Gives new portals bearings from their neighbours, and adds up what the old ones are wrong by. Returns
    /// whether that, after an edit that `eases` the map, is too much to go on with.
    pub(super) fn mend_bearings(&mut self, changed: &[usize], eases: bool) -> bool {
        if changed.is_empty() {
            return false;
        }
        self.landmarks.search = None;
        let mut worst = 0.0_f32;
        // Twice, so that a new portal can take its bearings from another new one.
        for &index in [changed; 2].into_iter().flatten() {
            for number in 0..self.sectors[index].portals.len() {
                let (node, sector) = (Node::new(index, number), &self.sectors[index]);
                let own = sector.portals[number];
                let inside = sector
                    .portals
                    .iter()
                    .zip(sector.costs_from(number))
                    .filter(|&(_, &cost)| cost != NO_WAY);
                let near = inside.chain([(self.portal(self.twin(node)), &own.crossing)]);
                let best = near.fold(UNKNOWN, |best, (other, &cost)| {
                    through(best, other.bearings, cost.into())
                });
                worst = worst.max(least_cost(&self.landmarks.only_placed(own.bearings), &best));
                let mended = std::array::from_fn(|n| {
                    if own.bearings[n].is_finite() { own.bearings[n] } else { best[n] }
                });
                self.sectors[index].portals[number].bearings = mended;
            }
        }
        self.landmarks.error += if eases { worst } else { 0.0 };
        let is_too_wrong = eases
            && (self.landmarks.error > MOST_ERROR * self.metric().unit() as f32
                || changed.len() > MOST_MENDED_SECTORS);
        if is_too_wrong {
            self.landmarks = Landmarks::default();
        }
        eases && self.landmarks.placed < COUNT
    }
}
