//! Maps with finer costs than the ground's, on which the cost of jams is painted.
//!
//! Painting moves no wall, and the journal is not told of it.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Cell, Map};

type Shifts = [i32; 256];

/// The bands of a map take turns, so that no tick has to deal with all of a large crowd.
#[derive(Clone, Copy)]
pub(crate) struct Share {
    pub turn: usize,
    pub turns: usize,
}

impl Share {
    /// The bands whose turn it is, with their numbers. Work of just one turn stays on one thread.
    pub fn of<I: IndexedParallelIterator>(
        self,
        bands: I,
    ) -> impl ParallelIterator<Item = (usize, I::Item)> {
        let per_job = if self.turns == 1 { usize::MAX } else { self.turns.max(bands.len() / 16) };
        bands
            .enumerate()
            .with_min_len(per_job)
            .filter(move |&(number, _)| number % self.turns == self.turn)
    }
}

/// Some whole rows of a map, for one thread to paint.
pub(crate) struct Band<'a> {
    first: usize,
    costs: &'a mut [u8],
    /// By how much the number of cells with each cost has changed.
    shifts: &'a mut Shifts,
    has_changed: &'a mut bool,
}

impl Band<'_> {
    /// Gives new costs to the cells from a [`Map::index`] on. A cell at 255 keeps that cost.
    #[inline]
    pub fn paint(&mut self, index: usize, costs: &[u8]) {
        let old = &mut self.costs[index - self.first..][..costs.len()];
        if old != costs {
            for (old, &new) in old.iter_mut().zip(costs) {
                let new = if *old == u8::MAX { *old } else { new };
                self.shifts[usize::from(*old)] -= 1;
                self.shifts[usize::from(new)] += 1;
                *self.has_changed |= std::mem::replace(old, new) != new;
            }
        }
    }
}

impl Map {
    /// The same ground with costs that are `grade` times as fine. They must all fit.
    pub(crate) fn graded(&self, grade: u8) -> Self {
        let costs: Vec<u8> = self.costs.iter().map(|&cost| cost.wrapping_mul(grade)).collect();
        let mut census = Box::new([0; 256]);
        for (new, &old) in census.iter_mut().step_by(grade.into()).zip(&*self.census) {
            *new = old;
        }
        Self { costs: Arc::new(costs), grade, census, ..self.clone() }
    }

    pub(crate) fn grade(&self) -> u8 {
        self.grade
    }

    /// Gives an open cell another cost above 0.
    pub(crate) fn reweigh(&mut self, cell: Cell, cost: u8) {
        let old = self.cost(cell);
        if old != Self::WALL {
            let index = self.index(cell);
            Arc::make_mut(&mut self.costs)[index] = cost;
            self.census[usize::from(cost)] += 1;
            self.census[usize::from(old)] -= 1;
        }
    }

    /// Calls `paint` with a share of the bands of so many rows, each with its number.
    /// Says whether any cost changed.
    pub(crate) fn paint_bands(
        &mut self,
        rows: usize,
        share: Share,
        paint: impl Fn(usize, Band) + Sync,
    ) -> bool {
        let (cells, none) = (rows * self.width, || ([0; 256], false));
        let bands = share.of(Arc::make_mut(&mut self.costs).par_chunks_mut(cells));
        let (shifts, has_changed) = bands
            .fold(none, |(mut shifts, mut has_changed): (Shifts, bool), (number, costs)| {
                paint(
                    number,
                    Band {
                        first: number * cells,
                        costs,
                        shifts: &mut shifts,
                        has_changed: &mut has_changed,
                    },
                );
                (shifts, has_changed)
            })
            .reduce(none, |a, b| (std::array::from_fn(|cost| a.0[cost] + b.0[cost]), a.1 | b.1));
        for (count, shift) in self.census.iter_mut().zip(shifts) {
            *count = count.wrapping_add_signed(shift);
        }
        has_changed
    }
}
