//! The time of the latest ticks, stacked by phase.

use egui_macroquad::egui::{Color32, Mesh, Rect, Sense, Ui, pos2, vec2};

use super::theme;
use super::widgets::{dim, swatch};
use crate::picture::plot::round_number;
use crate::viewer::engine::Timings;

const HEIGHT: f32 = 42.0;
const PHASES: [[u8; 3]; 7] = [
    [235, 130, 160],
    [240, 190, 120],
    [130, 140, 170],
    [170, 140, 240],
    [200, 215, 120],
    [90, 160, 240],
    [80, 205, 185],
];

/// The milliseconds at the top of a graph that holds these ticks.
pub fn top(timings: &Timings) -> f32 {
    let slowest = timings.history.iter().map(|tick| tick.iter().sum()).fold(0.01, f32::max);
    round_number(slowest.into()) as f32
}

/// Graphs that are given the same `least_top` share their scale.
pub fn show(ui: &mut Ui, timings: &Timings, least_top: f32) {
    let top = top(timings).max(least_top);
    ui.label(dim(format!("{:.2} ms a tick, on a scale to {top} ms", timings.mean_tick())).small());
    let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::hover());
    let width = area.width() / Timings::HISTORY as f32;
    let mut bars = Mesh::default();
    bars.add_colored_rect(area, theme::VOID);
    for (age, tick) in timings.history.iter().rev().enumerate() {
        let (right, mut bottom) = (area.right() - age as f32 * width, area.bottom());
        for (phase, milliseconds) in tick.iter().enumerate() {
            let size = vec2(width, HEIGHT * milliseconds / top);
            if size.y > 0.3 {
                bars.add_colored_rect(
                    Rect::from_min_size(pos2(right, bottom) - size, size),
                    colour(phase),
                );
            }
            bottom -= size.y;
        }
    }
    ui.painter().add(bars);
    ui.columns(3, |columns| {
        for (phase, name) in timings.phases.iter().enumerate() {
            let column = &mut columns[phase % 3];
            (column.spacing_mut().item_spacing, column.spacing_mut().interact_size.y) =
                (vec2(2.0, 1.0), 14.0);
            swatch(column, colour(phase), dim(*name));
        }
    });
}

fn colour(phase: usize) -> Color32 {
    theme::colour(PHASES[phase % PHASES.len()])
}
