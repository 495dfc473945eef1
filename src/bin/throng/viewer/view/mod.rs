//! Draws the model. The map and its units are pixels that the processor paints, and egui draws all
//! text, lines and controls over them. Controls only return actions.

mod bars;
mod board;
pub mod capture;
mod dialogs;
mod graph;
mod hover;
mod legend;
mod marks;
mod panel;
mod pen;
mod stage;
mod theme;
mod widgets;

use egui_macroquad::egui::{Context, LayerId, Painter, Rect, emath::GuiRounding, vec2};
use macroquad::prelude::{Color, clear_background, screen_dpi_scale};

use super::action::{Action, Mode};
use super::model::Model;
use pen::Pen;
use stage::Stage;

/// In points, between the two sides of a comparison.
const GUTTER: f32 = 4.0;

#[derive(Default)]
pub struct View {
    stages: [Stage; 2],
}

/// Shows the controls. Returns the space that is left for the map, and what the user did.
pub fn lay_out(context: &Context, model: &Model) -> (Rect, Vec<Action>) {
    context.set_pixels_per_point(screen_dpi_scale());
    let mut actions = Vec::new();
    panel::show(context, model, &mut actions);
    bars::show(context, model, &mut actions);
    let stage = context.available_rect();
    dialogs::show(context, model, stage, &mut actions);
    (stage, actions)
}

/// Where the map is shown: once, or twice side by side.
pub fn panes(context: &Context, model: &Model, stage: Rect) -> Vec<Rect> {
    let count = if model.mode == Mode::Compare { 2 } else { 1 };
    let width = (stage.width() + GUTTER) / count as f32 - GUTTER;
    let size = vec2(width, stage.height()).floor().max(vec2(1.0, 1.0));
    let pane = |number: usize| {
        let corner = stage.min + vec2(number as f32 * (size.x + GUTTER), 0.0);
        Rect::from_min_size(corner.round_to_pixels(context.pixels_per_point()), size)
    };
    (0..count).map(pane).collect()
}

impl View {
    pub fn new() -> Self {
        egui_macroquad::cfg(theme::apply);
        Self::default()
    }

    pub fn draw(&mut self, context: &Context, model: &Model, panes: &[Rect]) {
        // The panels are see-through: on software OpenGL, clearing is far faster than filling them.
        let [red, green, blue, _] = theme::PANEL.to_array();
        clear_background(Color::from_rgba(red, green, blue, u8::MAX));
        for (number, (stage, &pane)) in self.stages.iter_mut().zip(panes).enumerate() {
            let painter = Painter::new(context.clone(), LayerId::background(), pane);
            let pen = Pen::new(painter, model.viewport().camera, model.map().cell_size());
            let frame = model.frame();
            let crowd = frame.map(|frame| (&frame.snapshots[number], frame.lag()));
            stage.draw(model, crowd, pane, context.pixels_per_point());
            match crowd {
                Some((snapshot, lag)) => marks::draw(&pen, model, snapshot, lag, number),
                None => board::draw(&pen, model),
            }
            marks::draw_tool(&pen, model);
            marks::draw_minimap_frame(&pen, model);
        }
        hover::show(context, model);
    }
}
