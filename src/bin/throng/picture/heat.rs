//! A number for each cell, drawn as smooth colour. It is sampled every few pixels, so the work
//! depends on the size of the picture and not on that of the map.

use throng::{Cell, Map, Vec2};

use super::canvas::{average, opaque};
use super::layers::costs_in_row;
use super::palette::{self, Colour};
use super::{Camera, Canvas};

/// Samples are at least this many pixels apart.
const SAMPLE_SPACING: f32 = 4.0;
const SHADES: usize = 256;
const NO_BAND: i32 = i32::MIN;

pub struct Heat<'a> {
    /// The values that get the first and the last colour.
    pub range: [f32; 2],
    pub colour_of: &'a dyn Fn(f32) -> Colour,
    /// The difference in value between two contours.
    pub contours: Option<f32>,
}

/// Where a row or column of pixels lies among the samples.
#[derive(Clone, Copy)]
struct Place {
    cell: i32,
    sample: usize,
    /// How far it is towards the next sample.
    share: f32,
}

impl Heat<'_> {
    /// Colours the open ground, and leaves the cells that have no value as they are.
    pub fn draw(
        &self,
        canvas: &mut Canvas,
        camera: Camera,
        map: &Map,
        value_of: impl Fn(Cell) -> Option<f32> + Sync,
    ) {
        let cell_pixels = camera.scale * map.cell_size();
        let stride = (SAMPLE_SPACING / cell_pixels).ceil().max(1.0) as i32;
        let origin = camera.origin / map.cell_size();
        let (sampled_columns, columns) = places(origin.x, cell_pixels, stride, canvas.width);
        let (sampled_rows, rows) = places(origin.y, cell_pixels, stride, canvas.height);
        // A value and a weight, so that cells with no value drop out of a blend.
        let sample = |cell: Cell| value_of(cell).map_or(Vec2::ZERO, |value| Vec2::new(value, 1.0));
        let sample_row = |y: i32| -> Vec<Vec2> {
            sampled_columns.iter().map(|&x| sample(Cell::new(x, y))).collect()
        };

        let shades: [_; SHADES] =
            std::array::from_fn(|shade| opaque((self.colour_of)(shade as f32 / SHADES as f32)));
        let to_shade = SHADES as f32 / (self.range[1] - self.range[0]).max(f32::EPSILON);
        let to_band = self.contours.map_or(0.0, f32::recip);
        // With a sample in each cell, one with no value gives its own pixels half a weight at most.
        let least_weight = if stride == 1 { 0.24 } else { 0.02 };
        let (width, lowest) = (canvas.width.max(1), self.range[0]);
        canvas.in_halves(|part, half| {
            let rows = &rows[half];
            let Some((first, last)) =
                rows.first().zip(rows.last()).map(|(a, b)| (a.sample, b.sample))
            else {
                return;
            };
            let samples: Vec<_> =
                sampled_rows[first..=last + 1].iter().map(|&y| sample_row(y)).collect();
            let (mut blended, mut bands_above) = (Vec::new(), vec![NO_BAND; width]);
            for (pixels, row) in part.chunks_mut(width).zip(rows) {
                let pairs =
                    samples[row.sample - first].iter().zip(&samples[row.sample - first + 1]);
                blended.clear();
                blended.extend(pairs.map(|(upper, &lower)| upper.lerp(lower, row.share)));
                let (costs, mut band_before) = (costs_in_row(map, row.cell), NO_BAND);
                for ((pixel, column), band_above) in
                    pixels.iter_mut().zip(&columns).zip(&mut bands_above)
                {
                    let sum = blended[column.sample].lerp(blended[column.sample + 1], column.share);
                    let mut band = NO_BAND;
                    if sum.y > least_weight
                        && costs.get(column.cell as usize).is_some_and(|&cost| cost != Map::WALL)
                    {
                        let value = sum.x / sum.y;
                        band = (value * to_band + 1e-3) as i32;
                        *pixel = shades[usize::from(((value - lowest) * to_shade) as u8)];
                        let crosses = |other: i32| other != band && other != NO_BAND;
                        if crosses(band_before) || crosses(*band_above) {
                            *pixel = average(*pixel, opaque(palette::VOID));
                        }
                    }
                    (band_before, *band_above) = (band, band);
                }
            }
        });
    }
}

/// Along one axis: the cells to sample, and each pixel's place among them. `origin` is in cells.
fn places(origin: f32, cell_pixels: f32, stride: i32, pixels: usize) -> (Vec<i32>, Vec<Place>) {
    let first = ((origin - 0.5) / stride as f32).floor();
    let place = |pixel: usize| {
        let cell = origin + (pixel as f32 + 0.5) / cell_pixels;
        let along = ((cell - 0.5) / stride as f32 - first).max(0.0);
        Place { cell: cell.floor() as i32, sample: along as usize, share: along.fract() }
    };
    let sampled = (0..place(pixels).sample as i32 + 2).map(|step| (first as i32 + step) * stride);
    (sampled.collect(), (0..pixels).map(place).collect())
}
