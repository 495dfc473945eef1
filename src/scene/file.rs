//! The keys of a scene file. Each value keeps its place, so that a later check can name it.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::generate::Generator;
use super::spread::Spread;
use super::values::{Corners, Cost, CrowdName, Layers, Line, Place, Target};
use crate::nav::{Navigation, OnArrival};
use crate::simulation::FieldMode;

/// A table whose keys are names of the user's choosing.
pub(super) type Named<T> = BTreeMap<String, Spanned<T>>;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SceneFile {
    #[serde(default)]
    pub seed: u64,
    pub tick: Option<Spanned<f32>>,
    #[serde(default)]
    pub fields: FieldMode,
    pub congestion: Option<bool>,
    pub map: Spanned<MapTable>,
    #[serde(default)]
    pub doors: Named<Corners>,
    #[serde(default)]
    pub places: Named<Place>,
    #[serde(default)]
    pub lines: Named<Line>,
    #[serde(default)]
    pub areas: Named<Place>,
    #[serde(default, rename = "crowd")]
    pub crowds: Vec<CrowdTable>,
    #[serde(default, rename = "event")]
    pub events: Vec<EventTable>,
}

impl SceneFile {
    pub fn empty() -> Self {
        toml::from_str("[map]").expect("no other key is needed")
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MapTable {
    pub file: Option<Spanned<String>>,
    pub legend: Option<Spanned<Named<Cost>>>,
    pub wall_layers: Option<Spanned<Layers>>,
    pub floor_layers: Option<Spanned<Layers>>,
    pub cells_per_tile: Option<Spanned<u32>>,
    pub pixels_per_cell: Option<Spanned<u32>>,
    pub rows: Option<Spanned<String>>,
    pub size: Option<Spanned<[u32; 2]>>,
    pub extent: Option<Spanned<[f64; 2]>>,
    pub generate: Option<Generator>,
    pub cell_size: Option<Spanned<f64>>,
    #[serde(default)]
    pub rooms: Vec<Spanned<Corners>>,
    #[serde(default)]
    pub walls: Vec<Spanned<Corners>>,
    #[serde(default)]
    pub openings: Vec<Spanned<Corners>>,
    #[serde(default)]
    pub patches: Vec<Spanned<[i32; 5]>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CrowdTable {
    pub name: Option<Spanned<String>>,
    pub count: Spanned<u64>,
    pub area: Option<Spanned<Target>>,
    pub rate: Option<Spanned<f64>>,
    pub start: Option<Spanned<f64>>,

    #[serde(default)]
    pub via: Vec<Spanned<Target>>,
    pub goal: Option<Spanned<Target>>,
    #[serde(default)]
    pub on_arrival: OnArrival,
    #[serde(default)]
    pub navigation: Navigation,
    pub hold: Option<Spanned<bool>>,

    #[serde(default)]
    pub preset: Preset,
    pub radius: Option<Spanned<Spread>>,
    pub speed: Option<Spanned<Spread>>,
    pub acceleration: Option<Spanned<Spread>>,
    pub time_gap: Option<Spanned<Spread>>,
    pub priority: Option<Spanned<Spread>>,
}

impl CrowdTable {
    /// With every other key at its default.
    pub fn of(count: Spanned<u64>) -> Self {
        Self { count, ..toml::from_str("count = 0").expect("no other key is needed") }
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Preset {
    #[default]
    Pedestrian,
    Horde,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct EventTable {
    pub at: Spanned<f64>,
    pub close: Option<Spanned<String>>,
    pub open: Option<Spanned<String>>,

    pub crowd: Option<Spanned<CrowdName>>,
    #[serde(default)]
    pub via: Vec<Spanned<Target>>,
    pub goal: Option<Spanned<Target>>,
    pub on_arrival: Option<OnArrival>,
    pub navigation: Option<Navigation>,
    #[serde(default)]
    pub stop: bool,
    #[serde(default)]
    pub hold: bool,
}

/// The entries of a table, as the file lists them.
pub(super) fn in_order<T>(table: &Named<T>) -> Vec<(&String, &Spanned<T>)> {
    let mut entries: Vec<_> = table.iter().collect();
    entries.sort_by_key(|(_, value)| value.span().start);
    entries
}
