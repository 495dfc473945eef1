//! The answer to a query.

use crate::map::Cell;

/// A way from one cell to another.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// The start, each cell where the route turns, and the end. It runs straight between centres.
    pub corners: Vec<Cell>,
    /// In cells of plain ground.
    pub cost: f32,
    /// `false` if it only leads to the nearest cell that can be reached.
    pub reaches_goal: bool,
}

impl Route {
    /// Every cell along the route, each a neighbour of the one before.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        cells_along(&self.corners)
    }
}

/// The cells nearest to the lines between some corners.
pub(super) fn cells_along(corners: &[Cell]) -> impl Iterator<Item = Cell> {
    let after_first = corners.array_windows().flat_map(|&[from, to]| {
        let (dx, dy) = (to.x - from.x, to.y - from.y);
        let steps = dx.abs().max(dy.abs());
        (1..=steps).map(move |step| {
            let rounded = |length: i32| (2 * length * step + steps).div_euclid(2 * steps);
            from.offset(rounded(dx), rounded(dy))
        })
    });
    corners.first().copied().into_iter().chain(after_first)
}

/// Adds a cell to a list of turns. With four neighbours, a diagonal becomes a staircase.
pub(super) fn extend_line(corners: &mut Vec<Cell>, cell: Cell, is_four_way: bool) {
    while let Some(&last) = corners.last()
        && is_four_way
        && last.x != cell.x
        && last.y != cell.y
    {
        let (dx, dy) = last.way_to(cell);
        extend_line(corners, last.offset(dx, 0), false);
        extend_line(corners, last.offset(dx, dy), false);
    }
    match corners[..] {
        [.., last] if last == cell => {}
        [.., before, ref mut last] if before.way_to(*last) == last.way_to(cell) => *last = cell,
        _ => corners.push(cell),
    }
}
