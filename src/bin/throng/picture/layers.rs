//! The ground, and a field laid over it.

use throng::{Cell, CellRect, FlowField, Map, Vec2};

use super::canvas::{average, opaque};
use super::heat::Heat;
use super::palette::{self, Colour, mix};
use super::plot::round_number;
use super::{Camera, Canvas};

/// About this many contours span the costs in view.
const CONTOURS: f32 = 24.0;
/// Arrows are at least this many pixels apart.
const ARROW_SPACING: f32 = 26.0;

pub fn draw_map(canvas: &mut Canvas, camera: Camera, map: &Map) {
    draw_ground(canvas, camera, map, palette::terrain);
}

/// Two samples to a pixel keep thin walls in view when cells are smaller than pixels.
pub fn draw_ground(canvas: &mut Canvas, camera: Camera, map: &Map, colour_of: fn(u8) -> Colour) {
    let colours: [_; 256] = std::array::from_fn(|cost| opaque(colour_of(cost as u8)));
    let cells_at = |pixel: usize| {
        [0.25, 0.75].map(|part| map.cell_at(camera.to_world(Vec2::splat(pixel as f32 + part))))
    };
    let (width, columns) = (canvas.width, (0..canvas.width).map(cells_at));
    let columns: Vec<_> = columns.map(|cells| cells.map(|cell| cell.x as usize)).collect();
    let colour = |costs: &[u8], x: usize| {
        costs.get(x).map_or(opaque(palette::VOID), |&cost| colours[usize::from(cost)])
    };
    let mut rows_above = None;
    for y in 0..canvas.height {
        let rows = cells_at(y).map(|cell| cell.y);
        if rows_above.replace(rows) == Some(rows) {
            canvas.pixels.copy_within((y - 1) * width..y * width, y * width);
            continue;
        }
        let [upper, lower] = rows.map(|row| costs_in_row(map, row));
        for (pixel, &[left, right]) in canvas.pixels[y * width..].iter_mut().zip(&columns) {
            *pixel = average(colour(upper, left), colour(lower, right));
        }
    }
}

/// Empty for a row that is off the map.
pub(super) fn costs_in_row(map: &Map, row: i32) -> &[u8] {
    map.costs().chunks(map.width() as usize).nth(row as usize).unwrap_or_default()
}

/// Draws the map with the field's costs as heat, its contours, and its arrows, at this `strength`.
pub fn draw_field(
    canvas: &mut Canvas,
    camera: Camera,
    map: &Map,
    field: &FlowField,
    strength: f32,
) {
    draw_map(canvas, camera, map);
    draw_distances(canvas, camera, map, field, [0.0, highest_cost(field)], strength);
    draw_arrows(canvas, camera, map, field, 0.8 * strength.sqrt());
}

/// Draws a field's costs as heat over this `range`, with contours.
pub fn draw_distances(
    canvas: &mut Canvas,
    camera: Camera,
    map: &Map,
    field: &FlowField,
    range: [f32; 2],
    strength: f32,
) {
    let in_view = canvas.size().max_element() / camera.scale / map.cell_size();
    let interval = ((range[1] - range[0]).min(in_view) / CONTOURS).max(1.0);
    let heat = Heat {
        range,
        colour_of: &|share| mix(palette::GROUND, palette::heat(share), strength),
        contours: Some(round_number(interval.into()) as f32),
    };
    heat.draw(canvas, camera, map, |cell| field.cost(cell));
}

/// From a grid of samples, so that a huge map takes no longer than a small one.
pub fn sample_costs(field: &FlowField) -> impl Iterator<Item = f32> {
    let tiles: Vec<_> = field.built_tiles().collect();
    let (tile_step, cell_step) = (tiles.len().div_ceil(2000) | 1, (tiles.len() / 50).min(30) | 1);
    let cells = tiles.into_iter().step_by(tile_step).flat_map(CellRect::cells);
    cells.step_by(cell_step).filter_map(|cell| field.cost(cell))
}

fn highest_cost(field: &FlowField) -> f32 {
    sample_costs(field).fold(1.0, f32::max)
}

pub fn draw_arrows(
    canvas: &mut Canvas,
    camera: Camera,
    map: &Map,
    field: &FlowField,
    opacity: f32,
) {
    let cell_pixels = camera.scale * map.cell_size();
    let stride = (ARROW_SPACING / cell_pixels).ceil() as i32;
    let length = (0.5 * stride as f32 * cell_pixels).min(24.0);
    let [first, last] =
        [Vec2::ZERO, canvas.size()].map(|corner| map.cell_at(camera.to_world(corner)));
    let [first, last] = [first, last].map(|cell| Cell::new(cell.x / stride, cell.y / stride));
    for place in CellRect::new(first, last).cells() {
        let cell = Cell::new(place.x * stride + stride / 2, place.y * stride + stride / 2);
        let way = field.cost(cell).map_or(Vec2::ZERO, |_| field.direction(cell) * length);
        if way != Vec2::ZERO {
            let tip = camera.to_screen(map.centre_of(cell)) + way / 2.0;
            for tail in [way, 0.35 * way + 0.22 * way.perp(), 0.35 * way - 0.22 * way.perp()] {
                canvas.line(tip - tail, tip, 1.1, palette::ARROW, opacity);
            }
        }
    }
}
