//! Sources, sequences of goals, events, lines and areas.

use std::collections::HashMap;

use throng::{Ending, Goal, Rect, UnitState, Vec2};

use super::common::checker::deepest_overlap;
use super::common::on_threads;
use super::{play, start, units};

#[test]
fn a_source_keeps_its_rate_and_numbers_follow_the_crowds() {
    let mut study = start(
        "map.size = [8, 4]
         crowd = [
           { count = 30, start = 2, rate = 2, area = [0, 0, 1, 4], goal = [7, 0, 8, 4], on_arrival = 'leave' },
           { count = 3, area = [5, 0, 6, 4], goal = [7, 0, 8, 4], on_arrival = 'leave' }]",
    );
    let mut seen = HashMap::new();
    let ending = play(&mut study, |study| {
        for unit in study.simulation().units() {
            let number = study.number_of(unit.id).unwrap();
            assert_eq!(seen.entry(number).or_insert((unit.id, study.seconds())).0, unit.id);
            assert_eq!(unit.user_data, u64::from(number >= 30));
        }
    });
    assert_eq!((ending, study.arrived(), seen.len()), (Ending::Finished, 33, 33));
    assert!((0..30).all(|number| seen[&number].1 == 2.0 + f64::from(number) / 2.0));
}

#[test]
fn sources_that_share_a_spot_wait_for_room() {
    let source =
        "count = 40, rate = 1000, area = [1, 1, 2, 2], goal = [7, 0, 8, 4], on_arrival = 'leave'";
    let mut study = start(&format!(
        "map.size = [8, 4]\ncrowd = [{{ {source} }}, {{ {source}, radius = {{ min = 0.1, max = 0.4 }} }}]"
    ));
    let mut known = Vec::new();
    play(&mut study, |study| {
        let units = units(study);
        for new in units.iter().filter(|unit| !known.contains(&unit.id)) {
            let mut others = units.iter().filter(|other| other.id != new.id);
            assert!(others.all(|other| deepest_overlap(&[*new, *other]) == 0.0));
        }
        known = units.iter().map(|unit| unit.id).collect();
    });
    assert_eq!(study.arrived(), 80);
}

#[test]
fn a_source_that_stays_full_ends_the_study() {
    let mut study = start("map.size = [5, 5]\ncrowd = [{ count = 9, rate = 5, area = [2, 2] }]");
    assert_eq!((play(&mut study, |_| {}), study.to_come()), (Ending::SourceBlocked, 8));
}

#[test]
fn units_visit_their_goals_in_turn_and_arrive_once() {
    for navigation in ["field", "path"] {
        let mut study = start(&format!(
            "map.size = [20, 20]
             places = {{ a = [16, 0, 20, 4], b = [0, 16, 4, 20] }}
             [[crowd]]
             count = 30
             area = [0, 0, 6, 6]
             via = ['a', 'b', 'a']
             goal = [10, 15]
             navigation = '{navigation}'"
        ));
        let places = [('a', Rect::new(15.7, 0., 20., 4.3)), ('b', Rect::new(0., 15.7, 4.3, 20.))];
        let mut visits = vec![Vec::new(); 30];
        play(&mut study, |study| {
            for (unit, visits) in units(study).iter().zip(&mut visits) {
                visits.extend(places.iter().filter(|p| p.1.contains(unit.position)).map(|p| p.0));
                visits.dedup();
            }
        });
        assert!(visits.iter().all(|visits| visits == &['a', 'b', 'a']), "{visits:?}");
        assert_eq!((study.arrived(), study.time_to_empty()), (30, Some(study.seconds())));
    }
}

const TWO_DOORS: &str = "
    map = { extent = [12, 12], cell_size = 0.5, walls = [[6, 0, 6.5, 12]] }
    doors = { near = [6, 1, 6.5, 2], far = [6, 10, 6.5, 11] }
    lines = { near = [6.25, 1, 6.25, 2], far = [6.25, 10, 6.25, 11] }
    crowd = [{ count = 40, area = [0, 0, 5, 4], goal = [11, 0, 12, 3], on_arrival = 'leave' }]
";

