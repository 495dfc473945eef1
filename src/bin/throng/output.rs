//! Standard output, and files that replace an old one only once they are whole.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use throng::Draft;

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

/// A [`Draft`] whose failures name the file.
pub struct OutputFile(Draft);

impl OutputFile {
    pub fn create(path: &Path) -> Result<Self, Failure> {
        // The draft's random name would only confuse.
        let refuse = |error: io::Error| {
            Failure::BadInput(format!("cannot write {}: {}", path.display(), error.kind()))
        };
        Draft::create(path).map(Self).map_err(refuse)
    }

    pub fn path(&self) -> &Path {
        self.0.target()
    }

    /// Writes the whole file with `write`.
    pub fn fill(mut self, write: impl FnOnce(&mut Self) -> io::Result<()>) -> Result<(), Failure> {
        write(&mut self).map_err(|error| write_failure(self.path(), error))?;
        self.finish()
    }

    pub fn finish(self) -> Result<(), Failure> {
        let path = self.path().to_owned();
        self.0.finish().map_err(|error| write_failure(&path, error))
    }

    /// Keeps what an unfinished job has written, but not in place of an older file: if there is
    /// one, `out.txt` becomes `out.partial-1.txt`, and the user is told.
    pub fn finish_partial(self) -> Result<(), Failure> {
        let old = self.path();
        if !old.is_file() {
            return self.finish();
        }
        let named = |number: u32| {
            let marked = old.with_extension(format!("partial-{number}"));
            marked.with_added_extension(old.extension().unwrap_or_default())
        };
        let new = (1..).map(named).find(|name| !name.exists()).expect("a name is free");
        _ = writeln!(
            io::stderr(),
            "{} is as it was; the part so far goes to {}",
            old.display(),
            new.display()
        );
        self.0.finish_as(&new).map_err(|error| write_failure(&new, error))
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
