//! Scenes: a map and the crowds on it, described in TOML.

mod base_map;
mod built_in;
mod file;
mod floor;
mod generate;
mod kind;
mod placement;
mod resolve;
mod script;
mod spread;
mod study;
mod values;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use toml::Spanned;

use crate::formats::{LoadError, read_text};
use crate::map::{Cell, Map};
use crate::simulation::{Goal, Settings, Simulation, UnitDef};
use file::SceneFile;
use kind::Kind;
use script::{Crowd, Order, Script};
pub use study::{CountingLine, Ending, MeasuringArea, Reading, Study};

/// A bare map gets one unit to this many open cells, up to [`MOST_ON_A_BARE_MAP`].
const CELLS_PER_UNIT_ON_A_BARE_MAP: usize = 4;
const MOST_ON_A_BARE_MAP: usize = 100_000;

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
    source: Source,
}

/// The text of a scene, for naming places in it.
#[derive(Clone, Debug)]
struct Source {
    path: Option<PathBuf>,
    text: String,
}

impl Source {
    fn error_at(&self, offset: usize, cause: impl Display) -> LoadError {
        let error = match self.text.as_str() {
            "" => LoadError::new(cause),
            text => LoadError::at_offset(text, offset, cause),
        };
        self.path.iter().fold(error, |error, path| error.in_file(path))
    }

    fn blame<T>(&self, value: &Spanned<T>, cause: impl Display) -> LoadError {
        self.error_at(value.span().start, cause)
    }
}

impl Scene {
    /// Reads a scene from a `.toml` file. Any other file is read as a bare map, which gets a crowd
    /// that walks to the middle of its largest region.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let path = path.as_ref();
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            Self::read(Source { path: Some(path.to_owned()), text: read_text(path)? })
        } else {
            Ok(Self::on_bare_map(Map::load(path)?, path))
        }
    }

    /// Reads a scene from text. A map file in it is looked for from the current directory.
    pub fn parse(text: &str) -> Result<Self, LoadError> {
        Self::read(Source { path: None, text: text.to_owned() })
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
        let file: SceneFile = toml::from_str(&source.text).map_err(|error| {
            source.error_at(error.span().map_or(0, |span| span.start), error.message().trim_end())
        })?;
        let script = resolve::script(&source, &file)?;
        let map = base_map::read(&source, &file.map, file.seed)?;
        let (map, doors) = floor::draw(&source, &file, &script.crowds, map)?;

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
            source,
        })
    }

    fn on_bare_map(map: Map, path: &Path) -> Self {
        let footing = map.footing(0.0);
        let largest = footing.regions().largest();
        let middle = Cell::new(map.width() as i32 / 2, map.height() as i32 / 2);
        let goal =
            largest.and_then(|(region, _)| footing.regions().nearest(middle, |r| r == region));
        let mut script = Script::default();
        if let Some(((_, cells), goal)) = largest.zip(goal) {
            let count = cells.div_ceil(CELLS_PER_UNIT_ON_A_BARE_MAP).min(MOST_ON_A_BARE_MAP);
            script.orders.push(Order::Go(vec![Goal::stop_at(map.centre_of(goal))]));
            script.crowds.push(Crowd {
                name: "crowd 0".into(),
                numbers: 0..count as u32,
                kind: Kind::default(),
                area: None,
                inflow: None,
                order: 0,
                at: 0,
            });
        }
        let source = Source { path: Some(path.to_owned()), text: String::new() };
        let script = Arc::new(script);
        Self { seed: 0, settings: Settings::default(), map, tick_at: 0, script, source }
    }
}

/// Random numbers that depend only on a seed and on what they are for, so that none need be kept.
fn stream(seed: u64, purpose: [u64; 2]) -> Xoshiro256PlusPlus {
    purpose.into_iter().fold(Xoshiro256PlusPlus::seed_from_u64(seed), |mut rng, word| {
        Xoshiro256PlusPlus::seed_from_u64(rng.random::<u64>() ^ word)
    })
}
