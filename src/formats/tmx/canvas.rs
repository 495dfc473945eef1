//! The grid that a map's layers are drawn on.

use glam::{DAffine2, DVec2, I64Vec2};
use tiled::{ChunkData, LayerTile, TileLayer};

use super::outline::{Outline, frame};
use super::raster::{Effort, Span, cover};
use super::sheets::Sheet;
use crate::formats::LoadError;
use crate::map::Map;

/// How tiles and pixels relate to cells.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub cells_per_tile: i64,
    pub pixels_per_tile: f64,
    /// The cell that becomes the grid's first. Only an infinite map has another than Tiled's.
    pub origin: I64Vec2,
}

impl Scale {
    pub fn cells_per_pixel(self) -> f64 {
        self.cells_per_tile as f64 / self.pixels_per_tile
    }

    /// From the pixels of a layer to cells.
    pub fn to_cells(self, sheet: &Sheet) -> DAffine2 {
        let factor = self.cells_per_pixel();
        frame(sheet.offset * factor - self.origin.as_dvec2(), DVec2::splat(factor))
    }

    /// Calls `visit` with each tile of a layer and its first cell. A layer that was shifted by some
    /// pixels lies on the nearest cells.
    pub fn each_tile<'m>(
        self,
        sheet: &Sheet<'m>,
        mut visit: impl FnMut(I64Vec2, LayerTile<'m>) -> Result<(), LoadError>,
    ) -> Result<(), LoadError> {
        let shift = self.to_cells(sheet).translation.round().as_i64vec2();
        let mut block = |corner: I64Vec2, size: [u32; 2], tile_at: &dyn Fn(i32, i32) -> _| {
            for y in 0..size[1] as i32 {
                for x in 0..size[0] as i32 {
                    let place = corner + I64Vec2::new(x.into(), y.into());
                    let Some(tile) = tile_at(x, y) else { continue };
                    visit(place * self.cells_per_tile + shift, tile)?;
                }
            }
            Ok(())
        };
        match sheet.tiles() {
            None => Ok(()),
            Some(TileLayer::Finite(layer)) => {
                block(I64Vec2::ZERO, [layer.width(), layer.height()], &|x, y| layer.get_tile(x, y))
            }
            Some(TileLayer::Infinite(layer)) => {
                let mut chunks: Vec<_> = layer.chunks().collect();
                chunks.sort_unstable_by_key(|(place, _)| *place);
                let size = [ChunkData::WIDTH, ChunkData::HEIGHT];
                chunks.into_iter().try_for_each(|((x, y), chunk)| {
                    let corner =
                        I64Vec2::new(x.into(), y.into()) * I64Vec2::from(size.map(i64::from));
                    block(corner, size, &|x, y| chunk.get_tile(x, y))
                })
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Paint {
    /// Makes open ground.
    Floor,
    /// Replaces a lower layer's cost, but never a wall.
    Cost(u8),
}

pub(super) struct Canvas {
    pub scale: Scale,
    pub size: I64Vec2,
    pub costs: Vec<u8>,
    pub effort: Effort,
}

impl Canvas {
    pub fn new(scale: Scale, size: I64Vec2, cost: u8) -> Result<Self, LoadError> {
        let cells = Map::check_size(size.x as u64, size.y as u64).map_err(|error| {
            LoadError::new(match scale.cells_per_tile {
                1 => error.to_string(),
                cells => format!("{error}, as it would be with {cells} cells to a tile"),
            })
        })?;
        Ok(Self { scale, size, costs: vec![cost; cells], effort: Effort::new() })
    }

    pub fn paint_tile(&mut self, corner: I64Vec2, paint: Paint) -> Result<(), LoadError> {
        let side = self.scale.cells_per_tile;
        (0..side).try_for_each(|y| self.paint_span(corner, &Span { y, columns: 0..side }, paint))
    }

    /// `outline` is measured in cells.
    pub fn paint_outline(&mut self, outline: &Outline, paint: Paint) -> Result<(), LoadError> {
        let mut spans = Vec::new();
        cover(outline, [I64Vec2::ZERO, self.size], &mut self.effort, &mut spans)?;
        spans.iter().try_for_each(|span| self.paint_span(I64Vec2::ZERO, span, paint))
    }

    #[inline]
    pub fn paint_span(
        &mut self,
        from: I64Vec2,
        span: &Span,
        paint: Paint,
    ) -> Result<(), LoadError> {
        let y = from.y + span.y;
        let [start, end] =
            [span.columns.start, span.columns.end].map(|x| (from.x + x).clamp(0, self.size.x));
        self.effort.spend(Effort::PER_SPAN + (end - start) as u64)?;
        if (0..self.size.y).contains(&y) {
            let row = &mut self.costs[(y * self.size.x) as usize..];
            for cell in &mut row[start as usize..end as usize] {
                *cell = match paint {
                    Paint::Floor => Map::OPEN,
                    Paint::Cost(_) if *cell == Map::WALL => Map::WALL,
                    Paint::Cost(cost) => cost,
                };
            }
        }
        Ok(())
    }
}
