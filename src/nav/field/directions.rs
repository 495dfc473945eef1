//! The way to go from any place in a field, read from signposts that are made on demand.

use std::sync::Arc;

use fearless_simd::{dispatch, i32x8, prelude::*};
use glam::Vec2;
use rayon::prelude::*;

use super::{FlowField, Places, Probes, Signposts};
use crate::map::Cell;
use crate::nav::lanes::Vec2x8;

impl FlowField {
    /// The way to go from the centre of `cell`, 1 long. Zero at a goal, and where there is no route.
    pub fn direction(&self, cell: Cell) -> Vec2 {
        self.direction_in_cells(cell.centre())
    }

    /// The way to go from a world position, blended between the cells round it.
    pub fn direction_at(&self, position: Vec2) -> Vec2 {
        self.direction_in_cells(position / self.cell_size)
    }

    fn direction_in_cells(&self, point: Vec2) -> Vec2 {
        if !point.is_finite() {
            return Vec2::ZERO;
        }
        let half = Cell::containing(point * 2.0);
        let from_centre = point - point.floor() - 0.5;
        dispatch!(self.options.simd.0, simd => {
            let mut probes = Probes::EMPTY;
            let places = Places::new(i32x8::splat(simd, half.x), i32x8::splat(simd, half.y));
            probes.read(0, self.signposts_in(Cell::new(places.tiles[0][0], places.tiles[1][0])), &places);
            probes.blend(simd, Vec2x8::splat(simd, from_centre)).lane(0)
        })
    }

    /// The points that a walker passes from `start` on, a quarter of a cell apart. All are in cells.
    pub(crate) fn track(&self, start: Vec2) -> impl Iterator<Item = Vec2> {
        const STEP: f32 = 0.25;
        let cost = self.cost(Cell::containing(start)).unwrap_or(0.0);
        let next = |&point: &Vec2| {
            Some(point + self.direction_in_cells(point) * STEP).filter(|&next| next != point)
        };
        // A field that is under repair may lead in a circle.
        std::iter::successors(Some(start), next).take((2.0 * (cost + 2.0) / STEP) as usize)
    }

    /// The signposts of the tile in a column and row.
    #[inline]
    pub(crate) fn signposts_in(&self, tile: Cell) -> &Signposts {
        let posts = |tile: usize| self.signposts[tile].get().or_else(|| self.erect_signposts(tile));
        self.tiling.index(tile).and_then(posts).map_or(&Signposts::BLANK, |posts| posts)
    }

    /// Makes the signposts that `old` has in one of so many equal parts of the map, before they are asked for.
    pub(crate) fn prepare_like(&self, old: &Self, part: usize, parts: usize) {
        let count = old.signposts.len();
        (count * part / parts..count * (part + 1) / parts)
            .into_par_iter()
            .with_min_len(8)
            .filter(|&tile| old.signposts[tile].get().is_some())
            .for_each(|tile| _ = self.signposts_in(old.tiling.place(tile)));
    }

    /// Frees the directions of the tiles, by column and row, that are not `in_use`.
    pub(crate) fn drop_signposts(&mut self, in_use: impl Fn(Cell) -> bool) {
        for (tile, signposts) in self.signposts.iter_mut().enumerate() {
            if signposts.get().is_some() && !in_use(self.tiling.place(tile)) {
                signposts.take();
            }
        }
    }

    #[cold]
    fn erect_signposts(&self, tile: usize) -> Option<&Arc<Signposts>> {
        let (wave, sight) = (self.reported_wave()?, self.plain_sight.as_ref());
        Some(self.signposts[tile].get_or_init(|| {
            dispatch!(self.options.simd.0, simd => {
                Signposts::erect(simd, wave, (&self.options, self.scale), sight, tile)
            })
        }))
    }
}
