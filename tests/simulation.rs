//! The facade: ids, orders, refusals, and the same bits everywhere.

mod common;

use std::assert_matches;

use common::on_threads;
use common::run::{Run, crowd, floor};
use throng::*;

fn simulation_on(rows: &str) -> Simulation {
    Simulation::new(Map::from_rows(rows).unwrap(), Settings::default()).unwrap()
}

/// Enough units for several threads, with walls, jams, mixed sizes, stopping and leaving.
fn busy_run(simd: SimdLevel) -> u64 {
    let text = "seed = 9\n[map]\ngenerate = 'city'\nsize = [150, 110]\n".to_owned()
        + &crowd(30, [0.0, 0.0, 150.0, 110.0], &[75.0, 40.0], "stop")
        + "radius = 0.9\n"
        + &crowd(4000, [0.0, 0.0, 150.0, 110.0], &[20.0, 15.0], "stop")
        + &crowd(4000, [0.0, 0.0, 150.0, 110.0], &[120.0, 90.0, 150.0, 110.0], "leave")
        + "speed = 2.5";
    let mut scene = Scene::parse(&text).unwrap();
    scene.settings.simd = simd;
    let mut simulation = scene.simulation().unwrap();
    (0..150).for_each(|_| simulation.step());
    simulation.spawn_many([(Vec2::splat(3.0), UnitDef::default()); 20]).unwrap();
    (0..50).for_each(|_| simulation.step());
    simulation.send_all(Goal::stop_at(Vec2::new(75.0, 55.0))).unwrap();
    (0..100).for_each(|_| simulation.step());
    simulation.state_hash()
}

#[test]
fn the_hash_is_the_same_on_any_threads_at_any_simd_level_and_on_any_machine() {
    // It changes with any change to how units move. Then check that all runs agree on the new one.
    const GOLDEN: u64 = 0xa8e4_58c3_7ca6_ed31;
    let by_threads =
        [1, 2, 7].map(|threads| on_threads(threads, || busy_run(SimdLevel::default())));
    let by_level: Vec<u64> = SimdLevel::available().into_iter().map(busy_run).collect();
    assert!(by_level.len() > 1);
    assert!(
        by_threads.iter().chain(&by_level).all(|&hash| hash == by_threads[0]),
        "{by_threads:x?} {by_level:x?}"
    );
    assert_eq!(by_threads[0], GOLDEN, "{:#x}", by_threads[0]);
}

#[test]
fn ids_follow_their_units_and_go_stale_when_they_leave() {
    let scene = floor([40.0, 20.0], 1.0, &[])
        + &crowd(300, [0.0, 0.0, 20.0, 20.0], &[39.0, 0.0, 40.0, 20.0], "leave");
    let mut run = Run::scene(&scene, 0);
    let ids = run.ids();
    assert!(ids.iter().map(|id| id.index()).eq(0..300));
    run.for_seconds(22.0);
    assert!((1..300).contains(&run.simulation.len()));
    for &id in &ids {
        let has_left = run.arrivals.iter().any(|(_, unit)| unit.id == id);
        assert_eq!(run.simulation.unit(id).map(|unit| unit.id), (!has_left).then_some(id));
    }

    let gone = run.arrivals.last().unwrap().1.id;
    let new =
        run.simulation.spawn(Vec2::ONE, &UnitDef { user_data: 7, ..UnitDef::default() }).unwrap();
    assert_eq!(new.index(), gone.index());
    assert_eq!(run.simulation.unit(new).unwrap().user_data, 7);
    assert_eq!(run.simulation.remove(gone), Err(SimulationError::StaleId(gone)));
    run.until_arrived(60.0);
    assert_eq!(run.ids(), [new]);
}

#[test]
fn a_removed_unit_is_no_longer_in_the_way() {
    let mut simulation = simulation_on("..........");
    let big = UnitDef { radius: 0.45, ..UnitDef::default() };
    let [walker, other] = [0.5, 3.5].map(|x| simulation.spawn(Vec2::new(x, 0.5), &big).unwrap());
    simulation.send_all(Goal::stop_at(Vec2::new(9.5, 0.5))).unwrap();
    simulation.step();
    simulation.remove(other).unwrap();
    assert_eq!((simulation.len(), simulation.walking()), (1, 1));
    let mut run = Run::new(simulation);
    run.until_arrived(7.5);
    assert!(run.simulation.unit(walker).unwrap().position.x > 9.3);
}

#[test]
fn a_goal_in_a_rock_or_on_an_island_sends_units_to_the_nearest_place_and_says_so() {
    let rows = "
        ......#####
        ......##.##
        ......#####";
    for goal in [Vec2::new(7.5, 1.5), Vec2::new(8.5, 1.5)] {
        let mut simulation = simulation_on(rows);
        let id = simulation.spawn(Vec2::splat(0.5), &UnitDef::default()).unwrap();
        simulation.send(&[id], Goal::leave_at(goal)).unwrap();
        let mut run = Run::new(simulation);
        run.step();
        assert_matches!(run.simulation.events(), [Event::Unreachable(unit)] if unit.id == id);
        run.until_still(6.0);
        let unit = run.simulation.unit(id).unwrap();
        assert_eq!((unit.state, run.arrivals.len()), (UnitState::Stranded, 0));
        assert!(unit.position.distance(Vec2::new(5.5, 1.5)) < 0.1);
    }
}

