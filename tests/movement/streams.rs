//! Crowds that go one way.

use throng::*;

use crate::common::run::{Run, crowd, floor};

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
            assert!(run.seconds() < 90.0);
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
