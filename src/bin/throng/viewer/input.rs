//! Turns the mouse and keys into actions.

use macroquad::prelude::{
    KeyCode, MouseButton, get_frame_time, is_key_down, is_key_pressed, is_mouse_button_down,
    is_mouse_button_pressed, mouse_position, mouse_wheel,
};
use throng::Vec2;

use super::model::Action;

/// Pixels a second while a key is held.
const KEY_PAN_SPEED: f32 = 700.0;
const ZOOM_PER_NOTCH: f32 = 1.25;

const KEYS: [(KeyCode, Action); 11] = [
    (KeyCode::Space, Action::TogglePause),
    (KeyCode::Period, Action::SingleTick),
    (KeyCode::Equal, Action::Faster),
    (KeyCode::KpAdd, Action::Faster),
    (KeyCode::Minus, Action::Slower),
    (KeyCode::KpSubtract, Action::Slower),
    (KeyCode::F, Action::NextField),
    (KeyCode::Home, Action::Fit),
    (KeyCode::Key0, Action::Fit),
    (KeyCode::R, Action::Restart),
    (KeyCode::Escape, Action::Quit),
];

const PAN_KEYS: [([KeyCode; 2], Vec2); 4] = [
    ([KeyCode::Left, KeyCode::A], Vec2::X),
    ([KeyCode::Right, KeyCode::D], Vec2::NEG_X),
    ([KeyCode::Up, KeyCode::W], Vec2::Y),
    ([KeyCode::Down, KeyCode::S], Vec2::NEG_Y),
];

#[derive(Default)]
pub struct Input {
    /// Where the cursor was in the last frame, if it was dragging the map.
    dragging_from: Option<Vec2>,
}

impl Input {
    pub fn actions(&mut self) -> Vec<Action> {
        let cursor = Vec2::from(mouse_position());
        let pressed = KEYS.into_iter().filter(|&(key, _)| is_key_pressed(key));
        let mut actions: Vec<Action> = pressed.map(|(_, action)| action).collect();
        for (keys, direction) in PAN_KEYS {
            if keys.into_iter().any(is_key_down) {
                actions.push(Action::Pan(direction * KEY_PAN_SPEED * get_frame_time()));
            }
        }

        if is_mouse_button_pressed(MouseButton::Left) {
            actions.push(Action::SendCrowd(cursor));
        }
        let is_dragging =
            [MouseButton::Right, MouseButton::Middle].into_iter().any(is_mouse_button_down);
        let from = std::mem::replace(&mut self.dragging_from, is_dragging.then_some(cursor));
        actions.extend(from.map(|from| Action::Pan(cursor - from)));
        // A notch is 1 on some systems and 120 on others, so only its sign counts.
        let (_, wheel) = mouse_wheel();
        if wheel != 0.0 {
            actions
                .push(Action::Zoom { factor: ZOOM_PER_NOTCH.powf(wheel.signum()), about: cursor });
        }
        actions
    }
}
