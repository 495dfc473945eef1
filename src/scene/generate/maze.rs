//! A maze of wide corridors, with a few loops so that routes can differ.

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use crate::map::{Cell, CellRect, Map};

/// Cells from one wall to the next.
const PITCH: i32 = 6;
/// The chance that a wall is opened although both sides are already joined.
const LOOPS: f64 = 0.06;

pub(super) fn draw(map: &mut Map, rng: &mut Xoshiro256PlusPlus) {
    let [columns, rows] =
        [map.width(), map.height()].map(|side| ((side as i32 - 1) / PITCH).max(1));
    let rooms = CellRect::new(Cell::default(), Cell::new(columns - 1, rows - 1));
    let floor = |from: Cell, to: Cell| {
        let CellRect { min, max } = CellRect::new(from, to);
        let corner =
            |room: Cell, inset: i32| Cell::new(room.x * PITCH + inset, room.y * PITCH + inset);
        CellRect::new(corner(min, 1), corner(max, PITCH - 1))
    };
    map.fill(map.bounds(), Map::WALL);

    let mut is_dug = vec![false; (columns * rows) as usize];
    let mut frontier = vec![(rooms.min, rooms.min)];
    while let Some((from, room)) = frontier.pop() {
        let was_dug = std::mem::replace(&mut is_dug[(room.y * columns + room.x) as usize], true);
        if !was_dug || rng.random_bool(LOOPS) {
            map.fill(floor(from, room), Map::OPEN);
        }
        if !was_dug {
            let mut next = [(1, 0), (-1, 0), (0, 1), (0, -1)].map(|(x, y)| room.offset(x, y));
            next.shuffle(rng);
            frontier.extend(next.into_iter().filter(|&to| rooms.contains(to)).map(|to| (room, to)));
        }
    }
}
