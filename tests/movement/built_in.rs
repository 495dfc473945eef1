//! The built-in scenes.

use throng::*;

use crate::common::checker::Checker;
use crate::common::run::{Run, crowd, floor};

#[test]
fn routing_round_jams_delays_no_scene() {
    let corridor = floor([100.0, 4.0], 1.0, &[])
        + &crowd(480, [0.0, 0.0, 60.0, 4.0], &[99.0, 0.0, 100.0, 4.0], "leave");
    let built_in = ["door", "crossing", "maze", "station", "rimea-12"]
        .map(|name| (name, Scene::built_in(name).unwrap()));
    for (name, mut scene) in
        built_in.into_iter().chain([("corridor", Scene::parse(&corridor).unwrap())])
    {
        let [with, without] = [true, false].map(|avoids| {
            scene.settings.avoids_congestion = avoids;
            let mut study = scene.study().unwrap();
            while study.ending().is_none() {
                study.step();
            }
            study.time_to_empty().unwrap()
        });
        println!("{name}: {with} s with, {without} s without");
        assert!(with <= 1.03 * without);
    }
}

#[test]
fn every_built_in_scene_keeps_the_rules_and_brings_everyone_home() {
    // The two largest take hours, and have tests of their own.
    for name in Scene::built_in_names().filter(|&name| !["continent", "million"].contains(&name)) {
        let mut run = Run::new(Scene::built_in(name).unwrap().simulation().unwrap());
        let units = run.simulation.len();
        run.until_arrived(900.0);
        assert_eq!(run.arrivals.len(), units, "{name}");
    }
}

#[test]
fn the_million_set_out_within_the_rules() {
    let mut simulation = Scene::built_in("million").unwrap().simulation().unwrap();
    (0..7).for_each(|_| simulation.step());
    let mut checker = Checker::default();
    checker.check(&simulation);
    simulation.step();
    checker.check(&simulation);
    assert!(simulation.units().filter(|unit| unit.velocity != Vec2::ZERO).count() > 990_000);
}
