//! Grids of costs as spreadsheets and scripts save them.

mod fields;

use super::lines::{self, Line, MAX_SIDE, lines};
use super::{LoadError, MapFile, MapFormat, quoted};
use crate::map::Map;
pub(super) use fields::separator;
use fields::{Dialect, declared_separator, number};

/// A first row that counts up this far is more likely the columns' numbers than costs.
const SUSPICIOUS_COUNT: usize = 8;
/// Headings of a column of row numbers.
const INDEX_NAMES: [&str; 4] = ["row", "y", "index", "id"];

pub(super) fn read(text: &str, legend: &[(String, u8)]) -> Result<MapFile, LoadError> {
    let dialect = Dialect::new(separator(text).unwrap_or(','), legend);
    let is_row = |line: &Line| !dialect.is_empty(*line) && declared_separator(*line).is_none();
    let lines = lines(text).filter(is_row);
    let layout = Layout::find(lines.clone(), &dialect)?;
    let rows = lines::rows(lines.skip(layout.headings))?;

    let (mut fields, mut costs) = (Vec::new(), Vec::new());
    dialect.split(rows[0], &mut fields)?;
    let columns = layout.first_column..fields.len();
    if columns.len() > MAX_SIDE {
        return Err(rows[0].too_wide());
    }
    for &row in &rows {
        dialect.split(row, &mut fields)?;
        let mut margin = fields.iter().take(columns.start).skip(layout.labels);
        if let Some(stray) = margin.find(|field| !field.is_empty()) {
            let cause = format!("this row starts to the left of the first, with {}", quoted(stray));
            return Err(row.blame(stray, format!("{cause}; {EMPTY_CELLS}")));
        }
        for (column, field) in fields.iter().enumerate().skip(columns.start) {
            costs.push(dialect.cost(field).ok_or_else(|| refuse(row, column, field))?);
        }
        if fields.len() != columns.end {
            let (found, width) = (fields.len().saturating_sub(columns.start), columns.len());
            let cause = format!("this row has {found} cells, but the first has {width}");
            let end = row.text.chars().count();
            return Err(row.error(end, format!("{cause}; {EMPTY_CELLS}")));
        }
    }

    let mut notes = Vec::new();
    if layout.headings > 0 || columns.start > 0 {
        notes.push(format!("The costs start in cell {}.", cell_name(rows[0], columns.start)));
    }
    if legend.is_empty() && costs.iter().all(|&cost| cost <= Map::OPEN) {
        notes.push("0 is a wall and 1 is open ground. A scene's `legend` can swap them.".into());
    }
    Ok(MapFile { notes, ..MapFile::new(MapFormat::Table, (columns.len(), rows.len()), costs)? })
}

const EMPTY_CELLS: &str = "empty cells need a meaning, such as `legend = { \"\" = 1 }` in a scene";

fn refuse(row: Line, column: usize, field: &str) -> LoadError {
    let name = cell_name(row, column);
    let cause = match field {
        "" => format!("cell {name} is empty; {EMPTY_CELLS}"),
        _ => format!(
            "cell {name} holds {}; expected a whole cost from 1 to 255, or 0 or `#` for a wall; \
             or give it a meaning in a scene's `legend`",
            quoted(field)
        ),
    };
    row.blame(field, cause)
}

/// As a spreadsheet shows it: `A1`, or `AB12`.
fn cell_name(row: Line, column: usize) -> String {
    let places = std::iter::successors(Some(column), |column| (column / 26).checked_sub(1));
    let letters = places.map(|place| char::from(b'A' + (place % 26) as u8));
    letters.fold(row.number.to_string(), |name, letter| format!("{letter}{name}"))
}

/// What surrounds the costs.
struct Layout {
    /// Rows of titles and column names.
    headings: usize,
    /// Columns up to and including the rows' names, if they have any.
    labels: usize,
    first_column: usize,
}

impl Layout {
    fn find<'a>(
        lines: impl Iterator<Item = Line<'a>>,
        dialect: &Dialect,
    ) -> Result<Self, LoadError> {
        let is_word = |field: &str| dialect.cost(field).is_none() && number(field).is_none();
        let (mut headings, mut heading) = (0, Vec::new());
        let (mut fields, mut below) = (Vec::new(), Vec::new());
        let mut lines = lines.peekable();
        while let Some(line) = lines.next() {
            dialect.split(line, &mut fields)?;
            below.clear();
            lines.peek().map_or(Ok(()), |next| dialect.split(*next, &mut below))?;
            let is_title = fields.iter().all(|field| field.is_empty() || is_word(field))
                || dialect.separator == ' ' && dialect.is_prose(line);
            // A data frame numbers its columns, and leaves the corner above its index empty.
            let is_numbering = matches!((&fields[..], &below[..]), (["", rest @ ..], [index, ..])
                if counts_up(rest) && !index.is_empty() && dialect.cost("").is_none());
            if !(is_title || is_numbering) || below.is_empty() {
                let is_bare = headings == 0 && !below.is_empty() && !counts_up(&below);
                if is_bare && fields.len() >= SUSPICIOUS_COUNT && counts_up(&fields) {
                    let cause = "this row counts up, so it may number the columns; remove it, or \
                                 put a title above it if these are costs";
                    return Err(line.error(0, cause));
                }
                break;
            }
            headings += 1;
            std::mem::swap(&mut heading, &mut fields);
        }
        let is_margin = |field: &&&str| field.is_empty() && dialect.cost("").is_none();
        let margin = fields.iter().take_while(is_margin).count();
        let has_labels = heading.len() == fields.len()
            && margin + 1 < fields.len()
            && (is_word(fields[margin])
                || below.get(margin).is_none_or(|next| counts_up(&[fields[margin], next])))
            && (heading[margin].is_empty()
                || INDEX_NAMES.iter().any(|name| name.eq_ignore_ascii_case(heading[margin])));
        let first_column = margin + usize::from(has_labels);
        Ok(Self { headings, labels: if has_labels { first_column } else { 0 }, first_column })
    }
}

/// Whether the fields are 0, 1, 2 … or 1, 2, 3 …
fn counts_up(fields: &[&str]) -> bool {
    let from = |first: u32| fields.iter().zip(first..).all(|(field, n)| field.parse() == Ok(n));
    from(0) || from(1)
}
