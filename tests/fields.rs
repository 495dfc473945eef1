//! Flow fields against a plain Dijkstra, and the promise that following one reaches the goal.

mod common;

use std::assert_matches;

use common::oracle::dijkstra;
use common::{on_threads, random_cell, random_map};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use throng::*;

const GRID_METRICS: [Metric; 5] =
    [Metric::FourWay, Metric::Manhattan, Metric::TenFourteen, Metric::Chebyshev, Metric::Octile];

fn options(metric: Metric) -> FieldOptions {
    FieldOptions { metric, ..FieldOptions::default() }
}

fn random_goals(map: &Map, rng: &mut Xoshiro256PlusPlus) -> Vec<FieldGoal> {
    let count = rng.random_range(1..4);
    let mut goal = |number| {
        let corner = random_cell(map, rng);
        let size = if rng.random_bool(0.7) { 0 } else { rng.random_range(0..40) };
        let starting_cost = if number == 0 { 0.0 } else { rng.random_range(0..30) as f32 };
        FieldGoal { cells: CellRect::new(corner, corner.offset(size, size / 8)), starting_cost }
    };
    (0..count).map(&mut goal).collect()
}

fn assert_close(field: &FlowField, map: &Map, expected: &[f64], what: &str) {
    for ((cell, cost), &expected) in map.bounds().cells().zip(field.to_costs()).zip(expected) {
        let is_close =
            f64::from(cost) == expected || (f64::from(cost) / expected - 1.0).abs() < 1e-5;
        assert!(is_close, "{what}, cell {cell}: {cost}, not {expected}");
    }
}

/// Follows the field in small steps until it stops, and returns the track.
fn walk(field: &FlowField, map: &Map, from: Vec2) -> Vec<Vec2> {
    let mut track = vec![from];
    loop {
        let here = track[track.len() - 1];
        let step = field.direction_at(here) * 0.1;
        if step == Vec2::ZERO {
            return track;
        }
        // A point has no body to keep it from clipping a corner; it takes one axis at a time.
        let next = [here + step, here + step * Vec2::X, here + step * Vec2::Y]
            .into_iter()
            .find(|&next| next != here && map.is_open(map.cell_at(next)));
        track.push(next.unwrap_or_else(|| panic!("at {here}, the field points into a wall")));
        assert!(
            track.len() < 40 * map.costs().len() + 99,
            "from {from}, the walk circles at {here}"
        );
    }
}

fn length(track: &[Vec2]) -> f32 {
    track.windows(2).map(|step| step[0].distance(step[1])).sum()
}

#[test]
fn grid_metrics_equal_dijkstra_on_random_weighted_maps() {
    for seed in 0..150 {
        let (map, mut rng) = random_map(seed, 110);
        let (metric, goals) = (GRID_METRICS[seed as usize % 5], random_goals(&map, &mut rng));
        let field = FlowField::build(&map, &goals, &options(metric)).unwrap();
        assert_close(&field, &map, &dijkstra(&map, metric, &goals, 0.0), &format!("seed {seed}"));
    }
}

#[test]
fn a_field_for_a_body_equals_dijkstra_where_the_body_fits() {
    for seed in 0..60 {
        let (map, mut rng) = random_map(seed, 70);
        let (radius, goals) = (rng.random_range(0.4..2.6), random_goals(&map, &mut rng));
        let options = FieldOptions { radius, ..options(Metric::Octile) };
        let field = FlowField::build(&map, &goals, &options).unwrap();
        let expected = dijkstra(&map, Metric::Octile, &goals, radius);
        assert_close(&field, &map, &expected, &format!("seed {seed}"));
    }
}

