//! Sorts the units by key, from the nearly sorted order that the last tick left.
//!
//! Each job takes a band of whole strips. Units that stay in their strip are mended by insertion;
//! the few that change strips are sorted apart and merged in. Equal keys keep their order, so the
//! result is that of a stable sort, however the bands are cut.

use rayon::prelude::*;

use super::bins::Bins;
use super::column::{CHUNK, FEWEST_UNITS_TO_SHARE, FIRST};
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
    /// The units that stayed in their strip, in their new order.
    stayers: Vec<Entry>,
    movers: Vec<Entry>,
    /// The movers that belong to another band.
    emigrants: Vec<Entry>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Sorter {
    bands: Vec<Band>,
    order: Vec<u32>,
}

impl Sorter {
    /// The indices of the units that are not gone, in the order of their `keys`.
    ///
    /// The first units were last sorted by `old_keys`. Any after them are new.
    pub fn sort(&mut self, bins: Bins, old_keys: &[i32], keys: &[i32]) -> &[u32] {
        if old_keys.len() < keys.len() / 2 {
            return self.sort_from_scratch(keys);
        }
        let count = self.cut_bands(bins, old_keys);
        let (bands, rest) = self.bands.split_at_mut(count);
        let end = (rest[0].first_unit, rest[0].first_key);
        let is_shared = keys.len() > FEWEST_UNITS_TO_SHARE;
        split_bands(bands, end, is_shared, &|band, end| band.classify(end, bins, old_keys, keys));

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

        self.order.resize(bands.iter().map(Band::len).sum(), 0);
        merge_bands(bands, &mut self.order, is_shared);
        &self.order
    }

    fn sort_from_scratch(&mut self, keys: &[i32]) -> &[u32] {
        let staying = keys.iter().enumerate().filter(|&(_, &key)| key != GONE);
        let mut entries: Vec<Entry> = staying.map(|(i, &key)| entry(key, FIRST + i)).collect();
        entries.par_sort_unstable();
        self.order = entries.iter().map(|&entry| entry as u32).collect();
        &self.order
    }

    /// Returns the number of bands. One more marks their end.
    fn cut_bands(&mut self, bins: Bins, old_keys: &[i32]) -> usize {
        let (mut count, mut first_unit, mut first_key) = (0, 0, 0);
        loop {
            if self.bands.len() == count {
                self.bands.push(Band::default());
            }
            (self.bands[count].first_unit, self.bands[count].first_key) = (first_unit, first_key);
            if first_key == GONE {
                return count;
            }
            count += 1;
            let next_strip = |&key: &i32| bins.first_key_of(bins.strip_of(key) + 1);
            first_key = old_keys.get(first_unit + BAND).map_or(GONE, next_strip);
            first_unit = old_keys.partition_point(|&key| key < first_key);
        }
    }
}

/// The first unit and the first key past a band.
type End = (usize, i32);

impl Band {
    fn len(&self) -> usize {
        self.stayers.len() + self.movers.len()
    }

    fn classify(&mut self, (end, end_key): End, bins: Bins, old_keys: &[i32], keys: &[i32]) {
        let units = self.first_unit..end;
        self.stayers.clear();
        if self.stayers.capacity() <= units.len() {
            self.stayers.reserve_exact(units.len() + units.len() / 8 + 1);
        }
        self.movers.clear();
        let mut highest = 0;
        for (index, (&old, &key)) in
            units.clone().zip(old_keys[units.clone()].iter().zip(&keys[units]))
        {
            let entry = entry(key, FIRST + index);
            if bins.strip_of(old) == bins.strip_of(key) {
                self.stayers.push(entry);
                if entry < highest {
                    sink_last(&mut self.stayers);
                }
                highest = highest.max(entry);
            } else if (self.first_key..end_key).contains(&key) {
                self.movers.push(entry);
            } else if key != GONE {
                self.emigrants.push(entry);
            }
        }
    }

    fn merge_into(&mut self, order: &mut [u32]) {
        self.movers.sort_unstable();
        let (mut stayers, mut order) = (self.stayers.iter().peekable(), order.iter_mut());
        for &mover in &self.movers {
            while let Some(&stayer) = stayers.next_if(|&&stayer| stayer < mover) {
                *order.next().expect("a place for each") = stayer as u32;
            }
            *order.next().expect("a place for each") = mover as u32;
        }
        order.zip(stayers).for_each(|(place, &stayer)| *place = stayer as u32);
    }
}

#[inline(always)]
fn sink_last(entries: &mut [Entry]) {
    let mut place = entries.len() - 1;
    let entry = entries[place];
    while place > 0 && entries[place - 1] > entry {
        entries[place] = entries[place - 1];
        place -= 1;
    }
    entries[place] = entry;
}

fn both(is_shared: bool, left: impl FnOnce() + Send, right: impl FnOnce() + Send) {
    if is_shared {
        rayon::join(left, right);
    } else {
        left();
        right();
    }
}

fn split_bands(
    bands: &mut [Band],
    end: End,
    is_shared: bool,
    work: &(impl Fn(&mut Band, End) + Sync),
) {
    if let [band] = bands {
        return work(band, end);
    }
    let (left, right) = bands.split_at_mut(bands.len() / 2);
    let middle = (right[0].first_unit, right[0].first_key);
    both(
        is_shared,
        || split_bands(left, middle, is_shared, work),
        || split_bands(right, end, is_shared, work),
    );
}

fn merge_bands(bands: &mut [Band], order: &mut [u32], is_shared: bool) {
    if let [band] = bands {
        return band.merge_into(order);
    }
    let (left, right) = bands.split_at_mut(bands.len() / 2);
    let (left_order, right_order) = order.split_at_mut(left.iter().map(Band::len).sum());
    both(
        is_shared,
        || merge_bands(left, left_order, is_shared),
        || merge_bands(right, right_order, is_shared),
    );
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

            let order = sorter.sort(bins, &old_keys, &keys);
            assert!(order.iter().map(|&i| i as usize - FIRST).eq(expected.iter().copied()));
            old_keys = expected.iter().map(|&i| keys[i]).collect();
        }
    }
}
