//! The ground, and a field laid over it.

use throng::{Cell, CellRect, FlowField, Map, Vec2};

use super::palette::{self, Colour, mix};
use super::plot::round_number;
use super::{Camera, Canvas};

/// About this many contours span the costs in view.
const CONTOURS: f32 = 24.0;
/// Arrows are at least this many pixels apart.
const ARROW_SPACING: f32 = 22.0;

pub fn draw_map(canvas: &mut Canvas, camera: Camera, map: &Map) {
    let ground = Ground::new(camera, map);
    canvas.shade(|pixel| ground.colour_at(pixel));
}

/// Draws the map with the field's costs as heat, its contours, and its arrows, at this `strength`.
pub fn draw_field(
    canvas: &mut Canvas,
    camera: Camera,
    map: &Map,
    field: &FlowField,
    strength: f32,
) {
    let ground = Ground::new(camera, map);
    let highest = highest_cost(map, field);
    let in_view = canvas.size().max_element() / camera.scale / map.cell_size();
    let interval = round_number((highest.min(in_view) / CONTOURS).max(1.0).into()) as f32;
    let cost_at = |pixel: Vec2| smooth_cost(field, camera.to_world(pixel) / map.cell_size());
    canvas.shade(|pixel| {
        let Some(cost) = cost_at(pixel) else { return ground.colour_at(pixel) };
        let band = |cost: f32| (cost / interval) as u32;
        let crosses =
            |step: Vec2| cost_at(pixel + step).is_some_and(|next| band(next) != band(cost));
        let shade = if crosses(Vec2::X) || crosses(Vec2::Y) { 0.6 } else { 1.0 };
        mix(palette::GROUND, palette::heat(cost / highest), strength * shade)
    });
    draw_arrows(canvas, camera, map, field, 0.8 * strength.sqrt());
}

struct Ground<'a> {
    camera: Camera,
    map: &'a Map,
    colours: [Colour; 256],
}

impl<'a> Ground<'a> {
    fn new(camera: Camera, map: &'a Map) -> Self {
        Self { camera, map, colours: std::array::from_fn(|cost| palette::terrain(cost as u8)) }
    }

    /// Two samples to a pixel keep thin walls in view when cells are smaller than pixels.
    fn colour_at(&self, pixel: Vec2) -> Colour {
        let [first, second] = [pixel - 0.25, pixel + 0.25].map(|sample| {
            let cell = self.map.cell_at(self.camera.to_world(sample));
            let is_on_map = self.map.bounds().contains(cell);
            if is_on_map { self.colours[usize::from(self.map.cost(cell))] } else { palette::VOID }
        });
        mix(first, second, 0.5)
    }
}

/// From a grid of samples, so that a huge map takes no longer than a small one.
fn highest_cost(map: &Map, field: &FlowField) -> f32 {
    let every = |cells: u32| (0..cells as i32).step_by(cells.div_ceil(300) as usize | 1);
    let samples =
        every(map.height()).flat_map(|y| every(map.width()).map(move |x| Cell::new(x, y)));
    samples.filter_map(|cell| field.cost(cell)).fold(1.0, f32::max)
}

/// The cost at a point measured in cells, leaning towards the neighbours on its side.
fn smooth_cost(field: &FlowField, point: Vec2) -> Option<f32> {
    let cell = Cell::new(point.x.floor() as i32, point.y.floor() as i32);
    let (cost, lean) = (field.cost(cell)?, point - point.floor() - 0.5);
    let change = |dx: i32, dy: i32| {
        let ahead = field.cost(cell.offset(dx, dy)).map(|next| next - cost);
        ahead.or_else(|| Some(cost - field.cost(cell.offset(-dx, -dy))?)).unwrap_or(0.0)
    };
    let side = lean.signum().as_ivec2();
    Some(cost + change(side.x, 0) * lean.x.abs() + change(0, side.y) * lean.y.abs())
}

fn draw_arrows(canvas: &mut Canvas, camera: Camera, map: &Map, field: &FlowField, opacity: f32) {
    let cell_pixels = camera.scale * map.cell_size();
    let stride = (ARROW_SPACING / cell_pixels).ceil() as i32;
    let length = (0.55 * stride as f32 * cell_pixels).min(30.0);
    let [first, last] =
        [Vec2::ZERO, canvas.size()].map(|corner| map.cell_at(camera.to_world(corner)));
    let [first, last] = [first, last].map(|cell| Cell::new(cell.x / stride, cell.y / stride));
    for place in CellRect::new(first, last).cells() {
        let cell = Cell::new(place.x * stride + stride / 2, place.y * stride + stride / 2);
        let (centre, way) = (camera.to_screen(map.centre_of(cell)), field.direction(cell) * length);
        if way != Vec2::ZERO {
            let tip = centre + way / 2.0;
            for tail in [way, 0.35 * way + 0.22 * way.perp(), 0.35 * way - 0.22 * way.perp()] {
                canvas.line(tip - tail, tip, 1.1, palette::ARROW, opacity);
            }
        }
    }
}
