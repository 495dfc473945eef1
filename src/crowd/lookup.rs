//! Finds the units in a part of the map, by the bins of the last sort.

use glam::IVec2;

use super::Crowd;
use super::column::FIRST;
use super::gait::TOP_SPEED;

impl Crowd {
    /// The indices of all whose bodies overlap a rectangle, and of some others near it.
    pub fn members_near(&self, min: IVec2, max: IVec2) -> impl Iterator<Item = usize> {
        let (radius, speed) = self.sights.extremes();
        let margin = IVec2::splat((radius + speed * TOP_SPEED * self.gait.bar() as f32) as i32 + 1);
        let runs = self.bins.key_runs(min.saturating_sub(margin), max.saturating_add(margin));
        let (keys, mut start) = (&self.units.key[..FIRST + self.sorted], FIRST);
        let in_bins = runs.flat_map(move |run| {
            start += keys[start..].partition_point(|&key| key < run.start);
            (start..keys.len()).take_while(move |&index| keys[index] < run.end)
        });
        let misplaced = self.misplaced.iter().copied().filter(move |&index| index < keys.len());
        (in_bins.filter(|index| self.misplaced.is_empty() || !self.misplaced.contains(index)))
            .chain(misplaced)
            .chain(keys.len()..FIRST + self.units.count)
            .filter(|&index| self.units.slot[index] >= 0)
    }

    /// How far most units see, in quanta.
    pub fn sight(&self) -> f32 {
        self.horizon.sight
    }
}