#[test]
fn any_angle_reaches_what_octile_does_and_is_never_longer_on_even_ground() {
    for seed in 0..100 {
        let (map, mut rng) = random_map(seed, 110);
        let goals = random_goals(&map, &mut rng);
        let costs = FlowField::build(&map, &goals, &options(Metric::AnyAngle)).unwrap().to_costs();
        let is_even = map.costs().iter().all(|&cost| cost <= Map::OPEN);
        for (&cost, octile) in costs.iter().zip(dijkstra(&map, Metric::Octile, &goals, 0.0)) {
            assert_eq!(cost.is_finite(), octile.is_finite(), "seed {seed}");
            assert!(
                !is_even || f64::from(cost) <= octile * 1.0001,
                "seed {seed}: {cost} > {octile}"
            );
        }
    }
}

#[test]
fn every_kind_gives_the_same_bits_on_any_threads_and_simd_level() {
    for seed in 0..24 {
        let (map, mut rng) = random_map(seed, 420);
        let goals = random_goals(&map, &mut rng);
        let bits = |simd: SimdLevel| {
            let options =
                FieldOptions { simd, flee: seed >= 18, ..options(Metric::ALL[seed as usize % 6]) };
            let field = FlowField::build(&map, &goals, &options).unwrap();
            let ways = map
                .bounds()
                .cells()
                .step_by(7)
                .map(|cell| field.direction_at(map.centre_of(cell) + 0.3));
            let numbers =
                field.to_costs().into_iter().chain(ways.flat_map(|way| (way + 0.0).to_array()));
            numbers.map(f32::to_bits).collect::<Vec<_>>()
        };
        let expected = on_threads(1, || bits(SimdLevel::default()));
        for (level, threads) in
            SimdLevel::available().into_iter().zip([2, 7, 1].into_iter().cycle())
        {
            assert!(on_threads(threads, || bits(level)) == expected, "seed {seed}, {level:?}");
        }
    }
}

#[test]
fn from_every_reached_point_following_the_field_ends_at_a_goal() {
    for seed in 0..240 {
        let (map, mut rng) = random_map(seed, 45);
        let goals = random_goals(&map, &mut rng);
        let directions = [Directions::Kernel, Directions::LowestNeighbour][seed as usize / 6 % 2];
        let options = FieldOptions { directions, ..options(Metric::ALL[seed as usize % 6]) };
        let field = FlowField::build(&map, &goals, &options).unwrap();
        for cell in map.bounds().cells().filter(|&cell| field.cost(cell).is_some()) {
            // Centres and corners are where symmetric fields cancel.
            let within =
                [Vec2::splat(0.5), Vec2::ZERO, Vec2::new(rng.random(), rng.random()) * 0.99];
            let from = map.centre_of(cell) - 0.5 + within[rng.random_range(0..3)];
            let end = map.cell_at(*walk(&field, &map, from).last().unwrap());
            assert!(
                goals.iter().any(|goal| goal.cells.contains(end)),
                "seed {seed}: {from} to {end}"
            );
        }
    }
}

#[test]
fn a_walker_behind_a_pillar_picks_a_side_at_once() {
    let map = Map::from_rows(
        "
        .......
        ...#...
        .......",
    )
    .unwrap();
    let field =
        FlowField::build(&map, &[Cell::new(6, 1).into()], &FieldOptions::default()).unwrap();
    let track = walk(&field, &map, Vec2::new(2.5, 1.5));
    assert!((track[1].y - 1.5).abs() > 0.05);
    assert!(length(&track) < 5.0);
}

#[test]
fn the_walk_is_straight_where_the_goal_is_in_plain_sight() {
    let mut map = Map::new(400, 300).unwrap();
    map.fill(CellRect::new(Cell::new(150, 200), Cell::new(200, 220)), Map::WALL);
    map.fill(CellRect::new(Cell::new(30, 100), Cell::new(60, 120)), 9);
    let goal = Cell::new(200, 100);
    let field = FlowField::build(&map, &[goal.into()], &FieldOptions::default()).unwrap();
    for from in [(399, 103), (390, 180), (0, 0), (204, 0), (300, 299), (70, 180)] {
        let (from, to) = (map.centre_of(Cell::new(from.0, from.1)), map.centre_of(goal));
        let stray = |point: &Vec2| (to - from).normalize().perp_dot(*point - from).abs();
        let farthest = walk(&field, &map, from).iter().map(stray).fold(0.0, f32::max);
        assert!(farthest < 0.35, "from {from} it strays {farthest} cells");
    }
}

