//! Times each planner on ever more units, for as long as its share of the time lasts.

use std::time::{Duration, Instant};

use throng::{
    AStar, Cell, FieldOptions, FlowField, Goal, Method, Metric, PathOptions, Pathfinder, Route,
    Simulation,
};

use super::journeys::Journeys;
use super::{BreakEven, COUNTS, Case, Planner, Row};
use crate::commands::{milliseconds, timed};

/// No more fields are made for a moving crowd once they take this many bytes.
const MOST_FIELD_MEMORY: usize = 1 << 29;
const CHECKED: &str = "the journeys were checked";

/// What planning for the first few units has taken in all.
#[derive(Clone, Copy, Default)]
struct Effort {
    units: usize,
    ms: f64,
    bytes: f64,
    length: f64,
}

/// The efforts for ever more units.
struct Curve(Vec<Effort>);

impl Curve {
    /// Between two measurements, or on the line through the last two.
    fn at(&self, units: usize) -> Effort {
        let after = self.0.partition_point(|effort| effort.units < units).min(self.0.len() - 1);
        let (a, b) = (self.0[after.max(1) - 1], self.0[after.max(1)]);
        let along = |a_value: f64, b_value: f64| {
            a_value + (b_value - a_value) * (units - a.units) as f64 / (b.units - a.units) as f64
        };
        Effort {
            units,
            ms: along(a.ms, b.ms),
            bytes: along(a.bytes, b.bytes),
            length: along(a.length, b.length),
        }
    }

    fn measured(&self) -> usize {
        self.0[self.0.len() - 1].units
    }
}

pub fn case(journeys: &Journeys, is_shared: bool, time: Duration) -> Case {
    let curves = Planner::ALL.map(|planner| plan(journeys, is_shared, planner, time / 6));
    // Both searches give routes that are followed in the same way.
    let ticks = [true, false].map(|by_path| tick_rates(journeys, is_shared, by_path, time / 4));
    let mut rows = Vec::new();
    for (number, units) in COUNTS.into_iter().enumerate() {
        for (method, curve) in Planner::ALL.into_iter().zip(&curves) {
            let (effort, rate) =
                (curve.at(units), ticks[usize::from(method == Planner::Field)][number]);
            rows.push(Row {
                units,
                method,
                planning_ms: effort.ms,
                routes_per_second: 1e3 * units as f64 / effort.ms,
                memory_bytes: effort.bytes as usize,
                mean_length: effort.length / units as f64,
                extrapolated: units > curve.measured(),
                ticks_per_second: rate.map(|(rate, _)| rate),
                ticks_extrapolated: rate.is_some_and(|(_, is_extrapolated)| is_extrapolated),
            });
        }
    }
    let wins_from = |search: &Curve| {
        let most = COUNTS[COUNTS.len() - 1];
        let last_loss = (1..=most).rfind(|&units| search.at(units).ms <= curves[2].at(units).ms);
        Some(last_loss.unwrap_or(0) + 1).filter(|&units| units <= most)
    };
    let [astar, auto] = [&curves[0], &curves[1]].map(wins_from);
    let is_beyond = |(units, search): (Option<usize>, &Curve)| {
        units > Some(search.measured().min(curves[2].measured()))
    };
    let extrapolated = [astar, auto].into_iter().zip(&curves).any(is_beyond);
    Case { rows, field_wins_from: BreakEven { astar, auto, extrapolated } }
}

