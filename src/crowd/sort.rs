//! Sorts the units by key, from the nearly sorted order that the last tick left.
//!
//! Each job takes a band of whole strips. Units that stay in their strip are mended by insertion;
//! the few that change strips are sorted apart and merged in. Equal keys keep their order, so the
//! result is that of a stable sort, however the bands are cut.

use std::ops::Range;

use rayon::prelude::*;

use super::bins::Bins;
use super::column::{CHUNK, Column, FEWEST_UNITS_TO_SHARE, FIRST};
use super::units::GONE;

/// Units in a band, roughly.
const BAND: usize = 2 * CHUNK;

/// A key above an index, so that entries sort by key and then by old place.
type Entry = u64;

#[inline(always)]
fn entry(key: i32, index: usize) -> Entry {
    (key as u64) << 32 | index as u64
}

#[derive(Clone, Debug, Default)]
struct Band {
    /// The first unit and the first key that belong to it.
    first_unit: usize,
    first_key: i32,
    /// The same for the next band.
    end_unit: usize,
    end_key: i32,
    /// How many units have stayed in their strip.
    stayers: usize,
    movers: Vec<Entry>,
    /// The movers that belong to another band.
    emigrants: Vec<Entry>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Sorter {
    bands: Vec<Band>,
}

impl Sorter {
    /// The indices of the units that are not gone, in the order of their `keys`.
    ///
    /// The first units were last sorted by `old_keys`. Any after them are new.
    pub fn sort<'a>(
        &mut self,
        bins: Bins,
        old_keys: &[i32],
        keys: &[i32],
        room: &'a mut Column<i32>,
    ) -> &'a [i32] {
        if old_keys.len() < keys.len() / 2 {
            return Self::sort_from_scratch(keys, room);
        }
        let count = self.cut_bands(bins, old_keys);
        let (bands, keys_of) = (&mut self.bands[..count], Keys { bins, old: old_keys, new: keys });
        let is_shared = keys.len() > FEWEST_UNITS_TO_SHARE;
        let per_job = if is_shared { 1 } else { usize::MAX };
        bands.par_iter_mut().with_min_len(per_job).for_each(|band| band.find_movers(keys_of));

        let arrive = |bands: &mut [Band], entry: Entry| {
            let home = bands.partition_point(|band| band.first_key <= (entry >> 32) as i32) - 1;
            bands[home].movers.push(entry);
        };
        for band in 0..bands.len() {
            while let Some(emigrant) = bands[band].emigrants.pop() {
                arrive(bands, emigrant);
            }
        }
        for (index, &key) in keys.iter().enumerate().skip(old_keys.len()) {
            if key != GONE {
                arrive(bands, entry(key, FIRST + index));
            }
        }

        let order = room.units_for(bands.iter().map(Band::len).sum());
        merge_bands(bands, keys_of, order, is_shared);
        order
    }

    fn sort_from_scratch<'a>(keys: &[i32], room: &'a mut Column<i32>) -> &'a [i32] {
        let staying = keys.iter().enumerate().filter(|&(_, &key)| key != GONE);
        let mut entries: Vec<Entry> = staying.map(|(i, &key)| entry(key, FIRST + i)).collect();
        entries.par_sort_unstable();
        let order = room.units_for(entries.len());
        order.iter_mut().zip(entries).for_each(|(index, entry)| *index = entry as i32);
        order
    }

    /// Returns the number of bands.
    fn cut_bands(&mut self, bins: Bins, old_keys: &[i32]) -> usize {
        let (mut count, mut end_unit, mut end_key) = (0, 0, 0);
        while end_key != GONE {
            if self.bands.len() == count {
                let [movers, emigrants] = [(); 2].map(|()| Vec::with_capacity(16));
                self.bands.push(Band { movers, emigrants, ..Band::default() });
            }
            let band = &mut self.bands[count];
            (band.first_unit, band.first_key) = (end_unit, end_key);
            let next_strip = |&key: &i32| bins.first_key_of(bins.strip_of(key) + 1);
            end_key = old_keys.get(end_unit + BAND).map_or(GONE, next_strip);
            end_unit = old_keys.partition_point(|&key| key < end_key);
            (band.end_unit, band.end_key, count) = (end_unit, end_key, count + 1);
        }
        count
    }
}

