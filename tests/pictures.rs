//! `throng run --picture`.

#![cfg(feature = "cli")]

use std::fs::{self, File};
use std::io::BufReader;
use std::process::Command;

/// One unit walks along a corridor that is 160 pixels long, at 8 pixels to the metre.
fn picture(name: &str) -> BufReader<File> {
    let folder = tempfile::tempdir().unwrap();
    let scene = "map.size = [20, 5]
        crowd = [{ count = 1, radius = 0.4, speed = 2, area = [1, 2, 2, 3], goal = [18, 2.5] }]";
    fs::write(folder.path().join("walk.toml"), scene).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_throng"));
    command.args(["run", "walk.toml", "--picture", name, "--pixels", "160"]).env_remove("DISPLAY");
    assert!(command.current_dir(&folder).output().unwrap().status.success());
    BufReader::new(File::open(folder.path().join(name)).unwrap())
}

/// The mean column of the amber pixels.
fn unit_column(pixels: &[[u8; 4]]) -> usize {
    let amber = (0..pixels.len()).filter(|&at| pixels[at][0] > 200);
    amber.clone().map(|at| at % 160).sum::<usize>() / amber.count()
}

#[test]
fn a_png_shows_the_end() {
    let mut reader = png::Decoder::new(picture("end.png")).read_info().unwrap();
    assert_eq!(reader.info().size(), (160, 40));
    let mut pixels = vec![[0; 4]; 160 * 40];
    reader.next_frame(pixels.as_flattened_mut()).unwrap();
    assert!(unit_column(&pixels).abs_diff(18 * 8) <= 2);
}

#[test]
fn a_gif_shows_the_walk_and_leaves_no_trail() {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let (mut screen, mut columns) = (vec![[0; 4]; 160 * 40], Vec::new());
    for frame in options.read_info(picture("walk.GIF")).unwrap() {
        let buffer = frame.unwrap().buffer;
        let changes = screen.iter_mut().zip(buffer.as_chunks::<4>().0);
        changes.filter(|(_, new)| new[3] > 0).for_each(|(pixel, new)| *pixel = *new);
        columns.push(unit_column(&screen));
    }
    // About 9 s at four times real time, with 80 ms to a frame.
    assert!((26..34).contains(&columns.len()), "{columns:?}");
    assert!(
        columns.is_sorted() && columns[0] < 16 && columns[columns.len() - 1] > 138,
        "{columns:?}"
    );
}
