//! Lines and numbers over a crowd's map: goals, sectors, cells, and the tool in hand.

use egui_macroquad::egui::{self, Align2, Color32, FontId, Mesh, vec2};
use throng::{Rect, Sectors, Vec2};

use super::pen::Pen;
use super::theme::{self, colour};
use super::widgets::grouped;
use crate::picture::palette;
use crate::viewer::action::{Mode, Overlay, Tool};
use crate::viewer::engine::Snapshot;
use crate::viewer::model::Model;
use crate::viewer::model::painting::under_brush;

pub const RIVALS: [&str; 2] = ["A* for each unit", "One flow field"];

/// The widths in points from which a cell shows its numbers, and a sector its border and its portals.
const CELL_WITH_NUMBERS: f32 = 60.0;
const SECTOR_WITH_BORDER: f32 = 14.0;
const SECTOR_WITH_PORTALS: f32 = 48.0;

/// `side` counts the panes from the left.
pub fn draw(pen: &Pen, model: &Model, snapshot: &Snapshot, lag: f32, side: usize) {
    // The minimap is part of the picture beneath, so marks keep clear of it.
    let minimap = model.viewport().minimap().map(|(area, _)| pen.in_pane(area.min));
    for pen in pen.short_of(minimap) {
        if model.mode == Mode::Play && model.shows_sectors {
            sectors(&pen, snapshot);
        }
        if model.mode == Mode::Play && pen.cell_width() >= CELL_WITH_NUMBERS {
            numbers(&pen, model, snapshot);
        }
        goals(&pen, model, snapshot);
    }
    for dossier in snapshot.followed.iter().chain(&snapshot.hovered) {
        let (unit, route) = (dossier.unit, dossier.route.iter().copied());
        let centre = unit.position - unit.velocity * lag;
        pen.polyline(
            [centre].into_iter().chain(route).map(|at| pen.at(at)).collect(),
            1.5,
            theme::ROUTE,
        );
        pen.ring(pen.at(centre), unit.radius * pen.camera.scale + 4.0, Color32::WHITE);
    }
    if model.mode == Mode::Compare {
        let text = format!("{}:\n{} arrived", RIVALS[side], grouped(snapshot.arrived));
        let (font, tint) = (FontId::proportional(15.0), colour(palette::crowd(side as u64)));
        let title = pen.painter.layout(text, font, tint, pen.painter.clip_rect().width() - 24.0);
        let corner = pen.in_pane(Vec2::splat(12.0));
        pen.painter.rect_filled(
            title.rect.translate(corner.to_vec2()).expand(5.0),
            4.0,
            theme::PANEL,
        );
        pen.painter.galley(corner, title, tint);
    }
}

fn goals(pen: &Pen, model: &Model, snapshot: &Snapshot) {
    let mark = |area: Rect, tint: Color32| {
        let area = pen.area(area);
        if area.size().max_elem() > 14.0 {
            pen.outline(area.expand(1.0), 1.5, tint);
        } else {
            pen.ring(area.center(), 8.0, tint);
            pen.painter.circle(area.center(), 2.5, tint, (1.0_f32, theme::VOID));
        }
    };
    let goals = model.document.scene.crowds().filter(|_| snapshot.target.is_none());
    for (unit, goal) in goals {
        let tint = palette::mix(palette::crowd(unit.user_data), palette::GOAL, 0.55);
        goal.iter().flat_map(|goal| &goal.areas).for_each(|&area| mark(area, colour(tint)));
    }
    snapshot.target.into_iter().for_each(|target| mark(target.into(), Color32::WHITE));
    snapshot.selection_target.into_iter().for_each(|target| mark(target.into(), theme::ACCENT));
}

