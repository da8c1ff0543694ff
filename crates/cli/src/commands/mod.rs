//! One file a command, each with its `Args` and `run`.

mod completions;
mod detect;
mod find;
mod generate;

use anyhow::Result;

use crate::status::Status;

#[derive(clap::Subcommand)]
pub enum Command {
    Detect(detect::Args),
    Find(find::Args),
    Generate(generate::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> Result<Status> {
        match self {
            Self::Detect(args) => detect::run(args),
            Self::Find(args) => find::run(args),
            Self::Generate(args) => generate::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}
