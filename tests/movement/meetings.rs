//! Units and crowds that are in each other's way.

use std::f32::consts::TAU;

use throng::*;

use crate::common::run::{Run, crowd, floor, turned_every_way};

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

/// Two rooms, and between them a passage 2 m wide with bends and dead ends. Each crowd makes for the other's room.
fn in_a_winding_passage(way: usize, defs: [UnitDef; 2]) -> Run {
    let plan = "
        ############.#######.###########
        aaaaaaaa#....#.....#.#..bbbbbbbb
        aaaaaaaa#.#.##.###.#.#.#bbbbbbbb
        Baaaaaaa..#.#..#.#.....#bbbbbbbA
        aaaaaaaa###.#.##.###.###bbbbbbbb
        aaaaaaaa#.....#......#.#bbbbbbbb
        aaaaaaaa###.#####.####..bbbbbbbb
        ###########.#####.##############";
    let rows = &turned_every_way(plan)[way];
    let map = Map::from_rows(&rows.replace(char::is_alphabetic, ".")).unwrap();
    let map = map.with_cell_size(2.0).unwrap();
    let places = |wanted: char| {
        let symbols = map.bounds().cells().zip(rows.split_whitespace().flat_map(str::chars));
        symbols.filter(move |&(_, symbol)| symbol == wanted).map(|(cell, _)| map.centre_of(cell))
    };
    let mut simulation = Simulation::new(map.clone(), Settings::default()).unwrap();
    for (def, [start, goal]) in defs.into_iter().zip([['a', 'A'], ['b', 'B']]) {
        let corners = [[-0.5, -0.5], [0.5, -0.5], [-0.5, 0.5], [0.5, 0.5]].map(Vec2::from);
        let units = places(start).flat_map(|centre| corners.map(|corner| (centre + corner, def)));
        let ids = simulation.spawn_many(units).unwrap();
        simulation.send(&ids, Goal::leave_at(places(goal).next().unwrap())).unwrap();
    }
    Run::new(simulation)
}

const BROAD: UnitDef = UnitDef { radius: 0.445, speed: 3.35, time_gap: 0.3, ..UnitDef::PEDESTRIAN };

#[test]
fn two_crowds_keep_to_their_lanes_in_a_winding_passage_with_room_for_just_two() {
    let slow = UnitDef { speed: 1.0, ..BROAD };
    for (defs, deadline) in
        [([BROAD, UnitDef::HORDE], 700.0), ([BROAD; 2], 500.0), ([slow; 2], 1000.0)]
    {
        for way in [0, 3, 6] {
            in_a_winding_passage(way, defs).until_arrived(deadline);
        }
    }
}

#[test]
fn a_run_that_is_saved_while_lanes_form_goes_on_as_the_unbroken_one() {
    let mut simulation = in_a_winding_passage(0, [BROAD; 2]).simulation;
    for _ in 0..10 {
        let mut loaded = Simulation::load(&simulation.save()).unwrap();
        for run in [&mut simulation, &mut loaded] {
            (0..201).for_each(|_| run.step());
        }
        assert_eq!(loaded.state_hash(), simulation.state_hash());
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
fn sleepers_wake_for_a_walker_and_most_never_stir() {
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
