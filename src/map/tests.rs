use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::*;

fn random_maps() -> impl Iterator<Item = (Map, Xoshiro256PlusPlus)> {
    (0..60).map(|seed| {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let (width, height) = (rng.random_range(1..130), rng.random_range(1..24));
        let walls = [0.0, 0.01, 0.1, 0.4][seed as usize % 4];
        let costs = (0..width * height).map(|_| u8::from(!rng.random_bool(walls))).collect();
        (Map::from_costs(width, height, costs).unwrap(), rng)
    })
}

fn distance_to_cell(point: Vec2, cell: Cell) -> f32 {
    let (x, y) = (cell.x as f32, cell.y as f32);
    Rect::new(x, y, x + 1.0, y + 1.0).clamp(point).distance(point)
}

fn flood(map: &Map, start: Cell) -> Vec<bool> {
    let mut reached = vec![false; map.costs().len()];
    let mut frontier = vec![start];
    while let Some(cell) = frontier.pop() {
        if map.is_open(cell) && !std::mem::replace(&mut reached[map.index(cell)], true) {
            frontier.extend([(1, 0), (-1, 0), (0, 1), (0, -1)].map(|(x, y)| cell.offset(x, y)));
        }
    }
    reached
}

#[test]
fn regions_equal_a_flood_fill_under_random_edits() {
    for (mut map, mut rng) in random_maps() {
        for _ in 0..12 {
            let corner = Cell::new(
                rng.random_range(0..map.width() as i32),
                rng.random_range(0..map.height() as i32),
            );
            map.fill(
                CellRect::new(
                    corner,
                    corner.offset(rng.random_range(0..3), rng.random_range(0..6)),
                ),
                rng.random_range(0..2),
            );
            let footing = map.footing(0.0);
            let regions = footing.regions();
            let start = Cell::new(rng.random_range(0..map.width() as i32), 0);
            let reached = flood(&map, start);
            for cell in map.bounds().cells() {
                assert_eq!(regions.at(cell).is_some(), map.is_open(cell));
                let together = regions.at(cell).is_some() && regions.at(cell) == regions.at(start);
                assert_eq!(together, reached[map.index(cell)]);
            }

            let size = regions.at(start).map_or(0, |region| regions.sizes()[region as usize]);
            assert_eq!(size as usize, reached.iter().filter(|&&is| is).count());

            let target = Cell::new(rng.random_range(-9..140), rng.random_range(-9..30));
            let in_region = map.bounds().cells().filter(|&cell| reached[map.index(cell)]);
            let nearest = regions.nearest(target, |region| Some(region) == regions.at(start));
            assert_eq!(
                nearest.map(|cell| cell.distance_squared(target)),
                in_region.map(|cell| cell.distance_squared(target)).min()
            );
        }
    }
}

#[test]
fn a_body_has_footing_where_no_wall_is_within_its_radius_even_after_edits() {
    for (mut map, mut rng) in random_maps() {
        let radius = rng.random_range(0.3..4.0);
        for _ in 0..3 {
            let footing = map.footing(radius);
            for cell in map.bounds().cells() {
                let fits = CellRect::from(cell).grown(5).cells().all(|other| {
                    map.is_open(other) || distance_to_cell(cell.centre(), other) >= radius
                });
                assert_eq!(footing.cells.get(cell), fits, "{cell}, radius {radius}");
            }
            let corner = Cell::new(rng.random_range(-2..130), rng.random_range(-2..20));
            map.fill(CellRect::new(corner, corner.offset(4, 2)), rng.random_range(0..3));
        }
    }
}

#[test]
fn a_moving_body_touches_the_cells_within_its_radius_of_its_track() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..200 {
        let mut point = || Vec2::new(rng.random_range(0.0..9.0), rng.random_range(0.0..9.0));
        let (from, to, radius) = (point(), point(), point().x / 5.0);
        let touched: Vec<Cell> =
            sight::rows_touched(from, to, radius).flat_map(CellRect::cells).collect();
        for cell in CellRect::from(Cell::new(4, 4)).grown(8).cells() {
            let track = (0..=400).map(|step| from.lerp(to, step as f32 / 400.0));
            let distance = track.map(|at| distance_to_cell(at, cell)).fold(f32::MAX, f32::min);
            if (distance - radius).abs() > 0.02 {
                assert_eq!(touched.contains(&cell), distance < radius);
            }
        }
    }
}

#[test]
fn no_line_slips_between_diagonal_walls() {
    let map = Map::from_costs(2, 2, vec![1, 0, 0, 1]).unwrap();
    assert!(!map.is_line_clear(Vec2::splat(0.5), Vec2::splat(1.5), 0.0));
    assert!(map.is_line_clear(Vec2::splat(0.2), Vec2::splat(0.8), 0.1));
    assert!(!map.is_line_clear(Vec2::NAN, Vec2::splat(0.8), 0.1));
}
