//! Routes for single agents, against a plain Dijkstra.

mod common;

use std::assert_matches;

use common::oracle::{Euclidean, dijkstra, fits, step_cost};
use common::{on_threads, random_cell, random_map};
use rand::RngExt;
use throng::*;

const PLAIN: AStar = AStar { heuristic: None, weight: 1.0, tie_seed: None };

fn astar(choices: AStar) -> PathOptions {
    PathOptions { method: Method::AStar(choices), ..PathOptions::default() }
}

fn find(map: &Map, options: PathOptions, from: (i32, i32), to: (i32, i32)) -> Option<Route> {
    Pathfinder::new(options).find(map, Cell::new(from.0, from.1), Cell::new(to.0, to.1)).unwrap()
}

fn is_close(ours: f32, expected: f64) -> bool {
    (f64::from(ours) - expected).abs() <= 1e-5 * expected
}

/// The route makes only legal steps, which add up to its cost, and that is the least.
#[track_caller]
fn assert_shortest(
    map: &Map,
    options: &PathOptions,
    route: Option<Route>,
    (from, to): (Cell, Cell),
    least: f64,
) {
    let Some(route) = route else { return assert!(least.is_infinite(), "{from} to {to}") };
    let cells: Vec<Cell> = route.cells().collect();
    let walked = cells
        .windows(2)
        .map(|step| step_cost(map, options.metric, step[0], step[1], options.radius));
    assert_eq!((cells[0], cells[cells.len() - 1]), (from, to));
    assert!(
        is_close(route.cost, least) && is_close(route.cost, walked.sum()),
        "{options:?}: {route:?}, not {least}"
    );
}

#[test]
fn both_methods_equal_dijkstra_on_random_weighted_maps_under_random_edits() {
    for seed in 0..100 {
        let (mut map, mut rng) = random_map(seed, [90, 300][usize::from(seed % 10 == 9)]);
        let (metric, radius) =
            (Metric::ALL[seed as usize % 5], if seed % 7 == 0 { 1.2 } else { 0.0 });
        let options = [Method::Auto, Method::Auto, Method::AStar(PLAIN)]
            .map(|method| PathOptions { metric, radius, method, or_nearest: false });
        let mut finders = options.map(Pathfinder::new);
        for round in 0..5 {
            let to = random_cell(&map, &mut rng);
            let least = dijkstra(&map, metric, &[to.into()], radius);
            for from in (0..25).map(|_| random_cell(&map, &mut rng)) {
                let least = least[(from.y * map.width() as i32 + from.x) as usize];
                for (finder, options) in finders.iter_mut().zip(&options) {
                    assert_shortest(
                        &map,
                        options,
                        finder.find(&map, from, to).unwrap(),
                        (from, to),
                        least,
                    );
                }
            }
            // The first prepares itself as it goes, so edits catch it half way.
            finders[1].prepare(&map).unwrap();
            let corner = random_cell(&map, &mut rng);
            let area = CellRect::new(
                corner,
                corner.offset(rng.random_range(0..30), rng.random_range(0..3)),
            );
            map.fill(area, [Map::WALL, Map::OPEN, Map::WALL, 5, 0][round]);
        }
    }
}

#[test]
fn a_pathfinder_tells_a_map_from_its_edited_clone() {
    let open = Map::new(80, 80).unwrap();
    let mut walled = open.clone();
    walled.fill(CellRect::new(Cell::new(40, 0), Cell::new(40, 70)), Map::WALL);
    let mut finder = Pathfinder::default();
    finder.prepare(&walled).unwrap();
    for (map, cost) in [(&walled, 2.0 + 2.0 * (71.0 + 9.0 * (2_f64.sqrt() - 1.0))), (&open, 20.0)] {
        assert!(is_close(
            finder.find(map, Cell::new(30, 0), Cell::new(50, 0)).unwrap().unwrap().cost,
            cost
        ));
    }
}

