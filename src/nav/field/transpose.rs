//! Turns a tile on its side, so that its columns can be swept as rows.

use fearless_simd::{i32x8, prelude::*};

use super::changes::{Lines, block_starts};
use super::plane::{LEN, SIDE, STRIDE, at};
use crate::simd::LANES;

type Costs = [i32; LEN];

pub(super) fn transpose_halo(from: &Costs, to: &mut Costs) {
    for edge in [-1, SIDE] {
        for along in -1..SIDE + 1 {
            to[at(edge, along)] = from[at(along, edge)];
            to[at(along, edge)] = from[at(edge, along)];
        }
    }
}

/// Copies, transposed, the 8×8 squares in which a `changed` row meets a changed column.
#[inline(always)]
pub(super) fn transpose<S: Simd>(simd: S, from: &Costs, to: &mut Costs, changed: Lines) {
    for y in block_starts(changed.rows) {
        for x in block_starts(changed.columns) {
            let mut square = [i32x8::splat(simd, 0); LANES];
            for (line, lanes) in square.iter_mut().enumerate() {
                *lanes = i32x8::from_slice(simd, &from[at(x, y) + line * STRIDE..][..LANES]);
            }
            // Three perfect shuffles transpose eight lines of eight.
            for _ in 0..3 {
                let old = square;
                for pair in 0..LANES / 2 {
                    (square[2 * pair], square[2 * pair + 1]) = old[pair].interleave(old[pair + 4]);
                }
            }
            for (line, lanes) in square.iter().enumerate() {
                lanes.store_slice(&mut to[at(y, x) + line * STRIDE..][..LANES]);
            }
        }
    }
}
