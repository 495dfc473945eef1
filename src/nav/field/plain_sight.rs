//! The cells from which a goal is in plain sight over the cheapest ground.
//!
//! From those the best route is a straight line, which a wave on a grid only approximates. They are
//! found by casting shadows row by row, so the work follows the walls' outlines, not the area.

use serde::{Deserialize, Serialize};

use super::terrain::Terrain;
use crate::map::{BitGrid, Cell, CellRect};

/// The sight lines between two slopes, in columns per row away from the goal.
#[derive(Clone, Copy)]
struct Wedge(f64, f64);

impl Wedge {
    fn within(self, other: Self) -> Self {
        Self(self.0.max(other.0), self.1.min(other.1))
    }

    /// The first and last centres inside it, this many rows from the goal, as columns from the goal.
    fn centres(self, rows: i32) -> (i32, i32) {
        let rows = f64::from(rows);
        ((self.0 * rows).floor() as i32 + 1, (self.1 * rows).ceil() as i32 - 1)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct PlainSight {
    pub goal: Cell,
    /// The cells that are in range, and a bit for each of them that has the goal in sight.
    area: CellRect,
    lit: BitGrid,
    /// The cost of plain ground at the last cast, and the edits since.
    cheapest: u8,
    edits: Vec<CellRect>,
}

impl PlainSight {
    /// Nothing is in sight until the first [`update`](Self::update).
    pub fn new(goal: Cell, area: CellRect) -> Self {
        let lit = BitGrid::clear(area.max.x - area.min.x + 1, area.max.y - area.min.y + 1);
        Self { goal, area, lit, cheapest: 0, edits: vec![area] }
    }

    pub fn note_edit(&mut self, edit: CellRect) {
        self.edits.extend(edit.intersection(self.area));
    }

    pub fn is_current(&self) -> bool {
        self.edits.is_empty()
    }

    pub fn memory(&self) -> usize {
        self.lit.memory()
    }

    /// A bit for each cell from `first` rightwards, as far as a [`BitGrid::window`] shows.
    #[inline(always)]
    pub fn window(&self, first: Cell) -> u64 {
        self.lit.window(first.x - self.area.min.x, first.y - self.area.min.y)
    }

    /// Casts the lines through the edits again. `on_change` hears of all cells that may differ.
    pub fn update(&mut self, terrain: Terrain, mut on_change: impl FnMut(CellRect)) {
        let goal = self.goal;
        let mut edits = std::mem::take(&mut self.edits);
        let plain_towards = |step: i32| {
            let is_plain = |cell: Cell| self.area.contains(cell) && terrain.is_plain(cell);
            (0..).take_while(|&n| is_plain(goal.offset(n * step, 0))).count() as i32 - 1
        };
        let (left, right) = (plain_towards(-1), plain_towards(1));
        // A line leaves the goal's row half a row from the centre.
        let leaving = Wedge(-f64::from(2 * left + 1), f64::from(2 * right + 1));

        if std::mem::replace(&mut self.cheapest, terrain.cheapest) != terrain.cheapest
            || edits.iter().any(|edit| (edit.min.y..=edit.max.y).contains(&goal.y))
        {
            *self = Self {
                cheapest: terrain.cheapest,
                edits: Vec::new(),
                ..Self::new(goal, self.area)
            };
            self.paint(goal.y, (-left, right), true);
            for step in [-1, 1] {
                self.cast(terrain, step, leaving, |_, _| {});
            }
            edits.clear();
            on_change(self.area);
        }
        for edit in edits {
            let step = (edit.min.y - goal.y).signum();
            let [top, bottom] = [edit.min.y, edit.max.y].map(|y| (y - goal.y).abs());
            let (near, far) = (f64::from(top.min(bottom)) - 0.6, f64::from(top.max(bottom)) + 0.6);
            let (west, east) =
                (f64::from(edit.min.x - goal.x) - 0.6, f64::from(edit.max.x - goal.x) + 0.6);
            let through = Wedge((west / near).min(west / far), (east / near).max(east / far));
            self.recast(terrain, step, through.within(leaving), &mut on_change);
        }
    }

    /// Casts one wedge again, on the side of the goal that `step` leads to.
    fn recast(
        &mut self,
        terrain: Terrain,
        step: i32,
        wedge: Wedge,
        on_change: &mut impl FnMut(CellRect),
    ) {
        let (goal, area) = (self.goal, self.area);
        for rows in (1..).take_while(|rows| area.contains(goal.offset(0, rows * step))) {
            let ((first, last), y) = (wedge.centres(rows), goal.y + rows * step);
            let (first, last) = (first.max(area.min.x - goal.x), last.min(area.max.x - goal.x));
            if self.paint(y, (first, last), false) {
                on_change(CellRect::new(Cell::new(goal.x + first, y), Cell::new(goal.x + last, y)));
            }
        }
        self.cast(terrain, step, wedge, |y, (first, last)| {
            on_change(CellRect::new(Cell::new(goal.x + first, y), Cell::new(goal.x + last, y)));
        });
    }

    /// Lights the centres that a wedge reaches, and tells `on_lit` of each stretch of them.
    fn cast(
        &mut self,
        terrain: Terrain,
        step: i32,
        wedge: Wedge,
        mut on_lit: impl FnMut(i32, (i32, i32)),
    ) {
        let (goal, area) = (self.goal, self.area);
        let (mut wedges, mut passing) =
            (Vec::from_iter((wedge.0 < wedge.1).then_some(wedge)), Vec::new());
        for rows in (1..).take_while(|rows| area.contains(goal.offset(0, rows * step))) {
            let y = goal.y + rows * step;
            let (near, far) = (f64::from(rows) - 0.5, f64::from(rows) + 0.5);
            let column = |offset: f64| goal.x + (offset + 0.5).floor() as i32;
            for wedge @ Wedge(low, high) in wedges.drain(..) {
                let mut x = column((low * near).min(low * far)).max(area.min.x);
                let last = column((high * near).max(high * far)).min(area.max.x);
                while x <= last {
                    let end = terrain.end_of_plain(Cell::new(x, y), last);
                    // The lines that stay between this stretch's ends while they cross the row.
                    let [left, right] = [x, end].map(|edge| f64::from(edge - goal.x) - 0.5);
                    let to_centres = wedge.within(Wedge(left / near, right / near));
                    let (first, last) = to_centres.centres(rows);
                    let stretch = (first.max(x - goal.x), last.min(end - 1 - goal.x));
                    if self.paint(y, stretch, true) {
                        on_lit(y, stretch);
                    }
                    let through = to_centres.within(Wedge(left / far, right / far));
                    passing.extend((through.0 < through.1).then_some(through));
                    x = end + 1;
                }
            }
            if passing.is_empty() {
                return;
            }
            std::mem::swap(&mut wedges, &mut passing);
        }
    }

    /// Sets the bits of a stretch, whose columns count from the goal. Says whether any changed.
    fn paint(&mut self, y: i32, (first, last): (i32, i32), is_lit: bool) -> bool {
        let shift = self.goal.x - self.area.min.x;
        self.lit.fill_row(y - self.area.min.y, first + shift, last + shift, is_lit)
    }
}
