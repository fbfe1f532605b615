//! `jmend serve`: the proxy's flags, its log and its ledger.

use std::collections::HashSet;
use std::net::SocketAddr;
use std::sync::Arc;

use jmend::__private::relay::{Fate, Ruling, Settings};
use jmend::Verdict;
use jmend::parts::Diagnostic;
use jmend_serve::{Config, Record, Witness};

use crate::args::{OnRefusal, Serve};
use crate::diagnostics::{clip, emit, say};
use crate::ledger::{self, Census, Entry};
use crate::settings;
use crate::status::{Status, Trouble};

const MOST_NAMED: usize = 5;
const LONGEST_NAME: usize = 80;

struct Log {
    observes: bool,
    ledger: Option<ledger::Recording>,
}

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
            options,
            retries: if args.observe { 0 } else { args.retries },
            stands_in: args.on_refusal == OnRefusal::StandIn,
            max_held: args.max_held_bytes,
        },
        observes: args.observe,
        max_request_bytes: args.max_request_bytes,
        stall_timeout: args.stall_timeout,
        upstream_timeout: args.upstream_timeout,
        keep_alive: args.keep_alive,
    };
    let input = format!("serve {}{}", if args.observe { "--observe " } else { "" }, args.upstream);
    // With settings of its own, no later run counts as this one started again.
    let unique = format!("{} {:?}", std::process::id(), std::time::SystemTime::now());
    let ledger = args.ledger.as_deref().map(|path| ledger::Recording::begin(path, &input, &unique));
    let log = Arc::new(Log { observes: args.observe, ledger: ledger.transpose()? });
    allow_many_connections();
    jmend_serve::run(config, log.clone()).map_err(|error| Trouble::Usage(error.to_string()))?;
    log.ledger.iter().try_for_each(|ledger| ledger.finish(&Census::default()))?;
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

impl Witness for Log {
    fn listening(&self, address: SocketAddr) {
        emit(&format!("listening on http://{address}"));
    }

    fn warning(&self, message: &str) {
        say(message);
    }

    fn verdicts(&self, Record { request, attempts, fate }: Record) {
        for (number, rulings) in (1..).zip(&attempts) {
            let then = match fate {
                _ if self.observes => "only observed",
                _ if number < attempts.len() => "asked again",
                Fate::StandIn => "sent a stand-in",
                Fate::Error => "sent an error",
                _ => "sent no call",
            };
            let lines = rulings.iter().filter_map(|ruling| describe(ruling, then));
            lines.for_each(|line| say(&format!("request {request}: {line}")));
        }
        let Some(ledger) = &self.ledger else { return };
        let last = attempts.last().into_iter().flatten().map(|ruling| ruling.report.verdict);
        // A retry that ends in no call has saved nothing.
        let verdict =
            last.max_by_key(|verdict| Verdict::ALL.iter().position(|each| each == verdict));
        let verdict = verdict.unwrap_or(Verdict::Reject);
        let rulings = ledger::rulings(&attempts);
        let entry = Entry {
            line: request,
            id: None,
            verdict,
            retries: attempts.len() - 1,
            attempts: rulings.as_deref(),
            dead_letter: (!verdict.is_accepted()).then_some("{}"),
        };
        if let Err(trouble) = ledger.add([entry].into_iter()) {
            say(&format!("request {request} is not recorded: {trouble}"));
        }
    }
}

/// By rule and path. The messages quote the arguments, which may hold a secret.
fn describe(Ruling { tool, report }: &Ruling, then: &str) -> Option<String> {
    let what = tool
        .as_deref()
        .map_or("the JSON".to_owned(), |tool| format!("a call to {:?}", clip(tool, LONGEST_NAME)));
    match report.verdict {
        Verdict::Accept if report.notices.is_empty() => None,
        Verdict::Accept => Some(format!("passed {what}: {}", named(&report.notices))),
        verdict if verdict.is_accepted() => Some(format!(
            "repaired {what}: {}",
            named(report.records.iter().chain(&report.notices))
        )),
        _ if report.objections.is_empty() => Some(format!("refused {what}: no JSON value; {then}")),
        _ => {
            let way_out = report.way_out().map(|words| format!("; {words}")).unwrap_or_default();
            Some(format!("refused {what}: {}; {then}{way_out}", named(&report.objections)))
        }
    }
}

fn named<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> String {
    let mut seen = HashSet::new();
    let first = diagnostics.into_iter().filter(|each| seen.insert(each.rule)).take(MOST_NAMED);
    let named = first.map(|Diagnostic { rule, path, .. }| match path.is_empty() {
        true => rule.to_string(),
        false => format!("{rule} at {}", clip(path, LONGEST_NAME)),
    });
    Vec::from_iter(named).join(", ")
}
