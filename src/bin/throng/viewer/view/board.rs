//! A lesson's board.

use egui_macroquad::egui::{Align2, Color32, Mesh, Rect, vec2};
use throng::{Cell, Map, Vec2};

use super::pen::Pen;
use super::stage::distance_colour;
use super::theme::{self, colour};
use crate::picture::palette;
use crate::viewer::action::Mode;
use crate::viewer::model::Model;
use crate::viewer::model::lesson::{SearchLesson, Stage, WaveLesson};

/// The widths in points from which a cell shows one number, and all three.
const CELL_WITH_A_NUMBER: f32 = 18.0;
const CELL_WITH_ALL_NUMBERS: f32 = 46.0;

pub fn draw(pen: &Pen, model: &Model) {
    let (lessons, map) = (&model.lessons, &model.lessons.map);
    let mark = |cell: Cell, tint: Color32, name: &str| {
        pen.outline(pen.cells(cell), 2.0, tint);
        if pen.cell_width() >= CELL_WITH_ALL_NUMBERS {
            pen.text(pen.cells(cell).shrink(3.0), Align2::CENTER_BOTTOM, 11.0, tint, name.into());
        }
    };
    match model.mode {
        Mode::AStar => {
            search(pen, map, &lessons.search);
            mark(lessons.ends[0], theme::OPEN, "start");
        }
        Mode::Wavefront => wave(pen, map, &lessons.wave),
        Mode::Play | Mode::Compare => return,
    }
    mark(lessons.ends[1], Color32::WHITE, "goal");
}

/// A band along the foot of a filled cell keeps its terrain in sight.
fn fill(pen: &Pen, map: &Map, cells: impl Iterator<Item = (Cell, Color32)>) {
    let mut mesh = Mesh::default();
    for (cell, tint) in cells {
        let area = pen.cells(cell);
        mesh.add_colored_rect(area, tint);
        if map.cost(cell) > Map::OPEN {
            let band = Rect { min: area.left_bottom() - vec2(0.0, 0.14 * area.height()), ..area };
            mesh.add_colored_rect(band, colour(palette::terrain(map.cost(cell))));
        }
    }
    pen.painter.add(mesh);
    pen.grid(map.bounds(), 1, theme::VOID);
}

fn search(pen: &Pen, map: &Map, lesson: &SearchLesson) {
    let tint = |is_closed: bool| if is_closed { theme::CLOSED_CELL } else { theme::OPEN_CELL };
    fill(pen, map, lesson.search.nodes().map(|(cell, node)| (cell, tint(node.is_closed))));
    let width = pen.cell_width();
    if let Some(picked) = lesson.picked {
        let strength = if lesson.search.route().is_some() { 0.45 } else { 0.25 };
        pen.path(lesson.ancestry(picked), 0.12 * width, theme::ROUTE.gamma_multiply(strength));
    }
    for (cell, node) in lesson.search.nodes() {
        let area = pen.cells(cell);
        if let Some(parent) = node.parent {
            let way = pen.cells(parent).center() - area.center();
            let reach = if way.x != 0.0 && way.y != 0.0 { 0.42 } else { 0.36 };
            let ends = vec![area.center() + reach * way, area.center() + 0.56 * way];
            pen.polyline(ends, 1.5, theme::DIM);
        }
        if width >= CELL_WITH_ALL_NUMBERS {
            for (anchor, value) in [(Align2::LEFT_TOP, node.g), (Align2::RIGHT_TOP, node.h)] {
                let inside = area.shrink2(vec2(5.0, 4.0));
                pen.text(inside, anchor, 0.18 * width, theme::TEXT, number(value, width));
            }
        }
        write_in(pen, cell, node.f, Color32::WHITE);
    }
    lesson
        .picked
        .into_iter()
        .for_each(|cell| pen.outline(pen.cells(cell).expand(1.0), 3.0, theme::ROUTE));
    if let Some((position, heading)) = lesson.walker(map) {
        pen.triangle(pen.at(position), 0.36 * width, heading, colour(palette::crowd(0)));
    }
}

fn wave(pen: &Pen, map: &Map, lesson: &WaveLesson) {
    let (stage, rings, width) = (lesson.stage(), lesson.reached(), pen.cell_width());
    let cost = |cell: Cell| lesson.field.cost(cell).unwrap_or(0.0);
    let highest = lesson.rings.last().map_or(1.0, |ring| cost(ring[0]) + 1.0);
    let front = rings.last().filter(|_| stage == Stage::Distances);
    let reached = || rings.iter().flatten().copied();
    let tint = |cell: Cell| match front.is_some_and(|front| front.contains(&cell)) {
        true => theme::OPEN_CELL,
        false => colour(distance_colour(cost(cell) / highest)),
    };
    fill(pen, map, reached().map(|cell| (cell, tint(cell))));

    let ahead = lesson.rings[rings.len()..].iter().flatten();
    for &cell in ahead.filter(|_| width >= CELL_WITH_A_NUMBER) {
        let is_news = stage == Stage::Costs || map.cost(cell) > Map::OPEN;
        let tint = if is_news { theme::TEXT } else { theme::DIM.gamma_multiply(0.5) };
        let (size, text) = ((0.24 * width).max(11.0), format!("×{}", map.cost(cell)));
        pen.text(pen.cells(cell), Align2::CENTER_CENTER, size, tint, text);
    }
    for cell in reached() {
        let (area, way) = (pen.cells(cell), lesson.field.direction(cell));
        if stage == Stage::Distances || way == Vec2::ZERO {
            write_in(pen, cell, cost(cell), Color32::WHITE);
            continue;
        }
        let tint = if stage == Stage::Crowd { theme::DIM } else { Color32::WHITE };
        let way = vec2(way.x, way.y) * 0.44 * width;
        pen.painter.arrow(area.center() - way / 2.0, way, (1.6_f32, tint));
        if stage == Stage::Arrows && width >= CELL_WITH_ALL_NUMBERS {
            let text = number(cost(cell), width);
            pen.text(area.shrink(3.0), Align2::LEFT_TOP, 0.18 * width, theme::TEXT, text);
        }
    }
    for &at in &lesson.walkers {
        pen.triangle(
            pen.at(at),
            0.15 * width,
            lesson.field.direction_at(at),
            colour(palette::crowd(1)),
        );
    }
}

fn write_in(pen: &Pen, cell: Cell, value: f32, tint: Color32) {
    let width = pen.cell_width();
    if width >= CELL_WITH_A_NUMBER {
        let size = (0.28 * width).max(11.0);
        pen.text(pen.cells(cell), Align2::CENTER_CENTER, size, tint, number(value, width));
    }
}

/// To a tenth if there is room, but a whole number has no point.
fn number(value: f32, cell_width: f32) -> String {
    let parts = if cell_width >= 30.0 && value < 100.0 { 10.0 } else { 1.0 };
    ((value * parts).round() / parts).to_string()
}
