//! Queries, against plain loops over all units.

use rand::RngExt;
use throng::*;

use crate::common::run::{Run, crowd, floor};
use crate::common::{random_cell, random_map};

fn sorted(units: impl IntoIterator<Item = Unit>) -> Vec<UnitId> {
    let mut ids: Vec<UnitId> = units.into_iter().map(|unit| unit.id).collect();
    ids.sort();
    ids
}

#[test]
fn queries_find_what_a_plain_loop_does_between_any_spawns_moves_and_removals() {
    let mut found = 0;
    for seed in 0..12 {
        let (map, mut rng) = random_map(seed, 70);
        let map = map.with_cell_size([1.0, 32.0][seed as usize % 2]).unwrap();
        let (cell, mut simulation) =
            (map.cell_size(), Simulation::new(map.clone(), Settings::default()).unwrap());
        for round in 0..30 {
            let mut point = || {
                map.centre_of(random_cell(&map, &mut rng))
                    + (Vec2::new(rng.random(), rng.random()) - 0.5) * cell
            };
            let def = UnitDef {
                radius: [0.2, 0.3, 0.2, 1.4][round % 4] * cell,
                speed: 4.0 * cell,
                ..UnitDef::default()
            };
            let new = simulation
                .spawn_many((0..if round % 4 == 3 { 1 } else { 25 }).map(|_| (point(), def)))
                .unwrap_or_default();
            simulation.send(&new, Goal::leave_at(point())).unwrap();
            (0..round % 7).for_each(|_| simulation.step());
            if let [first, second, ..] = sorted(simulation.units())[..] {
                simulation.set_position(first, point()).unwrap();
                simulation.remove(second).unwrap();
            }

            let (all, from, to): (Vec<Unit>, _, _) =
                (simulation.units().collect(), point(), point());
            let plain = |is_in: &dyn Fn(&Unit) -> bool| sorted(all.iter().copied().filter(is_in));
            let (radius, area) = (from.distance(to) / 3.0, Rect::new(from.x, from.y, to.x, to.y));
            assert_eq!(
                sorted(simulation.units_in_circle(from, radius)),
                plain(&|unit| unit.position.distance(from) <= radius + unit.radius)
            );
            let in_area =
                plain(&|unit| area.clamp(unit.position).distance(unit.position) <= unit.radius);
            assert_eq!(sorted(simulation.units_in_rect(area)), in_area);
            found += in_area.len();

            let mut by_distance = all.clone();
            by_distance.sort_by_key(|unit| (unit.position.distance(from).to_bits(), unit.id));
            assert_eq!(simulation.nearest_units(from, round), by_distance[..round.min(all.len())]);

            // Creeps along the ray until it is in a wall, or in a body that it did not start in.
            let holds = |unit: &Unit, at: Vec2| unit.position.distance(at) < unit.radius;
            let is_hit = |at: Vec2| {
                !map.is_open(map.cell_at(at))
                    || all.iter().any(|unit| holds(unit, at) && !holds(unit, from))
            };
            let crept = (0..=1000).map(|n| from.lerp(to, n as f32 / 1000.0)).find(|&at| is_hit(at));
            match simulation.cast_ray(from, to) {
                None => assert_eq!(crept, None),
                Some(Hit { point, unit, .. }) => {
                    assert!(crept.is_none_or(
                        |crept| crept.distance(from) > point.distance(from) - 1e-3 * cell
                    ));
                    let is_on_wall = !map.is_line_clear(point, point, 1e-3 * cell);
                    assert!(unit.map_or(is_on_wall, |unit| {
                        (unit.position.distance(point) - unit.radius).abs() < 1e-3 * cell
                    }));
                }
            }

            let columns = simulation.columns();
            let rows = (0..columns.x.len()).filter(|&row| columns.index[row] >= 0);
            assert!(
                rows.map(|row| (
                    columns.index[row] as usize,
                    columns.y[row] as f32 * columns.scale
                ))
                .eq(all.iter().map(|unit| (unit.id.index(), unit.position.y)))
            );
        }
    }
    assert!(found > 1000);
}

#[test]
fn the_remaining_distance_is_what_the_unit_then_walks() {
    for keys in ["", "navigation = 'path'"] {
        let scene = floor([80.0, 60.0], 2.0, &[[30.0, 0.0, 34.0, 50.0]])
            + &crowd(1, [5.0, 5.0, 5.0, 5.0], &[75.0, 5.0], "stop")
            + keys;
        let mut run = Run::scene(&scene, 0);
        let (id, mut walked) = (run.ids()[0], 0.0);
        let told = run.simulation.remaining_distance(id).unwrap();
        run.watch_until_arrived(120.0, |unit| walked += unit.velocity.length() * 0.05);
        assert!((told / walked - 1.0).abs() < 0.03, "{told} against {walked}");
        assert_eq!(run.simulation.remaining_distance(id), Some(0.0));
    }
}

#[test]
fn a_preview_foretells_who_is_cut_off_and_the_new_route() {
    let scene = floor(
        [21.0, 11.0],
        1.0,
        &[[10.0, 0.0, 11.0, 1.0], [10.0, 2.0, 11.0, 9.0], [10.0, 10.0, 11.0, 11.0]],
    ) + &crowd(10, [0.0, 0.0, 5.0, 4.0], &[20.0, 1.5], "leave");
    let mut run = Run::scene(&scene, 0);
    let (from, goal, gaps) = (
        Vec2::new(1.5, 1.5),
        Goal::leave_at(Vec2::new(20.0, 1.5)),
        [Cell::new(10, 1), Cell::new(10, 9)],
    );
    let preview = run.simulation.preview(gaps[0], Map::WALL);
    let route = preview.route(from, &goal, 0.2).unwrap().unwrap();
    assert!(preview.cut_off().is_empty() && route.iter().any(|point| point.y > 9.0));
    assert!(route[0] == from && preview.map().cell_at(route[route.len() - 1]) == Cell::new(20, 1));
    assert!(route.array_windows().all(|&[a, b]| preview.map().is_line_clear(a, b, 0.0)));

    run.simulation.fill(gaps[0], Map::WALL).unwrap();
    let preview = run.simulation.preview(gaps[1], Map::WALL);
    assert_eq!((preview.cut_off().len(), preview.connects(from, &goal, 0.2)), (10, Ok(false)));
    run.until_arrived(40.0);
    assert_eq!(run.arrivals.len(), 10);
}
