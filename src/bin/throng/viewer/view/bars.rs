//! The controls of time above the map, and the figures below it.

use egui_macroquad::egui::{
    Align, Button, Context, Frame, Label, Layout, Margin, RichText, Slider, TopBottomPanel, Ui,
};

use super::theme;
use super::widgets::{Actions, act, button, dim, grouped};
use crate::viewer::action::{Action, Mode};
use crate::viewer::model::{Model, SPEEDS};

/// In points. A narrower bar leaves out what matters least.
const ROOMY: f32 = 620.0;

pub fn show(context: &Context, model: &Model, actions: &mut Actions) {
    let frame = |height: i8| Frame::new().inner_margin(Margin::symmetric(8, height));
    TopBottomPanel::top("transport").frame(frame(8)).exact_height(38.0).show(context, |ui| {
        ui.horizontal(|ui| transport(ui, model, actions));
    });
    TopBottomPanel::bottom("status").frame(frame(3)).exact_height(26.0).show(context, |ui| {
        ui.horizontal(|ui| status(ui, model));
    });
}

fn transport(ui: &mut Ui, model: &Model, actions: &mut Actions) {
    let is_roomy = ui.available_width() >= ROOMY;
    let toggle = Button::new(if model.is_running() { "Pause" } else { "Run" });
    let toggle = toggle.min_size([52.0, 0.0].into()).selected(!model.is_running());
    act(ui.add(toggle), Action::TogglePause, actions);
    if model.mode.is_lesson() {
        button(ui, "Back", Action::Back, actions);
    }
    button(ui, if model.mode.is_lesson() { "Step" } else { "Tick" }, Action::Forward, actions);
    button(ui, "Reset", Action::Reset, actions);

    let mut speed = model.speed;
    ui.spacing_mut().slider_width = if is_roomy { 130.0 } else { 44.0 };
    let slider = ui.add(Slider::new(&mut speed, 0..=SPEEDS.len() - 1).show_value(false));
    actions.extend(slider.changed().then_some(Action::Speed(speed)));
    ui.label(match SPEEDS[speed] {
        0.25 => "¼×".to_owned(),
        0.5 => "½×".to_owned(),
        f32::INFINITY => "Max".to_owned(),
        times => format!("{times}×"),
    });
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        button(ui, if is_roomy { "Help" } else { "?" }, Action::ToggleHelp, actions);
        if is_roomy {
            button(ui, "Screenshot", Action::Screenshot, actions);
            button(ui, "Fit", Action::Fit, actions);
        }
    });
}

fn status(ui: &mut Ui, model: &Model) {
    ui.spacing_mut().item_spacing.x = 16.0;
    let mut figures = Vec::new();
    if let Some(shot) = model.frame().map(|frame| &frame.snapshots[0]) {
        figures.push(format!("{} units", grouped(shot.units)));
        if model.mode == Mode::Play {
            figures.extend(
                (shot.selected > 0).then(|| format!("{} selected", grouped(shot.selected))),
            );
            figures.push(format!("{} arrived", grouped(shot.arrived)));
        }
        figures.push(format!("{:.1} s", shot.ticks as f32 * shot.tick));
        figures.push(format!("tick {}", grouped(shot.ticks as usize)));
    } else if model.mode == Mode::AStar {
        for (is_closed, name) in [(false, "open"), (true, "closed")] {
            let nodes = model.lessons.search.search.nodes();
            figures
                .push(format!("{} {name}", nodes.filter(|at| at.1.is_closed == is_closed).count()));
        }
    } else if model.mode == Mode::Wavefront {
        figures.push(format!("{} cells reached", model.lessons.wave.reached().concat().len()));
    }
    let is_roomy = ui.available_width() >= ROOMY;
    for figure in figures {
        ui.add(Label::new(RichText::new(figure).color(theme::TEXT)).truncate());
    }
    if is_roomy {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.label(dim(format!("{:.0} frames a second", model.frame_time.max(1e-3).recip())));
        });
    }
}
