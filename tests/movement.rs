//! How crowds behave. Every run is checked for walls, overlap and speed on every tick.

mod common;

use std::f32::consts::{PI, TAU};

use common::run::{Run, crowd, floor, turned_every_way};
use throng::*;

#[test]
fn a_unit_goes_round_a_diagonal_crack() {
    for rows in turned_every_way(
        "
        S#...
        .#...
        ..#.G
        .....",
    ) {
        let seconds = Run::on(&rows, UnitDef::default()).until_arrived(8.0);
        assert!(seconds > 5.0 / 1.34, "the way round is over 5 m long");
    }
}

#[test]
fn a_unit_of_three_cells_a_tick_goes_round_a_thin_wall_and_stops_on_its_goal() {
    for rows in turned_every_way(
        "
        S.........#.G..
        ..........#....
        ..........#....
        ..........#....
        ...............
        ..........#....",
    ) {
        let mut run = Run::on(&rows, UnitDef { speed: 60.0, ..UnitDef::default() });
        run.until_arrived(1.5);
        run.for_seconds(0.5);
        let position = run.simulation.units().next().unwrap().position;
        assert!(position.distance(position.floor() + 0.5) < 0.06, "{position}");
    }
}

#[test]
fn a_unit_with_its_goal_exactly_behind_a_pillar_picks_a_side_at_once() {
    let straight = "......... S...#...G .........";
    let diagonal = "S.... ..... ..#.. ..... ....G";
    for (rows, length) in [(straight, 8.2), (diagonal, 6.0)] {
        for rows in turned_every_way(rows) {
            Run::on(&rows, UnitDef::default()).until_arrived(length / 1.34 + 1.0);
        }
    }
}

#[test]
fn a_unit_goes_round_a_swamp_only_when_that_is_cheaper() {
    for (cost, goes_round) in [("9", true), ("1", false)] {
        let rows = "........... ....xxx.... S...xxx...G ....xxx.... ...........".replace('x', cost);
        let mut farthest = 0.0_f32;
        let mut run = Run::on(&rows.replace(' ', "\n"), UnitDef::default());
        run.watch_until_arrived(11.0, |unit| {
            farthest = farthest.max((unit.position.y - 2.5).abs())
        });
        assert_eq!(farthest > 1.4, goes_round, "{farthest}");
    }
}

#[test]
fn a_thousand_units_press_through_the_one_door_in_a_thin_wall() {
    let scene = floor([36.0, 21.0], 1.0, &[[30.0, 0.0, 31.0, 10.0], [30.0, 11.0, 31.0, 21.0]])
        + &crowd(1000, [0.0, 0.0, 30.0, 21.0], &[35.0, 0.0, 36.0, 21.0], "leave");
    for seed in [1, 6] {
        let mut run = Run::turned(&scene, seed);
        run.until_arrived(700.0);
        assert_eq!(run.arrivals.len(), 1000);
        assert!(run.blocked.is_empty(), "a queue that moves is not blocked: {:?}", run.blocked[0]);
    }
}

#[test]
fn a_block_of_units_takes_as_long_in_any_direction() {
    let times = [0.0, 22.5, 45.0].map(|degrees: f32| {
        let (way, start) = (Vec2::from_angle(degrees.to_radians()), Vec2::splat(20.0));
        let mut simulation =
            Simulation::new(Map::new(400, 400).unwrap(), Settings::default()).unwrap();
        let block =
            (0..100).map(|n| way.rotate(Vec2::new((n / 10) as f32, (n % 10) as f32) - 4.5) * 1.3);
        simulation.spawn_many(block.map(|offset| (start + offset, UnitDef::default()))).unwrap();
        simulation.send_all(Goal::leave_at(start + way * 370.0)).unwrap();
        let mut run = Run::new(simulation);
        while run.simulation.units().any(|unit| (unit.position - start).dot(way) < 60.0) {
            run.step();
        }
        let sideways = run.simulation.units().map(|unit| way.perp_dot(unit.position - start));
        let (left, right) = sideways.fold((0.0_f32, 0.0_f32), |(l, r), at| (l.min(at), r.max(at)));
        assert!(right - left > 0.75 * 11.7, "at {degrees}° the block is {} m wide", right - left);
        run.seconds()
    });
    assert!(times.iter().all(|time| (time / times[0] - 1.0).abs() < 0.03), "{times:?}");
}

