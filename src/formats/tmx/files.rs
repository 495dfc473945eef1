//! Hands the `tiled` crate a map and the files that it refers to, each screened.

use std::collections::HashMap;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use tiled::{Loader, ResourceCache, ResourcePath, ResourceReader, Template, Tileset};

use super::schema::Tally;
use super::screen::screen;
use crate::formats::LoadError;
use crate::formats::map_file::Request;
use crate::formats::source::{MEGABYTE, Source, text_of};

/// For the tilesets and templates together. A template counts each time that it is used.
const MOST_INCLUDED: u64 = 50 * MEGABYTE;
/// The longest chain is a map, a template, its tileset, and a template in that.
const DEEPEST: usize = 6;

pub(super) fn parse(text: &str, request: Request) -> Result<tiled::Map, LoadError> {
    let mut tally = Tally::default();
    let map = Some(screen(text, &["map"], &mut tally)?);
    let files =
        Files { request, map, tally, screened: HashMap::new(), included: 0, open: Rc::default() };
    let loaded =
        Loader::with_cache_and_reader(Tilesets::default(), files).load_tmx_map(request.path);
    loaded.map_err(|error| match error {
        tiled::Error::ResourceLoadingError { err, .. } => {
            err.downcast().map_or_else(LoadError::new, |ours| *ours)
        }
        error => LoadError::new(format!("the map or a file that it uses is damaged: {error}")),
    })
}

struct Files<'a, 's> {
    request: Request<'a, 's>,
    /// The first file that is asked for.
    map: Option<String>,
    tally: Tally,
    screened: HashMap<PathBuf, Rc<[u8]>>,
    included: u64,
    /// Each file that is being parsed holds a copy.
    open: Rc<()>,
}

struct OpenFile {
    text: Box<dyn Read>,
    _token: Rc<()>,
}

impl Read for OpenFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.text.read(buffer)
    }
}

impl ResourceReader for Files<'_, '_> {
    type Resource = OpenFile;
    type Error = LoadError;

    fn read_from(&mut self, path: &Path) -> Result<OpenFile, LoadError> {
        let text: Box<dyn Read> = match self.map.take() {
            Some(map) => Box::new(Cursor::new(map)),
            None => Box::new(Cursor::new(self.include(path)?)),
        };
        Ok(OpenFile { text, _token: Rc::clone(&self.open) })
    }
}

impl Files<'_, '_> {
    fn include(&mut self, path: &Path) -> Result<Rc<[u8]>, LoadError> {
        if Rc::strong_count(&self.open) > DEEPEST {
            return Err(LoadError::new("the file refers back to itself").in_file(path));
        }
        if let Some(known) = self.screened.get(path).cloned() {
            self.charge(known.len())?;
            return Ok(known);
        }
        let source = Source::new((self.request.open)(path)).map_err(|error| {
            let (path, cause) = (path.display(), error.cause());
            LoadError::new(format!("cannot read the tileset or template {path}: {cause}"))
        })?;
        let bytes = source.read_all(MOST_INCLUDED, "a tileset or template");
        let bytes = bytes.map_err(|error| error.in_file(path))?;
        self.charge(bytes.len())?;
        let screened = text_of(&bytes).and_then(|text| match text.trim_start().starts_with('{') {
            true => Err(LoadError::new(
                "this is Tiled's JSON format, which is not read; in Tiled, save it as .tsx or .tx",
            )),
            false => screen(text, &["tileset", "template"], &mut self.tally),
        });
        let screened: Rc<[u8]> = screened.map_err(|error| error.in_file(path))?.into_bytes().into();
        self.screened.insert(path.to_owned(), Rc::clone(&screened));
        Ok(screened)
    }

    fn charge(&mut self, bytes: usize) -> Result<(), LoadError> {
        self.included += bytes as u64;
        (self.included <= MOST_INCLUDED).ok_or_else(|| {
            LoadError::new(format!(
                "the tilesets and each use of a template come to more than the limit of {} MB",
                MOST_INCLUDED / MEGABYTE
            ))
        })
    }
}

/// Keeps no templates: each object gets a copy of its own, so each use must be counted.
#[derive(Default)]
struct Tilesets(HashMap<PathBuf, Arc<Tileset>>);

impl ResourceCache for Tilesets {
    fn get_tileset(&self, path: impl AsRef<ResourcePath>) -> Option<Arc<Tileset>> {
        self.0.get(path.as_ref()).cloned()
    }

    fn insert_tileset(&mut self, path: impl AsRef<ResourcePath>, tileset: Arc<Tileset>) {
        self.0.insert(path.as_ref().to_owned(), tileset);
    }

    fn get_template(&self, _: impl AsRef<ResourcePath>) -> Option<Arc<Template>> {
        None
    }

    fn insert_template(&mut self, _: impl AsRef<ResourcePath>, _: Arc<Template>) {}
}
