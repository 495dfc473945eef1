//! The map that a scene starts from, before any shapes are drawn on it.

use std::path::Path;

use toml::Spanned;

use super::Source;
use super::file::MapTable;
use crate::formats::LoadError;
use crate::map::Map;

pub(super) fn read(
    source: &Source,
    table: &Spanned<MapTable>,
    seed: u64,
) -> Result<Map, LoadError> {
    let MapTable { file, rows, size, extent, generate, cell_size, .. } = table.get_ref();
    let with_cell_size = |map: Map| match cell_size {
        Some(size) => {
            map.with_cell_size(*size.get_ref() as f32).map_err(|error| source.blame(size, error))
        }
        None => Ok(map),
    };
    let mut map = match (file, rows, size, extent, generate) {
        (Some(file), None, None, None, None) => {
            let folder = source.path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
            Map::load(folder.join(file.get_ref())).map_err(|error| match error.place() {
                Some(_) => error,
                None => source.blame(file, error),
            })?
        }
        (None, Some(rows), None, None, None) => read_rows(source, rows)?,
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
    with_cell_size(map)
}

fn read_rows(source: &Source, rows: &Spanned<String>) -> Result<Map, LoadError> {
    Map::from_rows(rows.get_ref()).map_err(|error| {
        // The string's last line ends the value, so lines count back from there.
        let from_end = error.place().and_then(|(line, column)| {
            let back = rows.get_ref().split('\n').count() - line;
            let raw =
                source.text[rows.span()].rsplit('\n').nth(back).filter(|_| line > 1 || back > 0)?;
            Some(raw.as_ptr().addr() - source.text.as_ptr().addr() + column - 1)
        });
        source.error_at(from_end.unwrap_or(rows.span().start), error.cause())
    })
}
