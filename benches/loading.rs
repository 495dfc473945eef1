//! Loading a map from a file of each format.

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::Path;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use png::ColorType;
use throng::{Map, MapFile, MapOptions, Scene};

fn write_text(path: &Path, map: &Map, header: &str, [wall, open]: [&str; 2]) {
    let mut text = String::from(header);
    for row in map.costs().chunks(map.width() as usize) {
        text.extend(row.iter().map(|&cost| if cost == Map::WALL { wall } else { open }));
        text.push('\n');
    }
    fs::write(path, text).unwrap();
}

fn write_png(path: &Path, map: &Map, kind: ColorType) {
    let pixel =
        |&cost: &u8| if cost == Map::WALL { [30, 30, 40, 255] } else { [240, 230, 210, 255] };
    let pixels = map.costs().iter().flat_map(|cost| pixel(cost).into_iter().take(kind.samples()));
    let file = BufWriter::new(File::create(path).unwrap());
    let mut encoder = png::Encoder::new(file, map.width(), map.height());
    encoder.set_color(kind);
    encoder.write_header().unwrap().write_image_data(&pixels.collect::<Vec<_>>()).unwrap();
}

fn write_tiled(path: &Path, map: &Map) {
    let size = format!("width='{}' height='{}'", map.width(), map.height());
    let tiles: Vec<&str> =
        map.costs().iter().map(|&cost| if cost == Map::WALL { "1" } else { "0" }).collect();
    let text = format!(
        "<?xml version='1.0'?><map version='1.10' orientation='orthogonal' {size} tilewidth='8' tileheight='8'>\
 <tileset firstgid='1' name='set' tilewidth='8' tileheight='8' tilecount='1'><image source='a.png' width='8' height='8'/></tileset>\
 <layer name='walls' {size}><data encoding='csv'>{}</data></layer></map>",
        tiles.join(",")
    );
    fs::write(path, text).unwrap();
}

fn write(path: &Path, map: &Map, kind: &str) {
    let side = map.width();
    let header = format!("type octile\nheight {side}\nwidth {side}\nmap\n");
    match kind {
        "map" => write_text(path, map, &header, ["@", "."]),
        "text" => write_text(path, map, "", ["#", "."]),
        "csv" => write_text(path, map, "", ["0,", "1,"]),
        "tmx" => write_tiled(path, map),
        "grey_png" => write_png(path, map, ColorType::Grayscale),
        _ => write_png(path, map, ColorType::Rgba),
    }
}

fn loading(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let mut group = criterion.benchmark_group("load");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for side in [1024, 4096, 16_384] {
        let text = format!("[map]\ngenerate = 'city'\nsize = [{side}, {side}]");
        let city = std::cell::LazyCell::new(|| Scene::parse(&text).unwrap());
        group.throughput(Throughput::Elements(side * side));
        for kind in ["map", "text", "csv", "grey_png", "rgba_png", "legend_png", "tmx"] {
            if kind == "tmx" && side > 4096 {
                continue;
            }
            let legend =
                (kind == "legend_png").then(|| ("#f0e6d2".into(), 2)).into_iter().collect();
            let options = MapOptions {
                legend,
                wall_layers: (kind == "tmx").then(|| "walls".into()).into_iter().collect(),
                ..MapOptions::default()
            };
            let path = folder.path().join(format!("{kind}{side}"));
            group.bench_function(format!("{side}/{kind}"), |bencher| {
                if !path.exists() {
                    write(&path, city.map(), kind);
                }
                bencher.iter(|| MapFile::load(&path, &options).unwrap());
            });
            _ = fs::remove_file(path);
        }
    }
}

criterion_group!(benches, loading);
criterion_main!(benches);
