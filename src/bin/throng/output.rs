//! Standard output, and files that replace an old one only once they are whole.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::failure::Failure;

pub fn print(text: impl Display) -> Result<(), Failure> {
    writeln!(io::stdout(), "{text}")
        .map_err(|error| write_failure(Path::new("standard output"), error))
}

pub fn write_failure(path: &Path, error: io::Error) -> Failure {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::PipeClosed,
        _ => Failure::System(format!("cannot write {}: {error}", path.display())),
    }
}

/// A file that is written beside its target, and takes its place in [`Self::finish`].
pub struct OutputFile {
    writer: BufWriter<File>,
    target: PathBuf,
    /// `None` for a pipe or device, which is written directly.
    draft: Option<TempPath>,
}

impl OutputFile {
    pub fn create(path: &Path) -> Result<Self, Failure> {
        Self::try_create(path).map_err(|error| {
            // The draft's random name would only confuse.
            Failure::BadInput(format!("cannot write {}: {}", path.display(), error.kind()))
        })
    }

    fn try_create(path: &Path) -> io::Result<Self> {
        let old = fs::metadata(path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            let writer = BufWriter::new(File::options().write(true).open(path)?);
            return Ok(Self { writer, target: path.to_owned(), draft: None });
        }
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        // Following a link keeps it a link.
        let target = if old.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
        let folder = target.parent().unwrap_or(&target);
        let draft = tempfile::Builder::new()
            .prefix(".throng-")
            .make_in(folder, |at| File::create_new(at))?;
        let (file, draft) = draft.into_parts();
        old.map_or(Ok(()), |old| file.set_permissions(old.permissions()))?;
        Ok(Self { writer: BufWriter::new(file), target, draft: Some(draft) })
    }

    pub fn path(&self) -> &Path {
        &self.target
    }

    /// Writes the whole file with `write`.
    pub fn fill(mut self, write: impl FnOnce(&mut Self) -> io::Result<()>) -> Result<(), Failure> {
        write(&mut self).map_err(|error| write_failure(&self.target, error))?;
        self.finish()
    }

    pub fn finish(mut self) -> Result<(), Failure> {
        let flushed = self.writer.flush();
        let persist =
            |draft: TempPath| draft.persist(&self.target).map_err(|failure| failure.error);
        (flushed.and_then(|()| self.draft.map_or(Ok(()), persist)))
            .map_err(|error| write_failure(&self.target, error))
    }

    /// Keeps what an unfinished job has written, but not in place of an older file: if there is
    /// one, `out.txt` becomes `out.partial-1.txt`, and the user is told.
    pub fn finish_partial(mut self) -> Result<(), Failure> {
        let old = self.target.clone();
        if self.draft.is_some() && old.exists() {
            let named = |number: u32| {
                let marked = old.with_extension(format!("partial-{number}"));
                marked.with_added_extension(old.extension().unwrap_or_default())
            };
            self.target = (1..).map(named).find(|name| !name.exists()).expect("a name is free");
            let [old, new] = [&old, &self.target].map(|path| path.display());
            _ = writeln!(io::stderr(), "{old} is as it was; the part so far goes to {new}");
        }
        self.finish()
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
