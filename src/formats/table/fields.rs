//! The fields of a table's rows, and what each stands for.

use crate::formats::LoadError;
use crate::formats::alphabet::Alphabet;
use crate::formats::grid;
use crate::formats::lines::{Line, MAX_SIDE, lines};
use crate::map::Map;

/// How many lines decide the separator. Titles are expected to end within them.
const SAMPLE: usize = 16;
/// Room for labels and empty columns round the widest grid.
const MOST_FIELDS: usize = MAX_SIDE + 1024;

/// What lies between the fields, if `text` looks like a table.
pub(in crate::formats) fn separator(text: &str) -> Option<char> {
    if let Some(declared) = lines(text).next().and_then(declared_separator) {
        return Some(declared);
    }
    let alphabet = grid::alphabet();
    let is_title = |line: &Line| line.is_prose(|symbol| alphabet.cost(symbol).is_some());
    let sample: Vec<Line> = lines(text).take(SAMPLE).filter(|line| !is_title(line)).collect();
    let mostly = |test: &dyn Fn(Line) -> bool| {
        2 * sample.iter().filter(|line| test(**line)).count() > sample.len()
    };
    // A comma comes last, because beside another separator it is a decimal point.
    let marked =
        ['\t', ';', ','].into_iter().find(|&mark| mostly(&|line| line.text.contains(mark)));
    let is_value = |word: &str| word.parse::<char>().is_ok() || number(word).is_some();
    let is_spaced = |line: Line| line.words().nth(1).is_some() && line.words().all(is_value);
    // Without a dot or a digit, the spaces themselves are the ground.
    let has_ground = |line: &Line| line.text.contains(|it: char| it == '.' || it.is_ascii_digit());
    marked.or_else(|| (mostly(&is_spaced) && sample.iter().any(has_ground)).then_some(' '))
}

/// Excel's first line `sep=;`.
pub(super) fn declared_separator(line: Line) -> Option<char> {
    let declared = line.whole.trim_matches([' ', '"']).strip_prefix("sep=")?;
    declared.parse().ok().filter(char::is_ascii)
}

pub(super) fn number(field: &str) -> Option<f64> {
    field.parse().or_else(|_| field.replacen(',', ".", 1).parse()).ok()
}

pub(super) struct Dialect<'a> {
    pub separator: char,
    legend: &'a [(String, u8)],
    /// The meaning of each field of one character, which most are.
    symbols: Alphabet,
}

impl<'a> Dialect<'a> {
    pub fn new(separator: char, legend: &'a [(String, u8)]) -> Self {
        let mut symbols = grid::alphabet();
        symbols.define('0', Map::WALL);
        for (key, cost) in legend {
            key.parse().into_iter().for_each(|symbol| symbols.define(symbol, *cost));
        }
        Self { separator, legend, symbols }
    }

    /// Fills `fields` with those of `line`, less their quotes and the space round them. Empty ones
    /// at the end are left out, unless the legend gives them a meaning.
    pub fn split<'t>(&self, line: Line<'t>, fields: &mut Vec<&'t str>) -> Result<(), LoadError> {
        fields.clear();
        let mut in_quotes = false;
        let separates = |symbol: char| {
            in_quotes ^= symbol == '"';
            symbol == self.separator && !in_quotes
        };
        let all = line.whole.split(separates).map(|field| match field.as_bytes() {
            [b'#'..=b'~'] => field,
            _ => field.trim_matches(|symbol: char| symbol == '"' || symbol.is_whitespace()),
        });
        let all = all.filter(|field| self.separator != ' ' || !field.is_empty());
        fields.extend(all.take(MOST_FIELDS + 1));
        if fields.len() > MOST_FIELDS {
            return Err(line.too_wide());
        }
        while fields.pop_if(|last| last.is_empty() && self.cost("").is_none()).is_some() {}
        Ok(())
    }

    pub fn is_empty(&self, line: Line) -> bool {
        let is_padding = |it: char| it == self.separator || it == '"' || it.is_whitespace();
        line.text.chars().all(is_padding) && self.cost("").is_none()
    }

    pub fn is_prose(&self, line: Line) -> bool {
        line.is_prose(|symbol| self.symbols.cost(symbol).is_some())
    }

    pub fn cost(&self, field: &str) -> Option<u8> {
        if let Ok(symbol) = field.parse() {
            return self.symbols.cost(symbol);
        }
        let value = number(field);
        let matches =
            |key: &str| key.eq_ignore_ascii_case(field) || value.is_some() && number(key) == value;
        match (self.legend.iter().find(|(key, _)| matches(key)), value) {
            (Some(&(_, cost)), _) => Some(cost),
            (None, Some(f64::INFINITY)) => Some(Map::WALL),
            (None, Some(value)) => Some(value as u8).filter(|&cost| f64::from(cost) == value),
            (None, None) => field.eq_ignore_ascii_case("wall").then_some(Map::WALL),
        }
    }
}
