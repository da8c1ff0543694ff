//! Results go to standard output and messages to standard error. Use these in place of `println!`,
//! which panics on a closed pipe.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::{Context, Result};

/// The reader of standard output has gone, which ends the command quietly.
#[derive(Debug, thiserror::Error)]
#[error("standard output was closed")]
pub struct ClosedPipe;

/// Writes to standard output as given: add the newline, and pass users' text through [`safe`].
pub fn print(output: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(output.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(ClosedPipe.into()),
        written => written.context("cannot write to standard output"),
    }
}

/// Tells the user something beside the result, as one safe line.
pub fn note(message: impl Display) {
    say("note", message);
}

/// Reports a failure as one safe line.
pub fn error(message: impl Display) {
    say("error", message);
}

fn say(heading: &str, message: impl Display) {
    // With standard error gone there is nobody left to tell.
    let _ = io::stderr().write_all(format!("{heading}: {}\n", safe(message)).as_bytes());
}

/// Spells out the characters that would move the cursor, recolour the terminal or reverse a line.
pub fn safe(text: impl Display) -> String {
    let mut shown = String::new();
    for character in text.to_string().chars() {
        if character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}
