//! The neighbours that are near enough to touch in this tick.

use std::ops::Range;

use fearless_simd::{i32x16, prelude::*};

use super::column::PACKETS;

/// For each waking packet of a chunk, the indices at which one of its units may touch another.
#[derive(Clone, Debug, Default)]
pub(super) struct ContactList {
    others: Vec<i32>,
    /// Where each packet's entries start, and where the last one's end.
    starts: Vec<u32>,
}

impl ContactList {
    pub fn clear(&mut self) {
        self.starts.clear();
        self.starts.reserve_exact(PACKETS + 1);
        self.starts.push(0);
    }

    /// Lists all of the next packet's neighbours, for the caller to narrow down.
    #[inline(always)]
    pub fn open<S: Simd>(&mut self, simd: S, ranges: &[Range<u32>]) -> &mut [i32] {
        // Writing this many, needed or not, makes most ranges one step with no branch to miss.
        const AT_ONCE: usize = 16;
        let start = self.end();
        let needed = start + ranges.iter().map(ExactSizeIterator::len).sum::<usize>() + AT_ONCE;
        if self.others.len() < needed {
            self.others.reserve_exact(needed * 9 / 8 - self.others.len());
            self.others.resize(needed * 9 / 8, 0);
        }
        let counting = i32x16::from_fn(simd, |lane| lane as i32);
        let mut end = start;
        for range in ranges {
            let mut done = 0;
            loop {
                let indices = counting + (range.start as i32 + done as i32);
                indices.store_slice(&mut self.others[end + done..][..AT_ONCE]);
                done += AT_ONCE;
                if done >= range.len() {
                    break;
                }
            }
            end += range.len();
        }
        &mut self.others[start..end]
    }

    /// Keeps the first entries of the open packet.
    #[inline(always)]
    pub fn close(&mut self, kept: usize) {
        self.starts.push((self.end() + kept) as u32);
    }

    #[inline(always)]
    fn end(&self) -> usize {
        self.starts[self.starts.len() - 1] as usize
    }

    #[inline(always)]
    pub fn of_packet(&self, packet: usize) -> &[i32] {
        &self.others[self.starts[packet] as usize..self.starts[packet + 1] as usize]
    }
}
