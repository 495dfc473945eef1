//! How far each cell's centre is from the nearest wall. One such map serves bodies of every size.

use rayon::prelude::*;

use super::{BitGrid, Cell, CellRect, Map};

/// Walls farther than this many cells constrain no legal body.
pub(super) const RANGE: i32 = Map::MAX_RADIUS_IN_CELLS as i32;

/// A squared distance in half cells, which from a centre to a wall is always a whole number.
pub(super) type Clearance = u16;

/// The clearance that a body of this radius, in cells, needs. Every open cell has at least 1.
pub(super) fn needed_by(radius: f32) -> Clearance {
    // A body that fits exactly must not be refused for the rounding of radius / cell size.
    const ROUNDING: f32 = 0.9999;
    let least = ((2.0 * radius * ROUNDING).powi(2).ceil() as Clearance).max(1);
    // Rounding up to a clearance that a cell can have lets bodies that fit alike share their fields.
    let with = |across: Clearance| {
        let along = least.saturating_sub(across);
        across + if along == 0 { 0 } else { (((along - 1).isqrt() + 1) | 1).pow(2) }
    };
    let acrosses = (0..=RANGE + 1).map(along_one_axis).take_while(|&across| across < least);
    acrosses.map(with).min().unwrap_or(least)
}

/// How many cells away a wall can still touch a body of this radius, in cells, on a cell's centre.
pub(crate) fn reach_of(radius: f32) -> i32 {
    (radius + 0.5) as i32
}

/// From a centre to the near side of the cell `cells` away, squared.
fn along_one_axis(cells: i32) -> Clearance {
    (2 * cells.abs().min(RANGE + 1) - 1).max(0).pow(2) as Clearance
}

/// The clearance of the cells of `area`, row by row.
pub(super) fn measure(open: &BitGrid, area: CellRect) -> Vec<Clearance> {
    let width = (area.max.x - area.min.x + 1) as usize;
    let height = (area.max.y - area.min.y + 1) as usize;

    let mut sideways = vec![0; width * (height + 2 * RANGE as usize)];
    sideways.par_chunks_mut(width).with_min_len(256).enumerate().for_each(|(row, out)| {
        let start = Cell::new(area.min.x, area.min.y - RANGE + row as i32);
        for (column, out) in out.iter_mut().enumerate() {
            let (left, right) = open.distances_to_clear(start.offset(column as i32, 0));
            *out = along_one_axis(left.min(right));
        }
    });

    let mut clearance = vec![Clearance::MAX; width * height];
    clearance.par_chunks_mut(width).with_min_len(256).enumerate().for_each(|(row, out)| {
        for (dy, sideways) in (-RANGE..=RANGE).zip(sideways[row * width..].chunks(width)) {
            let vertical = along_one_axis(dy);
            for (out, &horizontal) in out.iter_mut().zip(sideways) {
                *out = (*out).min(horizontal + vertical);
            }
        }
    });
    clearance
}
