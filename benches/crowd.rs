//! The tick, on the built-in scenes and on open ground at several sizes.

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use throng::Scene;

/// Ticks in one sample: enough to include sorting and a look at the traffic.
const TICKS: u64 = 20;

/// Two interleaved crowds that walk against each other at one unit to the square metre.
fn counterflow(units: u32) -> Scene {
    let (end, side) = (20 + units.isqrt(), 40 + units.isqrt());
    let crowd = |x: u32| {
        let count = units / 2;
        format!(
            "[[crowd]]\ncount = {count}\narea = [20, 20, {end}, {end}]\ngoal = [{x}, 0, {x}, {side}]\n"
        )
    };
    Scene::parse(&format!("[map]\nsize = [{side}, {side}]\n{}{}", crowd(0), crowd(side))).unwrap()
}

fn tick(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("tick");
    let built_in =
        Scene::built_in_names().map(|name| (name.to_owned(), Scene::built_in(name).unwrap()));
    let open =
        [100, 10_000, 1_000_000].map(|units| (format!("counterflow/{units}"), counterflow(units)));
    for (name, scene) in built_in.chain(open) {
        let mut under_way = None;
        let units = scene.simulation().unwrap().len() as u64;
        group.sample_size(10).throughput(Throughput::Elements(units * TICKS));
        group.bench_function(name, |bencher| {
            let under_way = under_way.get_or_insert_with(|| {
                let mut simulation = scene.simulation().unwrap();
                (0..100).for_each(|_| simulation.step());
                simulation
            });
            bencher.iter_batched_ref(
                || under_way.clone(),
                |simulation| (0..TICKS).for_each(|_| simulation.step()),
                BatchSize::PerIteration,
            );
        });
    }
}

criterion_group!(benches, tick);
criterion_main!(benches);
