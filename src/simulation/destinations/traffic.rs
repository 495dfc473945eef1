//! The map as a crowd finds it: ground where bodies are held up costs more.
//!
//! Shortest routes all graze the same corners, where a crowd would file past one by one. Fields
//! built on this map lead round the jams instead, and so over the whole width of a street.

use crate::crowd::fixed::{self, QUANTA_PER_CELL};
use crate::crowd::{Body, Crowd};
use crate::map::{Cell, CellRect, Map};

/// Delay is measured in square patches about this many radii wide: room for a handful of bodies.
const PATCH_RADII: f32 = 5.0;
/// Patches along the side of a block. Only blocks with some delay in them take memory and time.
const BLOCK: i32 = 16;
/// The share of the ground that a standing jam covers.
const JAMMED_COVER: f32 = 0.6;
/// Crossing such a jam costs this many more cells of plain ground per cell. It follows the
/// measured fall of walking speed with density.
const JAM_SURCHARGE: f32 = 7.0;
/// Surcharges are rounded up from this far below, so that light traffic changes no route.
const ROUNDING: f32 = 0.3;
/// The weight of each new sample. A slow average keeps routes from flipping between two ways.
const SAMPLE_WEIGHT: f32 = 0.2;
/// A resting body counts for this share of a stuck one, because it makes way.
const RESTING_DELAY: f32 = 0.6;
/// A block is dropped once no patch in it has this much delay.
const FORGOTTEN: f32 = 0.01;

const PATCHES: usize = (BLOCK * BLOCK) as usize;

#[derive(Clone, Debug)]
struct Block {
    /// Its place among the blocks.
    place: Cell,
    /// For each patch: 1 in a standing jam, and 0 where all walk freely.
    delay: [f32; PATCHES],
    /// What the map shows for each patch.
    surcharge: [u8; PATCHES],
}

#[derive(Clone, Debug)]
pub(super) struct Traffic {
    pub map: Map,
    /// A patch is 2 to this power cells wide.
    patch_bits: i32,
    columns: i32,
    /// For each place, one more than its block's index, or 0.
    directory: Vec<u32>,
    blocks: Vec<Block>,
    /// Rises whenever the map changes.
    pub version: u64,
}

impl Traffic {
    /// `radius` is that of a typical body, in cells.
    pub fn new(map: &Map, radius: f32) -> Self {
        let patch_bits =
            ((PATCH_RADII * std::f32::consts::SQRT_2 * radius) as u32).max(1).ilog2() as i32;
        let blocks = |cells: u32| cells.div_ceil((BLOCK << patch_bits) as u32);
        let directory = vec![0; (blocks(map.width()) * blocks(map.height())) as usize];
        let columns = blocks(map.width()) as i32;
        Self { map: map.clone(), patch_bits, columns, directory, blocks: Vec::new(), version: 0 }
    }

    /// Follows an edit of the ground.
    pub fn fill(&mut self, area: CellRect, cost: u8) {
        self.map.fill(area, cost);
        let side = BLOCK << self.patch_bits;
        for block in &mut self.blocks {
            let first = Cell::new(block.place.x * side, block.place.y * side);
            if area.intersection(CellRect::new(first, first.offset(side - 1, side - 1))).is_some() {
                // No patch is wanted at this surcharge, so the next sample paints them all again.
                block.surcharge.fill(u8::MAX);
            }
        }
    }

    /// Mixes the crowd's last tick into the delays, and updates the costs over `ground`.
    pub fn sample(&mut self, ground: &Map, crowd: &Crowd) {
        for block in &mut self.blocks {
            block.delay.iter_mut().for_each(|delay| *delay *= 1.0 - SAMPLE_WEIGHT);
        }
        let patch_width = QUANTA_PER_CELL * (1 << self.patch_bits) as f32;
        let per_radius_squared =
            SAMPLE_WEIGHT * std::f32::consts::PI / (JAMMED_COVER * patch_width * patch_width);
        crowd.for_each_delayed(RESTING_DELAY, |body, delay| {
            self.add(body, delay * body.radius * body.radius * per_radius_squared);
        });
        for index in (0..self.blocks.len()).rev() {
            self.repaint(ground, index);
            if self.blocks[index].delay.iter().fold(true, |all, &delay| all & (delay < FORGOTTEN)) {
                self.drop_block(index);
            }
        }
    }

    #[inline]
    fn add(&mut self, body: Body, delay: f32) {
        let cell = fixed::cell_of(body.position);
        let patch = Cell::new(cell.x >> self.patch_bits, cell.y >> self.patch_bits);
        let place = Cell::new(patch.x / BLOCK, patch.y / BLOCK);
        let entry = &mut self.directory[(place.y * self.columns + place.x) as usize];
        if *entry == 0 {
            self.blocks.push(Block { place, delay: [0.0; _], surcharge: [0; _] });
            *entry = self.blocks.len() as u32;
        }
        let within = patch.y % BLOCK * BLOCK + patch.x % BLOCK;
        self.blocks[*entry as usize - 1].delay[within as usize] += delay;
    }

    fn repaint(&mut self, ground: &Map, index: usize) {
        let Block { place, delay, surcharge } = &mut self.blocks[index];

        let wanted = delay.map(|delay| (delay.min(1.0) * JAM_SURCHARGE + ROUNDING) as i32 as u8);
        if wanted == *surcharge {
            return;
        }
        self.version += 1;
        let (cheapest, width) = (ground.cheapest(), 1 << self.patch_bits);
        for (within, (&wanted, shown)) in (0..).zip(wanted.iter().zip(surcharge)) {
            if std::mem::replace(shown, wanted) != wanted {
                let (x, y) = (place.x * BLOCK + within % BLOCK, place.y * BLOCK + within / BLOCK);
                let first = Cell::new(x * width, y * width);
                for cell in CellRect::new(first, first.offset(width - 1, width - 1)).cells() {
                    self.map.reweigh(
                        cell,
                        ground.cost(cell).saturating_add(cheapest.saturating_mul(wanted)),
                    );
                }
            }
        }
    }

    fn drop_block(&mut self, index: usize) {
        let entry = |block: &Block| (block.place.y * self.columns + block.place.x) as usize;
        self.directory[entry(&self.blocks.swap_remove(index))] = 0;
        if let Some(moved) = self.blocks.get(index) {
            self.directory[entry(moved)] = index as u32 + 1;
        }
    }
}