#[test]
fn a_pathfinder_moves_on_to_a_smaller_map() {
    for method in [Method::Auto, Method::AStar(PLAIN), Method::Sectors] {
        let mut finder = Pathfinder::new(PathOptions { method, ..PathOptions::default() });
        finder
            .find(&Map::new(100, 100).unwrap(), Cell::new(0, 0), Cell::new(99, 99))
            .unwrap()
            .unwrap();
        assert_eq!(
            finder.find(&Map::from_rows(".#.").unwrap(), Cell::new(0, 0), Cell::new(2, 0)),
            Ok(None)
        );
        let round =
            finder.find(&Map::from_rows(".#.\n...").unwrap(), Cell::new(0, 0), Cell::new(2, 0));
        assert_eq!(round.unwrap().unwrap().cost, 4.0);
    }
}

#[test]
fn each_heuristic_is_right_where_dx_equals_dy_and_where_it_does_not() {
    let (map, root) = (Map::from_costs(30, 30, vec![3; 900]).unwrap(), 2_f32.sqrt());
    for (heuristic, on_diagonal, off_it) in [
        (Heuristic::Octile, 5.0 * root, 1.0 + 3.0 * root),
        (Heuristic::Manhattan, 10.0, 7.0),
        (Heuristic::Euclidean, 5.0 * root, 5.0),
        (Heuristic::Chebyshev, 5.0, 4.0),
        (Heuristic::Zero, 0.0, 0.0),
    ] {
        for (x, y) in [(1, 1), (1, -1), (-1, 1), (-1, -1)] {
            for ((dx, dy), expected) in [((5, 5), on_diagonal), ((3, 4), off_it), ((4, 3), off_it)]
            {
                let (from, options) = (
                    Cell::new(15, 15),
                    astar(AStar { heuristic: Some(heuristic), weight: 2.0, ..PLAIN }),
                );
                let search =
                    Search::start(&map, from, from.offset(x * dx, y * dy), &options).unwrap();
                assert!(
                    (search.node(from).unwrap().h - 6.0 * expected).abs() < 1e-2,
                    "{heuristic:?}"
                );
            }
        }
    }
}

#[test]
fn each_step_expands_the_lowest_f_then_the_lowest_h_then_the_first_in_reading_order() {
    for seed in 0..60 {
        let (map, mut rng) = random_map(seed, 28);
        let (from, to) = (random_cell(&map, &mut rng), random_cell(&map, &mut rng));
        let heuristic =
            [None, Some(Heuristic::Manhattan), Some(Heuristic::Zero)][seed as usize % 3];
        let choices = AStar { heuristic, weight: [1.0, 2.5][seed as usize % 2], tie_seed: None };
        let options = PathOptions { metric: Metric::ALL[seed as usize % 5], ..astar(choices) };
        let mut search = Search::start(&map, from, to, &options).unwrap();
        while search.route().is_none() {
            let open = search.nodes().filter(|(_, node)| !node.is_closed);
            let best = open
                .min_by_key(|(cell, node)| (node.f.to_bits(), node.h.to_bits(), cell.y, cell.x));
            assert_eq!(search.step(&map).unwrap(), best.map(|(cell, _)| cell), "seed {seed}");
            let Some((cell, node)) = best else { break };
            assert!(search.node(cell).unwrap().is_closed);
            let via = |parent| {
                f64::from(search.node(parent).unwrap().g)
                    + step_cost(&map, options.metric, parent, cell, 0.0)
            };
            assert!(is_close(node.g, node.parent.map_or(0.0, via)), "seed {seed}");
        }
        assert_eq!(search.route().cloned(), Pathfinder::new(options).find(&map, from, to).unwrap());
    }
}

#[test]
fn seeded_ties_give_different_shortest_routes_repeatably() {
    let map = Map::new(30, 30).unwrap();
    let route = |seed| {
        let options = PathOptions {
            metric: Metric::FourWay,
            ..astar(AStar { tie_seed: Some(seed), ..PLAIN })
        };
        find(&map, options, (0, 0), (29, 29)).unwrap()
    };
    assert_eq!(route(1), route(1));
    assert_ne!(route(1).corners, route(2).corners);
    assert_eq!([route(1).cost, route(2).cost], [58.0; 2]);
}

