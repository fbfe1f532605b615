//! The `jmend` command. It only translates arguments, files and results; the library does the work.
//!
//! It is a library too, so that the Python package can install the same command.

mod args;
mod batch;
mod calls;
mod config;
mod decoding;
mod diagnostics;
mod events;
mod input;
mod ledger;
mod leftovers;
mod man;
mod model;
mod output;
mod paths;
mod position;
mod repair;
mod replace;
mod rules;
mod score;
mod serve;
mod settings;
mod status;
mod table;

use std::ffi::OsString;

use clap::{CommandFactory, Parser};

use args::{Cli, Command};
use output::Output;
use status::{Status, Trouble};

/// Runs the command, and gives its exit status. The first argument is its own name.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    fill_closed_streams();
    let cli = config::merged(arguments.into_iter().collect()).map(Cli::parse_from);
    let status = cli.and_then(dispatch).unwrap_or_else(Trouble::report);
    leftovers::clear_away();
    status.into()
}

/// Opens `/dev/null` on each standard stream that is closed. Otherwise the next file opened would
/// take its descriptor, and get what is written to it.
/// Rust's runtime does this for a binary, but Python's does not.
fn fill_closed_streams() {
    #[cfg(unix)]
    while let Ok(null) = std::fs::File::options().read(true).write(true).open("/dev/null")
        && is_standard_stream(&null)
    {
        // Rust would close it in a child, which would then have the same trouble.
        let _ = rustix::io::fcntl_setfd(&null, rustix::io::FdFlags::empty());
        std::mem::forget(null);
    }
}

#[cfg(unix)]
fn is_standard_stream(file: &std::fs::File) -> bool {
    use std::os::fd::AsRawFd;
    file.as_raw_fd() <= std::io::stderr().as_raw_fd()
}

fn dispatch(cli: Cli) -> Result<Status, Trouble> {
    let text = match cli.command {
        None => return repair::run(&cli.repair),
        Some(Command::Calls(args)) => return calls::run(&args),
        Some(Command::Batch(args)) => return batch::run(&args),
        Some(Command::Serve(args)) => return serve::serve(&args),
        Some(Command::Run(args)) => return serve::run(&args),
        Some(Command::Ledger(args)) => return ledger::show(&args),
        Some(Command::Score(args)) => return score::run(&args),
        Some(Command::Rules { markdown: true, .. }) => rules::markdown(),
        Some(Command::Rules { rule: Some(rule), .. }) => rules::explain(rule),
        Some(Command::Rules { rule: None, .. }) => rules::list(),
        Some(Command::Man) => man::page(),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "jmend", &mut script);
            String::from_utf8_lossy(&script).into_owned()
        }
    };
    let mut output = Output::stdout();
    output.write(&text)?;
    output.commit()?;
    Ok(Status::Done)
}