#[test]
fn a_crowd_rounds_a_bend_several_abreast() {
    let scene = floor([40.0, 40.0], 1.0, &[[0.0, 6.0, 34.0, 40.0]])
        + &crowd(200, [0.0, 0.0, 20.0, 6.0], &[34.0, 39.0, 40.0, 40.0], "leave");
    for seed in 0..8 {
        let mut run = Run::turned(&scene, seed);
        run.until_arrived(100.0);
        assert!(
            run.flow() > 3.5,
            "a single file makes about 1.2 a second, and this {}",
            run.flow()
        );
    }
}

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
fn two_units_that_meet_exactly_head_on_pass() {
    for way in [Vec2::X, Vec2::Y, Vec2::ONE.normalize()] {
        let [a, b] = [-8.0, 8.0].map(|side| Vec2::splat(10.5) + way * side);
        Run::journeys(Map::new(21, 21).unwrap(), [(a, b), (b, a)]).until_arrived(14.0);
    }
}

#[test]
fn five_hundred_units_on_a_circle_swap_sides() {
    let across = |n: u32| Vec2::from_angle(n as f32 * TAU / 500.0) * 45.0;
    let journeys = (0..500).map(|n| (50.0 + across(n), 50.0 - across(n)));
    Run::journeys(Map::new(100, 100).unwrap(), journeys).until_arrived(250.0);
}

#[test]
fn two_crowds_that_meet_in_a_corridor_form_lanes_and_get_through() {
    for (density, seed) in
        [1, 2].into_iter().flat_map(|density| (0..8).map(move |seed| (density, seed)))
    {
        let scene = floor([60.0, 4.0], 1.0, &[])
            + &crowd(100 * density, [2.0, 0.0, 27.0, 4.0], &[59.0, 0.0, 60.0, 4.0], "leave")
            + &crowd(100 * density, [33.0, 0.0, 58.0, 4.0], &[0.0, 0.0, 1.0, 4.0], "leave");
        let mut run = Run::turned(&scene, seed);
        run.for_seconds(20.0 + 15.0 * density as f32);
        // In each lengthwise strip of half a metre, how far one crowd outnumbers the other.
        let mut strips = [0_i32; 8];
        let middle: Vec<Unit> =
            run.units().filter(|unit| (unit.position.x - 30.0).abs() < 6.0).collect();
        middle.iter().for_each(|unit| {
            strips[(unit.position.y * 2.0) as usize] += 1 - 2 * unit.user_data as i32
        });
        let sorted =
            strips.iter().map(|strip| strip.abs()).sum::<i32>() as f32 / middle.len() as f32;
        assert!(
            sorted > 0.5 && strips[0] * strips[7] < 0,
            "{density}/m², seed {seed}: {strips:?} of {}",
            middle.len()
        );
        run.until_arrived(130.0 * density as f32);
    }
}

#[test]
fn a_door_two_bodies_wide_lets_both_sides_through() {
    let scene = floor([21.0, 10.0], 0.2, &[[10.0, 0.0, 10.4, 4.6], [10.0, 5.4, 10.4, 10.0]])
        + &crowd(25, [3.0, 2.0, 9.0, 8.0], &[20.0, 0.0, 21.0, 10.0], "leave")
        + &crowd(25, [12.0, 2.0, 18.0, 8.0], &[0.0, 0.0, 1.0, 10.0], "leave");
    for seed in 0..24 {
        Run::turned(&scene, seed).until_arrived(150.0);
    }
}

#[test]
fn in_a_passage_one_body_wide_one_of_two_gives_way() {
    let scene = floor([20.0, 5.0], 0.5, &[[5.0, 0.0, 15.0, 2.0], [5.0, 2.5, 15.0, 5.0]])
        + &crowd(1, [2.0, 2.25, 2.0, 2.25], &[19.0, 2.25], "leave")
        + &crowd(1, [18.0, 2.25, 18.0, 2.25], &[1.0, 2.25], "leave");
    for seed in 0..8 {
        Run::turned(&scene, seed).until_arrived(60.0);
    }
}

#[test]
fn two_that_cannot_pass_are_both_reported_and_the_run_can_go_no_further() {
    for rows in turned_every_way("..........") {
        let map = Map::from_rows(&rows).unwrap().with_cell_size(0.5).unwrap();
        let ends = [map.bounds().min, map.bounds().max].map(|cell| map.centre_of(cell));
        let mut simulation = Simulation::new(map, Settings::default()).unwrap();
        for (from, to) in [(ends[0], ends[1]), (ends[1], ends[0])] {
            let unit = simulation.spawn(from, &UnitDef::default()).unwrap();
            // The goal is on the end wall, behind whoever is driven there.
            simulation.send(&[unit], Goal::leave_at(to + (to - from).normalize() * 0.25)).unwrap();
        }
        let mut run = Run::new(simulation);
        while !run.simulation.is_gridlocked() {
            assert!(run.seconds() < 300.0);
            run.step();
        }
        assert_eq!(run.simulation.blocked(), 2);
        assert!(run.ids().iter().all(|&id| run.blocked.iter().any(|unit| unit.id == id)));
        run.simulation.remove(run.ids()[0]).unwrap();
        assert!(!run.simulation.is_gridlocked());
        run.until_arrived(run.seconds() + 10.0);
    }
}

