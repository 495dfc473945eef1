//! Which kind of map a file holds.

use std::fmt;
use std::path::Path;

use super::lines::lines;
use super::source::{MEGABYTE, text_of, text_of_head};
use super::{LoadError, table};

/// A kind of map file. What a file holds decides which it is, whatever its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MapFormat {
    /// A `.map` file of the Moving AI benchmarks.
    MovingAi,
    /// A `.scen` file of the Moving AI benchmarks, which stands for the map that it names.
    Queries,
    /// Rows of characters, one to a cell.
    Text,
    /// Rows of costs between separators, as in CSV.
    Table,
    /// A floor plan. It needs the feature `png`.
    Png,
    /// A `.tmx` file of the Tiled editor. It needs the feature `tiled`.
    Tiled,
}

const SAVE_AS_PNG: &str = "save it as PNG";
const SAVE_AS_CSV: &str = "save the sheet as CSV";

/// Files that people mistake for maps: how each starts, what it is, and what to do.
const OTHER_FILES: [(&[u8], &str, &str); 9] = [
    (b"\xff\xd8\xff", "a JPEG image", SAVE_AS_PNG),
    (b"GIF8", "a GIF image", SAVE_AS_PNG),
    (b"II*\0", "a TIFF image", SAVE_AS_PNG),
    (b"MM\0*", "a TIFF image", SAVE_AS_PNG),
    (b"%PDF", "a PDF document", SAVE_AS_PNG),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook", SAVE_AS_CSV),
    (b"PK\x03\x04", "a workbook or a ZIP archive", "save the sheet as CSV, or unpack the archive"),
    (b"\x1f\x8b", "a gzip archive", "unpack it"),
    (b"version https://git-lfs", "a Git LFS pointer", "fetch the file with `git lfs pull`"),
];

impl MapFormat {
    /// The largest file of this kind that is read, in bytes.
    pub(super) fn largest_file(self) -> u64 {
        MEGABYTE
            * match self {
                Self::Queries => 100,
                Self::Tiled => 200,
                Self::MovingAi | Self::Text | Self::Png => 300,
                Self::Table => 600,
            }
    }

    /// Judges by the start of a file. Its name settles only what that leaves open.
    pub(super) fn detect(path: &Path, head: &[u8]) -> Result<Self, LoadError> {
        if head.starts_with(b"\x89PNG") {
            return Ok(Self::Png);
        }
        if let Some((_, what, fix)) = OTHER_FILES.iter().find(|file| head.starts_with(file.0)) {
            return Err(LoadError::new(format!("this is {what}; {fix}")));
        }
        let text = text_of_head(head);
        if text.is_empty() {
            text_of(head)?;
        }
        if head.contains(&0) {
            let cause = "this is neither UTF-8 text nor a PNG image, so it cannot be a map";
            return Err(LoadError::new(cause));
        }
        if lines(text).any(|line| line.text == "[map]") {
            return Err(LoadError::new("this is a scene, and the name of one must end in .toml"));
        }
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let has_header = |keys: &[&str]| {
            let mut words = lines(text).take(4).filter_map(|line| line.words().next());
            words.any(|word| keys.iter().any(|key| key.eq_ignore_ascii_case(word)))
        };
        Ok(match (text.trim_start().chars().next(), extension.to_str().unwrap_or_default()) {
            (Some('<'), _) => Self::Tiled,
            (Some('{'), _) => return Err(json_refusal(text, path)),
            (_, "scen") => Self::Queries,
            (_, "csv" | "tsv") => Self::Table,
            (None, "map") => Self::MovingAi,
            (None, _) => return Err(LoadError::new("the file is empty")),
            _ if has_header(&["type", "height", "width"]) => Self::MovingAi,
            _ if has_header(&["version"]) => Self::Queries,
            (_, "png") => return Err(LoadError::new("the file is text, not a PNG image")),
            (_, "tmx") => Self::Tiled,
            _ if table::separator(text).is_some() => Self::Table,
            _ => Self::Text,
        })
    }
}

fn json_refusal(text: &str, path: &Path) -> LoadError {
    let is_tiled = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tmj"))
        || ["\"layers\"", "\"tiledversion\""].iter().any(|key| text.contains(key));
    LoadError::new(match is_tiled {
        true => "this is Tiled's JSON format, which is not read; in Tiled, save the map as .tmx",
        false => "this is JSON, which is not read as a map; save a Tiled map as .tmx",
    })
}

impl fmt::Display for MapFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::MovingAi => "Moving AI map",
            Self::Queries => "Moving AI query file",
            Self::Text => "text grid",
            Self::Table => "table of costs",
            Self::Png => "PNG floor plan",
            Self::Tiled => "Tiled map",
        })
    }
}
