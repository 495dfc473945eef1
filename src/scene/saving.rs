//! Changes to a scene, made in its text so that its comments and layout stay.

use std::path::{self, Path};

use toml::Spanned;
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, Value, value};

use super::{Scene, Source};
use crate::formats::LoadError;
use crate::map::{Cell, CellRect, Map, Rect};
use crate::nav::OnArrival;

/// What [`Scene::edited`] changes. The default changes nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Edits {
    /// Blocks of cells and their new costs, which are laid over the map in this order.
    pub patches: Vec<(CellRect, u8)>,
    /// Multiplies each crowd's count.
    pub count: f64,
    /// Multiplies each unit's speed.
    pub speed: f64,
    /// Multiplies each unit's radius.
    pub radius: f64,
}

impl Default for Edits {
    fn default() -> Self {
        Self { patches: Vec::new(), count: 1.0, speed: 1.0, radius: 1.0 }
    }
}

impl Scene {
    /// The scene after some edits. Its [`text`](Self::text), written to `saved_as` or else to a
    /// `.toml` file in this one's folder, loads as the same scene. It takes this one's `seed`, also
    /// for a generated map, but no change to its `settings`.
    ///
    /// ```
    /// use throng::{Cell, Edits, Map, Scene};
    ///
    /// let scene = Scene::parse("map.size = [8, 8] # a yard")?;
    /// let edits = Edits { patches: vec![(Cell::new(2, 3).into(), Map::WALL)], ..Edits::default() };
    /// let edited = scene.edited(&edits, None)?;
    /// assert!(edited.text().contains("# a yard"));
    /// assert!(!Scene::parse(edited.text())?.map().is_open(Cell::new(2, 3)));
    /// # Ok::<(), throng::LoadError>(())
    /// ```
    pub fn edited(&self, edits: &Edits, saved_as: Option<&Path>) -> Result<Self, LoadError> {
        let path = saved_as.or(self.source.path.as_deref());
        let mut document = match &self.source.path {
            Some(map) if self.source.text.is_empty() => describe_bare_map(map),
            _ => self.source.text.parse().map_err(LoadError::new)?,
        };
        document["seed"] = value(i64::try_from(self.seed).map_err(LoadError::new)?);
        let map = document["map"].as_table_like_mut().expect("a scene has a map");
        if let Some(file) = map.get("file").and_then(Item::as_str) {
            let file = folder_of(self.source.path.as_deref()).join(file);
            map.insert("file", value(as_seen_from(&file, folder_of(path))?));
        }
        add_patches(map, &edits.patches);
        if crowd_tables(&mut document).is_empty() {
            document["crowd"] = Item::ArrayOfTables(self.describe_crowds().collect());
        }
        for (table, (unit, _)) in crowd_tables(&mut document).into_iter().zip(self.crowds()) {
            let count = table.get("count").and_then(Item::as_integer).unwrap_or(0);
            if edits.count != 1.0 {
                table.insert("count", value((count as f64 * edits.count).round() as i64));
            }
            scale(table, "speed", unit.speed, edits.speed);
            scale(table, "radius", unit.radius, edits.radius);
        }
        Self::read(Source::new(path, &document.to_string()))
    }

    /// Spells out the crowds that a bare map, or the objects on a map, have given it.
    fn describe_crowds(&self) -> impl Iterator<Item = Table> {
        let corners = |area: Rect| {
            let numbers = [area.min.x, area.min.y, area.max.x, area.max.y];
            Array::from_iter(numbers.map(f64::from))
        };
        self.script.crowds.iter().zip(self.crowds()).map(move |(crowd, (_, goal))| {
            let mut table = Table::new();
            table["name"] = value(&crowd.name);
            table["count"] = value(crowd.numbers.len() as i64);
            table.extend(crowd.area.map(|area| ("area", value(corners(area)))));
            table.extend(crowd.inflow.and_then(|inflow| Some(("rate", value(inflow.rate?)))));
            if let Some(goal) = goal {
                table["goal"] = value(Array::from_iter(goal.areas.into_iter().map(corners)));
                if goal.on_arrival == OnArrival::Leave {
                    table["on_arrival"] = value("leave");
                }
            }
            table
        })
    }
}

