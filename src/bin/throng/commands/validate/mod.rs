//! `throng validate`.

mod cases;

use std::fmt::{self, Display, Formatter};

use clap::builder::PossibleValuesParser;
use serde::Serialize;
use throng::Scene;

use super::side_by_side::side_by_side;
use crate::failure::Failure;
use crate::output;
use crate::statistics::Spread;
use crate::table::{Table, decimals};
use cases::{CASES, Case, Finding};

#[derive(clap::Args)]
pub struct Arguments {
    /// The cases to run [default: all]
    #[arg(value_parser = PossibleValuesParser::new(CASES.map(|case| case.name)), ignore_case = true)]
    cases: Vec<String>,
    /// How many seeds to run each case with
    #[arg(long, value_name = "N", default_value = "5", value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    runs: usize,
    agrees: bool,
    cases: Vec<Outcome>,
}

#[derive(Serialize)]
struct Outcome {
    name: &'static str,
    title: &'static str,
    figures: Vec<Figure>,
}

#[derive(Serialize)]
struct Figure {
    quantity: String,
    ours: Option<Spread>,
    /// In the first run. Some depend on what else the run measured.
    published: String,
    accepted: [f64; 2],
    /// In every run.
    agrees: bool,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let is_named = |case: &Case| arguments.cases.iter().any(|n| n.eq_ignore_ascii_case(case.name));
    let cases: Vec<Case> =
        CASES.into_iter().filter(|case| arguments.cases.is_empty() || is_named(case)).collect();
    let runs = usize::from(arguments.runs);
    let findings = side_by_side(cases.len() * runs, |job| {
        findings(&cases[job / runs], (job % runs) as u64).map(Some)
    })?;
    let cases: Vec<_> = cases.iter().zip(findings.chunks(runs)).map(Outcome::of).collect();
    let misses =
        cases.iter().flat_map(|case| &case.figures).filter(|figure| !figure.agrees).count();

    let report = Report { runs, agrees: misses == 0, cases };
    if arguments.json { output::print(serde_json::json!(report)) } else { output::print(&report) }?;
    match misses {
        0 => Ok(()),
        _ => Err(Failure::Disagreement(format!("figures outside what is accepted: {misses}"))),
    }
}

fn findings(case: &Case, seed: u64) -> Result<Vec<Finding>, Failure> {
    let mut scene = Scene::built_in(case.name).expect("each case has a scene");
    scene.seed = seed;
    let mut study = scene.study()?;
    while !case.is_over(&study) {
        study.step();
    }
    Ok((case.judge)(&study))
}

impl Outcome {
    fn of((case, runs): (&Case, &[Vec<Finding>])) -> Self {
        let figures = runs[0].iter().enumerate().map(|(index, first)| Figure {
            quantity: first.quantity.clone(),
            ours: Spread::of(runs.iter().map(|run| run[index].ours)),
            published: first.published.clone(),
            accepted: [*first.accepted.start(), *first.accepted.end()],
            agrees: runs.iter().all(|run| run[index].agrees()),
        });
        Self { name: case.name, title: case.title, figures: figures.collect() }
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(["", "ours", "min", "max", "published", "accepted", "agrees"]);
        for Outcome { name, title, figures } in &self.cases {
            table.add([format!("{name}: {title}")]);
            for Figure { quantity, ours, published, accepted, agrees } in figures {
                let ours = [ours.map(|s| s.mean), ours.map(|s| s.min), ours.map(|s| s.max)];
                let accepted = match accepted {
                    [least, f64::INFINITY] => format!("{least:.2} or more"),
                    [least, most] => format!("{least:.2} to {most:.2}"),
                };
                let verdict = if *agrees { "yes" } else { "NO" };
                let row = [format!("  {quantity}")].into_iter().chain(ours.map(|x| decimals(x, 2)));
                table.add(row.chain([published.clone(), accepted, verdict.into()]));
            }
        }
        write!(f, "{table}\n\nOurs is the mean over the seeds 0 to {}.", self.runs - 1)
    }
}
