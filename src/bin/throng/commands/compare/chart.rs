//! A comparison as an SVG chart: planning time against units, both on logarithmic scales.

use super::table::figure;
use super::{COUNTS, Case, Planner, Report};

/// The size of one case's panel, and the edges of the plot in it.
const PANEL: (f64, f64) = (480.0, 420.0);
const LEFT: f64 = 72.0;
const RIGHT: f64 = 424.0;
const TOP: f64 = 68.0;
const BOTTOM: f64 = 340.0;
/// In the order of [`Planner::ALL`]. They differ for every kind of colour vision.
const COLOURS: [&str; 3] = ["#d55e00", "#0072b2", "#009e73"];

pub fn draw(report: &Report) -> String {
    let powers = report
        .cases()
        .into_iter()
        .flat_map(|(_, case)| &case.rows)
        .map(|row| power_of(row.planning_ms));
    let range = (
        powers.clone().fold(f64::MAX, f64::min).floor(),
        powers.fold(f64::MIN, f64::max).floor() + 1.0,
    );
    let (width, height) = (2.0 * PANEL.0, PANEL.1);
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">
<rect width="{width}" height="{height}" fill="#fff"/>
"##
    );
    for ((title, case), left) in report.cases().into_iter().zip([0.0, PANEL.0]) {
        svg += &format!("<g transform=\"translate({left})\">\n{}</g>\n", panel(title, case, range));
    }
    let note = format!(
        "Planning time, threads: {}. Hollow points are extrapolated from fewer units.",
        report.threads
    );
    svg + &text(PANEL.0, height - 14.0, "middle", "#555", &note) + "</svg>\n"
}

fn power_of(milliseconds: f64) -> f64 {
    milliseconds.max(1e-4).log10()
}

fn panel(title: &str, case: &Case, (lowest, highest): (f64, f64)) -> String {
    let x =
        |units: usize| LEFT + (RIGHT - LEFT) * (units as f64).log10() / (COUNTS.len() - 1) as f64;
    let y = |power: f64| BOTTOM - (BOTTOM - TOP) * (power - lowest) / (highest - lowest);
    let mut svg = format!(
        "<text x=\"{LEFT}\" y=\"28\" font-size=\"16\" font-weight=\"bold\">{title}</text>\n"
    );
    svg += &text(LEFT, 48.0, "start", "#333", &case.field_wins_from.to_string());
    for power in (lowest as i32..=highest as i32).map(f64::from) {
        let (shift, unit) = if power < 0.0 {
            (3.0, "µs")
        } else if power < 3.0 {
            (0.0, "ms")
        } else {
            (-3.0, "s")
        };
        let number = figure(10_f64.powf(power + shift)).parse::<f64>().unwrap_or_default();
        svg += &line((LEFT, y(power)), (RIGHT, y(power)), "stroke=\"#e2e2e2\"");
        svg += &text(LEFT - 10.0, y(power) + 4.0, "end", "#555", &format!("{number} {unit}"));
    }
    for units in COUNTS {
        svg += &text(x(units), BOTTOM + 20.0, "middle", "#555", &units.to_string());
    }
    svg += &text((LEFT + RIGHT) / 2.0, BOTTOM + 38.0, "middle", "#555", "units");

    let mut labels = Vec::new();
    for (planner, colour) in Planner::ALL.into_iter().zip(COLOURS) {
        let rows = case.rows.iter().filter(|row| row.method == planner);
        let points: Vec<_> = rows
            .map(|row| ((x(row.units), y(power_of(row.planning_ms))), row.extrapolated))
            .collect();
        for &[(from, _), (to, is_extrapolated)] in points.array_windows() {
            let dashes = if is_extrapolated { "5 4" } else { "none" };
            svg += &line(
                from,
                to,
                &format!("stroke=\"{colour}\" stroke-width=\"2\" stroke-dasharray=\"{dashes}\""),
            );
        }
        for &((x, y), is_extrapolated) in &points {
            let fill = if is_extrapolated { "#fff" } else { colour };
            svg += &format!(
                "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"3.5\" fill=\"{fill}\" stroke=\"{colour}\" stroke-width=\"1.5\"/>\n"
            );
        }
        labels.extend(points.last().map(|&((_, y), _)| (y, colour, planner.name())));
    }
    labels.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut free = 0.0_f64;
    for (y, colour, name) in labels {
        // Each label goes below the one before, so that none overlap.
        free = free.max(y + 4.0) + 14.0;
        svg += &text(RIGHT + 10.0, free - 14.0, "start", colour, name);
    }
    svg
}

fn line(from: (f64, f64), to: (f64, f64), style: &str) -> String {
    format!(
        "<line x1=\"{:.1}\" y1=\"{:.1}\" x2=\"{:.1}\" y2=\"{:.1}\" {style}/>\n",
        from.0, from.1, to.0, to.1
    )
}

fn text(x: f64, y: f64, anchor: &str, colour: &str, words: &str) -> String {
    format!(
        "<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\" fill=\"{colour}\">{words}</text>\n"
    )
}
