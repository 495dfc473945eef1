//! Whom each packet meets until the next sort.
//!
//! Most find their neighbours by a sweep along the bins. A giant looks up all that it sees, and
//! its packet and theirs get the further indices at which they meet. So does a unit that comes
//! between two sorts.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};
use glam::IVec2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::bins::{Bins, Sweep};
use super::column::{FIRST, PACKETS, for_each_chunk, packet_of};
use super::gait::Gait;
use super::sights::Horizon;
use super::units::Units;
use crate::simd::{LANES, set_bits};

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Neighbourhood {
    Near([Range<u32>; 4]),
    /// These of the [`Neighbourhoods::wide`] ranges.
    Wide(Range<u32>),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Neighbourhoods {
    by_packet: Vec<Neighbourhood>,
    wide: Vec<Range<u32>>,
    /// A packet's number, and the start and end of a range that it needs.
    #[serde(skip)]
    wanted: Vec<[u32; 3]>,
    #[serde(skip)]
    former: Vec<Range<u32>>,
}

impl Neighbourhoods {
    /// The indices at which a packet meets all of its neighbours, each once and in order.
    #[inline(always)]
    pub fn of(&self, packet: usize) -> &[Range<u32>] {
        match &self.by_packet[packet_of(packet)] {
            Neighbourhood::Near(ranges) => ranges,
            Neighbourhood::Wide(which) => &self.wide[which.start as usize..which.end as usize],
        }
    }

    pub fn sweep(&mut self, level: Level, bins: Bins, units: &Units) {
        self.wide.clear();
        self.by_packet.resize(units.count.div_ceil(LANES), Neighbourhood::Wide(0..0));
        for_each_chunk(self.by_packet.par_chunks_mut(PACKETS), |first, out| {
            dispatch!(level, simd => {
                let mut sweep = Sweep::from(first, bins, &units.key, units.count);
                for (packet, out) in (first..).step_by(LANES).zip(out) {
                    *out = Neighbourhood::Near(sweep.neighbours(simd, packet));
                }
            });
        });
    }

    pub fn add_giants(
        &mut self,
        level: Level,
        gait: Gait,
        bins: Bins,
        horizon: Horizon,
        units: &Units,
    ) {
        dispatch!(level, simd => for packet in units.packets() {
            let build = units.builds().load(simd, packet);
            let sight = build.sight(gait);
            for lane in set_bits(sight.simd_gt(horizon.sight).to_bitmask()).map(|lane| lane as usize) {
                let reach = sight.max(build.radius * 2.0 + build.closing_in(horizon.ticks_a_sort_lasts));
                self.introduce(packet + lane, reach[lane] as i32 + 1, bins, units, units.count);
            }
        });
        self.grant_wishes();
    }

    /// Makes the `newcomers` meet the `sorted` units, and all who have come since those were sorted.
    pub fn add_newcomers(
        &mut self,
        bins: Bins,
        sight: f32,
        units: &Units,
        sorted: usize,
        newcomers: Range<usize>,
    ) {
        self.by_packet.resize(units.count.div_ceil(LANES), Neighbourhood::Wide(0..0));
        let reach = sight as i32 + 1;
        for newcomer in newcomers.filter(|&index| units.slot[index] >= 0) {
            self.introduce(newcomer, reach, bins, units, sorted);
            let centre = units.position.get(newcomer);
            for other in FIRST + sorted..newcomer {
                if (units.position.get(other) - centre).abs().max_element() <= reach {
                    self.wish_to_meet(newcomer, other..other + 1);
                }
            }
        }
        self.grant_wishes();
    }

    fn grant_wishes(&mut self) {
        self.wanted.sort_unstable();
        let mut start = 0;
        while let Some(&[number, ..]) = self.wanted.get(start) {
            let end = start + self.wanted[start..].iter().take_while(|w| w[0] == number).count();
            self.widen(FIRST + number as usize * LANES, start..end);
            start = end;
        }
        self.wanted.clear();
    }

    /// Makes a unit meet all of the `sorted` ones that are within `reach`.
    fn introduce(&mut self, unit: usize, reach: i32, bins: Bins, units: &Units, sorted: usize) {
        let (centre, reach) = (units.position.get(unit), IVec2::splat(reach));
        for others in bins.indices_in(&units.key[..FIRST + sorted], centre - reach, centre + reach)
        {
            if !others.is_empty() {
                self.wish_to_meet(unit, others);
            }
        }
    }

    fn wish_to_meet(&mut self, unit: usize, Range { start, end }: Range<usize>) {
        let mut want = |unit: usize, others: Range<usize>| {
            self.wanted.push([packet_of(unit), others.start, others.end].map(|n| n as u32));
        };
        let own_lane = (unit - FIRST) % LANES;
        want(unit, start - own_lane..end - own_lane);
        for packet in (start - (start - FIRST) % LANES..end).step_by(LANES) {
            let lanes = start.max(packet) - packet..end.min(packet + LANES) - packet;
            want(packet, unit + 1 - lanes.end..unit + 1 - lanes.start);
        }
    }

    /// Joins a packet's own ranges with some that are `wanted`, so that none overlap.
    fn widen(&mut self, packet: usize, wanted: Range<usize>) {
        let mut former = std::mem::take(&mut self.former);
        former.extend_from_slice(self.of(packet));
        let mut near = former.drain(..).filter(|range| !range.is_empty()).peekable();
        let mut far = self.wanted[wanted].iter().map(|&[_, start, end]| start..end).peekable();
        let (first, own, mut met) = (self.wide.len() as u32, packet as u32, 0);
        while let Some(range) = near
            .next_if(|near| far.peek().is_none_or(|far| near.start <= far.start))
            .or_else(|| far.next())
        {
            let (start, end) = (range.start.max(met), range.end);
            let beside_own = [start..end.min(own), start.max(own + 1)..end];
            self.wide.extend(beside_own.into_iter().filter(|range| !range.is_empty()));
            met = met.max(end);
        }
        drop(near);
        self.former = former;
        self.by_packet[packet_of(packet)] = Neighbourhood::Wide(first..self.wide.len() as u32);
    }
}