#[test]
fn a_weight_bounds_how_much_longer_the_route_is() {
    let mut longer = 0;
    for seed in 0..60 {
        let (map, mut rng) = random_map(seed, 70);
        let (from, to) = (random_cell(&map, &mut rng), random_cell(&map, &mut rng));
        let cost = |weight| {
            Some(
                Pathfinder::new(astar(AStar { weight, ..PLAIN }))
                    .find(&map, from, to)
                    .unwrap()?
                    .cost,
            )
        };
        assert!(cost(1.0) <= cost(3.0) && cost(3.0) <= cost(1.0).map(|least| 3.0 * least));
        longer += usize::from(cost(1.0) < cost(3.0));
    }
    assert!(longer > 0);
}

#[test]
fn a_goal_out_of_reach_takes_no_search_and_on_request_gets_the_nearest_route() {
    let map = Map::from_rows(
        "
        ....#..
        ....#..
        .....##",
    )
    .unwrap();
    let mut search = Search::start(&map, Cell::new(0, 0), Cell::new(6, 0), &astar(PLAIN)).unwrap();
    assert_eq!((search.step(&map), search.nodes().count()), (Ok(None), 0));

    let nearest = PathOptions { or_nearest: true, ..PathOptions::default() };
    let route = find(&map, nearest, (0, 0), (6, 0)).unwrap();
    assert_eq!((route.corners.last(), route.reaches_goal), (Some(&Cell::new(4, 2)), false));
    assert!(find(&map, nearest, (0, 0), (3, 0)).unwrap().reaches_goal);
    assert_eq!(find(&map, nearest, (4, 0), (3, 0)), None);
}

#[test]
fn a_smoothed_route_fits_its_body_and_costs_no_more_than_the_grid_route() {
    for seed in 0..150 {
        let (map, mut rng) = random_map(seed, 70);
        let radius = [0.0, 0.3, 0.5, 1.2][seed as usize % 4];
        let options = PathOptions { radius, ..PathOptions::default() };
        let mut finders =
            [options, PathOptions { metric: Metric::AnyAngle, ..options }].map(Pathfinder::new);
        for _ in 0..10 {
            let (from, to) = (random_cell(&map, &mut rng), random_cell(&map, &mut rng));
            let [grid, smooth] =
                finders.each_mut().map(|finder| finder.find(&map, from, to).unwrap());
            assert_eq!(grid.is_some(), smooth.is_some());
            let (Some(grid), Some(smooth)) = (grid, smooth) else { continue };
            let mut cost = 0.0;
            for line in smooth.corners.windows(2) {
                let (a, b) = (map.centre_of(line[0]), map.centre_of(line[1]));
                assert!(
                    fits(&map, line[1], radius) && map.is_line_clear(a, b, 0.9 * radius),
                    "seed {seed}: {line:?}"
                );
                let samples =
                    (0..4000).map(|n| map.cost(map.cell_at(a.lerp(b, (n as f32 + 0.5) / 4000.0))));
                cost += a.distance(b) * samples.map(f32::from).sum::<f32>() / 4000.0;
            }
            assert!(
                smooth.cost <= grid.cost * 1.0001 && (smooth.cost - cost).abs() <= 0.02 * cost,
                "seed {seed}"
            );
        }
    }
}

#[test]
fn smoothed_routes_are_within_two_percent_of_the_true_shortest() {
    let mut ratios = Vec::new();
    for seed in 0..8 {
        let (map, mut rng) = common::yard(seed);
        let to = random_cell(&map, &mut rng);
        let shortest = Euclidean::to(&map, map.centre_of(to));
        let mut finder =
            Pathfinder::new(PathOptions { metric: Metric::AnyAngle, ..PathOptions::default() });
        for from in (0..40).map(|_| random_cell(&map, &mut rng)).filter(|&from| from != to) {
            ratios.extend(
                finder
                    .find(&map, from, to)
                    .unwrap()
                    .map(|route| route.cost / shortest.from(&map, map.centre_of(from))),
            );
        }
    }
    let mean = ratios.iter().sum::<f32>() / ratios.len() as f32;
    assert!(ratios.len() > 100 && (0.999..1.02).contains(&mean), "{mean}");
}