#[test]
fn idle_units_make_way() {
    let scene = floor([40.0, 2.0], 1.0, &[])
        + &crowd(5, [0.0, 0.0, 8.0, 2.0], &[38.0, 1.0], "leave")
        + "[[crowd]]\ncount = 12\narea = [18, 0, 20, 2]";
    for seed in 0..8 {
        let mut run = Run::turned(&scene, seed);
        run.until_arrived(70.0);
        run.for_seconds(5.0);
        assert!(run.units().all(|unit| unit.velocity == Vec2::ZERO), "they settle again");
    }
}

#[test]
fn a_mover_goes_round_units_that_hold_their_ground_or_is_reported_blocked() {
    for (seed, has_way_round) in (0..8).flat_map(|seed| [(seed, true), (seed, false)]) {
        let wall = if has_way_round { [6.0, 1.0, 14.0, 4.0] } else { [6.0, 1.0, 14.0, 5.0] };
        let scene = floor([20.0, 5.0], 1.0, &[wall])
            + &crowd(1, [1.0, 0.0, 3.0, 1.0], &[19.0, 0.5], "leave")
            + "[[crowd]]\ncount = 1\narea = [10.5, 0.5, 10.5, 0.5]\nradius = 0.45\nhold = true";
        let mut run = Run::turned(&scene, seed);
        run.for_seconds(60.0);
        assert_eq!(
            (run.arrivals.len(), run.simulation.blocked()),
            if has_way_round { (1, 0) } else { (0, 1) }
        );
        let holder = run.units().find(|unit| unit.state == UnitState::Holding).unwrap();
        assert_eq!(holder.position, Vec2::new(10.5, 0.5));
    }
}

#[test]
fn the_lower_priority_backs_out_of_a_passage() {
    for (seed, first) in (0..8).zip([0, 1].into_iter().cycle()) {
        let priority = |crowd: u64| format!("priority = {}\n", u8::from(crowd == first));
        let scene = floor([20.0, 5.0], 0.5, &[[5.0, 0.0, 15.0, 2.0], [5.0, 2.5, 15.0, 5.0]])
            + &crowd(3, [5.0, 2.25, 8.0, 2.25], &[19.0, 2.25], "leave")
            + &priority(0)
            + &crowd(3, [12.0, 2.25, 15.0, 2.25], &[1.0, 2.25], "leave")
            + &priority(1);
        let mut run = Run::turned(&scene, seed);
        run.until_arrived(120.0);
        assert!(run.arrivals[..3].iter().all(|(_, unit)| unit.user_data == first));
    }
}

#[test]
fn a_unit_speeds_up_at_its_acceleration_and_keeps_its_time_gap() {
    for (acceleration, time_gap) in [(0.3, 2.0), (1.0, 1.0), (4.0, 0.4)] {
        let mut simulation = Simulation::new(
            Map::new(200, 1).unwrap().with_cell_size(0.45).unwrap(),
            Settings::default(),
        )
        .unwrap();
        let def = UnitDef { acceleration: Some(acceleration), time_gap, ..UnitDef::default() };
        let units = [0.3, 0.8].map(|x| simulation.spawn(Vec2::new(x, 0.225), &def).unwrap());
        simulation.send(&units, Goal::leave_at(Vec2::new(89.0, 0.225))).unwrap();
        let mut run = Run::new(simulation);
        while run.simulation.unit(units[1]).unwrap().velocity.x < 0.6 {
            run.step();
        }
        assert!((run.seconds() - 0.6 / acceleration).abs() < 0.07, "{} s", run.seconds());
        run.for_seconds(40.0);
        let [behind, ahead] = units.map(|id| run.simulation.unit(id).unwrap().position.x);
        let gap = (ahead - behind - 0.4) / 1.34;
        assert!((gap / time_gap - 1.0).abs() < 0.15, "{gap} s for {time_gap} s");
    }
}

#[test]
fn giants_wade_through_a_crowd_of_a_tenth_their_size() {
    let scene = floor([80.0, 40.0], 1.0, &[])
        + &crowd(1500, [0.0, 0.0, 35.0, 40.0], &[79.0, 0.0, 80.0, 40.0], "leave")
        + &crowd(4, [45.0, 5.0, 70.0, 35.0], &[0.0, 0.0, 5.0, 40.0], "leave")
        + "radius = 2\nspeed = 3\n"
        + "[[crowd]]\ncount = 300\narea = [36, 10, 44, 30]";
    for seed in 0..4 {
        Run::turned(&scene, seed * 3).until_arrived(200.0);
    }
}

