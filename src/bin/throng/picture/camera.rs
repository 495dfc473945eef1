//! Which part of the world the pixels show.

use throng::{Map, Vec2};

use super::Canvas;

/// A picture file is about this many pixels along its longer side, unless its map has more cells.
const PICTURE_SIDE: u32 = 1400;
const LARGEST_PICTURE_SIDE: u32 = 4096;
const MOST_PIXELS_PER_CELL: u32 = 48;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The world position at the top left pixel's corner.
    pub origin: Vec2,
    /// Pixels to a world unit.
    pub scale: f32,
}

impl Camera {
    /// A view of the whole map, with whole pixels to a cell where it can, and a canvas that fits it.
    pub fn for_picture(map: &Map) -> (Self, Canvas) {
        let longer = map.width().max(map.height());
        let whole = (PICTURE_SIDE / longer).clamp(1, MOST_PIXELS_PER_CELL) as f32;
        let per_cell = whole.min(LARGEST_PICTURE_SIDE as f32 / longer as f32);
        let pixels = |cells: u32| (cells as f32 * per_cell).ceil() as usize;
        let camera = Self { origin: Vec2::ZERO, scale: per_cell / map.cell_size() };
        (camera, Canvas::new(pixels(map.width()), pixels(map.height())))
    }

    #[inline]
    pub fn to_screen(self, world: Vec2) -> Vec2 {
        (world - self.origin) * self.scale
    }

    pub fn to_world(self, screen: Vec2) -> Vec2 {
        self.origin + screen / self.scale
    }
}
