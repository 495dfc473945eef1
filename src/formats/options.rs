//! What a map file cannot say for itself.

use super::{LoadError, MapFormat};

/// How to read a map file. An option that does not apply to the file's format is an error.
#[derive(Clone, Debug, PartialEq)]
pub struct MapOptions {
    /// The cost, or [`Map::WALL`], that something in the file stands for: a character of a text
    /// grid, a value in a table, a colour `#rrggbb` of a floor plan, or a layer or class of a Tiled
    /// map. It holds up to 256 entries.
    ///
    /// [`Map::WALL`]: crate::Map::WALL
    pub legend: Vec<(String, u8)>,
    /// The layers of a Tiled map whose tiles and shapes are walls.
    pub wall_layers: Vec<String>,
    /// The layers of a Tiled map that are its floor. Whatever they leave bare is a wall.
    pub floor_layers: Vec<String>,
    /// How many cells span a tile of a Tiled map, from 1 to 64. More follow shapes more closely.
    pub cells_per_tile: u32,
    /// How many pixels of a floor plan span a cell. A cell with any wall in it is a wall.
    pub pixels_per_cell: u32,
}

impl Default for MapOptions {
    fn default() -> Self {
        let (legend, wall_layers, floor_layers) = Default::default();
        Self { legend, wall_layers, floor_layers, cells_per_tile: 1, pixels_per_cell: 1 }
    }
}

impl MapOptions {
    const MOST_ENTRIES: usize = 256;
    const MOST_CELLS_PER_TILE: u32 = 64;

    pub(crate) fn check(&self, format: MapFormat) -> Result<(), LoadError> {
        let Self { legend, wall_layers, floor_layers, cells_per_tile, pixels_per_cell } = self;
        for (name, is_set, owner) in [
            ("wall_layers", !wall_layers.is_empty(), MapFormat::Tiled),
            ("floor_layers", !floor_layers.is_empty(), MapFormat::Tiled),
            ("cells_per_tile", *cells_per_tile != 1, MapFormat::Tiled),
            ("pixels_per_cell", *pixels_per_cell != 1, MapFormat::Png),
        ] {
            if is_set && format != owner {
                let cause = format!("`{name}` applies to a {owner}, but this is a {format}");
                return Err(LoadError::new(cause));
            }
        }
        let (most_entries, most_cells) = (Self::MOST_ENTRIES, Self::MOST_CELLS_PER_TILE);
        let cause = if legend.len().max(wall_layers.len()).max(floor_layers.len()) > most_entries {
            format!("the legend and the lists of layers hold up to {most_entries} entries each")
        } else if !(1..=most_cells).contains(cells_per_tile) {
            format!("`cells_per_tile` must be from 1 to {most_cells}, not {cells_per_tile}")
        } else if *pixels_per_cell == 0 {
            "`pixels_per_cell` must be 1 or more".into()
        } else {
            return Ok(());
        };
        Err(LoadError::new(cause))
    }
}