#[test]
fn a_batch_gives_the_same_routes_on_any_threads_and_the_costs_of_single_queries() {
    let map = Scene::built_in("city").unwrap().map().clone();
    let mut rng = common::rng(0);
    let queries: Vec<_> =
        (0..600).map(|_| (random_cell(&map, &mut rng), random_cell(&map, &mut rng))).collect();
    let batch =
        |threads| on_threads(threads, || Pathfinder::default().find_all(&map, &queries).unwrap());
    let routes = batch(1);
    assert!(routes == batch(2) && routes == batch(7));
    let mut finder = Pathfinder::new(astar(PLAIN));
    for (route, &(from, to)) in routes.iter().zip(&queries) {
        assert_eq!(
            route.as_ref().map(|route| route.cost),
            finder.find(&map, from, to).unwrap().map(|route| route.cost)
        );
    }
}

#[test]
fn a_first_query_prepares_nothing_and_many_prepare_within_32_bytes_a_cell() {
    let map = Scene::built_in("city").unwrap().map().clone();
    let (mut finder, mut rng) = (Pathfinder::default(), common::rng(0));
    finder.find(&map, Cell::new(2, 2), Cell::new(380, 210)).unwrap().unwrap();
    assert_eq!(finder.prepared_memory(), 0);
    for _ in 0..2000 {
        finder.find(&map, random_cell(&map, &mut rng), random_cell(&map, &mut rng)).unwrap();
    }
    assert!((1..=32).contains(&(finder.prepared_memory() / map.costs().len())));
}

#[test]
fn the_costliest_winding_route_does_not_overflow() {
    let (width, height) = (700, 301);
    let mut map = Map::from_costs(width, height, vec![255; (width * height) as usize]).unwrap();
    for y in (1..height as i32).step_by(2) {
        let gap = if y % 4 == 1 { -1 } else { 1 };
        map.fill(CellRect::new(Cell::new(gap, y), Cell::new(width as i32 - 1 + gap, y)), Map::WALL);
    }
    let mut prepared = Pathfinder::default();
    prepared.prepare(&map).unwrap();
    for mut finder in [prepared, Pathfinder::new(astar(AStar { weight: 16.0, ..PLAIN }))] {
        let cost = finder.find(&map, Cell::new(0, 0), Cell::new(699, 300)).unwrap().unwrap().cost;
        assert!(is_close(cost, 255.0 * (151.0 * 699.0 + 300.0)));
    }
}

#[test]
fn more_searches_than_their_numbers_can_count_stay_right() {
    let (map, mut finder) = (Map::new(9, 2).unwrap(), Pathfinder::default());
    for n in 0..40_000 {
        let route = finder.find(&map, Cell::new(n % 9, 0), Cell::new(n % 7, 0)).unwrap();
        assert_eq!(route.unwrap().cost, (n % 9).abs_diff(n % 7) as f32);
    }
}

#[test]
fn bad_requests_are_refused() {
    let (map, cell) = (Map::new(9, 9).unwrap(), Cell::new(1, 1));
    let refusal = |options, to| Pathfinder::new(options).find_all(&map, &[(cell, to)]).unwrap_err();
    assert_matches!(
        refusal(PathOptions::default(), Cell::new(i32::MIN, 9)),
        PathError::OffMap { .. }
    );
    assert_matches!(
        refusal(PathOptions { radius: f32::NAN, ..PathOptions::default() }, cell),
        PathError::Radius { .. }
    );
    assert_eq!(refusal(astar(AStar { weight: -1.0, ..PLAIN }), cell), PathError::Weight(-1.0));
}

#[test]
fn a_stepped_search_starts_again_when_the_cells_change_their_size() {
    let (map, options) =
        (Map::new(8, 1).unwrap(), PathOptions { radius: 0.4, ..PathOptions::default() });
    let mut search = Search::start(&map, Cell::new(0, 0), Cell::new(7, 0), &options).unwrap();
    let too_narrow = map.with_cell_size(0.5).unwrap();
    while search.step(&too_narrow).unwrap().is_some() {}
    assert!(search.route().is_none());
}

#[test]
fn no_radius_sees_through_a_wall() {
    let map = Map::from_rows(".#.").unwrap();
    for radius in [-10.0, -0.1, 0.0, 0.3, f32::NAN] {
        assert!(!map.is_line_clear(Vec2::splat(0.5), Vec2::new(2.5, 0.5), radius));
    }
}
