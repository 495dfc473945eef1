//! The sectors of a large map, for each size of body on it.

use serde::{Deserialize, Serialize};

use crate::map::Map;
use crate::nav::field::FieldOptions;
use crate::nav::sector::{Changes, Sectors};
use crate::simulation::{FieldMode, Settings};

/// A whole field of this many cells takes about six ticks' share of planning.
const MOST_CELLS_FOR_WHOLE_FIELDS: usize = 2048 * 2048;
/// For placing landmarks again after edits.
const VISITS_PER_TICK: usize = 128;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Atlas {
    /// `None` if fields are whole.
    by_size: Option<Vec<Sectors>>,
}

impl Atlas {
    pub fn new(map: &Map, settings: &Settings) -> Self {
        let is_large = map.costs().len() > MOST_CELLS_FOR_WHOLE_FIELDS;
        let is_segmented = settings.fields == FieldMode::Segmented
            || settings.fields == FieldMode::Auto && is_large;
        Self { by_size: is_segmented.then(Vec::new) }
    }

    pub fn get(&self, size_class: u16) -> Option<&Sectors> {
        self.by_size.iter().flatten().find(|sectors| sectors.size_class() == size_class)
    }

    /// Makes sure of the sectors for a valid radius, in world units, if fields are segmented.
    pub fn survey_for(&mut self, map: &Map, radius: f32) {
        if self.by_size.is_some() && self.get(map.size_class(radius)).is_none() {
            let options = FieldOptions { radius, ..FieldOptions::default() };
            let sectors = Sectors::new(map, &options).expect("the radius was checked");
            self.by_size.get_or_insert_default().push(sectors);
        }
    }

    /// Catches up with the map, and tells `on_change` what that does for each size of body.
    pub fn update(&mut self, map: &Map, mut on_change: impl FnMut(&Sectors, &Changes)) {
        for sectors in self.by_size.iter_mut().flatten() {
            let changes = sectors.update(map);
            if !changes.is_empty() {
                on_change(sectors, &changes);
            }
        }
    }

    pub fn place_landmarks(&mut self, map: &Map) {
        self.by_size
            .iter_mut()
            .flatten()
            .for_each(|sectors| sectors.place_landmarks(map, VISITS_PER_TICK));
    }
}
