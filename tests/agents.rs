//! Units with routes of their own, and crowds on a map that changes.

mod common;

use common::checker::Checker;
use common::run::{Run, crowd, floor, turned_every_way};
use common::{block, on_threads, random_cell, random_map};
use rand::RngExt;
use throng::*;

const BY_PATH: &str = "navigation = 'path'\n";

/// The city's 20,000 units; the first `count` stay, and each is sent to where another one stood.
fn errands_in_the_city(count: usize) -> (Run, Vec<Vec2>) {
    let city = Run::new(Scene::built_in("city").unwrap().simulation().unwrap());
    let places: Vec<Vec2> =
        city.ids().into_iter().map(|id| city.simulation.unit(id).unwrap().position).collect();
    let mut simulation =
        Simulation::new(city.simulation.map().clone(), Settings::default()).unwrap();
    for (&from, &to) in places.iter().zip(places.iter().rev()).take(count) {
        let unit = simulation.spawn(from, &UnitDef { speed: 3.0, ..UnitDef::default() }).unwrap();
        simulation.send(&[unit], Goal::leave_at(to).by_path()).unwrap();
    }
    (Run::new(simulation), places.into_iter().rev().collect())
}

#[test]
fn ten_thousand_units_reach_goals_of_their_own() {
    let (mut run, goals) = errands_in_the_city(10_000);
    println!("{} s", run.until_arrived(900.0));
    assert_eq!(run.arrivals.len(), 10_000);
    for (_, unit) in run.arrivals {
        assert!(unit.position.distance(goals[unit.id.index()]) < 1.5, "{unit:?}");
    }
}

#[test]
fn routes_come_a_bounded_share_a_tick_and_the_same_on_any_threads() {
    let hashes = [1, 2, 7].map(|threads| {
        on_threads(threads, || {
            let (mut run, _) = errands_in_the_city(2000);
            let routed = |run: &Run| {
                run.ids().iter().filter(|&&id| run.simulation.route_of(id).count() > 0).count()
            };
            run.step();
            assert!((1..500).contains(&routed(&run)));
            run.for_seconds(3.0);
            run.simulation.fill(block(180, 90, 200, 95), 9).unwrap();
            run.for_seconds(5.0);
            assert_eq!(routed(&run), run.simulation.len());
            run.simulation.state_hash()
        })
    });
    assert_eq!(hashes, [hashes[0]; 3]);
}

#[test]
fn a_lone_unit_of_any_size_and_speed_walks_its_route_on_any_map() {
    for seed in 0..150 {
        let (map, mut rng) = random_map(seed, 50);
        let def = UnitDef {
            radius: [0.2, 0.45, 1.2][seed as usize % 3],
            speed: [3.0, 3.0, 12.0, 60.0][seed as usize % 4],
            ..UnitDef::default()
        };
        let (from, to) = (random_cell(&map, &mut rng), random_cell(&map, &mut rng));
        let options = PathOptions { radius: def.radius, ..PathOptions::default() };
        let Some(route) = Pathfinder::new(options).find(&map, from, to).unwrap() else { continue };
        let (from, to) = (map.centre_of(from), map.centre_of(to));
        let mut simulation = Simulation::new(map, Settings::default()).unwrap();
        let unit = simulation.spawn(from, &def).unwrap();
        simulation.send(&[unit], Goal::stop_at(to).by_path()).unwrap();
        let mut run = Run::new(simulation);
        println!("seed {seed}");
        run.until_arrived(2.0 + route.cells().count() as f32 * (2.0 / def.speed).max(0.15));
        assert!(run.arrivals[0].1.position.distance(to) <= def.radius);
    }
}

#[test]
fn units_pass_their_waypoints_in_order() {
    let scene = floor([40.0, 20.0], 1.0, &[[19.0, 0.0, 21.0, 15.0]])
        + "[[crowd]]\ncount = 40\narea = [0, 0, 8, 8]";
    let mut run = Run::scene(&scene, 0);
    // The second is the goal itself, and the third lies in the wall.
    let waypoints = [Vec2::new(35.0, 3.0), Vec2::new(5.0, 15.0), Vec2::new(19.4, 5.0)];
    run.simulation.send_via(&run.ids(), &waypoints, Goal::leave_at(waypoints[1])).unwrap();
    let mut passed = [0; 40];
    run.watch_until_arrived(150.0, |unit| {
        let passed = &mut passed[unit.id.index()];
        *passed += usize::from(
            waypoints.get(*passed).is_some_and(|next| next.distance(unit.position) < 2.2),
        );
    });
    assert_eq!((passed, run.arrivals.len()), ([3; 40], 40));
}