fn describe_bare_map(file: &Path) -> DocumentMut {
    let mut document = DocumentMut::new();
    document["map"] = toml_edit::table();
    document["map"]["file"] =
        value(file.file_name().unwrap_or_default().to_string_lossy().as_ref());
    document
}

/// Lays a map's `patches` over it.
pub(super) fn patch(
    source: &Source,
    patches: &[Spanned<[i32; 5]>],
    mut map: Map,
) -> Result<Map, LoadError> {
    for patch in patches {
        let [x0, y0, x1, y1, cost] = *patch.get_ref();
        let (cells, bounds) = (CellRect::new(Cell::new(x0, y0), Cell::new(x1, y1)), map.bounds());
        if cells.intersection(bounds) != Some(cells) {
            let cause = format!("this patch leaves the map, whose last cell is {}", bounds.max);
            return Err(source.blame(patch, cause));
        }
        let refusal = |_| source.blame(patch, format!("a cost is from 0 to 255, not {cost}"));
        map.fill(cells, u8::try_from(cost).map_err(refusal)?);
    }
    Ok(map)
}

fn folder_of(file: Option<&Path>) -> &Path {
    let folder = file.and_then(Path::parent).filter(|folder| !folder.as_os_str().is_empty());
    folder.unwrap_or(Path::new("."))
}

/// Relative if the file is in or under `folder`, and absolute otherwise.
fn as_seen_from(file: &Path, folder: &Path) -> Result<String, LoadError> {
    let [file, folder] = [file, folder].map(|path| path::absolute(path).map_err(LoadError::new));
    let file = file?;
    let name = file.strip_prefix(folder?).unwrap_or(&file).to_str();
    name.map(str::to_owned).ok_or_else(|| LoadError::new("the path is not UTF-8").in_file(&file))
}

fn add_patches(map: &mut dyn TableLike, patches: &[(CellRect, u8)]) {
    if patches.is_empty() {
        return;
    }
    let list = map.entry("patches").or_insert(value(Array::new()));
    let list = list.as_array_mut().expect("the scene was read");
    for &(CellRect { min, max }, cost) in patches {
        let numbers = Array::from_iter([min.x, min.y, max.x, max.y, cost.into()].map(i64::from));
        list.push_formatted(Value::from(numbers).decorated("\n    ", ""));
    }
    list.set_trailing_comma(true);
    list.set_trailing("\n");
}

/// They may be written as `[[crowd]]`, or as `crowd = [{ ... }]`.
fn crowd_tables(document: &mut DocumentMut) -> Vec<&mut dyn TableLike> {
    match document.get_mut("crowd") {
        Some(Item::ArrayOfTables(tables)) => tables.iter_mut().map(|table| table as _).collect(),
        Some(Item::Value(Value::Array(tables))) => {
            tables.iter_mut().filter_map(Value::as_inline_table_mut).map(|t| t as _).collect()
        }
        _ => Vec::new(),
    }
}

/// Multiplies a number, all the numbers of a spread, or the `default` of a key that is left out.
fn scale(crowd: &mut dyn TableLike, key: &str, default: f32, factor: f64) {
    if factor == 1.0 {
        return;
    }
    let multiply = |item: &mut Item| {
        if let Some(number) = item.as_float().or(item.as_integer().map(|whole| whole as f64)) {
            // Five digits keep 0.2 times 1.5 from being written with seventeen.
            *item = value(format!("{:.4e}", number * factor).parse().unwrap_or(number));
        }
    };
    let item = crowd.entry(key).or_insert(value(f64::from(default)));
    match item.as_table_like_mut() {
        Some(spread) => spread.iter_mut().for_each(|(_, number)| multiply(number)),
        None => multiply(item),
    }
}
