//! Tiled's layers, tilesets and properties.

use std::io::Read;

use base64::Engine;
use flate2::Compression;
use flate2::read::{GzEncoder, ZlibEncoder};
use throng::MapOptions;

use crate::tmx::{layer, layer_of, map, objects, property, read, tileset, walls};
use crate::{assert_refused, cells, legend, load, load_from, plain, savings};

fn base64(mut source: impl Read) -> String {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes).unwrap();
    base64::engine::general_purpose::STANDARD.encode(bytes)
}

#[test]
fn every_encoding_gives_the_same_cells_however_the_file_was_saved() {
    let raw = [1_u32, 0, 0, 0, 0xe000_0002, 0].map(u32::to_le_bytes);
    let (raw, level) = (raw.as_flattened(), Compression::default());
    let elements = "<tile gid='1'/><tile/><tile gid='0'/>\n<tile/><tile gid='3758096386'/><tile/>";
    for (format, data) in [
        ("", elements.into()),
        ("csv", "1,0,0,\n0,3758096386,0".into()),
        ("csv", "1, 0, 0, <!-- a note -->\n<![CDATA[0, 2, 0,]]>".into()),
        ("csv", "1,0,0,&#13;&#xA;0,2,0".into()),
        ("base64", base64(raw)),
        ("base64", format!("  {}\n  {}", base64(&raw[..12]), base64(&raw[12..]))),
        ("base64 zlib", base64(ZlibEncoder::new(raw, level))),
        ("base64 gzip", base64(GzEncoder::new(raw, level))),
        ("base64 zstd", base64(&zstd::encode_all(raw, 0).unwrap()[..])),
    ] {
        for text in savings(&map([3, 2], &layer_of("Rock &amp; ice", [3, 2], format, &data))) {
            assert_eq!(cells(load("a.tmx", &text, &walls("rock & ICE"))), "#.. .#.", "{text}");
        }
    }
}

#[test]
fn tiles_say_what_they_cost_and_no_upper_layer_opens_a_wall() {
    let set = tileset(&[
        &property("Solid", "bool", "true"),
        &property("walkable", "bool", "false"),
        &property("collides", "bool", "false"),
        &property("cost", "int", "4"),
        &property("cost", "float", "2.0"),
        &property("tint", "color", ""),
    ]);
    let content = [&*set, &layer("ground", "123456 444411"), &layer("above", "000000 053153")];
    assert_eq!(cells(read([6, 2], &content, &plain())), "##.42. 424###");
    assert_eq!(cells(read([6, 2], &content, &legend(&[("ground", 7)]))), "777777 727#27");
}

#[test]
fn layers_are_chosen_by_name_path_group_or_property() {
    let hidden = layer("Collision", "1000").replace("<layer", "<layer visible='0'");
    let group =
        format!("<group name='town'>{}{}</group>", layer("houses", "0100"), layer("trees", "0010"));
    let mud = layer("mud", "1111").replace("<data", &(property("cost", "int", "3") + "<data"));
    let read = |options: &MapOptions| cells(read([4, 1], &[&hidden, &group, &mud], options));
    assert_eq!(read(&plain()), "#333");
    assert_eq!(read(&walls("town")), "3##3");
    assert_eq!(read(&walls("town/trees")), "33#3");
    assert_eq!(read(&MapOptions { floor_layers: vec!["town".into()], ..walls("houses") }), "##3#");
}

#[test]
fn classes_take_costs_from_the_legend() {
    let set = tileset(&["", ""])
        .replace("id='0'", "id='0' class='Swamp'")
        .replace("id='1'", "id='1' type='wall'");
    let content = [&*set, &layer("ground", "123")];
    assert_eq!(cells(read([3, 1], &content, &legend(&[("swamp", 6)]))), "6#.");
    assert_refused(
        read([3, 1], &content, &legend(&[("swmap", 6)])),
        "lists `swmap`, but no layer or class",
    );
}

