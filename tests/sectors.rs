//! Sectors, and crowds on segmented fields.

mod common;

use common::checker::Checker;
use common::oracle::{dijkstra, step_cost};
use common::run::Run;
use common::{block, on_threads, random_cell, random_map};
use rand::RngExt;
use throng::*;

const RUNNER: UnitDef = UnitDef { radius: 0.3, speed: 5.0, ..UnitDef::PEDESTRIAN };

fn simulation(map: &Map, fields: FieldMode) -> Simulation {
    Simulation::new(map.clone(), Settings { fields, ..Settings::default() }).unwrap()
}

fn spawn_square(simulation: &mut Simulation, corner: Vec2, side: u32, spacing: f32) -> Vec<UnitId> {
    let places = (0..side * side)
        .map(|n| corner + Vec2::new((n % side) as f32, (n / side) as f32) * spacing);
    simulation.spawn_many(places.map(|at| (at, RUNNER))).unwrap()
}

fn generated(kind: &str, side: u32) -> Map {
    Scene::parse(&format!("seed = 2\n[map]\ngenerate = '{kind}'\nsize = [{side}, {side}]"))
        .unwrap()
        .map()
        .clone()
}

#[test]
fn reachability_equals_a_flood_fill_under_random_edits() {
    let (mut routes, mut excess) = (0, 0.0);
    for seed in 0..60 {
        let (mut map, mut rng) = random_map(seed, 170);
        let (metric, radius) =
            (Metric::ALL[seed as usize % 5], if seed % 4 == 0 { 1.2 } else { 0.0 });
        let mut finder = Pathfinder::new(PathOptions {
            metric,
            radius,
            method: Method::Sectors,
            or_nearest: false,
        });
        let mut sectors =
            Sectors::new(&map, &FieldOptions { metric, radius, ..FieldOptions::default() })
                .unwrap();
        for _ in 0..5 {
            let to = random_cell(&map, &mut rng);
            let least = dijkstra(&map, metric, &[to.into()], radius);
            let starts: Vec<Cell> = (0..12).map(|_| random_cell(&map, &mut rng)).collect();
            // A field knows nothing of regions, so it shows what the portals alone connect.
            let field = sectors.field(&map, &[to.into()], &starts).unwrap();
            for from in starts {
                let least = least[(from.y * map.width() as i32 + from.x) as usize];
                let route = finder.find(&map, from, to).unwrap();
                assert_eq!(
                    [route.is_some(), field.cost(from).is_some()],
                    [least.is_finite(); 2],
                    "seed {seed}, {from} to {to}"
                );
                let Some(route) = route.filter(|_| from != to) else { continue };
                let cells: Vec<Cell> = route.cells().collect();
                let walked: f64 = cells
                    .windows(2)
                    .map(|step| step_cost(&map, metric, step[0], step[1], radius))
                    .sum();
                assert!(
                    cells.ends_with(&[to]) && (walked / f64::from(route.cost) - 1.0).abs() < 1e-5,
                    "seed {seed}"
                );
                (routes, excess) = (routes + 1, excess + walked / least - 1.0);
            }
            // Long walls split sectors, and short ones and gaps join them again.
            let (corner, long) = (random_cell(&map, &mut rng), rng.random_range(0..90));
            let far = if rng.random() {
                corner.offset(long, 0)
            } else {
                corner.offset(rng.random_range(0..3), long)
            };
            map.fill(CellRect::new(corner, far), [0, 0, 1, 9][rng.random_range(0..4)]);
        }
    }
    assert!(routes > 500 && excess / f64::from(routes) < 0.015, "{routes} routes, {excess}");
}

#[test]
fn the_cheapest_of_several_goals_wins_and_the_field_covers_only_the_way_there() {
    let map = Map::new(1500, 1500).unwrap();
    let mut sectors = Sectors::new(&map, &FieldOptions::default()).unwrap();
    let goals = [
        FieldGoal { starting_cost: 900.0, ..Cell::new(100, 400).into() },
        block(800, 50, 900, 150).into(),
    ];
    let field = sectors.field(&map, &goals, &[Cell::new(100, 100)]).unwrap();
    assert_eq!(
        (field.cost(Cell::new(100, 100)), field.direction(Cell::new(100, 100))),
        (Some(700.0), Vec2::X)
    );
    assert!(field.reached() < map.costs().len() / 15);
}

#[test]
fn a_costly_spot_in_an_opening_does_not_close_it() {
    for y in 0..16 {
        let mut map = Map::new(400, 300).unwrap();
        map.fill(block(188, 16, 195, 280), Map::WALL);
        map.fill(block(191, y, 192, y), 255);
        let mut finder =
            Pathfinder::new(PathOptions { method: Method::Sectors, ..PathOptions::default() });
        assert!(
            finder.find(&map, Cell::new(10, 10), Cell::new(390, 10)).unwrap().unwrap().cost < 382.0
        );
    }
}