fn sectors(pen: &Pen, snapshot: &Snapshot) {
    let Some(view) = pen.cells_in_view(snapshot.map.bounds()) else { return };
    let width = pen.cell_width() * Sectors::SIDE as f32;
    if width >= SECTOR_WITH_BORDER {
        pen.grid(view, Sectors::SIDE as i32, theme::ACCENT.gamma_multiply(0.3));
    }
    if width >= SECTOR_WITH_PORTALS {
        let (mut dots, size) = (Mesh::default(), (0.6 * pen.cell_width()).clamp(3.0, 18.0));
        let portals = snapshot.insight.portals.iter().filter(|&&cell| view.contains(cell));
        let areas = portals
            .map(|&cell| egui::Rect::from_center_size(pen.cells(cell).center(), vec2(size, size)));
        areas.for_each(|area| dots.add_colored_rect(area, theme::OPEN));
        pen.painter.add(dots);
    }
    pen.path(snapshot.insight.way.iter().copied(), 2.0, theme::ROUTE);
}

fn numbers(pen: &Pen, model: &Model, snapshot: &Snapshot) {
    let map = &snapshot.map;
    let Some(view) = pen.cells_in_view(map.bounds()) else { return };
    pen.grid(view, 1, Color32::from_white_alpha(6));
    let size = (pen.cell_width() / 6.5).clamp(11.0, 15.0);
    for cell in view.cells().filter(|&cell| map.is_open(cell)) {
        let area = pen.cells(cell).shrink(3.0);
        pen.text(area, Align2::LEFT_TOP, size, theme::DIM, cell.to_string());

        let value = match model.overlay {
            Overlay::Distance => snapshot.insight.field.as_ref().and_then(|field| field.cost(cell)),
            Overlay::Density => snapshot.density.as_ref().map(|all| all.at(map.centre_of(cell))),
            Overlay::Clearance => snapshot.has_clearance.then(|| map.clearance(cell)),
            Overlay::Plain | Overlay::Cost => None,
        };
        let text =
            value.map_or_else(|| format!("cost {}", map.cost(cell)), |it| format!("{it:.1}"));
        pen.text(area, Align2::LEFT_BOTTOM, size, theme::TEXT, text);
    }
}

pub fn draw_tool(pen: &Pen, model: &Model) {
    let Some(cursor) = model.grip.map(|grip| grip.at).or(model.cursor) else { return };
    match (model.tool, model.grip) {
        (Tool::Select, Some(grip)) if !grip.is_on_minimap => {
            let area = egui::Rect::from_two_pos(pen.at(grip.anchor), pen.in_pane(cursor));
            pen.painter.rect_filled(area, 0.0, theme::ACCENT.gamma_multiply(0.15));
            pen.outline(area, 1.0, theme::ACCENT);
        }
        (Tool::Add | Tool::Remove, _) => {
            let tint = if model.tool == Tool::Add { theme::OPEN } else { theme::ERROR };
            pen.ring(pen.in_pane(cursor), model.brush_radius() * pen.camera.scale, tint);
        }
        (Tool::Wall | Tool::Terrain | Tool::Erase, _) => {
            let cell = model.map().cell_at(pen.camera.to_world(cursor));
            pen.outline(
                pen.cells(under_brush(cell, model.brush_width())).expand(1.0),
                1.0,
                theme::TEXT,
            );
        }
        _ => {}
    }
}

pub fn draw_minimap_frame(pen: &Pen, model: &Model) {
    let viewport = model.viewport();
    let Some((area, camera)) = viewport.minimap().filter(|_| model.frame().is_some()) else {
        return;
    };
    let [min, max] = [Vec2::ZERO, viewport.size].map(|corner| {
        pen.in_pane(area.clamp(area.min + camera.to_screen(pen.camera.to_world(corner))))
    });
    pen.outline(minimap_area(pen, area).expand(1.0), 1.0, theme::DIM);
    pen.outline(egui::Rect { min, max }.expand(1.5), 1.5, Color32::WHITE);
}

fn minimap_area(pen: &Pen, area: Rect) -> egui::Rect {
    egui::Rect { min: pen.in_pane(area.min), max: pen.in_pane(area.max) }
}