#[test]
fn a_door_that_closes_sends_the_rest_another_way() {
    let mut study = start(&format!("{TWO_DOORS}event = [{{ at = 6, close = 'near' }}]"));
    play(&mut study, |_| {});
    let [near, far] = ["near", "far"].map(|name| study.line(name).unwrap());
    assert!(near.count() > 3 && near.times().all(|time| time <= 6.05));
    assert!(far.count() > 20 && study.arrived() == 40);
}

#[test]
fn a_study_waits_for_a_door_to_open() {
    let events =
        "[{ at = 90, open = 'far' }, { at = 0, close = 'near' }, { at = 0, close = 'far' }]";
    let mut study = start(&format!("{TWO_DOORS}event = {events}"));
    assert_eq!((play(&mut study, |_| {}), study.arrived()), (Ending::Finished, 40));
    assert!(study.line("far").unwrap().times().all(|time| time > 90.0));
    assert_eq!(study.line("near").unwrap().count(), 0);
}

#[test]
fn an_event_orders_one_crowd_and_those_of_it_still_to_come() {
    let mut study = start(
        "map.size = [20, 6]
         crowd = [{ name = 'a', count = 10, rate = 0.5, area = [9, 0, 11, 3], goal = [2, 1] },
                  { count = 2, area = [9, 5, 11, 6], hold = true }]
         event = [{ at = 12, crowd = 'a', goal = [19, 0, 20, 6], on_arrival = 'leave' },
                  { at = 13, crowd = 1, stop = true }]",
    );
    play(&mut study, |study| {
        let state = if study.seconds() <= 13.0 { UnitState::Holding } else { UnitState::Idle };
        assert!(study.simulation().units().all(|unit| unit.user_data == 0 || unit.state == state));
    });
    assert_eq!((study.arrived(), study.simulation().len()), (10, 2));
}

#[test]
fn the_callers_order_replaces_a_sequence() {
    let mut study = start(
        "map.size = [20, 4]\ncrowd = [{ count = 1, area = [1, 2], via = [[18, 2]], goal = [1, 2] }]",
    );
    study.send(&[units(&study)[0].id], Goal::stop_at(Vec2::new(5.0, 2.0))).unwrap();
    play(&mut study, |_| {});
    assert!(study.arrived() == 1 && units(&study)[0].position.distance([5.0, 2.0].into()) < 0.3);
}

#[test]
fn lines_and_areas_measure_what_is_known() {
    let mut study = start(
        "map.size = [30, 9]
         areas.stretch = [10, 0, 20, 2]
         [lines]
         across = [15, 0, 15, 9]
         backwards = [15, 2, 15, 0]
         aside = [15, 3, 15, 6]
         last = [28.99, 0, 28.99, 2]
         [[crowd]]
         count = 20
         rate = 0.5
         speed = 1
         area = [1, 1]
         goal = [29, 0, 30, 2]
         on_arrival = 'leave'
         [[crowd]]
         count = 1
         area = [20, 8]
         via = [[5, 8]]
         goal = [20, 8]",
    );
    play(&mut study, |_| {});
    let counts: Vec<_> = study.lines().map(|line| (line.count(), line.forward())).collect();
    assert_eq!(counts, [(21, 20), (20, 0), (0, 0), (20, 20)]);
    let line = study.line("backwards").unwrap();
    assert!(
        [line.flow(), line.steady_flow()].iter().all(|flow| (flow.unwrap() - 0.5).abs() < 0.01)
    );
    // One unit to each 2 m of a strip 2 m wide.
    let reading = study.area("stretch").unwrap().during(25..45);
    assert!((reading.density - 0.25).abs() < 0.01 && (reading.speed.unwrap() - 1.0).abs() < 0.02);
    assert!(reading.velocity.distance(Vec2::X) < 0.02);
}

#[test]
fn a_copy_of_a_study_goes_on_as_the_first_does_on_any_threads() {
    let mut study = start(include_str!("../../scenes/station.toml"));
    (0..800).for_each(|_| study.step());
    let [one, four] = [1, 4].map(|threads| {
        let mut study = study.clone();
        on_threads(threads, || (0..300).for_each(|_| study.step()));
        (
            study.simulation().state_hash(),
            study.lines().map(|line| line.count()).collect::<Vec<_>>(),
        )
    });
    assert_eq!(one, four);
}