#[test]
fn a_crowd_of_route_followers_gets_through_a_door_and_gathers() {
    for goal in [&[28.0, 3.0][..], &[22.0, 0.0, 30.0, 8.0]] {
        let scene = floor([30.0, 20.0], 1.0, &[[15.0, 0.0, 16.0, 14.0], [15.0, 16.0, 16.0, 20.0]])
            + &crowd(400, [0.0, 0.0, 14.0, 20.0], goal, "stop")
            + BY_PATH;
        let mut run = Run::scene(&scene, 0);
        run.until_arrived(240.0);
        assert!(
            run.simulation.units().all(|unit| unit.position.x > 16.0 && unit.position.y < 16.0)
        );
    }
}

#[test]
fn a_unit_that_is_carried_off_its_route_finds_a_new_one() {
    for rows in turned_every_way(
        "
        S...................
        ###########.#######.
        ###########.#######.
        ....................
        .###################
        G...................",
    ) {
        let mut run = Run::on(&rows, UnitDef::default());
        let at = |symbol| {
            let mut cells = run
                .simulation
                .map()
                .bounds()
                .cells()
                .zip(rows.chars().filter(|c| !c.is_whitespace()));
            cells.find(|found| found.1 == symbol).unwrap().0
        };
        let (start, goal) = (at('S'), at('G'));
        run.simulation
            .send_all(Goal::stop_at(run.simulation.map().centre_of(goal)).by_path())
            .unwrap();
        run.step();
        // A wall on top of it throws it onto the nearest ground, which is behind the next wall.
        run.simulation
            .fill(CellRect::new(start.offset(-2, -2), start.offset(2, 2)), Map::WALL)
            .unwrap();
        run.checker = Checker::new(&run.simulation);
        run.until_arrived(40.0);
        assert_eq!(run.simulation.map().cell_at(run.arrivals[0].1.position), goal);
    }
}

#[test]
fn when_a_gap_closes_on_a_crowd_all_reroute_with_no_new_order() {
    for navigation in ["", BY_PATH] {
        let scene = floor([40.0, 30.0], 1.0, &[[19.0, 0.0, 21.0, 4.0], [19.0, 6.0, 21.0, 26.0]])
            + &crowd(100, [2.0, 0.0, 14.0, 10.0], &[38.0, 5.0], "leave")
            + navigation;
        let mut run = Run::scene(&scene, 0);
        run.for_seconds(10.0);
        let gap = block(19, 4, 20, 5);
        assert!(
            run.simulation
                .units()
                .any(|unit| gap.contains(run.simulation.map().cell_at(unit.position)))
        );
        run.simulation.fill(gap, Map::WALL).unwrap();
        run.checker = Checker::new(&run.simulation);

        run.until_arrived(120.0);
        assert!(run.simulation.is_empty());
    }
}

#[test]
fn units_take_a_shortcut_that_opens() {
    for navigation in ["", BY_PATH] {
        let scene = floor([20.0, 200.0], 1.0, &[[9.0, 0.0, 11.0, 195.0]])
            + &crowd(10, [0.0, 0.0, 8.0, 8.0], &[18.0, 4.0], "leave")
            + navigation;
        let mut run = Run::scene(&scene, 0);
        run.for_seconds(3.0);
        run.simulation.fill(block(9, 3, 10, 5), Map::OPEN).unwrap();
        run.until_arrived(30.0);
    }
}

