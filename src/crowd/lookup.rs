//! Finds the units in a part of the map, by the bins of the last sort.

use std::ops::Range;

use glam::IVec2;

use super::Crowd;
use super::column::FIRST;
use super::gait::TOP_SPEED;

impl Crowd {
    /// The indices of all whose bodies overlap a rectangle, and of some others near it.
    pub fn members_near(&self, min: IVec2, max: IVec2) -> impl Iterator<Item = usize> {
        let margin = IVec2::splat(self.sights.extremes().0 as i32 + 1 + self.drift());
        let keys = &self.units.key[..FIRST + self.sorted];
        let in_bins = self
            .bins
            .indices_in(keys, min.saturating_sub(margin), max.saturating_add(margin))
            .flatten();
        let misplaced = self.misplaced.iter().copied().filter(move |&index| index < keys.len());
        (in_bins.filter(|index| self.misplaced.is_empty() || !self.misplaced.contains(index)))
            .chain(misplaced)
            .chain(keys.len()..FIRST + self.units.count)
            .filter(|&index| !self.is_hole(index))
    }

    /// Indices that include those of all the sorted units whose centres lie between two heights.
    pub(super) fn indices_between(&self, top: i32, bottom: i32) -> Range<usize> {
        let drift = self.drift();
        let keys = &self.units.key[..FIRST + self.sorted];
        let strips = self.bins.keys_between(top - drift, bottom.saturating_add(drift));
        keys.partition_point(|&key| key < strips.start)
            ..keys.partition_point(|&key| key < strips.end)
    }

    /// The farthest that a unit can be from where it was sorted.
    fn drift(&self) -> i32 {
        (self.sights.extremes().1 * TOP_SPEED * self.gait.bar() as f32) as i32 + 1
    }

    /// How far most units see, in quanta.
    pub fn sight(&self) -> f32 {
        self.horizon.sight
    }
}
