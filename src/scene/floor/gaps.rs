//! The narrow places of a floor plan, and what cells do to their width. Lengths are in cells.

use std::collections::HashMap;
use std::ops::Range;

use glam::{DVec2, IVec2};

use super::outline::{Edge, Outline, QUANTUM};

/// The share of its width that a gap may lose. A slanted one becomes a staircase at any cell size.
const TOLERANCE: f64 = 0.01;
const SLANTED_TOLERANCE: f64 = 0.1;
/// Below this cosine, two directions count as square to each other.
const SQUARE: f64 = 1e-3;

/// A line from wall to wall that is shorter than any beside it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gap {
    pub ends: [DVec2; 2],
    /// Whether a wall at each end runs aslant.
    is_slanted: [bool; 2],
}

impl Gap {
    pub fn width(&self) -> f64 {
        self.ends[0].distance(self.ends[1])
    }

    /// What is left of its width, at the least, if that is too little. Each cell is divided `finer` times.
    pub fn narrowed(&self, finer: f64) -> Option<f64> {
        let across = (self.ends[1] - self.ends[0]).normalize();
        let loss_at = |end: usize, way: DVec2| {
            let at = self.ends[end] * finer;
            // The wall fills its cell, up to the next grid line on each axis.
            let to_line = |at: f64| (at - 0.6 * QUANTUM * finer).ceil() - at;
            let filled = (at * way.signum()).map(to_line);
            way.abs().dot(if self.is_slanted[end] { DVec2::ONE } else { filled }) / finer
        };
        let loss = loss_at(0, across) + loss_at(1, -across);
        let is_slanted = self.is_slanted.contains(&true);
        let tolerance = if is_slanted { SLANTED_TOLERANCE } else { TOLERANCE };
        (loss > tolerance * self.width()).then(|| (self.width() - loss).max(0.0))
    }
}

/// The gaps inside an outline that have one of these `widths`.
pub(super) fn find(outline: &Outline, widths: Range<f64>) -> Vec<Gap> {
    let edges: Vec<Edge> = outline.edges().collect();
    let far_corner = edges.iter().map(|edge| edge.to.max_element()).fold(0.0, f64::max);
    let side = widths.end.max(far_corner / 256.0);
    let squares = |min: DVec2, max: DVec2| {
        let [min, max] = [min, max].map(|corner| (corner / side).floor().as_ivec2());
        (min.y..=max.y).flat_map(move |y| (min.x..=max.x).map(move |x| IVec2::new(x, y)))
    };
    let mut by_square: HashMap<IVec2, Vec<usize>> = HashMap::new();
    for (index, edge) in edges.iter().enumerate() {
        for square in squares(edge.from.min(edge.to), edge.from.max(edge.to)) {
            by_square.entry(square).or_default().push(index);
        }
    }

    let mut gaps = Vec::new();
    // Two walls are nearest at a corner of one, or else they are parallel.
    for start in edges.iter().flat_map(|edge| [0.0, 0.5].map(|share| OnWall::along(edge, share))) {
        let around = squares(start.at - widths.end, start.at + widths.end);
        let mut near: Vec<usize> =
            around.filter_map(|square| by_square.get(&square)).flatten().copied().collect();
        near.sort_unstable();
        near.dedup();
        let near = near.iter().map(|&index| &edges[index]);
        for end in near.clone().map(|edge| OnWall::nearest(edge, start.at)) {
            let gap = Gap {
                ends: [start.at, end.at],
                is_slanted: [start.is_slanted(), end.is_slanted()],
            };
            if widths.contains(&gap.width())
                && start.faces(end.at)
                && end.faces(start.at)
                && !near.clone().any(|edge| cuts(edge, gap.ends))
            {
                gaps.push(gap);
            }
        }
    }
    gaps
}

/// A point of an outline, and the corners on either side of it.
#[derive(Clone, Copy)]
struct OnWall {
    before: DVec2,
    at: DVec2,
    after: DVec2,
}

impl OnWall {
    fn along(edge: &Edge, share: f64) -> Self {
        let Edge { before, from, to, after } = *edge;
        match share {
            ..=0.0 => Self { before, at: from, after: to },
            1.0.. => Self { before: from, at: to, after },
            _ => Self { before: from, at: from + (to - from) * share, after: to },
        }
    }

    fn nearest(edge: &Edge, point: DVec2) -> Self {
        let along = edge.to - edge.from;
        Self::along(edge, (point - edge.from).dot(along) / along.length_squared())
    }

    fn is_slanted(&self) -> bool {
        let is_aslant = |way: DVec2| way.abs().min_element() > QUANTUM;
        is_aslant(self.at - self.before) || is_aslant(self.after - self.at)
    }

    /// Whether `point` is on the open side, and the wall comes no nearer to it beside this point.
    fn faces(&self, point: DVec2) -> bool {
        let [out, back, on] = [point, self.before, self.after].map(|to| (to - self.at).normalize());
        out.dot(back) < SQUARE && out.dot(on) < SQUARE && (on - back).perp_dot(out) > 0.0
    }
}

/// Whether an edge crosses a line between its ends.
fn cuts(edge: &Edge, [from, to]: [DVec2; 2]) -> bool {
    let (line, along, offset) = (to - from, edge.to - edge.from, edge.from - from);
    let [on_line, on_edge] = [along, line].map(|way| offset.perp_dot(way) / line.perp_dot(along));
    (SQUARE..1.0 - SQUARE).contains(&on_line) && (0.0..=1.0).contains(&on_edge)
}
