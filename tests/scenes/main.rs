//! Scene files: their floor plans, their crowds, and how a study plays them.

#[path = "../common/mod.rs"]
mod common;
mod floors;
mod studies;

use common::checker::{Checker, deepest_overlap};
use throng::{Ending, Scene, Study, Unit, UnitDef};

fn start(text: &str) -> Study {
    Scene::parse(text).and_then(|scene| scene.study()).unwrap_or_else(|error| panic!("{error}"))
}

fn refusal(text: &str) -> String {
    Scene::parse(text).and_then(|scene| scene.study()).map(drop).expect_err(text).to_string()
}

fn units(study: &Study) -> Vec<Unit> {
    let mut units: Vec<Unit> = study.simulation().units().collect();
    units.sort_by_key(|unit| study.number_of(unit.id));
    units
}

/// Plays a study to its end under the checker, and shows `watch` every tick.
fn play(study: &mut Study, mut watch: impl FnMut(&Study)) -> Ending {
    let mut checker = Checker::new(study.simulation());
    loop {
        watch(study);
        if let Some(ending) = study.ending() {
            return ending;
        }
        assert!(study.seconds() < 600.0, "it has not ended");
        let events = study.events_fired();
        study.step();
        if study.events_fired() > events {
            // A door that closes may put a unit aside, which is no move.
            checker = Checker::new(study.simulation());
        }
        checker.check(study.simulation());
    }
}

#[test]
fn every_example_in_the_manual_runs_to_its_end() {
    let manual = include_str!("../../docs/scenes.md");
    let examples = manual.split("```toml").skip(1).map(|rest| rest.split("```").next().unwrap());
    assert!(examples.clone().count() >= 5);
    for example in examples.chain([include_str!("../../scenes/station.toml")]) {
        let mut study = start(example);
        assert_eq!(play(&mut study, |_| {}), Ending::Finished, "{example}");
        assert!(study.time_to_empty().is_some(), "{example}");
        assert!(study.lines().all(|line| line.count() > 0), "{example}");
    }
}

/// The parser lists the keys that it knows when it meets another.
#[test]
fn the_manual_has_every_key_of_a_scene() {
    let page = include_str!("../../docs/scenes.md");
    for table in ["", "[map]", "[[crowd]]", "[[event]]"] {
        let error = Scene::parse(&format!("{table}\nzzz = 1")).unwrap_err();
        let keys: Vec<&str> = error.cause().split('`').skip(3).step_by(2).collect();
        assert!(keys.len() > 5, "{error}");
        for key in keys {
            let forms = [format!("`{key}`"), format!("`[{key}]`"), format!("`[[{key}]]`")];
            assert!(forms.iter().any(|form| page.contains(form)), "{table} {key}");
        }
    }
}

#[test]
fn the_manual_lists_every_built_in_scene() {
    let page = include_str!("../../docs/scenes.md");
    for name in Scene::built_in_names() {
        assert!(page.contains(&format!("| `{name}` |")), "{name}");
    }
}

/// Reading it places no unit, and so is quick.
#[test]
fn the_million_is_four_crowds_with_goals() {
    let scene = Scene::built_in("million").unwrap();
    assert_eq!(scene.crowds().filter_map(|(_, goal)| goal).count(), 4);
}

#[test]
fn a_preset_gives_what_the_crowd_does_not() {
    let scene = Scene::parse(
        "congestion = false
         map.size = [9, 9]
         crowd = [{ count = 1 },
                  { count = 1, preset = 'horde', speed = 3, acceleration = 5, priority = 2 },
                  { count = 1, time_gap = { min = 0.5, max = 1 } }]",
    )
    .unwrap();
    let horde = UnitDef { speed: 3.0, acceleration: Some(5.0), priority: 2, ..UnitDef::HORDE };
    let expected = [
        UnitDef::PEDESTRIAN,
        UnitDef { user_data: 1, ..horde },
        UnitDef { user_data: 2, time_gap: 0.75, ..UnitDef::PEDESTRIAN },
    ];
    assert_eq!(scene.crowds().map(|crowd| crowd.0).collect::<Vec<_>>(), expected);
    assert!(!scene.settings.avoids_congestion);
}

#[test]
fn spreads_have_their_range_mean_and_deviation() {
    for (spread, range, mean, sd) in [
        ("{ min = 1, max = 2 }", 1.0..=2.0, 1.5, 12_f32.sqrt().recip()),
        // A normal distribution that is cut at 3 sd keeps 0.9866 of its deviation.
        ("{ mean = 1.34, sd = 0.26 }", 0.56..=2.12, 1.34, 0.26 * 0.9866),
        // Half of one has a mean of √(2/π), and a deviation of √(1 − 2/π).
        ("{ mean = 1, sd = 1, min = 1, max = 100 }", 1.0..=7.0, 1.798, 0.603),
    ] {
        let crowd = format!("count = 20000, speed = {spread}, radius = {{ min = 0.1, max = 0.3 }}");
        let units = units(&start(&format!("map.size = [200, 200]\ncrowd = [{{ {crowd} }}]")));
        let mean_of = |of: &dyn Fn(&Unit) -> f32| units.iter().map(of).sum::<f32>() / 20_000.0;
        assert!(units.iter().all(|unit| range.contains(&unit.speed)), "{spread}");
        assert!((mean_of(&|unit| unit.speed) - mean).abs() < 0.03 * sd, "{spread}");
        assert!((mean_of(&|unit| (unit.speed - mean).powi(2)).sqrt() / sd - 1.0).abs() < 0.02);
        let covariance = mean_of(&|unit| (unit.speed - mean) * (unit.radius - 0.2));
        assert!(covariance.abs() < 0.002 * sd, "the two spreads are drawn apart");
    }
}