#[test]
fn a_front_from_a_straight_goal_stays_straight() {
    let map = Map::new(70, 4).unwrap();
    for (x, way) in [(0, Vec2::NEG_X), (69, Vec2::X)] {
        let goal = CellRect::new(Cell::new(x, 0), Cell::new(x, 3));
        let field = FlowField::build(&map, &[goal.into()], &FieldOptions::default()).unwrap();
        for cell in map.bounds().cells().filter(|cell| cell.x != x) {
            assert_eq!(field.cost(cell), Some(cell.x.abs_diff(x) as f32), "{cell}");
            assert_eq!(field.direction_at(map.centre_of(cell) + 0.2), way, "{cell}");
        }
    }
}

#[test]
fn a_lone_walk_is_within_two_percent_of_the_true_shortest() {
    let mut ratios = Vec::new();
    for seed in 0..8 {
        let (map, mut rng) = common::yard(seed);
        let goal = random_cell(&map, &mut rng);
        let field = FlowField::build(&map, &[goal.into()], &FieldOptions::default()).unwrap();
        let shortest = common::oracle::Euclidean::to(&map, map.centre_of(goal));
        for _ in 0..40 {
            let from = random_cell(&map, &mut rng);
            if field.cost(from).is_some_and(|cost| cost > 5.0) {
                let mut track = walk(&field, &map, map.centre_of(from));
                track.push(map.centre_of(goal));
                ratios.push(length(&track) / shortest.from(&map, map.centre_of(from)));
            }
        }
    }
    let mean = ratios.iter().sum::<f32>() / ratios.len() as f32;
    println!("{} walks, {mean} times the shortest", ratios.len());
    assert!(ratios.len() > 100 && (0.999..1.02).contains(&mean));
}

#[test]
fn a_cost_limit_keeps_exactly_the_cells_within_it() {
    for seed in 0..60 {
        let (map, mut rng) = random_map(seed, 110);
        let (options, goals) =
            (options(Metric::ALL[seed as usize % 6]), random_goals(&map, &mut rng));
        let limit = rng.random_range(0..60) as f32;
        let whole = FlowField::build(&map, &goals, &options).unwrap().to_costs();
        let limited =
            FlowField::build(&map, &goals, &FieldOptions { cost_limit: Some(limit), ..options });
        let expected = whole.iter().map(|&cost| if cost <= limit { cost } else { f32::INFINITY });
        assert!(limited.unwrap().to_costs().into_iter().eq(expected), "seed {seed}");
    }
}

#[test]
fn a_limited_field_takes_memory_only_where_it_reaches() {
    let map = Map::new(2048, 2048).unwrap();
    let options = FieldOptions { cost_limit: Some(20.0), ..FieldOptions::default() };
    let field = FlowField::build(&map, &[Cell::new(999, 999).into()], &options).unwrap();
    assert!((1200..1300).contains(&field.reached()));
    assert!(field.memory() < 500_000);
}

#[test]
fn a_fleeing_unit_runs_past_the_threat_rather_than_cower_in_a_near_corner() {
    let map = Map::new(60, 3).unwrap();
    let options = FieldOptions { flee: true, ..FieldOptions::default() };
    let field = FlowField::build(&map, &[Cell::new(2, 1).into()], &options).unwrap();
    for from in [Vec2::new(1.5, 0.5), Vec2::new(3.5, 1.5), Vec2::new(30.0, 2.5)] {
        assert!(walk(&field, &map, from).last().unwrap().x > 58.9, "from {from}");
    }

    let near = FieldOptions { cost_limit: Some(20.0), ..options };
    let field = FlowField::build(&map, &[Cell::new(30, 1).into()], &near).unwrap();
    assert!((48.9..51.0).contains(&walk(&field, &map, Vec2::new(33.5, 1.5)).last().unwrap().x));
    assert_eq!(field.cost(Cell::new(55, 1)), None);
}

