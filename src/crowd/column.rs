//! One attribute of all units, laid out for vectors and cut into chunks for threads.

use std::ops::{Deref, DerefMut};

use fearless_simd::{f32x8, i32x8, prelude::*};
use rayon::prelude::*;
use rayon::slice::ChunksMut;

use crate::nav::lanes::Vec2x8;
use crate::simd::LANES;

/// The index of the first unit. Fillers lie before it and after the last, so that a vector may be
/// loaded wherever one of its lanes is a unit.
pub(super) const FIRST: usize = LANES;
/// Units in one piece of parallel work.
pub(super) const CHUNK: usize = 1024;
/// A smaller crowd is stepped faster by the calling thread alone.
pub(super) const FEWEST_UNITS_TO_SHARE: usize = 3 * CHUNK;

/// Indexed from [`FIRST`].
#[derive(Clone, Debug)]
pub(super) struct Column<T> {
    values: Vec<T>,
    filler: T,
}

impl<T: Copy + Send + Sync> Column<T> {
    pub fn filled_with(filler: T) -> Self {
        Self { values: vec![filler; 2 * LANES], filler }
    }

    /// Makes room for `count` units, and resets the fillers round them.
    pub fn resize(&mut self, count: usize) {
        let len = count.next_multiple_of(LANES) + 2 * LANES;
        if len > self.values.capacity() {
            // Doubling would waste up to half of a large crowd's memory.
            self.values.reserve_exact(len + len / 16 - self.values.len());
        }
        self.values[..FIRST].fill(self.filler);
        self.values.truncate(FIRST + count);
        self.values.resize(len, self.filler);
    }

    /// The units in whole vectors, the last of which may end in fillers.
    pub fn chunks(&mut self) -> ChunksMut<'_, T> {
        let end = self.values.len() - LANES;
        self.values[FIRST..end].par_chunks_mut(CHUNK)
    }

    /// Takes the value at `order[i]` in `source` as the `i`th.
    pub fn gather(&mut self, source: &[T], order: &[u32]) {
        self.resize(order.len());
        for_each_chunk((self.chunks(), order.par_chunks(CHUNK)), move |_, (sorted, order)| {
            for (sorted, &index) in sorted.iter_mut().zip(order) {
                *sorted = source[index as usize];
            }
        });
    }

    /// Puts the unit at `order[i]` in the `i`th place. The old values end up in `spare`.
    pub fn permute(&mut self, order: &[u32], spare: &mut Self) {
        std::mem::swap(&mut self.values, &mut spare.values);
        self.gather(spare, order);
    }
}

impl<T> Deref for Column<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.values
    }
}

impl<T> DerefMut for Column<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.values
    }
}

/// A vector attribute: one column of x and one of y.
#[derive(Clone, Copy, Debug)]
pub(super) struct Xy<C> {
    pub x: C,
    pub y: C,
}

impl<T: Copy + Send + Sync> Xy<Column<T>> {
    pub fn filled_with(filler: T) -> Self {
        Self { x: Column::filled_with(filler), y: Column::filled_with(filler) }
    }

    pub fn chunks(&mut self) -> impl IndexedParallelIterator<Item = Xy<&mut [T]>> {
        self.x.chunks().zip(self.y.chunks()).map(|(x, y)| Xy { x, y })
    }

    /// Cutting every column to one `len` lets the compiler check an index once for all of them.
    #[inline(always)]
    pub fn view(&self, len: usize) -> Xy<&[T]> {
        Xy { x: &self.x[..len], y: &self.y[..len] }
    }
}

impl<C: Deref<Target = [f32]>> Xy<C> {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, at: usize) -> Vec2x8<S> {
        Vec2x8 { x: floats(simd, &self.x, at), y: floats(simd, &self.y, at) }
    }
}

impl Xy<&mut [f32]> {
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, at: usize, vectors: Vec2x8<S>) {
        vectors.x.store_slice(&mut self.x[at..at + LANES]);
        vectors.y.store_slice(&mut self.y[at..at + LANES]);
    }
}

impl<C: Deref<Target = [i32]>> Xy<C> {
    #[inline(always)]
    pub fn points<S: Simd>(&self, simd: S, at: usize) -> Xy<i32x8<S>> {
        Xy { x: ints(simd, &self.x, at), y: ints(simd, &self.y, at) }
    }

    /// The way from each of `from` to the point in the same lane from `at` on.
    #[inline(always)]
    pub fn seen_from<S: Simd>(&self, from: Xy<i32x8<S>>, at: usize) -> Vec2x8<S> {
        let to = self.points(from.x.simd, at);
        Vec2x8 { x: (to.x - from.x).to_float(), y: (to.y - from.y).to_float() }
    }
}

#[inline(always)]
pub(super) fn floats<S: Simd>(simd: S, column: &[f32], at: usize) -> f32x8<S> {
    f32x8::from_slice(simd, &column[at..at + LANES])
}

#[inline(always)]
pub(super) fn ints<S: Simd>(simd: S, column: &[i32], at: usize) -> i32x8<S> {
    i32x8::from_slice(simd, &column[at..at + LANES])
}

/// Calls `work` with each chunk and the index of its first unit, in parallel if that pays.
pub(super) fn for_each_chunk<I>(chunks: I, work: impl Fn(usize, I::Item) + Sync + Send)
where
    I: IntoParallelIterator<Iter: IndexedParallelIterator>,
{
    let chunks = chunks.into_par_iter().enumerate();
    let per_job = if chunks.len() * CHUNK > FEWEST_UNITS_TO_SHARE { 1 } else { usize::MAX };
    chunks.with_min_len(per_job).for_each(|(index, chunk)| work(FIRST + index * CHUNK, chunk));
}
