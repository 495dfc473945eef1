//! `throng path`.

use std::path::PathBuf;
use std::time::Duration;

use clap::ValueEnum;
use throng::{
    AStar, Cell, Heuristic, Map, Method, Metric, PathError, PathOptions, Pathfinder, Query, Route,
    Search,
};

use super::{
    create_output, metric_parser, milliseconds, open_map, parse_cell, parse_non_negative, shortest,
    timed,
};
use crate::failure::Failure;
use crate::output;
use crate::picture::{self, Camera, Canvas};

/// With fewer queries than this, preparing may take longer than it saves.
const FEWEST_QUERIES_TO_PREPARE: usize = 200;

#[derive(clap::Args)]
pub struct Arguments {
    /// A map file, a scene file, or a built-in scene's name
    map: PathBuf,
    /// The start cell
    #[arg(long, value_name = "X,Y", value_parser = parse_cell, allow_hyphen_values = true, requires = "to", required_unless_present = "queries")]
    from: Option<Cell>,
    /// The goal cell
    #[arg(long, value_name = "X,Y", value_parser = parse_cell, allow_hyphen_values = true, requires = "from")]
    to: Option<Cell>,
    /// Answer every query of a Moving AI .scen file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "to", "out"])]
    queries: Option<PathBuf>,
    /// How to search
    #[arg(long, default_value = "auto", ignore_case = true)]
    method: MethodName,
    /// How steps are measured; any-angle smooths an octile route
    #[arg(long, default_value_t = Metric::Octile, ignore_case = true, value_parser = metric_parser())]
    metric: Metric,
    /// The radius of the body that follows the route, in cells
    #[arg(long, value_name = "CELLS", default_value = "0", value_parser = parse_non_negative)]
    radius: f64,
    /// If a goal cannot be reached, lead to the nearest cell that can
    #[arg(long)]
    nearest: bool,
    /// For astar: the estimate [default: the metric's own distance]
    #[arg(long, ignore_case = true)]
    heuristic: Option<HeuristicName>,
    /// For astar: multiply the estimate by this [default: 1]
    #[arg(long, value_name = "W", value_parser = parse_non_negative)]
    weight: Option<f64>,
    /// For astar: break ties at random from this seed
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Draw the route and the searched cells (.png)
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum MethodName {
    /// The fastest way to a shortest route
    Auto,
    /// Plain A*, cell by cell
    Astar,
    /// Over sectors and portals: for very large maps, and slightly longer
    Sectors,
}

#[derive(Clone, Copy, ValueEnum)]
enum HeuristicName {
    Octile,
    Manhattan,
    Euclidean,
    Chebyshev,
    /// Dijkstra's search
    None,
}

impl Arguments {
    fn options(&self) -> Result<PathOptions, Failure> {
        let heuristic = self.heuristic.map(|name| match name {
            HeuristicName::Octile => Heuristic::Octile,
            HeuristicName::Manhattan => Heuristic::Manhattan,
            HeuristicName::Euclidean => Heuristic::Euclidean,
            HeuristicName::Chebyshev => Heuristic::Chebyshev,
            HeuristicName::None => Heuristic::Zero,
        });
        let choices =
            AStar { heuristic, weight: self.weight.unwrap_or(1.0) as f32, tie_seed: self.seed };
        let method = match self.method {
            MethodName::Astar => Method::AStar(choices),
            _ if choices != AStar::default() => {
                return Err(Failure::bad_input(
                    "--heuristic, --weight and --seed need --method astar",
                ));
            }
            MethodName::Auto => Method::Auto,
            MethodName::Sectors => Method::Sectors,
        };
        Ok(PathOptions {
            metric: self.metric,
            radius: self.radius as f32,
            method,
            or_nearest: self.nearest,
        })
    }
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let options = arguments.options()?;
    let out = create_output(arguments.out.as_deref(), &["png"])?;
    let map = open_map(&arguments.map)?;
    let in_map =
        |error: PathError| Failure::BadInput(format!("{}: {error}", arguments.map.display()));
    let published =
        arguments.queries.as_ref().map(|path| Query::load_all(path, &map)).transpose()?;
    let from_file = published.iter().flatten().map(|query| (query.from, query.to));
    let queries: Vec<(Cell, Cell)> = from_file.chain(arguments.from.zip(arguments.to)).collect();

