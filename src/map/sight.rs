//! Straight lines over the grid. Points are measured in cells.

use glam::{DVec2, Vec2};

use super::{BitGrid, Cell, CellRect};

/// Whether a body of `radius` can move straight from `from` to `to` without touching a clear cell.
pub(crate) fn is_clear(open: &BitGrid, from: Vec2, to: Vec2, radius: f32) -> bool {
    cells_touched(from, to, radius).all(|cell| open.get(cell))
}

/// The cells that a body overlaps on its way. Even a point touches all four cells at a corner that
/// it passes, so that no line slips between two diagonal walls.
pub(crate) fn cells_touched(from: Vec2, to: Vec2, radius: f32) -> impl Iterator<Item = Cell> {
    const POINT_RADIUS: f64 = 1e-6;
    let (from, to) = (from.as_dvec2(), to.as_dvec2());
    let radius = f64::from(radius).max(POINT_RADIUS);
    let top = (from.y.min(to.y) - radius).floor() as i32;
    let bottom = (from.y.max(to.y) + radius).ceil() as i32 - 1;
    (top..=bottom).flat_map(move |y| {
        let (left, right) = extent_in_row(from, to, radius, f64::from(y));
        let (left, right) = (left.floor() as i32, right.ceil() as i32 - 1);
        CellRect::new(Cell::new(left, y), Cell::new(right, y)).cells()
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
