//! Grids of characters, one to a cell.

use super::LoadError;
use crate::map::Map;

/// What a format's characters mean.
pub(super) struct Legend {
    pub cost_of: fn(u8) -> Option<u8>,
    /// Completes "expected …".
    pub expected: &'static str,
}

const TYPED: Legend = Legend {
    cost_of: |symbol| match symbol {
        b'.' => Some(Map::OPEN),
        b'#' => Some(Map::WALL),
        b'1'..=b'9' => Some(symbol - b'0'),
        _ => None,
    },
    expected: "`.` for open ground, `#` for a wall, or a cost from 1 to 9",
};

/// A line that holds something.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub number: usize,
    indent: usize,
    /// Without the space round it.
    pub text: &'a str,
}

impl Line<'_> {
    /// An error this many characters into the line's text.
    pub fn error(self, offset: usize, cause: impl std::fmt::Display) -> LoadError {
        LoadError::at(self.number, self.indent + offset + 1, cause)
    }
}

pub(super) fn lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    let all = text.lines().flat_map(|line| line.split('\r')).zip(1..).map(|(line, number)| {
        let indent = line.chars().take_while(|symbol| symbol.is_whitespace()).count();
        Line { number, indent, text: line.trim() }
    });
    all.filter(|line| !line.text.is_empty())
}

/// Appends the costs of a row, which must be `width` cells long. `why` says who set that width.
pub(super) fn read_row(
    line: Line,
    legend: &Legend,
    (width, why): (usize, &str),
    costs: &mut Vec<u8>,
) -> Result<(), LoadError> {
    let table: [Option<u8>; 256] = std::array::from_fn(|symbol| (legend.cost_of)(symbol as u8));
    if let Some(offset) = line.text.bytes().position(|symbol| table[usize::from(symbol)].is_none())
    {
        let symbol = line.text[offset..].chars().next().unwrap_or_default();
        return Err(line.error(offset, format!("found {symbol:?}; expected {}", legend.expected)));
    }
    if line.text.len() != width {
        let cause = format!("this row has {} cells, but {why} {width}", line.text.len());
        return Err(line.error(line.text.len().min(width), cause));
    }
    costs.extend(line.text.bytes().map(|symbol| table[usize::from(symbol)].unwrap_or(Map::WALL)));
    Ok(())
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
        let rows = lines(text);
        let width = rows.clone().next().map_or(0, |first| first.text.chars().count());
        let height = rows.clone().count();
        Self::check_size(width as u64, height as u64).map_err(LoadError::new)?;
        let mut costs = Vec::new();
        for row in rows {
            read_row(row, &TYPED, (width, "the first has"), &mut costs)?;
        }
        Self::from_costs(width as u32, height as u32, costs).map_err(LoadError::new)
    }
}