#[test]
fn a_goal_on_a_wall_or_in_a_corner_can_be_reached_by_any_body() {
    for radius in [0.2, 0.5, 1.3] {
        for goal in [Vec2::ZERO, Vec2::new(12.0, 9.0), Vec2::new(6.0, 0.0), Vec2::new(11.9, 4.0)] {
            for goal in [Goal::stop_at(goal), Goal::leave_at(goal)] {
                let mut simulation =
                    Simulation::new(Map::new(12, 9).unwrap(), Settings::default()).unwrap();
                simulation
                    .spawn(Vec2::new(5.0, 5.0), &UnitDef { radius, ..UnitDef::default() })
                    .unwrap();
                simulation.send_all(goal.clone()).unwrap();
                let mut run = Run::new(simulation);
                run.until_arrived(9.0);
                let distance = run.arrivals[0].1.position.distance(goal.areas[0].min);
                assert!(
                    distance < 1.5 * radius + 0.8,
                    "radius {radius} is {distance} from {goal:?}"
                );
            }
        }
    }
}

#[test]
fn every_open_cell_of_an_odd_map_works() {
    for (width, height) in [(1, 1), (1, 97), (64, 36), (33, 1)] {
        let map = Map::new(width, height).unwrap();
        let starts: Vec<_> =
            map.bounds().cells().map(|cell| (map.centre_of(cell), UnitDef::default())).collect();
        let exit = Rect::new(0.0, height as f32 - 0.5, width as f32, height as f32);
        let mut simulation = Simulation::new(map, Settings::default()).unwrap();
        simulation.spawn_many(starts).unwrap();
        simulation.send_all(Goal::leave_at(exit)).unwrap();
        let mut run = Run::new(simulation);
        run.until_arrived(150.0);
        assert_eq!(run.arrivals.len() as u32, width * height);
    }
}

#[test]
fn a_jam_in_the_far_corner_of_the_longest_map_behaves_like_one_at_its_origin() {
    let [near, far] = [0.0, 16_350.0].map(|x: f32| {
        let mut map = Map::new(Map::MAX_SIDE, 12).unwrap();
        map.fill(
            CellRect::new(Cell::new(x as i32 + 15, 1), Cell::new(x as i32 + 15, 11)),
            Map::WALL,
        );
        let mut simulation = Simulation::new(map, Settings::default()).unwrap();
        let block = (0..100).map(|n| Vec2::new(x + 3.0 + (n / 10) as f32, 1.0 + (n % 10) as f32));
        simulation.spawn_many(block.map(|at| (at, UnitDef::default()))).unwrap();
        simulation.send_all(Goal::leave_at(Rect::new(x + 25.0, 0.0, x + 26.0, 12.0))).unwrap();
        Run::new(simulation).until_arrived(120.0)
    });
    assert!((near / far - 1.0).abs() < 0.1, "{near} s and {far} s");
}

#[test]
fn a_unit_spawned_in_a_wall_goes_on_the_nearest_free_ground() {
    let mut simulation = simulation_on("..###.");
    let id = simulation.spawn(Vec2::new(4.2, 0.5), &UnitDef::default()).unwrap();
    assert!(simulation.unit(id).unwrap().position.distance(Vec2::new(5.2, 0.5)) < 1e-3);
}

#[test]
fn a_refused_call_changes_nothing() {
    let mut simulation = simulation_on("....");
    let (plain, here) = (UnitDef::default(), Vec2::splat(0.5));
    let id = simulation.spawn(here, &plain).unwrap();
    let before = simulation.state_hash();
    for (position, def, message) in [
        (Vec2::NAN, plain, "[NaN, NaN] is not on the map, which runs from [0, 0] to [4, 1]"),
        (
            Vec2::new(4.1, 0.5),
            plain,
            "[4.1, 0.5] is not on the map, which runs from [0, 0] to [4, 1]",
        ),
        (
            here,
            UnitDef { radius: 0.0, ..plain },
            "the radius must be a number from 0.01 to 32, not 0",
        ),
        (
            here,
            UnitDef { speed: f32::INFINITY, ..plain },
            "the speed must be a number from 0.01 to 320, not inf",
        ),
        (
            here,
            UnitDef { radius: 0.6, ..plain },
            "no place on the map is wide enough for a body of radius 0.6",
        ),
    ] {
        assert_eq!(
            simulation.spawn_many([(here, plain), (position, def)]).unwrap_err().to_string(),
            message
        );
    }
    assert!(simulation.send(&[id], Goal::stop_at(Vec2::new(1.0, f32::NAN))).is_err());
    assert_eq!((simulation.state_hash(), simulation.len(), simulation.walking()), (before, 1, 0));
    assert!(
        Simulation::new(Map::new(1, 1).unwrap(), Settings { tick: 0.0, ..Settings::default() })
            .is_err()
    );
}

#[test]
fn an_empty_simulation_steps() {
    let mut simulation = simulation_on("#");
    simulation.send_all(Goal::stop_at(Vec2::ZERO)).unwrap();
    simulation.step();
    assert_eq!((simulation.ticks(), simulation.units().count()), (1, 0));
}
