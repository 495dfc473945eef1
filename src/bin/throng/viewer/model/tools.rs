//! What the left button does with each tool.

use throng::{Map, Rect, Vec2};

use super::Model;
use super::painting::Patch;
use crate::viewer::action::Tool;
use crate::viewer::engine::Command;

/// The left button, while it is held.
#[derive(Clone, Copy, Debug)]
pub struct Grip {
    /// The world position at which it was pressed.
    pub anchor: Vec2,
    /// Where the cursor is, in points.
    pub at: Vec2,
    pub is_on_minimap: bool,
}

impl Model {
    /// In cells. A lesson's board is painted cell by cell.
    pub fn brush_width(&self) -> i32 {
        if self.mode.is_lesson() { 1 } else { self.brush }
    }

    /// The radius of the brush that adds and removes units, in world units.
    pub fn brush_radius(&self) -> f32 {
        self.brush as f32 * self.map().cell_size() / 2.0
    }

    pub(super) fn press(&mut self, at: Vec2) {
        let viewport = self.viewport();
        let is_on_minimap = viewport.minimap().is_some_and(|(area, _)| area.contains(at));
        self.grip = Some(Grip { anchor: viewport.camera.to_world(at), at, is_on_minimap });
        self.drag(at);
    }

    pub(super) fn drag(&mut self, at: Vec2) {
        let Some(grip) = &mut self.grip else { return };
        let (from, is_on_minimap) = (std::mem::replace(&mut grip.at, at), grip.is_on_minimap);
        let viewport = *self.viewport();
        let (point, radius) = (viewport.camera.to_world(at), self.brush_radius());
        let cell = self.map().cell_at(viewport.on_map(at));
        match (self.tool, viewport.minimap().filter(|_| is_on_minimap)) {
            (_, Some((area, camera))) => self.steer().centre_on(camera.to_world(at - area.min)),
            (Tool::Target, _) if self.mode.is_lesson() => self.lessons.place(None, Some(cell)),
            (Tool::Start, _) => self.lessons.place(Some(cell), None),
            (Tool::Target, _) => self.command(Command::Send(viewport.on_map(at))),
            (Tool::Pan, _) => self.steer().pan(at - from),
            (Tool::Add, _) => self.command(Command::Add { centre: point, radius }),
            (Tool::Remove, _) => self.command(Command::Remove { centre: point, radius }),
            (Tool::Wall, _) => self.paint(point, Map::WALL),
            (Tool::Terrain, _) => self.paint(point, self.terrain_cost),
            (Tool::Erase, _) => self.paint(point, Map::OPEN),
            (Tool::Select | Tool::Follow, _) => {}
        }
    }

    pub(super) fn release(&mut self) {
        self.painting_mut().lift();
        let Some(Grip { anchor, at, is_on_minimap: false }) = self.grip.take() else { return };
        let point = self.viewport().camera.to_world(at);
        match self.tool {
            Tool::Select => {
                self.command(Command::Select(Some(Rect::new(
                    anchor.x, anchor.y, point.x, point.y,
                ))));
            }
            Tool::Follow => self.command(Command::Follow(Some(point))),
            _ => return,
        }
        // What one wants next is to give them an order.
        self.tool = Tool::Target;
    }

    pub(super) fn undo(&mut self) {
        let repairs = match self.mode.is_lesson() {
            true => self.lessons.painting.undo(&self.lessons.blank),
            false => self.document.painting.undo(self.document.scene.map()),
        };
        self.lay(repairs);
    }

    pub(super) fn redo(&mut self) {
        let stroke = self.painting_mut().redo();
        self.lay(stroke);
    }

    fn paint(&mut self, point: Vec2, cost: u8) {
        let (cell, bounds, width) =
            (self.map().cell_at(point), self.map().bounds(), self.brush_width());
        let patches = self.painting_mut().stroke_to(cell, width, cost, bounds);
        self.lay(patches);
    }

    fn lay(&mut self, patches: Vec<Patch>) {
        match self.mode.is_lesson() {
            _ if patches.is_empty() => {}
            true => self.lessons.fill(&patches),
            false => self.engine.command(Command::Fill(patches)),
        }
    }
}
