//! Columns of text.

use std::fmt::{self, Display, Formatter};

/// The first column is set to the left, and the others to the right.
pub struct Table(Vec<Vec<String>>);

impl Table {
    pub fn new<const N: usize>(titles: [&str; N]) -> Self {
        Self(vec![titles.map(String::from).into()])
    }

    pub fn add(&mut self, row: impl IntoIterator<Item = String>) {
        self.0.push(row.into_iter().collect());
    }

    pub fn is_empty(&self) -> bool {
        self.0.len() == 1
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let width_of = |column: usize| {
            let cells = self.0.iter().filter_map(|row| row.get(column));
            cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
        };
        let widths: Vec<usize> = (0..self.0[0].len()).map(width_of).collect();
        let lines = self.0.iter().map(|row| {
            let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
                if column == 0 { format!("{cell:<width$}") } else { format!("  {cell:>width$}") }
            });
            cells.collect::<String>().trim_end().to_owned()
        });
        f.write_str(&lines.collect::<Vec<_>>().join("\n"))
    }
}

/// A dash stands for no number.
pub fn decimals(number: Option<f64>, places: usize) -> String {
    number.map_or_else(|| "-".into(), |number| format!("{number:.places$}"))
}
