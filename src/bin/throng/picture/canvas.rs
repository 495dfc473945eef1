//! Pixels, and the few shapes that are drawn on them.

use std::io::{self, Write};

use rayon::prelude::*;
use throng::Vec2;

use super::palette::{self, Colour, mix};

#[derive(Clone, Default)]
pub struct Canvas {
    pub width: usize,
    pub height: usize,
    /// Red, green, blue and an opaque alpha, row by row.
    pub pixels: Vec<[u8; 4]>,
}

#[inline]
pub fn opaque([red, green, blue]: Colour) -> [u8; 4] {
    [red, green, blue, u8::MAX]
}

/// Halfway between two pixels, for all channels at once.
#[inline]
pub fn average(first: [u8; 4], second: [u8; 4]) -> [u8; 4] {
    let (first, second) = (u32::from_ne_bytes(first), u32::from_ne_bytes(second));
    ((first & second) + (((first ^ second) & 0xfefe_fefe) >> 1)).to_ne_bytes()
}

impl Canvas {
    /// Calls `paint` with the upper and the lower half at once, each with the numbers of its rows. That
    /// is not done on the pool, where it would wait for the simulation's tick.
    pub fn in_halves(&mut self, paint: impl Fn(&mut [[u8; 4]], std::ops::Range<usize>) + Sync) {
        let (middle, height) = (self.height / 2, self.height);
        let (upper, lower) = self.pixels.split_at_mut(middle * self.width);
        std::thread::scope(|scope| {
            scope.spawn(|| paint(upper, 0..middle));
            paint(lower, middle..height);
        });
    }

    pub fn new(width: usize, height: usize) -> Self {
        Self { width, height, pixels: vec![opaque(palette::VOID); width * height] }
    }

    pub fn size(&self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32)
    }

    /// Colours every pixel from the position of its centre.
    pub fn shade(&mut self, colour_at: impl Fn(Vec2) -> Colour + Sync) {
        self.pixels.par_chunks_mut(self.width.max(1)).enumerate().for_each(|(y, row)| {
            for (x, pixel) in row.iter_mut().enumerate() {
                *pixel = opaque(colour_at(Vec2::new(x as f32, y as f32) + 0.5));
            }
        });
    }

    /// Paints a shape with smooth edges. `depth` says how far inside it a point is.
    #[inline]
    fn paint(
        &mut self,
        min: Vec2,
        max: Vec2,
        colour: Colour,
        opacity: f32,
        depth: impl Fn(Vec2) -> f32,
    ) {
        let (min, max) = (min.max(Vec2::ZERO), (max + 1.0).min(self.size()));
        for y in min.y as usize..max.y as usize {
            for x in min.x as usize..max.x as usize {
                let cover = (depth(Vec2::new(x as f32, y as f32) + 0.5) + 0.5).clamp(0.0, 1.0);
                if cover > 0.0 {
                    let pixel = &mut self.pixels[y * self.width + x];
                    *pixel = opaque(mix([pixel[0], pixel[1], pixel[2]], colour, cover * opacity));
                }
            }
        }
    }

    #[inline]
    pub fn disc(&mut self, centre: Vec2, radius: f32, colour: Colour) {
        self.paint(centre - radius, centre + radius, colour, 1.0, |at| {
            radius - at.distance(centre)
        });
    }

    /// A triangle that fits a circle of `radius`, and points along `heading`, which is 1 long.
    pub fn dart(&mut self, centre: Vec2, radius: f32, heading: Vec2, colour: Colour) {
        self.paint(centre - radius, centre + radius, colour, 1.0, |at| {
            let (ahead, aside) =
                ((at - centre).dot(heading), (at - centre).perp_dot(heading).abs());
            (0.4 * (radius - ahead) - 0.92 * aside).min(ahead + 0.65 * radius)
        });
    }

    pub fn square(&mut self, centre: Vec2, half: f32, colour: Colour) {
        self.paint(centre - half, centre + half, colour, 1.0, |at| {
            half - (at - centre).abs().max_element()
        });
    }

    pub fn line(&mut self, from: Vec2, to: Vec2, width: f32, colour: Colour, opacity: f32) {
        let along = to - from;
        self.paint(from.min(to) - width, from.max(to) + width, colour, opacity, |at| {
            let share = ((at - from).dot(along) / along.length_squared().max(1e-6)).clamp(0.0, 1.0);
            width / 2.0 - at.distance(from + along * share)
        });
    }

    /// A dot with a dark rim and a ring round it, which shows on any ground.
    pub fn marker(&mut self, centre: Vec2, colour: Colour) {
        for (grown, colour) in [(1.5, palette::VOID), (0.0, colour)] {
            let ring = |at: Vec2| 1.0 + grown - (at.distance(centre) - 9.0).abs();
            self.paint(centre - 13.0, centre + 13.0, colour, 1.0, ring);
            self.disc(centre, 3.0 + grown, colour);
        }
    }

    pub fn write_png(&self, out: impl Write) -> io::Result<()> {
        let mut encoder = png::Encoder::new(out, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        Ok(writer.finish()?)
    }
}
