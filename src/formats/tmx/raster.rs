//! The cells that an outline touches. Taking all of them leaves no gap in the thinnest wall.

use std::ops::Range;

use glam::{DVec2, I64Vec2};

use super::outline::Outline;
use crate::formats::LoadError;

/// A shape must reach this far into a cell, so that rounding does not spill it into the next.
pub(super) const SLACK: f64 = 1e-3;

/// Some cells of one row.
pub(super) struct Span {
    pub y: i64,
    pub columns: Range<i64>,
}

/// The work left, in cells filled. A short file can hold any number of shapes as large as the map.
pub(super) struct Effort(u64);

impl Effort {
    /// What it takes to start on a span, and to work out and keep one.
    pub const PER_SPAN: u64 = 32;
    pub const PER_POINT: u64 = 1024;

    pub fn new() -> Self {
        Self(1 << 32)
    }

    #[inline]
    pub fn spend(&mut self, work: u64) -> Result<(), LoadError> {
        self.0 = self.0.checked_sub(work).ok_or_else(|| {
            LoadError::new(
                "the map's shapes are too many or too large to draw; \
                 use fewer, or a lower `cells_per_tile`",
            )
        })?;
        Ok(())
    }
}

/// The cells that the interval from `low` to `high` reaches into.
pub(super) fn reached(low: f64, high: f64) -> Range<i64> {
    (low + SLACK).floor() as i64..(high - SLACK).ceil() as i64
}

/// Adds the cells under `outline`, which is measured in cells, from `min` up to but not including
/// `end`. They may repeat.
pub(super) fn cover(
    outline: &Outline,
    [min, end]: [I64Vec2; 2],
    effort: &mut Effort,
    spans: &mut Vec<Span>,
) -> Result<(), LoadError> {
    let Outline { points, is_closed } = outline;
    // A line along a border between cells is in neither, so it takes the later one.
    let under = |low: f64, high: f64| match reached(low, high) {
        cells if cells.is_empty() && !is_closed => cells.start..cells.start.saturating_add(1),
        cells => cells,
    };
    let mut add = |y: i64, columns: Range<i64>| {
        let columns = columns.start.max(min.x)..columns.end.min(end.x);
        spans.extend((!columns.is_empty()).then_some(Span { y, columns }));
    };
    let closing = points.last().zip(points.first()).filter(|_| *is_closed);
    let edges = points.iter().zip(&points[1..]).chain(closing);
    let mut crossings = Vec::new();
    for (&a, &b) in edges {
        let (top, bottom): (DVec2, DVec2) = if a.y <= b.y { (a, b) } else { (b, a) };
        let x_at = |y: f64| top.x + (bottom.x - top.x) * (y - top.y) / (bottom.y - top.y);
        let rows = under(top.y, bottom.y);
        let rows = rows.start.max(min.y)..rows.end.min(end.y);
        effort
            .spend(Effort::PER_POINT * (1 + rows.end.saturating_sub(rows.start).max(0) as u64))?;
        for y in rows {
            let (upper, middle, lower) = (y as f64, y as f64 + 0.5, y as f64 + 1.0);
            let enters = if top.y + SLACK < upper { x_at(upper) } else { top.x };
            let leaves = if bottom.y - SLACK > lower { x_at(lower) } else { bottom.x };
            add(y, under(enters.min(leaves), enters.max(leaves)));
            if *is_closed && (top.y..bottom.y).contains(&middle) {
                crossings.push((y, x_at(middle)));
            }
        }
    }
    crossings.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    for &[(y, enters), (_, leaves)] in crossings.as_chunks().0 {
        add(y, reached(enters, leaves));
    }
    Ok(())
}
