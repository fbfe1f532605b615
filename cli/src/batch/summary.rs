//! What a batch says on standard error: progress, dead letters with no other place, and the counts.

use std::collections::BTreeSet;
use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressStyle};
use jmend::{Rule, Verdict};

use super::pipeline::Chunk;
use crate::args::Batch;
use crate::diagnostics::{count, say};
use crate::status::{Status, Trouble};

pub struct Summary {
    /// The bar is drawn only on a terminal.
    bar: ProgressBar,
    is_quiet: bool,
    by_verdict: [usize; Verdict::ALL.len()],
    retried: usize,
    /// How many of the retried rows were accepted.
    saved: usize,
    sourceless: usize,
    has_seen_source: bool,
    /// In a batch that has nothing to do with sources, `sourceless` would be noise.
    expects_sources: bool,
    /// How many rows were refused only for words, and under which rules.
    worded: usize,
    word_rules: BTreeSet<Rule>,
    /// How many rows got no new reply.
    failures: usize,
    first_failure: Option<String>,
}

impl Summary {
    pub fn new(args: &Batch) -> Self {
        Self {
            bar: progress_bar(args),
            is_quiet: args.quiet,
            by_verdict: Default::default(),
            retried: 0,
            saved: 0,
            sourceless: 0,
            has_seen_source: false,
            expects_sources: args.source_field.is_some()
                || args.gate.checks.is_some()
                || args.gate.locale.is_some(),
            worded: 0,
            word_rules: BTreeSet::new(),
            failures: 0,
            first_failure: None,
        }
    }

    pub fn report_dead(&self, letters: &str) -> Result<(), Trouble> {
        if letters.is_empty() {
            return Ok(());
        }
        let written = self.bar.suspend(|| io::stderr().write_all(letters.as_bytes()));
        written.map_err(|source| Trouble::Write { name: "standard error".to_owned(), source })
    }

    pub fn add(&mut self, chunk: &Chunk) {
        for row in &chunk.rows {
            self.by_verdict[row.verdict as usize] += 1;
            self.retried += usize::from(row.retries > 0);
            self.saved += usize::from(row.retries > 0 && row.verdict.is_accepted());
            self.sourceless += usize::from(row.has_source == Some(false));
            self.has_seen_source |= row.has_source == Some(true);
            self.worded += usize::from(!row.word_rules.is_empty());
            self.word_rules.extend(&row.word_rules);
            self.failures += usize::from(row.failure.is_some());
            if self.first_failure.is_none() {
                self.first_failure.clone_from(&row.failure);
            }
        }
        self.bar.inc(chunk.bytes_read as u64);
        self.bar.set_message(format!("{}, {} dead", count(self.rows(), "row"), self.dead()));
    }

    /// A misspelt `--source-field` would switch every source check off.
    pub fn check_sources(&self, args: &Batch) -> Result<(), Trouble> {
        match &args.source_field {
            Some(field) if self.sourceless > 0 && !self.has_seen_source => {
                Err(Trouble::Usage(format!(
                    "no row has a source in the field {field:?}, so none was checked against one"
                )))
            }
            _ => Ok(()),
        }
    }

    pub fn conclude(self) -> Status {
        self.bar.finish_and_clear();
        if let Some(failure) = &self.first_failure {
            say(&format!(
                "{} got no new reply; on the first, {failure}",
                count(self.failures, "row")
            ));
        }
        if !self.is_quiet {
            say(&self.counts());
        }
        if self.dead() > 0 { Status::FallsShort } else { Status::Done }
    }

    fn counts(&self) -> String {
        let verdicts = Verdict::ALL.iter().zip(self.by_verdict);
        let verdicts: Vec<_> =
            verdicts.map(|(verdict, rows)| format!("{rows} {}", verdict.name())).collect();
        let mut line = format!("{}: {}", count(self.rows(), "row"), verdicts.join(", "));
        if self.retried > 0 {
            line += &format!("; retries saved {} of {}", self.saved, self.retried);
        }
        if self.sourceless > 0 && (self.expects_sources || self.has_seen_source) {
            line += &format!("; {} had no source", self.sourceless);
        }
        if self.worded > 0 {
            let flag = Rule::flag_allowing(self.word_rules.iter().copied());
            line +=
                &format!("; {} refused only for words beside the value (see {flag})", self.worded);
        }
        line
    }

    fn rows(&self) -> usize {
        self.by_verdict.iter().sum()
    }

    fn dead(&self) -> usize {
        self.by_verdict[Verdict::Review as usize] + self.by_verdict[Verdict::Reject as usize]
    }
}

fn progress_bar(args: &Batch) -> ProgressBar {
    let file = args.file.as_ref().and_then(|path| path.metadata().ok());
    let (bar, template) = if args.quiet {
        (ProgressBar::hidden(), "")
    } else if let Some(file) = file
        && file.is_file()
    {
        (ProgressBar::new(file.len()), "{wide_bar} {percent}% {msg} ({eta} left)")
    } else {
        (ProgressBar::new_spinner(), "{spinner} {msg}")
    };
    let bar = bar.with_style(ProgressStyle::with_template(template).expect("a valid template"));
    bar.tick();
    bar
}
