//! Straight lines over the grid. Points are measured in cells.

use glam::{DVec2, Vec2};

use super::{BitGrid, Cell, CellRect};

/// Whether a body of `radius` can move straight from `from` to `to` without touching a clear cell.
pub(crate) fn is_clear(open: &BitGrid, from: Vec2, to: Vec2, radius: f32) -> bool {
    let bounds =
        [from.min(to) - radius - POINT_RADIUS as f32, from.max(to) + radius + POINT_RADIUS as f32];
    let [min, max] =
        [bounds[0].map(f32::next_down), bounds[1].map(f32::next_up)].map(Cell::containing);
    open.is_small_block_set::<5>(CellRect { min, max })
        || rows_touched(from, to, radius)
            .all(|CellRect { min, max }| open.next_column(min.x..max.x + 1, min.y, false) > max.x)
}

/// Even a point touches all four cells at a corner that it passes, so that no line slips between
/// two diagonal walls.
const POINT_RADIUS: f64 = 1e-6;

/// The cells that a body overlaps on its way, row by row.
pub(crate) fn rows_touched(from: Vec2, to: Vec2, radius: f32) -> impl Iterator<Item = CellRect> {
    let (from, to) = (from.as_dvec2(), to.as_dvec2());
    let radius = f64::from(radius).max(POINT_RADIUS);
    let (high, low, along) = (from.y.min(to.y), from.y.max(to.y), to - from);
    let (slope, half_width) = (along.x / along.y, radius * along.length() / along.y.abs());
    ((high - radius).floor() as i32..(low + radius).ceil() as i32).map(move |y| {
        let top = f64::from(y);
        let (left, right) = if top >= high + radius && top + 1.0 <= low - radius {
            // Away from the ends, only the two flanks count.
            let x = from.x + (top - from.y) * slope;
            (x + slope.min(0.0) - half_width, x + slope.max(0.0) + half_width)
        } else {
            extent_in_row(from, to, radius, top)
        };
        CellRect::new(Cell::new(left.floor() as i32, y), Cell::new(right.ceil() as i32 - 1, y))
    })
}

/// The least and greatest x that the swept body covers between `top` and `top + 1`.
fn extent_in_row(from: DVec2, to: DVec2, radius: f64, top: f64) -> (f64, f64) {
    let mut extent = (f64::INFINITY, f64::NEG_INFINITY);
    let mut cover = |x: f64| extent = (extent.0.min(x), extent.1.max(x));
    for end in [from, to] {
        let outside = end.y - end.y.clamp(top, top + 1.0);
        if outside.abs() <= radius {
            let half_chord = (radius * radius - outside * outside).sqrt();
            cover(end.x - half_chord);
            cover(end.x + half_chord);
        }
    }
    let along = to - from;
    if along.y != 0.0 {
        let across = along.perp().normalize() * radius;
        for flank in [from + across, from - across] {
            for y in [top, top + 1.0] {
                let share = (y - flank.y) / along.y;
                if (0.0..=1.0).contains(&share) {
                    cover(flank.x + along.x * share);
                }
            }
        }
    }
    extent
}

/// The share of a line at which it first enters a clear cell. `None` too if it is not finite.
pub(crate) fn first_wall(open: &BitGrid, from: DVec2, to: DVec2) -> Option<f64> {
    let along = Some(to - from).filter(|along| along.is_finite())?;
    let (mut cell, step, mut share) = (from.floor().as_ivec2(), along.signum().as_ivec2(), 0.0);
    while open.get(Cell::new(cell.x, cell.y)) {
        let leaves_at = |axis: usize| {
            let edge = f64::from(cell[axis] + step[axis].max(0));
            if along[axis] == 0.0 { f64::INFINITY } else { (edge - from[axis]) / along[axis] }
        };
        let axis = usize::from(leaves_at(1) < leaves_at(0));
        share = Some(leaves_at(axis)).filter(|&share| share <= 1.0)?;
        cell[axis] += step[axis];
    }
    Some(share)
}
