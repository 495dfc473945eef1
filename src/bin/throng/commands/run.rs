//! `throng run`.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use throng::{Event, Simulation, TrajectoryWriter, UnitState};

use super::{milliseconds, open_scene, parse_non_negative, timed};
use crate::failure::Failure;
use crate::output::{self, OutputFile, write_failure};

/// When no unit has gained any ground for this many seconds, none is going to.
const HOPELESS_AFTER: f32 = 90.0;

#[derive(clap::Args)]
pub struct Arguments {
    /// A scene file, a built-in scene's name, or a bare map file
    scene: PathBuf,
    /// Stop after this many simulated seconds
    #[arg(long, value_name = "S", value_parser = parse_non_negative, allow_negative_numbers = true)]
    seconds: Option<f64>,
    /// Place the units with this seed instead of the scene's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Write every unit's track to this file, as text that PedPy loads
    #[arg(long, value_name = "FILE")]
    trajectory: Option<PathBuf>,
    /// Ticks between the trajectory's frames
    #[arg(long, value_name = "TICKS", default_value = "1", requires = "trajectory")]
    every: NonZeroU32,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Ending {
    /// No unit is walking any more.
    Finished,
    TimeUp,
    NoProgress,
}

#[derive(Serialize)]
struct Report {
    units: usize,
    arrived: usize,
    stranded: usize,
    walking: usize,
    ended: Ending,
    ticks: u64,
    seconds: f64,
    unit_ticks_per_second: f64,
    tick_ms: TickTimes,
    state_hash: String,
}

#[derive(Default, Serialize)]
struct TickTimes {
    mean: f64,
    p99: f64,
    max: f64,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let mut scene = open_scene(&arguments.scene)?;
    scene.seed = arguments.seed.unwrap_or(scene.seed);
    let mut simulation = scene.simulation()?;

    let report = match &arguments.trajectory {
        None => run(&mut simulation, arguments.seconds, |_| Ok(()))?,
        Some(path) => {
            let (every, failed) = (arguments.every.get(), |error| write_failure(path, error));
            let frame_rate = 1.0 / simulation.settings().tick / every as f32;
            let mut tracks =
                TrajectoryWriter::new(OutputFile::create(path)?, frame_rate).map_err(failed)?;
            let report = run(&mut simulation, arguments.seconds, |simulation| {
                let is_due = simulation.ticks().is_multiple_of(every.into());
                if is_due { tracks.write_frame(simulation).map_err(failed) } else { Ok(()) }
            })?;
            tracks.into_inner().finish()?;
            report
        }
    };
    if arguments.json { output::print(serde_json::json!(report)) } else { output::print(report) }
}

/// Steps until the end, and shows `observe` the start and the state after each tick.
fn run(
    simulation: &mut Simulation,
    seconds: Option<f64>,
    mut observe: impl FnMut(&Simulation) -> Result<(), Failure>,
) -> Result<Report, Failure> {
    // The decimal that the tick was written as, so that 200 ticks of 0.05 s make exactly 10 s.
    let tick = (f64::from(simulation.settings().tick) * 1e7).round() / 1e7;
    let last_tick = seconds.map(|seconds| (seconds / tick - 1e-6).ceil() as u64);
    let (units, walking_at_first) = (simulation.len(), simulation.walking());
    let bar = progress_bar();
    let (mut arrived, mut unit_ticks, mut times) = (0, 0, Vec::new());
    observe(simulation)?;
    let ended = loop {
        if simulation.walking() == 0 {
            break Ending::Finished;
        } else if last_tick.is_some_and(|last| simulation.ticks() >= last) {
            break Ending::TimeUp;
        } else if simulation.is_gridlocked() {
            break Ending::NoProgress;
        }
        unit_ticks += simulation.len();
        times.push(timed(|| simulation.step()).1);
        arrived += simulation.events().iter().filter(|e| matches!(e, Event::Arrived(_))).count();
        observe(simulation)?;

        if !bar.is_hidden() && simulation.ticks().is_multiple_of(20) {
            let by_units = 1.0 - simulation.walking() as f64 / walking_at_first as f64;
            let by_time = last_tick.map_or(0.0, |last| simulation.ticks() as f64 / last as f64);
            bar.set_position((100.0 * by_units.max(by_time)) as u64);
            let now = simulation.ticks() as f64 * tick;
            bar.set_message(format!("{now:.0} s, {arrived} of {units} arrived"));
        }
    };
    bar.finish_and_clear();

    let stepping = times.iter().sum::<Duration>().as_secs_f64();
    Ok(Report {
        units,
        arrived,
        stranded: simulation.units().filter(|unit| unit.state == UnitState::Stranded).count(),
        walking: simulation.walking(),
        ended,
        ticks: simulation.ticks(),
        seconds: (simulation.ticks() as f64 * tick * 1e7).round() / 1e7,
        unit_ticks_per_second: if times.is_empty() { 0.0 } else { unit_ticks as f64 / stepping },
        tick_ms: TickTimes::of(times),
        state_hash: format!("{:016x}", simulation.state_hash()),
    })
}

/// It draws on standard error, and only if that is a terminal.
fn progress_bar() -> ProgressBar {
    let style =
        ProgressStyle::with_template("{bar:40} {percent:>3}%  {msg}").expect("a valid template");
    ProgressBar::new(100).with_style(style)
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

impl std::fmt::Display for Report {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { units, arrived, stranded, walking, ticks, seconds, .. } = self;
        writeln!(f, "{arrived} of {units} units arrived in {seconds} s ({ticks} ticks).")?;
        if *stranded > 0 {
            writeln!(
                f,
                "{stranded} have no route to their goal, and stopped as near as they could."
            )?;
        }
        match self.ended {
            Ending::Finished => {}
            Ending::TimeUp => writeln!(f, "{walking} were still walking when the time was up.")?,
            Ending::NoProgress => {
                writeln!(f, "{walking} are stuck: none has gained ground for {HOPELESS_AFTER} s.")?
            }
        }
        let TickTimes { mean, p99, max } = self.tick_ms;
        writeln!(
            f,
            "Speed       {:.2} million unit-ticks a second",
            self.unit_ticks_per_second / 1e6
        )?;
        writeln!(f, "Tick        {mean:.3} ms mean, {p99:.3} ms p99, {max:.3} ms max")?;
        write!(f, "State hash  {}", self.state_hash)
    }
}
