//! The `.scen` files of the Moving AI benchmarks.

use std::fs::File;
use std::path::Path;

use super::lines::{Line, lines};
use super::map_file::Request;
use super::source::{Source, text_of};
use super::{LoadError, MapFile, MapFormat, quoted};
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
        let (path, format) = (path.as_ref(), MapFormat::Queries);
        let load = || {
            let source = Source::new(File::open(path))?;
            let bytes = source.read_all(format.largest_file(), &format!("a {format}"))?;
            read_all(text_of(&bytes)?, map)
        };
        load().map_err(|error| error.in_file(path))
    }
}

/// Reads the queries, and the map that the first names. It is looked for beside them, because the
/// folders in published files are unreliable.
pub(super) fn read_with_map(text: &str, request: Request) -> Result<MapFile, LoadError> {
    let first = Row::split(rows(text).next().ok_or_else(no_queries)?)?;
    let name = first.map.rsplit(['/', '\\']).next().unwrap_or(first.map);
    let path = request.path.with_file_name(name);
    let file = Request { path: &path, ..request }.load(|_, _| Ok(MapFormat::MovingAi));
    let file = file.map_err(|error| match error.place() {
        Some(_) => error,
        None => first.line.blame(first.map, format!("cannot read the queries' map: {error}")),
    })?;
    let notes = vec![format!("The map is {}.", quoted(name))];
    Ok(MapFile { format: MapFormat::Queries, queries: read_all(text, &file.map)?, notes, ..file })
}

fn read_all(text: &str, map: &Map) -> Result<Vec<Query>, LoadError> {
    let queries = rows(text).map(|line| Row::split(line)?.query(map));
    Some(queries.collect::<Result<Vec<_>, _>>()?)
        .filter(|all| !all.is_empty())
        .ok_or_else(no_queries)
}

fn no_queries() -> LoadError {
    LoadError::new("the file holds no queries")
}

fn is_padding(symbol: char) -> bool {
    symbol.is_whitespace() || matches!(symbol, ',' | ';' | '"')
}

fn rows(text: &str) -> impl Iterator<Item = Line<'_>> {
    lines(text).filter(|line| {
        let text = line.text.trim_start_matches(is_padding);
        let is_header = text.get(..7).is_some_and(|word| word.eq_ignore_ascii_case("version"));
        !text.is_empty() && !is_header
    })
}

struct Row<'a> {
    line: Line<'a>,
    map: &'a str,
    /// Width, height, start x and y, goal x and y, and length.
    numbers: [&'a str; 7],
}

impl<'a> Row<'a> {
    fn split(line: Line<'a>) -> Result<Self, LoadError> {
        // A spreadsheet saves the columns between commas or semicolons.
        let mark = [';', ','].into_iter().find(|&mark| line.text.matches(mark).nth(7).is_some());
        let separates = |symbol: char| mark.map_or(symbol.is_whitespace(), |mark| symbol == mark);
        let too_few = || {
            let columns = "bucket, map, width, height, start x and y, goal x and y, and length";
            let found = line.text.split(separates).filter(|word| !word.is_empty()).count();
            let cause =
                format!("expected 9 columns between spaces or tabs ({columns}), found {found}");
            line.error(0, cause)
        };
        // Counted from the end, because the map's name may hold spaces.
        let (mut rest, mut numbers) = (line.text, [""; 7]);
        for number in numbers.iter_mut().rev() {
            let split = rest.trim_end_matches(is_padding).rsplit_once(separates);
            (rest, *number) = split.ok_or_else(too_few)?;
            *number = number.trim_matches(is_padding);
        }
        let (_, map) = rest.trim_matches(is_padding).split_once(separates).ok_or_else(too_few)?;
        Ok(Self { line, map: map.trim_matches(is_padding), numbers })
    }

    fn query(self, map: &Map) -> Result<Query, LoadError> {
        let Self { line, numbers: [width, height, x0, y0, x1, y1, length], .. } = self;
        let expected = |what: &str, word: &str| {
            line.blame(word, format!("expected {what}, found {}", quoted(word)))
        };
        let whole = |word: &str| word.parse::<i32>().map_err(|_| expected("a whole number", word));
        let size = (whole(width)?, whole(height)?);
        if size != (map.width() as i32, map.height() as i32) {
            let (given, real) =
                (format!("{}×{}", size.0, size.1), format!("{}×{}", map.width(), map.height()));
            let cause = format!("this query is for a map of {given} cells, but the map has {real}");
            return Err(line.blame(width, cause));
        }
        let cell = |x: &str, y: &str| match Cell::new(whole(x)?, whole(y)?) {
            cell if map.bounds().contains(cell) => Ok(cell),
            cell => Err(line.blame(x, format!("the cell {cell} is off the map"))),
        };
        let (from, to) = (cell(x0, y0)?, cell(x1, y1)?);
        let number = length.replace(',', ".").parse::<f32>().ok().filter(|it| it.is_finite());
        let length = number.ok_or_else(|| expected("a length", length))?;
        Ok(Query { from, to, length: (length > 0.0 || from == to).then_some(length) })
    }
}
