//! Searching for single routes, and preparing for that.

use criterion::{Criterion, criterion_group, criterion_main};
use throng::{AStar, Cell, Method, Metric, PathOptions, Pathfinder, Scene};

fn paths(criterion: &mut Criterion) {
    let auto = PathOptions::default();
    let kinds = [
        ("astar", PathOptions { method: Method::AStar(AStar::default()), ..auto }),
        ("auto", auto),
        ("sectors", PathOptions { method: Method::Sectors, ..auto }),
        ("smoothed", PathOptions { metric: Metric::AnyAngle, ..auto }),
    ];
    let mut group = criterion.benchmark_group("path");
    group.sample_size(10);
    for (kind, side) in [("city", 128), ("city", 1024), ("maze", 1024)] {
        let text = format!("[map]\ngenerate = '{kind}'\nsize = [{side}, {side}]");
        let map = Scene::parse(&text).unwrap().map().clone();
        let open: Vec<Cell> = map.bounds().cells().filter(|&cell| map.is_open(cell)).collect();
        for (name, options) in kinds {
            let mut finder = Pathfinder::new(options);
            finder.prepare(&map).unwrap();
            let mut cells = (0..).map(|n: usize| open[n.wrapping_mul(2_654_435_761) % open.len()]);
            group.bench_function(format!("{kind}{side}/{name}"), |bencher| {
                bencher.iter(|| finder.find(&map, cells.next().unwrap(), cells.next().unwrap()));
            });
        }
        group.bench_function(format!("{kind}{side}/prepare"), |bencher| {
            bencher.iter(|| Pathfinder::default().prepare(&map));
        });
    }
}

criterion_group!(benches, paths);
criterion_main!(benches);