/// Plans in growing batches. All use the same octile metric, so that their routes are equally long.
fn plan(journeys: &Journeys, is_shared: bool, planner: Planner, time: Duration) -> Curve {
    let (map, radius) = (journeys.map, journeys.unit.radius);
    let method =
        if planner == Planner::Astar { Method::AStar(AStar::default()) } else { Method::Auto };
    let mut pathfinder = Pathfinder::new(PathOptions { radius, method, ..PathOptions::default() });
    let options = FieldOptions { radius, metric: Metric::Octile, ..FieldOptions::default() };
    let mut field = None;
    let (start, mut curve, mut effort) =
        (Instant::now(), vec![Effort::default()], Effort::default());
    let mut held = 0;
    while let Some(&count) = COUNTS.iter().find(|&&count| count > effort.units) {
        let end = count.min(2 * effort.units).max(1);
        let batch: Vec<(Cell, Cell)> =
            (effort.units..end).map(|unit| journeys.get(unit, is_shared)).collect();
        let (length, taken) = timed(|| match planner {
            Planner::Field => batch
                .iter()
                .map(|&(from, to)| {
                    field.take_if(|_| !is_shared);
                    let field = field.get_or_insert_with(|| {
                        let field = FlowField::build(map, &[to.into()], &options).expect(CHECKED);
                        held += field.memory();
                        field
                    });
                    f64::from(field.cost(from).unwrap_or(0.0))
                })
                .sum::<f64>(),
            _ => {
                let routes = pathfinder.find_all(map, &batch).expect(CHECKED);
                held += routes
                    .iter()
                    .flatten()
                    .map(|route| size_of::<Route>() + size_of_val(&route.corners[..]))
                    .sum::<usize>();
                routes.iter().flatten().map(|route| f64::from(route.cost)).sum()
            }
        });
        let bytes = (held + pathfinder.memory()) as f64;
        effort = Effort {
            units: end,
            ms: effort.ms + milliseconds(taken),
            bytes,
            length: effort.length + length,
        };
        curve.push(effort);
        // Three batches at least, so that the line through the last two holds no one-off cost.
        if end >= 4 && 2 * start.elapsed() > time {
            break;
        }
    }
    Curve(curve)
}

/// For each count that the map can hold: ticks a second, and whether that comes from fewer units.
fn tick_rates(
    journeys: &Journeys,
    is_shared: bool,
    by_path: bool,
    time: Duration,
) -> [Option<(f64, bool)>; COUNTS.len()] {
    let Journeys { map, settings, unit, places, .. } = journeys;
    let mut simulation = Simulation::new((*map).clone(), *settings).expect(CHECKED);
    let (start, mut measured, mut field_memory) = (Instant::now(), (0, 0.0), 0);
    COUNTS.map(|count| {
        if count > places.len() {
            return None;
        }
        let has_time = || 4 * start.elapsed() < 3 * time;
        // All set out together from where they were placed, since only planning takes place between.
        while simulation.len() < count
            && (simulation.is_empty() || has_time() && field_memory < MOST_FIELD_MEMORY)
        {
            let first = simulation.len();
            let batch = first..count.min(first + 1 + first / 4);
            let ids = simulation
                .spawn_many(places[batch.clone()].iter().map(|&at| (at, *unit)))
                .expect(CHECKED);
            for (ids, number) in ids.chunks(if is_shared { ids.len() } else { 1 }).zip(batch) {
                let goal = Goal::stop_at(map.centre_of(journeys.get(number, is_shared).1));
                simulation.send(ids, if by_path { goal.by_path() } else { goal }).expect(CHECKED);
            }
            simulation.finish_planning();
            let fields =
                ids.iter().filter(|_| !is_shared).filter_map(|&id| simulation.field_of(id));
            field_memory += 2 * fields.map(FlowField::memory).sum::<usize>();
        }
        if simulation.len() > measured.0 {
            measured = (simulation.len(), ticks_per_second(simulation.clone()));
        }
        Some((measured.1 * measured.0 as f64 / count as f64, measured.0 < count))
    })
}

/// Over the first second, less the first ticks, in which fields make their directions.
fn ticks_per_second(mut simulation: Simulation) -> f64 {
    const TICKS: u32 = 16;
    (0..4).for_each(|_| simulation.step());
    f64::from(TICKS) / timed(|| (0..TICKS).for_each(|_| simulation.step())).1.as_secs_f64()
}
