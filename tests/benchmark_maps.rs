//! Real maps and their published optimal lengths. `THRONG_MAPS` names the folder that holds them.

mod common;

use std::path::PathBuf;

use common::checker::Checker;
use common::run::Run;
use rayon::prelude::*;
use throng::*;

/// A start, a goal, and the published length; `None` if there is no route.
type Row = (Cell, Cell, Option<f32>);

/// Each `.scen` file's map and rows.
fn scenarios() -> impl ParallelIterator<Item = (PathBuf, Map, Vec<Row>)> {
    let files =
        std::fs::read_dir(common::benchmark_maps()).unwrap().map(|file| file.unwrap().path());
    let files: Vec<_> = files.filter(|path| path.extension().unwrap() == "scen").collect();
    assert!(!files.is_empty());
    files.into_par_iter().map(|path| {
        let text = std::fs::read_to_string(&path).unwrap();
        let rows: Vec<Vec<&str>> =
            text.lines().map(|line| line.split_whitespace().collect()).collect();
        let rows: Vec<_> = rows.into_iter().filter(|row| row.len() == 9).collect();
        let map = Map::load(path.with_file_name(rows[0][1].rsplit('/').next().unwrap())).unwrap();
        let read = |row: &Vec<&str>| {
            let [from, to] =
                [4, 6].map(|at| Cell::new(row[at].parse().unwrap(), row[at + 1].parse().unwrap()));
            (from, to, row[8].parse().ok().filter(|&length| length > 0.0 || from == to))
        };
        let rows = rows.iter().map(read).collect();
        (path, map, rows)
    })
}

fn sample(rows: &[Row]) -> impl Iterator<Item = Row> {
    (0..rows.len().min(200)).map(|n| rows[n * rows.len() / rows.len().min(200)])
}

fn agrees(ours: Option<f32>, published: Option<f32>) -> bool {
    match (ours, published) {
        (Some(ours), Some(length)) => (ours - length).abs() <= (1e-5 * length).max(0.0051),
        _ => ours == published,
    }
}

#[test]
#[ignore = "needs THRONG_MAPS"]
fn octile_fields_give_the_published_lengths() {
    let options = FieldOptions { metric: Metric::Octile, ..FieldOptions::default() };
    scenarios().for_each(|(path, map, rows)| {
        for (from, to, length) in sample(&rows) {
            let ours = FlowField::build(&map, &[to.into()], &options).unwrap().cost(from);
            assert!(agrees(ours, length), "{path:?}, {from} to {to}: {ours:?}, not {length:?}");
        }
    });
}

#[test]
#[ignore = "needs THRONG_MAPS"]
fn a_hundred_thousand_units_leave_berlin_by_one_exit() {
    let scene = format!(
        "[map]\nfile = {:?}\n[[crowd]]\ncount = 100000\ngoal = [480, 480, 544, 544]\non_arrival = 'leave'",
        common::benchmark_maps().join("Berlin_0_1024.map")
    );
    let mut run = Run::scene(&scene, 0);
    run.for_seconds(30.0);
    // The checker takes three times as long as the ticks, so from here on it sees one in fifty.
    let mut simulation = run.simulation;
    while simulation.walking() > 0 {
        assert!(simulation.ticks() < 80_000, "{} still walk", simulation.walking());
        (0..49).for_each(|_| simulation.step());
        let mut checker = Checker::new(&simulation);
        checker.time_to_part = 0.0;
        simulation.step();
        checker.check(&simulation);
    }
    assert!(simulation.is_empty());
}
