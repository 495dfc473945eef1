//! A file's bytes, up to a limit, and its text.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use super::LoadError;

/// Enough of a file to tell its format, and to hold its header or a row that is too long.
const HEAD: u64 = 256 * 1024;
pub(super) const MEGABYTE: u64 = 1_000_000;

pub(super) trait Stream: Read + Seek {}
impl<T: Read + Seek> Stream for T {}

/// Opens a map, and the files that it refers to.
pub(super) type Opener<'s> = dyn Fn(&Path) -> io::Result<Box<dyn Stream + 's>> + 's;

/// A file of which only the start has been read.
pub(super) struct Source<R> {
    stream: R,
    /// Unknown for a pipe.
    length: Option<u64>,
    bytes: Vec<u8>,
}

impl<R: Read + Seek> Source<R> {
    pub fn new(opened: io::Result<R>) -> Result<Self, LoadError> {
        let mut stream = opened.map_err(LoadError::new)?;
        let length = stream.seek(SeekFrom::End(0)).ok();
        if length.is_some() {
            stream.rewind().map_err(LoadError::new)?;
        }
        let mut bytes = Vec::new();
        stream.by_ref().take(HEAD).read_to_end(&mut bytes).map_err(LoadError::new)?;
        Ok(Self { stream, length, bytes })
    }

    pub fn head(&self) -> &[u8] {
        &self.bytes
    }

    pub fn has_more(&self) -> bool {
        self.bytes.len() as u64 == HEAD
    }

    /// `kind` completes "the limit for …".
    pub fn read_all(mut self, limit: u64, kind: &str) -> Result<Vec<u8>, LoadError> {
        let check = |length: u64| match length <= limit {
            true => Ok(()),
            false => Err(LoadError::new(format!(
                "the file is larger than the limit of {} MB for {kind}",
                limit / MEGABYTE
            ))),
        };
        let length = self.length.unwrap_or(0);
        check(length)?;
        let known = (length as usize).saturating_sub(self.bytes.len());
        self.bytes.try_reserve_exact(known).map_err(LoadError::new)?;
        self.stream.take(limit).read_to_end(&mut self.bytes).map_err(LoadError::new)?;
        check(self.bytes.len() as u64)?;
        Ok(self.bytes)
    }
}

/// UTF-8 text, without the byte-order mark that some editors put first.
pub(super) fn text_of(bytes: &[u8]) -> Result<&str, LoadError> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    str::from_utf8(bytes).map_err(|_| {
        let valid = text_of_head(bytes);
        LoadError::at_offset(valid, valid.len(), "the text is not UTF-8; save it again as that")
    })
}

/// As much text as `bytes` start with.
pub(super) fn text_of_head(bytes: &[u8]) -> &str {
    bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid()).trim_start_matches('\u{feff}')
}

/// The text of a file of at most `megabytes`. `kind` completes "the limit for …".
pub(crate) fn read_text(path: &Path, megabytes: u64, kind: &str) -> Result<String, LoadError> {
    let read = || {
        let bytes = Source::new(File::open(path))?.read_all(megabytes * MEGABYTE, kind)?;
        text_of(&bytes).map(str::to_owned)
    };
    read().map_err(|error| error.in_file(path))
}
