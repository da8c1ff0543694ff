//! The alcon command line. Each command has its own file in `commands`; the other modules serve them all.

mod commands;
mod found;
mod guard;
mod pictures;
mod scoring;
mod status;
mod table;
mod terminal;
mod values;

use std::ffi::OsString;
use std::num::NonZeroUsize;

use clap::Parser;

use crate::commands::Command;
use crate::status::Status;

/// The program and the Python module both link this crate. With the system's allocator, a third of a short detection
/// goes to faulting in small pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Idle threads look for work at every other, so thousands of them would stall the run.
const THREADS_A_CORE: usize = 8;

const EXAMPLES: &str = "Examples:
  alcon detect tray.jpg --draw counted.png
  alcon find part.png tray.jpg
  alcon score truth/ results/

Exit status: 0 done, 1 bad input or failure, 2 wrong usage, 3 --expect not met, 124 time limit passed.";

/// Finds, groups and counts repeated flat objects in a picture, and scores detectors.
#[derive(Parser)]
#[command(name = "alcon", version, after_help = EXAMPLES)]
struct Cli {
    /// How many threads to use; the results are the same for any number [default: all cores]
    #[arg(long, global = true, value_name = "N", display_order = 900)]
    threads: Option<NonZeroUsize>,
    #[command(subcommand)]
    command: Command,
}

/// Runs the command line, whose first argument is the program's name, and returns the exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let mut arguments = Vec::from_iter(arguments);
    let program = program_words(&arguments);
    commands::kit::spell_out(&mut arguments);
    let status = match Cli::try_parse_from(commands::pascalvoc::with_long_flags(arguments)) {
        Ok(cli) => {
            start_threads(cli.threads);
            cli.command.run(&program).unwrap_or_else(|error| status::report(&error))
        }
        Err(message) => {
            // Nothing can be said about a closed pipe.
            let _ = message.print();
            if message.use_stderr() { Status::Usage } else { Status::Done }
        }
    };
    status as u8
}

/// What came before the arguments when this process was started: `alcon`, or perhaps `python -m alcon`.
fn program_words(arguments: &[OsString]) -> Vec<OsString> {
    let process = Vec::from_iter(std::env::args_os());
    let words = process.strip_suffix(arguments.get(1..).unwrap_or_default()).filter(|words| !words.is_empty());
    words.map_or_else(|| vec!["alcon".into()], Vec::from)
}

fn start_threads(threads: Option<NonZeroUsize>) {
    let most = || THREADS_A_CORE * std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, |wanted| wanted.get().min(most())));
    // This fails only in a host program that has a pool already, and that pool serves as well.
    let _ = pool.use_current_thread().build_global();
}

/// Compiles the manual's Rust example.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/libraries.md")]
struct Manual;
