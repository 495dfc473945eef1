//! Goals that move, and units that the caller handles.

use std::assert_matches;

use throng::*;

use crate::common::checker::Checker;
use crate::common::run::{Run, crowd, floor};

fn open(size: u32) -> Simulation {
    Simulation::new(Map::new(size, size).unwrap(), Settings::default()).unwrap()
}

fn spawn_at(simulation: &mut Simulation, x: f32, y: f32) -> UnitId {
    simulation.spawn(Vec2::new(x, y), &UnitDef::default()).unwrap()
}

fn position(run: &Run, id: UnitId) -> Vec2 {
    run.simulation.unit(id).unwrap().position
}

#[test]
fn a_crowd_chases_a_goal_that_moves_on_every_tick_by_a_field_at_most_ten_ticks_old() {
    let mut scene = Scene::parse("map.size = [1024, 1024]\nmap.generate = 'city'\n[[crowd]]\ncount = 300\narea = [400, 400, 600, 600]").unwrap();
    scene.seed = 1;
    let mut run = Run::new(scene.simulation().unwrap());
    run.simulation
        .fill(CellRect::new(Cell::new(380, 500), Cell::new(530, 500)), Map::OPEN)
        .unwrap();
    let ids = run.ids();
    // It goes a cell a tick, so its place tells when a field was begun.
    let place = |tick: u64| Vec2::new(380.5 + tick as f32, 500.5);
    let mut ages = Vec::new();
    for tick in 0..150 {
        run.simulation.send(&ids, Goal::stop_at(place(tick))).unwrap();
        run.step();
        let moving = run.simulation.units().filter(|unit| unit.velocity.length() > 1.0).count();
        assert!(tick < 30 || moving > 250, "tick {tick}: only {moving} walk on");
        if let Some(field) = run.simulation.field_of(ids[0]).filter(|_| tick >= 30) {
            let is_goal =
                |&then: &u64| field.cost(run.simulation.map().cell_at(place(then))) == Some(0.0);
            ages.extend((0..=tick).rev().find(is_goal).map(|then| tick - then));
        }
    }
    assert!(ages.len() > 20 && ages.iter().all(|&age| age < 10), "{ages:?}");
}

#[test]
fn nobody_arrives_where_a_goal_used_to_be() {
    for fields in [FieldMode::Whole, FieldMode::Segmented] {
        let mut simulation = Simulation::new(
            Map::new(300, 300).unwrap(),
            Settings { fields, ..Settings::default() },
        )
        .unwrap();
        let unit = spawn_at(&mut simulation, 10.0, 10.0);
        let mut run = Run::new(simulation);
        let place = |tick: u32| {
            Vec2::new(12.0 + 0.04 * tick.min(400) as f32, 10.0 + 0.04 * tick.min(400) as f32)
        };
        for tick in (0..).take(1000) {
            run.simulation.send(&[unit], Goal::leave_at(place(tick))).unwrap();
            run.step();
            if let Some((_, unit)) = run.arrivals.first() {
                assert!(unit.position.distance(place(tick)) < 0.4);
                break;
            }
        }
        assert_eq!(run.arrivals.len(), 1);
    }
}

#[test]
fn a_goal_that_moves_into_a_rock_is_reported_once_and_reached_when_it_comes_out() {
    let scene = floor([40.0, 20.0], 1.0, &[[18.0, 5.0, 30.0, 20.0]])
        + "[[crowd]]\ncount = 20\narea = [0, 0, 5, 20]";
    let (mut run, mut reports) = (Run::scene(&scene, 0), 0);
    for tick in 0..250 {
        run.simulation.send_all(Goal::stop_at(Vec2::new(10.0 + 0.1 * tick as f32, 14.0))).unwrap();
        run.step();
        reports += run
            .simulation
            .events()
            .iter()
            .filter(|event| matches!(event, Event::Unreachable(_)))
            .count();
    }
    run.until_arrived(90.0);
    assert_eq!(reports, 20);
    assert!(run.units().all(|unit| unit.state == UnitState::Arrived && unit.position.x > 30.0));
}

