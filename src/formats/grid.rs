//! Grids of characters as people type them, one to a cell.

use super::alphabet::Alphabet;
use super::lines::{self, Line, MAX_SIDE, lines};
use super::{LoadError, MapFile, MapFormat};
use crate::map::Map;

const EXPECTED: &str = "`.` for open ground, `#` for a wall, or a cost from 1 to 9";

/// The characters of a file, which may have been drawn for another program.
pub(super) fn alphabet() -> Alphabet {
    Alphabet::new(".·SG", "#X@█+-|", EXPECTED).with_digits()
}

impl Map {
    /// Reads a map as people type it: `.` for open ground, `#` for a wall, and `1` to `9` for a
    /// cost. Blank lines, and the space round a row, are ignored.
    ///
    /// ```
    /// let map = throng::Map::from_rows("
    ///     ..#..
    ///     ..9..")?;
    /// assert_eq!((map.width(), map.cost(throng::Cell::new(2, 1))), (5, 9));
    /// # Ok::<(), throng::LoadError>(())
    /// ```
    pub fn from_rows(text: &str) -> Result<Self, LoadError> {
        Self::from_rows_with(text, &[])
    }

    pub(crate) fn from_rows_with(text: &str, legend: &[(String, u8)]) -> Result<Self, LoadError> {
        let alphabet = Alphabet::new(".", "#", EXPECTED).with_digits().with_legend(legend)?;
        Ok(read_rows(&lines::rows(lines(text))?, &alphabet)?.map)
    }
}

pub(super) fn read(text: &str, legend: &[(String, u8)]) -> Result<MapFile, LoadError> {
    let mut alphabet = alphabet().with_legend(legend)?;
    let is_title = |line: &Line| line.is_prose(|symbol| alphabet.cost(symbol).is_some());
    let titles = lines(text).take_while(is_title).count();
    let rows = lines::rows(lines(text).skip(titles))?;
    let mut notes = Vec::new();
    if titles > 0 {
        notes.push(format!("The grid starts on line {}, below a title.", rows[0].number));
    }
    if alphabet.cost(' ').is_none() && is_drawn_with_spaces(&rows) {
        alphabet.define(' ', Map::OPEN);
        notes.push("Spaces are open ground.".into());
    }
    Ok(MapFile { notes, ..read_rows(&rows, &alphabet)? })
}

/// Whether nothing but spaces can stand for the ground, and some lie between or before the walls.
fn is_drawn_with_spaces(rows: &[Line]) -> bool {
    let is_ground = |symbol: char| matches!(symbol, '.' | '·' | '0'..='9');
    !rows.iter().any(|row| row.text.contains(is_ground))
        && rows.iter().any(|row| row.text.contains(' ') || row.indent() != rows[0].indent())
}

fn read_rows(rows: &[Line], alphabet: &Alphabet) -> Result<MapFile, LoadError> {
    // Where a space is a cell, rows stand as they look, and editors may have trimmed their ends.
    let space = alphabet.cost(' ');
    let margin = rows.iter().map(|row| row.indent()).min().unwrap_or(0);
    let span = |row: &Line| {
        let start = if space.is_some() { row.indent() - margin } else { 0 };
        start..start + row.text.chars().count()
    };
    let measured = if space.is_some() { rows } else { &rows[..1] };
    let widest = measured.iter().max_by_key(|row| span(row).end).expect("there are rows");
    let width = span(widest).end;
    if width > MAX_SIDE {
        return Err(widest.too_wide());
    }
    let mut costs = Vec::new();
    for (row, done) in rows.iter().zip(0..) {
        if let Some(space) = space {
            let span = span(row);
            costs.resize(done * width + span.start, space);
            alphabet.read_row(*row, (span.len(), ""), &mut costs)?;
            costs.resize((done + 1) * width, space);
        } else {
            alphabet.read_row(*row, (width, "the first has"), &mut costs)?;
        }
    }
    MapFile::new(MapFormat::Text, (width, rows.len()), costs)
}
