//! The edge of a floor plan, and the cells that lie wholly inside it. Points are measured in cells.

use std::ops::Range;

use glam::DVec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay::Overlay;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::i_float::int::point::IntPoint;

/// Corners are rounded to this. The largest map then just fits the range of the polygon clipper.
pub(super) const QUANTUM: f64 = 1.0 / 32_768.0;

/// Closed rings that do not cross. The inside lies towards the `perp` of each edge.
#[derive(Clone, Debug, Default)]
pub(super) struct Outline(Vec<Vec<IntPoint<i32>>>);

/// A side of a ring, with the corners before and after it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub before: DVec2,
    pub from: DVec2,
    pub to: DVec2,
    pub after: DVec2,
}

impl Outline {
    /// The corners may run either way round.
    pub fn polygon(corners: impl Iterator<Item = DVec2>) -> Self {
        let quanta = corners.map(|corner| (corner / QUANTUM).round().as_ivec2());
        let ring = quanta.map(|corner| IntPoint::new(corner.x, corner.y)).collect();
        Self(vec![ring]).combine(OverlayRule::Subject, &Self::default())
    }

    pub fn union(parts: Vec<Self>) -> Self {
        let rings = parts.into_iter().flat_map(|part| part.0).collect();
        Self(rings).combine(OverlayRule::Subject, &Self::default())
    }

    pub fn with(&self, other: &Self) -> Self {
        self.combine(OverlayRule::Union, other)
    }

    pub fn without(&self, other: &Self) -> Self {
        self.combine(OverlayRule::Difference, other)
    }

    fn combine(&self, rule: OverlayRule, other: &Self) -> Self {
        let shapes =
            Overlay::from_subj_and_clip(&self.0, &other.0).overlay(rule, FillRule::NonZero);
        Self(shapes.into_iter().flatten().collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn edges(&self) -> impl Iterator<Item = Edge> {
        self.0.iter().flat_map(|ring| {
            (0..ring.len()).map(|first| {
                let [before, from, to, after] = std::array::from_fn(|step| {
                    let corner = ring[(first + step) % ring.len()];
                    DVec2::new(corner.x.into(), corner.y.into()) * QUANTUM
                });
                Edge { before, from, to, after }
            })
        })
    }

    /// Shows `visit` each row of a map that the outline lies on, as whether each cell is wholly
    /// inside. So a wall takes every cell that it enters, and cannot leak however thin it is.
    pub fn scan(&self, width: usize, height: usize, mut visit: impl FnMut(usize, &[bool])) {
        let mut rows: Vec<(Vec<f64>, Vec<Range<usize>>)> = vec![Default::default(); height];
        let entered = |a: f64, b: f64| a.min(b).floor() as usize..a.max(b).ceil() as usize;
        for Edge { from, to, .. } in self.edges() {
            let (top, bottom) = (from.y.min(to.y), from.y.max(to.y));
            let x_at = |y: f64| from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y);
            for y in entered(top, bottom) {
                let ((crossings, cut), row) = (&mut rows[y], y as f64);
                crossings.extend((top..bottom).contains(&(row + 0.5)).then(|| x_at(row + 0.5)));
                cut.push(if top == bottom {
                    entered(from.x, to.x)
                } else {
                    entered(x_at(row.max(top)), x_at((row + 1.0).min(bottom)))
                });
            }
        }
        let mut is_inside = vec![false; width];
        for (y, (mut crossings, cut)) in rows.into_iter().enumerate() {
            crossings.sort_by(f64::total_cmp);
            is_inside.fill(false);
            for [left, right] in crossings.as_chunks().0 {
                is_inside[left.round() as usize..right.round() as usize].fill(true);
            }
            cut.into_iter().for_each(|cells| is_inside[cells].fill(false));
            visit(y, &is_inside);
        }
    }
}