#[derive(Clone, Copy)]
struct Keys<'a> {
    bins: Bins,
    old: &'a [i32],
    new: &'a [i32],
}

impl Keys<'_> {
    /// The entry of each of some units, and whether it is still in its strip.
    #[inline(always)]
    fn entries(self, units: Range<usize>) -> impl Iterator<Item = (Entry, bool)> {
        let keys = self.old[units.clone()].iter().zip(&self.new[units.clone()]);
        units.zip(keys).map(move |(unit, (&old, &new))| {
            (entry(new, FIRST + unit), self.bins.strip_of(old ^ new) == 0)
        })
    }

    #[inline(always)]
    fn entry_of(self, index: i32) -> Entry {
        entry(self.new[index as usize - FIRST], index as usize)
    }
}

impl Band {
    fn len(&self) -> usize {
        self.stayers + self.movers.len()
    }

    fn find_movers(&mut self, keys: Keys) {
        self.movers.clear();
        self.stayers = self.end_unit - self.first_unit;
        for (entry, _) in keys.entries(self.first_unit..self.end_unit).filter(|&(_, stays)| !stays)
        {
            let key = (entry >> 32) as i32;
            self.stayers -= 1;
            if (self.first_key..self.end_key).contains(&key) {
                self.movers.push(entry);
            } else if key != GONE {
                self.emigrants.push(entry);
            }
        }
    }

    fn merge_into(&mut self, keys: Keys, order: &mut [i32]) {
        let (mut end, mut highest) = (0, 0);
        for (entry, _) in keys.entries(self.first_unit..self.end_unit).filter(|&(_, stays)| stays) {
            let place = if entry < highest { make_room(keys, order, end, 1, entry) } else { end };
            (order[place], end, highest) = (entry as i32, end + 1, highest.max(entry));
        }
        self.movers.sort_unstable();
        for (earlier, &mover) in self.movers.iter().enumerate().rev() {
            end = make_room(keys, order, end, earlier + 1, mover);
            order[end + earlier] = mover as i32;
        }
    }
}

/// Moves the units before `end` that belong after `entry` along, and returns where they began.
#[inline(always)]
fn make_room(keys: Keys, order: &mut [i32], mut end: usize, places: usize, entry: Entry) -> usize {
    while end > 0 && keys.entry_of(order[end - 1]) > entry {
        end -= 1;
        order[end + places] = order[end];
    }
    end
}

fn merge_bands(bands: &mut [Band], keys: Keys, order: &mut [i32], is_shared: bool) {
    if let [band] = bands {
        return band.merge_into(keys, order);
    }
    let (left, right) = bands.split_at_mut(bands.len() / 2);
    let (left_order, right_order) = order.split_at_mut(left.iter().map(Band::len).sum());
    let mut left = || merge_bands(left, keys, left_order, is_shared);
    let mut right = || merge_bands(right, keys, right_order, is_shared);
    if is_shared {
        rayon::join(left, right);
    } else {
        left();
        right();
    }
}

#[cfg(test)]
mod tests {
    use glam::IVec2;
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn it_equals_a_stable_sort_under_moves_spawns_and_removals() {
        let bins = Bins::new(IVec2::splat(1 << 22), 90_000.0);
        let (strip, last) = (bins.first_key_of(1), bins.first_key_of(40));
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
        let (mut sorter, mut old_keys) = (Sorter::default(), Vec::new());
        for spawns in [0, 9_000, 0, 300, 1, 0, 20_000, 50] {
            let mut keys: Vec<i32> = (old_keys.iter())
                .map(|&key: &i32| match rng.random_range(0..40) {
                    0 => GONE,
                    1 => rng.random_range(0..last),
                    2 | 3 => (key + strip * rng.random_range(-1..=1)).clamp(0, last),
                    _ => (key + rng.random_range(-2..=2)).clamp(0, last),
                })
                .collect();
            keys.extend((0..spawns).map(|_| rng.random_range(0..last)));
            let mut expected: Vec<usize> = (0..keys.len()).filter(|&i| keys[i] != GONE).collect();
            expected.sort_by_key(|&i| keys[i]);

            let mut room = Column::filled_with(0);
            let order = sorter.sort(bins, &old_keys, &keys, &mut room);
            assert!(order.iter().map(|&i| i as usize - FIRST).eq(expected.iter().copied()));
            old_keys = expected.iter().map(|&i| keys[i]).collect();
        }
    }
}
