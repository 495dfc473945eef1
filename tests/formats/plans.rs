//! PNG floor plans.

use png::{BitDepth, ColorType};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use throng::{Cell, FieldOptions, FlowField, Map, MapOptions, Vec2};

use crate::{assert_refused, cells, legend, load, plain};

fn encode(info: png::Info, data: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let encoder = png::Encoder::with_info(&mut file, info).unwrap();
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    file
}

fn info(width: u32, height: u32, kind: ColorType, bits: u8) -> png::Info<'static> {
    let mut info = png::Info::with_size(width, height);
    (info.color_type, info.bit_depth) = (kind, BitDepth::from_u8(bits).unwrap());
    info
}

pub fn grey(width: u32, pixels: &[u8]) -> Vec<u8> {
    encode(info(width, pixels.len() as u32 / width, ColorType::Grayscale, 8), pixels)
}

fn coloured(width: u32, pixels: &[[u8; 3]]) -> Vec<u8> {
    encode(info(width, pixels.len() as u32 / width, ColorType::Rgb, 8), pixels.as_flattened())
}

#[test]
fn every_kind_of_image_reads_as_it_looks() {
    use ColorType::*;
    let row = |kind, bits| info(4, 1, kind, bits);
    let mut palette = row(Indexed, 2);
    palette.palette = Some(vec![255, 255, 0, 0, 0, 0, 0, 0, 140, 9, 9, 9].into());
    palette.trns = Some(vec![255, 0].into());
    let mut keyed = row(Grayscale, 8);
    keyed.trns = Some(vec![0, 0].into());
    for (info, data) in [
        (row(Grayscale, 1), &[0b0011_0000][..]),
        (row(Grayscale, 2), &[0b0001_1011]),
        (row(Grayscale, 4), &[0x07, 0x9f]),
        (row(Grayscale, 8), &[0, 127, 128, 255]),
        (row(Grayscale, 16), &[0, 255, 127, 255, 129, 0, 255, 0]),
        (keyed, &[1, 90, 0, 255]),
        (row(GrayscaleAlpha, 8), &[0, 255, 0, 160, 0, 60, 0, 0]),
        (palette, &[0b1011_0001]),
        (row(Rgb, 8), &[255, 0, 0, 0, 0, 255, 0, 255, 0, 255, 255, 0]),
        (row(Rgba, 8), &[0, 0, 0, 255, 0, 0, 255, 230, 0, 0, 0, 0, 255, 255, 255, 255]),
        (
            row(Rgba, 16),
            [[0, 0, 0, 0, 0, 0, 255, 255], [0, 99, 0, 99, 0, 99, 250, 0], [0; 8], [255; 8]]
                .as_flattened(),
        ),
    ] {
        let kind = (info.color_type, info.bit_depth);
        assert_eq!(cells(load("a.png", encode(info, data), &plain())), "##..", "{kind:?}");
    }
}

#[test]
fn an_interlaced_image_reads_like_any_other() {
    // Blue and a soft edge of it, above two white pixels.
    let file = include_bytes!("../../fuzz/seeds/png/interlaced.png");
    assert_eq!(cells(load("a.png", file, &plain())), "#. ..");
    assert_eq!(cells(load("a.png", file, &legend(&[("#00f", 5), ("#8080ff", 2)]))), "52 ..");
}

#[test]
fn pale_floors_and_faint_rules_are_open_and_soft_edges_do_not_thicken_a_wall() {
    for (pixels, expected) in [
        (&[255, 255, 150, 150, 150, 255, 255][..], "......."),
        (&[255, 255, 170, 255, 204, 204, 255], "......."),
        (&[255, 200, 140, 0, 0, 140, 255], "...##.."),
        (&[255, 255, 210, 45, 255, 255, 255], "...#..."),
        (&[255, 255, 128, 128, 255, 255, 255], "..##..."),
        (&[200, 200, 150, 150, 200, 200, 200], "..##..."),
    ] {
        assert_eq!(cells(load("a.png", grey(7, pixels), &plain())), expected, "{pixels:?}");
        let upright = cells(load("a.png", grey(1, pixels), &plain()));
        assert_eq!(upright.replace(' ', ""), expected, "{pixels:?}");
    }
}

const SIDE: u32 = 40;