#[test]
fn each_unit_takes_the_nearest_of_several_goals() {
    let ends = [Vec2::new(2.0, 10.0), Vec2::new(58.0, 10.0)];
    for goal in [Goal::stop_at(ends[0]).or(ends[1]), Goal::leave_at(ends[0]).or(ends[1]).by_path()]
    {
        let mut run = Run::scene(
            &(floor([60.0, 20.0], 1.0, &[])
                + "[[crowd]]\ncount = 20\narea = [10, 0, 25, 20]\n[[crowd]]\ncount = 20\narea = [35, 0, 50, 20]"),
            0,
        );
        run.simulation.send_all(goal).unwrap();
        run.until_arrived(40.0);
        assert!(
            run.arrivals
                .iter()
                .all(|(_, unit)| unit.position.distance(ends[unit.user_data as usize]) < 2.0)
        );
    }
}

#[test]
fn followers_keep_up_with_a_leader_leave_it_in_peace_and_outlast_it() {
    let scene = floor([60.0, 30.0], 1.0, &[[30.0, 0.0, 31.0, 24.0]])
        + &crowd(1, [10.0, 5.0, 10.0, 5.0], &[50.0, 5.0], "stop")
        + "speed = 1\n[[crowd]]\ncount = 30\narea = [0, 0, 8, 10]";
    let mut run = Run::scene(&scene, 0);
    let (leader, ids) = (run.ids()[0], run.ids());
    run.simulation.follow(&ids, leader).unwrap();
    run.for_seconds(40.0);
    assert!(run.units().all(|unit| unit.position.distance(position(&run, leader)) < 10.0));
    run.until_arrived(150.0);
    run.for_seconds(5.0);
    assert_eq!(run.simulation.walking(), 0);
    assert!(run.units().all(|unit| unit.position.distance(Vec2::new(50.0, 5.0)) < 4.0));
    let last = position(&run, leader);
    run.simulation.remove(leader).unwrap();
    run.step();
    run.until_arrived(200.0);
    assert!(run.units().all(|unit| unit.position.distance(last) < 3.0));
}

#[test]
fn units_flee_as_far_as_they_are_told_or_as_far_as_they_can() {
    for (size, distance, least) in [(80.0, 20.0, 20.0), (20.0, 500.0, 10.0)] {
        let middle = size / 2.0;
        let scene = floor([size; 2], 1.0, &[])
            + &format!(
                "[[crowd]]\ncount = 40\narea = [{0}, {0}, {1}, {1}]",
                middle - 4.0,
                middle + 4.0
            );
        let mut run = Run::scene(&scene, 0);
        run.simulation.flee(&run.ids(), Vec2::splat(middle), distance).unwrap();
        run.until_arrived(60.0);
        for unit in run.units() {
            let away = unit.position.distance(Vec2::splat(middle));
            assert!((least..distance + 3.0).contains(&away), "{away}");
        }
    }
}

#[test]
fn a_flight_is_measured_by_length_and_takes_the_cheaper_ground() {
    let (threat, swamp) =
        (Vec2::new(20.5, 20.5), CellRect::new(Cell::new(0, 0), Cell::new(40, 40)));
    for has_road in [false, true] {
        let mut map = Map::new(41, 41).unwrap();
        map.fill(swamp, 9);
        map.fill(CellRect::new(Cell::new(22, 20), Cell::new(22, 40)), if has_road { 1 } else { 9 });
        let mut simulation = Simulation::new(map, Settings::default()).unwrap();
        let unit = spawn_at(&mut simulation, 22.5, 20.5);
        simulation.flee(&[unit], threat, 12.0).unwrap();
        let mut run = Run::new(simulation);
        run.until_arrived(30.0);
        let end = position(&run, unit);
        assert!((12.0..15.0).contains(&end.distance(threat)), "{end}");
        assert!(!has_road || end.y > 30.0, "{end}");
    }
}

#[test]
fn a_wall_that_is_built_just_ahead_of_a_walker_stops_it_whichever_tick_that_is() {
    for ticks in 20..50 {
        let mut run =
            Run::journeys(Map::new(12, 5).unwrap(), [(Vec2::new(0.5, 2.5), Vec2::new(11.5, 2.5))]);
        (0..ticks).for_each(|_| run.step());
        let ahead = run.simulation.map().cell_at(position(&run, run.ids()[0]) + Vec2::X * 0.21);
        run.simulation.fill(ahead, Map::WALL).unwrap();
        run.checker = crate::common::checker::Checker::new(&run.simulation);
        run.until_arrived(20.0);
    }
}

