//! How one unit, or a few, find the way.

use throng::*;

use crate::common::run::{Run, crowd, floor, turned_every_way};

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
            assert!(run.seconds() < 5.0);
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
