//! Counts a layer's tiles without keeping them.

use std::io::{self, Read};

use base64::engine::general_purpose::STANDARD;
use base64::read::DecoderReader;
use flate2::read::{GzDecoder, ZlibDecoder};

use crate::formats::quoted;

const BYTES_PER_TILE: u64 = 4;

/// Copies a layer's text without its line ends and indents.
pub(super) fn append(text: &str, out: &mut String) {
    out.extend(text.lines().flat_map(|line| line.split('\r')).map(str::trim));
}

/// Says what is wrong, unless `text` holds exactly `expected` tiles.
pub(super) fn check(
    text: &str,
    encoding: &str,
    compression: Option<&str>,
    expected: u64,
) -> Result<(), String> {
    let found = match (encoding, compression) {
        ("csv", None) => count_numbers(text)?,
        ("base64", _) => count_packed(text, compression, expected)?,
        ("csv", Some(_)) => return Err("tiles in CSV cannot be compressed".into()),
        _ => return Err(format!("the encoding is {}, not `csv` or `base64`", quoted(encoding))),
    };
    if found > expected {
        Err(format!("there are more tiles here than the {expected} that the size gives"))
    } else if found < expected {
        Err(format!("there are {found} tiles here, but the size gives {expected}"))
    } else {
        Ok(())
    }
}

fn count_numbers(text: &str) -> Result<u64, String> {
    let mut numbers = text.split(',').filter(|_| !text.is_empty());
    numbers.try_fold(0, |count, number| match number.trim().parse::<u32>() {
        Ok(_) => Ok(count + 1),
        Err(_) => Err(format!("tile {} is {}, not a tile's number", count + 1, quoted(number))),
    })
}

/// Stops unpacking just past `expected` tiles.
fn count_packed(text: &str, compression: Option<&str>, expected: u64) -> Result<u64, String> {
    let damaged = |error: io::Error| format!("the tiles are damaged: {error}");
    let mut packed = DecoderReader::new(text.as_bytes(), &STANDARD);
    let unpacked: Box<dyn Read> = match compression {
        None => Box::new(&mut packed),
        Some("zlib") => Box::new(ZlibDecoder::new(&mut packed)),
        Some("gzip") => Box::new(GzDecoder::new(&mut packed)),
        Some("zstd") => Box::new(zstd::Decoder::new(&mut packed).map_err(damaged)?),
        Some(other) => {
            let other = quoted(other);
            return Err(format!("the compression is {other}, not `zlib`, `gzip` or `zstd`"));
        }
    };
    let most = expected * BYTES_PER_TILE;
    let bytes = io::copy(&mut unpacked.take(most + 1), &mut io::sink()).map_err(damaged)?;
    if bytes > most {
        return Ok(expected + 1);
    }
    // What follows the packed data goes into XML again, so it must be Base64 too.
    io::copy(&mut packed, &mut io::sink()).map_err(damaged)?;
    Ok(bytes / BYTES_PER_TILE)
}
