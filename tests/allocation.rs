//! What a query and a tick allocate. One test runs both, because it counts every allocation.

use std::alloc::System;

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
    let mut ticks_that_allocate = |ticks: usize| {
        let allocates = |_: &usize| {
            let region = Region::new(ALLOCATOR);
            simulation.step();
            assert!(
                simulation.unit(id).is_some()
                    && simulation.units_in_circle(Vec2::splat(64.0), 5.0).count() > 0
            );
            region.change().allocations + region.change().reallocations > 0
        };
        (0..ticks).filter(allocates).count()
    };
    ticks_that_allocate(400);
    assert_eq!(ticks_that_allocate(400), 0);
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
