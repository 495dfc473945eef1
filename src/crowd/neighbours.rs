//! Whom each packet meets until the next sort.
//!
//! Most find their neighbours by a sweep along the bins. A giant looks up all that it sees, and
//! its packet and theirs get the further indices at which they meet.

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
        self.wanted.clear();
        dispatch!(level, simd => for packet in units.packets() {
            let build = units.builds().load(simd, packet);
            let sight = build.sight(gait);
            for lane in set_bits(sight.simd_gt(horizon.sight).to_bitmask()).map(|lane| lane as usize) {
                let reach = sight.max(build.radius * 2.0 + build.closing_in(horizon.ticks_a_sort_lasts));
                self.introduce(packet + lane, reach[lane] as i32 + 1, bins, units);
            }
        });
        self.wanted.sort_unstable();
        self.wide.clear();
        let mut start = 0;
        while let Some(&[number, ..]) = self.wanted.get(start) {
            let end = start + self.wanted[start..].iter().take_while(|w| w[0] == number).count();
            self.widen(FIRST + number as usize * LANES, start..end);
            start = end;
        }
    }

    /// Makes a giant and everyone within `reach` of it meet.
    fn introduce(&mut self, giant: usize, reach: i32, bins: Bins, units: &Units) {
        let (centre, reach) = (units.position.get(giant), IVec2::splat(reach));
        let keys = &units.key[FIRST..FIRST + units.count];
        let own_lane = (giant - FIRST) % LANES;
        let mut want = |unit: usize, others: Range<usize>| {
            self.wanted.push([packet_of(unit), others.start, others.end].map(|n| n as u32));
        };
        for run in bins.key_runs(centre - reach, centre + reach) {
            let [start, end] =
                [run.start, run.end].map(|end| FIRST + keys.partition_point(|&key| key < end));
            if start < end {
                want(giant, start - own_lane..end - own_lane);
                for packet in (start - (start - FIRST) % LANES..end).step_by(LANES) {
                    let lanes = start.max(packet) - packet..end.min(packet + LANES) - packet;
                    want(packet, giant + 1 - lanes.end..giant + 1 - lanes.start);
                }
            }
        }
    }

    /// Joins a packet's own ranges with some that are `wanted`, so that none overlap.
    fn widen(&mut self, packet: usize, wanted: Range<usize>) {
        let neighbourhood = &mut self.by_packet[packet_of(packet)];
        let Neighbourhood::Near(near) = neighbourhood.clone() else { return };
        let mut near = near.into_iter().filter(|range| !range.is_empty()).peekable();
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
        *neighbourhood = Neighbourhood::Wide(first..self.wide.len() as u32);
    }
}