#[test]
fn a_wide_body_leaves_a_pocket_by_a_gap_that_fits_it_but_no_cells_centre() {
    let rows = "
     #####.......
     #...........
     #.S.......G.
     #...#.......
     #####.......";
    let mut run = Run::on(rows, UnitDef { radius: 0.65, ..UnitDef::default() });
    run.until_arrived(20.0);
    assert_eq!(run.arrivals.len(), 1);
}

#[test]
fn those_who_have_fled_run_on_when_the_threat_comes_nearer_however_long_its_field_takes() {
    let mut simulation = Simulation::new(Map::new(700, 700).unwrap(), Settings::default()).unwrap();
    let unit = spawn_at(&mut simulation, 648.0, 350.0);
    let mut run = Run::new(simulation);
    for x in [350.0, 356.0] {
        run.simulation.flee(&[unit], Vec2::new(x, 350.0), 300.0).unwrap();
        run.until_arrived(40.0);
        assert!(position(&run, unit).distance(Vec2::new(x, 350.0)) >= 300.0);
    }
}

#[test]
fn a_unit_that_is_sent_and_stopped_stands_at_once_whichever_tick_that_is() {
    for ticks in 20..24 {
        let mut run =
            Run::journeys(Map::new(40, 5).unwrap(), [(Vec2::new(0.5, 2.5), Vec2::new(39.5, 2.5))]);
        (0..ticks).for_each(|_| run.step());
        let (unit, at) = (run.ids()[0], position(&run, run.ids()[0]));
        run.simulation.send(&[unit], Goal::stop_at(Vec2::ZERO)).unwrap();
        run.simulation.stop(&[unit]).unwrap();
        run.step();
        assert_eq!(position(&run, unit), at);
    }
}

#[test]
fn a_long_detour_that_is_planned_at_once_does_not_count_as_being_blocked() {
    let mut run =
        Run::journeys(Map::new(20, 60).unwrap(), [(Vec2::new(0.5, 0.5), Vec2::new(19.5, 0.5))]);
    run.for_seconds(1.0);
    run.simulation.fill(CellRect::new(Cell::new(10, 0), Cell::new(10, 57)), Map::WALL).unwrap();
    run.simulation.finish_planning();
    run.until_arrived(95.0);
    assert!(run.blocked.is_empty());
}

#[test]
fn a_stopped_unit_stands_and_one_that_is_put_elsewhere_keeps_its_order() {
    let mut simulation =
        Simulation::new(Map::from_rows("..........#...").unwrap(), Settings::default()).unwrap();
    let unit = spawn_at(&mut simulation, 0.5, 0.5);
    simulation.send(&[unit], Goal::stop_at(Vec2::new(9.0, 0.5))).unwrap();
    simulation.set_position(unit, Vec2::new(13.0, 0.5)).unwrap();
    simulation.step();
    assert_matches!(simulation.events(), [Event::Unreachable(_)]);
    simulation.set_position(unit, Vec2::new(5.0, 0.5)).unwrap();
    let mut run = Run::new(simulation);
    run.for_seconds(1.0);
    let at = position(&run, unit);
    assert!(at.x > 5.5);
    run.simulation.stop(&[unit]).unwrap();
    run.for_seconds(1.0);
    assert_eq!((position(&run, unit), run.simulation.walking()), (at, 0));
}

#[test]
fn a_push_carries_a_unit_a_quarter_of_a_second_but_through_no_wall_or_body() {
    let mut simulation = open(40);
    let unit = spawn_at(&mut simulation, 5.0, 20.0);
    simulation.push(unit, Vec2::new(20.0, 0.0)).unwrap();
    (0..60).for_each(|_| simulation.step());
    let pushed = simulation.unit(unit).unwrap();
    assert!((pushed.position.x - 10.0).abs() < 0.1 && pushed.velocity == Vec2::ZERO, "{pushed:?}");
    assert!((pushed.speed - 1.34).abs() < 1e-5);

    for seed in 0..20 {
        let scene = floor([20.0, 20.0], 1.0, &[[12.0, 0.0, 13.0, 20.0]])
            + "[[crowd]]\ncount = 300\narea = [0, 0, 12, 20]";
        let mut simulation = Run::scene(&scene, seed).simulation;
        let mut checker = Checker { top_speed: Some(400.0), ..Checker::new(&simulation) };
        for (id, n) in
            simulation.units().map(|unit| unit.id).step_by(9).zip(0..).collect::<Vec<_>>()
        {
            simulation.push(id, Vec2::from_angle(n as f32) * (3 + 9 * n) as f32).unwrap();
        }
        (0..40).for_each(|_| {
            simulation.step();
            checker.check(&simulation);
        });
    }
}

