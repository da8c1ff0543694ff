//! One file a command, each with its `Args` and `run`.

mod completions;
mod generate;

use anyhow::Result;

use crate::status::Status;

#[derive(clap::Subcommand)]
pub enum Command {
    Generate(generate::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> Result<Status> {
        match self {
            Self::Generate(args) => generate::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}