#[test]
fn sleepers_wake_for_a_walker_and_those_far_from_it_never_stir() {
    // Else the walker would go round them.
    let scene = "congestion = false\n".to_owned()
        + &floor([60.0, 60.0], 1.0, &[])
        + &crowd(1, [1.0, 30.0, 1.0, 30.0], &[59.0, 30.0], "leave")
        + "[[crowd]]\ncount = 6000\narea = [10, 5, 50, 55]";
    let mut run = Run::turned(&scene, 5);
    let mut before: Vec<Unit> = run.units().collect();
    before.sort_by_key(|unit| unit.id);
    run.until_arrived(150.0);
    run.for_seconds(5.0);
    let moved: Vec<Unit> =
        run.units().filter(|unit| unit.position != before[unit.id.index()].position).collect();
    assert!(moved.len() > 50 && moved.len() < 2000, "{}", moved.len());
    assert!(run.units().all(|unit| unit.velocity == Vec2::ZERO));
}

#[test]
fn enough_divert_to_a_farther_exit_to_empty_a_room_sooner_and_none_flips_back_and_forth() {
    let room = floor(
        [36.0, 24.0],
        0.5,
        &[[30.0, 0.0, 30.5, 6.0], [30.0, 7.0, 30.5, 17.0], [30.0, 18.0, 30.5, 24.0]],
    ) + &crowd(1000, [0.0, 0.0, 30.0, 11.0], &[35.0, 0.0, 36.0, 24.0], "leave");
    let undiverted = Run::scene(&format!("congestion = false\n{room}"), 0).until_arrived(700.0);
    for seed in [0, 7] {
        // A unit flips when it goes from one door's side of the room to the other's.
        let mut sides = vec![(0.0, 0); 1000];
        let seconds = Run::turned(&room, seed).watch_until_arrived(700.0, |unit| {
            let ((side, flips), across) = (&mut sides[unit.id.index()], unit.position.y - 12.0);
            if across.abs() > 2.0 && across * *side <= 0.0 {
                (*side, *flips) = (across, *flips + i32::from(*side != 0.0));
            }
        });
        assert!(seconds < 0.9 * undiverted, "{seconds} s against {undiverted} s");
        assert!(
            sides.iter().all(|&(_, flips)| flips <= 2),
            "{:?}",
            sides.iter().map(|side| side.1).max()
        );
    }
}

#[test]
fn each_body_takes_the_nearest_gap_that_it_fits() {
    let map = floor(
        [40.0, 24.0],
        1.0,
        &[[20.0, 0.0, 21.0, 3.0], [20.0, 5.0, 21.0, 16.0], [20.0, 20.0, 21.0, 24.0]],
    );
    for (radius, gap) in [(0.5, 3.0..5.0), (1.5, 16.0..20.0)] {
        let scene = map.clone()
            + &crowd(3, [2.0, 2.0, 14.0, 8.0], &[36.0, 4.0], "leave")
            + &format!("radius = {radius}");
        for seed in 0..8 {
            Run::turned(&scene, seed).watch_until_arrived(90.0, |unit| {
                assert!(!(20.0..21.0).contains(&unit.position.x) || gap.contains(&unit.position.y));
            });
        }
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

#[test]
fn all_queue_for_a_bridge_when_the_detour_is_twenty_times_as_long() {
    let scene = floor([24.0, 215.0], 1.0, &[[10.0, 0.0, 14.0, 5.0], [10.0, 6.0, 14.0, 205.0]])
        + &crowd(40, [2.0, 1.0, 8.0, 10.0], &[22.0, 5.5], "leave");
    for seed in 0..8 {
        Run::turned(&scene, seed).watch_until_arrived(70.0, |unit| assert!(unit.position.y < 15.0));
    }
}

#[test]
fn the_same_scene_in_pixels_behaves_the_same() {
    let [metres, pixels] = [1.0, 32.0].map(|scale: f32| {
        let scaled = |numbers: [f32; 4]| numbers.map(|number| number * scale);
        let scene = floor([30.0 * scale, 12.0 * scale], scale, &[scaled([15.0, 0.0, 16.0, 9.0])])
            + &crowd(80, scaled([0.0, 0.0, 12.0, 12.0]), &[25.0 * scale, 3.0 * scale], "stop")
            + &format!("radius = {}\nspeed = {}", 0.2 * scale, 1.34 * scale);
        let mut run = Run::scene(&scene, 4);
        run.until_arrived(90.0);
        run.simulation.state_hash()
    });
    assert_eq!(metres, pixels);
}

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
    (0..8).for_each(|_| simulation.step());
    common::checker::Checker::default().check(&simulation);
    assert!(simulation.units().filter(|unit| unit.velocity != Vec2::ZERO).count() > 990_000);
}
