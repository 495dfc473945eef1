//! Saving and loading.
//!
//! A snapshot says everything twice. The [`World`] holds what users made, in a layout that is fixed.
//! The engine's part holds every bit that the next ticks depend on, down to half-built fields, in
//! the layout of one revision of the engine. Another revision passes over it, and plans afresh.

mod world;

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::destinations::Destinations;
use super::routing::Routing;
use super::stalemate::Stalemate;
use super::{Event, Simulation};
use crate::crowd::Crowd;
use crate::draft::Draft;
use crate::map::Journal;
use world::World;

const MAGIC: &[u8; 8] = b"THRONG\r\n";
/// Of the frame and the world. A new one needs a migration from each earlier one.
const FORMAT: u32 = 1;
/// Raise it with any change to a type in [`Engine`], or to what one of their fields means.
const ENGINE_REVISION: u32 = 2;

/// Why a snapshot could not be loaded.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// It does not begin as a snapshot does.
    #[error("this is not a throng snapshot")]
    NotASnapshot,
    /// A later release wrote it, in this format.
    #[error("the snapshot has format {0}, but this release reads only up to {FORMAT}")]
    TooNew(u32),
    /// It was cut short or changed.
    #[error("the snapshot is damaged: {0}")]
    Damaged(String),
    /// It is to resume a scene that it was not saved from.
    #[error("the snapshot was not saved from this scene")]
    OtherScene,
}

impl SnapshotError {
    pub(crate) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }
}

#[derive(Serialize, Deserialize)]
struct Frame<'a> {
    world: &'a [u8],
    /// What the simulation's owner keeps with it.
    attachment: &'a [u8],
    engine_revision: u32,
    engine: &'a [u8],
}

#[derive(Serialize, Deserialize)]
struct Engine<'a> {
    journal: Cow<'a, Journal>,
    crowd: Cow<'a, Crowd>,
    destinations: Cow<'a, Destinations>,
    routing: Cow<'a, Routing>,
    last_change: u64,
    stalemate: Cow<'a, Stalemate>,
    lead: f32,
    events: [Cow<'a, [Event]>; 2],
}

impl Simulation {
    /// The whole state, from which [`load`](Self::load) goes on bit for bit. For a copy in memory,
    /// as for rollback, `clone` is much quicker.
    ///
    /// ```
    /// # use throng::*;
    /// let mut original = Scene::built_in("door").unwrap().simulation()?;
    /// original.step();
    /// let mut resumed = Simulation::load(&original.save())?;
    /// original.step();
    /// resumed.step();
    /// assert_eq!(resumed.state_hash(), original.state_hash());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn save(&self) -> Vec<u8> {
        self.save_with(&[])
    }

    /// Saves to a file. An old one is replaced only once the new one is whole, and on the disk.
    pub fn save_to(&self, path: impl AsRef<Path>) -> io::Result<()> {
        let mut draft = Draft::create(path)?;
        draft.write_all(&self.save())?;
        draft.finish()
    }

    /// Reads what [`save`](Self::save) gave, in this release or an earlier one.
    ///
    /// A checksum finds damage. It does not find forgery, so load only what you trust: a forged
    /// snapshot can make a later step panic.
    pub fn load(bytes: &[u8]) -> Result<Self, SnapshotError> {
        Ok(Self::load_with(bytes)?.0)
    }

    pub(crate) fn save_with(&self, attachment: &[u8]) -> Vec<u8> {
        let engine = Engine {
            journal: Cow::Borrowed(self.map.journal()),
            crowd: Cow::Borrowed(&self.crowd),
            destinations: Cow::Borrowed(&self.destinations),
            routing: Cow::Borrowed(&self.routing),
            last_change: self.last_change,
            stalemate: Cow::Borrowed(&self.stalemate),
            lead: self.lead,
            events: [&self.events, &self.coming_events].map(Cow::from),
        };
        let (world, engine) = rayon::join(|| encode(&World::of(self)), || encode(&engine));
        let frame =
            Frame { world: &world, attachment, engine_revision: ENGINE_REVISION, engine: &engine };
        let mut bytes = [&MAGIC[..], &FORMAT.to_le_bytes(), &encode(&frame)].concat();
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        bytes
    }

    pub(crate) fn load_with(bytes: &[u8]) -> Result<(Self, &[u8]), SnapshotError> {
        let cut_short = || SnapshotError::damaged("it is cut short");
        let rest = bytes.strip_prefix(MAGIC).ok_or(SnapshotError::NotASnapshot)?;
        let (&format, rest) = rest.split_first_chunk().ok_or_else(cut_short)?;
        let (frame, &checksum) = rest.split_last_chunk().ok_or_else(cut_short)?;
        if xxh3_64(&bytes[..bytes.len() - checksum.len()]) != u64::from_le_bytes(checksum) {
            return Err(SnapshotError::damaged("its checksum is wrong"));
        } else if u32::from_le_bytes(format) > FORMAT {
            return Err(SnapshotError::TooNew(u32::from_le_bytes(format)));
        }
        let frame: Frame = decode(frame)?;
        let world: World = decode(frame.world)?;
        let mut simulation = world.without_units()?;
        if frame.engine_revision == ENGINE_REVISION {
            simulation = simulation.with_engine(decode(frame.engine)?)?;
        } else {
            world.add_units(&mut simulation).map_err(SnapshotError::damaged)?;
        }
        Ok((simulation, frame.attachment))
    }

    fn with_engine(self, engine: Engine) -> Result<Self, SnapshotError> {
        let [events, coming_events] = engine.events.map(Cow::into_owned);
        let mut simulation = Self {
            map: self.map.with_journal(engine.journal.into_owned()),
            crowd: engine.crowd.into_owned(),
            destinations: engine.destinations.into_owned(),
            routing: engine.routing.into_owned(),
            last_change: engine.last_change,
            stalemate: engine.stalemate.into_owned(),
            lead: engine.lead,
            events,
            coming_events,
            ..self
        };
        if !simulation.crowd.is_whole() {
            return Err(SnapshotError::damaged("its units' columns differ in length"));
        }
        simulation.crowd.wake_after_loading();
        simulation.destinations.label_regions(&simulation.map);
        Ok(simulation)
    }
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_vec(value).expect("every list knows its length")
}

pub(crate) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, SnapshotError> {
    postcard::from_bytes(bytes).map_err(SnapshotError::damaged)
}
