//! Paints the ground and the units into one texture, which on software OpenGL is far faster than a
//! shape for each unit.

use std::sync::{Arc, Weak};

use egui_macroquad::egui::Rect;
use macroquad::prelude::{DrawTextureParams, FilterMode, Texture2D, WHITE, draw_texture_ex, vec2};
use throng::{Cell, Map, Vec2};

use super::theme;
use crate::picture::canvas::{average, opaque};
use crate::picture::heat::Heat;
use crate::picture::layers::{draw_arrows, draw_distances, draw_ground};
use crate::picture::palette::{self, Colour, mix, ramp};
use crate::picture::{Camera, Canvas, draw_map};
use crate::viewer::action::{Mode, Overlay};
use crate::viewer::engine::Snapshot;
use crate::viewer::model::Model;

/// The field is dimmed to this, so that the units stay in front.
const FIELD_STRENGTH: f32 = 0.42;
/// In cells: the clearance that gets the last colour.
pub const WIDEST_CLEARANCE: f32 = 16.0;
const UNITS_ON_THE_MINIMAP: usize = 4000;

pub fn distance_colour(share: f32) -> Colour {
    mix(palette::GROUND, palette::heat(share), FIELD_STRENGTH)
}

pub fn cost_colour(cost: u8) -> Colour {
    if cost == Map::WALL {
        palette::WALL
    } else {
        ramp(&theme::COST, (f32::from(cost).log2() / 8.0).sqrt())
    }
}

/// Stands for one shared value. While it is held, no other can take that value's address.
#[derive(Clone)]
struct Identity(Weak<dyn Send + Sync>);

impl Identity {
    fn of<T: Send + Sync + 'static>(value: &Arc<T>) -> Self {
        Self(Arc::downgrade(value) as _)
    }
}

impl PartialEq for Identity {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

/// All that the background depends on.
#[derive(PartialEq)]
struct Look {
    camera: Camera,
    overlay: Overlay,
    arrows: bool,
    sectors: bool,
    sources: [Option<Identity>; 3],
}

#[derive(Default)]
pub struct Stage {
    background: Canvas,
    look: Option<Look>,
    minimap: Option<(Identity, Canvas)>,
    canvas: Canvas,
    texture: Option<Texture2D>,
}

impl Stage {
    /// `crowd` is what to draw, and by how many seconds to lag it.
    pub fn draw(
        &mut self,
        model: &Model,
        crowd: Option<(&Snapshot, f32)>,
        pane: Rect,
        dpi_scale: f32,
    ) {
        let size = (Vec2::new(pane.width(), pane.height()) * dpi_scale).round().max(Vec2::ONE);
        if self.canvas.size() != size {
            let canvas = Canvas::new(size.x as usize, size.y as usize);
            *self = Self { background: canvas.clone(), canvas, ..Self::default() };
        }
        let camera = model.viewport().camera;
        let camera = Camera { scale: camera.scale * dpi_scale, ..camera };
        match crowd {
            Some((snapshot, lag)) => {
                self.update_background(model, snapshot, camera);
                self.canvas.pixels.copy_from_slice(&self.background.pixels);
                snapshot.swarm.draw(&mut self.canvas, camera, lag);
                self.draw_minimap(model, snapshot, dpi_scale);
            }
            None => draw_map(&mut self.canvas, camera, model.map()),
        }

        let (width, height) = (self.canvas.width as u16, self.canvas.height as u16);
        let bytes = self.canvas.pixels.as_flattened();
        let texture = self.texture.get_or_insert_with(|| {
            let texture = Texture2D::from_rgba8(width, height, bytes);
            texture.set_filter(FilterMode::Nearest);
            texture
        });
        texture.update_from_bytes(width.into(), height.into(), bytes);
        let dest_size = Some(vec2(size.x, size.y) / dpi_scale);
        let parameters = DrawTextureParams { dest_size, ..Default::default() };
        draw_texture_ex(texture, pane.min.x, pane.min.y, WHITE, parameters);
    }

