//! The window. The controller turns input into actions, actions change the model, and the view
//! draws the model. The simulation runs beside them, in the engine.

mod action;
mod benchmark;
mod controller;
mod engine;
mod keys;
mod model;
mod typing;
mod view;
mod window;

use std::path::Path;
use std::time::{Duration, Instant};

use macroquad::prelude::{get_frame_time, next_frame, prevent_quit};
use throng::{Scene, Vec2};

use crate::failure::Failure;
pub use benchmark::benchmark;
use controller::Controller;
use model::{Model, Notice};
use typing::Typing;
use view::{View, capture};

/// Where the display does not hold frames back, this leaves the processor to the simulation.
const SHORTEST_FRAME: Duration = Duration::from_millis(15);

/// `transcript` is a file in which to keep all text that the window shows.
pub fn show(scene: Scene, name: &Path, transcript: Option<&Path>) -> Result<(), Failure> {
    let model = Model::new(name, scene).map_err(Failure::BadInput)?;
    let transcript = transcript.map(capture::Transcript::create).transpose()?;
    window::open(true, async move {
        prevent_quit();
        let mut workbench = Workbench::new(model);
        while !workbench.model.has_quit() {
            let start = Instant::now();
            workbench.frame(transcript.as_ref());
            next_frame().await;
            std::thread::sleep(SHORTEST_FRAME.saturating_sub(start.elapsed()));
        }
        Ok(())
    })
}

struct Workbench {
    model: Model,
    typing: Typing,
    controller: Controller,
    view: View,
}

impl Workbench {
    fn new(model: Model) -> Self {
        Self { model, typing: Typing::new(), controller: Controller::default(), view: View::new() }
    }

    fn frame(&mut self, transcript: Option<&capture::Transcript>) {
        let Self { model, typing, controller, view } = self;
        egui_macroquad::ui(|context| {
            typing.mend(context);
            let (stage, mut actions) = view::lay_out(context, model);
            actions.extend(controller.actions(context, model, &view::panes(context, model, stage)));
            actions.into_iter().for_each(|action| model.apply(action));
            // An action may have changed the mode, and with it the panes.
            let panes = view::panes(context, model, stage);
            model.advance(get_frame_time(), Vec2::new(panes[0].width(), panes[0].height()));
            view.draw(context, model, &panes);
            if let Some(Err(failure)) = transcript.map(|file| file.update(context)) {
                model.notice = Some(Notice::error(failure));
            }
        });
        egui_macroquad::draw();
        if std::mem::take(&mut model.wants_screenshot) {
            let saved = capture::screenshot().map(|path| format!("Saved {}", path.display()));
            model.notice = Some(saved.map_or_else(Notice::error, Notice::news));
        }
    }
}
