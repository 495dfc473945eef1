//! The phase that puts the units in the order of their bins, and renews all that goes by that order.

use fearless_simd::{dispatch, prelude::*};
use rayon::prelude::*;

use super::Crowd;
use super::arrival::Tally;
use super::bins::Bins;
use super::claim::Claims;
use super::column::{CHUNK, FIRST, PACKETS, Permutation, for_each_chunk, ints, packet_of};
use super::contact_list::ContactList;
use super::sights::Sights;
use super::sleep::{self, Sleep};
use super::units::GONE;
use crate::simd::LANES;

/// With more newcomers than one to so many units, a sort is the quicker way.
const UNITS_PER_NEWCOMER: usize = 100;

impl Crowd {
    /// Says whether the units have new indices.
    pub fn sort_into_bins(&mut self) -> bool {
        self.end_pushes();
        let has_newcomers = self.known < self.units.count;
        let is_due = self.has_stirred && self.beat.is_multiple_of(self.horizon.ticks_a_sort_lasts);
        let sorts =
            is_due || !self.misplaced.is_empty() || has_newcomers && !self.can_do_without_sort();
        if sorts {
            self.misplaced.clear();
            (self.has_stirred, self.has_news) = (false, true);
            self.sort();
            self.find_neighbourhoods();
            self.find_who_stirs();
        } else if has_newcomers {
            self.welcome_newcomers();
        }
        self.known = self.units.count;
        sorts
    }

    /// A game may spawn a few units in every tick, and looking up their neighbours costs far less than a sort.
    fn can_do_without_sort(&self) -> bool {
        let unsorted = self.units.count - self.sorted;
        unsorted <= (self.sorted / UNITS_PER_NEWCOMER).min(2 * self.sorted.isqrt())
            && !self.horizon.has_giants
            && self.horizon == self.sights.horizon(self.gait)
    }

    fn welcome_newcomers(&mut self) {
        let (count, newcomers) = (self.units.count, FIRST + self.known..FIRST + self.units.count);
        self.units.key.resize(count);
        self.units.lower_leading_keys();
        self.scratch.resize(count);
        self.scratch.notices[newcomers.clone()].fill(0);
        self.make_room();
        self.sleep.stirs.truncate(packet_of(newcomers.start));
        self.sleep.stirs.resize(self.sleep.is_awake.len(), true);
        self.sleep.has_claims.resize(self.sleep.is_awake.len(), false);
        self.neighbourhoods.add_newcomers(
            self.bins,
            self.horizon.sight,
            &self.units,
            self.sorted,
            newcomers,
        );
        self.has_stirred = true;
    }

    fn sort(&mut self) {
        if self.departures > self.units.count / 8 {
            (self.sights, self.departures) = (Sights::default(), 0);
            self.count_sights(self.units.indices());
        }
        self.horizon = self.sights.horizon(self.gait);
        let bins = Bins::new(self.world, self.horizon.sight);
        if std::mem::replace(&mut self.bins, bins) != bins {
            self.sorted = 0;
        }
        let Self { units, scratch, .. } = self;
        // The last tick's scratch is spent, so it lends its columns.
        let keys = &mut scratch.notices;
        keys.resize(units.count);
        for_each_chunk(keys.chunks(), |first, keys| {
            dispatch!(self.simd, simd => for (packet, keys) in (first..).step_by(LANES).zip(keys.chunks_mut(LANES)) {
                let is_gone = ints(simd, &units.slot, packet).simd_lt(0);
                let key = bins.keys(units.position.points(simd, packet));
                is_gone.select(GONE.simd_into(simd), key).store_slice(keys);
            });
        });
        let old_keys = &units.key[FIRST..FIRST + self.sorted];
        let order =
            self.sorter.sort(bins, old_keys, &keys[FIRST..FIRST + units.count], &mut scratch.rank);

        units.key.gather(keys, order);
        units.lower_leading_keys();
        let permutation = Permutation::new(order, units.count, &mut self.unmoved_chunks);
        let (ints, floats) = units.columns();
        ints.into_iter().for_each(|column| column.permute(permutation, keys));
        floats.into_iter().for_each(|column| column.permute(permutation, &mut scratch.heading.x));
        (units.count, self.sorted) = (order.len(), order.len());

        self.scratch.resize(self.sorted);
        // All packets wake, so that the next tick fills in the scratch.
        self.sleep.is_awake.clear();
        self.make_room();
    }

    fn make_room(&mut self) {
        let count = self.units.count;
        self.contacts.resize_with(count.div_ceil(CHUNK), ContactList::default);
        self.tallies.resize_with(count.div_ceil(CHUNK), Tally::default);
        self.sleep.is_awake.resize(count.div_ceil(LANES), true);
    }

    /// Makes room for what a snapshot leaves out.
    pub fn wake_after_loading(&mut self) {
        self.scratch.resize_fleeting(self.known);
        self.sleep.is_awake.clear();
        self.make_room();
    }

    fn find_neighbourhoods(&mut self) {
        self.neighbourhoods.sweep(self.simd, self.bins, &self.units);
        if self.horizon.has_giants {
            self.neighbourhoods.add_giants(
                self.simd,
                self.gait,
                self.bins,
                self.horizon,
                &self.units,
            );
        }
    }

    fn find_who_stirs(&mut self) {
        let (units, Sleep { stirs, is_awake, has_claims, .. }) = (&self.units, &mut self.sleep);

        stirs.resize(is_awake.len(), true);
        has_claims.resize(is_awake.len(), true);
        for_each_chunk(
            (stirs.par_chunks_mut(PACKETS), has_claims.par_chunks_mut(PACKETS)),
            |first, (stirs, has_claims)| {
                dispatch!(self.simd, simd => for (packet, (stirs, has_claims)) in (first..).step_by(LANES).zip(stirs.iter_mut().zip(has_claims)) {
                    *has_claims = Claims(ints(simd, &units.claim, packet)).exists().any_true();
                    *stirs = *has_claims || sleep::stirs(ints(simd, &units.idle, packet), units.velocity.load(simd, packet));
                });
            },
        );
    }
}
