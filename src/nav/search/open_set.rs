//! The open cells, in exact order.
//!
//! The f of a new entry is seldom far above the lowest. So entries wait unsorted in a ring of narrow
//! buckets, and a bucket is sorted only when its turn comes, without those that went stale meanwhile.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use serde::{Deserialize, Serialize};

use crate::map::Cell;
use crate::simd::set_bits;

const BUCKETS: usize = 256;
pub(super) const LOT_BITS: u32 = 12;
const SIDE_BITS: u32 = 14;
const H_BITS: u32 = 38;
const F_SHIFT: u32 = H_BITS + LOT_BITS + 2 * SIDE_BITS;

/// From the highest bits down: f, h, the lot drawn for ties, the row and the column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Entry(u128);

impl Entry {
    #[inline(always)]
    pub fn new(f: u64, h: u64, lot: u32, cell: Cell) -> Self {
        let place = (u64::from(lot) << SIDE_BITS | cell.y as u64) << SIDE_BITS | cell.x as u64;
        Self(u128::from(f) << F_SHIFT | u128::from(h) << (F_SHIFT - H_BITS) | u128::from(place))
    }

    #[inline(always)]
    pub fn cell(self) -> Cell {
        let side = |shift: u32| (self.0 >> shift) as i32 & ((1 << SIDE_BITS) - 1);
        Cell::new(side(0), side(SIDE_BITS))
    }

    #[inline(always)]
    pub fn f(self) -> u64 {
        (self.0 >> F_SHIFT) as u64
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct OpenSet {
    /// A bucket holds the entries whose f is the same but for this many bits.
    width_bits: u32,
    /// The number of the bucket whose turn it is. It also holds any lower entries, the best last.
    turn: u64,
    /// That bucket and those after it, and a bit for each that may hold something.
    #[serde(
        serialize_with = "crate::storage::array::serialize",
        deserialize_with = "crate::storage::array::boxed"
    )]
    ring: Box<[Vec<Entry>; BUCKETS]>,
    filled: [u64; BUCKETS / 64],
    /// The entries that were beyond the ring when they came.
    far: BinaryHeap<Reverse<Entry>>,
}

impl Default for OpenSet {
    fn default() -> Self {
        let ring = Box::new([const { Vec::new() }; BUCKETS]);
        Self { width_bits: 0, turn: 0, ring, filled: [0; _], far: BinaryHeap::new() }
    }
}

impl OpenSet {
    /// Empties the set, for entries whose f is mostly within `spread` of the lowest.
    pub fn begin(&mut self, spread: u64) {
        for (word, bits) in std::mem::take(&mut self.filled).into_iter().enumerate() {
            set_bits(bits).for_each(|bit| self.ring[64 * word + bit as usize].clear());
        }
        self.far.clear();
        (self.turn, self.width_bits) = (0, (spread / BUCKETS as u64).max(1).ilog2() + 1);
    }

    #[inline(always)]
    pub fn push(&mut self, entry: Entry) {
        let number = (entry.f() >> self.width_bits).max(self.turn);
        if number - self.turn >= BUCKETS as u64 {
            return self.far.push(Reverse(entry));
        }
        let index = number as usize % BUCKETS;
        self.filled[index / 64] |= 1 << (index % 64);
        // One branch, which is seldom taken, rather than two that cannot be predicted.
        let best =
            self.ring[self.turn as usize % BUCKETS].last().copied().unwrap_or(Entry(u128::MAX));
        let bucket = &mut self.ring[index];
        if (number == self.turn) & (best < entry) {
            bucket.insert(bucket.partition_point(|&other| other > entry), entry);
        } else {
            bucket.push(entry);
        }
    }

    /// Takes out the best entry that is not stale.
    #[inline(always)]
    pub fn pop(&mut self, is_stale: impl Fn(Cell) -> bool) -> Option<Entry> {
        loop {
            match self.ring[self.turn as usize % BUCKETS].pop() {
                Some(entry) if is_stale(entry.cell()) => {}
                Some(entry) => return Some(entry),
                None => self.start_next_bucket(&is_stale)?,
            }
        }
    }

    #[inline(always)]
    fn start_next_bucket(&mut self, is_stale: impl Fn(Cell) -> bool) -> Option<()> {
        self.filled[self.turn as usize % BUCKETS / 64] &= !(1 << (self.turn % 64));
        let first_far =
            |far: &BinaryHeap<Reverse<Entry>>| Some(far.peek()?.0.f() >> self.width_bits);
        self.turn = self.next_in_ring().into_iter().chain(first_far(&self.far)).min()?;
        self.filled[self.turn as usize % BUCKETS / 64] |= 1 << (self.turn % 64);
        let bucket = &mut self.ring[self.turn as usize % BUCKETS];
        while first_far(&self.far) == Some(self.turn) {
            bucket.extend(self.far.pop().map(|far| far.0));
        }
        // `retain`, without its branch.
        let (entries, mut kept) = (&mut bucket[..], 0);
        for index in 0..entries.len() {
            let entry = entries[index];
            entries[kept] = entry;
            kept += usize::from(!is_stale(entry.cell()));
        }
        bucket.truncate(kept);
        bucket.sort_unstable_by_key(|&entry| Reverse(entry));
        Some(())
    }

    #[inline(always)]
    fn next_in_ring(&self) -> Option<u64> {
        let mut number = self.turn;
        while number < self.turn + BUCKETS as u64 {
            let bucket = number as usize % BUCKETS;
            match self.filled[bucket / 64] >> (bucket % 64) {
                0 => number = (number | 63) + 1,
                bits => return Some(number + u64::from(bits.trailing_zeros())),
            }
        }
        None
    }
}
