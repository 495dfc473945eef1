//! The lines of a text, however they end.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::LoadError;
use crate::map::Map;

pub(super) const MAX_SIDE: usize = Map::MAX_SIDE as usize;

/// A line that holds something.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub number: usize,
    pub whole: &'a str,
    /// Without the space round it.
    pub text: &'a str,
}

pub(super) fn lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    let all = text.lines().flat_map(|line| line.split('\r')).zip(1..);
    all.map(|(whole, number)| Line { number, whole, text: whole.trim() })
        .filter(|line| !line.text.is_empty())
}

/// Gathers the rows of a grid that has no header to give its height.
pub(super) fn rows<'a>(lines: impl Iterator<Item = Line<'a>>) -> Result<Vec<Line<'a>>, LoadError> {
    let rows: Vec<Line> = lines.take(MAX_SIDE + 1).collect();
    match rows.get(MAX_SIDE) {
        Some(extra) => Err(extra.too_many("the grid has more rows")),
        None if rows.is_empty() => Err(LoadError::new("there are no rows of cells")),
        None => Ok(rows),
    }
}

impl<'a> Line<'a> {
    /// How many characters of the line come before `part`, which is a slice of it.
    fn before(self, part: &str) -> usize {
        self.whole[..part.as_ptr().addr() - self.whole.as_ptr().addr()].chars().count()
    }

    pub fn indent(self) -> usize {
        self.before(self.text)
    }

    pub fn words(self) -> impl DoubleEndedIterator<Item = &'a str> + Clone {
        self.text.split_whitespace()
    }

    /// Whether this is a title or a comment: mostly letters that are no cells, of several kinds.
    pub fn is_prose(self, is_cell: impl Fn(char) -> bool) -> bool {
        let symbols = self.words().flat_map(str::chars).take(200);
        let letters = symbols.clone().filter(|symbol| symbol.is_alphabetic());
        let foreign: BTreeSet<char> = letters.clone().filter(|&letter| !is_cell(letter)).collect();
        foreign.len() >= 3 && 2 * letters.count() > symbols.count()
    }

    /// An error this many characters into the line's text.
    pub fn error(self, offset: usize, cause: impl Display) -> LoadError {
        LoadError::at(self.number, self.indent() + offset + 1, cause)
    }

    /// An error at `part`, which is a slice of the line.
    pub fn blame(self, part: &str, cause: impl Display) -> LoadError {
        LoadError::at(self.number, self.before(part) + 1, cause)
    }

    pub fn too_wide(self) -> LoadError {
        self.too_many("this row has more")
    }

    fn too_many(self, fault: &str) -> LoadError {
        self.error(0, format!("a map is 1 to {MAX_SIDE} cells a side, and {fault}")).past_limit()
    }
}
