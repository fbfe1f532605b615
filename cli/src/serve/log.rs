//! What the proxy's log says, and what its ledger records.

use std::collections::HashSet;
use std::io::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use jmend::__private::relay::{Fate, Ruling, Tokens};
use jmend::Verdict;
use jmend::parts::Diagnostic;
use jmend_serve::{Record, Traffic, Witness};

use super::capture::{self, Folder};
use super::queue::Queue;
use super::summary::Summary;
use crate::diagnostics::{clip, count, harmless};
use crate::ledger::{self, Census, Entry, Recording};
use crate::status::Trouble;

const MOST_NAMED: usize = 5;
const LONGEST_NAME: usize = 80;
const LONGEST_LINE: usize = 2000;
/// So many lines, and so many requests for the ledger, can wait to be written.
const MOST_WAITING: usize = 10_000;
const MOST_CAPTURES_WAITING: usize = 32;
/// At the end, for a log that nobody reads and for a ledger that is locked.
const LOG_PATIENCE: Duration = Duration::from_secs(1);
const LEDGER_PATIENCE: Duration = Duration::from_secs(10);
/// A locked ledger is tried so often, while later requests wait.
const LEDGER_TRIES: usize = 20;

pub struct Log {
    observes: bool,
    lines: Arc<Lines>,
    ledger: Option<(Arc<Recording>, Queue<Row>)>,
    captures: Option<Queue<(u64, String)>>,
    summary: Mutex<Summary>,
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
        captures: Option<Folder>,
    ) -> Self {
        let lines = Arc::new(Lines::new(sink));
        let ledger = ledger.map(Arc::new).map(|ledger| {
            let (own, lines) = (ledger.clone(), lines.clone());
            (ledger, Queue::new(MOST_WAITING, move |rows, lost| record(&own, &rows, lost, &lines)))
        });
        let captures = captures.map(|mut folder| {
            let lines = lines.clone();
            Queue::new(MOST_CAPTURES_WAITING, move |texts, lost| {
                keep(&mut folder, texts, lost, &lines)
            })
        });
        Self { observes, lines, ledger, captures, summary: Mutex::default() }
    }

    pub fn summary(&self, traffic: Traffic) -> Vec<String> {
        self.summary_so_far().lines(traffic, self.observes)
    }

    fn summary_so_far(&self) -> MutexGuard<'_, Summary> {
        self.summary.lock().unwrap_or_else(PoisonError::into_inner)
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
        self.captures.iter().for_each(|captures| _ = captures.drain(LEDGER_PATIENCE));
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

fn keep(folder: &mut Folder, texts: Vec<(u64, String)>, lost: u64, lines: &Lines) {
    for (request, text) in texts {
        lines.say(&match folder.add(request, &text) {
            Ok(path) => format!("request {request}: captured in {}", path.display()),
            Err(error) => format!("request {request}: not captured: {error}"),
        });
    }
    if lost > 0 {
        lines
            .say(&format!("refusals came too fast to capture {}", count(lost as usize, "attempt")));
    }
}

impl Witness for Log {
    fn warning(&self, message: &str) {
        self.lines.say(message);
        self.summary_so_far().note_trouble(clip(message, LONGEST_LINE));
    }

    fn verdicts(&self, Record { request, attempts, captures, fate, discarded }: Record) {
        for (number, rulings) in (1..).zip(&attempts) {
            let then = match fate {
                _ if self.observes => "only observed",
                _ if number < attempts.len() => "asked again",
                Fate::StandIn => "sent a stand-in",
                Fate::Error => "sent an error",
                _ => "sent no call",
            };
            let has_gone_out = number == attempts.len() && fate == Fate::Passed;
            for ruling in rulings {
                self.summary_so_far().count(ruling, has_gone_out);
                if ruling.is_in_text && has_gone_out {
                    let (verb, only) = if self.observes {
                        ("would lift", "; only observed")
                    } else {
                        ("lifted", "")
                    };
                    self.lines.say(&format!(
                        "request {request}: {verb} {} from the text{only}",
                        subject(ruling)
                    ));
                }
                let Some(line) = describe(ruling, then) else { continue };
                match ruling.report.verdict.is_accepted() {
                    true => self.lines.say(&format!("request {request}: {line}")),
                    false => self.warning(&format!("request {request}: {line}")),
                }
            }
        }
        if discarded != Tokens::default() {
            let Tokens { input, output } = discarded;
            self.lines.say(&format!(
                "request {request}: discarded {input} input and {output} output tokens"
            ));
        }
        for (queue, text) in self.captures.iter().cycle().zip(captures) {
            match text.len() <= capture::LONGEST_FILE {
                true => queue.push((request, text)),
                false => {
                    self.warning(&format!("request {request}: the reply is too long to capture"))
                }
            }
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
