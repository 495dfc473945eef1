//! `throng compare`.

mod chart;
pub mod journeys;
mod measure;
mod table;

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::{create_output, open_scene, parse_non_negative};
use crate::failure::Failure;
use crate::output;
use journeys::Journeys;

const COUNTS: [usize; 6] = [1, 10, 100, 1000, 10_000, 100_000];

#[derive(clap::Args)]
pub struct Arguments {
    /// A scene file, a built-in scene's name, or a bare map file
    scene: PathBuf,
    /// Measure for about this long at most. More leaves less to extrapolate
    #[arg(long, value_name = "S", default_value = "18", value_parser = parse_non_negative)]
    seconds: f64,
    /// Draw the planning times as a chart (.svg)
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Planner {
    Astar,
    Auto,
    Field,
}

impl Planner {
    const ALL: [Self; 3] = [Self::Astar, Self::Auto, Self::Field];

    fn name(self) -> &'static str {
        match self {
            Self::Astar => "A*",
            Self::Auto => "auto",
            Self::Field => "field",
        }
    }
}

/// One planner with one number of units.
#[derive(Serialize)]
struct Row {
    units: usize,
    method: Planner,
    planning_ms: f64,
    routes_per_second: f64,
    memory_bytes: usize,
    mean_length: f64,
    /// The figures above come from fewer units.
    extrapolated: bool,
    /// `None` if the map cannot hold the units.
    ticks_per_second: Option<f64>,
    ticks_extrapolated: bool,
}

/// The fewest units for which a field plans faster than each search does, if there is such a number.
#[derive(Serialize)]
struct BreakEven {
    astar: Option<usize>,
    auto: Option<usize>,
    /// One of them is beyond the units that were measured.
    extrapolated: bool,
}

#[derive(Serialize)]
struct Case {
    rows: Vec<Row>,
    field_wins_from: BreakEven,
}

#[derive(Serialize)]
struct Report {
    threads: usize,
    one_goal: Case,
    own_goals: Case,
}

impl Report {
    fn cases(&self) -> [(&'static str, &Case); 2] {
        [("All units to one goal", &self.one_goal), ("Each unit to its own goal", &self.own_goals)]
    }
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let out = create_output(arguments.out.as_deref(), &["svg"])?;
    let scene = open_scene(&arguments.scene)?;
    let journeys = Journeys::of(&scene, COUNTS[COUNTS.len() - 1])
        .map_err(|cause| Failure::BadInput(format!("{}: {cause}", arguments.scene.display())))?;
    let time = Duration::from_secs_f64(arguments.seconds.min(1e6) / 2.0);
    let [one_goal, own_goals] =
        [true, false].map(|is_shared| measure::case(&journeys, is_shared, time));
    let report = Report { threads: rayon::current_num_threads(), one_goal, own_goals };
    if let Some(file) = out {
        file.fill(|file| file.write_all(chart::draw(&report).as_bytes()))?;
    }
    if arguments.json { output::print(serde_json::json!(report)) } else { output::print(report) }
}
