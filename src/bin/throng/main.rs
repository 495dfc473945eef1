//! The `throng` program. It sees only the library's public API.

mod commands;
mod failure;
mod output;
mod picture;
mod statistics;
mod table;
#[cfg(feature = "viewer")]
mod viewer;

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use failure::Failure;

/// A data-parallel crowd simulation engine. With no command, it opens the viewer on a city.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    /// Watch a scene in a window, and click to send its crowd somewhere
    View(commands::view::Arguments),
    /// Run a scene with no window, and report on it
    Run(commands::run::Arguments),
    /// Run the validation scenes, and print the results beside the published figures
    Validate(commands::validate::Arguments),
    /// Validate a scene or a map, and say how it was understood
    Check(commands::check::Arguments),
    /// Find routes for single agents on a map
    Path(commands::path::Arguments),
    /// Build a flow field on a map
    Field(commands::field::Arguments),
    /// Compare A* for each unit with one flow field for all
    Compare(commands::compare::Arguments),
}

fn main() -> ExitCode {
    match execute(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(quiet @ (Failure::PipeClosed | Failure::Interrupted)) => quiet.exit_code(),
        Err(failure) => {
            // There is nowhere left to report a failure to print.
            _ = writeln!(std::io::stderr(), "error: {failure}");
            failure.exit_code()
        }
    }
}

fn execute(Arguments { command, threads }: Arguments) -> Result<(), Failure> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0).into());
    pool.build_global()
        .map_err(|error| Failure::System(format!("cannot start threads: {error}")))?;
    // The window must stay on the main thread. The rest runs inside the pool, to spare hand-overs.
    match command.unwrap_or(Command::View(Default::default())) {
        Command::View(arguments) => commands::view::execute(&arguments),
        Command::Run(arguments) => rayon::scope(|_| commands::run::execute(&arguments)),
        Command::Validate(arguments) => commands::validate::execute(&arguments),
        Command::Check(arguments) => rayon::scope(|_| commands::check::execute(&arguments)),
        Command::Path(arguments) => rayon::scope(|_| commands::path::execute(&arguments)),
        Command::Compare(arguments) => rayon::scope(|_| commands::compare::execute(&arguments)),
        Command::Field(arguments) => rayon::scope(|_| commands::field::execute(&arguments)),
    }
}
