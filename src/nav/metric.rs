//! How steps between cells are measured.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::map::Cell;

/// The moves to the eight neighbours. Sides come first; `i ^ 1` is the opposite of `i`.
pub(crate) const AROUND: [(i32, i32); 8] =
    [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, 1), (1, -1), (-1, 1)];

/// The moves that a route may make, and their lengths. A straight step has length 1.
///
/// A step costs its length times the mean terrain cost of its two cells. A diagonal step needs
/// both cells beside it open, so no route cuts a corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Metric {
    /// Four neighbours: the distance that a breadth-first search finds.
    FourWay,
    /// Eight neighbours at 10/20: a diagonal is as long as two straight steps.
    Manhattan,
    /// Eight neighbours at 10/14, the whole numbers of the textbooks.
    TenFourteen,
    /// Eight neighbours at 10/10: a diagonal is as long as a straight step.
    Chebyshev,
    /// Eight neighbours at 1/√2.
    Octile,
    /// Straight lines in any direction.
    #[default]
    AnyAngle,
}

/// A metric's step lengths as whole numbers, so that sums are exact in any order.
///
/// They are halved: each of a step's two cells is charged for its own half.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HalfSteps {
    pub straight: u32,
    pub diagonal: Option<u32>,
}

impl HalfSteps {
    /// Half of the shortest way to a diagonal neighbour: two straight steps if there is no diagonal.
    #[inline(always)]
    pub fn to_corner(self) -> u32 {
        self.diagonal.unwrap_or(2 * self.straight)
    }
}

impl Metric {
    /// Every metric.
    pub const ALL: [Self; 6] = [
        Self::FourWay,
        Self::Manhattan,
        Self::TenFourteen,
        Self::Chebyshev,
        Self::Octile,
        Self::AnyAngle,
    ];

    /// The name that the command line uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::FourWay => "four-way",
            Self::Manhattan => "manhattan",
            Self::TenFourteen => "ten-fourteen",
            Self::Chebyshev => "chebyshev",
            Self::Octile => "octile",
            Self::AnyAngle => "any-angle",
        }
    }

    pub(crate) const fn half_steps(self) -> HalfSteps {
        let (straight, diagonal) = match self {
            Self::FourWay => (400, None),
            Self::Manhattan => (400, Some(800)),
            Self::TenFourteen => (400, Some(560)),
            Self::Chebyshev => (400, Some(400)),
            // 1393/985 is √2 to 3 parts in ten million.
            Self::Octile => (985, Some(1393)),
            // Small enough that the square of a step is nearly exact as a float.
            Self::AnyAngle => (408, Some(577)),
        };
        HalfSteps { straight, diagonal }
    }

    /// Half of a straight step, and half of the shortest way to a diagonal neighbour.
    #[inline(always)]
    pub(crate) fn half_lengths(self) -> [u64; 2] {
        let steps = self.half_steps();
        [steps.straight.into(), steps.to_corner().into()]
    }

    /// Between two cells on the map, over plain ground with no wall, in whole numbers.
    #[inline(always)]
    pub(crate) fn distance(self, from: Cell, to: Cell) -> u64 {
        let ([straight, diagonal], dx, dy) =
            (self.half_lengths(), from.x.abs_diff(to.x), from.y.abs_diff(to.y));
        if self == Self::AnyAngle {
            return (f64::from(dx * dx + dy * dy).sqrt() * f64::from(self.unit())) as u64;
        }
        2 * (u64::from(dx.abs_diff(dy)) * straight + u64::from(dx.min(dy)) * diagonal)
    }

    /// The whole-number length of one straight step.
    pub(crate) const fn unit(self) -> u32 {
        2 * self.half_steps().straight
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A name that belongs to no metric.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("`{0}` is no metric; choose from {names}", names = Metric::ALL.map(Metric::name).join(", "))]
pub struct UnknownMetric(String);

impl FromStr for Metric {
    type Err = UnknownMetric;

    fn from_str(name: &str) -> Result<Self, UnknownMetric> {
        let found = Self::ALL.into_iter().find(|metric| metric.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| UnknownMetric(name.to_owned()))
    }
}
