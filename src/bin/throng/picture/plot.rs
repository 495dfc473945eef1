//! Axes on a page, and what is plotted between them.

use super::palette::Colour;
use super::svg::{Anchor, FAINT_INK, Pen, Point, Svg};

/// For the series of a chart on paper. They differ for every kind of colour vision.
pub const SERIES: [Colour; 7] = [
    [213, 94, 0],
    [0, 114, 178],
    [0, 158, 115],
    [204, 121, 167],
    [0, 0, 0],
    [230, 159, 0],
    [86, 180, 233],
];
pub const LINE_HEIGHT: f64 = 16.0;
const GRID: Pen = Pen::solid([226, 226, 226], 1.0);

pub struct Axis {
    /// The values at its left and right, or its bottom and top.
    pub ends: (f64, f64),
    pub marks: Vec<(f64, String)>,
}

/// The least of 1, 2, 5, 10, 20 and so on, and of their tenths, that is no less than `least`.
pub fn round_number(least: f64) -> f64 {
    let power = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0]
        .map(|digit| digit * power)
        .into_iter()
        .find(|&n| n >= least)
        .unwrap_or(10.0 * power)
}

impl Axis {
    /// From 0 to `end`, marked at round numbers that are at least `least_step` apart.
    pub fn exactly_to(end: f64, least_step: f64) -> Self {
        let step = round_number(least_step);
        let decimals = (-step.log10().floor()).max(0.0) as usize;
        let values = (0..=(end / step + 1e-6) as u32).map(|count| f64::from(count) * step);
        Self {
            ends: (0.0, end),
            marks: values.map(|at| (at, format!("{at:.decimals$}"))).collect(),
        }
    }

    /// From 0 to the first mark that is no less than `highest`.
    pub fn covering(highest: f64, least_step: f64) -> Self {
        let step = round_number(least_step.max(highest / 8.0));
        Self::exactly_to((highest / step).ceil().max(1.0) * step, step)
    }

    /// How far along it a value lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        (value - self.ends.0) / (self.ends.1 - self.ends.0)
    }
}

pub struct Plot {
    /// Its top left corner on the page.
    pub corner: Point,
    pub size: Point,
    pub x: Axis,
    pub y: Axis,
}

impl Plot {
    /// Where a pair of values is on the page.
    pub fn at(&self, (x, y): Point) -> Point {
        let Self { corner, size, .. } = self;
        (corner.0 + size.0 * self.x.share(x), corner.1 + size.1 * (1.0 - self.y.share(y)))
    }

    /// Draws the title and a remark above, the marks, and what the x axis means below.
    pub fn draw_frame(&self, svg: &mut Svg, [title, remark, x_name]: [&str; 3]) {
        let ((left, top), (width, height)) = (self.corner, self.size);
        svg.title((left, top - 40.0), title);
        svg.text((left, top - 20.0), Anchor::Start, FAINT_INK, remark);
        for (value, label) in &self.y.marks {
            let (_, y) = self.at((0.0, *value));
            svg.line([(left - 5.0, y), (left + width, y)], GRID);
            svg.text((left - 10.0, y + 4.0), Anchor::End, FAINT_INK, label);
        }
        let bottom = top + height;
        for (value, label) in &self.x.marks {
            let (x, _) = self.at((*value, 0.0));
            svg.line([(x, bottom), (x, bottom + 5.0)], GRID);
            svg.text((x, bottom + 20.0), Anchor::Middle, FAINT_INK, label);
        }
        svg.text((left + width / 2.0, bottom + 38.0), Anchor::Middle, FAINT_INK, x_name);
    }

    /// Names each series to the right of the plot, as near to its last value as the others allow.
    pub fn name_series(&self, svg: &mut Svg, mut series: Vec<(f64, Colour, &str)>) {
        series.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut free = 0.0_f64;
        for (value, colour, name) in series {
            let y = free.max(self.at((0.0, value)).1 + 4.0);
            svg.text((self.corner.0 + self.size.0 + 10.0, y), Anchor::Start, colour, name);
            free = y + LINE_HEIGHT;
        }
    }
}
