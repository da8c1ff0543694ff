//! One file a command, each with its `Args` and `run`.

mod completions;

use anyhow::Result;

use crate::status::Status;

#[derive(clap::Subcommand)]
pub enum Command {
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> Result<Status> {
        match self {
            Self::Completions(args) => completions::run(args),
        }
    }
}
