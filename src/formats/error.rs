//! Errors that say where in which file.

use std::fmt;
use std::path::{Path, PathBuf};

/// Why a map or scene could not be read or set up. It prints as `file:line:column: cause`,
/// and then, for a scene, the line itself.
#[derive(Clone, Debug, PartialEq)]
pub struct LoadError {
    file: Option<PathBuf>,
    place: Option<(usize, usize)>,
    cause: String,
    /// The line at fault, with a mark under the place.
    excerpt: String,
    /// The start of a file can prove this fault, whatever follows.
    past_limit: bool,
}

impl LoadError {
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        Self {
            file: None,
            place: None,
            cause: cause.to_string(),
            excerpt: String::new(),
            past_limit: false,
        }
    }

    /// Lines and columns count from 1.
    pub(crate) fn at(line: usize, column: usize, cause: impl fmt::Display) -> Self {
        Self { place: Some((line, column)), ..Self::new(cause) }
    }

    /// An error at a byte offset of `text`.
    pub(crate) fn at_offset(text: &str, offset: usize, cause: impl fmt::Display) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let in_line = before.rsplit(['\n', '\r']).next().unwrap_or_default();
        let lines = before.lines().map(|line| line.matches('\r').count()).sum::<usize>()
            + before.matches('\n').count();
        Self::at(lines + 1, in_line.chars().count() + 1, cause)
    }

    /// As [`Self::at_offset`], and shows the line.
    pub(crate) fn showing(text: &str, offset: usize, cause: impl fmt::Display) -> Self {
        /// Characters on each side of the place.
        const REACH: usize = 60;
        let (before, after) = text.split_at(text.floor_char_boundary(offset));
        let in_line = |symbol: &char| !matches!(symbol, '\n' | '\r');
        let before: Vec<char> = before.chars().rev().take_while(in_line).take(REACH).collect();
        let after = after.chars().take_while(in_line).take(REACH);
        let line = before.iter().copied().rev().chain(after);
        let line: String =
            line.map(|symbol| if symbol.is_control() { ' ' } else { symbol }).collect();
        let error = Self::at_offset(text, offset, cause);
        let excerpt = match line.trim_end() {
            "" => String::new(),
            // A cause of several lines ends with those to write instead.
            _ if error.cause.contains('\n') => String::new(),
            line => format!("\n    {line}\n    {}^", " ".repeat(before.len())),
        };
        Self { excerpt, ..error }
    }

    pub(super) fn past_limit(self) -> Self {
        Self { past_limit: true, ..self }
    }

    pub(super) fn is_past_limit(&self) -> bool {
        self.past_limit
    }

    /// Names the file, unless the error already belongs to one.
    pub(crate) fn in_file(mut self, file: &Path) -> Self {
        self.file.get_or_insert_with(|| file.to_owned());
        self
    }

    /// The file at fault, if the text came from one.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// The line and column at fault, counted from 1, if one place is.
    ///
    /// ```
    /// let error = throng::Scene::parse("[map]\nsize = 'wide'").unwrap_err();
    /// assert_eq!((error.file(), error.place()), (None, Some((2, 8))));
    /// ```
    pub fn place(&self) -> Option<(usize, usize)> {
        self.place
    }

    /// What is wrong.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.place) {
            (Some(file), Some((line, column))) => {
                write!(f, "{}:{line}:{column}: ", file.display())?
            }
            (Some(file), None) => write!(f, "{}: ", file.display())?,
            (None, Some((line, column))) => write!(f, "line {line}, column {column}: ")?,
            (None, None) => {}
        }
        write!(f, "{}{}", self.cause, self.excerpt)
    }
}

impl std::error::Error for LoadError {}

/// A piece of a user's file, in backticks, fit for one line of a message.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let printable = |symbol: char| if symbol.is_control() { '\u{fffd}' } else { symbol };
    let start: String = text.chars().take(LONGEST).map(printable).collect();
    format!("`{start}{}`", if text.chars().nth(LONGEST).is_some() { "…" } else { "" })
}
