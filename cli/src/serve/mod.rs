//! `jmend serve` and `jmend run`: the proxy, set up from its flags.

mod capture;
mod child;
mod log;
mod queue;
mod run;
mod summary;
mod wording;

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use jmend::__private::relay::Settings;
use jmend_serve::{Config, Door, Server};

use crate::args::{OnRefusal, Proxy, Serve};
use crate::diagnostics::emit;
use crate::status::{Status, Trouble};
use crate::{ledger, settings};
use capture::Folder;
use log::Log;
pub use run::run;

pub fn serve(args: &Serve) -> Result<Status, Trouble> {
    allow_many_connections();
    let door = Door { listen: args.listen.clone(), upstream: args.upstream.clone() };
    let name = name_in_ledger("serve", &args.proxy, &args.upstream);
    let (server, log) = start(&args.proxy, &[door], &name, io::stderr())?;
    let ready = |server: &Server| emit(&format!("listening on http://{}", server.addresses[0]));
    server.until_signal(ready).map_err(cannot_serve)?;
    log.finish()?;
    Ok(Status::Done)
}

fn name_in_ledger(command: &str, args: &Proxy, subject: impl Display) -> String {
    let observe = if args.observe { "--observe " } else { "" };
    format!("{command} {observe}{subject}")
}

/// `name` is that of the run in the ledger. Without `--log`, the log goes to `sink`.
fn start(
    args: &Proxy,
    doors: &[Door],
    name: &str,
    sink: impl Write + Send + 'static,
) -> Result<(Server, Arc<Log>), Trouble> {
    let config = config(args)?;
    let sink: Box<dyn Write + Send> = match &args.log {
        Some(path) => {
            Box::new(private_file().append(true).create(true).open(path).map_err(unwritable(path))?)
        }
        None => Box::new(sink),
    };
    let captures = match &args.capture {
        Some(path) => Some(Folder::open(path).map_err(unwritable(path))?),
        None => None,
    };
    // With settings of its own, no later run counts as this one started again.
    let unique = format!("{} {:?}", std::process::id(), std::time::SystemTime::now());
    let ledger = args.ledger.as_deref().map(|path| ledger::Recording::begin(path, name, &unique));
    let log = Arc::new(Log::new(sink, args.observe, ledger.transpose()?, captures));
    let server = Server::start(config, doors, log.clone()).map_err(cannot_serve)?;
    Ok((server, log))
}

fn config(args: &Proxy) -> Result<Config, Trouble> {
    let own = jmend::__private::Settings {
        in_text: args.in_text,
        schema_per_input: true,
        ..Default::default()
    };
    Ok(Config {
        gate: Settings {
            retries: if args.observe { 0 } else { args.retries },
            stands_in: args.on_refusal == OnRefusal::StandIn,
            max_held: args.max_held_bytes,
            observes: args.observe,
            captures: args.capture.is_some(),
            ..Settings::new(settings::options(&args.gate, own, None)?)
        },
        allowed_hosts: args.allow_host.clone(),
        allowed_origins: args.allow_origin.clone(),
        ungated_paths: args.ungated.clone(),
        max_memory_bytes: args.max_memory_bytes,
        max_request_bytes: args.max_request_bytes,
        stall_timeout: args.stall_timeout,
        upstream_timeout: args.upstream_timeout,
        keep_alive: args.keep_alive,
    })
}

/// For a file that only its user can read.
fn private_file() -> std::fs::OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

fn cannot_serve(error: io::Error) -> Trouble {
    Trouble::Usage(error.to_string())
}

fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> Trouble {
    move |source| Trouble::Write { name: path.display().to_string(), source }
}

/// A stream takes two descriptors, and the usual soft limit is 1,024.
fn allow_many_connections() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let limit = getrlimit(Resource::Nofile);
        // Failing that, the proxy says so when it cannot accept a connection.
        let _ = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit });
    }
}
