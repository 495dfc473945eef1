//! A search for a route, laid over the ground.

use throng::{Cell, Map, Route, Search};

use super::palette::{self, mix};
use super::{Camera, Canvas};

/// Draws the closed cells as heat by their cost so far, and the open cells.
pub fn draw_search(canvas: &mut Canvas, camera: Camera, map: &Map, search: &Search) {
    let on_screen = |cell: Cell| camera.to_screen(map.centre_of(cell));
    let (highest, count) = search
        .nodes()
        .fold((1.0_f32, 0), |(highest, count), (_, node)| (highest.max(node.g), count + 1));
    // Jump points are few, and would be lost as single pixels.
    let is_sparse = count < 2000;
    let half = (camera.scale * map.cell_size() / 2.0).max(if is_sparse { 1.5 } else { 0.5 });
    for (cell, node) in search.nodes() {
        let closed = mix(palette::GROUND, palette::heat(0.8 * node.g / highest), 0.7);
        canvas.square(on_screen(cell), half, if node.is_closed { closed } else { palette::OPEN });
    }
}

/// Draws a route, if there is one, and the two `ends` that it was asked for.
pub fn draw_route(
    canvas: &mut Canvas,
    camera: Camera,
    map: &Map,
    route: Option<&Route>,
    ends: [Cell; 2],
) {
    let on_screen = |cell: Cell| camera.to_screen(map.centre_of(cell));
    for (width, colour) in [(5.0, palette::VOID), (2.5, palette::GOAL)] {
        for &[from, to] in route.into_iter().flat_map(|route| route.corners.array_windows()) {
            canvas.line(on_screen(from), on_screen(to), width, colour, 1.0);
        }
    }
    canvas.marker(on_screen(ends[0]), palette::OPEN);
    canvas.marker(on_screen(ends[1]), palette::GOAL);
}
