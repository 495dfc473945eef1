//! One bit per cell, read many cells at a time.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Cell, CellRect};

/// How many cells one [`BitGrid::window`] shows.
pub(crate) const WINDOW: i32 = 56;

/// Clear bits on each side of a row, so that a window may start off the map.
const MARGIN: i32 = 64;

/// A grid of bits that reads as clear outside its bounds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct BitGrid {
    width: i32,
    height: i32,
    row_bytes: usize,
    /// With a clear row above and below.
    bytes: Vec<u8>,
}

impl BitGrid {
    pub fn clear(width: i32, height: i32) -> Self {
        let row_bytes = ((width + 2 * MARGIN) as usize).div_ceil(8) + 1;
        Self { width, height, row_bytes, bytes: vec![0; row_bytes * (height as usize + 2)] }
    }

    /// Sets the bit of each value that passes `test`. `values` holds rows of `width`.
    pub fn from_values<T: Copy>(width: usize, values: &[T], test: impl Fn(T) -> bool) -> Self {
        let mut grid = Self::clear(width as i32, (values.len() / width) as i32);
        for (row, values) in grid.bytes.chunks_mut(grid.row_bytes).skip(1).zip(values.chunks(width))
        {
            for (byte, eight) in row[MARGIN as usize / 8..].iter_mut().zip(values.chunks(8)) {
                *byte = (eight.iter().rev()).fold(0, |bits, &v| bits << 1 | u8::from(test(v)));
            }
        }
        grid
    }

    pub fn clear_all(&mut self) {
        self.bytes.fill(0);
    }

    pub fn transposed(&self) -> Self {
        let mut turned = Self::clear(self.height, self.width);
        for (y, x) in (0..self.height)
            .step_by(8)
            .flat_map(|y| (0..self.width).step_by(8).map(move |x| (y, x)))
        {
            let rows = (y..self.height.min(y + 8)).rev();
            let mut square =
                rows.fold(0, |square, y| square << 8 | u64::from(self.bytes[self.byte(x, y)]));
            // Swaps the off-diagonal quarters of squares of 2, 4 and 8 bits a side.
            for (distance, mask) in
                [(7, 0x00aa_00aa_00aa_00aa), (14, 0x0000_cccc_0000_cccc), (28, 0xf0f0_f0f0)]
            {
                let differing = (square ^ square >> distance) & mask;
                square ^= differing | differing << distance;
            }
            for (x, bits) in (x..self.width).zip(square.to_le_bytes()) {
                let index = turned.byte(y, x);
                turned.bytes[index] = bits;
            }
        }
        turned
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
        let start = self.byte(x, y);
        let word = self.bytes[start..start + 8].try_into().expect("8 bytes");
        (u64::from_le_bytes(word) >> (column % 8)) & ((1 << WINDOW) - 1)
    }

    /// The windows of row `y`, which must be inside the grid, and of the rows above and below. Each
    /// may show a few more cells. `x` must be less than a window's width outside.
    #[inline(always)]
    pub fn three_windows(&self, x: i32, y: i32) -> [u64; 3] {
        let (start, stride) = (self.byte(x, y - 1), self.row_bytes);
        let rows = &self.bytes[start..start + 2 * stride + 8];
        let word = |bytes: Option<&[u8; 8]>| {
            bytes.map_or(0, |&bytes| u64::from_le_bytes(bytes)) >> (x & 7)
        };
        [word(rows.first_chunk()), word(rows[stride..].first_chunk()), word(rows.last_chunk())]
    }

    #[inline(always)]
    fn byte(&self, x: i32, y: i32) -> usize {
        (y + 1) as u32 as usize * self.row_bytes + (x + MARGIN) as u32 as usize / 8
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
        let index = self.byte(cell.x, cell.y);
        let byte = &mut self.bytes[index];
        *byte = *byte & !(1 << (column % 8)) | u8::from(value) << (column % 8);
    }

    /// Sets the columns from `first` to `last` of a row, and says whether any changed. They must be
    /// inside the grid, unless there are none.
    pub fn fill_row(&mut self, y: i32, first: i32, last: i32, value: bool) -> bool {
        let mut changed = 0;
        for x in (first..last.saturating_add(1)).step_by(WINDOW as usize) {
            let column = (x + MARGIN) as usize;
            let start = self.byte(x, y);
            let word: &mut [u8; 8] =
                (&mut self.bytes[start..start + 8]).try_into().expect("8 bytes");
            let (old, mask) = (
                u64::from_le_bytes(*word),
                ((1 << (last + 1 - x).min(WINDOW)) - 1) << (column % 8),
            );
            let new = if value { old | mask } else { old & !mask };
            (*word, changed) = (new.to_le_bytes(), changed | (old ^ new));
        }
        changed != 0
    }

    pub fn memory(&self) -> usize {
        self.bytes.len()
    }

    /// The bits of `area`, which is inside the grid, as a grid of their own.
    pub fn crop(&self, area: CellRect) -> Self {
        let mut part = Self::clear(area.max.x - area.min.x + 1, area.max.y - area.min.y + 1);
        for cell in area.cells() {
            part.set(Cell::new(cell.x - area.min.x, cell.y - area.min.y), self.get(cell));
        }
        part
    }

    pub fn bounds(&self) -> CellRect {
        CellRect::new(Cell::default(), Cell::new(self.width - 1, self.height - 1))
    }

    /// In reading order.
    pub fn set_cells(&self) -> impl Iterator<Item = Cell> {
        (0..self.height).flat_map(|y| {
            self.runs(y).flat_map(move |(first, last)| (first..=last).map(move |x| Cell::new(x, y)))
        })
    }

    /// The stretches of set bits in row `y`, as first and last columns.
    pub fn runs(&self, y: i32) -> impl Iterator<Item = (i32, i32)> {
        let mut x = 0;
        std::iter::from_fn(move || {
            let first = self.next_column(x..self.width, y, true);
            x = self.next_column(first..self.width, y, false);
            (first < self.width).then_some((first, x - 1))
        })
    }

    /// The first of the `columns` whose bit is `value`, or their end.
    pub fn next_column(&self, columns: Range<i32>, y: i32, value: bool) -> i32 {
        for x in columns.clone().step_by(WINDOW as usize) {
            let bits = self.window(x, y);
            let skipped = if value { bits } else { !bits }.trailing_zeros() as i32;
            if skipped < WINDOW {
                return (x + skipped).min(columns.end);
            }
        }
        columns.end
    }
}
