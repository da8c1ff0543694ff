//! The programs that are compared, and how each is called on a picture.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::AtomicBool;

use alcon_detect::Level;
use tempfile::TempDir;

use super::isolate::{Limits, run_isolated};
use crate::{Run, Sample};

const HEADER: &str = include_str!("../../c/alcon2009.h");
const HARNESS: &str = include_str!("../../c/harness.c");

/// One algorithm in a comparison.
#[derive(Debug)]
pub struct Entry {
    /// What it is called in tables and reports.
    pub name: String,
    program: Program,
}

#[derive(Debug)]
enum Program {
    Command { program: OsString, arguments: Vec<OsString> },
    Compiled(TempDir),
    Unusable(String),
}

/// Why an entrant's C file gave no program.
#[derive(Debug, thiserror::Error)]
pub enum CompileError {
    /// The compiler could not be run.
    #[error("cannot run the C compiler (cc, or the one that CC names): {0}")]
    Io(#[from] io::Error),
    /// The compiler refused the file, with these messages.
    #[error("does not compile")]
    Refused(String),
}

/// One picture as entries get it.
pub(super) struct Task<'a> {
    pub picture: &'a Path,
    pub mask: Option<&'a Path>,
    pub sample: &'a Sample,
    pub level: Option<Level>,
}

impl Entry {
    /// A program that is called as `PROGRAM ARGUMENTS [--level N] [--mask MASK] IMAGE`, never through a shell.
    pub fn command(name: &str, program: OsString, arguments: Vec<OsString>) -> Self {
        Self { name: name.into(), program: Program::Command { program, arguments } }
    }

    /// Compiles a `my_alg.c` of the contest's kit. It needs only the function of `level`, which is 3 by default.
    pub fn compile(name: &str, source: &Path, level: Option<Level>) -> Result<Self, CompileError> {
        let folder = tempfile::Builder::new().prefix("alcon-").tempdir()?;
        fs::write(folder.path().join("alcon2009.h"), HEADER)?;
        fs::write(folder.path().join("harness.c"), HARNESS)?;
        let compiler = env::var("CC").unwrap_or_default();
        let mut words = compiler.split_whitespace();
        let compiled = Command::new(words.next().unwrap_or("cc"))
            .args(words)
            .args(["-O2", &format!("-DALCON_LEVEL={}", number_of(level.unwrap_or(Level::Three))), "-I"])
            .args([folder.path(), &as_operand(source), &folder.path().join("harness.c")])
            .args(["-lm", "-o"])
            .arg(executable_in(&folder))
            .output()?;
        if !compiled.status.success() {
            return Err(CompileError::Refused(String::from_utf8_lossy(&compiled.stderr).into()));
        }
        Ok(Self { name: name.into(), program: Program::Compiled(folder) })
    }

    /// An entry that fails on every picture, so that it keeps its row in the ranking.
    pub fn unusable(name: &str, reason: impl ToString) -> Self {
        Self { name: name.into(), program: Program::Unusable(reason.to_string()) }
    }

    /// Gives what the entry printed.
    pub(super) fn run(&self, task: &Task, limits: Limits, stop: &AtomicBool) -> Run<Vec<u8>> {
        match &self.program {
            Program::Command { program, arguments } => {
                let mut command = Command::new(program);
                command.args(arguments).stdin(Stdio::null());
                if let Some(level) = task.level {
                    command.args(["--level", number_of(level)]);
                }
                if let Some(mask) = task.mask {
                    command.arg("--mask").arg(as_operand(mask));
                }
                run_isolated(command.arg(as_operand(task.picture)), limits, stop)
            }
            Program::Compiled(folder) => match raw_pixels(task.sample) {
                Ok(pixels) => {
                    let size = [task.sample.image.width(), task.sample.image.height()].map(|side| side.to_string());
                    run_isolated(Command::new(executable_in(folder)).args(size).stdin(pixels), limits, stop)
                }
                Err(error) => Run::failed(format!("cannot write the pixels to a temporary file: {error}")),
            },
            Program::Unusable(reason) => Run::failed(reason),
        }
    }
}

fn number_of(level: Level) -> &'static str {
    match level {
        Level::One => "1",
        Level::Two => "2",
        Level::Three => "3",
    }
}

fn executable_in(folder: &TempDir) -> PathBuf {
    folder.path().join("entry").with_extension(env::consts::EXE_EXTENSION)
}

/// Keeps a file's name from being taken for an option, or for a file of options.
fn as_operand(path: &Path) -> PathBuf {
    if path.to_string_lossy().starts_with(['-', '@']) { Path::new(".").join(path) } else { path.into() }
}

fn raw_pixels(sample: &Sample) -> io::Result<fs::File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(&sample.image)?;
    sample.mask.iter().try_for_each(|mask| file.write_all(mask))?;
    file.rewind().map(|()| file)
}
