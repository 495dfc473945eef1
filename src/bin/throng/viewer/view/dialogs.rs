//! What lies over the map: questions, the help, and notices.

use egui_macroquad::egui::{
    Align2, Area, Color32, Context, Frame, Grid, Key, Modal, Order, Rect, RichText, ScrollArea,
    TextEdit, Ui, vec2,
};

use super::theme;
use super::widgets::{Actions, button, dim, grouped, section};
use crate::viewer::action::Action;
use crate::viewer::keys::{Binding, GESTURES, GROUPS};
use crate::viewer::model::{Dialog, Model, SPEEDS};

const QUESTION_WIDTH: f32 = 380.0;
const HELP_COLUMN: f32 = 300.0;

pub fn show(context: &Context, model: &Model, stage: Rect, actions: &mut Actions) {
    notices(context, model, stage, actions);
    let Some(dialog) = &model.dialog else { return };
    let frame = Frame::popup(&context.style()).inner_margin(16.0);
    Modal::new("dialog".into()).frame(frame).show(context, |ui| {
        let room = context.screen_rect().size() - vec2(56.0, 130.0);
        ui.set_width(QUESTION_WIDTH.min(room.x));
        let yes = match dialog {
            Dialog::Help => return help(ui, room.x, room.y, actions),
            Dialog::Open(name) => {
                let advice = "Type the path of a scene or a map, or drop the file on the window.";
                ask_name(ui, ["Open a file", advice], name, actions);
                "Open it"
            }
            Dialog::Save(name) => {
                let advice =
                    "The file gets the painted map, and the crowds' count, speed and size.";
                ask_name(ui, ["Save the scene", advice], name, actions);
                "Save it"
            }
            Dialog::Overwrite(path) => {
                ui.heading("Replace the file?");
                ui.label(format!("{} exists already.", path.display()));
                "Replace"
            }
            Dialog::Discard(_) => {
                ui.heading("Discard your edits?");
                ui.label(format!(
                    "The changes to {} are not saved.",
                    model.document.name.display()
                ));
                "Discard"
            }
        };
        ui.add_space(8.0);
        ui.horizontal(|ui| {
            button(ui, yes, Action::Confirm, actions);
            match dialog {
                Dialog::Discard(_) => button(ui, "Save first", Action::AskToSave, actions),
                Dialog::Overwrite(_) => button(ui, "Another name", Action::AskToSave, actions),
                _ => {}
            }
            button(ui, "Cancel", Action::Cancel, actions);
        });
    });
}

fn ask_name(ui: &mut Ui, [title, advice]: [&str; 2], name: &str, actions: &mut Actions) {
    ui.heading(title);
    ui.label(dim(advice));
    let mut typed = name.to_owned();
    let field = ui.add(TextEdit::singleline(&mut typed).desired_width(f32::INFINITY));
    actions.extend(field.changed().then_some(Action::Name(typed)));
    if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
        actions.push(Action::Confirm);
    } else if ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }
}

fn help(ui: &mut Ui, width: f32, height: f32, actions: &mut Actions) {
    let count = if width >= 2.0 * HELP_COLUMN - 30.0 { 2 } else { 1 };
    ui.set_width((count as f32 * HELP_COLUMN).min(width));
    ui.set_max_height(height + 60.0);
    ui.heading("Keys");
    ScrollArea::vertical().max_height(height).show(ui, |ui| {
        ui.columns(count, |columns| {
            for (number, (title, bindings)) in GROUPS.into_iter().enumerate() {
                let rows =
                    bindings.iter().map(|Binding(chord, _, meaning)| (chord.label(), *meaning));
                key_table(&mut columns[number / 2 % count], title, rows);
            }
            let gestures = GESTURES.map(|(gesture, meaning)| (gesture.to_owned(), meaning));
            key_table(&mut columns[count - 1], "Moving about", gestures.into_iter());
        });
    });
    button(ui, "Close", Action::Cancel, actions);
}

fn key_table<'a>(ui: &mut Ui, title: &str, rows: impl Iterator<Item = (String, &'a str)>) {
    section(ui, title);
    Grid::new(title).min_col_width(92.0).spacing([6.0, 1.0]).show(ui, |ui| {
        for (key, meaning) in rows {
            ui.label(RichText::new(key).color(theme::WARNING));
            ui.label(meaning);
            ui.end_row();
        }
    });
}

fn notices(context: &Context, model: &Model, stage: Rect, actions: &mut Actions) {
    let mut lines: Vec<(String, Color32)> = Vec::new();
    lines.extend(model.jobs.last().map(|job| (format!("{}…", job.title), theme::TEXT)));
    if let Some(frame) = model.frame() {
        let pace = frame.limited_to.map(|reached| match (reached < 1.0, SPEEDS[model.speed]) {
            (true, _) => {
                (format!("Ticks are slower than real time: {reached:.2}×"), theme::WARNING)
            }
            (_, f32::INFINITY) => (format!("Running at {reached:.0}× real time"), theme::DIM),
            (_, asked) => {
                (format!("Ticks reach {reached:.1}× of the {asked}× asked for"), theme::WARNING)
            }
        });
        lines.extend(pace);
        let (wanted, shown) = (model.interest(), frame.snapshots[0].interest);
        if (wanted.clearance && !shown.clearance) || (wanted.sectors && !shown.sectors) {
            lines.push(("Working out the overlay…".to_owned(), theme::TEXT));
        }
        let cut_off = frame.snapshots[0].cut_off;
        let text = format!("{} have no route, and go as near as they can", grouped(cut_off));
        lines.extend((cut_off > 0).then_some((text, theme::WARNING)));
    }
    let area = |name: &'static str, anchor: Align2| {
        let place = anchor.pos_in_rect(&stage.shrink(8.0));
        Area::new(name.into()).order(Order::Middle).pivot(anchor).fixed_pos(place)
    };
    let popup = |ui: &mut Ui, contents: &mut dyn FnMut(&mut Ui)| {
        ui.set_max_width((stage.width() - 16.0).clamp(60.0, 640.0));
        Frame::popup(ui.style()).show(ui, contents);
    };
    if !lines.is_empty() {
        area("state", Align2::LEFT_BOTTOM).interactable(false).show(context, |ui| {
            popup(ui, &mut |ui| {
                lines.iter().for_each(|(text, tint)| _ = ui.colored_label(*tint, text))
            });
        });
    }
    if let Some(notice) = &model.notice {
        area("notice", Align2::CENTER_TOP).show(context, |ui| {
            popup(ui, &mut |ui| {
                ui.colored_label(
                    if notice.is_error { theme::ERROR } else { theme::TEXT },
                    &notice.text,
                );
                if notice.is_error {
                    button(ui, "Dismiss", Action::Cancel, actions);
                }
            });
        });
    }
}
