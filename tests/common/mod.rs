//! What the test programs share.

#![allow(dead_code, reason = "each test program uses a part")]

pub mod checker;
pub mod oracle;
mod overlap;
pub mod run;
pub mod trial;
pub mod turning;

use std::path::PathBuf;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use throng::{Cell, CellRect, Map};

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// The folder of Moving AI benchmark maps, for the tests that are ignored without it.
pub fn benchmark_maps() -> PathBuf {
    std::env::var_os("THRONG_MAPS").expect("THRONG_MAPS names the folder of maps").into()
}

pub fn block(x0: i32, y0: i32, x1: i32, y1: i32) -> CellRect {
    CellRect::new(Cell::new(x0, y0), Cell::new(x1, y1))
}

pub fn rng(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

pub fn random_cell(map: &Map, rng: &mut Xoshiro256PlusPlus) -> Cell {
    Cell::new(rng.random_range(0..map.width()) as i32, rng.random_range(0..map.height()) as i32)
}

/// Open ground with 25 blocks on it.
pub fn yard(seed: u64) -> (Map, Xoshiro256PlusPlus) {
    let (mut map, mut rng) = (Map::new(120, 120).unwrap(), rng(seed));
    for _ in 0..25 {
        let corner = random_cell(&map, &mut rng);
        let far = corner.offset(rng.random_range(0..22), rng.random_range(0..22));
        map.fill(CellRect::new(corner, far), Map::WALL);
    }
    (map, rng)
}

/// A map of any size up to `longest_side`: open, cluttered or a maze, with blocks or not, weighted or not.
pub fn random_map(seed: u64, longest_side: u32) -> (Map, Xoshiro256PlusPlus) {
    let mut rng = rng(seed);
    let (width, height) = (rng.random_range(1..=longest_side), rng.random_range(1..=longest_side));
    let is_maze = rng.random_bool(0.2);
    let clutter = if is_maze { 0.0 } else { [0.0, 0.01, 0.1, 0.3][rng.random_range(0..4)] };
    let costliest = [1, 1, 1, 4, 255][rng.random_range(0..5)];
    let is_speckled = rng.random_bool(0.5);
    let mut cost = |_| match (rng.random_bool(clutter), is_speckled) {
        (true, _) => Map::WALL,
        (_, true) => rng.random_range(1..=costliest),
        (_, false) => Map::OPEN,
    };
    let mut map =
        Map::from_costs(width, height, (0..width * height).map(&mut cost).collect()).unwrap();
    for _ in 0..rng.random_range(0..12) {
        let corner = random_cell(&map, &mut rng);
        let far = corner.offset(
            rng.random_range(0..=width / 3) as i32,
            rng.random_range(0..=height / 3) as i32,
        );
        let cost = if rng.random() { Map::WALL } else { rng.random_range(1..=costliest) };
        map.fill(CellRect::new(corner, far), cost);
    }
    if is_maze {
        // Passages one cell wide, with a few loops and rooms.
        for cell in map.bounds().cells().filter(|cell| cell.x % 2 == 1 && cell.y % 2 == 1) {
            let (dx, dy) = [(1, 0), (-1, 0), (0, 1), (0, -1)][rng.random_range(0..4)];
            map.fill(
                CellRect::new(cell, cell.offset(dx, dy)),
                if rng.random_bool(0.98) { Map::WALL } else { Map::OPEN },
            );
        }
    }
    (map, rng)
}

/// Every map in that folder, with its name.
pub fn all_benchmark_maps() -> Vec<(String, Map)> {
    let mut files: Vec<PathBuf> =
        std::fs::read_dir(benchmark_maps()).unwrap().map(|file| file.unwrap().path()).collect();
    files.retain(|path| path.extension().unwrap() == "map");
    files.sort();
    files
        .iter()
        .map(|path| (path.file_stem().unwrap().display().to_string(), Map::load(path).unwrap()))
        .collect()
}
