//! Turns a tile's costs into a direction for each cell.
//!
//! An arrow only leans towards a side on which the neighbour is cheaper. Whoever follows it leaves
//! the cell downhill, so no route ends before the goal, circles, or runs into a wall.

use std::sync::Arc;

use fearless_simd::{f32x8, i32x8, mask32x8, prelude::*, u32x8};

use super::any_wave::AnyWave;
use super::plain_sight::PlainSight;
use super::plane::SIDE;
use super::sources::Sources;
use super::{Directions, FieldOptions, Scale};
use crate::map::Cell;
use crate::nav::lanes::Vec2x8;
use crate::nav::metric::{AROUND, Metric};
use crate::simd::LANES;

/// A direction as two signed bytes, x in the low one. Zero at a goal, and where there is no route.
pub(super) type Arrow = u16;
/// The length of an arrow.
const FULL: f32 = 127.0;
/// Each part of a diagonal one: [`FULL`] / √2.
const DIAGONAL: i32 = 90;

/// Arrows are kept for the tile and one cell round it, in lines of whole vectors.
pub(super) const LINE: usize = (SIDE as usize + 2).next_multiple_of(LANES);
const LINES: usize = SIDE as usize + 2;

/// What a walker needs of a tile.
#[derive(Clone)]
pub(crate) struct Signposts {
    pub(super) arrows: [Arrow; LINE * LINES],
    /// In cells; infinite where there is no route.
    pub(super) costs: [f32; (SIDE * SIDE) as usize],
}

/// Where the arrow of the tile's cell (`x`, `y`) is stored.
#[inline(always)]
pub(super) fn arrow_at(x: i32, y: i32) -> usize {
    (y + 1) as usize * LINE + (x + 1) as usize
}

/// The costs of a tile and two cells round it, doubled and wrapped to 32 bits. The differences
/// between neighbours survive that, and the lowest bit is free to mark a cell with no cost.
struct Window([[i32; LINE + 2]; LINES + 2]);
const NO_COST: i32 = 1;

impl Signposts {
    /// Where a field has no route.
    pub const BLANK: Self = Self { arrows: [0; _], costs: [f32::INFINITY; _] };

    #[inline(always)]
    pub(super) fn erect<S: Simd>(
        simd: S,
        wave: &AnyWave,
        (options, scale): (&FieldOptions, Scale),
        sight: Option<&PlainSight>,
        tile: usize,
    ) -> Arc<Self> {
        let cells = wave.tiling().cells(tile);
        let origin = cells.min;
        let mut shared = Arc::new(Self::BLANK);
        let posts = Arc::make_mut(&mut shared);
        wave.copy_costs(cells, &mut posts.costs, SIDE as usize, |cost| scale.to_cells(cost));

        if options.directions == Directions::Kernel {
            let mut window = Window([[NO_COST; _]; _]);
            wave.copy_costs(cells.grown(2), window.0.as_flattened_mut(), LINE + 2, |cost| {
                (cost as i32) << 1
            });
            posts.convolve(simd, &window, sight, origin);
        }
        // On weighted ground, a grid route may lead on only by a diagonal.
        if options.directions == Directions::LowestNeighbour || options.metric != Metric::AnyAngle {
            wave.for_each_reached_in(cells.grown(1), |cell, cost| {
                let arrow = &mut posts.arrows[arrow_at(cell.x - origin.x, cell.y - origin.y)];
                if *arrow == 0 {
                    *arrow = lowest_neighbour(wave, cell, cost).map_or(0, arrow_of);
                }
            });
        }
        if matches!(wave.plan.sources, Sources::Goals(_)) {
            posts.stop_at_goals(wave, tile);
        }
        shared
    }

    #[inline(always)]
    fn convolve<S: Simd>(
        &mut self,
        simd: S,
        window: &Window,
        sight: Option<&PlainSight>,
        origin: Cell,
    ) {
        let first = origin.offset(-1, -1);
        let columns = f32x8::from_fn(simd, |lane| lane as f32);
        for (line, arrows) in self.arrows.as_chunks_mut::<LINE>().0.iter_mut().enumerate() {
            let y = first.y + line as i32;
            let in_sight = sight.map_or(0, |sight| sight.window(Cell::new(first.x, y)));
            let goal = sight.map_or(first, |sight| sight.goal);
            for (block, arrows) in arrows.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                let column = block * LANES;
                let straight = Vec2x8 {
                    x: -columns + (goal.x - first.x - column as i32) as f32,
                    y: f32x8::splat(simd, (goal.y - y) as f32),
                };
                let in_sight = mask32x8::from_bitmask(simd, in_sight >> column);
                let packed = pack(downhill(simd, window, column, line, straight, in_sight));
                let (low, high) = packed.bitcast::<u32x8<S>>().split();
                low.narrow(high).store_slice(arrows);
            }
        }
    }

    /// A goal with a starting cost may have a cheaper neighbour, and still be the best place to stop.
    fn stop_at_goals(&mut self, wave: &AnyWave, tile: usize) {
        let tiling = wave.tiling();
        let cells = tiling.cells(tile);
        for tile in tiling.covering(cells.grown(1)) {
            wave.plan.sources.for_each_in(tiling, tile, |cell, start| {
                if cells.grown(1).contains(cell) && wave.cost(cell) == Some(start) {
                    self.arrows[arrow_at(cell.x - cells.min.x, cell.y - cells.min.y)] = 0;
                }
            });
        }
    }
}

