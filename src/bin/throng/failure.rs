//! The ways in which a command can end early.

use std::process::ExitCode;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// Something that the user gave is wrong.
    #[error("{0}")]
    BadInput(String),
    /// The machine let us down: no display, or a full disk.
    #[error("{0}")]
    System(String),
    /// Whoever read our output has seen enough.
    #[error("the output was closed")]
    PipeClosed,
}

impl Failure {
    pub fn bad_input(cause: impl ToString) -> Self {
        Self::BadInput(cause.to_string())
    }

    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(if matches!(self, Self::BadInput(_)) { 2 } else { 1 })
    }
}

impl From<throng::LoadError> for Failure {
    fn from(error: throng::LoadError) -> Self {
        Self::bad_input(error)
    }
}
