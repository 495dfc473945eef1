//! A comparison as a chart: planning time against units, both on logarithmic scales.

use std::ops::RangeInclusive;

use super::table::figure;
use super::{COUNTS, Case, Planner, Report};
use crate::picture::plot::{Axis, Plot, SERIES};
use crate::picture::svg::{Anchor, FAINT_INK, PAPER, Pen, Svg};

/// The size of one case's panel.
const PANEL: (f64, f64) = (480.0, 420.0);

pub fn draw(report: &Report) -> String {
    let rows = report.cases().into_iter().flat_map(|(_, case)| &case.rows);
    let powers = rows.map(|row| power_of(row.planning_ms).floor() as i32);
    let powers = powers.clone().min().unwrap_or(0)..=powers.max().unwrap_or(0) + 1;
    let mut svg = Svg::new((2.0 * PANEL.0, PANEL.1));
    for ((title, case), left) in report.cases().into_iter().zip([0.0, PANEL.0]) {
        let marks = COUNTS.map(|units| ((units as f64).log10(), units.to_string()));
        let x = Axis { ends: (0.0, marks[marks.len() - 1].0), marks: marks.into() };
        let y = time_axis(powers.clone());
        let plot = Plot { corner: (left + 72.0, 68.0), size: (352.0, 272.0), x, y };
        plot.draw_frame(&mut svg, [title, &case.field_wins_from.to_string(), "units"]);
        draw_case(&mut svg, &plot, case);
    }
    let note = format!(
        "Planning time, threads: {}. Hollow points are extrapolated from fewer units.",
        report.threads
    );
    svg.text((PANEL.0, PANEL.1 - 14.0), Anchor::Middle, FAINT_INK, &note);
    svg.to_string()
}

fn power_of(milliseconds: f64) -> f64 {
    milliseconds.max(1e-4).log10()
}

fn time_axis(powers: RangeInclusive<i32>) -> Axis {
    let mark = |power: i32| {
        let (shift, unit) = match power {
            ..0 => (3, "µs"),
            0..3 => (0, "ms"),
            3.. => (-3, "s"),
        };
        let number = figure(10_f64.powi(power + shift)).parse::<f64>().unwrap_or_default();
        (power.into(), format!("{number} {unit}"))
    };
    let ends = (f64::from(*powers.start()), f64::from(*powers.end()));
    Axis { ends, marks: powers.map(mark).collect() }
}

fn draw_case(svg: &mut Svg, plot: &Plot, case: &Case) {
    let mut names = Vec::new();
    for (planner, colour) in Planner::ALL.into_iter().zip(SERIES) {
        let rows = case.rows.iter().filter(|row| row.method == planner);
        let points: Vec<_> = rows
            .map(|row| (((row.units as f64).log10(), power_of(row.planning_ms)), row.extrapolated))
            .collect();
        for &[(from, _), (to, is_dashed)] in points.array_windows() {
            svg.line([plot.at(from), plot.at(to)], Pen { colour, width: 2.0, is_dashed });
        }
        for &(point, is_extrapolated) in &points {
            svg.dot(plot.at(point), colour, if is_extrapolated { PAPER } else { colour });
        }
        names.extend(points.last().map(|&((_, power), _)| (power, colour, planner.name())));
    }
    plot.name_series(svg, names);
}
