//! A map in a snapshot.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Journal, Map, MapError};

/// What a user made of a map. Its layout is part of the snapshot format.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Ground {
    size: [u32; 2],
    cell_size: f32,
    /// Each cost, and for how many cells it repeats.
    runs: Vec<(u8, u32)>,
}

impl Ground {
    pub fn of(map: &Map) -> Self {
        let runs = map.costs.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32));
        Self { size: [map.width(), map.height()], cell_size: map.cell_size, runs: runs.collect() }
    }

    pub fn to_map(&self) -> Result<Map, MapError> {
        let [width, height] = self.size;
        let expected = Map::check_size(width.into(), height.into())?;
        let found = self.runs.iter().map(|run| run.1 as usize).fold(0, usize::saturating_add);
        if found != expected {
            return Err(MapError::CostCount { expected, found });
        }
        let mut costs = Vec::with_capacity(expected);
        for &(cost, cells) in &self.runs {
            costs.resize(costs.len() + cells as usize, cost);
        }
        Map::from_costs(width, height, costs)?.with_cell_size(self.cell_size)
    }
}

impl Map {
    pub(crate) fn with_journal(self, journal: Journal) -> Self {
        Self { journal, ..self }
    }
}

pub(crate) fn serialize<S: Serializer>(map: &Map, out: S) -> Result<S::Ok, S::Error> {
    (Ground::of(map), map.grade, &map.journal).serialize(out)
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Map, D::Error> {
    let (ground, grade, journal) = <(Ground, u8, Journal)>::deserialize(input)?;
    Ok(Map { grade, journal, ..ground.to_map().map_err(D::Error::custom)? })
}