#[test]
fn units_that_are_walled_off_are_reported_and_set_out_again_when_the_wall_goes() {
    for navigation in ["", BY_PATH] {
        let scene = floor([40.0, 6.0], 1.0, &[])
            + &crowd(20, [0.0, 0.0, 8.0, 6.0], &[38.0, 3.0], "leave")
            + navigation;
        let mut run = Run::scene(&scene, 0);
        run.simulation.fill(block(20, 0, 20, 5), Map::WALL).unwrap();
        run.step();
        assert_eq!(
            run.simulation
                .events()
                .iter()
                .filter(|event| matches!(event, Event::Unreachable(_)))
                .count(),
            20
        );
        run.until_still(40.0);
        assert!(
            run.simulation
                .units()
                .all(|unit| unit.state == UnitState::Stranded && unit.position.x > 16.0)
        );
        run.simulation.fill(block(20, 0, 20, 1), Map::OPEN).unwrap();
        run.step();
        run.until_arrived(90.0);
        assert_eq!(run.arrivals.len(), 20);
    }
}

#[test]
fn under_random_edits_every_unit_ends_at_its_goal_or_stranded_with_no_way_there() {
    for seed in 0..40 {
        let (map, mut rng) = random_map(seed, 40);
        let mut simulation = Simulation::new(map.clone(), Settings::default()).unwrap();
        let mut goals = Vec::new();
        for n in 0..6 {
            let def = UnitDef { speed: 4.0, ..UnitDef::default() };
            let Ok(unit) = simulation.spawn(map.centre_of(random_cell(&map, &mut rng)), &def)
            else {
                break;
            };
            let goal = Goal::leave_at(map.centre_of(random_cell(&map, &mut rng)));
            simulation
                .send(&[unit], if n % 2 == 0 { goal.clone() } else { goal.clone().by_path() })
                .unwrap();
            goals.push((unit, map.cell_at(goal.areas[0].min)));
        }
        for _ in 0..10 {
            (0..rng.random_range(0..12)).for_each(|_| simulation.step());
            let corner = random_cell(&map, &mut rng);
            let area = CellRect::new(
                corner,
                corner.offset(rng.random_range(0..12), rng.random_range(0..2)),
            );
            let before = simulation.map().clone();
            if simulation.fill(area, [0, 0, 1, 7][rng.random_range(0..4)]).is_err() {
                assert!(*simulation.map() == before);
            }
        }
        let mut run = Run::new(simulation);
        println!("seed {seed}");
        run.step();
        run.until_still(200.0);
        for (unit, goal) in
            goals.into_iter().filter_map(|(id, goal)| Some((run.simulation.unit(id)?, goal)))
        {
            let (map, mut finder) = (run.simulation.map(), Pathfinder::default());
            assert_eq!(
                (unit.state, finder.find(map, map.cell_at(unit.position), goal)),
                (UnitState::Stranded, Ok(None))
            );
        }
    }
}

#[test]
fn a_wide_body_that_walls_leave_with_no_footing_is_moved_clear() {
    let def = UnitDef { radius: 0.7, ..UnitDef::default() };
    let mut simulation = Simulation::new(Map::new(40, 20).unwrap(), Settings::default()).unwrap();
    let unit = simulation.spawn(Vec2::new(20.0, 10.0), &def).unwrap();
    simulation.send(&[unit], Goal::stop_at(Vec2::new(37.0, 10.0))).unwrap();
    [8, 11].into_iter().for_each(|y| simulation.fill(block(10, y, 30, y), Map::WALL).unwrap());
    let mut run = Run::new(simulation);
    run.until_arrived(30.0);
    assert_eq!(run.arrivals.len(), 1);

    let mut narrow = Simulation::new(Map::new(2, 20).unwrap(), Settings::default()).unwrap();
    assert_eq!(narrow.spawn(Vec2::new(1.0, 10.0), &def), Err(SimulationError::NoRoom(0.7)));
}

#[test]
fn a_fast_unit_gets_through_a_gap_that_it_just_fits() {
    for (seed, navigation, radius) in
        (0..48).map(|n| (n / 4, ["", BY_PATH][n as usize % 2], [0.5, 0.48][n as usize / 2 % 2]))
    {
        let scene = floor([9.0, 7.0], 1.0, &[[0.0, 3.0, 4.0, 4.0], [5.0, 3.0, 9.0, 4.0]])
            + &crowd(1, [0.0, 0.0, 9.0, 3.0], &[1.5, 5.5], "stop")
            + navigation
            + &format!("radius = {radius}\nspeed = 16");
        println!("seed {seed}, {navigation:?}, {radius}");
        Run::scene(&scene, seed).until_arrived(5.0);
    }
}
