//! Maps of the Tiled editor.

mod canvas;
mod files;
mod meaning;
mod objects;
mod outline;
mod painter;
mod raster;
mod schema;
mod screen;
mod sheets;
mod tile_data;
mod xml;

use std::collections::BTreeSet;

use glam::I64Vec2;
use tiled::Tile;

use super::map_file::Request;
use super::{LoadError, MapFile, MapFormat, MapOptions, quoted};
use crate::map::Map;
use canvas::{Canvas, Paint, Scale};
use painter::{Painter, own_cost};
use sheets::Sheet;

pub(super) fn read(text: &str, request: Request) -> Result<MapFile, LoadError> {
    let (map, options) = (files::parse(text, request)?, request.options);
    let sheets = sheets::flatten(&map, options)?;
    check_legend(&map, &sheets, options)?;
    let mut notes = sources_of_walls(&map, &sheets, options)?;
    if notes.is_empty() {
        return Err(sheets::ask_for_walls(&sheets, request.path));
    }

    let mut scale = Scale {
        cells_per_tile: options.cells_per_tile.into(),
        pixels_per_tile: map.tile_width.into(),
        origin: I64Vec2::ZERO,
    };
    let mut size = I64Vec2::new(map.width.into(), map.height.into()) * scale.cells_per_tile;
    if map.infinite() {
        (scale.origin, size) = extent(&sheets, scale, options)?;
        let [x, y] = scale.origin.div_euclid(I64Vec2::splat(scale.cells_per_tile)).to_array();
        notes.push(format!("The map is infinite. Cell 0,0 is in Tiled's tile {x},{y}."));
    }

    let bare = if options.floor_layers.is_empty() { Map::OPEN } else { Map::WALL };
    let mut painter = Painter::new(Canvas::new(scale, size, bare)?, &options.legend);
    let mut floors = sheets.iter().filter(|sheet| sheet.is_floor);
    floors.try_for_each(|sheet| painter.paint_all(sheet, Paint::Floor))?;
    sheets.iter().try_for_each(|sheet| painter.paint_costs(sheet))?;

    let size = (size.x as usize, size.y as usize);
    let file = MapFile::new(MapFormat::Tiled, size, painter.canvas.costs)?;
    Ok(MapFile { objects: objects::collect(&sheets, scale)?, notes, ..file })
}

/// The tiles that the tilesets describe, in no order.
fn described(map: &tiled::Map) -> impl Iterator<Item = Tile<'_>> {
    map.tilesets().iter().flat_map(|tileset| tileset.tiles().map(|(_, tile)| tile))
}

/// A misspelt entry would otherwise change nothing, and say nothing.
fn check_legend(map: &tiled::Map, sheets: &[Sheet], options: &MapOptions) -> Result<(), LoadError> {
    if options.legend.is_empty() {
        return Ok(());
    }
    let objects = sheets.iter().flat_map(Sheet::objects).map(|object| object.user_type.clone());
    let classes = described(map).map(|tile| tile.user_type.clone()).chain(objects);
    let classes: BTreeSet<String> = classes.filter(|class| !class.is_empty()).collect();
    let is_known = |key: &str| {
        sheets.iter().any(|sheet| sheet.is_called(key))
            || classes.iter().any(|class| meaning::same_name(class, key))
    };
    options.legend.iter().find(|(key, _)| !is_known(key)).map_or(Ok(()), |(key, _)| {
        let (key, layers) = (quoted(key), sheets::list(sheets));
        let cause = format!("the legend lists {key}, but no layer or class is called so. {layers}");
        Err(LoadError::new(cause))
    })
}

/// A sentence for each way in which the map or the options tell walls and costs from plain ground.
fn sources_of_walls(
    map: &tiled::Map,
    sheets: &[Sheet],
    options: &MapOptions,
) -> Result<Vec<String>, LoadError> {
    let has_content = |sheet: &&Sheet| {
        sheet.tiles().is_some()
            || sheet.objects().any(|it| outline::footprint(&it).points.len() > 1)
    };
    let layers = |wanted: fn(&Sheet) -> bool| {
        let chosen = sheets.iter().filter(|sheet| wanted(sheet)).filter(has_content);
        sheets::some_of(chosen.map(|sheet| quoted(&sheet.path)))
    };
    let mut notes = Vec::new();
    for (role, names) in [
        ("walls", layers(|sheet| sheet.cost == Some(Map::WALL))),
        ("floor", layers(|sheet| sheet.is_floor)),
        ("costs", layers(|sheet| sheet.cost > Some(Map::WALL))),
    ] {
        notes.extend((!names.is_empty()).then(|| format!("Layers of {role}: {names}.")));
    }

    let says = |tile: &Tile| {
        meaning::has_flag(&tile.properties)
            || meaning::cost(&tile.user_type, &tile.properties) != Ok(None)
            || meaning::listed(&options.legend, &tile.user_type).is_some()
    };
    let has_shapes =
        |tile: &Tile| tile.collision.as_ref().is_some_and(|it| !it.object_data().is_empty());
    let free = || sheets.iter().filter(|sheet| !sheet.is_forced);
    let tiles = || {
        let in_layers = free().any(|sheet| sheet.tiles().is_some());
        let shown = free().flat_map(Sheet::objects).filter_map(|it| it.get_tile()?.get_tile());
        described(map).filter(move |_| in_layers).chain(shown)
    };
    let mut objects = 0;
    for object in free().flat_map(Sheet::objects) {
        objects += usize::from(own_cost(&object, &options.legend)?.is_some());
    }
    for (applies, note) in [
        (
            tiles().any(|tile| says(&tile)),
            "Tiles give walls or costs by their class or properties.",
        ),
        (tiles().any(|tile| has_shapes(&tile)), "The collision shapes of tiles are walls."),
        (objects > 0, "Objects give walls or costs by their class or properties."),
    ] {
        notes.extend(applies.then(|| note.to_owned()));
    }
    Ok(notes)
}

/// The first cell and the size of the rectangle round an infinite map's tiles, walls and places.
fn extent(
    sheets: &[Sheet],
    scale: Scale,
    options: &MapOptions,
) -> Result<(I64Vec2, I64Vec2), LoadError> {
    let (mut min, mut end) = (I64Vec2::MAX, I64Vec2::MIN);
    let mut include = |from: I64Vec2, to: I64Vec2| (min, end) = (min.min(from), end.max(to));
    for sheet in sheets {
        scale.each_tile(sheet, |corner, _| {
            include(corner, corner + scale.cells_per_tile);
            Ok(())
        })?;
        for object in sheet.objects() {
            let cost = if sheet.is_forced { None } else { own_cost(&object, &options.legend)? };
            if cost.or(sheet.cost).is_some()
                || sheet.is_floor
                || objects::role(sheet, &object).is_some()
            {
                let [low, high] =
                    outline::footprint(&object).mapped(scale.to_cells(sheet)).bounds();
                let from = (low + raster::SLACK).floor();
                let to = (high - raster::SLACK).ceil().max(from + 1.0);
                include(from.as_i64vec2(), to.as_i64vec2());
            }
        }
    }
    match min.x < end.x {
        true => Ok((min, end.saturating_sub(min))),
        false => Err(LoadError::new("the map is infinite and has no tiles, so it has no size")),
    }
}
