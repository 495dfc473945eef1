//! Landmarks among the portals, which keep a search from flooding the map on its way round a river.
//!
//! They only guide the search. When edits make them a little wrong, ways get no more than that much
//! longer; once the errors add up, the landmarks are placed again.

use super::graph::{Node, Sectors};
use super::portals::{NO_WAY, Sector};
use super::search::PortalSearch;

const COUNT: usize = 16;
/// In cells: how much shorter edits may make the ways before the landmarks are dropped.
const MOST_ERROR: f32 = 64.0;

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

#[derive(Clone, Debug, Default)]
pub(super) struct Survey {
    placed: usize,
    /// The search from the next landmark.
    search: Option<PortalSearch>,
    /// By how much edits have shortened ways since the first was placed.
    error: f32,
}

impl Survey {
    pub fn only_placed(&self, bearings: Bearings) -> Bearings {
        std::array::from_fn(|n| if n < self.placed { bearings[n] } else { f32::INFINITY })
    }
}

impl Sectors {
    /// Goes on placing landmarks, for as long as this many visits to tiles take.
    pub(crate) fn place_landmarks(&mut self, mut budget: usize) {
        while self.survey.placed < COUNT && budget > 0 {
            let mut search = self.survey.search.take().unwrap_or_else(|| {
                let mut search = PortalSearch::empty(self);
                self.next_landmark().inspect(|&node| search.open(self, node, 0, None));
                search
            });
            while search.advance(self, i64::MAX) {
                budget -= 1;
                if budget == 0 {
                    self.survey.search = Some(search);
                    return;
                }
            }
            for (index, sector) in self.sectors.iter_mut().enumerate() {
                for (number, portal) in sector.portals.iter_mut().enumerate() {
                    let cost = search.label(Node::new(index, number)).cost;
                    portal.bearings[self.survey.placed] =
                        if cost == i64::MAX { f32::INFINITY } else { cost as f32 };
                }
            }
            self.survey.placed += 1;
        }
    }

    /// The portal that is farthest from the landmarks so far. If they reach under half of all
    /// portals, it is one in the middle of those that they do not reach.
    fn next_landmark(&self) -> Option<Node> {
        let (mut farthest, mut unreached, mut count) = (None, Vec::new(), 0);
        for (index, sector) in self.sectors.iter().enumerate() {
            for (number, portal) in sector.portals.iter().enumerate() {
                let nearest = self
                    .survey
                    .only_placed(portal.bearings)
                    .into_iter()
                    .fold(f32::INFINITY, f32::min);
                let node = Node::new(index, number);
                if nearest.is_finite() {
                    farthest = farthest.max(Some((nearest.to_bits(), node)))
                } else {
                    unreached.push(node)
                }
                count += 1;
            }
        }
        if 2 * unreached.len() > count {
            Some(unreached[unreached.len() / 2])
        } else {
            farthest.map(|(_, node)| node)
        }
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
        self.survey.search = None;
        let mut worst = 0.0_f32;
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
                worst = worst.max(least_cost(&self.survey.only_placed(own.bearings), &best));
                let mended = std::array::from_fn(|n| {
                    if own.bearings[n].is_finite() { own.bearings[n] } else { best[n] }
                });
                self.sectors[index].portals[number].bearings = mended;
            }
        }
        self.survey.error += if eases { worst } else { 0.0 };
        // Across a wide opening, mending does not carry the old bearings from one side to the other.
        let is_too_wrong = eases
            && (self.survey.error > MOST_ERROR * self.metric().unit() as f32 || changed.len() > 16);
        if is_too_wrong {
            self.survey = Survey::default();
        }
        eases && self.survey.placed < COUNT
    }
}
