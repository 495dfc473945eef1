//! Turns the mouse and keys into actions. It takes the events in order, so a slow frame loses none.

use egui_macroquad::egui::{Context, Event, Key, Order, PointerButton, Pos2, Rect};
use macroquad::prelude::{get_dropped_files, is_quit_requested};
use throng::Vec2;

use super::action::Action;
use super::keys::{self, Binding, Chord};
use super::model::{Dialog, Model};

/// Points a second while a key is held.
const KEY_PAN_SPEED: f32 = 700.0;
const ZOOM_PER_NOTCH: f32 = 1.25;

const PAN_KEYS: [([Key; 2], Vec2); 4] = [
    ([Key::ArrowLeft, Key::A], Vec2::X),
    ([Key::ArrowRight, Key::D], Vec2::NEG_X),
    ([Key::ArrowUp, Key::W], Vec2::Y),
    ([Key::ArrowDown, Key::S], Vec2::NEG_Y),
];

#[derive(Default)]
pub struct Controller {
    cursor: Option<Pos2>,
    /// The pane in which the left button went down, while it is held.
    gripped: Option<Rect>,
    is_panning: bool,
}

impl Controller {
    /// `panes` are where the map is shown.
    pub fn actions(&mut self, context: &Context, model: &Model, panes: &[Rect]) -> Vec<Action> {
        let pane_at = |at: Pos2| {
            let is_covered =
                context.layer_id_at(at).is_some_and(|layer| layer.order != Order::Background);
            panes
                .iter()
                .copied()
                .find(|pane| pane.contains(at) && !is_covered && model.dialog.is_none())
        };
        let takes_keys = matches!(model.dialog, None | Some(Dialog::Help));
        let is_typing = context.wants_keyboard_input();
        let mut actions = Vec::new();
        for event in context.input(|input| input.events.clone()) {
            self.follow_mouse(&event, pane_at, &mut actions);
            let bound = keys::bindings().filter(|Binding(chord, ..)| is_struck(*chord, &event));
            actions.extend(bound.map(|binding| binding.1.clone()).filter(|action| {
                (takes_keys && !is_typing) || (*action == Action::Cancel && model.dialog.is_some())
            }));
        }
        let hovered = self.cursor.and_then(|at| Some(within(pane_at(at)?, at)));
        actions.push(Action::Hover(hovered));

        context.input(|input| {
            let may_pan = model.dialog.is_none() && !is_typing && !input.modifiers.command;
            for (keys, direction) in PAN_KEYS {
                if may_pan && keys.into_iter().any(|key| input.key_down(key)) {
                    actions
                        .push(Action::Pan(direction * KEY_PAN_SPEED * input.unstable_dt.min(0.1)));
                }
            }
        });
        actions
            .extend(get_dropped_files().into_iter().find_map(|file| file.path).map(Action::Open));
        actions.extend(is_quit_requested().then_some(Action::Quit));
        actions
    }

    fn follow_mouse(
        &mut self,
        event: &Event,
        pane_at: impl Fn(Pos2) -> Option<Rect>,
        actions: &mut Vec<Action>,
    ) {
        match *event {
            Event::PointerMoved(at) => {
                let step = at - self.cursor.replace(at).unwrap_or(at);
                actions.extend(self.gripped.map(|pane| Action::Drag(within(pane, at))));
                actions.extend(self.is_panning.then_some(Action::Pan(Vec2::new(step.x, step.y))));
            }
            Event::PointerButton { pos, button: PointerButton::Primary, pressed, .. } => {
                actions.extend(self.gripped.map(|_| Action::Release));
                self.gripped = pane_at(pos).filter(|_| pressed);
                actions.extend(self.gripped.map(|pane| Action::Press(within(pane, pos))));
            }
            Event::PointerButton { pos, pressed, .. } => {
                (self.cursor, self.is_panning) = (Some(pos), pressed && pane_at(pos).is_some());
            }
            // A notch has another size on each system, so only its sign counts.
            Event::MouseWheel { delta, .. } if delta.y != 0.0 => {
                let about = self.cursor.and_then(|at| Some(within(pane_at(at)?, at)));
                let factor = ZOOM_PER_NOTCH.powf(delta.y.signum());
                actions.extend(about.map(|about| Action::Zoom { factor, about }));
            }
            _ => {}
        }
    }
}

fn within(pane: Rect, at: Pos2) -> Vec2 {
    Vec2::new(at.x - pane.min.x, at.y - pane.min.y)
}

fn is_struck(chord: Chord, event: &Event) -> bool {
    match (chord, event) {
        (Chord::Typed(characters), Event::Text(text)) => characters.contains(&text.to_uppercase()),
        (Chord::Ctrl(letter), Event::Key { key, pressed: true, modifiers, .. }) => {
            modifiers.command && key.name().chars().eq([letter])
        }
        (Chord::Named(name), Event::Key { key, pressed: true, repeat: false, .. }) => {
            key.name() == name
        }
        _ => false,
    }
}
