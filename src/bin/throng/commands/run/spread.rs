//! What came of several runs of one scene.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use super::report::{Ended, Report};
use crate::statistics::Spread;
use crate::table::{Table, decimals};

#[derive(Serialize)]
pub struct Series<'a> {
    /// So that a script which reads one run's keys finds them here too.
    #[serde(flatten)]
    first: &'a Report,
    runs: &'a [Report],
    spread: Spreads<'a>,
}

#[derive(Serialize)]
struct Spreads<'a> {
    time_to_empty: Option<Spread>,
    arrived: Option<Spread>,
    blocked: Option<Spread>,
    lines: Vec<LineSpreads<'a>>,
    areas: Vec<AreaSpreads<'a>>,
}

#[derive(Serialize)]
struct LineSpreads<'a> {
    name: &'a str,
    count: Option<Spread>,
    flow: Option<Spread>,
}

#[derive(Serialize)]
struct AreaSpreads<'a> {
    name: &'a str,
    density: Option<Spread>,
    speed: Option<Spread>,
}

impl<'a> Series<'a> {
    /// There must be a run. Those that were interrupted count for nothing in the spread.
    pub fn of(runs: &'a [Report]) -> Self {
        let over = |figure: &dyn Fn(&Report) -> Option<f64>| {
            Spread::of(runs.iter().filter(|run| run.ended != Ended::Interrupted).map(figure))
        };
        let lines = runs[0].lines.iter().enumerate().map(|(index, line)| LineSpreads {
            name: &line.name,
            count: over(&|run| Some(run.lines[index].count as f64)),
            flow: over(&|run| run.lines[index].flow),
        });
        let areas = runs[0].areas.iter().enumerate().map(|(index, area)| AreaSpreads {
            name: &area.name,
            density: over(&|run| Some(run.areas[index].density)),
            speed: over(&|run| run.areas[index].speed),
        });
        let spread = Spreads {
            time_to_empty: over(&|run| run.time_to_empty),
            arrived: over(&|run| Some(run.arrived as f64)),
            blocked: over(&|run| Some(run.blocked as f64)),
            lines: lines.collect(),
            areas: areas.collect(),
        };
        Self { first: &runs[0], runs, spread }
    }
}

impl Display for Series<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { first, runs, spread } = self;
        writeln!(
            f,
            "{} runs of {} units, with the seeds from {}.",
            runs.len(),
            first.units,
            first.seed
        )?;
        let mut by_ending: Vec<&Report> = runs.iter().collect();
        by_ending.sort_by_key(|run| run.ended as u8);
        for same in by_ending.chunk_by(|a, b| a.ended == b.ended) {
            let (count, reason, seed) = (same.len(), same[0].ended.reason(), same[0].seed);
            writeln!(f, "  {count} ended because {reason}, the first with seed {seed}")?;
        }

        let mut table = Table::new(["", "mean", "sd", "min", "max", "runs"]);
        let mut add = |name: String, spread: Option<Spread>| {
            let figures =
                spread.map_or([None; 4], |s| [Some(s.mean), s.sd, Some(s.min), Some(s.max)]);
            let runs = spread.map_or(0, |spread| spread.runs).to_string();
            table.add([name].into_iter().chain(figures.map(|x| decimals(x, 2))).chain([runs]));
        };
        add("Time to empty, s".into(), spread.time_to_empty);
        add("Arrived".into(), spread.arrived);
        add("Blocked".into(), spread.blocked);
        for LineSpreads { name, count, flow } in &spread.lines {
            add(format!("{name}: count"), *count);
            add(format!("{name}: flow /s"), *flow);
        }
        for AreaSpreads { name, density, speed } in &spread.areas {
            add(format!("{name}: density /m²"), *density);
            add(format!("{name}: speed m/s"), *speed);
        }
        write!(f, "\n{table}")
    }
}
