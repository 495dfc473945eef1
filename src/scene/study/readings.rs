//! What the counting lines and measuring areas have seen.

use std::ops::Range;

use glam::{DVec2, Vec2};

use super::meters::{Crossings, Sums};
use super::{Clock, Study};
use crate::map::Rect;

/// A line that counts each unit once, when its centre first crosses in either direction.
#[derive(Clone, Copy, Debug)]
pub struct CountingLine<'a> {
    /// Its name in the scene.
    pub name: &'a str,
    /// Its two ends.
    pub ends: [Vec2; 2],
    crossings: &'a Crossings,
    clock: Clock,
}

/// An area that measures the units whose centres are in it.
#[derive(Clone, Copy, Debug)]
pub struct MeasuringArea<'a> {
    /// Its name in the scene.
    pub name: &'a str,
    /// What it covers.
    pub area: Rect,
    seconds: &'a [Sums],
}

/// The means of a [`MeasuringArea`] over some time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// Units to a square world unit.
    pub density: f64,
    /// How fast they moved, unless none was there.
    pub speed: Option<f64>,
    /// Their mean velocity, in which swaying and opposite moves cancel out.
    pub velocity: Vec2,
}

impl Study {
    /// The counting lines, in the order of the scene.
    pub fn lines(&self) -> impl Iterator<Item = CountingLine<'_>> {
        let lines = self.script.lines.iter().zip(&self.progress.meters.lines);
        lines.map(|((name, ends), crossings)| CountingLine {
            name,
            ends: *ends,
            crossings,
            clock: self.clock(),
        })
    }

    /// The counting line of this name.
    pub fn line(&self, name: &str) -> Option<CountingLine<'_>> {
        self.lines().find(|line| line.name == name)
    }

    /// The measuring areas, in the order of the scene.
    pub fn areas(&self) -> impl Iterator<Item = MeasuringArea<'_>> {
        let areas = self.script.areas.iter().zip(&self.progress.meters.areas);
        areas.map(|((name, area), seconds)| MeasuringArea { name, area: *area, seconds })
    }

    /// The measuring area of this name.
    pub fn area(&self, name: &str) -> Option<MeasuringArea<'_>> {
        self.areas().find(|area| area.name == name)
    }
}

impl CountingLine<'_> {
    /// How many units have crossed.
    pub fn count(&self) -> usize {
        self.crossings.ticks.len()
    }

    /// How many of them went forward: to the right over a line that runs down the map, and up the
    /// map over one that runs to the right.
    pub fn forward(&self) -> usize {
        self.crossings.forward
    }

    /// The time of each crossing, in order.
    pub fn times(&self) -> impl DoubleEndedIterator<Item = f64> {
        self.crossings.ticks.iter().map(|&tick| self.clock.seconds(tick))
    }

    /// The distance between its ends.
    pub fn length(&self) -> f64 {
        self.ends[0].distance(self.ends[1]).into()
    }

    /// Units a second from the first crossing to the last, once time has passed between them.
    pub fn flow(&self) -> Option<f64> {
        self.flow_of(&self.crossings.ticks)
    }

    /// The same without the first and last tenth of the units, when a queue forms and runs out.
    pub fn steady_flow(&self) -> Option<f64> {
        let tenth = self.count() / 10;
        self.flow_of(&self.crossings.ticks[tenth..self.count() - tenth])
    }

    fn flow_of(&self, ticks: &[u64]) -> Option<f64> {
        let span = ticks.last()? - ticks.first()?;
        (span > 0).then(|| (ticks.len() - 1) as f64 / self.clock.seconds(span))
    }
}

impl MeasuringArea<'_> {
    /// The means over the whole run so far.
    pub fn overall(&self) -> Reading {
        self.mean_of(self.seconds)
    }

    /// The means over as much of these seconds as has passed.
    pub fn during(&self, seconds: Range<usize>) -> Reading {
        let passed = seconds.start..seconds.end.min(self.seconds.len());
        self.mean_of(self.seconds.get(passed).unwrap_or_default())
    }

    /// The means of each second.
    pub fn each_second(&self) -> impl Iterator<Item = Reading> {
        self.seconds.chunks(1).map(|second| self.mean_of(second))
    }

    /// The highest density of any second.
    pub fn peak_density(&self) -> f64 {
        self.each_second().map(|reading| reading.density).fold(0.0, f64::max)
    }

    fn mean_of(&self, seconds: &[Sums]) -> Reading {
        let sum = |part: fn(&Sums) -> f64| seconds.iter().map(part).fold(0.0, |a, b| a + b);
        let (units, ticks) = (sum(|sums| sums.units as f64), sum(|sums| sums.ticks.into()));
        let velocity = DVec2::new(sum(|sums| sums.velocity[0]), sum(|sums| sums.velocity[1]));
        let ground = (self.area.max - self.area.min).as_dvec2().element_product();
        Reading {
            density: units / ticks.max(1.0) / ground,
            speed: (units > 0.0).then(|| sum(|sums| sums.speed) / units),
            velocity: (velocity / units.max(1.0)).as_vec2(),
        }
    }
}
