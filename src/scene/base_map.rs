//! The map that a scene starts from, before any shapes are drawn on it.

use std::path::Path;

use toml::Spanned;

use super::Source;
use super::file::{MapTable, in_order};
use super::values::Layers;
use crate::formats::{LoadError, MapFile, MapFormat, MapObject, MapOptions, Query, Role};
use crate::map::{Map, Rect};

/// What a map's file holds beside its cells.
#[derive(Debug, Default)]
pub(super) struct Origin {
    pub format: Option<MapFormat>,
    pub notes: Vec<String>,
    pub queries: Vec<Query>,
    /// In world units, and cut to the map. One that lies wholly off it has no role.
    pub objects: Vec<MapObject>,
}

impl Origin {
    pub fn split(file: MapFile, cell_size: f32) -> (Map, Self) {
        let MapFile { map, format, mut notes, queries, mut objects } = file;
        let whole = Rect::from_size(map.world_size());
        for object in &mut objects {
            let Rect { min, max } = object.area;
            if (max.cmplt(whole.min) | min.cmpgt(whole.max)).any() && object.role.take().is_some() {
                notes
                    .push(format!("The spawn area or goal at {min} is off the map, and left out."));
            }
            object.area =
                Rect { min: whole.clamp(min) * cell_size, max: whole.clamp(max) * cell_size };
        }
        (map, Self { format: Some(format), notes, queries, objects })
    }
}

/// The objects of this name, or else those whose role it names.
pub(super) fn objects_called(objects: &[MapObject], name: &str) -> Vec<Rect> {
    let areas = |wanted: &dyn Fn(&MapObject) -> bool| -> Vec<Rect> {
        objects.iter().filter(|object| wanted(object)).map(|object| object.area).collect()
    };
    let name = name.to_lowercase();
    let named = areas(&|object| !name.is_empty() && object.name.to_lowercase() == name);
    match Role::named(&name) {
        Some(role) if named.is_empty() => areas(&|object| object.role == Some(role)),
        _ => named,
    }
}

pub(super) fn read(
    source: &Source,
    table: &Spanned<MapTable>,
    seed: u64,
) -> Result<(Map, Origin), LoadError> {
    let MapTable { file, rows, size, extent, generate, cell_size, .. } = table.get_ref();
    let with_cell_size = |map: Map| match cell_size {
        Some(size) => {
            map.with_cell_size(*size.get_ref() as f32).map_err(|error| source.blame(size, error))
        }
        None => Ok(map),
    };
    let (options, mut origin) = (options(source, table.get_ref())?, Origin::default());
    let mut map = match (file, rows, size, extent, generate) {
        (Some(file), None, None, None, None) => {
            let folder = source.path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
            let loaded = MapFile::load(folder.join(file.get_ref()), &options);
            let loaded = loaded.map_err(|error| match error.place() {
                Some(_) => error,
                None => source.blame(file, error),
            })?;
            let map;
            (map, origin) =
                Origin::split(loaded, cell_size.as_ref().map_or(1.0, |it| *it.get_ref() as f32));
            map
        }
        (None, Some(rows), None, None, None) => read_rows(source, rows, &options.legend)?,
        (None, None, Some(size), None, _) => {
            let [width, height] = *size.get_ref();
            Map::new(width, height).map_err(|error| source.blame(size, error))?
        }
        (None, None, None, Some(extent), _) => {
            // A bad cell size is to blame for the size that follows from it.
            with_cell_size(Map::new(1, 1).expect("a legal size"))?;
            let cell = cell_size.as_ref().map_or(1.0, |size| *size.get_ref());
            let [width, height] = extent.get_ref().map(|side| (side / cell - 1e-6).ceil() as u32);
            Map::new(width, height)
                .map_err(|error| source.blame(extent, format!("with cells of {cell}, {error}")))?
        }
        _ => {
            let cause = "a map needs exactly one of `file`, `rows`, `size` and `extent`; \
                         `generate` needs one of the last two";
            return Err(source.blame(table, cause));
        }
    };
    generate.inspect(|generator| generator.draw(&mut map, seed));
    Ok((with_cell_size(map)?, origin))
}

fn options(source: &Source, table: &MapTable) -> Result<MapOptions, LoadError> {
    let MapTable { legend, wall_layers, floor_layers, cells_per_tile, pixels_per_cell, .. } = table;
    let for_a_file = [
        legend.as_ref().filter(|_| table.rows.is_none()).map(Spanned::span),
        wall_layers.as_ref().or(floor_layers.as_ref()).map(Spanned::span),
        cells_per_tile.as_ref().or(pixels_per_cell.as_ref()).map(Spanned::span),
    ];
    if let Some(span) = for_a_file.into_iter().flatten().next().filter(|_| table.file.is_none()) {
        return Err(
            source.error_at(span.start, "this says how to read a `file`, and there is none")
        );
    }
    let entries = legend.iter().flat_map(|legend| in_order(legend.get_ref()));
    let names = |layers: &Option<Spanned<Layers>>| {
        layers.as_ref().map_or(Vec::new(), |layers| layers.get_ref().names().to_vec())
    };
    let or_one = |number: &Option<Spanned<u32>>| number.as_ref().map_or(1, |it| *it.get_ref());
    Ok(MapOptions {
        legend: entries.map(|(key, cost)| (key.clone(), cost.get_ref().0)).collect(),
        wall_layers: names(wall_layers),
        floor_layers: names(floor_layers),
        cells_per_tile: or_one(cells_per_tile),
        pixels_per_cell: or_one(pixels_per_cell),
    })
}

fn read_rows(
    source: &Source,
    rows: &Spanned<String>,
    legend: &[(String, u8)],
) -> Result<Map, LoadError> {
    Map::from_rows_with(rows.get_ref(), legend).map_err(|error| {
        // The string's last line ends the value, so lines count back from there.
        let from_end = error.place().and_then(|(line, column)| {
            let back = rows.get_ref().split('\n').count().checked_sub(line)?;
            let raw =
                source.text[rows.span()].rsplit('\n').nth(back).filter(|_| line > 1 || back > 0)?;
            let before: usize = raw.chars().take(column - 1).map(char::len_utf8).sum();
            Some(raw.as_ptr().addr() - source.text.as_ptr().addr() + before)
        });
        source.error_at(from_end.unwrap_or(rows.span().start), error.cause())
    })
}
