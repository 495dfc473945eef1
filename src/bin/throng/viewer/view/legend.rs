//! What the colours mean.

use egui_macroquad::egui::{Align2, FontId, Mesh, Rect, Sense, Ui, vec2};

use super::stage::{WIDEST_CLEARANCE, cost_colour};
use super::theme::{self, colour};
use super::widgets::{Actions, act, dim, swatch};
use crate::picture::palette::{self, Colour, ramp};
use crate::viewer::action::{Action, Mode, Overlay};
use crate::viewer::engine::Colouring;
use crate::viewer::model::Model;

const SHADES: usize = 48;

pub fn of_overlay(ui: &mut Ui, model: &Model) {
    let Some(shot) = model.frame().map(|frame| &frame.snapshots[0]) else { return };
    match model.overlay {
        Overlay::Plain => {}
        Overlay::Cost => {
            scale(ui, |share| cost_colour(255_f32.powf(share) as u8), ["1", "terrain cost", "255"]);
        }
        Overlay::Distance if shot.insight.field.is_none() => {
            ui.label(dim("This crowd follows no field just now."));
        }
        Overlay::Distance => {
            let [low, high] = shot.insight.costs.map(|cost| format!("{cost:.0}"));
            scale(ui, super::stage::distance_colour, [&low, "cost to the goal", &high]);
        }
        Overlay::Density => {
            let top = format!("{:.1}", shot.top_density);
            scale(ui, |share| ramp(&theme::DENSITY, share), ["0", "units to the m²", &top]);
        }
        Overlay::Clearance => {
            let top = format!("{} m", WIDEST_CLEARANCE * shot.map.cell_size());
            scale(ui, |share| ramp(&theme::CLEARANCE, share), ["0", "to the nearest wall", &top]);
        }
    }
    if model.shows_sectors {
        ui.horizontal(|ui| {
            swatch(ui, theme::OPEN, "portal");
            swatch(ui, theme::ROUTE, "a unit's way");
            swatch(ui, theme::BUILT_TILE, "built tile");
        });
    }
}

/// A click on a crowd chooses it, for its field and for the brush.
pub fn of_units(ui: &mut Ui, model: &Model, actions: &mut Actions) {
    let Some(shot) = model.frame().map(|frame| &frame.snapshots[0]) else { return };
    let (top, meaning) = match model.colouring {
        Colouring::Speed => (shot.top_speed, "metres a second"),
        Colouring::Density => (shot.top_density, "units to the m²"),
        Colouring::Crowd => {
            ui.horizontal_wrapped(|ui| {
                for (crowd, name) in model.document.scene.crowd_names().enumerate() {
                    let text = dim(name).small().color(colour(palette::crowd(crowd as u64)));
                    let is_chosen = crowd == model.crowd;
                    let stroke = (if is_chosen { 1.0_f32 } else { 0.0 }, theme::DIM);
                    let chip = egui_macroquad::egui::Button::new(text).small().stroke(stroke);
                    let chip =
                        ui.add(chip).on_hover_text("Show its field, and add units to it (N)");
                    act(chip, Action::Crowd(crowd), actions);
                }
            });
            return;
        }
    };
    scale(ui, |share| ramp(model.colouring.ramp(), share), ["0", meaning, &format!("{top:.1}")]);
}

pub fn of_lesson(ui: &mut Ui, model: &Model) {
    if model.mode == Mode::AStar {
        swatch(ui, theme::OPEN_CELL, "Open: seen, and waiting its turn");
        swatch(ui, theme::CLOSED_CELL, "Closed: picked, and done with");
        swatch(ui, theme::ROUTE, "The way back from the picked cell");
        let numbers = "In each cell: g at the top left, h at the top right, and f in the middle. \
                       The dash points to its parent.";
        ui.label(dim(numbers).small());
    } else {
        scale(ui, super::stage::distance_colour, ["near", "the goal", "far"]);
        swatch(ui, theme::OPEN_CELL, "The front of the wave");
    }
    swatch(ui, colour(palette::terrain(5)), "Costly terrain");
    swatch(ui, colour(palette::WALL), "Wall");
}

/// A bar of colours, with labels under its left end, its middle and its right end.
fn scale(ui: &mut Ui, colour_at: impl Fn(f32) -> Colour, labels: [&str; 3]) {
    let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), 24.0), Sense::hover());
    let (mut bar, size) = (Mesh::default(), vec2(area.width() / SHADES as f32, 8.0));
    for shade in 0..SHADES {
        let place = Rect::from_min_size(area.min + vec2(shade as f32 * size.x, 0.0), size);
        bar.add_colored_rect(place, colour(colour_at(shade as f32 / (SHADES - 1) as f32)));
    }
    ui.painter().add(bar);
    let anchors = [Align2::LEFT_BOTTOM, Align2::CENTER_BOTTOM, Align2::RIGHT_BOTTOM];
    for (label, anchor) in labels.into_iter().zip(anchors) {
        ui.painter().text(
            anchor.pos_in_rect(&area),
            anchor,
            label,
            FontId::proportional(12.0),
            theme::DIM,
        );
    }
}
