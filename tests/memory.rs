//! What a unit costs in memory. This is alone in its program, because it counts every allocation.

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use throng::Scene;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// The bytes that a simulation holds after two crowds have walked against each other for a while.
fn bytes_held(units: usize) -> usize {
    let crowd = |x: u32| {
        format!("[[crowd]]\ncount = {}\nradius = 0.25\ngoal = [{x}, 0, {x}, 316]\n", units / 2)
    };
    let scene =
        Scene::parse(&format!("[map]\nsize = [316, 316]\n{}{}", crowd(0), crowd(316))).unwrap();
    let in_use = || ALLOCATOR.stats().bytes_allocated - ALLOCATOR.stats().bytes_deallocated;
    let before = in_use();
    let mut simulation = scene.simulation().unwrap();
    (0..100).for_each(|_| simulation.step());
    in_use() - before
}

#[test]
fn a_unit_takes_at_most_128_bytes() {
    // Both runs hold the same map and fields, so the difference is the units'.
    let per_unit = (bytes_held(110_000) - bytes_held(10_000)) / 100_000;
    println!("{per_unit} bytes a unit");
    assert!((50..=128).contains(&per_unit), "{per_unit} bytes a unit");
}
