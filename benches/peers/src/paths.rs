//! Single routes, against `pathfinding::astar` and `hierarchical_pathfinding`.

use std::path::Path;

use throng::{AStar, Map, Method, PathOptions, Pathfinder, Query};

use crate::grid::{Grid, STRAIGHT};
use crate::{REFERENCE_MAPS, geometric_mean, hierarchical, load_map, on_threads, or_exit, timed};

const QUERIES: usize = 200;

/// The mean microseconds of a query. Each must give the published length.
fn mean_time(queries: &[Query], mut length_of: impl FnMut(&Query) -> Option<f32>) -> f64 {
    let (time, lengths) = timed(|| queries.iter().map(&mut length_of).collect::<Vec<_>>());
    for (query, length) in queries.iter().zip(lengths) {
        let error = (length.unwrap_or(0.0) - query.length.unwrap_or(0.0)).abs();
        assert!(error <= 0.0051 + 1e-4 * length.unwrap_or(0.0), "{query:?} gave {length:?}");
    }
    time.as_secs_f64() * 1e6 / queries.len() as f64
}

/// Microseconds for `pathfinding`, plain A*, and `auto` from cold and prepared; then the
/// preparation's milliseconds and bytes a cell.
fn race(map: &Map, [warm_up, queries]: &[Vec<Query>; 2]) -> [f64; 6] {
    let time = |pathfinder: &mut Pathfinder, queries: &[Query]| {
        mean_time(queries, |query| {
            Some(pathfinder.find(map, query.from, query.to).expect("on the map")?.cost)
        })
    };
    let ours = |pathfinder: &mut Pathfinder| {
        [warm_up, queries].map(|queries| time(pathfinder, queries))[1]
    };
    let grid = Grid::new(map);
    let theirs = |query: &Query| {
        let (start, goal) = (grid.number(query.from), grid.number(query.to));
        let estimate = |&cell: &u32| grid.octile_distance(cell, query.to);
        let found = pathfinding::prelude::astar(
            &start,
            |&cell| grid.neighbours(cell),
            estimate,
            |&cell| cell == goal,
        );
        Some(found?.1 as f32 / STRAIGHT as f32)
    };
    let theirs = [warm_up, queries].map(|queries| mean_time(queries, theirs))[1];
    let cold = time(&mut Pathfinder::default(), queries);
    let plain = ours(&mut Pathfinder::new(PathOptions {
        method: Method::AStar(AStar::default()),
        ..<_>::default()
    }));

    let (mut prepared, fresh) =
        (Pathfinder::default(), Map::from_costs(map.width(), map.height(), map.costs().into()));
    let fresh = fresh.expect("the same size");
    let preparing = timed(|| Pathfinder::default().prepare(&fresh)).0.as_secs_f64() * 1e3;
    prepared.prepare(map).expect("the default options");
    let bytes = prepared.prepared_memory() as f64 / map.costs().len() as f64;
    [theirs, plain, cold, ours(&mut prepared), preparing, bytes]
}

pub fn against_peers(folder: &Path) {
    println!("Mean microseconds over {QUERIES} evenly spaced queries, one thread");
    let titles = ["pathfinding", "astar", "auto, cold", "auto", "prepare ms", "bytes a cell"];
    println!("{:<18}{}", "map", titles.map(|title| format!("{title:>14}")).concat());
    let row = |name: &str, figures: [f64; 6]| {
        println!("{name:<18}{}", figures.map(|figure| format!("{figure:>14.0}")).concat());
        figures
    };
    let inputs = REFERENCE_MAPS.map(|name| {
        let map = load_map(folder, name);
        let all = or_exit(Query::load_all(folder.join(format!("{name}.map.scen")), &map));
        // Other queries come first, so that neither side is timed on asking the system for memory.
        (
            name,
            map,
            [1, 0].map(|next| (0..QUERIES).map(|n| all[n * all.len() / QUERIES + next]).collect()),
        )
    });
    let rows = inputs
        .each_ref()
        .map(|(name, map, queries)| row(name, on_threads(1, || race(map, queries))));
    let means = std::array::from_fn(|column| geometric_mean(rows.map(|row| row[column])));
    let [theirs, plain, cold, prepared, ..] = row("geometric mean", means);
    let [plain, cold, prepared] = [plain, cold, prepared].map(|ours| theirs / ours);
    println!("astar is {plain:.1}× pathfinding; auto is {prepared:.0}×, and {cold:.0}× from cold.");

    println!("\nThe same, and how much longer the routes are than the shortest");
    println!("{:<18}{:>26}{:>18}", "map", "hierarchical_pathfinding", "sectors");
    let ratios = inputs.each_ref().map(|(name, map, queries)| {
        let [theirs, ours] = on_threads(1, || hierarchical::race(map, queries));
        println!(
            "{name:<18}{:>18.0}{:>+7.1}%{:>10.0}{:>+7.1}%",
            theirs[0], theirs[1], ours[0], ours[1]
        );
        theirs[0] / ours[0]
    });
    println!("sectors are {:.0}× hierarchical_pathfinding.", geometric_mean(ratios));
}
