//! What the characters of a grid mean.

use std::collections::BTreeMap;

use super::lines::Line;
use super::{LoadError, quoted};
use crate::map::Map;

/// No cost is this large, so it survives or-ing a row's costs together.
const UNKNOWN: u16 = 0x100;

pub(super) struct Alphabet {
    /// By byte, so that a row of ASCII is one look-up for each cell.
    ascii: [u16; 256],
    others: BTreeMap<char, u8>,
    /// Completes "expected …".
    expected: &'static str,
}

impl Alphabet {
    /// Letters stand for the same in either case.
    pub fn new(open: &str, walls: &str, expected: &'static str) -> Self {
        let mut alphabet = Self { ascii: [UNKNOWN; 256], others: BTreeMap::new(), expected };
        for (symbols, cost) in [(open, Map::OPEN), (walls, Map::WALL)] {
            for symbol in symbols.chars() {
                alphabet.define(symbol, cost);
                alphabet.define(symbol.to_ascii_lowercase(), cost);
            }
        }
        alphabet
    }

    pub fn with_digits(mut self) -> Self {
        (1..=9).for_each(|cost| self.define(char::from(b'0' + cost), cost));
        self
    }

    pub fn with_legend(mut self, legend: &[(String, u8)]) -> Result<Self, LoadError> {
        for (key, cost) in legend {
            let symbol = key.parse().map_err(|_| {
                let key = quoted(key);
                LoadError::new(format!("the legend of a grid lists single characters, not {key}"))
            })?;
            self.define(symbol, *cost);
        }
        Ok(self)
    }

    pub fn define(&mut self, symbol: char, cost: u8) {
        if symbol.is_ascii() {
            self.ascii[symbol as usize] = cost.into();
        } else {
            self.others.insert(symbol, cost);
        }
    }

    pub fn cost(&self, symbol: char) -> Option<u8> {
        match symbol.is_ascii() {
            true => self.ascii[symbol as usize].try_into().ok(),
            false => self.others.get(&symbol).copied(),
        }
    }

    /// Appends the costs of a row, which must be `width` cells long. `why` says who set that width.
    pub fn read_row(
        &self,
        line: Line,
        (width, why): (usize, &str),
        costs: &mut Vec<u8>,
    ) -> Result<(), LoadError> {
        let (start, mut seen) = (costs.len(), 0);
        if line.text.len() == width {
            costs.extend(line.text.bytes().map(|byte| {
                let cost = self.ascii[usize::from(byte)];
                seen |= cost;
                cost as u8
            }));
            if seen < UNKNOWN {
                return Ok(());
            }
            costs.truncate(start);
        }
        for (offset, symbol) in line.text.chars().enumerate().take(width) {
            costs.push(self.cost(symbol).ok_or_else(|| self.refuse(line, offset, symbol))?);
        }
        match line.text.chars().count() {
            found if found == width => Ok(()),
            found => {
                let cause = format!("this row has {found} cells, but {why} {width}");
                Err(line.error(found.min(width), cause))
            }
        }
    }

    fn refuse(&self, line: Line, offset: usize, symbol: char) -> LoadError {
        let fix = match symbol {
            '0' => "some mean a wall by it and others open ground, so say which",
            _ => "or give it a meaning",
        };
        let expected = self.expected;
        let cause = format!("found {symbol:?}; expected {expected}; {fix} in a scene's `legend`");
        line.error(offset, cause)
    }
}