    let (mut pathfinder, mut preparing) = (Pathfinder::new(options), Duration::ZERO);
    if queries.len() >= FEWEST_QUERIES_TO_PREPARE || options.method == Method::Sectors {
        let (prepared, time) = timed(|| pathfinder.prepare(&map));
        preparing = prepared.map(|()| time).map_err(in_map)?;
    }
    let (routes, searching) = timed(|| pathfinder.find_all(&map, &queries));
    let routes = routes.map_err(in_map)?;
    if let Some(file) = out {
        let canvas = draw(&map, &options, queries[0], routes[0].as_ref()).map_err(in_map)?;
        file.fill(|file| canvas.write_png(file))?;
    }

    let (prepare_ms, search_ms) = (milliseconds(preparing), milliseconds(searching));
    if arguments.json {
        let length = |route: &Route| shortest(route.cost);
        let lengths: Vec<_> = routes.iter().map(|route| route.as_ref().map(length)).collect();
        let mut report = serde_json::json!({ "lengths": lengths, "prepare_ms": prepare_ms, "search_ms": search_ms });
        if let (None, [route]) = (&published, &routes[..]) {
            report["corners"] = route
                .as_ref()
                .map(|route| {
                    route.corners.iter().map(|cell| vec![cell.x, cell.y]).collect::<Vec<_>>()
                })
                .into();
        }
        output::print(report)
    } else if let Some(published) = published {
        output::print(format!(
            "{}\nPreparing took {prepare_ms:.1} ms, and searching {search_ms:.1} ms.",
            summary(&routes, &published)
        ))
    } else {
        output::print(format!(
            "{}\nSearching took {search_ms:.3} ms.",
            description(&map, options.radius, queries[0], routes[0].as_ref())
        ))
    }
}

fn description(map: &Map, radius: f32, (from, to): (Cell, Cell), route: Option<&Route>) -> String {
    let Some(route) = route else {
        let fits = |cell: Cell| {
            map.is_line_clear(map.centre_of(cell), map.centre_of(cell), 0.9999 * radius)
        };
        let why = match [from, to].into_iter().find(|&cell| !fits(cell)) {
            Some(cell) if map.is_open(cell) => {
                format!(": {cell} is too near a wall for that radius")
            }
            Some(cell) => format!(": {cell} is a wall"),
            None => String::new(),
        };
        return format!("There is no route from {from} to {to}{why}.");
    };
    let corners: Vec<String> = route.corners.iter().map(Cell::to_string).collect();
    let end = if route.reaches_goal { "" } else { "the nearest place to " };
    format!(
        "The route from {from} to {end}{to} costs {:.3}.\nIts corners: {}",
        route.cost,
        corners.join(" ")
    )
}

fn summary(routes: &[Option<Route>], published: &[Query]) -> String {
    let agrees = |(route, query): &(&Option<Route>, &Query)| match (route, query.length) {
        // The published lengths are rounded.
        (Some(route), Some(length)) => (route.cost - length).abs() <= (1e-5 * length).max(0.0051),
        (route, length) => route.is_none() && length.is_none(),
    };
    let (found, agreeing) =
        (routes.iter().flatten().count(), routes.iter().zip(published).filter(agrees).count());
    format!(
        "{found} of {} queries have a route, and {agreeing} agree with the file's length.",
        routes.len()
    )
}

fn draw(
    map: &Map,
    options: &PathOptions,
    (from, to): (Cell, Cell),
    route: Option<&Route>,
) -> Result<Canvas, PathError> {
    let (camera, mut canvas) = Camera::for_picture(map);
    picture::draw_map(&mut canvas, camera, map);
    // Sectors search portals, not cells.
    if options.method != Method::Sectors {
        let mut search = Search::start(map, from, to, options)?;
        while search.step(map)?.is_some() {}
        picture::draw_search(&mut canvas, camera, map, &search);
    }
    picture::draw_route(&mut canvas, camera, map, route, [from, to]);
    Ok(canvas)
}
