//! A run as the viewer would show it: its last moment as a PNG, or all of it as an animated GIF.

use std::io;
use std::path::PathBuf;

use throng::{Study, Vec2};

use crate::commands::{create_output, has_extension};
use crate::failure::Failure;
use crate::output::{OutputFile, write_failure};
use crate::picture::swarm::{self, Swarm};
use crate::picture::{Camera, Canvas, draw_map};

/// How long a GIF shows a frame, in its own unit of 10 ms.
const FRAME_DELAY: u16 = 8;
/// From 1, the best choice of a frame's 256 colours, to 30, the fastest.
const QUANTISER_SPEED: i32 = 10;
const SEE_THROUGH: [u8; 4] = [0; 4];

#[derive(clap::Args)]
pub struct Options {
    /// Draw the end of the run as a PNG, or all of it as an animated GIF
    #[arg(long, value_name = "FILE.png|FILE.gif")]
    pub picture: Option<PathBuf>,
    /// The pixels along the picture's longer side
    #[arg(long, value_name = "N", default_value = "800", requires = "picture",
        value_parser = clap::value_parser!(u16).range(16..=4096))]
    pixels: u16,
    /// How many times faster than real time the GIF plays
    #[arg(long, value_name = "N", default_value = "4", requires = "picture",
        value_parser = clap::value_parser!(u16).range(1..))]
    time_lapse: u16,
}

pub struct Film {
    path: PathBuf,
    camera: Camera,
    canvas: Canvas,
    medium: Medium,
}

enum Medium {
    Still(OutputFile),
    Animation { encoder: gif::Encoder<OutputFile>, seconds_a_frame: f64, next_frame_at: f64 },
}

impl Film {
    pub fn new(options: &Options, study: &Study) -> Result<Option<Self>, Failure> {
        let file = create_output(options.picture.as_deref(), &["png", "gif"])?;
        let Some((file, path)) = file.zip(options.picture.clone()) else { return Ok(None) };
        let world = study.simulation().map().world_size();
        let scale = f32::from(options.pixels) / world.max_element();
        let size = (world * scale).round().max(Vec2::ONE).as_u16vec2();
        let medium = if has_extension(&path, "gif") {
            let encoder = gif::Encoder::new(file, size.x, size.y, &[]).and_then(|mut encoder| {
                encoder.set_repeat(gif::Repeat::Infinite).map(|()| encoder)
            });
            Medium::Animation {
                encoder: encoder.map_err(|error| write_failure(&path, io::Error::other(error)))?,
                seconds_a_frame: f64::from(FRAME_DELAY) / 100.0 * f64::from(options.time_lapse),
                next_frame_at: study.seconds(),
            }
        } else {
            Medium::Still(file)
        };
        // No pixel of a drawing is see-through, so the first frame differs from this everywhere.
        let mut canvas = Canvas::new(size.x.into(), size.y.into());
        canvas.pixels.fill(SEE_THROUGH);
        Ok(Some(Self { path, camera: Camera { origin: Vec2::ZERO, scale }, canvas, medium }))
    }

    /// Call at the start, and after each tick.
    pub fn observe(&mut self, study: &Study) -> Result<(), Failure> {
        let Medium::Animation { encoder, seconds_a_frame, next_frame_at } = &mut self.medium else {
            return Ok(());
        };
        // A tick may be longer than a frame.
        while *next_frame_at <= study.seconds() + 1e-9 {
            let mut changes = self.canvas.pixels.clone();
            draw(&mut self.canvas, self.camera, study, (study.seconds() - *next_frame_at) as f32);
            *next_frame_at += *seconds_a_frame;
            for (old, &new) in changes.iter_mut().zip(&self.canvas.pixels) {
                *old = if *old == new { SEE_THROUGH } else { new };
            }
            let (width, height) = (self.canvas.width as u16, self.canvas.height as u16);
            let bytes = changes.as_flattened_mut();
            let frame = gif::Frame::from_rgba_speed(width, height, bytes, QUANTISER_SPEED);
            let frame =
                gif::Frame { delay: FRAME_DELAY, dispose: gif::DisposalMethod::Keep, ..frame };
            let written = encoder.write_frame(&frame);
            written.map_err(|error| write_failure(&self.path, io::Error::other(error)))?;
        }
        Ok(())
    }

    /// Writes what is left, and hands back the file for the caller to finish.
    pub fn end(mut self, study: &Study) -> Result<OutputFile, Failure> {
        let file = match self.medium {
            Medium::Animation { encoder, .. } => encoder.into_inner().map_err(io::Error::other),
            Medium::Still(mut file) => {
                draw(&mut self.canvas, self.camera, study, 0.0);
                self.canvas.write_png(&mut file).map(|()| file)
            }
        };
        file.map_err(|error| write_failure(&self.path, error))
    }
}

fn draw(canvas: &mut Canvas, camera: Camera, study: &Study, lag: f32) {
    draw_map(canvas, camera, study.simulation().map());
    let units = swarm::bodies(study.simulation());
    let units = units.map(|(body, _, crowd)| (body, swarm::crowd_tint(crowd)));
    Swarm::new(swarm::crowd_tints(), units).draw(canvas, camera, lag);
}
