//! A picture of the whole map on a page, with scales, the lines and areas, and a legend.

use std::io;

use throng::{Map, Study, Vec2};

use super::palette::{self, Colour};
use super::plot::{Axis, LINE_HEIGHT, Plot};
use super::svg::{Anchor, FAINT_INK, INK, LETTER_WIDTH, Pen, Point, Svg};
use super::{Camera, Canvas};

/// The most of the page that the map takes.
const LARGEST_SIZE: Vec2 = Vec2::new(900.0, 700.0);
const PIXELS_TO_A_POINT: f32 = 2.0;
const CORNER: Point = (60.0, 68.0);
/// Marks on the scales are at least this far apart.
const MARK_SPACING: f64 = 50.0;
const COLOUR_BAR: Point = (16.0, 200.0);

pub enum Legend<'a> {
    /// What the colours from the bottom of an axis to its top stand for.
    Scale {
        name: &'a str,
        axis: &'a Axis,
        colour: fn(f32) -> Colour,
    },
    Keys(Vec<(Colour, &'a str)>),
}

/// A canvas for the whole map, and the view that fills it.
pub fn canvas_for(map: &Map) -> (Camera, Canvas) {
    let scale = PIXELS_TO_A_POINT * (LARGEST_SIZE / map.world_size()).min_element();
    let size = (map.world_size() * scale).round().max(Vec2::ONE);
    (Camera { origin: Vec2::ZERO, scale }, Canvas::new(size.x as usize, size.y as usize))
}

/// Words for the time since `start`, which is later than 0 in a run that was resumed.
pub fn period(start: f64, study: &Study) -> String {
    let end = study.seconds();
    if start == 0.0 { format!("over {end} s") } else { format!("between {start} and {end} s") }
}

pub fn page(
    study: &Study,
    canvas: &Canvas,
    [title, remark]: [&str; 2],
    legend: &Legend,
) -> io::Result<Svg> {
    let world = study.simulation().map().world_size().as_dvec2();
    let size = (canvas.size() / PIXELS_TO_A_POINT).as_dvec2();
    let [x, y] =
        [world.x, world.y].map(|end| Axis::exactly_to(end, MARK_SPACING * world.x / size.x));
    let plot = Plot { corner: CORNER, size: size.into(), x, y: Axis { ends: (world.y, 0.0), ..y } };

    let legend_at = (CORNER.0 + size.x + 20.0, CORNER.1);
    let width = (legend_at.0 + legend.size().0).max(CORNER.0 + LETTER_WIDTH * remark.len() as f64);
    let mut svg = Svg::new((width, CORNER.1 + (size.y + 52.0).max(legend.size().1)));
    plot.draw_frame(&mut svg, [title, remark, "metres"]);
    svg.image(plot.corner, plot.size, canvas)?;
    legend.draw(&mut svg, legend_at);

    let mut mark = |corners: &[Vec2], is_dashed: bool, name: &str, (at, nudge): (Vec2, Point)| {
        let on_page = |point: &Vec2| plot.at(point.as_dvec2().into());
        svg.line(corners.iter().map(on_page), Pen { colour: palette::GOAL, width: 1.5, is_dashed });
        let ((x, y), width) = (on_page(&at), LETTER_WIDTH * name.chars().count() as f64);
        let x = (x + nudge.0).min(CORNER.0 + size.x - width).max(CORNER.0);
        let y = (y + nudge.1).min(CORNER.1 + size.y - 3.0).max(CORNER.1 + 12.0);
        svg.label((x, y), name);
    };
    // Areas are named above and lines beside them, since the two often meet.
    for area in study.areas() {
        let (min, max) = (area.area.min, area.area.max);
        let corners = [min, min.with_x(max.x), max, min.with_y(max.y), min];
        mark(&corners, true, area.name, (min, (0.0, -5.0)));
    }
    for line in study.lines() {
        mark(&line.ends, false, line.name, (line.ends[0].max(line.ends[1]), (5.0, 4.0)));
    }
    Ok(svg)
}

impl Legend<'_> {
    fn size(&self) -> Point {
        match self {
            Self::Scale { .. } => (90.0, COLOUR_BAR.1 + 40.0),
            Self::Keys(keys) => {
                let longest = keys.iter().map(|(_, name)| name.chars().count()).max().unwrap_or(0);
                (
                    40.0 + LETTER_WIDTH * longest as f64,
                    (LINE_HEIGHT + 4.0) * (keys.len() + 1) as f64,
                )
            }
        }
    }

    fn draw(&self, svg: &mut Svg, (left, top): Point) {
        match self {
            Self::Scale { name, axis, colour } => {
                svg.text((left, top + 8.0), Anchor::Start, INK, name);
                let (width, height) = COLOUR_BAR;
                let y_of = |share: f64| top + 22.0 + height * (1.0 - share);
                for share in (1..=100).rev().map(|step| f64::from(step) / 100.0) {
                    let rest = (width, height * share);
                    svg.block((left, y_of(share)), rest, colour(share as f32 - 0.005));
                }
                for (value, label) in &axis.marks {
                    let at = (left + width + 6.0, y_of(axis.share(*value)) + 4.0);
                    svg.text(at, Anchor::Start, FAINT_INK, label);
                }
            }
            Self::Keys(keys) => {
                for (row, &(colour, name)) in keys.iter().enumerate() {
                    let y = top + row as f64 * (LINE_HEIGHT + 4.0);
                    svg.block((left, y), (14.0, 14.0), colour);
                    svg.text((left + 20.0, y + 11.0), Anchor::Start, INK, name);
                }
            }
        }
    }
}
