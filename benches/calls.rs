//! What a game or a script does between ticks: spawning, orders, queries, snapshots and trajectories.

use std::hint::black_box;
use std::time::Duration;

use criterion::{BatchSize, Criterion, criterion_group, criterion_main};
use throng::*;

/// A crowd that is under way in a city, at about one unit to the square metre of street.
fn under_way(units: u32) -> Simulation {
    let side = 60 + (2 * units).isqrt();
    let scene = format!(
        "[map]\ngenerate = 'city'\nsize = [{side}, {side}]\n[[crowd]]\ncount = {units}\ngoal = [2, 2]"
    );
    let mut simulation = Scene::parse(&scene).unwrap().simulation().unwrap();
    (0..10).for_each(|_| simulation.step());
    simulation
}

fn calls(criterion: &mut Criterion) {
    for count in [1000, 1_000_000] {
        let mut group = criterion.benchmark_group(format!("calls/{count}"));
        group
            .sample_size(10)
            .warm_up_time(Duration::from_millis(200))
            .measurement_time(Duration::from_millis(500));
        let simulation = under_way(count);
        let units: Vec<Unit> = simulation.units().collect();
        let ids: Vec<UnitId> = units.iter().map(|unit| unit.id).collect();
        let mut turn = 0_usize;
        let mut any = || {
            turn += 1;
            units[turn.wrapping_mul(2_654_435_761) % units.len()]
        };

        let mut query = |name: &str, ask: &dyn Fn(Unit) -> usize| {
            group.bench_function(name, |bencher| {
                bencher.iter_batched(&mut any, ask, BatchSize::SmallInput)
            });
        };
        let count_all = |found: &mut dyn Iterator<Item = Unit>| {
            found.map(black_box).fold(0, |count, _| count + 1)
        };
        query("unit", &|unit| black_box(simulation.unit(unit.id)).iter().len());
        query("circle", &|unit| count_all(&mut simulation.units_in_circle(unit.position, 5.0)));
        query("rectangle", &|unit| {
            count_all(
                &mut simulation
                    .units_in_rect(Rect { min: unit.position, max: unit.position + 10.0 }),
            )
        });
        query("nearest_8", &|unit| simulation.nearest_units(unit.position, 8).len());
        query("ray", &|unit| simulation.cast_ray(unit.position, unit.position + 50.0).iter().len());
        query("remaining_distance", &|unit| simulation.remaining_distance(unit.id).iter().len());
        query("preview", &|unit| {
            simulation.preview(simulation.map().cell_at(unit.position), Map::WALL).cut_off().len()
        });
        query("all_units", &|_| count_all(&mut simulation.units()));

        let mut change = |name: &str, call: &dyn Fn(&mut Simulation)| {
            group.bench_function(name, |bencher| {
                bencher.iter_batched_ref(|| simulation.clone(), call, BatchSize::PerIteration)
            });
        };
        change("spawn_all", &|copy| {
            _ = copy
                .spawn_many(units.iter().map(|unit| (unit.position, UnitDef::default())))
                .unwrap()
        });
        change("remove_all", &|copy| copy.remove_many(&ids).unwrap());
        change("send_all", &|copy| copy.send_all(Goal::stop_at(Vec2::new(2.0, 50.0))).unwrap());

        let bytes = simulation.save();
        group.bench_function("clone", |bencher| bencher.iter(|| simulation.clone()));
        group.bench_function("save", |bencher| bencher.iter(|| simulation.save()));
        group.bench_function("load", |bencher| bencher.iter(|| Simulation::load(&bytes).unwrap()));
        let mut writer = TrajectoryWriter::new(std::io::sink(), 20.0).unwrap();
        group.bench_function("trajectory_frame", |bencher| {
            bencher.iter(|| writer.write_frame(&simulation, |id| id.index() as u32).unwrap())
        });
    }
}

criterion_group!(benches, calls);
criterion_main!(benches);
