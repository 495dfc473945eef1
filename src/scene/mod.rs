//! Scenes: a map and the crowds on it, described in TOML.

mod file;
mod generate;
mod placement;
mod populate;

use std::fmt::Display;
use std::path::{Path, PathBuf};

use toml::Spanned;

use crate::formats::{LoadError, read_text};
use crate::map::{Cell, Map};

use crate::simulation::{Goal, Settings, Simulation, UnitDef};
use file::{CrowdTable, MapTable, Place, SceneFile};

const BUILT_IN: [(&str, &str); 5] = [
    ("city", include_str!("../../scenes/city.toml")),
    ("maze", include_str!("../../scenes/maze.toml")),
    ("door", include_str!("../../scenes/door.toml")),
    ("crossing", include_str!("../../scenes/crossing.toml")),
    ("continent", include_str!("../../scenes/continent.toml")),
];

/// A bare map gets one unit to this many open cells, up to [`MOST_ON_A_BARE_MAP`].
const CELLS_PER_UNIT_ON_A_BARE_MAP: usize = 4;
const MOST_ON_A_BARE_MAP: usize = 100_000;

/// A map and the crowds that start on it.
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
    /// Decides where the units start.
    pub seed: u64,
    /// What its simulations are made with.
    pub settings: Settings,
    map: Map,
    /// Where the tick is given.
    tick_at: usize,
    crowds: Vec<CrowdTable>,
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
    /// The names of the scenes that are built in. The first is the viewer's default.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.into_iter().map(|(name, _)| name)
    }

    /// The built-in scene of this name, if there is one.
    pub fn built_in(name: &str) -> Option<Self> {
        let (_, text) = BUILT_IN.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
        Some(Self::parse(text).expect("the tests read every built-in scene"))
    }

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

    /// Each crowd's kind of unit, and its goal if it has one.
    pub fn crowds(&self) -> impl Iterator<Item = (UnitDef, Option<Goal>)> {
        self.crowds.iter().zip(0..).map(|(crowd, number)| (crowd.unit(number), crowd.goal()))
    }

    /// Places the crowds, gives them their orders, and works out their fields and routes.
    pub fn simulation(&self) -> Result<Simulation, LoadError> {
        populate::simulation(self)
    }

    fn read(source: Source) -> Result<Self, LoadError> {
        let file: SceneFile = toml::from_str(&source.text).map_err(|error| {
            source.error_at(error.span().map_or(0, |span| span.start), error.message())
        })?;
        let map = read_map(&source, &file.map, file.seed)?;
        let SceneFile { seed, tick, fields, crowds, .. } = file;
        let mut settings = Settings { fields, ..Settings::default() };
        tick.iter().for_each(|tick| settings.tick = *tick.get_ref());
        Ok(Self {
            seed,
            settings,
            map,
            tick_at: tick.map_or(0, |tick| tick.span().start),
            crowds,
            source,
        })
    }

    fn on_bare_map(map: Map, path: &Path) -> Self {
        let footing = map.footing(0.0);
        let largest = footing.regions().largest();
        let middle = Cell::new(map.width() as i32 / 2, map.height() as i32 / 2);
        let goal =
            largest.and_then(|(region, _)| footing.regions().nearest(middle, |r| r == region));
        let crowd = largest.zip(goal).map(|((_, cells), goal)| CrowdTable {
            count: Spanned::new(
                0..0,
                cells.div_ceil(CELLS_PER_UNIT_ON_A_BARE_MAP).min(MOST_ON_A_BARE_MAP) as u64,
            ),
            goal: Some(Spanned::new(0..0, Place(map.centre_of(goal).into()))),
            area: None,
            on_arrival: Default::default(),
            navigation: Default::default(),
            radius: None,
            speed: None,
        });
        let source = Source { path: Some(path.to_owned()), text: String::new() };
        let crowds = crowd.into_iter().collect();
        Self { seed: 0, settings: Settings::default(), map, tick_at: 0, crowds, source }
    }
}

fn read_map(source: &Source, table: &Spanned<MapTable>, seed: u64) -> Result<Map, LoadError> {
    let MapTable { file, rows, size, generate, cell_size } = table.get_ref();
    let map = match (file, rows, size, generate) {
        (Some(file), None, None, None) => {
            let folder = source.path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
            Map::load(folder.join(file.get_ref())).map_err(|error| match error.place() {
                Some(_) => error,
                None => source.blame(file, error),
            })?
        }
        (None, Some(rows), None, None) => read_rows(source, rows)?,
        (None, None, Some(size), _) => {
            let [width, height] = *size.get_ref();
            let mut map = Map::new(width, height).map_err(|error| source.blame(size, error))?;
            generate.inspect(|generator| generator.draw(&mut map, seed));
            map
        }
        _ => {
            let cause =
                "a map needs exactly one of `file`, `rows` and `size`; `generate` needs `size`";
            return Err(source.blame(table, cause));
        }
    };
    match cell_size {
        Some(size) => {
            map.with_cell_size(*size.get_ref()).map_err(|error| source.blame(size, error))
        }
        None => Ok(map),
    }
}

fn read_rows(source: &Source, rows: &Spanned<String>) -> Result<Map, LoadError> {
    Map::from_rows(rows.get_ref()).map_err(|error| {
        // The string's last line ends the value, so lines count back from there.
        let from_end = error.place().and_then(|(line, column)| {
            let back = rows.get_ref().split('\n').count() - line;
            let raw =
                source.text[rows.span()].rsplit('\n').nth(back).filter(|_| line > 1 || back > 0)?;
            Some(raw.as_ptr().addr() - source.text.as_ptr().addr() + column - 1)
        });
        source.error_at(from_end.unwrap_or(rows.span().start), error.cause())
    })
}
