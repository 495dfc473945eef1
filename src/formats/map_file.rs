//! The one way in for every kind of map file.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use super::source::{Opener, Source, Stream, text_of, text_of_head};
use super::{LoadError, MapFormat, MapOptions, Query, grid, moving_ai, queries, table};
use crate::map::{Map, Rect};

/// A map, and whatever else its file holds.
///
/// ```no_run
/// use throng::{MapFile, MapOptions};
///
/// let options = MapOptions { wall_layers: vec!["Buildings".into()], ..MapOptions::default() };
/// let town = MapFile::load("town.tmx", &options)?;
/// println!("{:?} with {} objects", town.map, town.objects.len());
/// # Ok::<(), throng::LoadError>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MapFile {
    /// The grid, with cells one world unit wide.
    pub map: Map,
    /// What kind of file it was.
    pub format: MapFormat,
    /// The objects of a Tiled map that have a name or a role, in the order of the file.
    pub objects: Vec<MapObject>,
    /// The rows of a Moving AI `.scen` file.
    pub queries: Vec<Query>,
    /// Sentences that say how the file was understood, where it left room for doubt.
    pub notes: Vec<String>,
}

/// A place that a map's author marked.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MapObject {
    /// It may be empty.
    pub name: String,
    /// What it is for, if its class, name or layer says.
    pub role: Option<Role>,
    /// The rectangle round it, measured in cells.
    pub area: Rect,
    /// Its property `count`: how many units start here.
    pub count: Option<u64>,
    /// Its property `goal`, as an index into [`MapFile::objects`].
    pub goal: Option<usize>,
}

/// What a [`MapObject`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Units start here.
    Spawn,
    /// Units gather here.
    Goal,
    /// Units leave the map here.
    Exit,
}

impl Role {
    pub(crate) fn named(name: &str) -> Option<Self> {
        match stem(name).as_str() {
            "spawn" | "start" => Some(Self::Spawn),
            "goal" | "target" => Some(Self::Goal),
            "exit" => Some(Self::Exit),
            _ => None,
        }
    }
}

/// `Exits` and `exit 2` are both `exit`.
pub(super) fn stem(name: &str) -> String {
    let word = name.trim_matches(|symbol: char| !symbol.is_alphabetic()).to_ascii_lowercase();
    word.strip_suffix('s').map_or_else(|| word.clone(), str::to_owned)
}

impl Map {
    /// Reads a map file of any [`MapFormat`]. [`MapFile::load`] takes options.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Ok(MapFile::load(path, &MapOptions::default())?.map)
    }
}

impl MapFile {
    /// Reads a map file of any [`MapFormat`].
    pub fn load(path: impl AsRef<Path>, options: &MapOptions) -> Result<Self, LoadError> {
        Self::load_with(path, options, |path| File::open(path))
    }

    /// Reads a map from an archive or from memory. `open` is asked for `path`, and for each file
    /// that it refers to, such as a tileset.
    ///
    /// ```
    /// use throng::{MapFile, MapOptions};
    ///
    /// let open = |_: &_| Ok(std::io::Cursor::new("1;1;0\n1;9;1"));
    /// let file = MapFile::load_with("costs.csv", &MapOptions::default(), open)?;
    /// assert_eq!(file.map.costs(), [1, 1, 0, 1, 9, 1]);
    /// # Ok::<(), throng::LoadError>(())
    /// ```
    pub fn load_with<R: Read + Seek>(
        path: impl AsRef<Path>,
        options: &MapOptions,
        open: impl Fn(&Path) -> io::Result<R>,
    ) -> Result<Self, LoadError> {
        let open = |path: &Path| Ok(Box::new(open(path)?) as Box<dyn Stream>);
        Request { path: path.as_ref(), options, open: &open }.load(MapFormat::detect)
    }

    pub(super) fn new(
        format: MapFormat,
        (width, height): (usize, usize),
        costs: Vec<u8>,
    ) -> Result<Self, LoadError> {
        let map = Map::from_costs(width as u32, height as u32, costs).map_err(LoadError::new)?;
        Ok(Self { map, format, objects: Vec::new(), queries: Vec::new(), notes: Vec::new() })
    }
}

/// A file to read, and how.
#[derive(Clone, Copy)]
pub(super) struct Request<'a, 's> {
    pub path: &'a Path,
    pub options: &'a MapOptions,
    pub open: &'a Opener<'s>,
}

impl Request<'_, '_> {
    pub fn load(
        self,
        detect: fn(&Path, &[u8]) -> Result<MapFormat, LoadError>,
    ) -> Result<MapFile, LoadError> {
        let load = || {
            let source = Source::new((self.open)(self.path))?;
            let format = detect(self.path, source.head())?;
            self.options.check(format)?;
            if source.has_more() {
                self.check_head(format, source.head())?;
            }
            self.read(format, &source.read_all(format.largest_file(), &format!("a {format}"))?)
        };
        load().map_err(|error| error.in_file(self.path))
    }

    /// Refuses a large file whose start is already past a limit, without reading the rest.
    fn check_head(self, format: MapFormat, head: &[u8]) -> Result<(), LoadError> {
        let head = match format {
            MapFormat::Queries => return Ok(()),
            MapFormat::Png => head,
            _ => text_of_head(head).as_bytes(),
        };
        self.read(format, head).err().filter(LoadError::is_past_limit).map_or(Ok(()), Err)
    }

    fn read(self, format: MapFormat, bytes: &[u8]) -> Result<MapFile, LoadError> {
        let legend = &self.options.legend;
        match format {
            MapFormat::MovingAi => moving_ai::read(text_of(bytes)?, legend),
            MapFormat::Queries => queries::read_with_map(text_of(bytes)?, self),
            MapFormat::Text => grid::read(text_of(bytes)?, legend),
            MapFormat::Table => table::read(text_of(bytes)?, legend),
            #[cfg(feature = "png")]
            MapFormat::Png => super::plan::read(bytes, self.options),
            #[cfg(not(feature = "png"))]
            MapFormat::Png => Err(left_out(format, "png")),
            #[cfg(feature = "tiled")]
            MapFormat::Tiled => super::tmx::read(text_of(bytes)?, self),
            #[cfg(not(feature = "tiled"))]
            MapFormat::Tiled => Err(left_out(format, "tiled")),
        }
    }
}

#[cfg(not(all(feature = "png", feature = "tiled")))]
fn left_out(format: MapFormat, feature: &str) -> LoadError {
    LoadError::new(format!(
        "this is a {format}, but throng was built without the feature `{feature}` that reads them"
    ))
}
