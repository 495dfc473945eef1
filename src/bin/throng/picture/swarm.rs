//! A copy of all that it takes to draw the units, so that the simulation can go on meanwhile.

use throng::{Rect, Simulation, Vec2};

use super::canvas::{average, opaque};
use super::palette::{self, Colour, mix};
use super::{Camera, Canvas};

/// Units that follow each other lie near each other, so a batch out of view is skipped as a whole.
const BATCH: usize = 256;
/// With more units than this in view, those smaller than a pixel are single pixels.
const MOST_DISCS: usize = 30_000;
/// No disc has a smaller radius, in pixels, and from this one on it shows its heading.
const SMALLEST_RADIUS: f32 = 0.9;
const RADIUS_WITH_HEADING: f32 = 4.5;

/// A unit's tint is an index of these.
pub type Tints = [Colour; 256];

#[derive(Clone, Copy)]
pub struct Body {
    pub position: Vec2,
    /// A second.
    pub velocity: Vec2,
    pub radius: f32,
}

pub struct Swarm {
    /// Apart from the rest, since most of a million units need no more.
    positions: Vec<Vec2>,
    tints: Vec<u8>,
    velocities_and_radii: Vec<(Vec2, f32)>,
    batches: Vec<Rect>,
    largest_radius: f32,
    colours: Tints,
    dot_colours: [[u8; 4]; 256],
}

/// Each unit with its [`throng::UnitId::index`] and its crowd.
pub fn bodies(simulation: &Simulation) -> impl Iterator<Item = (Body, usize, u64)> {
    let (columns, tick) = (simulation.columns(), simulation.settings().tick);
    (0..columns.index.len()).filter_map(move |at| {
        let index = usize::try_from(columns.index[at]).ok()?;
        let step = Vec2::new(columns.velocity_x[at], columns.velocity_y[at]);
        let body = Body {
            position: Vec2::new(columns.x[at] as f32, columns.y[at] as f32) * columns.scale,
            velocity: step * (columns.scale / tick),
            radius: columns.radius[at] * columns.scale,
        };
        Some((body, index, columns.user_data[index]))
    })
}

pub fn crowd_tints() -> Tints {
    std::array::from_fn(|tint| palette::crowd(tint as u64))
}

pub fn crowd_tint(crowd: u64) -> u8 {
    (crowd % palette::CROWDS.len() as u64) as u8
}

impl Swarm {
    pub fn new(colours: Tints, units: impl Iterator<Item = (Body, u8)>) -> Self {
        let (positions, (tints, velocities_and_radii)): (Vec<_>, (Vec<_>, Vec<_>)) =
            units.map(|(body, tint)| (body.position, (tint, (body.velocity, body.radius)))).unzip();
        let bounds = |batch: &[Vec2]| {
            let grow = |all: Rect, &at: &Vec2| Rect { min: all.min.min(at), max: all.max.max(at) };
            batch.iter().fold(batch[0].into(), grow)
        };
        Self {
            batches: positions.chunks(BATCH).map(bounds).collect(),
            largest_radius: velocities_and_radii.iter().map(|body| body.1).fold(0.0, f32::max),
            positions,
            tints,
            velocities_and_radii,
            colours,
            dot_colours: colours.map(opaque),
        }
    }

    /// Draws the units where they were `lag` seconds ago.
    pub fn draw(&self, canvas: &mut Canvas, camera: Camera, lag: f32) {
        let margin = 2.0 * self.largest_radius + 2.0 / camera.scale;
        let (min, max) = (camera.origin - margin, camera.to_world(canvas.size()) + margin);
        let in_view = (self.batches.iter().enumerate())
            .filter(|(_, batch)| batch.max.cmpge(min).all() && batch.min.cmple(max).all())
            .map(|(number, _)| number * BATCH..self.positions.len().min((number + 1) * BATCH));
        if in_view.clone().count() * BATCH > MOST_DISCS && self.largest_radius * camera.scale < 1.0
        {
            let width = canvas.width;
            return canvas.in_halves(|pixels, rows| {
                let [top, bottom] =
                    [rows.start, rows.end].map(|row| camera.to_world(Vec2::splat(row as f32)).y);
                for batch in in_view.clone() {
                    let Rect { min, max } = self.batches[batch.start / BATCH];
                    if min.y <= bottom + margin && max.y >= top - margin {
                        let units = self.positions[batch.clone()].iter().zip(&self.tints[batch]);
                        self.draw_dots((pixels, width, rows.start), camera, units);
                    }
                }
            });
        }
        for unit in
            in_view.flatten().filter(|&unit| Rect { min, max }.contains(self.positions[unit]))
        {
            let (velocity, radius) = self.velocities_and_radii[unit];
            let centre = camera.to_screen(self.positions[unit] - velocity * lag);
            let (pixels, colour) =
                (radius * camera.scale, self.colours[usize::from(self.tints[unit])]);
            canvas.disc(centre, pixels.max(SMALLEST_RADIUS), colour);
            if pixels >= RADIUS_WITH_HEADING && velocity.length() > 0.2 * radius {
                let dark = mix(colour, palette::VOID, 0.75);
                canvas.dart(centre, 0.75 * pixels, velocity.normalize(), dark);
            }
        }
    }

    /// Draws up to `most` of the units, picked evenly, as a pixel each.
    #[cfg(feature = "viewer")]
    pub fn draw_sample(&self, canvas: &mut Canvas, camera: Camera, most: usize) {
        let units = self.positions.iter().zip(&self.tints);
        self.draw_dots(
            (&mut canvas.pixels, canvas.width, 0),
            camera,
            units.step_by(self.positions.len() / most + 1),
        );
    }

    /// Each dot goes halfway to its colour, so that a pixel with more units is brighter.
    fn draw_dots<'a>(
        &self,
        (pixels, width, first_row): (&mut [[u8; 4]], usize, usize),
        camera: Camera,
        units: impl Iterator<Item = (&'a Vec2, &'a u8)>,
    ) {
        for (&position, &tint) in units {
            let at = camera.to_screen(position);
            let (x, y) = (pixel_of(at.x), pixel_of(at.y).wrapping_sub(first_row));
            if x < width
                && let Some(pixel) = pixels.get_mut(y.wrapping_mul(width).wrapping_add(x))
            {
                *pixel = average(*pixel, self.dot_colours[usize::from(tint)]);
            }
        }
    }
}

/// Rounds down, and gives a huge number for one below zero. From 2²³ on, a float's low bits count
/// in ones, and reading them spares the range checks of a cast.
#[inline]
fn pixel_of(coordinate: f32) -> usize {
    const ONES: f32 = 1.5 * (1 << 23) as f32;
    (coordinate - 0.5 + ONES).to_bits().wrapping_sub(ONES.to_bits()) as usize
}
