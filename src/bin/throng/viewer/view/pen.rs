//! Draws sharp lines and text on a pane, at places given in the world.

use egui_macroquad::egui::{self, Align2, Color32, FontId, Painter, Pos2, Shape, StrokeKind, vec2};
use throng::{Cell, CellRect, Rect, Vec2};

use super::theme;
use crate::picture::Camera;

pub struct Pen {
    pub painter: Painter,
    pub camera: Camera,
    cell_size: f32,
    /// The pane's top left corner.
    corner: Pos2,
}

impl Pen {
    pub fn new(painter: Painter, camera: Camera, cell_size: f32) -> Self {
        Self { corner: painter.clip_rect().min, painter, camera, cell_size }
    }

    /// Pens that between them cover the pane, but for the bottom right from this point on.
    pub fn short_of(&self, point: Option<Pos2>) -> Vec<Self> {
        let pane = self.painter.clip_rect();
        let parts = point.map_or(vec![pane], |at| {
            vec![pane.with_max_y(at.y), pane.with_min_y(at.y).with_max_x(at.x)]
        });
        let pen = |part| Self { painter: self.painter.with_clip_rect(part), ..*self };
        parts.into_iter().map(pen).collect()
    }

    /// From points within the pane.
    pub fn in_pane(&self, point: Vec2) -> Pos2 {
        self.corner + vec2(point.x, point.y)
    }

    pub fn at(&self, world: Vec2) -> Pos2 {
        self.in_pane(self.camera.to_screen(world))
    }

    pub fn area(&self, world: Rect) -> egui::Rect {
        egui::Rect::from_two_pos(self.at(world.min), self.at(world.max))
    }

    pub fn cells(&self, cells: impl Into<CellRect>) -> egui::Rect {
        let CellRect { min, max } = cells.into();
        let [min, max] =
            [min, max.offset(1, 1)].map(|at| Vec2::new(at.x as f32, at.y as f32) * self.cell_size);
        self.area(Rect { min, max })
    }

    /// A cell's width in points.
    pub fn cell_width(&self) -> f32 {
        self.camera.scale * self.cell_size
    }

    pub fn cells_in_view(&self, bounds: CellRect) -> Option<CellRect> {
        let egui::Rect { min, max } = self.painter.clip_rect();
        let [first, last] = [min - self.corner, max - self.corner].map(|corner| {
            let place =
                (self.camera.to_world(Vec2::new(corner.x, corner.y)) / self.cell_size).floor();
            Cell::new(place.x as i32, place.y as i32)
        });
        CellRect::new(first, last).intersection(bounds)
    }

    /// Whole sizes keep the number of glyphs that are ever made small.
    pub fn text(
        &self,
        within: egui::Rect,
        anchor: Align2,
        size: f32,
        colour: Color32,
        text: String,
    ) {
        let font = FontId::proportional(size.min(26.0).round());
        self.painter.text(anchor.pos_in_rect(&within), anchor, text, font, colour);
    }

    pub fn outline(&self, area: egui::Rect, width: f32, colour: Color32) {
        self.painter.rect_stroke(area, 0.0, (width, colour), StrokeKind::Inside);
    }

    /// Lines between the cells of `area`, every so many cells.
    pub fn grid(&self, area: CellRect, every: i32, colour: Color32) {
        let whole = self.cells(area);
        let lines = |from: i32, to: i32| (from..=to).filter(move |line| line % every == 0);
        let corner = |x: i32, y: i32| self.cells(Cell::new(x, y)).min.round();
        let mut mesh = egui::Mesh::default();
        for x in lines(area.min.x, area.max.x).map(|x| corner(x, 0).x) {
            mesh.add_colored_rect(
                egui::Rect::from_x_y_ranges(x..=x + 1.0, whole.y_range()),
                colour,
            );
        }
        for y in lines(area.min.y, area.max.y).map(|y| corner(0, y).y) {
            mesh.add_colored_rect(
                egui::Rect::from_x_y_ranges(whole.x_range(), y..=y + 1.0),
                colour,
            );
        }
        self.painter.add(mesh);
    }

    /// A line through the middles of some cells.
    pub fn path(&self, cells: impl Iterator<Item = Cell>, width: f32, colour: Color32) {
        self.polyline(cells.map(|cell| self.cells(cell).center()).collect(), width, colour);
    }

    pub fn polyline(&self, points: Vec<Pos2>, width: f32, colour: Color32) {
        for &ends in points.array_windows() {
            self.painter.line_segment(ends, (width, colour));
        }
    }

    /// A ring with a dark rim, which shows on any ground.
    pub fn ring(&self, centre: Pos2, radius: f32, colour: Color32) {
        self.painter.circle_stroke(centre, radius, (4.0_f32, theme::VOID));
        self.painter.circle_stroke(centre, radius, (2.0_f32, colour));
    }

    pub fn triangle(&self, centre: Pos2, radius: f32, heading: Vec2, colour: Color32) {
        let (ahead, aside) =
            (vec2(heading.x, heading.y) * radius, vec2(-heading.y, heading.x) * radius);
        let corners = [ahead, 0.65 * aside - 0.7 * ahead, -0.65 * aside - 0.7 * ahead];
        let corners = corners.map(|corner| centre + corner).to_vec();
        self.painter.add(Shape::convex_polygon(corners, colour, (1.0_f32, theme::VOID)));
    }
}
