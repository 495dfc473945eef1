//! Other people's files. `THRONG_MAPS` names a folder of Moving AI maps, and `THRONG_TILED` the
//! `assets` folder of the `tiled` crate's repository.

use std::fs;
use std::path::{Path, PathBuf};

use throng::{Map, MapFile};

use crate::plain;

fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let expand =
        |path: PathBuf| if path.is_dir() { files_in(&path, extension) } else { vec![path] };
    entries
        .flat_map(expand)
        .filter(|path| path.extension().is_some_and(|it| it == extension))
        .collect()
}

fn files(variable: &str, extension: &str) -> Vec<PathBuf> {
    let folder = std::env::var_os(variable).unwrap_or_else(|| panic!("set {variable}"));
    let files = files_in(folder.as_ref(), extension);
    assert!(!files.is_empty());
    files
}

#[test]
#[ignore = "needs THRONG_MAPS"]
fn every_moving_ai_file_gives_the_cells_and_queries_that_it_spells() {
    for path in files("THRONG_MAPS", "map") {
        let (text, map) = (fs::read_to_string(&path).unwrap(), Map::load(&path).unwrap());
        let rows: Vec<&str> = text.split_whitespace().skip(7).collect();
        let open: Vec<u8> = rows.concat().chars().map(|it| ".GS".contains(it).into()).collect();
        assert!(map.height() as usize == rows.len() && map.costs() == open, "{path:?}");
    }
    for path in files("THRONG_MAPS", "scen") {
        let rows = fs::read_to_string(&path).unwrap().matches(".map").count();
        assert_eq!(MapFile::load(&path, &plain()).unwrap().queries.len(), rows, "{path:?}");
    }
}

/// The tiles of a layer as the `tiled` crate reads them unaided, cropped as an infinite map is.
#[cfg(feature = "tiled")]
fn expected_cells(
    map: &tiled::Map,
    layers: &[tiled::Layer],
    walls: &tiled::Layer,
) -> (u32, Vec<u8>) {
    use throng::{Cell, CellRect};
    let has = |layer: &tiled::Layer, at: Cell| {
        layer.as_tile_layer().unwrap().get_tile(at.x, at.y).is_some()
    };
    let mut area =
        CellRect::new(Cell::new(0, 0), Cell::new(map.width as i32 - 1, map.height as i32 - 1));
    if map.infinite() {
        let around = CellRect::new(Cell::new(-99, -99), Cell::new(99, 99)).cells();
        let used = around.filter(|&cell| layers.iter().any(|layer| has(layer, cell)));
        let (xs, ys): (Vec<i32>, Vec<i32>) = used.map(|cell| (cell.x, cell.y)).unzip();
        let corner = |pick: fn(i32, i32) -> i32| {
            [&xs, &ys].map(|all| all.iter().copied().reduce(pick).unwrap())
        };
        let [min, max] = [corner(i32::min), corner(i32::max)].map(|[x, y]| Cell::new(x, y));
        area = CellRect::new(min, max);
    }
    (
        (area.max.x - area.min.x + 1) as u32,
        area.cells().map(|cell| (!has(walls, cell)).into()).collect(),
    )
}

/// The crate cannot read tiles as XML elements.
#[cfg(feature = "tiled")]
fn with_csv_for_elements(path: &Path) -> std::io::Result<std::io::Cursor<String>> {
    let mut text = fs::read_to_string(path)?;
    if let (Some(start), Some(end)) = (text.find("<data>"), text.find("</data>")) {
        let tiles = text[start..end].split("<tile").skip(1);
        let tiles: Vec<&str> = tiles.map(|tile| tile.split('"').nth(1).unwrap_or("0")).collect();
        text.replace_range(start..end, &format!("<data encoding='csv'>{}", tiles.join(",")));
    }
    Ok(std::io::Cursor::new(text))
}

#[test]
#[ignore = "needs THRONG_TILED"]
#[cfg(feature = "tiled")]
fn every_tiled_map_gives_each_layer_as_walls_or_says_why_not() {
    use crate::tmx::walls;
    fn tile_layers(layer: tiled::Layer) -> Vec<tiled::Layer> {
        match layer.as_group_layer() {
            Some(group) => group.layers().flat_map(tile_layers).collect(),
            None => layer.as_tile_layer().map(|_| layer).into_iter().collect(),
        }
    }
    for path in files("THRONG_TILED", "tmx") {
        let reference =
            tiled::Loader::with_reader(with_csv_for_elements).load_tmx_map(&path).unwrap();
        let layers: Vec<_> = reference.layers().flat_map(tile_layers).collect();
        let refusal = || Map::load(&path).unwrap_err().to_string();
        if reference.orientation != tiled::Orientation::Orthogonal {
            assert!(refusal().contains("not a square grid"), "{path:?}");
        } else if layers.is_empty() {
            assert!(refusal().contains("has no tile layer"), "{path:?}");
        } else {
            for layer in &layers {
                let map = MapFile::load(&path, &walls(&layer.name)).unwrap().map;
                let read = (map.width(), map.costs().to_vec());
                assert!(
                    read == expected_cells(&reference, &layers, layer),
                    "{path:?}: {}",
                    layer.name
                );
            }
        }
    }
}
