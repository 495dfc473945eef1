//! Where bodies are held up, measured in patches of ground. Only blocks of patches with some delay
//! in them take memory and time.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::crowd::Crowd;
use crate::map::{Cell, CellRect, Map, Share};

/// A patch is about this many radii wide: room for a handful of bodies.
const PATCH_RADII: f32 = 5.0;
/// Patches along the side of a block.
pub(super) const BLOCK: usize = 16;
/// The share of the ground that a standing jam covers.
const JAMMED_COVER: f32 = 0.6;
/// The weight of each new sample. Older news would send a crowd swinging from side to side.
const SAMPLE_WEIGHT: f32 = 0.5;
/// A resting body counts for this share of a stuck one, because it makes way.
const RESTING_DELAY: f32 = 0.6;
/// Passers-by count only in blocks within this many patches of a wall. A jam in the open moves with
/// those who make it, and two crowds that tried to get round each other would race side by side.
const NEAR_WALLS: i32 = 8;
/// A block is dropped once no patch in it has this much delay.
const FORGOTTEN: f32 = 0.005;

/// A value for each patch of a block, line by line.
pub(super) type Patches<T> = [[T; BLOCK]; BLOCK];
/// The same, and one more patch on every side.
type Bordered = [[f32; BLOCK + 2]; BLOCK + 2];

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Block {
    column: i32,
    /// 1 in a standing jam on open ground, and 0 where all walk freely.
    delay: Patches<f32>,
    /// The share of the ground round each patch that is open. Else walls would seem to thin a jam.
    openness: Patches<f32>,
    /// It is shown as clear once, and then dropped.
    is_forgotten: bool,
}

/// A row of blocks, which is one thread's work.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Row {
    blocks: Vec<Block>,
    /// By column, once a body has been delayed in the row.
    sites: Vec<Site>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Site {
    block: Option<u16>,
    /// Once it has been asked.
    is_in_the_open: Option<bool>,
}

/// A patch is 2 to this power cells wide.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Grain(i32);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Delays {
    grain: Grain,
    rows: Vec<Row>,
}

impl Delays {
    /// `radius` is that of a typical body, in cells.
    pub fn new(ground: &Map, radius: f32) -> Self {
        let grain =
            Grain(((PATCH_RADII * std::f32::consts::SQRT_2 * radius) as u32).max(1).ilog2() as i32);
        Self {
            grain,
            rows: vec![Row::default(); ground.height().div_ceil(grain.block() as u32) as usize],
        }
    }

    pub fn cells_in_a_block(&self) -> i32 {
        self.grain.block()
    }

    pub fn note_edit(&mut self, ground: &Map, area: CellRect) {
        let near = area.grown(NEAR_WALLS << self.grain.0);
        for place in
            CellRect::new(self.grain.block_of(near.min), self.grain.block_of(near.max)).cells()
        {
            if let Some(Row { blocks, sites }) = self.rows.get_mut(place.y as usize)
                && let Some(site) = sites.get_mut(place.x as usize)
            {
                site.is_in_the_open = None;
                site.block.inspect(|&block| {
                    blocks[usize::from(block)].openness = self.grain.openness(ground, place)
                });
            }
        }
    }

    /// Mixes in the crowd's last tick.
    pub fn sample(&mut self, ground: &Map, crowd: &Crowd, share: Share) {
        let grain = self.grain;
        let weight = SAMPLE_WEIGHT / (JAMMED_COVER * (1 << (2 * grain.0)) as f32);
        share.of(self.rows.par_iter_mut()).for_each(|(number, row)| {
            row.fade();
            let top = number as i32 * grain.block();
            crowd.for_each_delayed(
                top..top + grain.block(),
                RESTING_DELAY,
                |cell, is_passing, area| {
                    row.add(ground, grain, cell, is_passing, area * weight);
                },
            );
            for block in &mut row.blocks {
                block.is_forgotten = block
                    .delay
                    .as_flattened()
                    .iter()
                    .fold(true, |all, &delay| all & (delay < FORGOTTEN));
            }
        });
    }

    /// Calls `visit` with the cells of each block in a row, and how jammed its patches are, from 0 to 1.
    pub fn for_each_block_in(&self, row: usize, mut visit: impl FnMut(CellRect, &Patches<f32>)) {
        for block in &self.rows[row].blocks {
            let place = Cell::new(block.column, row as i32);
            let mut jams =
                if block.is_forgotten { Patches::default() } else { blur(&self.round(place)) };
            for (jam, openness) in
                jams.as_flattened_mut().iter_mut().zip(block.openness.as_flattened())
            {
                *jam = (*jam / openness).min(1.0);
            }
            visit(self.grain.cells_of(place), &jams);
        }
    }

