//! From the options that name algorithms to entries that can run.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use alcon_detect::{Level, Variant};
use alcon_runner::compare::{CompileError, Entry};
use anyhow::{Result, bail};

use crate::status::{Status, Usage};
use crate::{terminal, values};

/// A compiler's first messages name the cause; the rest follow from it.
const COMPILER_LINES: usize = 30;

#[derive(clap::Args)]
pub struct EntryArgs {
    /// A built-in algorithm [default: all of them, if no --command or --source is given]
    #[arg(long, value_name = "NAME", value_parser = values::variant())]
    variant: Vec<Variant>,
    /// A program, called without a shell as `COMMAND [--level N] [--mask MASK] IMAGE`, that prints detect's JSON line
    #[arg(long, value_name = "NAME=COMMAND", value_parser = named_command)]
    command: Vec<(String, Vec<String>)>,
    /// A my_alg.c written for the contest's kit, to be compiled with cc or $CC
    #[arg(long, value_name = "NAME=FILE.c", value_parser = named_file)]
    source: Vec<(String, PathBuf)>,
}

fn named(text: &str) -> Result<(String, &str), &'static str> {
    let (name, value) =
        text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("expected a name and `=` first")?;
    Ok((name.into(), value))
}

fn named_command(text: &str) -> Result<(String, Vec<String>), &'static str> {
    let (name, command) = named(text)?;
    let words = shlex::split(command).ok_or("the command has a quote that is not closed")?;
    if words.is_empty() { Err("expected a command after `=`") } else { Ok((name, words)) }
}

fn named_file(text: &str) -> Result<(String, PathBuf), &'static str> {
    named(text).map(|(name, file)| (name, file.into()))
}

impl EntryArgs {
    /// The files that no output may replace.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let words = self.command.iter().flat_map(|(_, words)| words).map(PathBuf::from).filter(|word| word.is_file());
        self.source.iter().map(|(_, file)| file.clone()).chain(words)
    }

    /// `alcon` holds the words that start this program. A source that does not compile is reported,
    /// fails on every picture, and sets the status.
    pub fn entries(&self, level: Option<Level>, alcon: &[OsString]) -> Result<(Vec<Entry>, Status)> {
        let nothing_named = self.variant.is_empty() && self.command.is_empty() && self.source.is_empty();
        let variants = if nothing_named { &Variant::ALL[..] } else { &self.variant };
        let threads = rayon::current_num_threads().to_string();
        let command = |name: &str, mut words: Vec<OsString>| Entry::command(name, words.remove(0), words);
        let built_in = variants.iter().map(|variant| {
            let detect =
                ["detect", "--format=json", "--time-limit=inf", "--threads", &threads, "--variant", variant.name()];
            command(variant.name(), [alcon, &detect.map(OsString::from)].concat())
        });
        let external =
            self.command.iter().map(|(name, words)| command(name, words.iter().map(OsString::from).collect()));
        let mut entries: Vec<Entry> = built_in.chain(external).collect();

        let mut names = HashSet::new();
        let mut all_names = entries.iter().map(|entry| &entry.name).chain(self.source.iter().map(|(name, _)| name));
        if let Some(name) = all_names.find(|name| !names.insert(*name)) {
            bail!(Usage(format!("two entries are named {name:?}")));
        }
        let mut status = Status::Done;
        for (name, file) in &self.source {
            entries.push(Entry::compile(name, file, level).unwrap_or_else(|error| {
                report(file, &error);
                status = Status::Failed;
                Entry::unusable(name, error)
            }));
        }
        Ok((entries, status))
    }
}

fn report(file: &Path, error: &CompileError) {
    terminal::error(format_args!("{}: {error}", file.display()));
    if let CompileError::Refused(messages) = error {
        messages.lines().take(COMPILER_LINES).for_each(terminal::note);
    }
}
