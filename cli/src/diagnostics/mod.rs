//! Everything that goes to standard error. Text from the input is made harmless on the way.

mod excerpt;
mod harmless;
mod report;
mod tally;

use std::borrow::Cow;
use std::io::Write;
use std::ops::Range;

use jmend::parts::{Diagnostic, Record, Stage};
use jmend::{ErrorKind, Outcome, Report};

pub use harmless::{clip, harmless, json_for_terminal};
pub use report::show_report;
pub use tally::Tally;

/// In characters, for a replacement, a path or a piece of text that was removed.
const LONGEST_QUOTE: usize = 88;
const MOST_REMOVALS: usize = 20;

/// The source of a document, and where it stands in its file.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub name: &'a str,
    pub bytes: &'a [u8],
    /// Its line in the file, under `--lines`.
    pub line: Option<usize>,
    /// The file to name in each message, where a command takes several.
    pub file: Option<&'a str>,
}

impl Source<'_> {
    pub fn say(self, message: &str) {
        let file = self.file.map(|file| format!("{file}: ")).unwrap_or_default();
        let line = self.line.map(|line| format!("input line {line}: ")).unwrap_or_default();
        say(&format!("{file}{line}{message}"));
    }
}

pub fn say(message: &str) {
    emit(&format!("jmend: {}", harmless(message)));
}

pub fn emit(text: &str) {
    // With standard error closed there is nowhere left to complain.
    let _ = writeln!(anstream::stderr(), "{text}");
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn explain(error: &jmend::Error) -> String {
    match error.kind() {
        ErrorKind::TooDeep => format!("{error}; raise it with --max-depth"),
        ErrorKind::TooLarge => format!("{error}; raise it with --max-bytes"),
        _ => error.to_string(),
    }
}

/// The failed checks of a report, which withhold its value even without the gate.
pub fn failures(report: &Report) -> impl Iterator<Item = &Diagnostic> {
    report.objections.iter().filter(|objection| objection.rule.fails_checks())
}

/// A line for each comment, sentence or other piece of text that the repair took out.
pub fn removals(outcome: &Outcome) -> Vec<String> {
    let mut removed = outcome
        .records()
        .filter_map(|record| Some((record.rule(), removed_words(outcome, &record)?)));
    let mut lines = Vec::new();
    for (rule, text) in removed.by_ref().take(MOST_REMOVALS) {
        lines.push(format!("removed {}: {}", rule.name(), clip(text.trim(), LONGEST_QUOTE)));
    }
    let more = removed.count();
    if more > 0 {
        lines.push(format!("removed {more} more"));
    }
    lines
}

/// The text that `record` takes out of the input, unless that is only punctuation.
fn removed_words<'a>(outcome: &'a Outcome, record: &Record) -> Option<Cow<'a, str>> {
    let is_removal =
        record.rule().stage() == Some(Stage::Syntax) && record.replacement().is_empty();
    if !is_removal {
        return None;
    }
    let Range { start, end } = record.span();
    let text = String::from_utf8_lossy(outcome.input().get(start as usize..end as usize)?);
    text.contains(char::is_alphanumeric).then_some(text)
}
