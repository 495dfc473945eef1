//! Tiled's objects, and the collision shapes of its tiles.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use throng::{MapOptions, Rect, Role, Vec2};

use crate::tmx::{layer, layer_of, objects, property, read, tileset};
use crate::{assert_refused, cells, plain};

fn fine(cells_per_tile: u32) -> MapOptions {
    MapOptions { cells_per_tile, ..plain() }
}

#[test]
fn collision_shapes_flip_with_their_tile() {
    let set = tileset(&[&objects("", "<object x='0' y='0' width='4' height='2'/>")]);
    let [h, v, d] = [1_u32 << 31, 1 << 30, 1 << 29];
    for (flips, expected) in [
        (0, "##.. .... .... ...."),
        (h, "..## .... .... ...."),
        (v, ".... .... .... ##.."),
        (d, "#... #... .... ...."),
        (d | h, "...# ...# .... ...."),
        (d | v, ".... .... #... #..."),
        (d | h | v, ".... .... ...# ...#"),
    ] {
        let tiles = layer_of("ground", [1, 1], "csv", &(1 | flips).to_string());
        assert_eq!(cells(read([1, 1], &[&set, &tiles], &fine(4))), expected, "{flips:x}");
    }
}

#[test]
fn a_shape_blocks_its_own_tile_however_thin_or_sloppy_and_no_other() {
    let set = tileset(&[
        &objects("", "<object x='-0.4' y='-0.3' width='8.9' height='8.7'/>"),
        &objects("", "<object x='8' y='0'><polyline points='0,0 0,8'/></object>"),
        &objects("", "<object x='4' y='4'><point/></object>"),
    ]);
    let tiles = layer("ground", "000000 010203 000000");
    assert_eq!(cells(read([6, 3], &[&set, &tiles], &plain())), "...... .#.#.. ......");
}

#[test]
fn a_large_tile_stands_on_the_bottom_left_of_its_square() {
    let shape = objects("", "<object x='8' y='0' width='8' height='8'/>");
    let set = tileset(&[&format!("<image source='tree.png' width='16' height='24'/>{shape}")]);
    assert_eq!(
        cells(read([3, 3], &[&set, &layer("trees", "000 000 100")], &plain())),
        ".#. ... ..."
    );
    let scaled =
        objects("things", "<object gid='2147483649' x='0' y='24' width='32' height='24'/>");
    assert_eq!(cells(read([3, 3], &[&set, &scaled], &plain())), "##. ... ...");
}

#[test]
fn objects_are_walls_in_the_cells_that_they_touch() {
    for (object, expected) in [
        ("<object x='8' y='0' width='16' height='8'/>", ".##. .... .... ...."),
        ("<object x='7' y='7' width='2' height='2'/>", "##.. ##.. .... ...."),
        ("<object x='16' y='8' width='16' height='8' rotation='90'/>", ".... .#.. .#.. ...."),
        ("<object x='3' y='3' width='26' height='26'><ellipse/></object>", "#### #### #### ####"),
        ("<object x='5' y='5' width='22' height='22'><ellipse/></object>", ".##. #### #### .##."),
        ("<object x='0' y='8' width='32' height='8'><capsule/></object>", ".... #### .... ...."),
        ("<object><polygon points='0,0 32,32 0,32'/></object>", "#... ##.. ###. ####"),
        ("<object><polyline points='0,8 24,8 24,32'/></object>", ".... #### ...# ...#"),
        ("<object x='-90' y='24' width='900' height='900'/>", ".... .... .... ####"),
        (
            "<object gid='1' x='8' y='16'/><object name='exit' width='8' height='8'/>",
            ".... .#.. .... ....",
        ),
    ] {
        let content = [&*tileset(&[]), &objects("Obstacles", object)];
        assert_eq!(cells(read([4, 4], &content, &plain())), expected, "{object}");
    }
}

#[test]
fn offsets_add_up_through_groups() {
    let rock =
        objects("walls", "<object width='8' height='8'/>").replace(" name", " offsety='8' name");
    let group = format!("<group offsetx='8'>{rock}{}</group>", layer("walls", "010 000"));
    assert_eq!(cells(read([3, 2], &[&group], &plain())), "..# .#.");
}

