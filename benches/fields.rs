//! Building and repairing flow fields of every kind.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use throng::{Cell, CellRect, FieldOptions, FlowField, Map, Metric, Scene};

/// Generated maps, each with an open cell near its middle.
fn maps() -> impl Iterator<Item = (String, Map, Cell)> {
    [("city", 128), ("city", 1024), ("maze", 1024)].into_iter().map(|(kind, side)| {
        let text = format!("[map]\ngenerate = '{kind}'\nsize = [{side}, {side}]");
        let map = Scene::parse(&text).unwrap().map().clone();
        let goal =
            (0..).map(|n| Cell::new(side / 2 + n, side / 2 + n)).find(|&cell| map.is_open(cell));
        (format!("{kind}{side}"), map, goal.unwrap())
    })
}

fn build(criterion: &mut Criterion) {
    let plain = FieldOptions::default();
    let by_metric = Metric::ALL.map(|metric| (metric.name(), FieldOptions { metric, ..plain }));
    let others = [
        ("wide", FieldOptions { radius: 1.2, ..plain }),
        ("flee", FieldOptions { flee: true, ..plain }),
    ];
    let mut group = criterion.benchmark_group("field");
    for (name, map, goal) in maps() {
        group.sample_size(10).throughput(Throughput::Elements(map.costs().len() as u64));
        let goals = [CellRect::new(goal, goal.offset(2, 2)).into()];
        for (kind, options) in by_metric.iter().chain(&others) {
            group.bench_function(format!("{name}/{kind}"), |bencher| {
                bencher.iter(|| FlowField::build(&map, &goals, options).unwrap());
            });
        }
    }
}

fn repair(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("repair");
    for (name, mut map, goal) in maps() {
        let mut field = FlowField::build(&map, &[goal.into()], &FieldOptions::default()).unwrap();
        let places: Vec<Cell> =
            map.bounds().cells().filter(|&cell| field.cost(cell) > Some(9.0)).collect();
        let mut places = places.iter().cycle().step_by(7919);
        group.sample_size(10).bench_function(format!("{name}/wall_and_restore"), |bencher| {
            bencher.iter(|| {
                let cell = *places.next().unwrap();
                for cost in [Map::WALL, map.cost(cell)] {
                    map.fill(cell, cost);
                    field.repair(&map, cell).unwrap();
                }
            });
        });
    }
}

criterion_group!(benches, build, repair);
criterion_main!(benches);
