//! Cells and rectangles. Cells count in whole steps and positions in world units; y grows downwards.

use std::fmt;

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// A square of the map's grid. It may lie off the map, where everything is wall.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct Cell {
    /// The column, from the left.
    pub x: i32,
    /// The row, from the top.
    pub y: i32,
}

impl Cell {
    /// The cell in column `x` and row `y`.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// The cell `dx` columns and `dy` rows away.
    pub const fn offset(self, dx: i32, dy: i32) -> Self {
        Self::new(self.x.saturating_add(dx), self.y.saturating_add(dy))
    }

    /// The cell's centre, measured in cells.
    pub(crate) fn centre(self) -> Vec2 {
        Vec2::new(self.x as f32 + 0.5, self.y as f32 + 0.5)
    }

    /// The cell that holds a point measured in cells.
    pub(crate) fn containing(point: Vec2) -> Self {
        Self::new(point.x.floor() as i32, point.y.floor() as i32)
    }

    /// The move to the neighbour that lies towards `other` on both axes.
    pub(crate) fn way_to(self, other: Self) -> (i32, i32) {
        ((other.x - self.x).signum(), (other.y - self.y).signum())
    }

    pub(crate) fn distance_squared(self, other: Self) -> u64 {
        let (dx, dy) = (self.x.abs_diff(other.x), self.y.abs_diff(other.y));
        u64::from(dx).pow(2).saturating_add(u64::from(dy).pow(2))
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.x, self.y)
    }
}

/// A block of cells, with both corners included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CellRect {
    /// The top left cell.
    pub min: Cell,
    /// The bottom right cell.
    pub max: Cell,
}

impl CellRect {
    /// The block between two opposite corners, given in any order.
    pub fn new(a: Cell, b: Cell) -> Self {
        Self {
            min: Cell::new(a.x.min(b.x), a.y.min(b.y)),
            max: Cell::new(a.x.max(b.x), a.y.max(b.y)),
        }
    }

    /// Whether the block holds `cell`.
    pub fn contains(self, cell: Cell) -> bool {
        self.clamp(cell) == cell
    }

    /// The block's cells, row by row.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        (self.min.y..=self.max.y)
            .flat_map(move |y| (self.min.x..=self.max.x).map(move |x| Cell::new(x, y)))
    }

    /// The cells that both blocks hold, if any.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let min = Cell::new(self.min.x.max(other.min.x), self.min.y.max(other.min.y));
        let max = Cell::new(self.max.x.min(other.max.x), self.max.y.min(other.max.y));
        (min.x <= max.x && min.y <= max.y).then_some(Self { min, max })
    }

    /// The block's nearest cell to `cell`.
    pub(crate) fn clamp(self, cell: Cell) -> Cell {
        Cell::new(cell.x.max(self.min.x).min(self.max.x), cell.y.max(self.min.y).min(self.max.y))
    }

    /// The smallest block that holds both.
    pub(crate) fn union(self, other: Self) -> Self {
        let min = Cell::new(self.min.x.min(other.min.x), self.min.y.min(other.min.y));
        Self { min, max: Cell::new(self.max.x.max(other.max.x), self.max.y.max(other.max.y)) }
    }

    pub(crate) fn grown(self, margin: i32) -> Self {
        Self { min: self.min.offset(-margin, -margin), max: self.max.offset(margin, margin) }
    }
}

impl From<Cell> for CellRect {
    fn from(cell: Cell) -> Self {
        Self::new(cell, cell)
    }
}

/// A rectangle in world units. A point is a rectangle of no size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    /// The top left corner.
    pub min: Vec2,
    /// The bottom right corner.
    pub max: Vec2,
}

impl Rect {
    /// The rectangle between the corners (`x0`, `y0`) and (`x1`, `y1`), given in any order.
    pub fn new(x0: f32, y0: f32, x1: f32, y1: f32) -> Self {
        // Unlike `f32::min`, a swap keeps a NaN, so that validation can refuse it.
        let ordered = |a: f32, b: f32| if b < a { (b, a) } else { (a, b) };
        let ((x0, x1), (y0, y1)) = (ordered(x0, x1), ordered(y0, y1));
        Self { min: Vec2::new(x0, y0), max: Vec2::new(x1, y1) }
    }

    pub(crate) fn from_size(size: Vec2) -> Self {
        Self { min: Vec2::ZERO, max: size }
    }

    /// The middle of the rectangle.
    pub fn centre(self) -> Vec2 {
        self.min.midpoint(self.max)
    }

    /// Whether `point` lies inside or on the edge.
    pub fn contains(self, point: Vec2) -> bool {
        self.clamp(point) == point
    }

    /// The rectangle's nearest point to `point`.
    pub fn clamp(self, point: Vec2) -> Vec2 {
        point.max(self.min).min(self.max)
    }

    /// Whether the corners are finite and in order.
    pub(crate) fn is_valid(self) -> bool {
        self.min.is_finite() && self.max.is_finite() && self.min.cmple(self.max).all()
    }
}

impl From<Vec2> for Rect {
    fn from(point: Vec2) -> Self {
        Self { min: point, max: point }
    }
}
