//! What the proxy's log says, and what its ledger records.

use std::io::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use jmend::__private::relay::{Fate, Ruling, Tokens};
use jmend::Verdict;
use jmend_serve::{Record, Traffic, Witness};

use super::capture::{self, Folder};
use super::queue::Queue;
use super::summary::Summary;
use super::wording;
use crate::diagnostics::{clip, count, harmless};
use crate::ledger::{self, Census, Entry, Recording};
use crate::status::Trouble;

const LONGEST_LINE: usize = 2000;
/// So many lines, and so many requests for the ledger, can wait to be written.
const MOST_WAITING: usize = 10_000;
const MOST_CAPTURES_WAITING: usize = 32;
/// How long the end waits for a log that nobody reads, and for a ledger that is locked.
const LOG_PATIENCE: Duration = Duration::from_secs(1);
const LEDGER_PATIENCE: Duration = Duration::from_secs(10);
/// A locked ledger is tried so often, while later requests wait.
const LEDGER_TRIES: usize = 20;

pub struct Log {
    observes: bool,
    lines: Arc<Lines>,
    ledger: Option<Ledger>,
    captures: Option<Queue<Capture>>,
    summary: Mutex<Summary>,
}

struct Lines(Queue<String>);

struct Ledger {
    recording: Arc<Recording>,
    rows: Queue<Row>,
}

/// A reply with a refused call.
struct Capture {
    request: u64,
    text: String,
}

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
        let ledger = ledger.map(|recording| Ledger::new(recording, lines.clone()));
        let captures = captures.map(|mut folder| {
            let lines = lines.clone();
            Queue::new(MOST_CAPTURES_WAITING, move |captures, lost| {
                keep(&mut folder, captures, lost, &lines)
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
        let finished = match &self.ledger {
            Some(ledger) => ledger.finish(),
            None => Ok(()),
        };
        if let Some(captures) = &self.captures {
            captures.drain(LEDGER_PATIENCE);
        }
        self.lines.0.drain(LOG_PATIENCE);
        finished
    }

    /// Logs and counts the calls of the attempt at `index`.
    fn note_attempt(&self, record: &Record, index: usize) {
        let request = record.request;
        let is_last = index + 1 == record.attempts.len();
        let has_gone_out = is_last && record.fate == Fate::Passed;
        let sequel = if self.observes {
            "only observed"
        } else if is_last {
            wording::ending(record.fate)
        } else {
            "asked again"
        };
        for ruling in &record.attempts[index] {
            if has_gone_out && ruling.is_in_text {
                self.note_lifting(request, ruling);
            }
            if !ruling.report.verdict.is_accepted() {
                self.summary_so_far().count_refusal();
                self.warning(&format!("request {request}: {}", wording::refusal(ruling, sequel)));
                continue;
            }
            if has_gone_out {
                self.summary_so_far().count_sent(ruling);
            }
            if let Some(line) = wording::acceptance(ruling) {
                self.lines.say(&format!("request {request}: {line}"));
            }
        }
    }

    fn note_lifting(&self, request: u64, ruling: &Ruling) {
        let what = wording::subject(ruling);
        self.lines.say(&if self.observes {
            format!("request {request}: would lift {what} from the text; only observed")
        } else {
            format!("request {request}: lifted {what} from the text")
        });
    }

    fn capture(&self, request: u64, text: String) {
        let Some(captures) = &self.captures else { return };
        if text.len() <= capture::LONGEST_FILE {
            captures.push(Capture { request, text });
        } else {
            self.warning(&format!("request {request}: the reply is too long to capture"));
        }
    }
}

impl Witness for Log {
    fn warning(&self, message: &str) {
        self.lines.say(message);
        self.summary_so_far().note_trouble(clip(message, LONGEST_LINE));
    }

    fn verdicts(&self, record: Record) {
        for index in 0..record.attempts.len() {
            self.note_attempt(&record, index);
        }
        let Record { request, attempts, captures, discarded, .. } = record;
        if discarded != Tokens::default() {
            let Tokens { input, output } = discarded;
            self.lines.say(&format!(
                "request {request}: discarded {input} input and {output} output tokens"
            ));
        }
        for text in captures {
            self.capture(request, text);
        }
        if let Some(ledger) = &self.ledger {
            ledger.rows.push(Row::of(request, &attempts));
        }
    }
}

impl Ledger {
    fn new(recording: Recording, lines: Arc<Lines>) -> Self {
        let recording = Arc::new(recording);
        let shared = recording.clone();
        let rows = Queue::new(MOST_WAITING, move |rows, lost| record(&shared, &rows, lost, &lines));
        Self { recording, rows }
    }

    fn finish(&self) -> Result<(), Trouble> {
        if !self.rows.drain(LEDGER_PATIENCE) {
            let message = "the ledger stayed locked, and lacks the last requests";
            return Err(Trouble::Usage(message.to_owned()));
        }
        self.recording.finish(&Census::default())
    }
}

impl Row {
    fn of(request: u64, attempts: &[Vec<Ruling>]) -> Self {
        let last = attempts.last().into_iter().flatten().map(|ruling| ruling.report.verdict);
        let worst = last.max_by_key(|verdict| Verdict::ALL.iter().position(|each| each == verdict));
        Self {
            request,
            // A retry that ends in no call has saved nothing.
            verdict: worst.unwrap_or(Verdict::Reject),
            retries: attempts.len() - 1,
            attempts: ledger::attempts::of_rulings(attempts),
        }
    }
}

/// `lost` is how many requests found no room in the queue.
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
    if !rows.is_empty() {
        let is_added = (0..LEDGER_TRIES).any(|_| match ledger.add(entries()) {
            Ok(()) => true,
            Err(trouble) => {
                cause = trouble.to_string();
                false
            }
        });
        if !is_added {
            lost += rows.len() as u64;
        }
    }
    if lost > 0 {
        lines.say(&format!("the ledger lacks {}: {cause}", count(lost as usize, "request")));
    }
}

fn keep(folder: &mut Folder, captures: Vec<Capture>, lost: u64, lines: &Lines) {
    for Capture { request, text } in captures {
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
