//! Draws the world into one texture, which on software OpenGL is far faster than a shape per unit.

use macroquad::prelude::{FilterMode, Texture2D, WHITE, draw_texture};
use throng::{UnitState, Vec2};

use super::model::Model;
use crate::picture::palette::{self, mix};
use crate::picture::{self, Camera, Canvas};

/// No unit is drawn with a smaller radius, in pixels, and from this one on it shows its heading.
const SMALLEST_RADIUS: f32 = 0.9;
const RADIUS_WITH_HEADING: f32 = 4.0;
/// The field is dimmed to this, so that the units stay in front.
const FIELD_STRENGTH: f32 = 0.45;
/// Jams change a field, so it is drawn again after this many ticks.
const FIELD_REDRAWN_EVERY: u64 = 40;

/// What the background depends on. An event may open or close a door.
type BackgroundKey = (Camera, Vec2, usize, Option<(u64, Option<Vec2>, u64)>);

#[derive(Default)]
pub struct View {
    background: Canvas,
    background_key: Option<BackgroundKey>,
    frame: Canvas,
    texture: Option<Texture2D>,
}

impl View {
    pub fn draw(&mut self, model: &Model) {
        self.update_background(model);
        self.frame.pixels.copy_from_slice(&self.background.pixels);
        draw_units(&mut self.frame, model);
        if let Some(target) = model.target {
            self.frame.marker(model.camera.to_screen(target), palette::GOAL);
        }

        let Canvas { width, height, pixels } = &self.frame;
        let texture = self.texture.get_or_insert_with(|| {
            let texture =
                Texture2D::from_rgba8(*width as u16, *height as u16, pixels.as_flattened());
            texture.set_filter(FilterMode::Nearest);
            texture
        });
        texture.update_from_bytes(*width as u32, *height as u32, pixels.as_flattened());
        draw_texture(texture, 0.0, 0.0, WHITE);
    }

    fn update_background(&mut self, model: &Model) {
        let field = model.shown_field();
        let age = model.simulation().ticks() / FIELD_REDRAWN_EVERY;
        let shown = field.and(model.field_of_crowd).map(|crowd| (crowd, model.target, age));
        let key = (model.camera, model.screen.floor(), model.study.events_fired(), shown);
        if self.background_key.replace(key) == Some(key) {
            return;
        }
        if self.background.size() != key.1 {
            self.background = Canvas::new(key.1.x as usize, key.1.y as usize);
            (self.frame, self.texture) = (self.background.clone(), None);
        }
        let (canvas, map) = (&mut self.background, model.simulation().map());
        match field {
            Some(field) => picture::draw_field(canvas, model.camera, map, field, FIELD_STRENGTH),
            None => picture::draw_map(canvas, model.camera, map),
        }
    }
}

fn draw_units(canvas: &mut Canvas, model: &Model) {
    let (camera, lag) = (model.camera, model.lag());
    for unit in model.simulation().units() {
        let centre = camera.to_screen(unit.position - unit.velocity * lag);
        let radius = (unit.radius * camera.scale).max(SMALLEST_RADIUS);
        let colour = palette::crowd(unit.user_data);
        let is_walking = unit.state == UnitState::Walking;
        canvas.disc(
            centre,
            radius,
            if is_walking { colour } else { mix(colour, palette::GROUND, 0.4) },
        );
        if is_walking && radius >= RADIUS_WITH_HEADING {
            let nose = (unit.velocity / unit.speed * 3.0).clamp_length_max(1.0) * radius * 0.5;
            canvas.disc(centre + nose, radius * 0.3, mix(colour, palette::VOID, 0.75));
        }
    }
}
