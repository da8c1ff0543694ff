//! `alcon completions`.

use anyhow::Result;
use clap::CommandFactory;

use crate::status::Status;
use crate::{Cli, terminal};

/// Print the script that completes commands and options in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  alcon completions bash > ~/.local/share/bash-completion/completions/alcon")]
pub struct Args {
    /// The shell to write for
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "alcon", &mut script);
    terminal::print(script)?;
    Ok(Status::Done)
}
