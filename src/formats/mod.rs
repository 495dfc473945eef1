//! Reading and writing files.

mod error;
mod grid;
mod moving_ai;
mod queries;
mod trajectory;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::map::Map;
pub use error::LoadError;
pub use queries::Query;
pub use trajectory::TrajectoryWriter;

/// The largest map as text, with room for its line ends.
const LARGEST_TEXT_FILE: u64 = 300_000_000;

impl Map {
    /// Reads a Moving AI `.map` file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let path = path.as_ref();
        moving_ai::read_map(&read_text(path)?).map_err(|error| error.in_file(path))
    }
}

/// A UTF-8 file's text, without the byte-order mark that some editors put first.
pub(crate) fn read_text(path: &Path) -> Result<String, LoadError> {
    let refuse = |cause: &dyn std::fmt::Display| LoadError::new(cause).in_file(path);
    let file = File::open(path).map_err(|error| refuse(&error))?;
    if file.metadata().is_ok_and(|metadata| metadata.len() > LARGEST_TEXT_FILE) {
        return Err(refuse(&"the file is larger than the limit of 300 MB"));
    }
    let mut text = String::new();
    file.take(LARGEST_TEXT_FILE).read_to_string(&mut text).map_err(|error| refuse(&error))?;
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    Ok(text)
}
