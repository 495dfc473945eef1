//! A continent: sea, lakes and forests from noise, rivers with a few bridges, and cities.

use glam::Vec2;
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::city::{self, paint};
use crate::map::{Cell, CellRect, Map};

/// In cells, like all lengths here. Noise is taken once for each square of this side.
const GRAIN: usize = 4;
/// The widths of the largest lakes and forests.
const LAKES: f32 = 900.0;
const FORESTS: f32 = 500.0;
/// Noise runs from 0 to 1. Below the first there is water, and above the second forest.
const WATER_LEVEL: f32 = 0.36;
const TREE_LINE: f32 = 0.6;
const FOREST: u8 = 3;
/// The map is cut into provinces of about this size, each with a city in its middle. Rivers run
/// from north to south between them.
const PROVINCE: f32 = 2048.0;
const CITY: (u32, u32) = (768, 432);
const RIVER_RADIUS: f32 = 14.0;
const MEANDER: f32 = 700.0;
const BRIDGE_RADIUS: f32 = 10.0;

pub(super) fn draw(map: &mut Map, rng: &mut Xoshiro256PlusPlus) {
    let size = Vec2::new(map.width() as f32, map.height() as f32);
    let provinces = (size / PROVINCE).round().max(Vec2::ONE);
    let province = size / provinces;
    let [height, trees, bends] = [(); 3].map(|()| Noise(rng.random()));
    let ground_at = |point: Vec2| {
        let to_middle = (point / province).fract() - 0.5;
        // Land rises towards each city, and along the line of the bridges. It sinks at the coast.
        let rise =
            (0.3 - to_middle.length()).max(0.0) * 1.6 + (0.08 - to_middle.y.abs()).max(0.0) * 1.5;
        let inland = (point.min(size - point) / province).min_element();
        match height.at(point / LAKES) + rise - (0.2 - inland).max(0.0) * 2.0 {
            ..WATER_LEVEL => Map::WALL,
            _ if trees.at(point / FORESTS) > TREE_LINE => FOREST,
            _ => Map::OPEN,
        }
    };
    let width = map.width() as usize;
    let mut costs = vec![Map::WALL; map.costs().len()];
    costs.par_chunks_mut(GRAIN * width).enumerate().for_each(|(y, band)| {
        for (x, square) in band[..width].chunks_mut(GRAIN).enumerate() {
            square.fill(ground_at(Vec2::new(x as f32, y as f32) * GRAIN as f32));
        }
        (width..band.len()).step_by(width).for_each(|row| band.copy_within(..width, row));
    });
    let all = CellRect::new(Cell::default(), Cell::containing(provinces - 1.0));
    all.cells().for_each(|place| found_city(&mut costs, map, place.centre() * province, rng));
    *map = Map::from_costs(map.width(), map.height(), costs).expect("the size is the same");

    for river in 1..provinces.x as u32 {
        let at = |y: f32| {
            Vec2::new(
                river as f32 * province.x
                    + MEANDER * (bends.at(Vec2::new(river as f32 * 9.0, y / LAKES)) - 0.5),
                y,
            )
        };
        for y in (0..map.height()).step_by(16).map(|y| y as f32) {
            paint(map, at(y), at(y + 16.0), RIVER_RADIUS, Map::WALL);
        }
        for middle in (0..provinces.y as u32).map(|row| at((row as f32 + 0.5) * province.y)) {
            let reach = Vec2::X * 4.0 * RIVER_RADIUS;
            paint(map, middle - reach, middle + reach, BRIDGE_RADIUS, Map::OPEN);
        }
    }
}

/// Writes a city into the `costs` of a map.
fn found_city(costs: &mut [u8], map: &Map, middle: Vec2, rng: &mut Xoshiro256PlusPlus) {
    let (width, height) =
        (CITY.0.min(map.width().div_ceil(2)), CITY.1.min(map.height().div_ceil(2)));
    let mut town = Map::new(width, height).expect("it is no larger than the map");
    city::draw(&mut town, rng);
    let corner = Cell::containing(middle - town.world_size() / 2.0);
    for (y, row) in (0..).zip(town.costs().chunks(width as usize)) {
        costs[map.index(corner.offset(0, y))..][..row.len()].copy_from_slice(row);
    }
}

/// Smooth random values from 0 to 1, with detail at four scales.
struct Noise(u32);

impl Noise {
    fn at(&self, point: Vec2) -> f32 {
        [1.0, 2.0, 4.0, 8.0]
            .into_iter()
            .map(|scale| self.smooth(point * scale + 17.0 * scale) / scale)
            .sum::<f32>()
            / 1.875
    }

    /// Between random values at whole coordinates. `point` is positive.
    fn smooth(&self, point: Vec2) -> f32 {
        let corner = point.as_uvec2();
        let value = |dx: u32, dy: u32| {
            let mixed = (corner.x + dx).wrapping_mul(0x9e37_79b1)
                ^ (corner.y + dy).wrapping_mul(0x85eb_ca77)
                ^ self.0;
            ((mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d) >> 8) as f32 / (1 << 24) as f32
        };
        let within = point - corner.as_vec2();
        let eased = within * within * (3.0 - 2.0 * within);
        let row = |dy: u32| value(0, dy) + (value(1, dy) - value(0, dy)) * eased.x;
        row(0) + (row(1) - row(0)) * eased.y
    }
}