#[test]
fn a_repair_gives_what_a_fresh_build_gives() {
    for seed in 0..96 {
        let (mut map, mut rng) = random_map(seed, 150);
        let goals = random_goals(&map, &mut rng);
        let options = FieldOptions {
            radius: if seed % 5 == 0 { 1.2 } else { 0.0 },
            cost_limit: (seed % 7 == 0).then_some(90.0),
            flee: seed % 11 == 0,
            ..options(Metric::ALL[seed as usize % 6])
        };
        let mut field = FlowField::build(&map, &goals, &options).unwrap();
        for edit in 0..12 {
            let corner = random_cell(&map, &mut rng);
            let (long, short) = (rng.random_range(0..[3, 80][edit % 2]), rng.random_range(0..3));
            let area = CellRect::new(
                corner,
                if rng.random() { corner.offset(long, short) } else { corner.offset(short, long) },
            );
            map.fill(area, [Map::WALL, Map::WALL, Map::OPEN, Map::OPEN, 7][rng.random_range(0..5)]);
            if edit % 3 == 0 {
                // The next edit comes while this repair is under way.
                field.note_edit(&map, area).unwrap();
                field.advance(&map, rng.random_range(0..9)).unwrap();
                field.direction(corner);
                continue;
            }
            field.repair(&map, area).unwrap();
            let fresh = FlowField::build(&map, &goals, &options).unwrap();
            assert!(field.to_costs() == fresh.to_costs(), "seed {seed}, edit {edit}");
            for cell in map.bounds().cells().step_by(3) {
                assert_eq!(field.direction(cell), fresh.direction(cell), "seed {seed}, {cell}");
            }
        }
    }
}

#[test]
fn a_repair_visits_only_the_tiles_that_it_affects() {
    let mut map = Map::new(1024, 1024).unwrap();
    let mut field =
        FlowField::build(&map, &[Cell::new(9, 9).into()], &options(Metric::Octile)).unwrap();
    let edit = CellRect::new(Cell::new(700, 300), Cell::new(702, 302));
    map.fill(edit, Map::WALL);
    field.note_edit(&map, edit).unwrap();
    assert!(field.advance(&map, 10).unwrap());
}

#[test]
fn a_build_in_slices_equals_a_whole_one() {
    let map = Scene::built_in("city").unwrap().map().clone();
    let goals = [Cell::new(2, 2).into()];
    let mut field = FlowField::start(&map, &goals, &FieldOptions::default()).unwrap();
    let mut reached = 0;
    while !field.advance(&map, 3).unwrap() {
        assert!(field.reached() <= reached + 3 * 32 * 32);
        reached = field.reached();
    }
    assert!(reached > 0);
    assert!(
        field.to_costs()
            == FlowField::build(&map, &goals, &FieldOptions::default()).unwrap().to_costs()
    );
}

#[test]
fn rings_give_each_cell_once_with_its_final_cost() {
    for seed in 0..12 {
        let (map, mut rng) = random_map(seed, 50);
        let (options, goals) =
            (options(Metric::ALL[seed as usize % 6]), random_goals(&map, &mut rng));
        let whole = FlowField::build(&map, &goals, &options).unwrap();
        let mut field = FlowField::start(&map, &goals, &options).unwrap();
        let (mut number, mut cells) = (0.0, 0);
        while let Some(ring) = field.step_ring(&map).unwrap() {
            for &cell in &ring {
                assert_eq!(field.cost(cell), whole.cost(cell));
                assert_eq!(field.cost(cell).unwrap().floor(), number);
            }
            (number, cells) = (number + 1.0, cells + ring.len());
        }
        assert_eq!(cells, whole.reached());
    }
}

