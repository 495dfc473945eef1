//! One module for each command, and the arguments that they share.

pub mod check;
pub mod compare;
pub mod field;
pub mod path;
pub mod run;
mod side_by_side;
pub mod validate;
pub mod view;

use std::path::Path;
use std::time::{Duration, Instant};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use throng::{Cell, Map, Metric, Scene};

use crate::failure::Failure;
use crate::output::OutputFile;

/// Opens a scene file, a bare map, or a built-in scene. A file of the same name comes first.
pub fn open_scene(name: &Path) -> Result<Scene, Failure> {
    let built_in = name.to_str().filter(|_| !name.is_file()).and_then(Scene::built_in);
    match built_in {
        Some(scene) => Ok(scene),
        None if name.exists() => Ok(Scene::load(name)?),
        None => {
            let names = Scene::built_in_names().chain(Scene::validation_names());
            let names = names.collect::<Vec<_>>().join(", ");
            let name = name.display();
            Err(Failure::BadInput(format!("{name}: no such file or built-in scene ({names})")))
        }
    }
}

/// Opens a map file, or the map of a scene, with cells 1 wide.
fn open_map(name: &Path) -> Result<Map, Failure> {
    if name.is_file() && !has_extension(name, "toml") {
        Ok(Map::load(name)?)
    } else {
        open_scene(name)?.map().clone().with_cell_size(1.0).map_err(Failure::bad_input)
    }
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Opens a file for output before the work starts, so that a bad name costs no wait.
fn create_output(path: Option<&Path>, extensions: &[&str]) -> Result<Option<OutputFile>, Failure> {
    let Some(path) = path else { return Ok(None) };
    if extensions.iter().any(|extension| has_extension(path, extension)) {
        OutputFile::create(path).map(Some)
    } else {
        Err(Failure::BadInput(format!(
            "{}: the name must end in .{}",
            path.display(),
            extensions.join(" or .")
        )))
    }
}

fn parse_cell(text: &str) -> Result<Cell, String> {
    let numbers = text.split_once(',').map(|(x, y)| (x.trim().parse(), y.trim().parse()));
    match numbers {
        Some((Ok(x), Ok(y))) => Ok(Cell::new(x, y)),
        _ => Err("expected a cell as two whole numbers, like 12,40".into()),
    }
}

fn parse_non_negative(text: &str) -> Result<f64, String> {
    let number = text.parse::<f64>().ok().filter(|number| number.is_finite() && *number >= 0.0);
    number.ok_or_else(|| "expected a number, 0 or more".into())
}

fn metric_parser() -> impl TypedValueParser<Value = Metric> {
    PossibleValuesParser::new(Metric::ALL.map(Metric::name)).try_map(|name| name.parse::<Metric>())
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

/// Widening 0.1 would print it as 0.10000000149.
fn shortest(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}
