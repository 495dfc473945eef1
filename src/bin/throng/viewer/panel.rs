//! The text over the picture: counts and times at the top, and the keys at the bottom.

use macroquad::prelude::{Color, draw_rectangle, draw_text, measure_text};

use super::model::Model;

/// The built-in font is sharp at this size.
const FONT_SIZE: u16 = 16;
const LINE_HEIGHT: f32 = 22.0;
const MARGIN: f32 = 8.0;
const GAP: f32 = 22.0;

const BACKDROP: Color = Color::new(0.03, 0.04, 0.06, 0.82);
const BRIGHT: Color = Color::new(0.92, 0.94, 0.98, 1.0);
const DIM: Color = Color::new(0.58, 0.63, 0.73, 1.0);

const HELP: [(&str, &str); 9] = [
    ("click", "send the crowd"),
    ("wheel", "zoom"),
    ("right drag", "pan"),
    ("0", "fit"),
    ("space", "pause"),
    (".", "one tick"),
    ("- +", "speed"),
    ("F", "field"),
    ("R", "restart"),
];

pub fn draw(model: &Model) {
    let simulation = model.simulation();
    let seconds = model.study.seconds();
    let mut status = vec![
        (simulation.len().to_string(), "units"),
        (model.study.arrived().to_string(), "arrived"),
        (format!("{seconds:.1} s"), "simulated"),
        (format!("{:5.2} ms", model.tick_time * 1e3), "a tick"),
        (format!("{:4.1} ms", model.frame_time * 1e3), "a frame"),
        match (model.is_paused, model.is_behind) {
            (true, _) => ("paused".to_owned(), ""),
            (_, true) => {
                (format!("{}x", model.speed()), "speed, which the ticks cannot keep up with")
            }
            (_, false) => (format!("{}x", model.speed()), "speed"),
        },
    ];
    if model.cut_off > 0 {
        status.push((model.cut_off.to_string(), "have no route, and go as near as they can"));
    }
    draw_bar(status.iter().map(|(value, label)| (value.as_str(), *label)), model.screen.x, |_| 0.0);
    draw_bar(HELP.into_iter(), model.screen.x, |height| model.screen.y - height);
}

/// Draws pairs of a bright and a dim text across the window, on as many lines as they need.
fn draw_bar<'a>(
    items: impl Iterator<Item = (&'a str, &'a str)>,
    width: f32,
    top_for: impl Fn(f32) -> f32,
) {
    let letter = measure_text("m", None, FONT_SIZE, 1.0).width.round();
    let (mut x, mut line, mut placed) = (MARGIN, 0.0, Vec::new());
    for (bright, dim) in items {
        let length = (bright.len() + 1 + dim.len()) as f32 * letter;
        if x > MARGIN && x + length > width - MARGIN {
            (x, line) = (MARGIN, line + 1.0);
        }
        placed.push((bright, x, line, BRIGHT));
        placed.push((dim, x + (bright.len() + 1) as f32 * letter, line, DIM));
        x += length + GAP;
    }
    let height = (line + 1.0) * LINE_HEIGHT;
    let top = top_for(height);
    draw_rectangle(0.0, top, width, height, BACKDROP);
    for (text, x, line, colour) in placed {
        draw_text(text, x, top + line * LINE_HEIGHT + 15.0, FONT_SIZE.into(), colour);
    }
}