    /// The delays in and round a block.
    fn round(&self, place: Cell) -> Bordered {
        const NONE: Patches<f32> = [[0.0; BLOCK]; BLOCK];
        let delay_in = |place: Cell| {
            let row = self.rows.get(place.y as usize)?;
            Some(&row.blocks[usize::from(row.sites.get(place.x as usize)?.block?)].delay)
        };
        let blocks = [-1, 0, 1]
            .map(|dy| [-1, 0, 1].map(|dx| delay_in(place.offset(dx, dy)).unwrap_or(&NONE)));
        let mut values = Bordered::default();
        for (y, line) in (BLOCK - 1..).zip(&mut values) {
            let [left, middle, right] = blocks[y / BLOCK].map(|block| &block[y % BLOCK]);
            (line[0], line[BLOCK + 1]) = (left[BLOCK - 1], right[0]);
            line[1..=BLOCK].copy_from_slice(middle);
        }
        values
    }
}

impl Row {
    fn fade(&mut self) {
        self.blocks.iter().for_each(|block| self.sites[block.column as usize].block = None);
        self.blocks.retain(|block| !block.is_forgotten);
        for (block, number) in self.blocks.iter_mut().zip(0..) {
            self.sites[block.column as usize].block = Some(number);
            block
                .delay
                .as_flattened_mut()
                .iter_mut()
                .for_each(|delay| *delay *= 1.0 - SAMPLE_WEIGHT);
        }
    }

    #[inline(always)]
    fn add(&mut self, ground: &Map, grain: Grain, cell: Cell, is_passing: bool, delay: f32) {
        let place = grain.block_of(cell);
        if self.sites.is_empty() {
            self.sites =
                vec![Site::default(); ground.width().div_ceil(grain.block() as u32) as usize];
        }
        let site = &mut self.sites[place.x as usize];
        if is_passing
            && *site.is_in_the_open.get_or_insert_with(|| grain.has_no_walls_near(ground, place))
        {
            return;
        }
        let block = *site.block.get_or_insert_with(|| {
            self.blocks.push(Block {
                column: place.x,
                delay: Patches::default(),
                openness: grain.openness(ground, place),
                is_forgotten: false,
            });
            self.blocks.len() as u16 - 1
        });
        let [x, y] = [cell.x, cell.y].map(|n| (n >> grain.0) as usize % BLOCK);
        self.blocks[usize::from(block)].delay[y][x] += delay;
    }
}

impl Grain {
    /// The cells along a block's side.
    fn block(self) -> i32 {
        (BLOCK as i32) << self.0
    }

    #[inline(always)]
    fn block_of(self, cell: Cell) -> Cell {
        let bits = self.0 + BLOCK.ilog2() as i32;
        Cell::new(cell.x >> bits, cell.y >> bits)
    }

    fn cells_of(self, place: Cell) -> CellRect {
        let first = Cell::new(place.x * self.block(), place.y * self.block());
        CellRect::new(first, first.offset(self.block() - 1, self.block() - 1))
    }

    #[cold]
    fn has_no_walls_near(self, ground: &Map, place: Cell) -> bool {
        let near = self.cells_of(place).grown(NEAR_WALLS << self.0);
        let CellRect { min, max } =
            near.intersection(ground.bounds()).expect("a body stands there");
        (min.y..=max.y).all(|y| ground.walkable().next_column(min.x..max.x + 1, y, false) > max.x)
    }

    #[cold]
    fn openness(self, ground: &Map, place: Cell) -> Patches<f32> {
        let (CellRect { min, max }, mut open) =
            (self.cells_of(place).grown(1 << self.0), Bordered::default());
        let share = 1.0 / (1 << (2 * self.0)) as f32;
        for y in min.y..=max.y {
            let line = &mut open[((y - min.y) >> self.0) as usize];
            for x in 0..=max.x - min.x {
                line[(x >> self.0) as usize] +=
                    share * f32::from(ground.is_open(Cell::new(min.x + x, y)));
            }
        }
        blur(&open).map(|line| line.map(|openness| openness.max(0.1)))
    }
}

/// For each patch of a block, the mean over that patch and the eight round it.
#[inline]
fn blur(values: &Bordered) -> Patches<f32> {
    let mut means = Patches::default();
    for (y, line) in means.iter_mut().enumerate() {
        for (x, mean) in line.iter_mut().enumerate() {
            let row = |y: usize| values[y][x] + values[y][x + 1] + values[y][x + 2];
            *mean = (row(y) + row(y + 1) + row(y + 2)) * (1.0 / 9.0);
        }
    }
    means
}
