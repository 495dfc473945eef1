//! The text of a scene, for naming places in it.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use toml::Spanned;

use super::file::SceneFile;
use crate::formats::{LoadError, read_text};

const LARGEST_IN_MEGABYTES: u64 = 20;
/// The parser keeps hundreds of bytes for each. Nearly every one follows a comma or an equals sign.
const MOST_VALUES: usize = 1_000_000;

/// How the parser's messages end, and what that means to someone who does not write Rust.
const PLAIN_WORDS: [(&str, &str); 8] = [
    ("expected u64", "expected a whole number, 0 or more"),
    ("expected u32", "expected a whole number from 0 to 4294967295"),
    ("expected i32", "expected a whole number"),
    ("expected f32", "expected a number"),
    ("expected f64", "expected a number"),
    ("expected a boolean", "expected true or false"),
    (
        "map, expected a sequence",
        "a table, expected a list; write [[crowd]] and [[event]] with two brackets",
    ),
    ("expected a sequence", "expected a list in square brackets"),
];

#[derive(Clone, Debug)]
pub(super) struct Source {
    pub path: Option<PathBuf>,
    /// Empty for a bare map.
    pub text: String,
}

impl Source {
    pub fn new(path: Option<&Path>, text: &str) -> Self {
        // TOML allows no line to end in a carriage return alone.
        let text = if text.contains('\n') { text.to_owned() } else { text.replace('\r', "\n") };
        Self { path: path.map(Path::to_owned), text }
    }

    pub fn load(path: &Path) -> Result<Self, LoadError> {
        Ok(Self::new(Some(path), &read_text(path, LARGEST_IN_MEGABYTES, "a scene")?))
    }

    pub fn parse(&self) -> Result<SceneFile, LoadError> {
        if let Some((offset, _)) = self.text.match_indices([',', '=']).nth(MOST_VALUES) {
            return Err(self.error_at(offset, format!("a scene holds up to {MOST_VALUES} values")));
        }
        toml::from_str(&self.text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            self.error_at(offset, in_plain_words(error.message().trim_end()))
        })
    }

    pub fn error_at(&self, offset: usize, cause: impl Display) -> LoadError {
        let error = match self.text.as_str() {
            "" => LoadError::new(cause),
            text => LoadError::showing(text, offset, cause),
        };
        self.path.iter().fold(error, |error, path| error.in_file(path))
    }

    pub fn blame<T>(&self, value: &Spanned<T>, cause: impl Display) -> LoadError {
        self.error_at(value.span().start, cause)
    }
}

fn in_plain_words(message: &str) -> String {
    let reworded =
        |(ending, plain): (&str, &str)| Some(message.strip_suffix(ending)?.to_owned() + plain);
    if let Some(plain) = PLAIN_WORDS.into_iter().find_map(reworded) {
        plain
    } else if let Some((found, _)) = message.split_once("expected struct ") {
        format!("{found}expected a table of keys")
    } else if message.contains("escape") || message.contains("unicode") {
        format!("{message}; in a path, write / for each \\")
    } else {
        message.to_owned()
    }
}
