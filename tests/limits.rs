//! Files past a limit, and files that only claim to be. This is alone in its program, because it
//! counts every allocation.

#![cfg(all(feature = "cli", feature = "png", feature = "tiled", target_os = "linux"))]

use std::alloc::System;
use std::fs::{self, File};
use std::io::{self, Read};
use std::process::Command;

use base64::Engine;
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use throng::Scene;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// A file's name, its start, its length in megabytes if zeros follow, and part of its refusal.
type Case = (&'static str, Vec<u8>, u64, &'static str);

const TOO_WIDE: &str = "a map is 1 to 16384 cells a side";

const SPAWN: &str = "<objectgroup name='spawn'><object><properties>\
                     <property name='count' value='16000001'/></properties></object></objectgroup>";

fn moving_ai(side: u64) -> Vec<u8> {
    let row = ".".repeat(16_384) + "\n";
    format!("type octile\nheight {side}\nwidth {side}\nmap\n{}", row.repeat(17)).into()
}

/// A header, and too few pixels for it.
fn png(side: u32, padding: usize) -> Vec<u8> {
    let mut file = Vec::new();
    let mut writer = png::Encoder::new(&mut file, side, side).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &vec![1; padding]).unwrap();
    drop(writer);
    file
}

fn tmx(size: &str, content: &str) -> Vec<u8> {
    format!("<map orientation='orthogonal' {size} tilewidth='8' tileheight='8'>{content}</map>")
        .into()
}

fn layer(side: u32, format: &str, data: &str) -> String {
    format!(
        "<layer name='walls' width='{side}' height='{side}'><data {format}>{data}</data></layer>"
    )
}

fn cases() -> Vec<Case> {
    let base64 = |bytes: &[u8]| base64::engine::general_purpose::STANDARD.encode(bytes);
    let zeros = || io::repeat(0).take(16 << 20);
    // Frames may follow each other, so these come to 4 GB.
    let zstd = base64(&zstd::encode_all(zeros(), 1).unwrap().repeat(256));
    let mut zlib = Vec::new();
    flate2::read::ZlibEncoder::new(zeros(), Default::default()).read_to_end(&mut zlib).unwrap();
    let packed = |side, name: &str, data: &str| {
        layer(side, &format!("encoding='base64' compression='{name}'"), data)
    };
    let (small, infinite) = ("width='2' height='2'", "width='2' height='2' infinite='1'");
    let chunk = |x: i64, side: u32| {
        format!("<chunk x='{x}' y='0' width='{side}' height='{side}'>1</chunk>")
    };
    let chunks = |chunks: &[String]| tmx(infinite, &layer(2, "encoding='csv'", &chunks.concat()));
    let scene = |text: &str| format!("[map]\n{text}").into_bytes();
    vec![
        ("claim.map", moving_ai(16_385), 0, TOO_WIDE),
        ("huge.map", moving_ai(u64::MAX), 0, TOO_WIDE),
        ("long.map", moving_ai(17_000), 290, TOO_WIDE),
        ("short.map", moving_ai(16_384), 0, "ends after 17 of 16384 rows"),
        ("heavy.map", moving_ai(16_384), 301, "limit of 300 MB for a Moving AI map"),
        ("wide.txt", ".".repeat(300_000).into(), 290, TOO_WIDE),
        ("tall.txt", ".\n".repeat(16_385).into(), 0, TOO_WIDE),
        ("heavy.txt", (".".repeat(999) + "\n").repeat(300).into(), 301, "limit of 300 MB"),
        ("wide.csv", "1,".repeat(16_385).into(), 0, TOO_WIDE),
        ("tall.csv", "1,1\n".repeat(70_000).into(), 590, TOO_WIDE),
        ("heavy.csv", ("1,".repeat(499) + "\n").repeat(300).into(), 601, "limit of 600 MB"),
        ("heavy.scen", "version 1\n".repeat(30_000).into(), 101, "limit of 100 MB"),
        ("zeros.map", Vec::new(), 9000, "neither UTF-8 text nor a PNG"),
        ("claim.png", png(16_385, 10), 0, TOO_WIDE),
        ("long.png", png(1 << 30, 300_000), 290, TOO_WIDE),
        ("short.png", png(16_384, 10), 0, "too short for the 16384×16384 pixels"),
        ("heavy.png", png(100, 300_000), 301, "limit of 300 MB"),
        ("claim.tmx", tmx("width='99999' height='2'", ""), 0, TOO_WIDE),
        ("layer.tmx", tmx(small, &layer(4_000_000_000, "", "")), 0, TOO_WIDE),
        ("tiles.tmx", tmx(small, &packed(16_384, "zstd", &zstd)), 0, "up to 33554432 tiles"),
        ("zstd.tmx", tmx(small, &packed(2, "zstd", &zstd)), 0, "more tiles here than the 4"),
        ("zlib.tmx", tmx(small, &packed(2, "zlib", &base64(&zlib))), 0, "more tiles here"),
        ("short.tmx", tmx(small, &layer(5000, "encoding='csv'", "1")), 0, "there are 1 tiles"),
        ("chunk.tmx", chunks(&[chunk(0, 2_000_000_000)]), 0, TOO_WIDE),
        ("apart.tmx", chunks(&[chunk(-9000, 1), chunk(9000, 1)]), 0, TOO_WIDE),
        ("far.tmx", chunks(&[chunk(i32::MAX.into(), 1)]), 0, "tiles from the origin"),
        ("layers.tmx", tmx(small, &"<group/>".repeat(1025)), 0, "up to 1024 layers"),
        (
            "tileset.tmx",
            tmx(
                small,
                "<tileset firstgid='1' tilewidth='8' tileheight='8' tilecount='4000000000'/>",
            ),
            0,
            "has no tile layer",
        ),
        ("heavy.tmx", tmx(small, &" ".repeat(300_000)), 201, "limit of 200 MB for a Tiled map"),
        ("heavy.toml", scene(&" ".repeat(300_000)), 21, "limit of 20 MB for a scene"),
        (
            "units.toml",
            scene("size = [16384, 16384]\n[[crowd]]\ncount = 16000001"),
            0,
            "at most 16000000 units",
        ),
        ("spawn.tmx", tmx(small, &(layer(1, "", "<tile/>") + SPAWN)), 0, "at most 16000000 units"),
        (
            "values.toml",
            scene(&format!("size = [{}]", "1,".repeat(1_000_000))),
            0,
            "1000000 values",
        ),
        ("size.toml", scene("size = [16385, 16385]"), 0, TOO_WIDE),
    ]
}

#[test]
fn a_file_past_a_limit_is_refused_before_any_large_allocation() {
    let folder = tempfile::tempdir().unwrap();
    for (name, start, megabytes, expected) in cases() {
        let path = folder.path().join(name);
        fs::write(&path, start).unwrap();
        if megabytes > 0 {
            File::options()
                .write(true)
                .open(&path)
                .unwrap()
                .set_len(megabytes * 1_000_000)
                .unwrap();
        }

        let capped = "ulimit -v 1000000 && exec \"$0\" check --threads 2 \"$1\"";
        let mut command = Command::new("sh");
        let output =
            command.args(["-c", capped, env!("CARGO_BIN_EXE_throng")]).arg(&path).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(2), "{name}: {message}");
        assert!(message.contains(name) && message.contains(expected), "{name}: {message}");

        let region = Region::new(ALLOCATOR);
        assert!(Scene::load(&path).and_then(|scene| scene.simulation()).is_err());
        let allocated = region.change().bytes_allocated;
        assert!(allocated < 8_000_000, "{name} took {allocated} bytes");
    }
}
