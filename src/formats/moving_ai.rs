//! The `.map` files of the Moving AI benchmarks.

use super::alphabet::Alphabet;
use super::lines::{Line, lines};
use super::{LoadError, MapFile, MapFormat};
use crate::map::Map;

pub(super) fn read(text: &str, legend: &[(String, u8)]) -> Result<MapFile, LoadError> {
    let expected = "one of `.GS` for open ground or `@OTW` for a wall";
    let alphabet = Alphabet::new(".GS", "@OTW", expected).with_legend(legend)?;
    let mut lines = lines(text);
    let (width, height) = read_header(&mut lines)?;
    // The header alone is no reason to believe that there are so many cells.
    let mut costs = Vec::with_capacity(text.len().min(width * height));
    for (row, line) in lines.enumerate() {
        if row == height {
            return Err(line.error(0, format!("the header gives {height} rows, but more follow")));
        }
        alphabet.read_row(line, (width, "the header gives"), &mut costs)?;
    }
    if costs.len() < width * height {
        let cause = format!("the file ends after {} of {height} rows", costs.len() / width);
        return Err(LoadError::at_offset(text, text.trim_end().len(), cause));
    }
    MapFile::new(MapFormat::MovingAi, (width, height), costs)
}

/// Reads up to the line `map`, and returns the width and height.
fn read_header<'a>(lines: impl Iterator<Item = Line<'a>>) -> Result<(usize, usize), LoadError> {
    let (mut width, mut height) = (None, None);
    for line in lines {
        let (key, value) = line.text.split_once(char::is_whitespace).unwrap_or((line.text, ""));
        let number = || {
            let cause = format!("expected a whole number after `{key}`");
            value.trim().parse::<u64>().map_err(|_| line.error(key.len() + 1, cause))
        };
        match (key.to_ascii_lowercase().as_str(), width.zip(height)) {
            ("type", _) => {}
            ("width", _) => width = Some(number()?),
            ("height", _) => height = Some(number()?),
            ("map", Some((width, height))) => {
                Map::check_size(width, height)
                    .map_err(|cause| line.error(0, cause).past_limit())?;
                return Ok((width as usize, height as usize));
            }
            ("map", None) => return Err(line.error(0, "the header needs a `width` and a `height`")),
            _ => {
                let cause = "expected a Moving AI header: `type`, `height`, `width`, then `map`";
                return Err(line.error(0, cause));
            }
        }
    }
    Err(LoadError::new("the file ends before the line `map` that ends a Moving AI header"))
}
