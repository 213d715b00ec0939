//! The command line. Results go to stdout; progress, warnings and errors go to stderr.

mod args;
mod commands;
mod export;
mod progress;
mod stats;
mod weather;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use self::args::{Cli, Command};
use crate::job::JobError;
use crate::scene::InputErrors;

/// Runs the command that the process's arguments name. It takes over the process's signals and `rayon`'s global pool.
pub fn run_command_line() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Render(args) => commands::render(args),
        Command::Check(args) => commands::check(args),
        Command::Probe(args) => commands::probe(args),
        Command::Verify(args) => commands::verify(args),
        Command::Preview(args) => commands::preview(args),
        Command::Plot(args) => weather::plot(args),
        Command::Audio(args) => weather::audio(args),
        Command::Export(format) => export::export(format),
        Command::Schema { reference } => commands::schema(reference),
    };
    let (status, message) = match outcome {
        Ok(()) | Err(Stop::ReaderLeft) => return ExitCode::SUCCESS,
        Err(Stop::BadInput(message)) => (2, message),
        Err(Stop::Failed(message)) => (1, message),
    };
    message.lines().for_each(|line| note(format_args!("error: {line}")));
    ExitCode::from(status)
}

/// Why a command ended early.
enum Stop {
    BadInput(String),
    Failed(String),
    /// The pipe on stdout was closed, as by `head`.
    ReaderLeft,
}

impl From<InputErrors> for Stop {
    fn from(errors: InputErrors) -> Self {
        Self::BadInput(errors.to_string())
    }
}

impl From<JobError> for Stop {
    fn from(error: JobError) -> Self {
        match error {
            JobError::Usage(_) | JobError::Input(_) | JobError::Lock { .. } => Self::BadInput(error.to_string()),
            JobError::Write { .. } | JobError::Oidn(_) | JobError::Gpu(_) => Self::Failed(error.to_string()),
            JobError::Cancelled(_) => Self::Failed("interrupted".into()),
        }
    }
}

/// A line on stdout, where `println!` would panic at a closed pipe.
fn result(line: impl Display) -> Result<(), Stop> {
    writeln!(io::stdout(), "{line}").map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Stop::ReaderLeft,
        _ => Stop::Failed(format!("cannot write to stdout: {error}")),
    })
}

/// A line on stderr. A full or closed log must not stop a render, and there is nowhere left to report it.
fn note(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

fn frame_count(count: usize) -> String {
    format!("{count} frame{}", if count == 1 { "" } else { "s" })
}