#[test]
fn tilesets_and_templates_are_read_from_beside_the_file_that_names_them() {
    let level = map(
        [3, 1],
        &format!(
            "<tileset firstgid='5' source='art/set.tsx'></tileset>{}{}",
            layer("ground", "506"),
            objects("things", "<object template='art/crate.tx' x='8' y='8'/>")
        ),
    );
    let set = tileset(&[&property("cost", "int", "2"), &property("wall", "bool", "true")]);
    let template = "<template><tileset firstgid='1' source='set.tsx'/><object gid='2'/></template>";
    let with = |set: &str| {
        let files = [("a.tmx", &*level), ("art/crate.tx", template), ("art/set.tsx", set)];
        load_from(&files.map(|(name, text)| (name, text.as_bytes())), &plain())
    };
    assert_eq!(cells(with(&set)), "2##");
    assert_refused(with("{ \"tiles\": [] }"), "art/set.tsx: this is Tiled's JSON format");
    assert_refused(
        with("\n<tileset tilewidth='x'/>"),
        "art/set.tsx:2:1: `tilewidth` of <tileset> is `x`",
    );
    assert_refused(
        with(&tileset(&[&objects("", "<object template='crate.tx'/>")])),
        "refers back to itself",
    );
    assert_refused(
        load("a.tmx", &level, &plain()),
        "a.tmx: cannot read the tileset or template art/set.tsx",
    );
}

#[test]
fn an_infinite_map_is_the_rectangle_round_what_is_on_it() {
    let chunk = |x: i32, y: i32, tiles: &str| {
        format!("<chunk x='{x}' y='{y}' width='2' height='2'>{tiles}</chunk>")
    };
    let rock =
        layer_of("walls", [9, 9], "csv", &(chunk(-2, -2, "0,0,0,1") + &chunk(0, 0, "0,1,0,0")));
    let exit = objects("places", "<object name='exit' x='16' y='8' width='8' height='8'/>");
    let file = load(
        "a.tmx",
        map([9, 9], &(rock + &exit)).replace("infinite='0'", "infinite='1'"),
        &plain(),
    );
    assert_eq!(file.clone().unwrap().objects[0].area, throng::Rect::new(3.0, 2.0, 4.0, 3.0));
    assert!(file.clone().unwrap().notes[1].ends_with("Tiled's tile -1,-1."));
    assert_eq!(cells(file), "#... ..#. ....");
}

#[test]
fn a_map_that_does_not_say_what_is_a_wall_shows_scene_lines_that_work() {
    let content = [
        &*layer("ground", "11"),
        &layer("a &quot;b&quot; \\ &apos;c", "01"),
        &objects("things", ""),
    ];
    let message = read([2, 1], &content, &plain()).unwrap_err();
    assert!(
        message.contains(r#"`ground` (tiles), `a "b" \ 'c` (tiles), `things` (objects)."#),
        "{message}"
    );
    let lines: toml::Table = message[message.find("[map]").unwrap()..].parse().unwrap();
    assert_eq!(lines["map"]["file"].as_str(), Some("a.tmx"));
    assert_eq!(
        cells(read([2, 1], &content, &walls(lines["map"]["wall_layers"][0].as_str().unwrap()))),
        ".#"
    );
    assert_refused(
        read([2, 1], &content, &walls("rock")),
        "names `rock`, but no layer of tiles or objects",
    );
}

#[test]
fn a_bad_map_is_refused_with_its_place_and_cause() {
    let good = map([2, 1], &layer("walls", "10"));
    let deep = format!("{}<layer", "<group>".repeat(5000));
    for (from, to, expected) in [
        (
            "orthogonal",
            "isometric",
            "a.tmx:2:1: the map is not a square grid: its orientation is `isometric`",
        ),
        ("tilewidth='8'", "tilewidth='16'", "not a square grid: its tiles are 16×8 pixels"),
        ("1,0", "1", "a.tmx:4:1: there are 1 tiles here, but the size gives 2"),
        ("1,0", "1,0,0", "more tiles here than the 2"),
        ("1,0", "1,-1", "tile 2 is `-1`"),
        ("1,0", "1,0&amp;0", "tile 2 is `0&amp;0`"),
        ("1,0", "<chunk/>", "only an infinite map"),
        ("infinite='0'", "infinite='1'", "must be in <chunk> elements"),
        ("'csv'", "'base64'", "the tiles are damaged"),
        ("'csv'", "'base64' compression='lzma'", "the compression is `lzma`"),
        ("name='walls' width='2'", "", "a.tmx:3:1: <layer> lacks its `width`"),
        ("</map>", "", "the file is cut short"),
        ("</data>", "", "a.tmx:6:1: the XML is damaged"),
        ("<layer", &deep, "nested more than 48 deep"),
        ("<data", &(property("cost", "float", "0.5") + "<data"), "layer `walls`: `cost` is `0.5`"),
        (&good, "<tileset/>", "this is a tileset or template"),
    ] {
        assert_refused(load("a.tmx", good.replace(from, to), &plain()), expected);
    }
}