#[test]
fn crowds_fit_whatever_their_order() {
    for crowds in [
        ["count = 5000, radius = 0.2", "count = 30, radius = 2"],
        ["count = 3000", "count = 100, area = [0, 0, 4.3, 4.3]"],
        ["count = 400, radius = { min = 0.2, max = 2 }", "count = 1500"],
    ] {
        for [first, second] in [crowds, [crowds[1], crowds[0]]] {
            let study =
                start(&format!("map.size = [70, 70]\ncrowd = [{{ {first} }}, {{ {second} }}]"));
            let (units, map) = (units(&study), study.simulation().map());
            assert_eq!((units.len(), deepest_overlap(&units)), (study.units(), 0.0));
            assert!(units.is_sorted_by_key(|unit| unit.user_data));
            assert!(units.iter().all(|u| map.is_line_clear(
                u.position,
                u.position,
                0.999 * u.radius
            )));
        }
    }
}

#[test]
fn a_body_that_fits_at_one_point_is_placed_there() {
    for more in ["radius = 3.4", "radius = 3.5", "radius = 3.5, rate = 1"] {
        let study = start(&format!("map.size = [7, 7]\ncrowd = [{{ count = 1, {more} }}]"));
        assert!(units(&study)[0].position.distance([3.5, 3.5].into()) < 0.15);
    }
    let message = refusal("map.size = [7, 7]\ncrowd = [{ count = 2, radius = 3.4 }]");
    assert!(message.contains("holds 1\n"), "{message}");
}

#[test]
fn bad_keys_are_refused_with_place_and_cause() {
    let crowd = "[[crowd]]\ncount = 1\n";
    let cases = [
        (
            format!("{crowd}speed = {{ min = 2, max = 1 }}"),
            "4, column 9: a spread's `min` must not",
        ),
        (format!("{crowd}speed = {{ mean = 1, sigma = 1 }}"), "4, column 9: expected a number, `{"),
        (format!("{crowd}speed = {{ mean = 1, sd = 0.5 }}"), "not -0.5, which this spread reaches"),
        (format!("{crowd}speed = {{ mean = 1, sd = nan }}"), "`sd` must be 0 or more"),
        (format!("{crowd}speed = {{ min = 1, max = inf }}"), "4, column 9: the speed must be"),
        (format!("{crowd}time_gap = -1"), "4, column 12: the time gap must be"),
        (format!("{crowd}priority = 1.5"), "4, column 12: the priority must be a whole number"),
        (format!("{crowd}preset = 'orc'"), "expected `pedestrian` or `horde`"),
        (format!("{crowd}rate = 0"), "4, column 8: the rate must be above 0"),
        (format!("{crowd}start = -1"), "4, column 9: a time must be from 0"),
        (format!("{crowd}rate = 1\nradius = 6"), "no place on the map is wide enough"),
        (format!("{crowd}rate = 1\narea = [0, 0]"), "their area holds 0"),
        (
            format!("{crowd}goal = 'exit'"),
            "4, column 8: no place is named `exit`; the scene has none",
        ),
        (format!("{crowd}goal = []"), "4, column 8: expected [x, y] or"),
        (format!("{crowd}via = [1, 1]"), "not a lone number; a list of them is"),
        (format!("{crowd}via = [[1, 1]]"), "4, column 8: `via` needs a `goal`"),
        (format!("{crowd}goal = [1, 1]\nhold = true"), "5, column 8: a crowd that holds"),
        (format!("{crowd}name = 'a'\n{crowd}name = 'a'"), "7, column 8: two crowds are named `a`"),
        (format!("{crowd}[[event]]\nat = 1\ncrowd = 1\nstop = true"), "there is no crowd 1"),
        (format!("{crowd}[[event]]\nat = 1\ngoal = [99, 1]"), "6, column 8: [99, 1] is not on the"),
        ("[[event]]\nat = 1".into(), "3, column 6: an event needs exactly one of"),
        ("doors.a = [1, 1, 2, 2]\nevent = [{ at = 1, close = 'b' }]".into(), "the scene has `a`"),
        ("lines.a = [1, 1, 1, 1]".into(), "2, column 11: a line's two ends must differ"),
        ("areas.a = [1, 1, 1, 2]".into(), "2, column 11: a measuring area needs a width"),
        ("map.patches = [[1, 1, 2, 2, 0.5]]".into(), "expected a whole number"),
        ("map.walls = [[1, 1, 1, 5]]".into(), "2, column 14: this shape has no area"),
        ("map.walls = [[[1, 1], [1, 5]]]".into(), "a polygon needs 3 corners"),
        ("map.walls = [[1, 1, 2, 11]]".into(), "2, column 14: [2, 11] is not on the map"),
    ];
    for (text, expected) in cases {
        let message = refusal(&format!("map.size = [10, 10]\n{text}"));
        assert!(message.contains(expected), "{text}\n{message}");
    }
}
