//! How many units had arrived, and had crossed each line, by each time.

use throng::Study;

use crate::picture::plot::{Axis, LINE_HEIGHT, Plot, SERIES};
use crate::picture::svg::{FAINT_INK, LETTER_WIDTH, Pen, Point, Svg};

const CORNER: Point = (72.0, 68.0);
const SIZE: Point = (640.0, 380.0);

#[derive(Default)]
pub struct Counts {
    /// The time and the new count of each change.
    arrived: Vec<Point>,
}

impl Counts {
    pub fn note_arrivals(&mut self, study: &Study) {
        let arrived = study.arrived() as f64;
        if self.arrived.last().map_or(0.0, |last| last.1) != arrived {
            self.arrived.push((study.seconds(), arrived));
        }
    }

    pub fn draw(&self, study: &Study) -> Svg {
        let lines = study.lines().zip(SERIES.into_iter().cycle()).map(|(line, colour)| {
            let steps = line.times().zip(1..).map(|(time, count)| (time, f64::from(count)));
            (line.name, Pen::solid(colour, 2.0), steps.collect::<Vec<Point>>())
        });
        let dashed = Pen { is_dashed: true, ..Pen::solid(FAINT_INK, 1.5) };
        let series: Vec<_> = lines.chain([("arrived", dashed, self.arrived.clone())]).collect();
        let last_of = |steps: &[Point]| steps.last().map_or(0.0, |last| last.1);
        let names: Vec<String> =
            series.iter().map(|(name, _, steps)| format!("{name}: {}", last_of(steps))).collect();

        let highest =
            series.iter().flat_map(|(.., steps)| steps).fold(0.0, |most, step| step.1.max(most));
        let end = study.seconds().max(1.0);
        let (x, y) = (Axis::exactly_to(end, end / 10.0), Axis::covering(highest, 1.0));
        let plot = Plot { corner: CORNER, size: SIZE, x, y };
        let longest = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        let mut svg = Svg::new((
            CORNER.0 + SIZE.0 + 24.0 + LETTER_WIDTH * longest as f64,
            CORNER.1 + SIZE.1 + (LINE_HEIGHT * names.len() as f64).max(52.0),
        ));
        let remark = "Units that have crossed each line, and that have reached their last goal";
        plot.draw_frame(&mut svg, ["Cumulative count", remark, "seconds"]);
        for (_, pen, steps) in &series {
            svg.line(staircase(&plot, steps, study.seconds()), *pen);
        }
        let ends = (series.iter().zip(&names))
            .map(|((_, pen, steps), name)| (last_of(steps), pen.colour, name.as_str()));
        plot.name_series(&mut svg, ends.collect());
        svg
    }
}

/// Steps that are too small to see become a slope, which keeps a million of them a small file.
fn staircase(plot: &Plot, steps: &[Point], end: f64) -> Vec<Point> {
    let last = (end, steps.last().map_or(0.0, |last| last.1));
    let (mut points, mut before) = (vec![plot.at((0.0, 0.0))], 0.0);
    for &(time, count) in steps {
        for point in [(time, before), (time, count)].map(|corner| plot.at(corner)) {
            let drawn = points[points.len() - 1];
            if (point.0 - drawn.0).hypot(point.1 - drawn.1) >= 1.5 {
                points.push(point);
            }
        }
        before = count;
    }
    points.push(plot.at(last));
    points
}
