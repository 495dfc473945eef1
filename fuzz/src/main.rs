//! Feeds libFuzzer's inputs to the parser that `FUZZ_TARGET` names. No target touches the disk.

#![no_main]

use std::io::{self, Cursor};
use std::path::Path;
use std::sync::LazyLock;

use throng::{MapFile, MapOptions, Scene, Simulation};

static TARGET: LazyLock<String> =
    LazyLock::new(|| std::env::var("FUZZ_TARGET").expect("FUZZ_TARGET names a target"));

libfuzzer_sys::fuzz_target!(|input: &[u8]| match TARGET.as_str() {
    "moving_ai" => map("a.map", input, legend(&[("S", 3), ("é", 0)])),
    "queries" => map("a.scen", input, legend(&[("T", 2)])),
    "text" => map("a.txt", input, legend(&[(" ", 0), ("0", 1), ("~", 9)])),
    "table" => map("a.csv", input, legend(&[("", 1), ("-1", 0), ("mud", 4)])),
    "png" => {
        let colours = legend(&[("#00f", 5), ("#ff0", 0), ("#808080", 2)]);
        map("a.png", input, MapOptions { pixels_per_cell: 3, ..colours })
    }
    "tiled" => {
        let floor_layers = vec!["ground".into()];
        map("a.tmx", input, MapOptions { floor_layers, cells_per_tile: 3, ..legend(&[("mud", 4)]) })
    }
    "scene" => scene(input),
    "snapshot" => snapshot(input),
    other => panic!("there is no target {other}"),
});

fn legend(entries: &[(&str, u8)]) -> MapOptions {
    let legend = entries.iter().map(|&(key, cost)| (key.into(), cost)).collect();
    MapOptions { legend, ..MapOptions::default() }
}

/// Form feeds part a Tiled map from its tileset and its template.
fn map(name: &str, input: &[u8], options: MapOptions) {
    let part = |number| input.split(|&byte| byte == b'\x0c').nth(number).unwrap_or_default();
    let open = |path: &Path| match path.extension().and_then(|extension| extension.to_str()) {
        Some("tmx") => Ok(Cursor::new(part(0))),
        Some("tsx") => Ok(Cursor::new(part(1))),
        Some("tx") => Ok(Cursor::new(part(2))),
        _ if path == Path::new(name) => Ok(Cursor::new(input)),
        Some("map") => Ok(Cursor::new(&include_bytes!("../seeds/moving_ai/plain.map")[..])),
        _ => Err(io::ErrorKind::NotFound.into()),
    };
    for options in [MapOptions::default(), options] {
        if let Ok(MapFile { map, objects, queries, .. }) = MapFile::load_with(name, &options, open)
        {
            assert!(queries.iter().all(|query| map.bounds().contains(query.to)));
            assert!(objects.iter().all(|object| object.area.min.cmple(object.area.max).all()));
            assert!(objects.iter().filter_map(|it| it.goal).all(|goal| goal < objects.len()));
        }
    }
}

fn scene(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else { return };
    // An escape could spell the key that opens a file.
    let opens_file = ["file", "\\u", "\\U", "\\x"].iter().any(|word| text.contains(word));
    // Large maps and crowds are legal, but would take all the time.
    let mut numbers = text.split(|symbol: char| !symbol.is_ascii_alphanumeric() && symbol != '_');
    let is_large = numbers.any(|word| {
        word.replace('_', "").parse().is_ok_and(|n: f64| (300.0..16_000_001.0).contains(&n))
    });
    if !opens_file
        && !is_large
        && let Ok(scene) = Scene::parse(text)
        && scene.map().costs().len() < 100_000
    {
        _ = scene.survey();
    }
}

/// The checksum is made right, since it would stop every change at the door.
fn snapshot(input: &[u8]) {
    let checksum = xxhash_rust::xxh3::xxh3_64(input).to_le_bytes();
    _ = Simulation::load(input);
    _ = Simulation::load(&[input, &checksum].concat());
}
