//! The `jmend` command.

fn main() -> std::process::ExitCode {
    jmend_cli::run(std::env::args_os()).into()
}
