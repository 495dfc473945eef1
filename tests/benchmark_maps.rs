//! Real maps and their published optimal lengths. `THRONG_MAPS` names the folder that holds them.

mod common;

use std::path::PathBuf;

use common::checker::Checker;
use common::run::Run;
use rayon::prelude::*;
use throng::*;

/// Each `.scen` file's map and queries.
fn scenarios() -> impl ParallelIterator<Item = (PathBuf, Map, Vec<Query>)> {
    let files =
        std::fs::read_dir(common::benchmark_maps()).unwrap().map(|file| file.unwrap().path());
    let files: Vec<_> = files.filter(|path| path.extension().unwrap() == "scen").collect();
    assert!(!files.is_empty());
    files.into_par_iter().map(|path| {
        let text = std::fs::read_to_string(&path).unwrap();
        let name = text.split(['/', ' ', '\t']).find(|word| word.ends_with(".map")).unwrap();
        let map = Map::load(path.with_file_name(name)).unwrap();
        let queries = Query::load_all(&path, &map).unwrap();
        assert_eq!(queries.len(), text.matches(name).count());
        (path, map, queries)
    })
}

fn sample(queries: &[Query]) -> Vec<Query> {
    let count = queries.len().min(200);
    (0..count).map(|n| queries[n * queries.len() / count]).collect()
}

fn lengths(map: &Map, method: Method, queries: &[Query]) -> Vec<Option<f32>> {
    let ends: Vec<_> = queries.iter().map(|query| (query.from, query.to)).collect();
    let routes = Pathfinder::new(PathOptions { method, ..PathOptions::default() })
        .find_all(map, &ends)
        .unwrap();
    routes.into_iter().map(|route| Some(route?.cost)).collect()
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
        for Query { from, to, length, .. } in sample(&rows) {
            let ours = FlowField::build(&map, &[to.into()], &options).unwrap().cost(from);
            assert!(agrees(ours, length), "{path:?}, {from} to {to}: {ours:?}, not {length:?}");
        }
    });
}

#[test]
#[ignore = "needs THRONG_MAPS"]
fn auto_gives_every_published_length_and_astar_a_sample() {
    scenarios().for_each(|(path, map, rows)| {
        for (method, rows) in
            [(Method::AStar(AStar::default()), sample(&rows)), (Method::Auto, rows)]
        {
            for (row, ours) in rows.iter().zip(lengths(&map, method, &rows)) {
                assert!(agrees(ours, row.length), "{path:?}, {method:?}, {row:?}: {ours:?}");
            }
        }
    });
}

#[test]
#[ignore = "needs THRONG_MAPS"]
fn routes_over_sectors_are_barely_longer_than_the_published_ones() {
    scenarios().for_each(|(path, map, rows)| {
        let (mut sum, mut worst) = (0.0, 0.0_f32);
        for (row, ours) in rows.iter().zip(lengths(&map, Method::Sectors, &rows)) {
            assert_eq!(ours.is_some(), row.length.is_some(), "{path:?}, {row:?}");
            let Some((ours, length)) = ours.zip(row.length).filter(|&(_, length)| length > 0.0)
            else {
                continue;
            };
            sum += ours / length - 1.0;
            worst = worst.max(if length > 100.0 { ours / length - 1.0 } else { 0.0 });
        }
        let mean = sum / rows.len() as f32;
        println!(
            "{:?}: {:.2}% longer on average, {:.1}% at worst",
            path.file_name().unwrap(),
            100.0 * mean,
            100.0 * worst
        );
        assert!(mean <= 0.015 && worst <= 0.08);
    });
}

/// `THRONG_UNITS=100000` gives the full crowd, which takes minutes.
#[test]
#[ignore = "needs THRONG_MAPS"]
fn a_crowd_leaves_berlin_by_one_exit() {
    let count = std::env::var("THRONG_UNITS").unwrap_or("15000".into());
    let scene = format!(
        "[map]\nfile = {:?}\n[[crowd]]\ncount = {count}\ngoal = [480, 480, 544, 544]\non_arrival = 'leave'",
        common::benchmark_maps().join("Berlin_0_1024.map")
    );
    let mut run = Run::scene(&scene, 0);
    run.for_seconds(30.0);
    // The checker takes as long as the ticks, so from here on it sees one in fifty.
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