#[test]
fn a_bridge_that_opens_far_from_the_old_way_is_found() {
    let mut map = Map::new(1200, 1200).unwrap();
    map.fill(block(590, 0, 610, 1150), Map::WALL);
    let mut simulation = simulation(&map, FieldMode::Segmented);
    let unit = simulation.spawn(Vec2::new(100.0, 100.0), &RUNNER).unwrap();
    simulation.send(&[unit], Goal::leave_at(Vec2::new(1100.0, 100.0))).unwrap();
    let mut run = Run::new(simulation);
    run.for_seconds(2.0);
    run.simulation.fill(block(590, 100, 610, 103), Map::OPEN).unwrap();
    run.until_arrived(1030.0 / RUNNER.speed);
}

#[test]
fn a_crowd_walks_as_it_does_on_a_whole_field() {
    let map = Map::new(2000, 2000).unwrap();
    for degrees in [0.0_f32, 11.0, 22.5, 45.0] {
        let (start, way) = (Vec2::splat(100.0), Vec2::from_angle(degrees.to_radians()));
        let [whole, segmented] = [FieldMode::Whole, FieldMode::Segmented].map(|fields| {
            let mut simulation = simulation(&map, fields);
            let ids = spawn_square(&mut simulation, start - 30.0, 7, 10.0);
            simulation.send(&ids, Goal::leave_at(start + way * 1800.0)).unwrap();
            let (mut run, mut sharpest) = (Run::new(simulation), 0.0_f32);
            run.for_seconds(2.0);
            for _ in 0..180 {
                let before = run.simulation.unit(ids[24]).unwrap().velocity;
                run.for_seconds(1.0);
                sharpest = sharpest
                    .max(before.angle_to(run.simulation.unit(ids[24]).unwrap().velocity).abs());
            }
            let aside: Vec<f32> =
                run.simulation.units().map(|unit| way.perp_dot(unit.position - start)).collect();
            let width = aside.iter().fold(f32::MIN, |a, &b| a.max(b))
                - aside.iter().fold(f32::MAX, |a, &b| a.min(b));
            (sharpest.to_degrees(), width, run.until_arrived(400.0))
        });
        println!("{degrees}°: sharpest turn, width half way, and time {whole:?} {segmented:?}");
        assert!(segmented.0 < 8.0 && segmented.1 > 0.6 * whole.1 && segmented.2 < 1.01 * whole.2);
    }
}

#[test]
fn no_extension_raises_a_units_cost() {
    for (kind, side) in [("maze", 400), ("city", 900), ("continent", 1500)] {
        let mut simulation = simulation(&generated(kind, side), FieldMode::Segmented);
        let unit = simulation.spawn(Vec2::splat(0.25 * side as f32), &RUNNER).unwrap();
        simulation.send(&[unit], Goal::leave_at(Vec2::splat(0.72 * side as f32))).unwrap();
        simulation.finish_planning();
        let (mut run, mut extensions) = (Run::new(simulation), 0);
        while let Some(walker) =
            run.simulation.unit(unit).filter(|unit| unit.state == UnitState::Walking)
        {
            let cell = run.simulation.map().cell_at(walker.position);
            let cost =
                |run: &Run| run.simulation.field_of(unit).map(|field| field.cost(cell).unwrap());
            let before = cost(&run);
            run.step();
            // Exits lie on the grid, a little off the straight line.
            assert!(
                cost(&run) <= before.map(|cost| cost + 1.0) && run.seconds() < 3000.0,
                "{kind}: {:?} after {before:?}",
                cost(&run)
            );
            extensions += usize::from(cost(&run) < before);
        }
        assert!(extensions > 2 && run.arrivals.len() == 1, "{kind}: {extensions}");
    }
}

#[test]
fn units_that_are_thrown_off_the_way_or_spawned_elsewhere_carry_on() {
    let mut simulation = simulation(&Map::new(1200, 1200).unwrap(), FieldMode::Segmented);
    let goal = Goal::leave_at(Vec2::new(1150.0, 20.0));
    let first = simulation.spawn(Vec2::new(50.0, 20.0), &RUNNER).unwrap();
    simulation.send(&[first], goal.clone()).unwrap();
    (0..40).for_each(|_| simulation.step());
    // The first lands, and the second starts, where four sectors meet, far outside the field.
    simulation.fill(block(0, 0, 700, 319), Map::WALL).unwrap();
    let second = simulation.spawn(Vec2::splat(1024.0), &RUNNER).unwrap();
    simulation.send(&[second], goal).unwrap();
    assert!(simulation.unit(first).unwrap().position.y > 320.0);
    let mut run = Run::new(simulation);
    run.for_seconds(1.5);
    assert!(run.simulation.units().all(|unit| unit.velocity.length() > 0.5 * RUNNER.speed));
    assert!(std::ptr::eq(
        run.simulation.field_of(first).unwrap(),
        run.simulation.field_of(second).unwrap()
    ));
    run.until_arrived(250.0);
}

