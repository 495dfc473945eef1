//! Draws each tile and object as what it stands for.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{DAffine2, DVec2, I64Vec2};
use tiled::{LayerTile, Object, Tile};

use super::canvas::{Canvas, Paint};
use super::meaning;
use super::outline::{self, Flips, Outline};
use super::raster::{Effort, SLACK, Span, cover, reached};
use super::sheets::Sheet;
use crate::formats::{LoadError, Role, quoted};
use crate::map::Map;

/// What a tile says of itself.
#[derive(Default)]
struct Stamp {
    cost: Option<u8>,
    /// Under its collision shapes, from its first cell.
    walls: Vec<Span>,
}

pub(super) struct Painter<'a> {
    pub canvas: Canvas,
    legend: &'a [(String, u8)],
    /// By tileset, tile and flips.
    stamps: HashMap<(usize, u32, Flips), Rc<Stamp>>,
}

impl<'a> Painter<'a> {
    pub fn new(canvas: Canvas, legend: &'a [(String, u8)]) -> Self {
        Self { canvas, legend, stamps: HashMap::new() }
    }

    /// Paints everything on a layer alike.
    pub fn paint_all(&mut self, sheet: &Sheet, paint: Paint) -> Result<(), LoadError> {
        let scale = self.canvas.scale;
        scale.each_tile(sheet, |corner, _| self.canvas.paint_tile(corner, paint))?;
        sheet.objects().try_for_each(|object| self.paint_footprint(sheet, &object, paint))
    }

    pub fn paint_costs(&mut self, sheet: &Sheet) -> Result<(), LoadError> {
        if let Some(cost) = sheet.cost.filter(|_| sheet.is_forced) {
            return self.paint_all(sheet, Paint::Cost(cost));
        }
        let mut last: Option<(_, Rc<Stamp>)> = None;
        self.canvas.scale.each_tile(sheet, |corner, tile| {
            let stamp = match &last {
                Some((known, stamp)) if *known == *tile => stamp,
                _ => &last.insert((*tile, self.stamp(tile)?)).1,
            };
            if let Some(cost) = combined(stamp.cost, sheet.cost, !stamp.walls.is_empty()) {
                self.canvas.paint_tile(corner, Paint::Cost(cost))?;
            }
            let wall = Paint::Cost(Map::WALL);
            stamp.walls.iter().try_for_each(|span| self.canvas.paint_span(corner, span, wall))
        })?;
        sheet.objects().try_for_each(|object| self.paint_object(sheet, &object))
    }

    fn stamp(&mut self, used: LayerTile) -> Result<Rc<Stamp>, LoadError> {
        let Some(tile) = used.get_tile() else { return Ok(Rc::default()) };
        let flips = Flips { diagonal: used.flip_d, horizontal: used.flip_h, vertical: used.flip_v };
        let key = (used.tileset_index(), used.id(), flips);
        if let Some(known) = self.stamps.get(&key) {
            return Ok(Rc::clone(known));
        }
        let mut stamp = Stamp { cost: self.cost_of(&tile, used.id())?, walls: Vec::new() };
        let Canvas { scale, effort, .. } = &mut self.canvas;
        let frame = DAffine2::from_scale(DVec2::splat(scale.cells_per_pixel()))
            * outline::frame_in_layer(&tile, flips, scale.pixels_per_tile);
        // Shapes drawn by hand overshoot their tile, and must not block its neighbours.
        let [min, max] = Outline::unit_square().mapped(frame).bounds();
        let (columns, rows) = (reached(min.x, max.x), reached(min.y, max.y));
        let within = [I64Vec2::new(columns.start, rows.start), I64Vec2::new(columns.end, rows.end)];
        for shape in collisions(&tile, flips, self.legend) {
            let mut shape = shape.mapped(frame);
            if !shape.is_closed {
                shape.points.iter_mut().for_each(|it| *it = it.min(max - 2.0 * SLACK).max(min));
            }
            cover(&shape, within, effort, &mut stamp.walls)?;
        }
        Ok(Rc::clone(self.stamps.entry(key).or_insert(Rc::new(stamp))))
    }

    fn cost_of(&self, tile: &Tile, id: u32) -> Result<Option<u8>, LoadError> {
        if let Some(listed) = meaning::listed(self.legend, &tile.user_type) {
            return Ok(Some(listed));
        }
        meaning::cost(&tile.user_type, &tile.properties).map_err(|cause| {
            LoadError::new(format!("tile {id} of {}: {cause}", quoted(&tile.tileset().name)))
        })
    }

    fn paint_object(&mut self, sheet: &Sheet, object: &Object) -> Result<(), LoadError> {
        let (mut cost, mut has_shapes) = (own_cost(object, self.legend)?, false);
        if let Some(shown) = object.get_tile().filter(|_| cost.is_none_or(|cost| cost == Map::WALL))
            && let Some((tile, frame)) = shown.get_tile().zip(outline::frame_of_object(object))
        {
            cost = cost.or(self.cost_of(&tile, shown.id())?);
            let flips = Flips { diagonal: false, horizontal: shown.flip_h, vertical: shown.flip_v };
            let frame = self.canvas.scale.to_cells(sheet) * frame;
            let drawn = tile.collision.as_ref().map_or(0, |shapes| shapes.object_data().len());
            self.canvas.effort.spend(Effort::PER_SPAN * drawn as u64)?;
            for shape in collisions(&tile, flips, self.legend) {
                has_shapes = true;
                self.canvas.paint_outline(&shape.mapped(frame), Paint::Cost(Map::WALL))?;
            }
        }
        let cost = combined(cost, sheet.cost, has_shapes);
        cost.map_or(Ok(()), |cost| self.paint_footprint(sheet, object, Paint::Cost(cost)))
    }

    fn paint_footprint(
        &mut self,
        sheet: &Sheet,
        object: &Object,
        paint: Paint,
    ) -> Result<(), LoadError> {
        // An exit that was drawn among the walls is no wall.
        if Role::named(&object.user_type).or(Role::named(&object.name)).is_some() {
            return Ok(());
        }
        let footprint = outline::footprint(object).mapped(self.canvas.scale.to_cells(sheet));
        self.canvas.paint_outline(&footprint, paint)
    }
}

/// A class in the legend overrides a tile's shapes.
fn collisions(tile: &Tile, flips: Flips, legend: &[(String, u8)]) -> impl Iterator<Item = Outline> {
    let is_listed = meaning::listed(legend, &tile.user_type).is_some();
    outline::collisions(tile, flips).take_while(move |_| !is_listed)
}

pub(super) fn own_cost(object: &Object, legend: &[(String, u8)]) -> Result<Option<u8>, LoadError> {
    match meaning::listed(legend, &object.user_type) {
        Some(listed) => Ok(Some(listed)),
        None => meaning::cost(&object.user_type, &object.properties)
            .map_err(|cause| super::objects::blame(object, cause)),
    }
}

/// The cost of the whole of a tile or object. Where it has collision shapes, only they are walls.
fn combined(own: Option<u8>, layer: Option<u8>, has_shapes: bool) -> Option<u8> {
    let mut costs = [own, layer].into_iter().flatten();
    match has_shapes {
        true => costs.find(|&cost| cost != Map::WALL),
        false => costs.min_by_key(|&cost| cost != Map::WALL),
    }
}
