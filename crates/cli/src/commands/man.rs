//! `alcon man`.

use anyhow::Result;
use clap::CommandFactory;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use crate::status::Status;
use crate::{Cli, terminal};

/// Print the manual page, which covers every command
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  alcon man | man -l -\n  alcon man > ~/.local/share/man/man1/alcon.1")]
pub struct Args {}

pub fn run(Args {}: Args) -> Result<Status> {
    let mut program = Cli::command().disable_help_subcommand(true);
    program.build();
    let (mut page, main) = (Vec::new(), Man::new(program.clone()));
    main.render_title(&mut page)?;
    main.render_name_section(&mut page)?;
    main.render_synopsis_section(&mut page)?;
    main.render_description_section(&mut page)?;
    write_examples(&program, &mut page)?;
    for command in program.get_subcommands() {
        let (title, about) = (format!("ALCON {}", command.get_name().to_uppercase()), command.get_about());
        let about = roman(about.map(ToString::to_string).unwrap_or_default());
        Roff::new().control("SH", [title.as_str()]).text([about]).to_writer(&mut page)?;
        let (mut sections, man) = (Vec::new(), Man::new(command.clone()));
        man.render_synopsis_section(&mut sections)?;
        man.render_options_section(&mut sections)?;
        // Within a command's section, these are subsections.
        page.extend(String::from_utf8(sections)?.replace("\n.SH ", "\n.SS ").into_bytes());
        write_examples(command, &mut page)?;
    }
    terminal::print(page)?;
    Ok(Status::Done)
}

fn write_examples(command: &clap::Command, page: &mut Vec<u8>) -> std::io::Result<()> {
    let examples = roman(command.get_after_help().map(ToString::to_string).unwrap_or_default());
    Roff::new().control("PP", []).control("nf", []).text([examples]).control("fi", []).to_writer(page)
}
