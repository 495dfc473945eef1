//! From colours to costs. A soft edge blends two colours, and must not be taken for a third.

use std::collections::BTreeMap;

use glam::IVec3;

use super::{Colour, luma};
use crate::formats::{LoadError, quoted};
use crate::map::Map;

/// How far a colour may be from a listed one, or from a blend of two: scans and lossy tools shift it.
const TOLERANCE: i32 = 20;
/// Unlisted colours are looked up by this many bits of each channel.
const BITS: u32 = 6;
const WHITE: (Colour, u8) = ([255; 3], Map::OPEN);
const BLACK: (Colour, u8) = ([0; 3], Map::WALL);

/// A pixel as [`Plan`](super::Plan) keeps it.
#[derive(Clone, Copy)]
pub(super) struct Look {
    pub lightness: u8,
    pub cost: u8,
}

impl Look {
    fn solid(cost: u8) -> Self {
        Self { lightness: if cost == Map::WALL { 0 } else { 255 }, cost }
    }
}

pub(super) struct Legend {
    /// White and black come last, unless they are listed.
    colours: Vec<(Colour, u8)>,
    /// The same, sorted.
    exact: Vec<(Colour, u8)>,
    known: Vec<Option<Look>>,
}

impl Legend {
    pub fn new(entries: &[(String, u8)]) -> Result<Option<Self>, LoadError> {
        if entries.is_empty() {
            return Ok(None);
        }
        let listed = entries.iter().map(|(key, cost)| Ok((parse_colour(key)?, *cost)));
        let mut colours = listed.collect::<Result<Vec<_>, LoadError>>()?;
        colours.extend([WHITE, BLACK]);
        let mut exact = BTreeMap::new();
        colours.retain(|&(colour, cost)| *exact.entry(colour).or_insert(cost) == cost);
        let exact = exact.into_iter().collect();
        Ok(Some(Self { colours, exact, known: vec![None; 1 << (3 * BITS)] }))
    }

    pub fn look_of(&mut self, colour: Colour) -> Look {
        if let Ok(index) = self.exact.binary_search_by_key(&colour, |entry| entry.0) {
            return Look::solid(self.exact[index].1);
        }
        let coarse = colour.map(|channel| channel >> (8 - BITS));
        let index = coarse.iter().fold(0, |index, &channel| index << BITS | usize::from(channel));
        let middle = coarse.map(|channel| (2 * channel + 1) << (7 - BITS));
        *self.known[index].get_or_insert_with(|| explain(&self.colours, middle))
    }
}

/// Reads a colour as a listed one, as a blend of two, or else by how dark it is.
fn explain(colours: &[(Colour, u8)], colour: Colour) -> Look {
    let vector = |colour: Colour| IVec3::from(colour.map(i32::from));
    let nearest_to = |colour: Colour| {
        let distance = |listed: &&(Colour, u8)| vector(listed.0).distance_squared(vector(colour));
        *colours.iter().min_by_key(distance).expect("a legend has colours")
    };
    let (point, nearest) = (vector(colour), nearest_to(colour));
    if point.distance_squared(vector(nearest.0)) <= TOLERANCE.pow(2) {
        return Look::solid(nearest.1);
    }
    // Nearly every edge has paper or ink on one side, and the rest are nearest to one of theirs.
    let ends = [nearest_to(WHITE.0), nearest_to(BLACK.0), nearest];
    let blends = ends.iter().flat_map(|&a| colours.iter().map(move |&b| (a, b))).map(|(a, b)| {
        let (start, span) = (vector(a.0), vector(b.0) - vector(a.0));
        let share = (255 * (point - start).dot(span) / span.length_squared().max(1)).clamp(0, 255);
        let miss = point.distance_squared(start + span * share / 255);
        (miss, a.1, b.1, share as u8)
    });
    // Misses that differ by rounding alone count as equal, and the earlier blend wins.
    let best = blends.filter(|blend| blend.0 <= TOLERANCE.pow(2)).min_by_key(|blend| blend.0 / 32);
    match best.map(|(_, a, b, share_of_b)| (a, b, share_of_b)) {
        Some((Map::WALL, Map::WALL, _)) => Look::solid(Map::WALL),
        Some((Map::WALL, cost, share)) => Look { lightness: share, cost },
        Some((cost, Map::WALL, share)) => Look { lightness: 255 - share, cost },
        Some((a, b, share)) => Look::solid(if share < 128 { a } else { b }),
        None => Look { lightness: luma(colour), cost: Map::OPEN },
    }
}

fn parse_colour(key: &str) -> Result<Colour, LoadError> {
    let digits = key.trim().trim_start_matches('#').chars().map(|digit| digit.to_digit(16));
    match digits.collect::<Option<Vec<u32>>>().as_deref() {
        Some(&[r, g, b]) => Ok([r, g, b].map(|digit| 17 * digit as u8)),
        Some(&[r1, r0, g1, g0, b1, b0]) => {
            Ok([16 * r1 + r0, 16 * g1 + g0, 16 * b1 + b0].map(|channel| channel as u8))
        }
        _ => Err(LoadError::new(format!(
            "the legend of a floor plan lists colours such as \"#3a7d44\", not {}",
            quoted(key)
        ))),
    }
}
