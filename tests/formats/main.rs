//! Map files of every format, as people and their tools save them.

#[cfg(feature = "png")]
mod plans;
mod published;
#[cfg(all(feature = "cli", feature = "png", feature = "tiled"))]
mod scenes;
mod tables;
mod text;
#[cfg(feature = "tiled")]
mod tiled_layers;
#[cfg(feature = "tiled")]
mod tiled_shapes;
#[cfg(feature = "tiled")]
mod tmx;

use std::io::{Cursor, ErrorKind};
use std::path::Path;

use throng::{Map, MapFile, MapOptions};

/// Reads the first of `files`, which may refer to the others.
fn load_from(files: &[(&str, &[u8])], options: &MapOptions) -> Result<MapFile, String> {
    let open = |path: &Path| {
        let file = files.iter().find(|(name, _)| path == Path::new(name));
        file.map(|(_, bytes)| Cursor::new(*bytes)).ok_or(ErrorKind::NotFound.into())
    };
    MapFile::load_with(files[0].0, options, open).map_err(|error| error.to_string())
}

fn load(name: &str, bytes: impl AsRef<[u8]>, options: &MapOptions) -> Result<MapFile, String> {
    load_from(&[(name, bytes.as_ref())], options)
}

fn plain() -> MapOptions {
    MapOptions::default()
}

fn legend(entries: &[(&str, u8)]) -> MapOptions {
    let legend = entries.iter().map(|&(key, cost)| (key.into(), cost)).collect();
    MapOptions { legend, ..plain() }
}

/// A map's rows as they would be typed, with a space between them.
fn drawn(map: &Map) -> String {
    let symbol = |&cost: &u8| match cost {
        Map::WALL => '#',
        Map::OPEN => '.',
        cost => char::from_digit(cost.into(), 10).unwrap_or('+'),
    };
    let rows = map.costs().chunks(map.width() as usize);
    rows.map(|row| row.iter().map(symbol).collect()).collect::<Vec<String>>().join(" ")
}

#[track_caller]
fn cells(file: Result<MapFile, String>) -> String {
    drawn(&file.unwrap_or_else(|error| panic!("{error}")).map)
}

#[track_caller]
fn assert_refused(file: Result<MapFile, String>, expected: &str) {
    let message = file.expect_err(expected);
    assert!(message.contains(expected), "expected {expected:?} in {message:?}");
}

/// The same text as other systems and editors save it.
fn savings(text: &str) -> [String; 7] {
    [
        text.into(),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', "  \n\n"),
        format!("\u{feff}{text}"),
        format!("\n \n{text}\n\n"),
        text.trim_end_matches('\n').into(),
    ]
}

#[test]
#[cfg(all(feature = "png", feature = "tiled"))]
fn one_map_saved_in_each_format_gives_the_same_cells() {
    let city = throng::Scene::built_in("city").unwrap().map().clone();
    let (width, height) = (city.width(), city.height());
    let open: Vec<u8> = city.costs().iter().map(|&cost| cost.min(1)).collect();
    let spelt = |[wall, ground]: [&str; 2], between: &str, end: &str| {
        let cells: Vec<&str> = open.iter().map(|&it| if it == 0 { wall } else { ground }).collect();
        cells.chunks(width as usize).map(|row| row.join(between)).collect::<Vec<_>>().join(end)
    };
    let header = format!("type octile\nheight {height}\nwidth {width}\nmap\n");
    let greys: Vec<u8> = open.iter().map(|&open| 255 * open).collect();
    let layer = tmx::layer_of("Walls", [width, height], "csv", &spelt(["7", "0"], ",", ",\n"));
    for (name, bytes) in [
        ("a.map", (header + &spelt(["@", "."], "", "\n")).into_bytes()),
        ("a.txt", spelt(["#", "."], "", "\n").into()),
        ("a.csv", spelt(["0", "1"], ",", "\n").into()),
        ("a.png", plans::grey(width, &greys)),
        ("a.tmx", tmx::map([width, height], &layer).into()),
    ] {
        for name in [name, &name.to_uppercase(), "no extension"] {
            let map = load(name, &bytes, &plain()).unwrap().map;
            assert!(map.width() == width && map.costs() == open, "{name}");
        }
    }
}

#[test]
fn a_file_that_is_no_map_is_named_for_what_it_is() {
    for (name, bytes, expected) in [
        ("a.png", &b"\xff\xd8\xff\xe0"[..], "a.png: this is a JPEG image; save it as PNG"),
        ("a.xlsx", b"PK\x03\x04", "save the sheet as CSV"),
        ("a.png", b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        ("a.png", b"Not found", "the file is text, not a PNG image"),
        ("a.tmj", b" { \"height\": 3 }", "this is Tiled's JSON format"),
        ("a.json", b"{ \"layers\": [] }", "this is Tiled's JSON format"),
        ("a.csv", b"\xff\xfe1\0,\x001\0", "a.csv:1:1: the text is not UTF-8"),
        ("a.txt", b"..\n.\xe9", "a.txt:2:2: the text is not UTF-8"),
        ("a.bin", b"\x01\0\x02", "neither UTF-8 text nor a PNG image"),
        ("a.toml.txt", b"seed = 1\n[map]\n", "this is a scene"),
        ("a.txt", b" \n", "the file is empty"),
    ] {
        assert_refused(load(name, bytes, &plain()), expected);
    }
}

#[test]
fn an_option_for_another_format_is_refused() {
    let walls = MapOptions { wall_layers: vec!["a".into()], ..plain() };
    assert_refused(
        load("a.txt", "..", &walls),
        "`wall_layers` applies to a Tiled map, but this is a text",
    );
    assert_refused(load("a.txt", "..", &legend(&[("#00f", 2)])), "single characters, not `#00f`");
}

#[test]
#[cfg(not(any(feature = "png", feature = "tiled")))]
fn a_lean_build_names_the_feature_that_a_file_needs() {
    assert_refused(load("a.png", b"\x89PNG\r\n", &plain()), "without the feature `png`");
    assert_refused(load("a.tmx", "<map/>", &plain()), "without the feature `tiled`");
}
