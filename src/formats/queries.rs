//! The `.scen` files of the Moving AI benchmarks.

use std::path::Path;

use super::grid::{self, Line};
use super::{LoadError, read_text};
use crate::map::{Cell, Map};

/// A row of a Moving AI `.scen` file.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Query {
    /// The start.
    pub from: Cell,
    /// The goal.
    pub to: Cell,
    /// The published length of the shortest octile route; `None` if there is no route.
    pub length: Option<f32>,
}

impl Query {
    /// Reads the queries for `map`. The name of the map in each row is ignored, but its size must agree.
    pub fn load_all(path: impl AsRef<Path>, map: &Map) -> Result<Vec<Self>, LoadError> {
        let (path, is_header) =
            (path.as_ref(), |line: &Line| line.text.to_ascii_lowercase().starts_with("version"));
        let text = read_text(path)?;
        let rows = grid::lines(&text).skip_while(is_header);
        match rows.map(|line| read_row(line, map)).collect::<Result<Vec<_>, _>>() {
            Ok(queries) if queries.is_empty() => {
                Err(LoadError::new("the file holds no queries").in_file(path))
            }
            outcome => outcome.map_err(|error| error.in_file(path)),
        }
    }
}

fn read_row(line: Line, map: &Map) -> Result<Query, LoadError> {
    // Counted from the end, because the map's name may hold spaces.
    let words: Vec<&str> = line.text.split_whitespace().collect();
    let [_, _, .., width, height, x0, y0, x1, y1, length] = words[..] else {
        let columns = "bucket, map, width, height, start x and y, goal x and y, and length";
        return Err(line.error(
            0,
            format!("expected 9 columns between spaces or tabs ({columns}), found {}", words.len()),
        ));
    };
    let blame = |word: &str, cause: String| {
        line.error(word.as_ptr().addr() - line.text.as_ptr().addr(), cause)
    };
    let whole = |word: &str| {
        word.parse::<i32>()
            .map_err(|_| blame(word, format!("expected a whole number, found `{word}`")))
    };
    if (whole(width)?, whole(height)?) != (map.width() as i32, map.height() as i32) {
        let size = format!("{}×{}", map.width(), map.height());
        return Err(blame(
            width,
            format!("this query is for a map of {width}×{height} cells, but the map has {size}"),
        ));
    }
    let cell = |x: &str, y: &str| match Cell::new(whole(x)?, whole(y)?) {
        cell if map.bounds().contains(cell) => Ok(cell),
        cell => Err(blame(x, format!("the cell {cell} is off the map"))),
    };
    let (from, to) = (cell(x0, y0)?, cell(x1, y1)?);
    let length: f32 = length
        .parse()
        .map_err(|_| blame(length, format!("expected a length, found `{length}`")))?;
    Ok(Query { from, to, length: (length > 0.0 || from == to).then_some(length) })
}
