//! `throng field`.

use std::io::{self, Write};
use std::path::PathBuf;

use throng::{Cell, Directions, FieldGoal, FieldOptions, FlowField, Map, Metric};

use super::{
    create_output, has_extension, metric_parser, milliseconds, open_map, parse_cell,
    parse_non_negative, timed,
};
use crate::failure::Failure;
use crate::output;
use crate::picture::{self, Camera, Canvas, palette};

#[derive(clap::Args)]
pub struct Arguments {
    /// A map file, a scene file, or a built-in scene's name
    map: PathBuf,
    /// A goal cell. Repeat it for several; the nearest wins
    #[arg(long, value_name = "X,Y", required = true, value_parser = parse_cell, allow_hyphen_values = true)]
    goal: Vec<Cell>,
    /// How steps are measured
    #[arg(long, default_value_t, ignore_case = true, value_parser = metric_parser())]
    metric: Metric,
    /// Point each arrow at the best of the eight neighbours, instead of down the smoothed gradient
    #[arg(long)]
    lowest_neighbour: bool,
    /// The radius of the body that follows the field, in cells
    #[arg(long, value_name = "CELLS", default_value = "0", value_parser = parse_non_negative)]
    radius: f64,
    /// Stop the wave at this cost
    #[arg(long, value_name = "COST", value_parser = parse_non_negative)]
    limit: Option<f64>,
    /// Lead away from the goals
    #[arg(long)]
    flee: bool,
    /// Write the costs as a NumPy array (.npy), or draw them with contours and arrows (.png)
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let out = create_output(arguments.out.as_deref(), &["npy", "png"])?;
    let map = open_map(&arguments.map)?;
    let in_map = |cause: String| Failure::BadInput(format!("{}: {cause}", arguments.map.display()));

    let options = FieldOptions {
        metric: arguments.metric,
        directions: if arguments.lowest_neighbour {
            Directions::LowestNeighbour
        } else {
            Directions::Kernel
        },
        radius: arguments.radius as f32,
        cost_limit: arguments.limit.map(|limit| limit as f32),
        flee: arguments.flee,
        ..FieldOptions::default()
    };
    let goals: Vec<FieldGoal> = arguments.goal.iter().map(|&cell| cell.into()).collect();
    let (field, time) = timed(|| FlowField::build(&map, &goals, &options));
    let field = field.map_err(|error| in_map(error.to_string()))?;
    if let Some(&goal) = arguments.goal.iter().find(|&&goal| field.cost(goal).is_none()) {
        let why = if map.is_open(goal) { "too near a wall for that radius" } else { "a wall" };
        return Err(in_map(format!("the goal {goal} is {why}")));
    }

    match out.zip(arguments.out.as_deref()) {
        Some((file, path)) if has_extension(path, "npy") => {
            file.fill(|file| write_npy(file, &map, &field.to_costs()))?
        }
        Some((file, _)) => file.fill(|file| draw(&map, &field, &arguments.goal).write_png(file))?,
        None => {}
    }
    let (reached, build_ms) = (field.reached(), milliseconds(time));
    if arguments.json {
        output::print(serde_json::json!({ "reached": reached, "build_ms": build_ms }))
    } else {
        output::print(format!(
            "The {} field reached {reached} cells in {build_ms:.2} ms.",
            options.metric
        ))
    }
}

/// Version 1.0 of NumPy's format, whose header is padded so that the data starts on 64 bytes.
fn write_npy(out: &mut impl Write, map: &Map, costs: &[f32]) -> io::Result<()> {
    const HEADER: usize = 128;
    let shape = (map.height(), map.width());
    let description = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {shape:?}, }}");
    out.write_all(b"\x93NUMPY\x01\x00")?;
    out.write_all(&(HEADER as u16 - 10).to_le_bytes())?;
    writeln!(out, "{description:<0$}", HEADER - 11)?;
    costs.iter().try_for_each(|cost| out.write_all(&cost.to_le_bytes()))
}

fn draw(map: &Map, field: &FlowField, goals: &[Cell]) -> Canvas {
    let (camera, mut canvas) = Camera::for_picture(map);
    picture::draw_field(&mut canvas, camera, map, field, 1.0);
    for &goal in goals {
        canvas.marker(camera.to_screen(map.centre_of(goal)), palette::GOAL);
    }
    canvas
}
