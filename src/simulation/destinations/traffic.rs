//! The map as a crowd finds it: ground where bodies are held up costs more.
//!
//! Shortest routes all graze the same corners, where a crowd would file past one by one. Fields
//! built on this map lead round the jams instead, and so over the whole width of a street.
//!
//! The costs are smooth and finely graded. A crowd would chase every chance dip in them, and the
//! swerving would cost it more than the jams do.

use serde::{Deserialize, Serialize};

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
const JAM_SURCHARGE: f32 = 6.0;
/// Costs are this many times the ground's, if they leave room for that.
const FINEST_GRADE: u32 = 16;
/// The weight of each new sample. Older news would send a crowd swinging from side to side.
const SAMPLE_WEIGHT: f32 = 0.5;
/// A resting body counts for this share of a stuck one, because it makes way.
const RESTING_DELAY: f32 = 0.6;
/// Passers-by count only in blocks within this many patches of a wall. A jam in the open moves with
/// those who make it, and two crowds that tried to get round each other would race side by side.
const NEAR_WALLS: i32 = 8;
/// A block is dropped once no patch in it has this much delay.
const FORGOTTEN: f32 = 0.005;

const PATCHES: usize = (BLOCK * BLOCK) as usize;
/// A value for each patch of a block, and for one more on every side.
type Bordered = [[f32; BLOCK as usize + 2]; BLOCK as usize + 2];

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Block {
    /// Its place among the blocks.
    place: Cell,
    /// For each patch: 1 in a standing jam on open ground, and 0 where all walk freely.
    #[serde(with = "crate::storage::array")]
    delay: [f32; PATCHES],
    /// The share of the ground round each patch that is open. Else walls would seem to thin a jam.
    #[serde(with = "crate::storage::array")]
    openness: [f32; PATCHES],
    /// What the map shows for each patch.
    #[serde(with = "crate::storage::array")]
    surcharge: [u8; PATCHES],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Traffic {
    #[serde(with = "crate::map::stored")]
    pub map: Map,
    /// A patch is 2 to this power cells wide.
    patch_bits: i32,
    columns: i32,
    rows: i32,
    /// For each place, one more than its block's index, or 0.
    directory: Vec<u32>,
    /// For each place, once it has been asked.
    is_in_the_open: Vec<Option<bool>>,
    blocks: Vec<Block>,
    /// The cells under units that hold their ground, which cost all that a cell can.
    held: Vec<Cell>,
    /// Rises whenever the map changes.
    pub version: u64,
}

impl Traffic {
    /// `radius` is that of a typical body, in cells.
    pub fn new(ground: &Map, radius: f32) -> Self {
        let patch_bits =
            ((PATCH_RADII * std::f32::consts::SQRT_2 * radius) as u32).max(1).ilog2() as i32;
        let [columns, rows] = [ground.width(), ground.height()]
            .map(|cells| cells.div_ceil((BLOCK << patch_bits) as u32) as i32);
        let costliest =
            u32::from(ground.costliest()) + JAM_SURCHARGE as u32 * u32::from(ground.cheapest());
        let map = ground.graded((255 / costliest).clamp(1, FINEST_GRADE) as u8);
        let directory = vec![0; (columns * rows) as usize];
        Self {
            map,
            patch_bits,
            columns,
            rows,
            is_in_the_open: vec![None; directory.len()],
            directory,
            blocks: Vec::new(),
            held: Vec::new(),
            version: 0,
        }
    }

    /// Follows an edit of the `ground`, and says whether its cost was low enough for that.
    pub fn fill(&mut self, ground: &Map, area: CellRect, cost: u8) -> bool {
        let Some(cost) = cost.checked_mul(self.map.grade()) else { return false };
        self.map.fill(area, cost);
        self.is_in_the_open.fill(None);
        for index in 0..self.blocks.len() {
            let place = self.blocks[index].place;
            let [first, last] = [-1, BLOCK]
                .map(|n| self.cells_of(Cell::new(place.x * BLOCK + n, place.y * BLOCK + n)));
            if area.intersection(first.union(last)).is_some() {
                self.blocks[index].openness = self.openness(ground, place);
                // No patch is wanted at this surcharge, so the next sample paints them all again.
                self.blocks[index].surcharge.fill(u8::MAX);
            }
        }
        true
    }

    /// Mixes the crowd's last tick into the delays, and updates the costs over `ground`.
    pub fn sample(&mut self, ground: &Map, crowd: &Crowd) {
        for block in &mut self.blocks {
            block.delay.iter_mut().for_each(|delay| *delay *= 1.0 - SAMPLE_WEIGHT);
        }
        let patch_width = QUANTA_PER_CELL * (1 << self.patch_bits) as f32;
        let per_radius_squared =
            SAMPLE_WEIGHT * std::f32::consts::PI / (JAMMED_COVER * patch_width * patch_width);
        crowd.for_each_delayed(RESTING_DELAY, |body, is_passing, delay| {
            self.add(
                ground,
                body,
                is_passing,
                delay * body.radius * body.radius * per_radius_squared,
            );
        });
        for index in (0..self.blocks.len()).rev() {
            let Block { delay, surcharge, .. } = &self.blocks[index];
            if delay.iter().fold(true, |all, &delay| all & (delay < FORGOTTEN))
                && *surcharge == [0; _]
            {
                self.drop_block(index);
            } else {
                self.repaint(ground, index);
            }
        }
        self.mark_holders(ground, crowd);
    }

    fn mark_holders(&mut self, ground: &Map, crowd: &Crowd) {
        let under = |body: Body| {
            let (centre, half) =
                (fixed::to_cells(body.position), 0.7 * body.radius / QUANTA_PER_CELL);
            CellRect::new(Cell::containing(centre - half), Cell::containing(centre + half)).cells()
        };
        let held: Vec<Cell> = crowd.holders().flat_map(under).collect();
        if held != self.held {
            for cell in std::mem::replace(&mut self.held, held) {
                self.map.reweigh(cell, ground.cost(cell) * self.map.grade());
            }
            self.version += 1;
        }
        self.held.iter().for_each(|&cell| self.map.reweigh(cell, u8::MAX));
    }

    #[inline]
    fn add(&mut self, ground: &Map, body: Body, is_passing: bool, delay: f32) {
        let cell = fixed::cell_of(body.position);
        let patch = Cell::new(cell.x >> self.patch_bits, cell.y >> self.patch_bits);
        let (place, within) = locate(patch);
        let entry = (place.y * self.columns + place.x) as usize;
        if is_passing {
            let is_open =
                self.is_in_the_open[entry].unwrap_or_else(|| self.has_no_walls_near(ground, place));
            self.is_in_the_open[entry] = Some(is_open);
            if is_open {
                return;
            }
        }
        if self.directory[entry] == 0 {
            let openness = self.openness(ground, place);
            self.blocks.push(Block { place, delay: [0.0; _], openness, surcharge: [0; _] });
            self.directory[entry] = self.blocks.len() as u32;
        }
        self.blocks[self.directory[entry] as usize - 1].delay[within] += delay;
    }

    fn has_no_walls_near(&self, ground: &Map, place: Cell) -> bool {
        let [first, last] = [-NEAR_WALLS, BLOCK - 1 + NEAR_WALLS]
            .map(|n| self.cells_of(Cell::new(place.x * BLOCK + n, place.y * BLOCK + n)));
        let CellRect { min, max } =
            first.union(last).intersection(ground.bounds()).expect("a body stands there");
        (min.y..=max.y).all(|y| ground.walkable().next_column(min.x..max.x + 1, y, false) > max.x)
    }

    fn cells_of(&self, patch: Cell) -> CellRect {
        let first = Cell::new(patch.x << self.patch_bits, patch.y << self.patch_bits);
        CellRect::new(first, first.offset((1 << self.patch_bits) - 1, (1 << self.patch_bits) - 1))
    }

    fn openness(&self, ground: &Map, place: Cell) -> [f32; PATCHES] {
        blur_round(place, |patch| {
            let open = self.cells_of(patch).cells().filter(|&cell| ground.is_open(cell)).count();
            open as f32 / (1 << (2 * self.patch_bits)) as f32
        })
    }

    #[inline]
    fn delay_at(&self, patch: Cell) -> Option<f32> {
        let (place, within) = locate(patch);
        let is_on_map = (0..self.columns).contains(&place.x) && (0..self.rows).contains(&place.y);
        let entry = self.directory[is_on_map.then(|| place.y * self.columns + place.x)? as usize];
        Some(self.blocks[entry.checked_sub(1)? as usize].delay[within])
    }

    fn repaint(&mut self, ground: &Map, index: usize) {
        let (place, grade) = (self.blocks[index].place, self.map.grade());
        let delay = blur_round(place, |patch| self.delay_at(patch).unwrap_or(0.0));
        let plain = f32::from(ground.cheapest()) * f32::from(grade);
        let openness = &self.blocks[index].openness;

        let wanted: [u8; PATCHES] = std::array::from_fn(|within| {
            let surcharge = (delay[within] / openness[within].max(0.1)).min(1.0) * JAM_SURCHARGE;
            (surcharge * plain).min(254.0) as u8
        });
        let shown = std::mem::replace(&mut self.blocks[index].surcharge, wanted);
        self.version += u64::from(wanted != shown);
        for within in (0..PATCHES).filter(|&within| wanted[within] != shown[within]) {
            let (x, y) = (within as i32 % BLOCK, within as i32 / BLOCK);
            for cell in self.cells_of(Cell::new(place.x * BLOCK + x, place.y * BLOCK + y)).cells() {
                self.map.reweigh(cell, (ground.cost(cell) * grade).saturating_add(wanted[within]));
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

/// The place of a patch's block, and its index in that.
#[inline]
fn locate(patch: Cell) -> (Cell, usize) {
    let place = Cell::new(patch.x.div_euclid(BLOCK), patch.y.div_euclid(BLOCK));
    (place, (patch.y.rem_euclid(BLOCK) * BLOCK + patch.x.rem_euclid(BLOCK)) as usize)
}

/// For each patch of a block, the mean of `value` over that patch and the eight round it.
#[inline]
fn blur_round(place: Cell, value: impl Fn(Cell) -> f32) -> [f32; PATCHES] {
    let first = Cell::new(place.x * BLOCK - 1, place.y * BLOCK - 1);
    let values: Bordered =
        std::array::from_fn(|y| std::array::from_fn(|x| value(first.offset(x as i32, y as i32))));

    std::array::from_fn(|within| {
        let (x, y) = (within % BLOCK as usize, within / BLOCK as usize);
        let row = |y: usize| values[y][x] + values[y][x + 1] + values[y][x + 2];
        (row(y) + row(y + 1) + row(y + 2)) / 9.0
    })
}
