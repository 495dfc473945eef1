//! `throng run`.

mod counts;
mod film;
mod heat_map;
mod recorder;
mod report;
mod spread;
mod tracks;

use std::collections::HashSet;
use std::fmt::Display;
use std::io::Write;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressStyle};
use throng::{Scene, Study};

use super::side_by_side::side_by_side;
use super::{open_scene, parse_non_negative, timed};
use crate::failure::Failure;
use crate::output::{self, OutputFile};
use recorder::Recorder;
use report::{Ended, Report, Stopwatch};
use spread::Series;

/// A run's share of the progress bar.
const STEPS_OF_A_RUN: u64 = 1000;

/// In bytes.
const LARGEST_SNAPSHOT: u64 = 8_000_000_000;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(clap::Args)]
pub struct Arguments {
    /// A scene file, a built-in scene's name, or a bare map file
    scene: PathBuf,
    /// Stop at this simulated time
    #[arg(long, value_name = "S", value_parser = parse_non_negative, allow_negative_numbers = true)]
    seconds: Option<f64>,
    /// Place the units with this seed instead of the scene's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Repeat with this many seeds in all, side by side, and report the spread. Files show the first
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    runs: Option<u32>,
    /// Write every unit's track to this file, as text that PedPy loads
    #[arg(long, value_name = "FILE")]
    trajectory: Option<PathBuf>,
    /// Ticks between the trajectory's frames
    #[arg(long, value_name = "TICKS", default_value = "1", requires = "trajectory")]
    every: NonZeroU32,
    /// Draw the mean density over the map
    #[arg(long, value_name = "FILE.svg")]
    heat_map: Option<PathBuf>,
    /// Draw the units' tracks
    #[arg(long, value_name = "FILE.svg")]
    tracks: Option<PathBuf>,
    /// Draw the cumulative count of arrivals, and of each counting line
    #[arg(long, value_name = "FILE.svg")]
    chart: Option<PathBuf>,
    /// Save a snapshot of where the run ends, also after Ctrl-C
    #[arg(long, value_name = "FILE", conflicts_with = "runs")]
    save: Option<PathBuf>,
    /// Go on from a snapshot that was saved from this scene
    #[arg(long, value_name = "FILE", conflicts_with_all = ["runs", "seed"])]
    resume: Option<PathBuf>,
    #[command(flatten)]
    film: film::Options,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

impl Arguments {
    /// Of two outputs with one name, only the later would be left.
    fn check_outputs(&self) -> Result<(), Failure> {
        let Self { trajectory, heat_map, tracks, chart, save, film, .. } = self;
        let mut taken = HashSet::new();
        for path in [trajectory, heat_map, tracks, chart, save, &film.picture].into_iter().flatten()
        {
            let whole = path.canonicalize().or_else(|_| std::path::absolute(path));
            if whole.is_ok_and(|whole| !taken.insert(whole)) {
                return Err(Failure::BadInput(format!(
                    "{} is named for two outputs",
                    path.display()
                )));
            }
        }
        Ok(())
    }
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    arguments.check_outputs()?;
    let mut scene = open_scene(&arguments.scene)?;
    scene.seed = arguments.seed.unwrap_or(scene.seed);
    catch_interrupts()?;
    let bar = progress_bar(arguments.runs.unwrap_or(1));
    let text = match arguments.runs {
        None => run(arguments, &scene, true, &bar).map(|report| render(&report, arguments.json)),
        Some(runs) => side_by_side(runs as usize, |number| {
            if number > 0 && is_interrupted() {
                return Ok(None);
            }
            let mut scene = scene.clone();
            scene.seed = scene.seed.wrapping_add(number as u64);
            run(arguments, &scene, number == 0, &bar).map(Some)
        })
        .map(|reports| render(&Series::of(&reports), arguments.json)),
    };
    bar.finish_and_clear();
    output::print(text?)?;
    if is_interrupted() { Err(Failure::Interrupted) } else { Ok(()) }
}

fn render(report: &(impl serde::Serialize + ToString), as_json: bool) -> String {
    if as_json { serde_json::json!(report).to_string() } else { report.to_string() }
}

/// Plays a scene to its end. Only the first run writes files.
fn run(
    arguments: &Arguments,
    scene: &Scene,
    is_first: bool,
    bar: &ProgressBar,
) -> Result<Report, Failure> {
    let snapshot = arguments.save.as_deref().map(OutputFile::create).transpose()?;
    let mut study = match &arguments.resume {
        Some(path) => resume(scene, path)?,
        None => scene.study()?,
    };
    let mut recorder = is_first.then(|| Recorder::new(arguments, scene, &study)).transpose()?;
    let (mut stopwatch, mut shown) = (Stopwatch::default(), 0);
    let ended = loop {
        recorder.as_mut().map_or(Ok(()), |recorder| recorder.observe(&study))?;
        if let Some(ending) = study.ending() {
            break ending.into();
        } else if arguments.seconds.is_some_and(|seconds| study.seconds() >= seconds) {
            break Ended::TimeUp;
        } else if is_interrupted() {
            break Ended::Interrupted;
        }
        stopwatch.add(study.simulation().len(), timed(|| study.step()).1);

        if !bar.is_hidden() && study.simulation().ticks().is_multiple_of(20) {
            let done = progress(&study, arguments.seconds).max(shown);
            bar.inc(done - std::mem::replace(&mut shown, done));
            if arguments.runs.is_none() {
                let (now, arrived, units) = (study.seconds(), study.arrived(), study.units());
                bar.set_message(format!("{now:.0} s, {arrived} of {units} arrived"));
            }
        }
    };
    bar.inc(STEPS_OF_A_RUN - shown);
    snapshot.map_or(Ok(()), |file| file.fill(|file| file.write_all(&study.save())))?;
    recorder.map_or(Ok(()), |recorder| recorder.finish(&study, ended != Ended::Interrupted))?;
    Ok(Report::of(&study, ended, stopwatch))
}

fn resume(scene: &Scene, path: &Path) -> Result<Study, Failure> {
    let refuse = |cause: &dyn Display| Failure::BadInput(format!("{}: {cause}", path.display()));
    if path.metadata().is_ok_and(|file| !file.is_file() || file.len() > LARGEST_SNAPSHOT) {
        return Err(refuse(&"a snapshot is a file of at most 8 GB"));
    }
    let snapshot = std::fs::read(path).map_err(|error| refuse(&error))?;
    scene.resume(&snapshot).map_err(|error| refuse(&error))
}

fn progress(study: &Study, seconds: Option<f64>) -> u64 {
    let by_units = study.arrived() as f64 / study.units() as f64;
    let by_time = seconds.map_or(0.0, |seconds| study.seconds() / seconds);
    (by_units.max(by_time).min(1.0) * STEPS_OF_A_RUN as f64) as u64
}

/// It draws on standard error, and only if that is a terminal.
fn progress_bar(runs: u32) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{bar:40} {percent:>3}%  {msg}").expect("a valid template");
    ProgressBar::new(u64::from(runs) * STEPS_OF_A_RUN).with_style(style)
}

/// The first Ctrl-C ends the run after its tick, and a second ends the program at once.
fn catch_interrupts() -> Result<(), Failure> {
    let handler = || {
        if IS_INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(Failure::INTERRUPTED.into());
        }
    };
    ctrlc::set_handler(handler).map_err(|error| Failure::System(error.to_string()))
}

fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed)
}