/// The way down from eight cells in a row; `straight` for those that have the goal `in_sight`.
#[inline(always)]
fn downhill<S: Simd>(
    simd: S,
    window: &Window,
    column: usize,
    line: usize,
    straight: Vec2x8<S>,
    in_sight: mask32x8<S>,
) -> Vec2x8<S> {
    let own = i32x8::from_slice(simd, &window.0[line + 1][column + 1..][..LANES]);
    let zero = f32x8::splat(simd, 0.0);
    let mut any_missing = own;
    let mut drops = [zero; 8];
    for (drop, (dx, dy)) in drops.iter_mut().zip(AROUND) {
        let (x, y) = (column + (1 + dx) as usize, line + (1 + dy) as usize);
        let other = i32x8::from_slice(simd, &window.0[y][x..][..LANES]);
        any_missing |= other;
        *drop = ((own | other) & NO_COST).simd_eq(0).select((own - other).to_float(), zero);
    }
    let [west, east, north, south, north_west, south_east, north_east, south_west] = drops;

    // The Sobel kernel. It reads nonsense from a wall, and averages a ridge's two sides away.
    let smoothed = Vec2x8 {
        x: (east - west) * 2.0 + (north_east - north_west) + (south_east - south_west),
        y: (south - north) * 2.0 + (south_west - north_west) + (south_east - north_east),
    };
    let on_ridge = west.min(east).max(north.min(south)).simd_gt(0.0);
    let can_smooth = (any_missing & NO_COST).simd_eq(0) & !on_ridge;
    // There, the steeper side of each axis decides.
    let one_sided = Vec2x8 { x: steeper(west, east), y: steeper(north, south) };

    let wish = straight.or(in_sight, smoothed.or(can_smooth, one_sided));
    let safe =
        Vec2x8 { x: only_downhill(wish.x, west, east), y: only_downhill(wish.y, north, south) };
    let way = safe.or(safe.length_squared().simd_gt(0.0), one_sided);

    // If both sides lead down but the cell between them does not, a corner parts two routes.
    let (leans_east, leans_south) = (way.x.simd_gt(0.0), way.y.simd_gt(0.0));
    let between = leans_south.select(
        leans_east.select(south_east, south_west),
        leans_east.select(north_east, north_west),
    );
    let along_x = Vec2x8 { x: way.x, y: zero };
    let one_axis = along_x.or(way.x.abs().simd_ge(way.y.abs()), Vec2x8 { x: zero, y: way.y });
    way.or(between.simd_gt(0.0), one_axis)
}

#[inline(always)]
fn steeper<S: Simd>(backward: f32x8<S>, forward: f32x8<S>) -> f32x8<S> {
    forward.simd_gt(backward).select(forward.max(0.0), -backward.max(0.0))
}

#[inline(always)]
fn only_downhill<S: Simd>(lean: f32x8<S>, backward: f32x8<S>, forward: f32x8<S>) -> f32x8<S> {
    let drop = lean.simd_gt(0.0).select(forward, backward);
    drop.simd_gt(0.0).select(lean, f32x8::splat(lean.simd, 0.0))
}

#[inline(always)]
fn pack<S: Simd>(direction: Vec2x8<S>) -> i32x8<S> {
    let scaled = direction.normalize_or_zero() * f32x8::splat(direction.x.simd, FULL);
    let x = scaled.x.round_ties_even().to_int::<i32x8<S>>();
    let y = scaled.y.round_ties_even().to_int::<i32x8<S>>();
    (x & 0xff) | (y & 0xff) << 8
}

/// The arrow in the low 16 bits of each lane, as a vector about 1 long.
#[inline(always)]
pub(super) fn unpack<S: Simd>(bits: i32x8<S>) -> Vec2x8<S> {
    let vector = Vec2x8 { x: (bits << 24 >> 24).to_float(), y: (bits << 16 >> 24).to_float() };
    vector * f32x8::splat(bits.simd, 1.0 / FULL)
}

/// The move to the neighbour through which the goal is cheapest. Straight steps win ties.
pub(super) fn lowest_neighbour(wave: &AnyWave, cell: Cell, cost: i64) -> Option<(i32, i32)> {
    let (metric, steps) = (wave.plan.metric, wave.plan.metric.half_steps());
    let via = |(dx, dy): (i32, i32)| {
        let next = cell.offset(dx, dy);
        let onward = wave.cost(next).filter(|&onward| onward < cost)?;
        let mut half = steps.straight;
        if dx != 0 && dy != 0 {
            half = steps.diagonal?;
            for side in [cell.offset(dx, 0), cell.offset(0, dy)] {
                let is_open = wave.weight(cell, side).is_some();
                let is_downhill = wave.cost(side).is_some_and(|side| side < cost);
                (if metric == Metric::AnyAngle { is_downhill } else { is_open }).then_some(())?;
            }
        }
        let weights = wave.weight(cell, cell)? + wave.weight(cell, next)?;
        Some((onward + i64::from(half) * weights, (dx, dy)))
    };
    AROUND.into_iter().filter_map(via).min_by_key(|&(total, _)| total).map(|(_, step)| step)
}

fn arrow_of((dx, dy): (i32, i32)) -> Arrow {
    let length = if dx != 0 && dy != 0 { DIAGONAL } else { FULL as i32 };
    Arrow::from_le_bytes([(dx * length) as u8, (dy * length) as u8])
}