/// How much of each pixel a room's outline covers: a rectangle with sharp or round corners.
fn outline(rng: &mut Xoshiro256PlusPlus, thickness: f32) -> Vec<f32> {
    const SAMPLES: u32 = 16;
    let mut between = |low: f32, high: f32| low + (high - low) * rng.random::<f32>();
    let centre = Vec2::new(between(19.5, 20.5), between(19.5, 20.5));
    let half = Vec2::new(between(6.0, 11.0), between(6.0, 11.0));
    let axis = Vec2::new(1.0, between(-1.0, 1.0).max(0.0)).normalize();
    let rounding = between(-6.0, 6.0).max(0.0);
    let distance = |point: Vec2| {
        let outside = axis.rotate(point - centre).abs() - half + rounding;
        let is_round = rounding > 0.0 && outside.min_element() > 0.0;
        (if is_round { outside.length() } else { outside.max_element() } - rounding).abs()
    };
    let grid =
        |side: u32| (0..side * side).map(move |n| Vec2::new((n % side) as f32, (n / side) as f32));
    let cover = |corner: Vec2| {
        let samples = grid(SAMPLES).map(|sample| corner + (sample + 0.5) / SAMPLES as f32);
        samples.filter(|&point| distance(point) < thickness / 2.0).count() as f32
    };
    let is_near = |corner: Vec2| distance(corner + 0.5) < 2.0;
    grid(SIDE).map(|it| if is_near(it) { cover(it) / SAMPLES.pow(2) as f32 } else { 0.0 }).collect()
}

fn leaks(map: &Map) -> bool {
    let inside = Cell::new(map.width() as i32 / 2, map.height() as i32 / 2);
    assert!(map.is_open(inside) && map.is_open(Cell::default()));
    let field = FlowField::build(map, &[inside.into()], &FieldOptions::default()).unwrap();
    field.cost(Cell::default()).is_some()
}

#[test]
fn a_room_drawn_with_a_thin_soft_line_has_no_leak() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mix = |ink: [u8; 3], paper: [u8; 3], share: f32| -> [u8; 3] {
        std::array::from_fn(|n| {
            (f32::from(ink[n]) * share + f32::from(paper[n]) * (1.0 - share)).round() as u8
        })
    };
    let (black, white, yellow) = ([0; 3], [255; 3], [255, 220, 0]);
    for round in 0..150 {
        for (thickness, ink, paper, options) in [
            (0.5, black, white, plain()),
            (1.0, [70, 70, 90], [240, 230, 210], plain()),
            (1.0, black, white, MapOptions { pixels_per_cell: 2, ..plain() }),
            (1.0, yellow, white, legend(&[("#ffdc00", 0)])),
            (1.0, black, [60, 60, 255], legend(&[("#3c3cff", 4)])),
            (1.0, white, black, legend(&[("#fff", 0), ("#000", 1)])),
        ] {
            let cover = outline(&mut rng, thickness);
            let pixels: Vec<_> = cover.iter().map(|&share| mix(ink, paper, share)).collect();
            let map = load("a.png", coloured(SIDE, &pixels), &options).unwrap().map;
            assert!(
                !leaks(&map),
                "round {round}, {ink:?}:\n{}",
                crate::drawn(&map).replace(' ', "\n")
            );
        }
    }
}

#[test]
fn a_legend_gives_colours_costs_and_their_soft_edges_no_others() {
    let options = legend(&[("#0000A0", 5), ("8b5a2b", 3), ("#ff0", 0)]);
    let read =
        |pixels: &[[u8; 3]]| cells(load("a.png", coloured(pixels.len() as u32, pixels), &options));
    let (water, mud, white) = ([0, 0, 160], [139, 90, 43], [255; 3]);
    assert_eq!(read(&[water, [6, 3, 150], mud, [255, 255, 0], white, [0; 3]]), "553#.#");
    assert_eq!(read(&[water, [90, 90, 193], [160, 160, 220], white]), "55..");
    assert_eq!(read(&[water, [42, 27, 125], [97, 63, 78], mud]), "5533");
    assert_eq!(read(&[[0, 110, 0], [0, 255, 255]]), "#.", "colours that are not listed");
    assert_refused(load("a.png", grey(1, &[0]), &legend(&[("blue", 2)])), "not `blue`");
}

#[test]
fn a_cell_of_several_pixels_takes_the_worst_of_them() {
    let options = MapOptions { pixels_per_cell: 2, ..legend(&[("#f00", 4)]) };
    let [w, k, r] = [[255; 3], [0; 3], [255, 0, 0]];
    let pixels = [[w, w, w, r, w], [w, w, w, w, k], [r, k, w, w, w]];
    assert_eq!(cells(load("a.png", coloured(5, pixels.as_flattened()), &options)), ".4# #..");
}

#[test]
fn a_damaged_image_is_refused() {
    let noise: Vec<u8> = (0..4096_u32).map(|n| (n * n % 251) as u8).collect();
    let mut file = grey(64, &noise);
    assert_refused(
        load("a.png", &file[..file.len() / 2], &plain()),
        "a.png: the PNG image is cut short",
    );
    file[17] ^= 1;
    assert_refused(load("a.png", &file, &plain()), "a.png: the PNG image is damaged: CRC");
}

#[test]
fn a_palette_of_a_wrong_length_is_refused() {
    for length in [4, 268, 771] {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, 1, 1);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(vec![255; length]);
        encoder.write_header().unwrap().write_image_data(&[0]).unwrap();
        assert_refused(load("a.png", file, &plain()), "a.png: the PNG image is damaged");
    }
}
