//! What a query and a tick allocate. One test runs both, because it counts every allocation.

use std::alloc::System;
use std::assert_matches;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use throng::*;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[test]
fn nothing_is_allocated_without_need() {
    a_query_allocates_only_its_route();
    for threads in [1, 2] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(a_steady_tick_allocates_nothing);
    }
}

/// A tick is steady once no field or route is being worked out.
fn a_steady_tick_allocates_nothing() {
    let scene = "congestion = false\nmap.size = [128, 128]\n[[crowd]]\ncount = 6000\ngoal = [64, 64]\n[[crowd]]\ncount = 200\nradius = 0.45\nspeed = 0.2\ngoal = [0, 0]";
    let mut simulation = Scene::parse(scene).unwrap().simulation().unwrap();
    let id = simulation.units().next().unwrap().id;
    // Of so many ticks, how many allocate and how many make a list grow.
    let mut count = |ticks: usize| {
        (0..ticks).fold([0, 0], |[allocate, grow], _| {
            let region = Region::new(ALLOCATOR);
            simulation.step();
            assert!(
                simulation.unit(id).is_some()
                    && simulation.units_in_circle(Vec2::splat(64.0), 5.0).count() > 0
            );
            let change = region.change();
            [allocate + change.allocations.min(1), grow + change.reallocations.min(1)]
        })
    };
    count(400);
    assert_eq!(count(400)[0], 0);
    // The lists of contacts grow while the crowd gathers, and after that only as stragglers join it.
    count(1200);
    assert_matches!(count(400), [0, 0..5]);
}

fn a_query_allocates_only_its_route() {
    for name in ["city", "maze"] {
        let map = Scene::built_in(name).unwrap().map().clone();
        let open: Vec<Cell> =
            map.bounds().cells().filter(|&cell| map.is_open(cell)).step_by(331).collect();
        for (method, metric) in
            [(Method::Auto, Metric::AnyAngle), (Method::AStar(AStar::default()), Metric::Octile)]
        {
            let mut finder =
                Pathfinder::new(PathOptions { method, metric, ..PathOptions::default() });
            finder.prepare(&map).unwrap();
            let mut routes = || {
                open.iter().filter_map(|&from| finder.find(&map, from, open[0]).unwrap()).count()
            };
            routes();
            let region = Region::new(ALLOCATOR);
            let (routes, change) = (routes(), region.change());
            assert!(routes > 10);
            assert_eq!(change.allocations + change.reallocations, routes, "{name}, {method:?}");
        }
    }
}
