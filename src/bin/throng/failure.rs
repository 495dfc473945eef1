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
    /// The user pressed Ctrl-C, and has had the results so far.
    #[error("interrupted")]
    Interrupted,
    /// A result lies outside what is accepted.
    #[error("{0}")]
    Disagreement(String),
}

impl Failure {
    /// The status that shells give a program which Ctrl-C has ended.
    pub const INTERRUPTED: u8 = 130;

    pub fn bad_input(cause: impl ToString) -> Self {
        Self::BadInput(cause.to_string())
    }

    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(match self {
            Self::PipeClosed => 0,
            Self::System(_) | Self::Disagreement(_) => 1,
            Self::BadInput(_) => 2,
            Self::Interrupted => Self::INTERRUPTED,
        })
    }
}

impl From<throng::LoadError> for Failure {
    fn from(error: throng::LoadError) -> Self {
        Self::bad_input(error)
    }
}
