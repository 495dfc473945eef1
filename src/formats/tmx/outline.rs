//! The outlines of objects, and of tiles' collision shapes.

use glam::{DAffine2, DMat2, DVec2};
use tiled::{Object, ObjectAlignment, ObjectData, ObjectShape, Tile, TileRenderSize, Tileset};

/// Straight pieces to a quarter of an ellipse.
const ARC_STEPS: u32 = 12;

pub(super) struct Outline {
    pub points: Vec<DVec2>,
    /// Whether it encloses ground, or is only a line.
    pub is_closed: bool,
}

impl Outline {
    /// In the pixels of the object's layer or tile. Text and points have none.
    pub fn of(object: &ObjectData) -> Option<Self> {
        let listed = |points: &[(f32, f32)]| points.iter().map(|&(x, y)| vector(x, y)).collect();
        let size = size_of(object);
        let (points, is_closed) = match &object.shape {
            ObjectShape::Polygon { points } => (listed(points), points.len() > 2),
            ObjectShape::Polyline { points } => (listed(points), false),
            ObjectShape::Text { .. } => return None,
            _ if size == DVec2::ZERO => return None,
            _ if size.x == 0.0 || size.y == 0.0 => (vec![DVec2::ZERO, size], false),
            ObjectShape::Ellipse { .. } => (rounded(size, size / 2.0), true),
            ObjectShape::Capsule { .. } => {
                (rounded(size, DVec2::splat(size.min_element() / 2.0)), true)
            }
            _ => (CORNERS.map(|corner| corner * size).into(), true),
        };
        Some(Self { points, is_closed }.mapped(placement(object)))
    }

    pub fn unit_square() -> Self {
        Self { points: CORNERS.into(), is_closed: true }
    }

    pub fn mapped(mut self, transform: DAffine2) -> Self {
        self.points.iter_mut().for_each(|point| *point = transform.transform_point2(*point));
        self
    }

    /// The top left and bottom right corners of the rectangle round it.
    pub fn bounds(&self) -> [DVec2; 2] {
        let points = self.points.iter().copied();
        [points.clone().fold(DVec2::MAX, DVec2::min), points.fold(DVec2::MIN, DVec2::max)]
    }
}

/// In the order of the quarters of a turn, clockwise from the right.
const CORNERS: [DVec2; 4] = [DVec2::ONE, DVec2::Y, DVec2::ZERO, DVec2::X];

pub(super) fn vector(x: f32, y: f32) -> DVec2 {
    DVec2::new(x.into(), y.into())
}

fn direction(degrees: f64) -> DVec2 {
    let (sine, cosine) = libm::sincos(degrees.to_radians());
    DVec2::new(cosine, sine)
}

fn size_of(object: &ObjectData) -> DVec2 {
    match object.shape {
        ObjectShape::Rect { width, height }
        | ObjectShape::Ellipse { width, height }
        | ObjectShape::Capsule { width, height } => vector(width, height),
        _ => DVec2::ZERO,
    }
}

/// A rectangle whose corners are quarters of an ellipse.
fn rounded(size: DVec2, radii: DVec2) -> Vec<DVec2> {
    let arcs = CORNERS.into_iter().zip(0..).flat_map(|(corner, quarter)| {
        let centre = radii + corner * (size - 2.0 * radii);
        let turned =
            move |step| 90.0 * f64::from(quarter * ARC_STEPS + step) / f64::from(ARC_STEPS);
        (0..=ARC_STEPS).map(move |step| centre + radii * direction(turned(step)))
    });
    arcs.collect()
}

/// Tiled turns an object clockwise about its position.
fn placement(object: &ObjectData) -> DAffine2 {
    let right = direction(object.rotation.into());
    DAffine2::from_mat2_translation(
        DMat2::from_cols(right, right.perp()),
        vector(object.x, object.y),
    )
}

