//! Scenes: a map and the crowds on it, described in TOML.

mod bare;
mod base_map;
mod built_in;
mod file;
mod floor;
mod generate;
mod kind;
mod placement;
mod resolve;
mod saving;
mod script;
mod spread;
mod study;
mod survey;
mod text;
mod values;

use std::path::Path;
use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::formats::{LoadError, MapFile, MapOptions};
use crate::map::Map;
use crate::simulation::{Goal, Settings, Simulation, UnitDef};
use base_map::Origin;
use file::SceneFile;
pub use saving::Edits;
use script::{Crowd, Script};
pub use study::{CountingLine, Ending, MeasuringArea, Reading, Study};
pub use survey::{CrowdSurvey, GoalSurvey, Reach, Survey};
use text::Source;

/// A map, the crowds on it, and what is to happen to them.
///
/// Each unit's `user_data` is the number of its crowd, counted from 0 in the order of the file.
///
/// ```
/// let mut simulation = throng::Scene::parse("
///     [map]
///     size = [40, 20]
///
///     [[crowd]]
///     count = 100
///     area = [0, 0, 10, 20]
///     goal = [35, 10]
/// ")?.simulation()?;
/// while simulation.walking() > 0 {
///     simulation.step();
/// }
/// # Ok::<(), throng::LoadError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scene {
    /// Decides where the units start, and what each draws from a spread.
    pub seed: u64,
    /// What its simulations are made with.
    pub settings: Settings,
    map: Map,
    /// Where the tick is given.
    tick_at: usize,
    script: Arc<Script>,
    origin: Arc<Origin>,
    source: Source,
}

impl Scene {
    /// Reads a scene from a `.toml` file. Any other file is read as a bare map, which gets the crowds
    /// that its objects call for, or one that walks to the middle of its largest region.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let path = path.as_ref();
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            Self::read(Source::load(path)?)
        } else {
            Self::on_bare_map(path)
        }
    }

    /// Reads a scene from text. A map file in it is looked for from the current directory.
    pub fn parse(text: &str) -> Result<Self, LoadError> {
        Self::read(Source::new(None, text))
    }

    /// The scene's map.
    pub fn map(&self) -> &Map {
        &self.map
    }

    /// The TOML that it was read from. A bare map has none.
    pub fn text(&self) -> &str {
        &self.source.text
    }

    /// Each crowd's typical unit, and its last goal if it has one.
    pub fn crowds(&self) -> impl Iterator<Item = (UnitDef, Option<Goal>)> {
        let goal = |crowd: &Crowd| self.script.orders[crowd.order].goals().last().cloned();
        self.script.crowds.iter().map(move |crowd| (crowd.kind.typical, goal(crowd)))
    }

    /// Each crowd's name. One that was given none is called `crowd` and its number.
    pub fn crowd_names(&self) -> impl Iterator<Item = &str> {
        self.script.crowds.iter().map(|crowd| crowd.name.as_str())
    }

    /// Places the crowds, gives them their orders, and works out their fields and routes.
    pub fn study(&self) -> Result<Study, LoadError> {
        Study::start(self)
    }

    /// The simulation with which a [`study`](Self::study) starts. That is all of a plain scene, but
    /// only a study plays sources, sequences of goals and events.
    pub fn simulation(&self) -> Result<Simulation, LoadError> {
        self.study().map(Study::into_simulation)
    }

    fn read(source: Source) -> Result<Self, LoadError> {
        let mut file = source.parse()?;
        resolve::check_count(&source, &file)?;
        let (map, origin) = base_map::read(&source, &file.map, file.seed)?;
        if file.crowds.is_empty() {
            file.crowds = bare::spawned(&map, &origin.objects, file.map.span().start);
        }
        let script = resolve::script(&source, &file, &origin.objects)?;
        let (map, doors) = floor::draw(&source, &file, &script.crowds, map)?;
        let map = saving::patch(&source, &file.map.get_ref().patches, map)?;

        let SceneFile { seed, tick, fields, congestion, .. } = file;
        let default = Settings::default();
        let settings = Settings {
            tick: tick.as_ref().map_or(default.tick, |tick| *tick.get_ref()),
            avoids_congestion: congestion.unwrap_or(default.avoids_congestion),
            fields,
            ..default
        };
        let tick_at = tick.map_or(0, |tick| tick.span().start);
        Ok(Self {
            seed,
            settings,
            map,
            tick_at,
            script: Arc::new(Script { doors, ..script }),
            origin: Arc::new(origin),
            source,
        })
    }

    fn on_bare_map(path: &Path) -> Result<Self, LoadError> {
        let (map, origin) = Origin::split(MapFile::load(path, &MapOptions::default())?, 1.0);
        let mut file = SceneFile::empty();
        file.crowds = bare::spawned(&map, &origin.objects, 0);
        if file.crowds.is_empty() {
            file.crowds.extend(bare::anywhere(&map, &origin.objects));
        }
        let source = Source::new(Some(path), "");
        let script = Arc::new(resolve::script(&source, &file, &origin.objects)?);
        let (settings, origin) = (Settings::default(), Arc::new(origin));
        Ok(Self { seed: 0, settings, map, tick_at: 0, script, origin, source })
    }
}

/// Random numbers that depend only on a seed and on what they are for, so that none need be kept.
fn stream(seed: u64, purpose: [u64; 2]) -> Xoshiro256PlusPlus {
    purpose.into_iter().fold(Xoshiro256PlusPlus::seed_from_u64(seed), |mut rng, word| {
        Xoshiro256PlusPlus::seed_from_u64(rng.random::<u64>() ^ word)
    })
}
