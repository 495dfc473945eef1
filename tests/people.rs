//! Default units behave as measured people do, in the scenes and by the criteria of `throng validate`.

#[allow(dead_code, reason = "the titles and published figures are for the report")]
#[path = "../src/bin/throng/commands/validate/cases.rs"]
mod cases;
mod common;

use common::checker::Checker;
use common::turning::turned;
use throng::Scene;

/// Runs a case in some of its eight mirrorings and rotations, each with a seed of its own.
fn agrees(name: &str, ways: impl IntoIterator<Item = u64>) {
    let case = cases::CASES.into_iter().find(|case| case.name == name).unwrap();
    let mut misses = Vec::new();
    for way in ways {
        let mut scene = Scene::parse(&turned(Scene::built_in(name).unwrap().text(), way)).unwrap();
        scene.seed = way;
        let mut study = scene.study().unwrap();
        let mut checker = Checker::new(study.simulation());
        while !case.is_over(&study) {
            study.step();
            checker.check(study.simulation());
        }
        let findings = (case.judge)(&study);
        assert!(!findings.is_empty());
        misses.extend(findings.into_iter().filter(|found| !found.agrees()).map(|miss| (way, miss)));
    }
    assert!(misses.is_empty(), "{misses:#?}");
}

#[test]
fn every_validation_scene_has_a_case() {
    assert!(Scene::validation_names().eq(cases::CASES.map(|case| case.name)));
}

#[test]
fn doors_pass_as_many_as_real_ones() {
    agrees("door-widths", [0, 7]);
}

#[test]
fn one_person_keeps_their_speed_along_a_corridor() {
    agrees("rimea-1", 0..8);
}

#[test]
fn speed_falls_with_density_as_weidmann_found() {
    agrees("rimea-4", [0, 5]);
}

#[test]
fn twenty_people_get_round_a_turn() {
    agrees("rimea-6", 0..8);
}

#[test]
fn half_the_doors_take_about_twice_as_long() {
    agrees("rimea-9", [0, 6]);
}

#[test]
fn most_take_the_near_exit_and_some_divert() {
    agrees("rimea-11", [0, 5]);
}

#[test]
fn only_the_first_of_two_bottlenecks_jams() {
    agrees("rimea-12", [0, 3, 5, 6]);
}

#[test]
fn a_corner_takes_longer_than_its_inner_wall_and_less_than_its_outer() {
    agrees("rimea-15", [0, 7]);
}
