//! One attribute of all units, laid out for vectors and cut into chunks for threads.

use std::ops::{Deref, DerefMut};

use fearless_simd::{f32x8, i32x8, prelude::*};
use glam::IVec2;
use rayon::prelude::*;
use rayon::slice::ChunksMut;
use serde::{Deserialize, Serialize};

use crate::nav::lanes::Vec2x8;
use crate::simd::LANES;

/// The index of the first unit. Fillers lie before it and after the last, so that a vector may be
/// loaded wherever one of its lanes is a unit.
pub(super) const FIRST: usize = LANES;
/// Units in one piece of parallel work.
pub(super) const CHUNK: usize = 1024;
pub(super) const PACKETS: usize = CHUNK / LANES;
/// A smaller crowd is stepped faster by the calling thread alone.
pub(super) const FEWEST_UNITS_TO_SHARE: usize = 3 * CHUNK;

/// The number of the packet that holds a unit.
#[inline(always)]
pub(super) fn packet_of(index: usize) -> usize {
    (index - FIRST) / LANES
}

/// Indexed from [`FIRST`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Column<T> {
    values: Vec<T>,
    filler: T,
}

impl<T: Copy + PartialEq + Send + Sync> Column<T> {
    pub fn filled_with(filler: T) -> Self {
        Self { values: vec![filler; 2 * LANES], filler }
    }

    /// Makes room for `count` units, and resets the fillers round them.
    pub fn resize(&mut self, count: usize) {
        let len = count.next_multiple_of(LANES) + 2 * LANES;
        if len > self.values.capacity() {
            // Doubling would waste up to half of a large crowd's memory.
            self.values.reserve_exact(len + len / 128 - self.values.len());
        }
        self.values[..FIRST].fill(self.filler);
        self.values.truncate(FIRST + count);
        self.values.resize(len, self.filler);
    }

    /// Room for `count` values, to be overwritten.
    pub fn units_for(&mut self, count: usize) -> &mut [T] {
        self.resize(count);
        &mut self.values[FIRST..FIRST + count]
    }

    /// The units in whole vectors, the last of which may end in fillers.
    pub fn chunks(&mut self) -> ChunksMut<'_, T> {
        let end = self.values.len() - LANES;
        self.values[FIRST..end].par_chunks_mut(CHUNK)
    }

    /// Takes the value at `order[i]` in `source` as the `i`th.
    pub fn gather(&mut self, source: &[T], order: &[i32]) {
        self.resize(order.len());
        for_each_chunk((self.chunks(), order.par_chunks(CHUNK)), move |_, (sorted, order)| {
            gather(source, order, sorted);
        });
    }

    /// Whether all of so many units are alike, as they often are in size or speed.
    fn is_uniform(&self, count: usize) -> bool {
        let units = &self.values[FIRST..FIRST + count];
        let is_alike =
            |chunk: &[T]| chunk.iter().fold(true, |all, value| all & (*value == units[0]));
        let (sample, rest) = units.split_at(count.min(FEWEST_UNITS_TO_SHARE));
        sample.chunks(8 * LANES).all(is_alike) && rest.par_chunks(32 * CHUNK).all(is_alike)
    }

    /// Puts the unit at `order[i]` in the `i`th place. `spare` is overwritten.
    pub fn permute(
        &mut self,
        Permutation { order, before, is_unmoved, moves_most }: Permutation,
        spare: &mut Self,
    ) {
        if self.is_uniform(before) {
            return self.resize(order.len());
        }
        if moves_most {
            std::mem::swap(&mut self.values, &mut spare.values);
            return self.gather(spare, order);
        }
        spare.resize(order.len());
        let source = &*self.values;
        for_each_chunk(
            (spare.chunks(), order.par_chunks(CHUNK), is_unmoved),
            |_, (sorted, order, &is_unmoved)| {
                if !is_unmoved {
                    gather(source, order, sorted)
                }
            },
        );
        self.resize(order.len());
        for_each_chunk(
            (self.chunks(), order.par_chunks(CHUNK), is_unmoved),
            |first, (own, order, &is_unmoved)| {
                if !is_unmoved {
                    own[..order.len()].copy_from_slice(&spare[first..][..order.len()])
                }
            },
        );
    }
}

/// A new order of the units. Chunks of sleepers mostly stay as they are, and are then left alone.
#[derive(Clone, Copy)]
pub(super) struct Permutation<'a> {
    pub order: &'a [i32],
    /// How many units there were.
    before: usize,
    is_unmoved: &'a [bool],
    moves_most: bool,
}

impl<'a> Permutation<'a> {
    pub fn new(order: &'a [i32], before: usize, is_unmoved: &'a mut Vec<bool>) -> Self {
        is_unmoved.resize(order.len().div_ceil(CHUNK), false);
        for_each_chunk(
            (order.par_chunks(CHUNK), &mut *is_unmoved),
            |first, (order, is_unmoved)| {
                *is_unmoved = (first as i32..).zip(order).all(|(place, &index)| place == index);
            },
        );
        let moves_most =
            2 * is_unmoved.iter().filter(|&&is_unmoved| is_unmoved).count() <= is_unmoved.len();
        Self { order, before, is_unmoved, moves_most }
    }
}

#[inline(always)]
fn gather<T: Copy>(source: &[T], order: &[i32], sorted: &mut [T]) {
    for (sorted, &index) in sorted.iter_mut().zip(order) {
        *sorted = source[index as u32 as usize];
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
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Xy<C> {
    pub x: C,
    pub y: C,
}

impl<T: Copy + PartialEq + Send + Sync> Xy<Column<T>> {
    pub fn filled_with(filler: T) -> Self {
        Self { x: Column::filled_with(filler), y: Column::filled_with(filler) }
    }

    pub fn chunks(&mut self) -> impl IndexedParallelIterator<Item = Xy<&mut [T]>> {
        self.x.chunks().zip(self.y.chunks()).map(|(x, y)| Xy { x, y })
    }
}

impl<T, C: Deref<Target = [T]>> Xy<C> {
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
    pub fn get(&self, index: usize) -> IVec2 {
        IVec2::new(self.x[index], self.y[index])
    }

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