#[test]
fn a_unit_gets_home_from_all_over_an_odd_map() {
    for (width, height) in [(1, 1), (1, 97), (64, 36), (33, 65)] {
        let map = Map::new(width, height).unwrap();
        for (cell, by_path) in
            map.bounds().cells().step_by(7).zip([false, true].into_iter().cycle())
        {
            let mut simulation = simulation(&map, FieldMode::Segmented);
            let unit =
                simulation.spawn(map.centre_of(cell), &UnitDef { speed: 20.0, ..RUNNER }).unwrap();
            let goal = Goal::leave_at(map.centre_of(map.bounds().max));
            simulation.send(&[unit], if by_path { goal.by_path() } else { goal }).unwrap();
            Run::new(simulation).until_arrived(8.0);
        }
    }
}

#[test]
fn under_random_edits_every_unit_ends_at_its_goal_or_stranded_with_no_way_there() {
    for seed in 0..40 {
        let (map, mut rng) = random_map(seed, 420);
        let mut simulation = simulation(&map, FieldMode::Segmented);
        let goal = random_cell(&map, &mut rng);
        let def = UnitDef {
            radius: [0.3, 0.3, 1.1][seed as usize % 3],
            speed: 12.0,
            ..UnitDef::PEDESTRIAN
        };
        for n in 0..5 {
            let Ok(unit) = simulation.spawn(map.centre_of(random_cell(&map, &mut rng)), &def)
            else {
                break;
            };
            let order = Goal::leave_at(map.centre_of(goal));
            simulation.send(&[unit], if n < 4 { order } else { order.by_path() }).unwrap();
        }
        for _ in 0..12 {
            (0..rng.random_range(0..30)).for_each(|_| simulation.step());
            let (corner, long) = (random_cell(&map, &mut rng), rng.random_range(0..200));
            let far = if rng.random() { corner.offset(long, 1) } else { corner.offset(1, long) };
            _ = simulation.fill(CellRect::new(corner, far), [0, 0, 1, 7][rng.random_range(0..4)]);
        }
        println!("seed {seed}");
        let mut run = Run::new(simulation);
        run.step();
        run.until_still(600.0);
        let mut finder =
            Pathfinder::new(PathOptions { radius: def.radius, ..PathOptions::default() });
        for unit in run.simulation.units() {
            let map = run.simulation.map();
            assert_eq!(
                (unit.state, finder.find(map, map.cell_at(unit.position), goal)),
                (UnitState::Stranded, Ok(None))
            );
        }
    }
}

/// Crowds in a city, with jams and edits. Returns the hash, and the fields' memory at the end.
fn busy_run(fields: FieldMode, field_memory: usize) -> (u64, usize) {
    let settings = Settings { fields, field_memory, ..Settings::default() };
    let mut simulation = Simulation::new(generated("city", 768), settings).unwrap();
    for (from, to) in [(178.0, 650.0), (560.0, 40.0)] {
        let ids = spawn_square(&mut simulation, Vec2::new(from, 80.0), 14, 0.7);
        simulation.send(&ids, Goal::stop_at(Vec2::new(to, 700.0))).unwrap();
    }
    for tick in 0..1280 {
        if tick % 100 == 50 {
            simulation
                .fill(
                    block(190 + tick / 8, 110 + tick / 8, 200 + tick / 8, 112 + tick / 8),
                    (tick / 100 % 2) as u8,
                )
                .unwrap();
        }
        simulation.step();
    }
    (simulation.state_hash(), simulation.field_memory())
}

#[test]
fn neither_eviction_nor_threads_change_a_result() {
    for fields in [FieldMode::Whole, FieldMode::Segmented] {
        let (hash, ample) = on_threads(1, || busy_run(fields, usize::MAX));
        let [(first, tight), (second, _)] =
            [2, 7].map(|threads| on_threads(threads, || busy_run(fields, 0)));
        assert_eq!([first, second], [hash; 2]);
        assert!(tight < ample / 2, "{fields:?}: {tight} and {ample} bytes");
    }
}

#[test]
fn a_crowd_spread_over_a_whole_large_map_gets_a_whole_field_within_its_budget() {
    let settings = Settings { field_memory: 8 << 20, ..Settings::default() };
    let mut simulation = Simulation::new(Map::new(4000, 4000).unwrap(), settings).unwrap();
    let ids = spawn_square(&mut simulation, Vec2::splat(20.0), 56, 70.0);
    simulation.send(&ids, Goal::leave_at(Vec2::splat(1999.0))).unwrap();
    let mut run = Run::new(simulation);
    (0..64).for_each(|_| run.step());
    assert!(run.simulation.units().all(|unit| unit.velocity.length() > 0.9 * RUNNER.speed));
    // Whole, with directions where the units stand, it would take over 110 MB.
    assert!(run.simulation.field_memory() < 50 << 20, "{}", run.simulation.field_memory());
}

#[test]
fn the_continents_crowds_set_out_on_fields_of_a_few_megabytes() {
    let mut simulation = Scene::built_in("continent").unwrap().simulation().unwrap();
    let mut checker = Checker::new(&simulation);
    for _ in 0..40 {
        simulation.step();
        checker.check(&simulation);
        assert!(simulation.events().is_empty());
    }
    let moving =
        simulation.units().filter(|unit| unit.velocity.length() > 0.3 * unit.speed).count();
    assert!(
        simulation.len() == 200_000 && moving > 180_000 && simulation.field_memory() < 100 << 20,
        "{moving}"
    );
}
