//! `jmend serve`: the proxy, set up from its flags.

mod log;
mod queue;

use std::sync::Arc;

use jmend::__private::relay::Settings;
use jmend_serve::Config;

use crate::args::{OnRefusal, Serve};
use crate::status::{Status, Trouble};
use crate::{ledger, settings};
use log::Log;

pub fn run(args: &Serve) -> Result<Status, Trouble> {
    let own = jmend::__private::Settings {
        in_text: args.in_text,
        schema_per_input: true,
        ..Default::default()
    };
    let options = settings::options(&args.gate, own, None)?;
    let config = Config {
        upstream: args.upstream.clone(),
        listen: args.listen.clone(),
        gate: Settings {
            retries: if args.observe { 0 } else { args.retries },
            stands_in: args.on_refusal == OnRefusal::StandIn,
            max_held: args.max_held_bytes,
            observes: args.observe,
            ..Settings::new(options)
        },
        allowed_hosts: args.allow_host.clone(),
        allowed_origins: args.allow_origin.clone(),
        max_memory_bytes: args.max_memory_bytes,
        max_request_bytes: args.max_request_bytes,
        stall_timeout: args.stall_timeout,
        upstream_timeout: args.upstream_timeout,
        keep_alive: args.keep_alive,
    };
    let input = format!("serve {}{}", if args.observe { "--observe " } else { "" }, args.upstream);
    // With settings of its own, no later run counts as this one started again.
    let unique = format!("{} {:?}", std::process::id(), std::time::SystemTime::now());
    let ledger = args.ledger.as_deref().map(|path| ledger::Recording::begin(path, &input, &unique));
    let log = Arc::new(Log::new(std::io::stderr(), args.observe, ledger.transpose()?));
    allow_many_connections();
    jmend_serve::run(config, log.clone()).map_err(|error| Trouble::Usage(error.to_string()))?;
    log.finish()?;
    Ok(Status::Done)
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
