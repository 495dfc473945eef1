//! The whole numbers that a wave counts in.

use std::fmt::Debug;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::map::Map;
use crate::nav::Metric;

/// A cell's cost to the goal, in the metric's units. A negative cost marks a wall.
///
/// A wave starts in `i32`, which the vector sweeps need, and starts again in `i64` if a route
/// comes near that limit.
pub(super) trait Cost:
    Copy + Ord + Debug + Send + Sync + Serialize + DeserializeOwned + 'static
{
    /// The sign bit alone: as a signed number no offer beats it, and as an unsigned one it makes
    /// no offer.
    const WALL: Self;
    /// Leaves room to add one step without overflow.
    const HIGHEST: i64;

    fn narrow(value: i64) -> Self;
    fn wide(self) -> i64;
    /// As an `i32` that differs from that of `origin` as the costs do, if they are a few steps apart.
    fn seen_from(self, origin: Self) -> i32;
    /// The same slice, if the vector sweeps can work on it.
    fn as_lanes(costs: &mut [Self]) -> Option<&mut [i32]>;
}

impl Cost for i32 {
    const WALL: Self = Self::MIN;
    const HIGHEST: i64 = (1 << 31) - (1 << 20);

    #[inline(always)]
    fn narrow(value: i64) -> Self {
        value as Self
    }

    #[inline(always)]
    fn wide(self) -> i64 {
        self.into()
    }

    #[inline(always)]
    fn seen_from(self, _: Self) -> i32 {
        self
    }

    #[inline(always)]
    fn as_lanes(costs: &mut [Self]) -> Option<&mut [i32]> {
        Some(costs)
    }
}

impl Cost for i64 {
    const WALL: Self = Self::MIN;
    const HIGHEST: i64 = 1 << 62;

    #[inline(always)]
    fn narrow(value: i64) -> Self {
        value
    }

    #[inline(always)]
    fn wide(self) -> i64 {
        self
    }

    #[inline(always)]
    fn seen_from(self, origin: Self) -> i32 {
        const FAR: i64 = 1 << 29;
        if self == Self::WALL { i32::WALL } else { (self - origin + FAR).clamp(0, 2 * FAR) as i32 }
    }

    #[inline(always)]
    fn as_lanes(_: &mut [Self]) -> Option<&mut [i32]> {
        None
    }
}

/// The wave's whole number for one cell of plain ground.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scale(f64);

impl Scale {
    pub fn of(map: &Map, metric: Metric) -> Self {
        Self(f64::from(metric.unit()) * f64::from(map.grade()))
    }

    pub fn to_units(self, cost: f32) -> i64 {
        (f64::from(cost) * self.0).round() as i64
    }

    pub fn to_cells(self, cost: i64) -> f32 {
        (cost as f64 / self.0) as f32
    }
}
