//! One bit per cell, read many cells at a time.

use super::{Cell, CellRect};

/// How many cells one [`BitGrid::window`] shows.
pub(crate) const WINDOW: i32 = 56;

/// Clear bits on each side of a row, so that a window may start off the map.
const MARGIN: i32 = 64;

/// A grid of bits that reads as clear outside its bounds.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct BitGrid {
    width: i32,
    height: i32,
    row_bytes: usize,
    bytes: Vec<u8>,
}

impl BitGrid {
    pub fn clear(width: i32, height: i32) -> Self {
        let row_bytes = ((width + 2 * MARGIN) as usize).div_ceil(8) + 1;
        Self { width, height, row_bytes, bytes: vec![0; row_bytes * height as usize] }
    }

    /// Sets the bit of each value that passes `test`. `values` holds rows of `width`.
    pub fn from_values<T: Copy>(width: usize, values: &[T], test: impl Fn(T) -> bool) -> Self {
        let mut grid = Self::clear(width as i32, (values.len() / width) as i32);
        for (row, values) in grid.bytes.chunks_mut(grid.row_bytes).zip(values.chunks(width)) {
            for (byte, eight) in row[MARGIN as usize / 8..].iter_mut().zip(values.chunks(8)) {
                *byte = (eight.iter().rev()).fold(0, |bits, &v| bits << 1 | u8::from(test(v)));
            }
        }
        grid
    }

    pub fn width(&self) -> i32 {
        self.width
    }

    pub fn height(&self) -> i32 {
        self.height
    }

    /// The bits of [`WINDOW`] cells from (`x`, `y`) rightwards, the first in the lowest bit.
    #[inline(always)]
    pub fn window(&self, x: i32, y: i32) -> u64 {
        let column = x.wrapping_add(MARGIN) as u32;
        if y as u32 >= self.height as u32 || column >= (self.width + MARGIN) as u32 {
            return 0;
        }
        let start = y as usize * self.row_bytes + column as usize / 8;
        let word = self.bytes[start..start + 8].try_into().expect("8 bytes");
        (u64::from_le_bytes(word) >> (column % 8)) & ((1 << WINDOW) - 1)
    }

    #[inline(always)]
    pub fn get(&self, cell: Cell) -> bool {
        self.window(cell.x, cell.y) & 1 == 1
    }

    /// Whether a block has all its bits set. The answer is no for one that is wider than a window
    /// or higher than `ROWS`.
    #[inline(always)]
    pub fn is_small_block_set<const ROWS: i32>(&self, CellRect { min, max }: CellRect) -> bool {
        let mut set = u64::MAX;
        for row in 0..ROWS {
            set &= self.window(min.x, max.y.min(min.y + row));
        }
        (set.trailing_ones() as i32 > max.x - min.x) & (max.y - min.y < ROWS)
    }

    /// How many columns away the nearest clear bit lies on each side, at most [`WINDOW`].
    /// Both are 0 if `cell` itself is clear.
    #[inline(always)]
    pub fn distances_to_clear(&self, cell: Cell) -> (i32, i32) {
        let left = self.window(cell.x - (WINDOW - 1), cell.y) << (64 - WINDOW);
        let right = self.window(cell.x, cell.y);
        (left.leading_ones() as i32, right.trailing_ones() as i32)
    }

    /// `cell` must be inside the grid.
    pub fn set(&mut self, cell: Cell, value: bool) {
        let column = (cell.x + MARGIN) as usize;
        let byte = &mut self.bytes[cell.y as usize * self.row_bytes + column / 8];
        *byte = *byte & !(1 << (column % 8)) | u8::from(value) << (column % 8);
    }

    /// The stretches of set bits in row `y`, as first and last columns.
    pub fn runs(&self, y: i32) -> impl Iterator<Item = (i32, i32)> {
        let mut x = 0;
        std::iter::from_fn(move || {
            let first = self.next_column(x, y, true);
            x = self.next_column(first, y, false);
            (first < self.width).then_some((first, x - 1))
        })
    }

    /// The first column from `x` on whose bit is `value`, or one past the row's end.
    pub fn next_column(&self, mut x: i32, y: i32, value: bool) -> i32 {
        while x < self.width {
            let bits = self.window(x, y);
            let skipped = if value { bits } else { !bits }.trailing_zeros() as i32;
            if skipped < WINDOW {
                return x + skipped;
            }
            x += WINDOW;
        }
        self.width
    }
}
