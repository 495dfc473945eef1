//! Crowds that come to rest.

use std::f32::consts::PI;

use throng::*;

use crate::common::run::{Run, crowd, floor};

/// `tightest` is how far 5,000 units would reach from the `goal` in the tightest packing.
fn five_thousand_gather(scene: &str, goal: Vec2, tightest: f32, seed: u64) {
    let mut run = Run::turned(scene, seed);
    run.until_arrived(400.0);
    assert_eq!(run.arrivals.len(), 5000);
    let reach =
        run.arrivals.iter().map(|(_, unit)| unit.position.distance(goal)).fold(0.0, f32::max);
    assert!(reach < 1.5 * tightest, "one stopped {reach} m away, against {tightest} m");
    run.for_seconds(10.0);
    assert!(run.units().all(|unit| unit.position.distance(goal) < 1.5 * tightest));
    assert!(run.units().all(|unit| unit.velocity == Vec2::ZERO));
}

#[test]
fn five_thousand_units_pack_round_a_point_in_the_open() {
    let scene = floor([110.0, 80.0], 1.0, &[])
        + &crowd(5000, [0.0, 0.0, 50.0, 80.0], &[80.0, 40.0], "stop");
    for seed in [0, 5] {
        five_thousand_gather(
            &scene,
            Vec2::new(80.0, 40.0),
            0.2 * (5000.0 * 12_f32.sqrt() / PI).sqrt(),
            seed,
        );
    }
}

#[test]
fn five_thousand_units_pack_into_the_end_of_a_corridor() {
    let scene = floor([220.0, 12.0], 1.0, &[])
        + &crowd(5000, [0.0, 0.0, 200.0, 12.0], &[219.5, 6.0], "stop");
    for seed in [3, 4] {
        five_thousand_gather(
            &scene,
            Vec2::new(219.5, 6.0),
            5000.0 * 0.04 * 12_f32.sqrt() / 12.0,
            seed,
        );
    }
}

#[test]
fn units_that_step_farther_than_their_size_gather_too() {
    for speed in [6, 20, 60] {
        let scene = floor([60.0, 60.0], 1.0, &[])
            + &crowd(100, [0.0, 0.0, 60.0, 60.0], &[30.0, 30.0], "stop")
            + &format!("speed = {speed}");
        Run::scene(&scene, 0).until_arrived(30.0);
    }
}

#[test]
fn a_hundred_units_on_one_point_spread_out_repeatably() {
    let mut map = Map::new(20, 20).unwrap();
    map.fill(CellRect::new(Cell::new(10, 10), Cell::new(14, 14)), Map::WALL);
    // Against a wall, the heap has to shove a file of its units along it.
    for (point, seconds) in [(Vec2::splat(5.0), 6.0), (Vec2::splat(10.0), 25.0), (Vec2::ZERO, 45.0)]
    {
        let [first, second] = [(); 2].map(|()| {
            let mut simulation = Simulation::new(map.clone(), Settings::default()).unwrap();
            simulation.spawn_many([(point, UnitDef::default()); 100]).unwrap();
            let mut run = Run::new(simulation);
            run.checker.time_to_part = seconds;
            run.for_seconds(seconds + 2.0);
            run.simulation.state_hash()
        });
        assert_eq!(first, second);
    }
}
