//! One file a command, each with its `Args` and `run`.

mod compare;
mod completions;
mod convert;
mod detect;
mod find;
mod generate;
pub mod kit;
mod man;
pub mod pascalvoc;
mod score;
mod sweep;

use std::ffi::OsString;

use anyhow::Result;

use crate::status::Status;

#[derive(clap::Subcommand)]
pub enum Command {
    Detect(detect::Args),
    Find(find::Args),
    Score(score::Args),
    Convert(convert::Args),
    Sweep(sweep::Args),
    Pascalvoc(pascalvoc::Args),
    Compare(compare::Args),
    Kit(kit::Args),
    Generate(generate::Args),
    Completions(completions::Args),
    Man(man::Args),
}

impl Command {
    /// `program` holds the words that start this program again.
    pub fn run(self, program: &[OsString]) -> Result<Status> {
        match self {
            Self::Detect(args) => detect::run(args),
            Self::Find(args) => find::run(args),
            Self::Score(args) => score::run(args),
            Self::Convert(args) => convert::run(args),
            Self::Sweep(args) => sweep::run(args),
            Self::Pascalvoc(args) => pascalvoc::run(args),
            Self::Compare(args) => compare::run(args, program),
            Self::Kit(args) => kit::run(args),
            Self::Generate(args) => generate::run(args),
            Self::Completions(args) => completions::run(args),
            Self::Man(args) => man::run(args),
        }
    }
}
