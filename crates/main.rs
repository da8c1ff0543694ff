//! The `alcon` program.

fn main() -> std::process::ExitCode {
    alcon_cli::run(std::env::args_os()).into()
}