#[test]
fn a_driven_unit_keeps_to_its_speed_slides_along_walls_and_parts_a_crowd() {
    let scene = floor([40.0, 6.0], 1.0, &[])
        + "[[crowd]]\ncount = 1\narea = [1, 3, 1, 3]\n[[crowd]]\ncount = 60\narea = [10, 0, 15, 6]";
    let mut run = Run::scene(&scene, 0);
    let player = run.ids()[0];
    run.simulation.drive(player, Vec2::new(0.5, 0.0)).unwrap();
    run.for_seconds(2.0);
    assert!(position(&run, player).distance(Vec2::new(2.0, 3.0)) < 0.1);
    run.simulation.drive(player, Vec2::new(30.0, -3.0)).unwrap();
    run.for_seconds(25.0);
    let driven = run.simulation.unit(player).unwrap();
    assert!(driven.state == UnitState::Driven && driven.position.x > 20.0, "{driven:?}");
    run.simulation.stop(&[player]).unwrap();
    run.for_seconds(0.2);
    assert_eq!(run.simulation.unit(player).unwrap().velocity, Vec2::ZERO);
}

#[test]
fn frames_of_any_length_give_the_same_ticks_every_event_and_smooth_positions() {
    let start = Run::scene(
        &(floor([30.0, 10.0], 1.0, &[])
            + &crowd(1, [1.0, 5.0, 1.0, 5.0], &[29.0, 5.0], "stop")
            + &crowd(30, [15.0, 0.0, 25.0, 3.0], &[29.0, 0.0, 30.0, 3.0], "leave")),
        0,
    );
    for frame in [0.007, 0.12] {
        let (mut framed, mut stepped, lone) =
            (start.simulation.clone(), start.simulation.clone(), start.ids()[0]);
        let (mut arrivals, mut last) = (0, 1.0);
        for number in 0..(18.0 / frame) as u32 {
            (0..framed.advance(frame)).for_each(|_| stepped.step());
            arrivals += framed.events().len();
            let drawn = framed.unit(lone).unwrap().drawn_position.x;
            let pace = (drawn - std::mem::replace(&mut last, drawn)) / frame;
            assert!(number as f32 * frame < 4.0 || (pace - 1.34).abs() < 0.05, "{pace}");
        }
        assert_eq!((framed.state_hash(), arrivals), (stepped.state_hash(), 30));
    }
    assert_eq!(
        [f32::NAN, -1.0, f32::INFINITY].map(|seconds| open(4).advance(seconds).min(5)),
        [0, 0, 5]
    );
}

#[test]
fn a_unit_that_passes_through_a_goal_and_is_sent_on_keeps_its_pace() {
    let mut simulation = Simulation::new(Map::new(40, 3).unwrap(), Settings::default()).unwrap();
    let unit = simulation.spawn(Vec2::new(1.0, 1.5), &UnitDef::default()).unwrap();
    simulation.send(&[unit], Goal::pass_through(Rect::new(15.0, 0.0, 17.0, 3.0))).unwrap();
    let mut run = Run::new(simulation);
    run.until_arrived(15.0);
    run.simulation.send(&[unit], Goal::leave_at(Vec2::new(39.0, 1.5))).unwrap();
    run.watch_until_arrived(35.0, |unit| assert!(unit.velocity.x > 1.2, "{unit:?}"));
    assert!((run.arrivals[0].1.position.x - 15.0).abs() < 0.5);
}

#[test]
fn a_unit_that_makes_up_lost_ground_walks_straight_and_is_not_blocked() {
    let mut simulation = open(100);
    let unit = spawn_at(&mut simulation, 80.0, 50.5);
    simulation.send(&[unit], Goal::leave_at(Vec2::new(99.0, 50.5))).unwrap();
    while simulation.unit(unit).unwrap().position.x > 20.0 {
        assert!(simulation.ticks() < 400);
        simulation.push(unit, Vec2::new(-4.0, 0.0)).unwrap();
        simulation.step();
    }
    (0..100).for_each(|_| simulation.step());
    let mut run = Run::new(simulation);
    run.watch_until_arrived(90.0, |unit| assert!(unit.velocity.x > 1.3, "{unit:?}"));
    assert_eq!(run.blocked, []);
}
