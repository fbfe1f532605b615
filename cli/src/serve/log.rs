//! What the proxy's log says, and what its ledger records.

use std::collections::HashSet;
use std::io::Write;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use jmend::__private::relay::{Fate, Ruling, Tokens};
use jmend::Verdict;
use jmend::parts::Diagnostic;
use jmend_serve::{Record, Witness};

use super::queue::Queue;
use crate::diagnostics::{clip, count, harmless};
use crate::ledger::{self, Census, Entry, Recording};
use crate::status::Trouble;

const MOST_NAMED: usize = 5;
const LONGEST_NAME: usize = 80;
const LONGEST_LINE: usize = 2000;
/// So many lines, and so many requests for the ledger, can wait to be written.
const MOST_WAITING: usize = 10_000;
/// At the end, for a log that nobody reads and for a ledger that is locked.
const LOG_PATIENCE: Duration = Duration::from_secs(1);
const LEDGER_PATIENCE: Duration = Duration::from_secs(10);
/// A locked ledger is tried so often, while later requests wait.
const LEDGER_TRIES: usize = 20;

pub struct Log {
    observes: bool,
    lines: Arc<Lines>,
    ledger: Option<(Arc<Recording>, Queue<Row>)>,
}

struct Lines(Queue<String>);

/// One request, for the ledger.
struct Row {
    request: u64,
    verdict: Verdict,
    retries: usize,
    attempts: Option<String>,
}

impl Lines {
    fn new(mut sink: impl Write + Send + 'static) -> Self {
        Self(Queue::new(MOST_WAITING, move |mut lines: Vec<String>, lost| {
            if lost > 0 {
                lines.push(format!(
                    "jmend: the log was not read, and lost {}\n",
                    count(lost as usize, "line")
                ));
            }
            // With the log closed there is nowhere left to complain.
            let _ = sink.write_all(lines.concat().as_bytes());
        }))
    }

    fn say(&self, message: &str) {
        self.0.push(format!("jmend: {}\n", harmless(&clip(message, LONGEST_LINE))));
    }
}

impl Log {
    pub fn new(
        sink: impl Write + Send + 'static,
        observes: bool,
        ledger: Option<Recording>,
    ) -> Self {
        let lines = Arc::new(Lines::new(sink));
        let ledger = ledger.map(Arc::new).map(|ledger| {
            let (own, lines) = (ledger.clone(), lines.clone());
            (ledger, Queue::new(MOST_WAITING, move |rows, lost| record(&own, &rows, lost, &lines)))
        });
        Self { observes, lines, ledger }
    }

    /// Writes all that waits.
    pub fn finish(&self) -> Result<(), Trouble> {
        let finished = self.ledger.iter().try_for_each(|(ledger, rows)| {
            if !rows.drain(LEDGER_PATIENCE) {
                return Err(Trouble::Usage(
                    "the ledger stayed locked, and lacks the last requests".to_owned(),
                ));
            }
            ledger.finish(&Census::default())
        });
        self.lines.0.drain(LOG_PATIENCE);
        finished
    }
}

fn record(ledger: &Recording, rows: &[Row], mut lost: u64, lines: &Lines) {
    let entries = || {
        rows.iter().map(|row| Entry {
            line: row.request,
            id: None,
            verdict: row.verdict,
            retries: row.retries,
            attempts: row.attempts.as_deref(),
            dead_letter: (!row.verdict.is_accepted()).then_some("{}"),
        })
    };
    let mut cause = "it was locked for too long".to_owned();
    let mut tries = (0..LEDGER_TRIES)
        .map(|_| ledger.add(entries()).map_err(|trouble| cause = trouble.to_string()));
    if !rows.is_empty() && !tries.any(|added| added.is_ok()) {
        lost += rows.len() as u64;
    }
    if lost > 0 {
        lines.say(&format!("the ledger lacks {}: {cause}", count(lost as usize, "request")));
    }
}

impl Witness for Log {
    fn listening(&self, address: SocketAddr) {
        self.lines.0.push(format!("listening on http://{address}\n"));
    }

    fn warning(&self, message: &str) {
        self.lines.say(message);
    }

    fn verdicts(&self, Record { request, attempts, fate, discarded }: Record) {
        for (number, rulings) in (1..).zip(&attempts) {
            let then = match fate {
                _ if self.observes => "only observed",
                _ if number < attempts.len() => "asked again",
                Fate::StandIn => "sent a stand-in",
                Fate::Error => "sent an error",
                _ => "sent no call",
            };
            let has_gone_out = number == attempts.len() && fate == Fate::Passed;
            let lifted = rulings.iter().filter(|ruling| ruling.is_in_text && has_gone_out);
            let lifted = lifted.map(|ruling| match self.observes {
                true => format!("would lift {} from the text; only observed", subject(ruling)),
                false => format!("lifted {} from the text", subject(ruling)),
            });
            for line in lifted.chain(rulings.iter().filter_map(|ruling| describe(ruling, then))) {
                self.warning(&format!("request {request}: {line}"));
            }
        }
        if discarded != Tokens::default() {
            let Tokens { input, output } = discarded;
            self.warning(&format!(
                "request {request}: discarded {input} input and {output} output tokens"
            ));
        }
        let Some((_, rows)) = &self.ledger else { return };
        let last = attempts.last().into_iter().flatten().map(|ruling| ruling.report.verdict);
        let verdict =
            last.max_by_key(|verdict| Verdict::ALL.iter().position(|each| each == verdict));
        rows.push(Row {
            request,
            // A retry that ends in no call has saved nothing.
            verdict: verdict.unwrap_or(Verdict::Reject),
            retries: attempts.len() - 1,
            attempts: ledger::rulings(&attempts),
        });
    }
}

fn subject(ruling: &Ruling) -> String {
    let call = |tool| format!("a call to {:?}", clip(tool, LONGEST_NAME));
    ruling.tool.as_deref().map_or("the JSON".to_owned(), call)
}

/// By rule and path. The messages quote the arguments, which may hold a secret.
fn describe(ruling: &Ruling, then: &str) -> Option<String> {
    let (what, report) = (subject(ruling), &ruling.report);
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
