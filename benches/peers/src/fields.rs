//! Whole-map fields: against a bucket-queue Dijkstra and `pathfinding`, on two threads, and repaired.

use std::hint::black_box;
use std::path::Path;
use std::time::Duration;

use rayon::prelude::*;
use throng::{Cell, CellRect, FieldOptions, FlowField, Map, Metric};

use crate::grid::{Grid, STRAIGHT};
use crate::{REFERENCE_MAPS, geometric_mean, load_map, median, on_threads, timed};

const GOALS: usize = 5;
const REPEATS: usize = 7;

fn build(map: &Map, goal: Cell, metric: Metric) -> FlowField {
    FlowField::build(map, &[goal.into()], &FieldOptions { metric, ..<_>::default() })
        .expect("on the map")
}

/// Goals spread evenly over the open cells, from which at least a third of them can be reached.
fn goals(map: &Map) -> Vec<Cell> {
    let open: Vec<Cell> = map.bounds().cells().filter(|&cell| map.is_open(cell)).collect();
    let is_connected =
        |&&cell: &&Cell| 3 * build(map, cell, Metric::FourWay).reached() > open.len();
    let from = |n: usize| {
        open[(2 * n + 1) * open.len() / (2 * GOALS)..].iter().step_by(97).find(is_connected)
    };
    (0..GOALS).filter_map(from).copied().collect()
}

/// Nanoseconds per reached cell: octile, any-angle, the bucket queue, and `pathfinding`.
fn race(map: &Map) -> [f64; 4] {
    let grid = Grid::new(map);
    let (mut times, mut reached) = ([Duration::ZERO; 4], 0);
    for goal in goals(map) {
        let start = grid.number(goal);
        let mut samples: [Vec<Duration>; 4] = Default::default();
        for _ in 0..REPEATS {
            samples[0].push(timed(|| build(map, goal, Metric::Octile)).0);
            samples[1].push(timed(|| build(map, goal, Metric::AnyAngle)).0);
            samples[2].push(timed(|| grid.bucket_dijkstra(start)).0);
            samples[3].push(
                timed(|| pathfinding::prelude::dijkstra_all(&start, |&c| grid.neighbours(c))).0,
            );
        }
        times.iter_mut().zip(samples).for_each(|(time, samples)| *time += median(samples));

        let ours = build(map, goal, Metric::Octile);
        reached += ours.reached();
        for (ours, theirs) in ours.to_costs().into_iter().zip(grid.bucket_dijkstra(start)) {
            let theirs =
                if theirs == u32::MAX { f32::INFINITY } else { theirs as f32 / STRAIGHT as f32 };
            assert!(
                ours == theirs || (ours / theirs - 1.0).abs() < 1e-4,
                "both find the same costs"
            );
        }
    }
    times.map(|time| time.as_nanos() as f64 / reached as f64)
}

pub fn against_peers(folder: &Path, others: &[String]) {
    println!("Nanoseconds per reached cell, one thread");
    println!(
        "{:<28}{:>8}{:>11}{:>14}{:>13}",
        "map", "octile", "any-angle", "bucket queue", "pathfinding"
    );
    let row = |name: &str, [octile, any_angle, bucket, pathfinding]: [f64; 4]| {
        println!("{name:<28}{octile:>8.1}{any_angle:>11.1}{bucket:>14.1}{pathfinding:>13.0}");
    };
    let measure = |name: &str| {
        let times = on_threads(1, || race(&load_map(folder, name)));
        row(name, times);
        times
    };
    let reference = REFERENCE_MAPS.map(measure);
    let means = [0, 1, 2, 3].map(|column| geometric_mean(reference.map(|times| times[column])));
    row("geometric mean", means);
    others.iter().for_each(|name| _ = measure(name));
    let [octile, any_angle, bucket, pathfinding] = means;
    println!(
        "Octile is {:.1}× the bucket queue and {:.0}× pathfinding; any-angle is {:.1}× the bucket queue.",
        bucket / octile,
        pathfinding / octile,
        bucket / any_angle
    );
}

/// Arithmetic that shares nothing, to show what a second thread can give on this machine just now.
fn control_loop() {
    (0..64_u64).into_par_iter().for_each(|seed| {
        black_box(
            (0..40_000)
                .fold(black_box(seed), |x, _| (x ^ x >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15)),
        );
    });
}

pub fn scaling(folder: &Path) {
    println!("\nSpeed-up from a second thread");
    println!("{:<28}{:>8}{:>11}{:>14}", "map", "octile", "any-angle", "control loop");
    let pools = [1, 2].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads")
    });
    let open = [1024, 2048, 4096]
        .map(|side| (format!("open {side}²"), Map::new(side, side).expect("legal")));
    let real =
        ["TheFrozenSea", "Berlin_0_1024"].map(|name| (name.to_owned(), load_map(folder, name)));
    for (name, map) in open.into_iter().chain(real) {
        let goals = goals(&map);
        let jobs: [&(dyn Fn(Cell) -> Duration + Sync); 3] = [
            &|goal| timed(|| build(&map, goal, Metric::Octile)).0,
            &|goal| timed(|| build(&map, goal, Metric::AnyAngle)).0,
            &|_| timed(control_loop).0,
        ];
        let mut speed_ups: [Vec<f64>; 3] = Default::default();
        for &goal in goals.iter().cycle().take(3 * GOALS) {
            for (job, speed_ups) in jobs.iter().zip(&mut speed_ups) {
                // The first run wakes the pool's threads and gives them memory to reuse.
                let [one, two] =
                    pools.each_ref().map(|pool| pool.install(|| job(goal).min(job(goal))));
                speed_ups.push(one.as_secs_f64() / two.as_secs_f64());
            }
        }
        let [octile, any_angle, control] = speed_ups.map(median);
        println!("{name:<28}{octile:>8.2}{any_angle:>11.2}{control:>14.2}");
    }
}

pub fn repair(folder: &Path) {
    println!(
        "\nRepair after walling 3×3 open cells, as a share of a build: median and 90th percentile"
    );
    println!("{:<28}{:>16}{:>16}", "map", "octile", "any-angle");
    let real = ["TheFrozenSea", "Berlin_0_1024"].map(|name| (name, load_map(folder, name)));
    for (name, map) in
        [("open 1024²", Map::new(1024, 1024).expect("legal"))].into_iter().chain(real)
    {
        let goal = goals(&map)[1];
        let shares = [Metric::Octile, Metric::AnyAngle].map(|metric| {
            on_threads(1, || {
                let whole =
                    median((0..REPEATS).map(|_| timed(|| build(&map, goal, metric)).0).collect());
                let (mut map, mut field) = (map.clone(), build(&map, goal, metric));
                let mut shares = Vec::new();
                for n in (0..).map(|n: u64| n.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 20).take(500) {
                    let corner = Cell::new(n as i32 & 1023, (n >> 22) as i32 & 1023);
                    if field.cost(corner).is_some_and(|cost| cost > 5.0) {
                        let edit = CellRect::new(corner, corner.offset(2, 2));
                        map.fill(edit, Map::WALL);
                        shares.push(timed(|| field.repair(&map, edit)).0.div_duration_f64(whole));
                    }
                }
                shares.sort_by(f64::total_cmp);
                let percentile = |p: usize| 100.0 * shares[shares.len() * p / 100];
                format!("{:.1}% {:5.1}%", percentile(50), percentile(90))
            })
        });
        println!("{name:<28}{:>16}{:>16}", shares[0], shares[1]);
    }
}
