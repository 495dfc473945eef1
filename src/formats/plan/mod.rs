//! PNG floor plans.

mod legend;
mod strokes;

use std::io::Cursor;

use png::{ColorType, Decoder, DecodingError, InterlaceInfo, Transformations};
use rayon::prelude::*;

use super::{LoadError, MapFile, MapFormat, MapOptions};
use crate::map::Map;
use legend::Legend;

/// Deflate cannot shrink anything by more than this factor.
const BEST_COMPRESSION: usize = 1032;

type Colour = [u8; 3];

/// An image's pixels, row by row.
struct Plan {
    width: usize,
    /// From 0 for solid wall to 255 for bare ground.
    lightness: Vec<u8>,
    /// What each costs, unless it is a wall.
    costs: Vec<u8>,
}

pub(super) fn read(bytes: &[u8], options: &MapOptions) -> Result<MapFile, LoadError> {
    let Plan { width, lightness, mut costs } = decode(bytes, Legend::new(&options.legend)?)?;
    strokes::draw_walls(lightness, width, &mut costs);
    let step = options.pixels_per_cell as usize;
    let size = (width.div_ceil(step), (costs.len() / width).div_ceil(step));
    MapFile::new(MapFormat::Png, size, if step == 1 { costs } else { shrink(&costs, width, step) })
}

fn decode(bytes: &[u8], mut legend: Option<Legend>) -> Result<Plan, LoadError> {
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(damaged)?;
    let pixels = Map::check_size(header.width.into(), header.height.into())
        .map_err(|error| LoadError::new(format!("{error} pixels")).past_limit())?;
    if pixels / 8 * header.bits_per_pixel() > bytes.len().saturating_mul(BEST_COMPRESSION) {
        let (width, height) = header.size();
        let cause = format!("the file is too short for the {width}×{height} pixels that it claims");
        return Err(LoadError::new(cause));
    }
    let width = header.width as usize;
    let mut reader = decoder.read_info().map_err(damaged)?;
    // The decoder would panic on such a palette.
    if let Some(length) = reader.info().palette.as_deref().map(<[u8]>::len)
        && (length % 3 != 0 || length > 3 * 256)
    {
        let cause = format!(
            "the PNG image is damaged: a palette has up to 256 colours of 3 bytes, not {length} bytes"
        );
        return Err(LoadError::new(cause));
    }
    let (kind, _) = reader.output_color_type();

    let mut plan = Plan { width, lightness: vec![0; pixels], costs: vec![Map::OPEN; pixels] };
    let (mut colours, mut lightness, mut costs) = (Vec::new(), Vec::new(), Vec::new());
    let mut y = 0;
    while let Some(row) = reader.next_interlaced_row().map_err(damaged)? {
        let place = |plane: &mut [u8], values: &[u8]| match row.interlace() {
            InterlaceInfo::Adam7(pass) => png::expand_interlaced_row(plane, width, values, pass, 8),
            InterlaceInfo::Null(_) => plane[y * width..][..values.len()].copy_from_slice(values),
        };
        over_white(row.data(), kind, &mut colours);
        lightness.clear();
        if let Some(legend) = &mut legend {
            costs.clear();
            for run in colours.chunk_by(|a, b| a == b) {
                let look = legend.look_of(run[0]);
                lightness.resize(lightness.len() + run.len(), look.lightness);
                costs.resize(lightness.len(), look.cost);
            }
            place(&mut plan.costs, &costs);
        } else {
            lightness.extend(colours.iter().map(|&colour| luma(colour)));
        }
        place(&mut plan.lightness, &lightness);
        y += 1;
    }
    Ok(plan)
}

fn damaged(error: DecodingError) -> LoadError {
    LoadError::new(match error {
        DecodingError::IoError(_) => "the PNG image is cut short".into(),
        error => format!("the PNG image is damaged: {error}"),
    })
}

/// A row's colours as they look on white paper.
fn over_white(row: &[u8], kind: ColorType, colours: &mut Vec<Colour>) {
    let blend = |value: u8, alpha: u8| {
        255 - ((u16::from(255 - value) * u16::from(alpha) + 127) / 255) as u8
    };
    colours.clear();
    match kind {
        ColorType::Grayscale => colours.extend(row.iter().map(|&grey| [grey; 3])),
        ColorType::GrayscaleAlpha => {
            colours.extend(row.as_chunks().0.iter().map(|&[grey, alpha]| [blend(grey, alpha); 3]))
        }
        // The decoder has looked a palette's colours up.
        ColorType::Rgb | ColorType::Indexed => colours.extend_from_slice(row.as_chunks().0),
        ColorType::Rgba => colours.extend(
            row.as_chunks()
                .0
                .iter()
                .map(|&[r, g, b, alpha]| [blend(r, alpha), blend(g, alpha), blend(b, alpha)]),
        ),
    }
}

/// How light a colour looks, by the weights of ITU-R BT.601.
fn luma([red, green, blue]: Colour) -> u8 {
    ((77 * u16::from(red) + 150 * u16::from(green) + 29 * u16::from(blue)) >> 8) as u8
}

/// Gives each square of pixels the highest cost in it, so that the thinnest wall survives.
fn shrink(costs: &[u8], width: usize, step: usize) -> Vec<u8> {
    let columns = width.div_ceil(step);
    let mut cells = vec![Map::OPEN; columns * (costs.len() / width).div_ceil(step)];
    let bands = costs.par_chunks(width.saturating_mul(step));
    cells.par_chunks_mut(columns).zip(bands).for_each(|(cells, band)| {
        for row in band.chunks(width) {
            for (cell, pixels) in cells.iter_mut().zip(row.chunks(step)) {
                // Subtracting one makes a wall the highest of all.
                let ranks = pixels.iter().map(|cost| cost.wrapping_sub(1));
                *cell = ranks.fold(cell.wrapping_sub(1), u8::max).wrapping_add(1);
            }
        }
    });
    cells
}
