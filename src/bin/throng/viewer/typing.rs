//! Mends the characters that egui hears. Under X11 its glue learns of Ctrl one key late, so Ctrl+O
//! would also type an o, and the first character after Ctrl is let go would be lost.

use egui_macroquad::egui::{Context, Event};
use macroquad::input::utils::{register_input_subscriber, repeat_all_miniquad_input};
use macroquad::miniquad::{EventHandler, KeyMods};

/// Some systems send arrows and function keys as these.
const PRIVATE_USE: std::ops::RangeInclusive<char> = '\u{e000}'..='\u{f8ff}';

pub struct Typing {
    subscriber: usize,
    characters: Vec<char>,
}

impl Typing {
    pub fn new() -> Self {
        Self { subscriber: register_input_subscriber(), characters: Vec::new() }
    }

    /// Puts this frame's true characters in the place of egui's. Pasted text stays as it is.
    pub fn mend(&mut self, context: &Context) {
        repeat_all_miniquad_input(self, self.subscriber);
        let is_typed = |event: &Event| matches!(event, Event::Text(it) if it.chars().count() == 1);
        let mut typed = self.characters.drain(..).map(|character| Event::Text(character.into()));
        context.input_mut(|input| {
            let heard = input.events.iter().filter(|event| is_typed(event)).count();
            let lost = typed.len().saturating_sub(heard);
            let mut events: Vec<_> = typed.by_ref().take(lost).collect();
            let mended = |event| if is_typed(&event) { typed.next() } else { Some(event) };
            events.extend(input.events.drain(..).filter_map(mended));
            input.events = events;
        });
    }
}

impl EventHandler for Typing {
    fn update(&mut self) {}

    fn draw(&mut self) {}

    fn char_event(&mut self, character: char, held: KeyMods, _is_repeat: bool) {
        // AltGr, which types brackets on many keyboards, can come as Ctrl and Alt.
        let is_command = (held.ctrl && !held.alt) || held.logo;
        if !is_command && !character.is_control() && !PRIVATE_USE.contains(&character) {
            self.characters.push(character);
        }
    }
}
