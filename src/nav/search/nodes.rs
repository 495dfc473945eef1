//! What a search knows of each cell, in memory that the next search need not clear.

use serde::{Deserialize, Serialize};

use crate::map::{Cell, Map};
use crate::nav::metric::AROUND;

/// Enough for a route through the whole of the largest map on the costliest ground.
const COST_BITS: u32 = 47;
const HIGHEST_COST: u64 = (1 << COST_BITS) - 1;
const CLOSED: u64 = 8;
const FLAG_BITS: u32 = 4;
const ONE_SEARCH: u64 = 1 << (COST_BITS + FLAG_BITS);

/// From the highest bits down: the number of the search, the cost so far taken from the highest,
/// whether the cell is closed, and the move that reached it. So a better record is a greater one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Record(u64);

impl Record {
    #[inline(always)]
    pub fn cost_so_far(self) -> u64 {
        !self.0 >> FLAG_BITS & HIGHEST_COST
    }

    #[inline(always)]
    pub fn is_closed(self) -> bool {
        self.0 & CLOSED != 0
    }

    /// An index of [`AROUND`].
    #[inline(always)]
    pub fn came_by(self) -> usize {
        self.0 as usize % 8
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Nodes {
    /// With a margin of one cell, so that every neighbour can be read. Only the pages that a search
    /// touches take memory.
    records: Vec<u64>,
    /// For each cell that a jump reached, how long that was.
    jump_lengths: Vec<u8>,
    stride: usize,
    /// The record of a cell that this search reached at no cost.
    free: u64,
}

impl Nodes {
    /// Forgets the last search.
    pub fn begin(&mut self, map: &Map) {
        self.stride = map.width() as usize + 2;
        let len = self.stride * (map.height() as usize + 2);
        if self.jump_lengths.len() != len {
            self.jump_lengths = vec![0; len];
        }
        match self.free.checked_add(ONE_SEARCH).filter(|_| self.records.len() == len) {
            Some(next) => self.free = next,
            None => {
                (self.records, self.free) = (vec![0; len], ONE_SEARCH | HIGHEST_COST << FLAG_BITS)
            }
        }
    }

    pub fn memory(&self) -> usize {
        size_of_val(&self.records[..]) + self.jump_lengths.len()
    }

    #[inline(always)]
    fn index(&self, cell: Cell) -> usize {
        (cell.y + 1) as usize * self.stride + (cell.x + 1) as usize
    }

    /// `None` if this search has not reached the cell, which must be on the map.
    #[inline(always)]
    pub fn get(&self, cell: Cell) -> Option<Record> {
        let record = self.records[self.index(cell)];
        (record / ONE_SEARCH == self.free / ONE_SEARCH).then_some(Record(record))
    }

    #[inline(always)]
    pub fn is_closed(&self, cell: Cell) -> bool {
        Record(self.records[self.index(cell)]).is_closed()
    }

    #[inline(always)]
    pub fn close(&mut self, cell: Cell) -> Record {
        let index = self.index(cell);
        self.records[index] |= CLOSED;
        Record(self.records[index])
    }

    /// A bit for each neighbour of `cell` that these costs would improve.
    #[inline(always)]
    pub fn gainers(&self, cell: Cell, costs: &[u64; 8]) -> u64 {
        let (first, stride) = (self.index(cell) - self.stride - 1, self.stride);
        let rows = [0, 1, 2].map(|row| &self.records[first + row * stride..][..3]);
        let mut gainers = 0;
        for (towards, (dx, dy)) in AROUND.into_iter().enumerate() {
            let record = rows[(dy + 1) as usize][(dx + 1) as usize];
            gainers |= u64::from(self.free - (costs[towards] << FLAG_BITS) > record) << towards;
        }
        gainers
    }

    pub fn jump_length(&self, cell: Cell) -> i32 {
        self.jump_lengths[self.index(cell)].into()
    }

    #[inline(always)]
    pub fn improve_by_jump(
        &mut self,
        cell: Cell,
        cost_so_far: u64,
        came_by: usize,
        steps: u8,
    ) -> bool {
        let is_better = self.improve(cell, cost_so_far, came_by);
        // Otherwise it goes in the margin, which spares a branch.
        let index = self.index(cell) * usize::from(is_better);
        self.jump_lengths[index] = steps;
        is_better
    }

    /// Records a way to `cell`, if it is the best so far and the cell is not closed.
    #[inline(always)]
    pub fn improve(&mut self, cell: Cell, cost_so_far: u64, came_by: usize) -> bool {
        let (index, new) = (self.index(cell), self.free - (cost_so_far << FLAG_BITS));
        let old = self.records[index];
        let is_final = (old & CLOSED != 0) & (old ^ new < ONE_SEARCH);
        let is_better = (new > old) & !is_final;
        self.records[index] = std::hint::select_unpredictable(is_better, new | came_by as u64, old);
        is_better
    }
}