#[test]
fn a_route_too_long_for_narrow_numbers_stays_exact_and_downhill() {
    // One corridor that winds through the whole map, on the costliest ground.
    let (width, height) = (700, 301);
    let mut map = Map::from_costs(width, height, vec![255; (width * height) as usize]).unwrap();
    for y in (2..height as i32).step_by(3) {
        let gap = if y % 2 == 0 { -2 } else { 2 };
        map.fill(CellRect::new(Cell::new(gap, y), Cell::new(width as i32 - 1 + gap, y)), Map::WALL);
    }
    let goals = [Cell::new(0, 0).into()];
    for metric in [Metric::Octile, Metric::AnyAngle] {
        let field = FlowField::build(&map, &goals, &options(metric)).unwrap();
        assert!(field.cost(Cell::new(350, 300)).unwrap() > 1.7e7);
        if metric == Metric::Octile {
            assert_close(&field, &map, &dijkstra(&map, metric, &goals, 0.0), "winding");
        }
        let track = walk(&field, &map, Vec2::new(350.5, 300.5));
        assert_eq!(map.cell_at(track[track.len() - 1]), Cell::new(0, 0));
    }
}

#[test]
fn sweeps_and_the_frontier_give_the_same_field() {
    for seed in 0..90 {
        let (map, mut rng) = random_map(seed, 110);
        let (options, mut goals) =
            (options(Metric::ALL[seed as usize % 6]), random_goals(&map, &mut rng));
        let swept = FlowField::build(&map, &goals, &options).unwrap();
        // A cost too high for narrow numbers makes every tile go cell by cell.
        let in_a_wall = map.bounds().cells().find(|&cell| !map.is_open(cell));
        goals.push(FieldGoal { starting_cost: 1e9, ..in_a_wall.map_or(goals[0], FieldGoal::from) });
        let by_cell = FlowField::build(&map, &goals, &options).unwrap();
        assert!(swept.to_costs() == by_cell.to_costs(), "seed {seed}");
    }
}

#[test]
fn steps_stay_downhill_beside_a_huge_starting_cost() {
    let map = Map::new(90, 40).unwrap();
    let goal = FieldGoal { starting_cost: 1e12, ..Cell::new(80, 30).into() };
    let field = FlowField::build(&map, &[goal], &options(Metric::Octile)).unwrap();
    assert_eq!(map.cell_at(*walk(&field, &map, Vec2::ONE).last().unwrap()), Cell::new(80, 30));
}

#[test]
fn bad_requests_are_refused() {
    let map = Map::new(9, 9).unwrap();
    let build = |goals: &[FieldGoal], options| FlowField::build(&map, goals, &options).unwrap_err();
    let (goal, plain) = (FieldGoal::from(Cell::new(1, 1)), FieldOptions::default());
    assert_eq!(build(&[], plain), FieldError::NoGoals);
    assert_matches!(build(&[Cell::new(9, 0).into()], plain), FieldError::GoalOffMap { .. });
    assert_eq!(build(&[FieldGoal { starting_cost: -1.0, ..goal }], plain), FieldError::Cost(-1.0));
    assert_matches!(
        build(&[goal], FieldOptions { radius: f32::NAN, ..plain }),
        FieldError::Radius { .. }
    );

    let mut field = FlowField::build(&map, &[goal], &plain).unwrap();
    assert_eq!(field.repair(&Map::new(9, 8).unwrap(), goal.cells), Err(FieldError::OtherMap));
    for position in [Vec2::NAN, Vec2::splat(-0.1), Vec2::splat(1e30), Vec2::new(9.1, 1.0)] {
        assert_eq!(field.direction_at(position), Vec2::ZERO);
    }
}
