//! A map's layers as a flat list, each with what it inherits from its groups.

use std::path::Path;

use glam::DVec2;
use tiled::{Layer, LayerType, Object, TileLayer};

use super::meaning::{self, same_name};
use crate::formats::{LoadError, MapOptions, Role, quoted};
use crate::map::Map;

/// A message lists no more layers than this.
const MOST_LISTED: usize = 30;

#[derive(Clone)]
pub(super) struct Sheet<'m> {
    pub layer: Layer<'m>,
    /// The names of its groups and its own, between slashes.
    pub path: String,
    /// In pixels.
    pub offset: DVec2,
    pub cost: Option<u8>,
    /// The options give the cost, so it overrides whatever the tiles and objects say.
    pub is_forced: bool,
    pub is_floor: bool,
    pub role: Option<Role>,
}

/// From the bottom to the top. Hidden layers count: one of collisions usually is.
pub(super) fn flatten<'m>(
    map: &'m tiled::Map,
    options: &MapOptions,
) -> Result<Vec<Sheet<'m>>, LoadError> {
    let mut sheets = Vec::new();
    map.layers().try_for_each(|layer| add(layer, None, options, &mut sheets))?;
    for (key, names) in
        [("wall_layers", &options.wall_layers), ("floor_layers", &options.floor_layers)]
    {
        for name in names {
            let mut named = sheets.iter().filter(|sheet| sheet.is_called(name));
            if !named.any(|sheet| !matches!(sheet.layer.layer_type(), LayerType::Image(_))) {
                return Err(LoadError::new(format!(
                    "`{key}` names {}, but no layer of tiles or objects is called so. {}",
                    quoted(name),
                    list(&sheets)
                )));
            }
        }
    }
    Ok(sheets)
}

fn add<'m>(
    layer: Layer<'m>,
    group: Option<&Sheet<'m>>,
    options: &MapOptions,
    sheets: &mut Vec<Sheet<'m>>,
) -> Result<(), LoadError> {
    let (path, offset) = (layer.name.clone(), DVec2::ZERO);
    let mut sheet = match group {
        Some(group) => Sheet { layer, path: format!("{}/{path}", group.path), ..*group },
        None => {
            Sheet { layer, path, offset, cost: None, is_forced: false, is_floor: false, role: None }
        }
    };
    sheet.offset += DVec2::new(layer.offset_x.into(), layer.offset_y.into());
    sheet.is_floor |= options.floor_layers.iter().any(|name| sheet.is_called(name));
    sheet.role = Role::named(&layer.user_type).or(Role::named(&layer.name)).or(sheet.role);

    let as_wall = options.wall_layers.iter().any(|name| sheet.is_called(name)).then_some(Map::WALL);
    let listed = options.legend.iter().find(|(name, _)| sheet.is_called(name));
    if let Some(cost) = as_wall.or(listed.map(|entry| entry.1)) {
        (sheet.cost, sheet.is_forced) = (Some(cost), true);
    } else if !sheet.is_forced {
        let own = meaning::cost(&layer.user_type, &layer.properties)
            .map_err(|cause| LoadError::new(format!("layer {}: {cause}", quoted(&sheet.path))))?;
        let by_name = options.wall_layers.is_empty() && meaning::names_a_wall(&layer.name);
        sheet.cost = own.or(by_name.then_some(Map::WALL)).or(sheet.cost);
    }
    sheets.push(sheet.clone());
    let mut children = layer.as_group_layer().into_iter().flat_map(|group| group.layers());
    children.try_for_each(|child| add(child, Some(&sheet), options, sheets))
}

impl<'m> Sheet<'m> {
    pub fn is_called(&self, name: &str) -> bool {
        same_name(name, &self.layer.name) || same_name(name, &self.path)
    }

    pub fn tiles(&self) -> Option<TileLayer<'m>> {
        self.layer.as_tile_layer()
    }

    pub fn objects(&self) -> impl Iterator<Item = Object<'m>> + use<'m> {
        self.layer.as_object_layer().into_iter().flat_map(|layer| layer.objects())
    }

    fn describe(&self) -> String {
        let kind = match self.layer.layer_type() {
            LayerType::Tiles(_) => "tiles",
            LayerType::Objects(_) => "objects",
            LayerType::Image(_) => "an image",
            LayerType::Group(_) => "a group",
        };
        format!("{} ({kind})", quoted(&self.path))
    }
}

/// The first few of `items`, between commas.
pub(super) fn some_of(items: impl Iterator<Item = String>) -> String {
    let mut items: Vec<String> = items.take(MOST_LISTED + 1).collect();
    items.iter_mut().skip(MOST_LISTED).for_each(|last| *last = "…".into());
    items.join(", ")
}

pub(super) fn list(sheets: &[Sheet]) -> String {
    match sheets {
        [] => "The map has no layers.".into(),
        _ => format!("The layers are {}.", some_of(sheets.iter().map(Sheet::describe))),
    }
}

/// The error for a map that does not say what blocks the way.
pub(super) fn ask_for_walls(sheets: &[Sheet], file: &Path) -> LoadError {
    let Some(top) = sheets.iter().rfind(|sheet| sheet.tiles().is_some()) else {
        let cause = "the map has no tile layer, and no shapes that are walls";
        return LoadError::new(format!("{cause}. {}", list(sheets)));
    };
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let [name, layer] = [&*name, &top.path].map(toml::Value::from);
    LoadError::new(format!(
        "nothing in the map says what is a wall. {}\n\
         Name the layer of walls in a scene file beside the map:\n\n\
         [map]\nfile = {name}\nwall_layers = [{layer}]",
        list(sheets)
    ))
}
