//! Keeps bodies out of walls.
//!
//! A wall cell is convex, so it lies wholly beyond the line through its nearest point. A step that
//! stays on this side of every such line is clear all the way, however long it is.

use fearless_simd::{f32x8, i32x8, mask32x8, prelude::*};
use glam::{IVec2, Vec2};

use super::column::Xy;
use super::fixed::{self, CELL, CELL_BITS};
use crate::map::{BitGrid, Cell, CellRect, WINDOW};
use crate::nav::lanes::Vec2x8;
use crate::simd::{LANES, set_bits};

/// The share of a radius that never enters a wall.
const SOLID: f32 = 0.94;
/// Rounding may take a step a quantum farther in, and in a long jam those add up. So a body that is
/// this far in has its final step checked.
const DEEP: f32 = 0.93;
/// The share of a step into a corner that is turned round the corner instead of being lost.
const GLANCE: f32 = 0.6;

/// What a wall does to a body that touches it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Touch {
    /// It pushes the body out, and turns it round corners.
    Expels,
    /// It only keeps the core out. Anything more could hold a pinched body fast against another.
    Stops,
}

#[derive(Clone, Copy)]
pub(super) struct Walls<'a>(pub &'a BitGrid);

impl Walls<'_> {
    /// No `reach` may be longer, in quanta.
    pub const FARTHEST: f32 = ((WINDOW - 1) * CELL) as f32;

    /// Whether no wall is within `reach` of a packet. The answer is no if that takes over `ROWS` rows.
    #[inline(always)]
    pub fn are_beyond<const ROWS: i32, S: Simd>(self, position: Xy<i32x8<S>>, reach: f32) -> bool {
        let reach = reach as i32 + 1;
        let min =
            fixed::cell_of(IVec2::new(position.x.reduce_min(), position.y.reduce_min()) - reach);
        let max =
            fixed::cell_of(IVec2::new(position.x.reduce_max(), position.y.reduce_max()) + reach);
        self.0.is_small_block_set::<ROWS>(CellRect { min, max })
    }

    /// Those in a packet who surely have no wall within their `reach`.
    #[inline(always)]
    pub fn are_out_of_reach<S: Simd>(self, position: Xy<i32x8<S>>, reach: f32x8<S>) -> mask32x8<S> {
        let simd = reach.simd;
        if self.are_beyond::<4, S>(position, reach.reduce_max()) {
            return mask32x8::splat(simd, true);
        }
        let (reach, bits) = (reach.to_int::<i32x8<S>>() + 1, CELL_BITS as u32);
        let (left, right) = ((position.x - reach) >> bits, (position.x + reach) >> bits);
        let (top, bottom) = ((position.y - reach) >> bits, (position.y + reach) >> bits);
        let (is_low, mut clear) = ((bottom - top).simd_lt(3).all_true(), 0);
        for lane in 0..LANES {
            let own = CellRect {
                min: Cell::new(left[lane], top[lane]),
                max: Cell::new(right[lane], bottom[lane]),
            };
            let is_clear = if is_low {
                self.0.is_small_block_set::<3>(own)
            } else {
                self.0.is_small_block_set::<8>(own)
            };
            clear |= u64::from(is_clear) << lane;
        }
        mask32x8::from_bitmask(simd, clear)
    }

    /// Mends the steps of those in a packet who may be near a wall. None becomes longer than `longest`.
    /// Returns a bit for each that is deep in one.
    #[inline(always)]
    pub fn confine<S: Simd>(
        self,
        position: Xy<i32x8<S>>,
        (radius, is_near): (f32x8<S>, mask32x8<S>),
        longest: f32x8<S>,
        touch: Touch,
        step: &mut Vec2x8<S>,
    ) -> u64 {
        let mut deep = 0;
        for lane in set_bits((is_near & radius.simd_gt(0.0)).to_bitmask()).map(|lane| lane as usize)
        {
            let position = IVec2::new(position.x[lane], position.y[lane]);
            let reach = (radius[lane] + longest[lane]) as i32 + 1;
            let own = CellRect {
                min: fixed::cell_of(position - reach),
                max: fixed::cell_of(position + reach),
            };
            if !self.0.is_small_block_set::<2>(own) {
                let (confined, nearest) = self.confine_one(
                    position,
                    (radius[lane], touch),
                    longest[lane],
                    step.lane(lane),
                );
                step.set_lane(lane, confined);
                deep |= u64::from(nearest < DEEP * radius[lane]) << lane;
            }
        }
        deep
    }

    /// Whether a step takes a body that is deep in a wall any deeper.
    #[cold]
    pub fn is_entered(self, position: IVec2, radius: f32, step: Vec2) -> bool {
        let mut enters = false;
        self.for_each_near(position, (DEEP * radius) as i32 + 1, |normal, _| {
            enters |= step.dot(normal) > 0.0
        });
        enters
    }

    /// Also gives the distance to the nearest wall.
    #[inline(never)]
    fn confine_one(
        self,
        position: IVec2,
        body: (f32, Touch),
        longest: f32,
        step: Vec2,
    ) -> (Vec2, f32) {
        let (mut best, nearest) = self.slide(position, body, longest, step);
        // At the mouth of a tight gap, a step may glance off one corner straight into the other,
        // where a shorter one gets on.
        for share in [0.25, 0.06] {
            if best.dot(step) < share * share * step.length_squared() {
                let (shorter, _) = self.slide(position, body, longest, step * share);
                best = if shorter.dot(step) > best.dot(step) { shorter } else { best };
            }
        }
        (best, nearest)
    }

    #[inline(always)]
    fn slide(
        self,
        position: IVec2,
        (radius, touch): (f32, Touch),
        longest: f32,
        mut step: Vec2,
    ) -> (Vec2, f32) {
        let reach = (radius + longest) as i32 + 1;
        let (mut walls, mut nearest) = (0, f32::MAX);
        self.for_each_near(position, reach, |normal, distance| {
            (walls, nearest) = (walls + 1, nearest.min(distance));
            let room = match touch {
                Touch::Expels => distance - radius,
                Touch::Stops => (distance - radius * SOLID).max(0.0),
            };
            let excess = step.dot(normal) - room;
            if excess > 0.0 {
                let into_wall = step.dot(normal).clamp(0.0, excess);
                step -= normal * excess;
                if touch == Touch::Expels && normal.x != 0.0 && normal.y != 0.0 {
                    step += normal.perp() * (GLANCE * into_wall).copysign(normal.perp_dot(step));
                }
            }
        });
        step = step.clamp_length_max(longest);
        if walls < 2 {
            return (step, nearest);
        }
        // Sliding along one wall may have turned the step into another.
        let mut share = 1.0_f32;
        self.for_each_near(position, reach, |normal, distance| {
            let (advance, room) = (step.dot(normal), (distance - radius * SOLID).max(0.0));
            if advance > room {
                share = share.min(room / advance);
            }
        });
        (step * share, nearest)
    }

    /// Calls `visit` with the direction and distance to each wall within `reach` that no nearer one
    /// hides. Without that, the seams between a flat wall's cells would catch a passing body.
    #[inline(always)]
    pub fn for_each_near(self, position: IVec2, reach: i32, mut visit: impl FnMut(Vec2, f32)) {
        let cell = fixed::cell_of(position);
        let within = position & (CELL - 1);
        let mut visit_offset = |x: i32, y: i32| {
            let offset = IVec2::new(x, y).as_vec2();
            let distance = offset.length();
            if distance < reach as f32 && distance > 0.0 {
                visit(offset / distance, distance);
            }
        };
        // How far the walls of a row are to each side, or `None` if one is in the unit's column.
        let sides = |y: i32| {
            let (left, right) = self.0.distances_to_clear(Cell::new(cell.x, y));
            (right > 0).then(|| (within.x + (left - 1) * CELL, right * CELL - within.x))
        };
        let Some(level) = sides(cell.y) else { return };
        let level = (level.0.min(reach), level.1.min(reach));
        visit_offset(-level.0, 0);
        visit_offset(level.1, 0);
        for (direction, mut rise) in [(-1, within.y), (1, CELL - within.y)] {
            let (mut nearest, mut y) = (level, cell.y + direction);
            while rise < reach {
                let Some((left, right)) = sides(y) else {
                    visit_offset(0, rise * direction);
                    break;
                };
                if left < nearest.0 {
                    visit_offset(-left, rise * direction);
                }
                if right < nearest.1 {
                    visit_offset(right, rise * direction);
                }
                nearest = (nearest.0.min(left), nearest.1.min(right));
                (rise, y) = (rise + CELL, y + direction);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::map::Map;

    #[test]
    fn a_step_along_a_corner_that_rounding_has_turned_inwards_is_caught() {
        let map = Map::from_rows("..\n.#").unwrap();
        let (walls, position) = (Walls(map.walkable()), IVec2::new(CELL - 12_900, CELL - 2_600));
        let radius = Vec2::new(12_900.0, 2_600.0).length() / 0.92;
        let (along, nearest) =
            walls.confine_one(position, (radius, Touch::Stops), 100.0, Vec2::new(0.0, 4.5));
        assert!(nearest < DEEP * radius && along.x < 0.0);
        assert!(walls.is_entered(position, radius, along.trunc()));
        assert!(!walls.is_entered(position, radius, along.floor()));
    }
}
