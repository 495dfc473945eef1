//! What a query allocates. This is alone in its program, because it counts every allocation.

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use throng::*;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[test]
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
