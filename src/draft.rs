//! Files that replace an old one only once they are whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// A file that is written beside its target, and takes its place in [`finish`](Self::finish).
///
/// If it is dropped before that, or the disk fills up, the old file stays as it was. A link stays
/// a link, and the old file's permissions carry over. A pipe or a device is written directly.
#[derive(Debug)]
pub struct Draft {
    writer: BufWriter<File>,
    target: PathBuf,
    /// `None` for a pipe or device.
    temporary: Option<TempPath>,
}

impl Draft {
    /// Starts a file for this path.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        let (path, old) = (path.as_ref(), fs::metadata(&path).ok());
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            let writer = BufWriter::new(File::options().write(true).open(path)?);
            return Ok(Self { writer, target: path.to_owned(), temporary: None });
        }
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        let target = if old.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
        let folder = target.parent().unwrap_or(&target);
        let made = tempfile::Builder::new()
            .prefix(".throng-")
            .make_in(folder, |at| File::create_new(at))?;
        let (file, temporary) = made.into_parts();
        old.map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
        Ok(Self { writer: BufWriter::new(file), target, temporary: Some(temporary) })
    }

    /// The file that it is to become.
    pub fn target(&self) -> &Path {
        &self.target
    }

    /// Waits until all of it is on the disk, and puts it in place.
    pub fn finish(self) -> io::Result<()> {
        let target = self.target.clone();
        self.finish_as(target)
    }

    /// The same under another name in the target's folder.
    pub fn finish_as(mut self, path: impl AsRef<Path>) -> io::Result<()> {
        self.writer.flush()?;
        let Some(temporary) = self.temporary else { return Ok(()) };
        self.writer.get_ref().sync_all()?;
        temporary.persist(path).map_err(|failure| failure.error)
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