pub(super) fn frame(corner: DVec2, size: DVec2) -> DAffine2 {
    DAffine2::from_mat2_translation(DMat2::from_diagonal(size), corner)
}

/// How a tile is mirrored where it is used.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Flips {
    pub diagonal: bool,
    pub horizontal: bool,
    pub vertical: bool,
}

/// A tile's collision shapes, with its picture as the unit square.
pub(super) fn collisions(tile: &Tile, flips: Flips) -> impl Iterator<Item = Outline> {
    let mut transform = DAffine2::from_scale(picture_size(tile.tileset(), Some(tile)).recip());
    for (is_flipped, flip) in [
        (flips.diagonal, DAffine2::from_cols(DVec2::Y, DVec2::X, DVec2::ZERO)),
        (flips.horizontal, frame(DVec2::X, DVec2::new(-1.0, 1.0))),
        (flips.vertical, frame(DVec2::Y, DVec2::new(1.0, -1.0))),
    ] {
        transform = if is_flipped { flip * transform } else { transform };
    }
    let objects = tile.collision.iter().flat_map(|layer| layer.object_data());
    objects.filter_map(move |object| Some(Outline::of(object)?.mapped(transform)))
}

fn picture_size(tileset: &Tileset, tile: Option<&Tile>) -> DVec2 {
    let whole = DVec2::new(tileset.tile_width.into(), tileset.tile_height.into());
    let own = tile.and_then(|tile| tile.image_rect);
    own.map_or(whole, |own| DVec2::new(own.width.into(), own.height.into())).max(DVec2::ONE)
}

fn tile_offset(tileset: &Tileset) -> DVec2 {
    DVec2::new(tileset.offset_x.into(), tileset.offset_y.into())
}

/// Where a tile's picture lies, in pixels from the top left of its square of the `grid`. A large
/// one stands on the bottom left corner.
pub(super) fn frame_in_layer(tile: &Tile, flips: Flips, grid: f64) -> DAffine2 {
    let own = picture_size(tile.tileset(), Some(tile));
    let size = match tile.tileset().tile_render_size {
        TileRenderSize::Grid => DVec2::splat(grid),
        TileRenderSize::Tile if flips.diagonal => DVec2::new(own.y, own.x),
        TileRenderSize::Tile => own,
    };
    frame(tile_offset(tile.tileset()) + DVec2::new(0.0, grid - size.y), size)
}

/// Where the picture of an object that shows a tile lies, in the pixels of its layer.
pub(super) fn frame_of_object(object: &Object) -> Option<DAffine2> {
    let shown = object.get_tile()?;
    let (tileset, given) = (shown.get_tileset(), size_of(object));
    let own = picture_size(tileset, shown.get_tile().as_ref());
    let size = if given == DVec2::ZERO { own } else { given };
    let anchor = match tileset.object_alignment {
        ObjectAlignment::TopLeft => [0.0, 0.0],
        ObjectAlignment::Top => [0.5, 0.0],
        ObjectAlignment::TopRight => [1.0, 0.0],
        ObjectAlignment::Left => [0.0, 0.5],
        ObjectAlignment::Center => [0.5, 0.5],
        ObjectAlignment::Right => [1.0, 0.5],
        ObjectAlignment::BottomLeft | ObjectAlignment::Unspecified => [0.0, 1.0],
        ObjectAlignment::Bottom => [0.5, 1.0],
        ObjectAlignment::BottomRight => [1.0, 1.0],
    };
    Some(placement(object) * frame((tile_offset(tileset) / own - DVec2::from(anchor)) * size, size))
}

/// The ground that an object takes up. A point has only its position.
pub(super) fn footprint(object: &Object) -> Outline {
    let picture = frame_of_object(object).map(|frame| Outline::unit_square().mapped(frame));
    let point = || Outline { points: vec![vector(object.x, object.y)], is_closed: false };
    picture.or_else(|| Outline::of(object)).unwrap_or_else(point)
}
