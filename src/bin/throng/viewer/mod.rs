//! The window. Input becomes actions, actions change the model, and the view draws the model.

mod input;
mod model;
mod panel;
mod view;

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};

use macroquad::prelude::{Conf, get_frame_time, next_frame, screen_height, screen_width};
use throng::{Scene, Vec2};

use crate::failure::Failure;
use input::Input;
use model::Model;
use view::View;

static HAS_OPENED: AtomicBool = AtomicBool::new(false);

pub fn show(scene: Scene, name: &str) -> Result<(), Failure> {
    let model = Model::new(scene)?;
    let window = Conf {
        window_title: format!("throng: {name}"),
        window_width: 1280,
        window_height: 720,
        ..Conf::default()
    };
    // macroquad reports a missing display or driver only by a panic, so that one is not printed.
    let print_panic = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if HAS_OPENED.load(Ordering::Relaxed) {
            print_panic(panic);
        }
    }));
    match panic::catch_unwind(AssertUnwindSafe(|| {
        macroquad::Window::from_config(window, frames(model))
    })) {
        Ok(()) => Ok(()),
        Err(panic) if HAS_OPENED.load(Ordering::Relaxed) => panic::resume_unwind(panic),
        Err(_) => {
            Err(Failure::System("cannot open a window: there is no display with OpenGL".into()))
        }
    }
}

async fn frames(mut model: Model) {
    HAS_OPENED.store(true, Ordering::Relaxed);
    let (mut input, mut view) = (Input::default(), View::default());
    while !model.has_quit {
        model.resize(Vec2::new(screen_width(), screen_height()));
        input.actions().into_iter().for_each(|action| model.apply(action));
        model.advance(get_frame_time());
        view.draw(&model);
        panel::draw(&model);
        next_frame().await;
    }
}
