//! A city: blocks of houses between streets that narrow towards the side alleys, parks, and
//! avenues that meet in round plazas.

use glam::Vec2;
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use crate::map::{Cell, CellRect, Map, sight};

/// In cells, like all lengths here.
const RING_ROAD: i32 = 6;
const LARGEST_BLOCK: i32 = 27;
const AVENUE: f32 = 12.0;
const PLAZA_RADIUS: f32 = 24.0;
const FOUNTAIN_RADIUS: f32 = 3.5;
/// The map is cut into districts of about this size, each with a plaza in its middle.
const DISTRICT: Vec2 = Vec2::new(384.0, 216.0);
const PARK_CHANCE: f64 = 0.1;
const GRASS: u8 = 2;

pub(super) fn draw(map: &mut Map, rng: &mut Xoshiro256PlusPlus) {
    divide(map, map.bounds().grown(-RING_ROAD), rng);

    let size = Vec2::new(map.width() as f32, map.height() as f32);
    let districts = (size / DISTRICT).round().max(Vec2::ONE);
    let half = size / districts / 2.0;
    let all = CellRect::new(Cell::default(), Cell::containing(districts - 1.0));
    for plaza in all.cells().map(|district| district.centre() * half * 2.0) {
        for to_corner in [half, half * Vec2::new(1.0, -1.0)] {
            paint(map, plaza - to_corner, plaza + to_corner, AVENUE / 2.0, Map::OPEN);
        }
        paint(map, plaza, plaza, PLAZA_RADIUS.min(half.min_element() / 2.0), Map::OPEN);
        paint(map, plaza, plaza, FOUNTAIN_RADIUS.min(half.min_element() / 8.0), Map::WALL);
    }
}

/// Cuts an area in two by a street across its longer side, until the parts are blocks.
fn divide(map: &mut Map, area: CellRect, rng: &mut Xoshiro256PlusPlus) {
    let (width, height) = (area.max.x - area.min.x + 1, area.max.y - area.min.y + 1);
    let longer = width.max(height);
    if width.min(height) < 1 {
        return;
    }
    if longer <= LARGEST_BLOCK {
        return build_on(map, area, rng);
    }
    let street = (4 + longer / 30).min(12);
    let cut = rng.random_range((longer - street) * 2 / 5..=(longer - street) * 3 / 5);
    let (mut first, mut second) = (area, area);
    if width >= height {
        (first.max.x, second.min.x) = (area.min.x + cut - 1, area.min.x + cut + street);
    } else {
        (first.max.y, second.min.y) = (area.min.y + cut - 1, area.min.y + cut + street);
    }
    divide(map, first, rng);
    divide(map, second, rng);
}

fn build_on(map: &mut Map, block: CellRect, rng: &mut Xoshiro256PlusPlus) {
    if rng.random_bool(PARK_CHANCE) {
        map.fill(block, GRASS);
        for cell in block.grown(-1).cells().filter(|cell| cell.x % 4 == 0 && cell.y % 4 == 0) {
            if rng.random_bool(0.4) {
                map.fill(cell, Map::WALL);
            }
        }
        return;
    }
    map.fill(block, Map::WALL);
    // A forecourt on one corner keeps the blocks from looking alike.
    if rng.random_bool(0.5) {
        let mut corner_and_inner = |low: i32, high: i32| {
            let depth = rng.random_range(0..=(high - low) / 3);
            if rng.random() { (low, low + depth) } else { (high, high - depth) }
        };
        let (x, y) = (
            corner_and_inner(block.min.x, block.max.x),
            corner_and_inner(block.min.y, block.max.y),
        );
        map.fill(CellRect::new(Cell::new(x.0, y.0), Cell::new(x.1, y.1)), Map::OPEN);
    }
}

/// Gives `cost` to every cell within `radius` of a line.
pub(super) fn paint(map: &mut Map, from: Vec2, to: Vec2, radius: f32, cost: u8) {
    sight::rows_touched(from, to, radius).for_each(|row| map.fill(row, cost));
}
