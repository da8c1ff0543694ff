//! The alcon command line.

use std::ffi::OsString;

use clap::Parser;

#[derive(Parser)]
#[command(name = "alcon", version, about)]
struct Cli {}

/// Runs the command line, whose first argument is the program's name, and returns the exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    Cli::parse_from(arguments);
    0
}
