//! Rooms, walls and doors, drawn onto cells.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use throng::{Map, PathOptions, Pathfinder, Scene, Vec2};

use super::refusal;

fn map(text: &str) -> Map {
    Scene::parse(text).unwrap_or_else(|error| panic!("{error}")).map().clone()
}

#[test]
fn shapes_are_drawn_in_world_units() {
    let drawn = map("
        [map]
        extent = [4, 1.75]
        cell_size = 0.5
        rooms = [[0, 0, 1.2, 1.5], [1.2, 0, 4, 1.5]]
        walls = [[2, 0, 2.01, 1.5]]
        openings = [[1.9, 0.5, 2.1, 1]]
        [[crowd]]
        count = 0
        radius = 0.05");
    let typed = Map::from_rows("....#...\n........\n....#...\n########").unwrap();
    assert_eq!(drawn, typed.with_cell_size(0.5).unwrap());
}

#[test]
fn a_door_cuts_through_a_typed_wall_and_leaves_its_terrain() {
    let drawn = map("map.rows = '.3#.#'\ndoors.a = [1, 0, 3, 1]");
    assert_eq!(drawn.costs(), [1, 3, 1, 1, 0]);
}

#[test]
fn a_cell_is_open_just_if_no_wall_enters_it() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..200 {
        let corners = [(); 3].map(|()| [(); 2].map(|()| rng.random_range(0..=80) as f32 / 4.0));
        let [a, b, c] = corners.map(Vec2::from);
        if (b - a).perp_dot(c - a) == 0.0 {
            continue;
        }
        // Bodies this small make no gap a door.
        let crowd = "crowd = [{ count = 0, radius = 0.0001 }]";
        let drawn = map(&format!("map = {{ size = [20, 20], walls = [{corners:?}] }}\n{crowd}"));
        for cell in drawn.bounds().cells() {
            let square = [(0., 0.), (1., 0.), (1., 1.), (0., 1.)]
                .map(|(x, y)| Vec2::new(cell.x as f32 + x, cell.y as f32 + y));
            // Two convex shapes are apart if they are so along the normal of some edge.
            let parts = |axis: Vec2| {
                let is_before = |first: &[Vec2], second: &[Vec2]| {
                    first.iter().all(|p| second.iter().all(|q| p.dot(axis) <= q.dot(axis)))
                };
                is_before(&square, &[a, b, c]) || is_before(&[a, b, c], &square)
            };
            let axes = [Vec2::X, Vec2::Y, (b - a).perp(), (c - b).perp(), (a - c).perp()];
            assert_eq!(drawn.is_open(cell), axes.into_iter().any(parts), "{corners:?}, {cell}");
        }
    }
}

#[test]
fn a_thin_slanted_wall_does_not_leak() {
    for top in 0..=40 {
        let (top, bottom) = (5.0 + top as f32 / 4.0, 15.0 - top as f32 / 4.0);
        let wall = [[top, 0.0], [top + 0.001, 0.0], [bottom + 0.001, 10.0], [bottom, 10.0]];
        let drawn = map(&format!("map = {{ size = [20, 10], walls = [{wall:?}] }}"));
        let [left, right] = [0.5, 19.5].map(|x| drawn.cell_at(Vec2::new(x, 5.0)));
        assert!(drawn.is_open(left) && drawn.is_open(right));
        let route = Pathfinder::new(PathOptions::default()).find(&drawn, left, right).unwrap();
        assert!(route.is_none(), "{wall:?}");
    }
}

#[test]
fn cells_that_would_narrow_a_gap_are_refused_with_a_size_that_fits() {
    for (shapes, narrowing, fitting) in [
        ("walls = [[5, 0, 5.5, 10]]\n[doors]\na = [5, 4, 5.5, 4.8]", "from 0.8 to 0.5", 0.4),
        ("walls = [[5, 0, 5.5, 4.1], [5, 5.1, 5.5, 10]]", "from 1 to 0.5", 0.1),
        ("walls = [[5, 0, 5.5, 8.75]]", "from 1.25 to 1", 0.25),
        ("rooms = [[0, 1, 10, 2.2]]", "from 1.2 to 1", 0.2),
        ("walls = [[0, 0, 4, 4], [4.7, 4.5, 10, 10]]", "from 0.86 to", 0.1),
        ("rooms = [[[0, 1], [1, 0], [10, 9], [9, 10]]]", "from 1.414 to", 0.04),
    ] {
        let scene = |cell: f64| format!("[map]\nextent = [10, 10]\ncell_size = {cell}\n{shapes}");
        let message = refusal(&scene(0.5));
        assert!(message.starts_with("line 3, column 13: cells of 0.5 would narrow"), "{message}");
        assert!(message.contains(narrowing), "{message}");
        let named: f64 = message.split(['=', '`']).nth(2).unwrap().trim().parse().unwrap();
        assert!(named >= fitting, "{message}");
        map(&scene(named));
    }
    let message = refusal("map.rows = \"..#..\\n..#..\"\ndoors.a = [2, 0, 3, 1.5]");
    assert!(message.contains("from 1.5 to 1; `cell_size = 0.5` fits"), "{message}");
}

#[test]
fn a_door_that_is_accepted_has_its_width() {
    for (from, width) in (400..440).step_by(7).flat_map(|from| (80..=120).map(move |w| (from, w))) {
        let [low, high] = [from, from + width].map(|centimetres| f64::from(centimetres) / 100.0);
        let walls = format!("walls = [[1, 0, 2, {low}], [1, {high}, 2, 6]]\nextent = [3, 6]");
        let scene = |cell: &str| Scene::parse(&format!("[map]\n{walls}\n{cell}"));
        let scene =
            scene("").or_else(|error| scene(error.cause().split('`').nth(1).unwrap())).unwrap();
        let (map, column) = (scene.map(), scene.map().cell_at(Vec2::new(1.5, 0.0)));
        let open = (0..map.height() as i32).filter(|&y| map.is_open(column.offset(0, y))).count();
        let share = open as f64 * f64::from(map.cell_size()) / (high - low);
        assert!((0.9899..1.0001).contains(&share), "{walls}: {share}");
    }
}

#[test]
fn wide_rooms_round_rooms_and_cracks_are_no_doors() {
    let circle =
        (0..64).map(|step| (5.0 + 4.0 * Vec2::from_angle(step as f32 / 10.186)).to_array());
    for shapes in [
        "rooms = [[0.1, 0.1, 9.8, 9.7]]".to_owned(),
        "walls = [[0, 5, 4.9, 5.2], [5.1, 5, 10, 5.2]]".to_owned(),
        format!("rooms = [{:?}]", circle.collect::<Vec<_>>()),
    ] {
        assert!(map(&format!("[map]\nextent = [10, 10]\n{shapes}")).costs().contains(&Map::OPEN));
    }
}
