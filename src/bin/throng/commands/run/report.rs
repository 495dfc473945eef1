//! What came of one run.

use std::fmt::{self, Display, Formatter};
use std::time::Duration;

use serde::Serialize;
use throng::{CountingLine, Ending, MeasuringArea, Study, UnitState};

use crate::commands::milliseconds;
use crate::table::{Table, decimals};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ended {
    Finished,
    TimeUp,
    Gridlock,
    SourceBlocked,
    Interrupted,
}

#[derive(Serialize)]
pub struct Report {
    pub seed: u64,
    pub units: usize,
    pub arrived: usize,
    stranded: usize,
    walking: usize,
    pub blocked: usize,
    to_come: usize,
    pub ended: Ended,
    pub time_to_empty: Option<f64>,
    ticks: u64,
    seconds: f64,
    pub lines: Vec<Line>,
    pub areas: Vec<Area>,
    unit_ticks_per_second: f64,
    tick_ms: TickTimes,
    state_hash: String,
}

#[derive(Serialize)]
pub struct Line {
    pub name: String,
    pub count: usize,
    forward: usize,
    first: Option<f64>,
    last: Option<f64>,
    pub flow: Option<f64>,
    steady_flow: Option<f64>,
    flow_per_metre: Option<f64>,
}

#[derive(Serialize)]
pub struct Area {
    pub name: String,
    pub density: f64,
    peak_density: f64,
    pub speed: Option<f64>,
    /// The density and the speed.
    each_second: Vec<(f64, Option<f64>)>,
}

#[derive(Default, Serialize)]
struct TickTimes {
    mean: f64,
    p99: f64,
    max: f64,
}

#[derive(Default)]
pub struct Stopwatch {
    unit_ticks: usize,
    times: Vec<Duration>,
}

impl Stopwatch {
    pub fn add(&mut self, units: usize, time: Duration) {
        self.unit_ticks += units;
        self.times.push(time);
    }
}

impl From<Ending> for Ended {
    fn from(ending: Ending) -> Self {
        match ending {
            Ending::Finished => Self::Finished,
            Ending::Gridlock => Self::Gridlock,
            Ending::SourceBlocked => Self::SourceBlocked,
        }
    }
}

impl Ended {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Finished => "no unit had any farther to go",
            Self::TimeUp => "the time was up",
            Self::Gridlock => "all who still had a way to go were blocked",
            Self::SourceBlocked => "units at rest left no room on a source",
            Self::Interrupted => "it was interrupted",
        }
    }
}

impl Report {
    pub fn of(study: &Study, ended: Ended, stopwatch: Stopwatch) -> Self {
        let (simulation, Stopwatch { unit_ticks, times }) = (study.simulation(), stopwatch);
        let stepping = times.iter().sum::<Duration>().as_secs_f64();
        Self {
            seed: study.seed(),
            units: study.units(),
            arrived: study.arrived(),
            stranded: simulation.units().filter(|unit| unit.state == UnitState::Stranded).count(),
            walking: simulation.walking(),
            blocked: simulation.blocked(),
            to_come: study.to_come(),
            ended,
            time_to_empty: study.time_to_empty(),
            ticks: simulation.ticks(),
            seconds: study.seconds(),
            lines: study.lines().map(Line::of).collect(),
            areas: study.areas().map(Area::of).collect(),
            unit_ticks_per_second: if times.is_empty() {
                0.0
            } else {
                unit_ticks as f64 / stepping
            },
            tick_ms: TickTimes::of(times),
            state_hash: format!("{:016x}", simulation.state_hash()),
        }
    }

    fn write_measurements(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut lines =
            Table::new(["line", "count", "first s", "last s", "flow /s", "steady /s", "flow /m/s"]);
        for Line { name, count, first, last, flow, steady_flow, flow_per_metre, .. } in &self.lines
        {
            let figures = [first, last, flow, steady_flow, flow_per_metre].map(|&x| decimals(x, 2));
            lines.add([name.clone(), count.to_string()].into_iter().chain(figures));
        }
        let mut areas = Table::new(["area", "density /m²", "peak /m²", "speed m/s"]);
        for Area { name, density, peak_density, speed, .. } in &self.areas {
            let figures = [Some(*density), Some(*peak_density), *speed].map(|x| decimals(x, 2));
            areas.add([name.clone()].into_iter().chain(figures));
        }
        [lines, areas]
            .iter()
            .filter(|table| !table.is_empty())
            .try_for_each(|t| writeln!(f, "\n{t}"))
    }
}

impl Line {
    fn of(line: CountingLine) -> Self {
        Self {
            name: line.name.into(),
            count: line.count(),
            forward: line.forward(),
            first: line.times().next(),
            last: line.times().next_back(),
            flow: line.flow(),
            steady_flow: line.steady_flow(),
            flow_per_metre: line.flow().map(|flow| flow / line.length()),
        }
    }
}

impl Area {
    fn of(area: MeasuringArea) -> Self {
        Self {
            name: area.name.into(),
            density: area.overall().density,
            peak_density: area.peak_density(),
            speed: area.overall().speed,
            each_second: area.each_second().map(|second| (second.density, second.speed)).collect(),
        }
    }
}

impl TickTimes {
    fn of(mut times: Vec<Duration>) -> Self {
        times.sort_unstable();
        times.last().map_or_else(Self::default, |&max| Self {
            mean: milliseconds(times.iter().sum()) / times.len() as f64,
            p99: milliseconds(times[(times.len() * 99).div_ceil(100) - 1]),
            max: milliseconds(max),
        })
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { units, arrived, ticks, seconds, .. } = self;
        writeln!(f, "{arrived} of {units} units arrived in {seconds} s ({ticks} ticks).")?;
        writeln!(f, "The run ended because {}.", self.ended.reason())?;
        for (count, what) in [
            (self.walking - self.blocked, "still on their way"),
            (self.blocked, "blocked"),
            (self.stranded, "with no route to their goal, stopped as near as they could"),
            (self.to_come, "not yet out of their source"),
        ] {
            if count > 0 {
                writeln!(f, "  {count} {what}")?;
            }
        }
        self.write_measurements(f)?;
        writeln!(f)?;
        if let Some(seconds) = self.time_to_empty {
            writeln!(f, "Time to empty  {seconds} s")?;
        }
        let (TickTimes { mean, p99, max }, speed) =
            (&self.tick_ms, self.unit_ticks_per_second / 1e6);
        writeln!(f, "Speed          {speed:.2} million unit-ticks a second")?;
        writeln!(f, "Tick           {mean:.3} ms mean, {p99:.3} ms p99, {max:.3} ms max")?;
        write!(f, "State hash     {}", self.state_hash)
    }
}
