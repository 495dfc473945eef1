//! Which pixels are walls.
//!
//! Anti-aliasing shares a thin line's ink between two pixels, and may leave neither dark. So a pair
//! of pixels between lighter ones is also a wall if its ink would make one pixel dark. Such a line
//! may step diagonally, which no route or body can slip through.

use rayon::prelude::*;

use crate::map::Map;

/// Anything below this lightness is a wall.
const DARK: i16 = 128;
/// A line half a pixel wide has just enough ink, and must not break up where that was rounded.
const ROUNDING: i16 = 8;
/// How far a pair and the pixels round it reach from one of the pair.
const REACH: usize = 2;
/// A wall at least this light is only partly covered.
const FAINT: u8 = 64;

pub(super) fn draw_walls(mut lightness: Vec<u8>, width: usize, costs: &mut [u8]) {
    draw_lines(&lightness, width, costs);
    close_corners(&mut lightness, width, costs);
}

fn draw_lines(lightness: &[u8], width: usize, costs: &mut [u8]) {
    let last = lightness.len() / width - 1;
    let row = |y: usize| &lightness[y.min(last) * width..][..width];
    let rows = costs.par_chunks_mut(width).with_min_len(64).enumerate();
    rows.for_each_init(Vec::new, |padded, (y, costs)| {
        let own = row(y);
        padded.clear();
        padded.extend([own[0]; REACH].iter().chain(own).chain(&[own[width - 1]; REACH]));
        draw_across(std::array::from_fn(|n| &padded[n..]), costs);
        draw_across(std::array::from_fn(|n| row((y + n).saturating_sub(REACH))), costs);
    });
}

/// `beside[n][x]` is the pixel `n - REACH` steps from `x` along one axis.
fn draw_across(beside: [&[u8]; 2 * REACH + 1], costs: &mut [u8]) {
    let [a, b, own, c, d] = beside.map(|row| &row[..costs.len()]);
    for (x, cost) in costs.iter_mut().enumerate() {
        let [a, b, own, c, d] = [a[x], b[x], own[x], c[x], d[x]].map(i16::from);
        // Without branches, this loop is vectorised.
        let is_wall = (own < DARK) | is_stroke(own, b, a.min(c)) | is_stroke(own, c, b.min(d));
        *cost = if is_wall { Map::WALL } else { *cost };
    }
}

/// Whether a pixel holds a fair share of a thin line that it forms with `partner` on `ground`.
#[inline]
fn is_stroke(own: i16, partner: i16, ground: i16) -> bool {
    let own_ink = ground.wrapping_sub(own);
    let ink = own_ink.wrapping_add(ground.wrapping_sub(partner).max(0));
    (partner >= DARK)
        & (own_ink > 0)
        & (own_ink >= ink >> 2)
        & (ground.wrapping_sub(ink) < DARK + ROUNDING)
}

/// Where faint lines meet, each hides the other's ground. So a faint line also takes the pixels
/// next to it that hold two fifths as much ink.
fn close_corners(lightness: &mut [u8], width: usize, costs: &mut [u8]) {
    // Most stretches have no faint wall, and are passed over many pixels at a time.
    const STRETCH: usize = 64;
    let is_faint = |lightness: u8, cost: u8| (lightness >= FAINT) & (cost == Map::WALL);
    for start in (0..costs.len()).step_by(STRETCH) {
        let stretch = start..costs.len().min(start + STRETCH);
        let pixels = lightness[stretch.clone()].iter().zip(&costs[stretch.clone()]);
        if pixels.fold(false, |any, (&lightness, &cost)| any | is_faint(lightness, cost)) {
            for at in stretch {
                if is_faint(lightness[at], costs[at]) {
                    widen_if_thin((at % width, at / width), lightness, width, costs);
                }
            }
        }
    }
}

fn widen_if_thin((x, y): (usize, usize), lightness: &mut [u8], width: usize, costs: &mut [u8]) {
    let last_row = lightness.len() - width;
    let index = |dx: isize, dy: isize| {
        (y.saturating_add_signed(dy) * width).min(last_row)
            + x.saturating_add_signed(dx).min(width - 1)
    };
    let is_light = |dx, dy| i16::from(lightness[index(dx, dy)]) >= DARK;
    if is_light(-2, 0) && is_light(2, 0) || is_light(0, -2) && is_light(0, 2) {
        let around = [-1, 0, 1].map(|dy| [-1, 0, 1].map(|dx| index(dx, dy)));
        let (around, own) = (around.as_flattened(), lightness[index(0, 0)]);
        let ground = around.iter().map(|&at| lightness[at]).fold(own, u8::max);
        let lightest = ground - (ground - own) / 5 * 2;
        for &at in around {
            if (lightness[at] < lightest) & (costs[at] != Map::WALL) {
                // As solid wall, it takes no neighbours of its own.
                (costs[at], lightness[at]) = (Map::WALL, 0);
            }
        }
    }
}
