//! Writes what the window shows to files: as a picture, and as text.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};

use egui_macroquad::egui::{Context, Shape};
use macroquad::prelude::get_screen_data;

use crate::failure::Failure;
use crate::output::OutputFile;
use crate::picture::Canvas;
use crate::picture::canvas::opaque;

/// Saves the window in the current folder, under the first name that is free.
pub fn screenshot() -> Result<PathBuf, Failure> {
    let image = get_screen_data();
    // OpenGL counts its rows from the bottom.
    let rows = image.get_image_data().chunks(image.width().max(1)).rev();
    let pixels = rows.flatten().map(|&[red, green, blue, _]| opaque([red, green, blue])).collect();
    let canvas = Canvas { width: image.width(), height: image.height(), pixels };
    let mut names = (1..).map(|number| PathBuf::from(format!("throng-{number}.png")));
    let path = names.find(|name| !name.exists()).expect("a name is free");
    OutputFile::create(&path)?.fill(|file| canvas.write_png(file)).map(|()| path)
}

/// A file with the frame's number, and a line for each text in it: its middle pixel, and the text.
pub struct Transcript {
    path: PathBuf,
}

impl Transcript {
    pub fn create(path: &Path) -> Result<Self, Failure> {
        OutputFile::create(path)?.finish()?;
        Ok(Self { path: path.to_owned() })
    }

    /// Call when all of a frame has been drawn.
    pub fn update(&self, context: &Context) -> Result<(), Failure> {
        let layers: Vec<_> = context.memory(|memory| memory.layer_ids().collect());
        let mut lines = format!("{}\n", context.cumulative_pass_nr());
        let scale = context.pixels_per_point();
        context.graphics(|graphics| {
            let lists = layers.iter().filter_map(|&layer| graphics.get(layer));
            for clipped in lists.flat_map(|list| list.all_entries()) {
                let Shape::Text(text) = &clipped.shape else { continue };
                let middle = text.pos + text.galley.rect.center().to_vec2();
                if clipped.clip_rect.contains(middle) {
                    let (pixel, text) = (middle * scale, text.galley.text().replace('\n', " "));
                    _ = writeln!(lines, "{:.0} {:.0} {text}", pixel.x, pixel.y);
                }
            }
        });

        OutputFile::create(&self.path)?.fill(|file| file.write_all(lines.as_bytes()))
    }
}