#[test]
fn a_polygon_walls_the_cells_that_hold_a_point_of_it_and_no_far_ones() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    for _ in 0..100 {
        let mut random = || (rng.random::<f32>() * 112.0 - 8.0).round();
        let corners: Vec<Vec2> = (0..5).map(|_| Vec2::new(random(), random())).collect();
        let points: Vec<String> = corners.iter().map(|it| format!("{},{}", it.x, it.y)).collect();
        let polygon = format!("<object><polygon points='{}'/></object>", points.join(" "));
        let map = read([12, 12], &[&objects("walls", &polygon)], &plain()).unwrap().map;

        let edges = || (0..5).map(|n| (corners[n], corners[(n + 1) % 5]));
        let is_inside = |point: Vec2| {
            let spanning = edges().filter(|(a, b)| (a.y < point.y) != (b.y < point.y));
            spanning.filter(|(a, b)| a.lerp(*b, (point.y - a.y) / (b.y - a.y)).x < point.x).count()
                % 2
                == 1
        };
        let border: Vec<Vec2> = edges()
            .flat_map(|(a, b)| (0..=400).map(move |n| a.lerp(b, n as f32 / 400.0)))
            .collect();
        for cell in map.bounds().cells() {
            let centre = map.centre_of(cell) * 8.0;
            let gap =
                border.iter().map(|&it| (it - centre).abs().max_element()).fold(f32::MAX, f32::min);
            if is_inside(centre) || gap < 3.9 {
                assert!(!map.is_open(cell), "{polygon} misses {cell}");
            } else if gap > 4.3 {
                assert!(map.is_open(cell), "{polygon} spills into {cell}");
            }
        }
    }
}

#[test]
fn objects_mark_spawn_areas_and_goals() {
    let spawn = |goal: &str| {
        let properties = property("count", "int", "12").replace("</properties>", "")
            + &property("goal", "object", goal).replace("<properties>", "");
        format!(
            "<object id='1' class='Spawn' x='0' y='4' width='16' height='8'>{properties}</object>"
        )
    };
    let others = "<object id='2' x='1' y='1'/><object id='3' x='20' y='4'><point/></object>\
                  <object id='4' name='Café' x='8' y='0' width='8' height='8'/>";
    let read = |goal: &str| {
        let exits = objects("Exits", "<object id='5' x='24' y='0' width='8' height='16'/>");
        read(
            [4, 2],
            &[&layer("walls", "0000 0000"), &objects("a", &(spawn(goal) + others)), &exits],
            &fine(2),
        )
    };
    let found = read("3").unwrap().objects;
    let seen: Vec<_> =
        found.iter().map(|it| (&*it.name, it.role, it.area, it.count, it.goal)).collect();
    assert_eq!(
        seen,
        [
            ("", Some(Role::Spawn), Rect::new(0.0, 1.0, 4.0, 3.0), Some(12), Some(1)),
            ("", None, Rect::new(5.0, 1.0, 5.0, 1.0), None, None),
            ("Café", None, Rect::new(2.0, 0.0, 4.0, 2.0), None, None),
            ("", Some(Role::Exit), Rect::new(6.0, 0.0, 8.0, 4.0), None, None),
        ]
    );
    let by_name = read("café").unwrap().objects;
    assert_eq!(by_name[by_name[0].goal.unwrap()].name, "Café");
    assert_refused(read("9"), "object 1: its `goal` is `9`, but no object is that");
}

#[test]
fn an_object_that_shows_a_tile_has_the_role_of_its_class() {
    let set = tileset(&[""]).replace("id='0'", "id='0' type='exit'");
    let content = [&*set, &layer("walls", "00"), &objects("a", "<object gid='1' x='8' y='8'/>")];
    let found = &read([2, 1], &content, &plain()).unwrap().objects[0];
    assert_eq!((found.role, found.area), (Some(Role::Exit), Rect::new(1.0, 0.0, 2.0, 1.0)));
}
