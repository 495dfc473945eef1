//! Saving a study, and going on from there.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Progress, Study};
use crate::formats::LoadError;
use crate::scene::Scene;
use crate::simulation::snapshot::{decode, encode};
use crate::simulation::{Simulation, SnapshotError};

impl Study {
    /// Like [`Simulation::save`], with how far the scene has got. [`Scene::resume`] goes on from it.
    pub fn save(&self) -> Vec<u8> {
        self.simulation.save_with(&encode(&(self.fingerprint, &self.progress)))
    }

    /// The seed that it was started with.
    pub fn seed(&self) -> u64 {
        self.progress.seed
    }
}

impl Scene {
    /// Goes on from what [`Study::save`] gave for this scene, with the seed that it had.
    pub fn resume(&self, snapshot: &[u8]) -> Result<Study, LoadError> {
        let load = || {
            let (simulation, attachment) = Simulation::load_with(snapshot)?;
            let saved = Some(attachment)
                .filter(|bytes| !bytes.is_empty())
                .map(decode::<(u64, Progress)>)
                .transpose()?;
            let is_ours = |saved: &(u64, Progress)| {
                saved.0 == self.fingerprint() && saved.1.crowds.len() == self.script.crowds.len()
            };
            Ok((simulation, saved.filter(is_ours).ok_or(SnapshotError::OtherScene)?.1))
        };
        let (simulation, progress) =
            load().map_err(|error: SnapshotError| LoadError::new(error))?;
        let start = Self { seed: progress.seed, ..self.clone() }.study()?;
        Ok(Study { simulation, progress, ..start })
    }

    /// Tells scenes apart by their maps and the sizes of their parts, and not by their comments or layout.
    pub(super) fn fingerprint(&self) -> u64 {
        let script = &self.script;
        let counts: Vec<u32> = script.crowds.iter().map(|crowd| crowd.numbers.end).collect();
        let parts =
            [script.orders.len(), script.events.len(), script.lines.len(), script.areas.len()];
        let legs: Vec<usize> = script.orders.iter().map(|order| order.goals().len()).collect();
        xxh3_64_with_seed(&encode(&(counts, parts, legs)), xxh3_64(self.map.costs()))
    }
}
