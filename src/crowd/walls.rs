//! Keeps bodies out of walls.
//!
//! A wall cell is convex, so it lies wholly beyond the line through its nearest point. A step that
//! stays on this side of every such line is clear all the way, however long it is.

use fearless_simd::{f32x8, i32x8, prelude::*};
use glam::{IVec2, Vec2};

use super::column::Xy;
use super::fixed::{self, CELL, CELL_BITS};
use crate::map::{BitGrid, Cell, CellRect};
use crate::nav::lanes::Vec2x8;
use crate::simd::{LANES, set_bits};

/// The share of a radius that never enters a wall.
const CORE: f32 = 0.94;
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
    /// Mends the steps of those in a packet who are near a wall. None becomes longer than `longest`.
    #[inline(always)]
    pub fn confine<S: Simd>(
        self,
        position: Xy<i32x8<S>>,
        radius: f32x8<S>,
        longest: f32x8<S>,
        touch: Touch,
        step: &mut Vec2x8<S>,
    ) {
        let reach = (radius + longest).to_int::<i32x8<S>>() + 1;
        let bits = CELL_BITS as u32;
        let (left, right) = ((position.x - reach) >> bits, (position.x + reach) >> bits);
        let (top, bottom) = ((position.y - reach) >> bits, (position.y + reach) >> bits);
        let all = CellRect {
            min: Cell::new(left.reduce_min(), top.reduce_min()),
            max: Cell::new(right.reduce_max(), bottom.reduce_max()),
        };
        if self.0.is_small_block_set::<4>(all) {
            return;
        }
        let mut near_walls = 0;
        for lane in 0..LANES {
            let own = CellRect {
                min: Cell::new(left[lane], top[lane]),
                max: Cell::new(right[lane], bottom[lane]),
            };
            near_walls |= u64::from(!self.0.is_small_block_set::<2>(own)) << lane;
        }
        for lane in
            set_bits(near_walls & radius.simd_gt(0.0).to_bitmask()).map(|lane| lane as usize)
        {
            let position = IVec2::new(position.x[lane], position.y[lane]);
            let confined =
                self.confine_one(position, (radius[lane], touch), longest[lane], step.lane(lane));
            step.set_lane(lane, confined);
        }
    }

    #[inline(never)]
    fn confine_one(self, position: IVec2, body: (f32, Touch), longest: f32, step: Vec2) -> Vec2 {
        let mut best = self.slide(position, body, longest, step);
        // At the mouth of a tight gap, a step may glance off one corner straight into the other,
        // where a shorter one gets on.
        for share in [0.25, 0.06] {
            if best.dot(step) < share * share * step.length_squared() {
                let shorter = self.slide(position, body, longest, step * share);
                best = if shorter.dot(step) > best.dot(step) { shorter } else { best };
            }
        }
        best
    }

    #[inline(always)]
    fn slide(
        self,
        position: IVec2,
        (radius, touch): (f32, Touch),
        longest: f32,
        mut step: Vec2,
    ) -> Vec2 {
        let reach = (radius + longest) as i32 + 1;
        let mut walls = 0;
        self.for_each_near(position, reach, |normal, distance| {
            walls += 1;
            let room = match touch {
                Touch::Expels => distance - radius,
                Touch::Stops => (distance - radius * CORE).max(0.0),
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
            return step;
        }
        // Sliding along one wall may have turned the step into another.
        let mut share = 1.0_f32;
        self.for_each_near(position, reach, |normal, distance| {
            let (advance, room) = (step.dot(normal), (distance - radius * CORE).max(0.0));
            if advance > room {
                share = share.min(room / advance);
            }
        });
        step * share
    }

    /// Calls `visit` with the direction and distance to each wall within `reach` that no nearer one
    /// hides. Without that, the seams between a flat wall's cells would catch a passing body.
    #[inline(always)]
    fn for_each_near(self, position: IVec2, reach: i32, mut visit: impl FnMut(Vec2, f32)) {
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
