//! A camera that keeps a map in view.

use throng::{Map, Rect, Vec2};

use crate::picture::Camera;

/// The closest view shows a cell, or a metre if that is smaller, this many points wide.
const CLOSEST_ZOOM: f32 = 300.0;
/// In points: the space round a fitted map, and the minimap's longer side.
const MARGIN: f32 = 10.0;
const MINIMAP_SIDE: f32 = 170.0;

#[derive(Clone, Copy, Debug)]
pub struct Viewport {
    pub camera: Camera,
    /// In points.
    pub size: Vec2,
    world: Vec2,
    cell_size: f32,
    /// Until the user moves the camera, it follows the window's size.
    is_fitted: bool,
}

impl Viewport {
    pub fn of(map: &Map) -> Self {
        let camera = Camera { origin: Vec2::ZERO, scale: 1.0 };
        let (world, cell_size) = (map.world_size(), map.cell_size());
        Self { camera, size: Vec2::ONE, world, cell_size, is_fitted: true }
    }

    pub fn resize(&mut self, size: Vec2) {
        let (centre, old) = (self.centre(), std::mem::replace(&mut self.size, size.max(Vec2::ONE)));
        if self.is_fitted {
            self.fit();
        } else if old != self.size {
            self.centre_on(centre);
        }
    }

    pub fn fit(&mut self) {
        self.look(self.world / 2.0, self.fitting_scale());
        self.is_fitted = true;
    }

    pub fn pan(&mut self, points: Vec2) {
        self.centre_on(self.centre() - points / self.camera.scale);
    }

    pub fn zoom(&mut self, factor: f32, about: Vec2) {
        let closest = CLOSEST_ZOOM / self.cell_size.min(1.0);
        let scale = (self.camera.scale * factor).min(closest).max(self.fitting_scale() / 2.0);
        self.look(self.camera.to_world(about) + (self.size / 2.0 - about) / scale, scale);
    }

    pub fn centre_on(&mut self, centre: Vec2) {
        self.look(centre, self.camera.scale);
    }

    /// The map's nearest position to a point of the pane.
    pub fn on_map(&self, point: Vec2) -> Vec2 {
        self.camera.to_world(point).clamp(Vec2::ZERO, self.world - 0.01 * self.cell_size)
    }

    /// Where in the pane the minimap is, and its camera, if most of the map is out of view.
    pub fn minimap(&self) -> Option<(Rect, Camera)> {
        let scale = MINIMAP_SIDE.min(self.size.min_element() / 3.5) / self.world.max_element();
        let max = (self.size - MARGIN).floor();
        let area = Rect { min: max - (self.world * scale).ceil(), max };
        (self.camera.scale > 1.9 * self.fitting_scale() && area.min.min_element() > 0.0)
            .then_some((area, Camera { origin: Vec2::ZERO, scale }))
    }

    fn centre(&self) -> Vec2 {
        self.camera.to_world(self.size / 2.0)
    }

    fn fitting_scale(&self) -> f32 {
        ((self.size - 2.0 * MARGIN).max(Vec2::ONE) / self.world).min_element()
    }

    /// The middle of the pane never leaves the map.
    fn look(&mut self, centre: Vec2, scale: f32) {
        let origin = centre.clamp(Vec2::ZERO, self.world) - self.size / scale / 2.0;
        (self.camera, self.is_fitted) = (Camera { origin, scale }, false);
    }
}
