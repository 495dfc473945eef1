//! Runs throng beside other libraries, taking turns on the same inputs, and prints the ratios.

mod crowds;
mod detour;
mod dodgy;
mod fields;
mod grid;
mod hierarchical;
#[path = "../../../tests/common/overlap.rs"]
mod overlap;
mod paths;

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Parser;
use throng::{LoadError, Map};

/// One map of each kind in the Moving AI benchmarks: two games, a city, a maze, and noise.
const REFERENCE_MAPS: [&str; 5] =
    ["brc202d", "TheFrozenSea", "Berlin_0_1024", "maze512-8-0", "random512-25-0"];

const NARROWEST_MAZE: &str = "maze512-1-0";
const UNITS: [usize; 3] = [10_000, 100_000, 1_000_000];
const THREADS: [usize; 2] = [1, 2];

#[derive(Parser)]
enum Race {
    /// All the races below, with their defaults.
    All {
        /// A folder of Moving AI maps and their .scen files.
        maps: PathBuf,
    },
    /// The crowd tick against dodgy_2d and DetourCrowd.
    Crowds {
        #[arg(long, value_delimiter = ',', default_values_t = UNITS)]
        units: Vec<usize>,
        #[arg(long, value_delimiter = ',', default_values_t = THREADS)]
        threads: Vec<usize>,
    },
    /// Flow fields against a bucket queue and pathfinding; then scaling and repair.
    Fields {
        /// A folder of Moving AI maps.
        maps: PathBuf,
        /// More maps to report, outside the mean.
        #[arg(long, value_delimiter = ',', default_value = NARROWEST_MAZE)]
        also: Vec<String>,
    },
    /// Single routes against pathfinding and hierarchical_pathfinding.
    Paths {
        /// A folder of Moving AI maps and their .scen files.
        maps: PathBuf,
    },
}

fn main() {
    run(Race::parse());
}

fn run(race: Race) {
    match race {
        Race::All { maps } => {
            run(Race::Paths { maps: maps.clone() });
            run(Race::Fields { maps, also: vec![NARROWEST_MAZE.into()] });
            crowds::run(&UNITS, &THREADS);
        }
        Race::Crowds { units, threads } => crowds::run(&units, &threads),
        Race::Paths { maps } => paths::against_peers(&maps),
        Race::Fields { maps, also } => {
            fields::against_peers(&maps, &also);
            fields::scaling(&maps);
            fields::repair(&maps);
        }
    }
}

fn load_map(folder: &Path, name: &str) -> Map {
    or_exit(Map::load(folder.join(format!("{name}.map"))))
}

fn or_exit<T>(loaded: Result<T, LoadError>) -> T {
    loaded.unwrap_or_else(|error| {
        eprintln!("error: {error}");
        std::process::exit(2)
    })
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads").install(work)
}

/// Dropping the result is not timed.
fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let start = Instant::now();
    let result = black_box(work());
    (start.elapsed(), result)
}

fn median<T: PartialOrd + Copy>(mut samples: Vec<T>) -> T {
    samples.sort_by(|a, b| a.partial_cmp(b).expect("no NaN"));
    samples[samples.len() / 2]
}

fn geometric_mean<const N: usize>(values: [f64; N]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / N as f64).exp()
}