    fn update_background(&mut self, model: &Model, snapshot: &Snapshot, camera: Camera) {
        let is_play = model.mode == Mode::Play;
        let overlay = if is_play { model.overlay } else { Overlay::Plain };
        let (arrows, sectors) = (is_play && model.shows_arrows, is_play && model.shows_sectors);
        let sources = [
            Some(Identity::of(&snapshot.map)),
            (overlay == Overlay::Distance || arrows || sectors)
                .then(|| Identity::of(&snapshot.insight)),
            snapshot.density.as_ref().filter(|_| overlay == Overlay::Density).map(Identity::of),
        ];
        let look = Look { camera, overlay, arrows, sectors, sources };
        if self.look.as_ref() != Some(&look) {
            paint_background(&mut self.background, &look, snapshot);
            self.look = Some(look);
        }
    }

    fn draw_minimap(&mut self, model: &Model, snapshot: &Snapshot, dpi_scale: f32) {
        let Some((area, camera)) = model.viewport().minimap() else { return };
        let (camera, map) =
            (Camera { scale: camera.scale * dpi_scale, ..camera }, Identity::of(&snapshot.map));
        self.minimap.take_if(|(known, _)| *known != map);
        let (_, ground) = self.minimap.get_or_insert_with(|| {
            let size = ((area.max - area.min) * dpi_scale).max(Vec2::ONE).as_usizevec2();
            let mut ground = Canvas::new(size.x, size.y);
            draw_map(&mut ground, camera, &snapshot.map);
            (map, ground)
        });
        let (mut minimap, corner) = (ground.clone(), (area.min * dpi_scale).as_usizevec2());
        snapshot.swarm.draw_sample(&mut minimap, camera, UNITS_ON_THE_MINIMAP);
        let rows = self.canvas.pixels.chunks_mut(self.canvas.width).skip(corner.y);
        for (row, part) in rows.zip(minimap.pixels.chunks(minimap.width)) {
            row.iter_mut().skip(corner.x).zip(part).for_each(|(pixel, &new)| *pixel = new);
        }
    }
}

fn paint_background(canvas: &mut Canvas, look: &Look, snapshot: &Snapshot) {
    let (camera, map, insight) = (look.camera, &*snapshot.map, &snapshot.insight);
    draw_ground(
        canvas,
        camera,
        map,
        if look.overlay == Overlay::Cost { cost_colour } else { palette::terrain },
    );
    let mut heat = |stops: &[Colour], top: f32, value_of: &(dyn Fn(Cell) -> Option<f32> + Sync)| {
        let colour_of = &|share| ramp(stops, share);
        Heat { range: [0.0, top], colour_of, contours: None }.draw(canvas, camera, map, value_of);
    };
    match (look.overlay, &snapshot.density, &insight.field) {
        (Overlay::Density, Some(density), _) => {
            heat(&theme::DENSITY, snapshot.top_density, &|cell| {
                map.bounds().contains(cell).then(|| density.at(map.centre_of(cell)))
            })
        }
        (Overlay::Clearance, ..) if snapshot.has_clearance => {
            heat(&theme::CLEARANCE, WIDEST_CLEARANCE * map.cell_size(), &|cell| {
                map.bounds().contains(cell).then(|| map.clearance(cell))
            });
        }
        (Overlay::Distance, _, Some(field)) => {
            draw_distances(canvas, camera, map, field, insight.costs, FIELD_STRENGTH);
        }
        _ => {}
    }
    if look.sectors {
        let [red, green, blue, _] = theme::BUILT_TILE.to_array();
        for tile in insight.built_tiles.iter().filter_map(|tile| tile.intersection(map.bounds())) {
            let [min, max] = [tile.min, tile.max.offset(1, 1)]
                .map(|corner| camera.to_screen(map.centre_of(corner) - map.cell_size() / 2.0));
            tint(canvas, min, max, [red, green, blue]);
        }
    }
    if let Some(field) = insight.field.as_ref().filter(|_| look.arrows) {
        draw_arrows(canvas, camera, map, field, 0.6);
    }
}

/// Takes the pixels between two corners a quarter of the way to a colour.
fn tint(canvas: &mut Canvas, min: Vec2, max: Vec2, colour: Colour) {
    let [min, max] =
        [min, max].map(|at| at.round().clamp(Vec2::ZERO, canvas.size()).as_usizevec2());
    for row in canvas.pixels.chunks_mut(canvas.width).take(max.y).skip(min.y) {
        row[min.x..max.x]
            .iter_mut()
            .for_each(|pixel| *pixel = average(*pixel, average(*pixel, opaque(colour))));
    }
}
