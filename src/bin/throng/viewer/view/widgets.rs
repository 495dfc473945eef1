//! Controls that report an action, and leave the model alone.

use std::ops::RangeInclusive;

use egui_macroquad::egui::{Button, Color32, Label, Response, RichText, Sense, Slider, Ui, vec2};

use super::theme;
use crate::viewer::action::Action;
use crate::viewer::keys;

pub type Actions = Vec<Action>;

pub fn dim(text: impl Into<String>) -> RichText {
    RichText::new(text).color(theme::DIM)
}

pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(5.0);
    ui.label(
        RichText::new(title.to_uppercase())
            .size(11.0)
            .extra_letter_spacing(1.0)
            .color(theme::ACCENT),
    );
}

/// Hovering tells its key.
pub fn act(response: Response, action: Action, actions: &mut Actions) {
    let response = keys::hint(&action).into_iter().fold(response, Response::on_hover_text);
    actions.extend(response.clicked().then_some(action));
}

pub fn button(ui: &mut Ui, label: &str, action: Action, actions: &mut Actions) {
    act(ui.button(label), action, actions);
}

/// Buttons of one width in rows of `across`. Each has a label, whether it is on, and its action.
pub fn choices<Name: AsRef<str>>(
    ui: &mut Ui,
    across: usize,
    options: impl IntoIterator<Item = (Name, bool, Action)>,
    actions: &mut Actions,
) {
    let gap = ui.spacing().item_spacing.x;
    let size = vec2(((ui.available_width() + gap) / across as f32 - gap).floor(), 22.0);
    let mut options = options.into_iter().peekable();
    while options.peek().is_some() {
        ui.horizontal(|ui| {
            ui.spacing_mut().button_padding.x = 0.0;
            for (label, is_on, action) in options.by_ref().take(across) {
                let button = Button::new(label.as_ref()).selected(is_on);
                act(ui.add_sized(size, button), action, actions);
            }
        });
    }
}

/// A slider on a logarithmic scale. Returns its new value, and whether the user has let go of it.
pub fn slider(
    ui: &mut Ui,
    label: &str,
    mut value: f64,
    range: RangeInclusive<f64>,
    shown: String,
) -> (Option<f64>, bool) {
    let row = |ui: &mut Ui| {
        let end = ui.cursor().min.x + 48.0;
        ui.label(dim(label));
        ui.add_space((end - ui.cursor().min.x).max(0.0));
        let response = ui.add(Slider::new(&mut value, range).logarithmic(true).show_value(false));
        ui.add(Label::new(shown).truncate());
        let is_done = response.drag_stopped() || (response.changed() && !response.dragged());
        (response.changed().then_some(value), is_done)
    };
    ui.horizontal(row).inner
}

/// A dot of a colour, and what it stands for.
pub fn swatch(ui: &mut Ui, colour: Color32, label: impl Into<RichText>) {
    ui.horizontal(|ui| {
        let (spot, _) = ui.allocate_exact_size(vec2(10.0, 14.0), Sense::hover());
        ui.painter().circle_filled(spot.center(), 4.5, colour);
        ui.add(Label::new(label.into().small()).truncate());
    });
}

/// With commas between the thousands.
pub fn grouped(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
