//! Everything that goes to standard error. Text from the input is made harmless on the way.

use std::io::Write;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use jmend::__private::{Slice, line_and_column};
use jmend::parts::{Diagnostic, Exactness, Record, Stage};
use jmend::{ErrorKind, Options, Outcome, Report, Rule};

use crate::position::Position;

/// How much source is shown on each side of a span, and of the span itself.
const EXCERPT: usize = 44;
const LONGEST_QUOTE: usize = 2 * EXCERPT;

const MOST_REMOVALS: usize = 20;

pub fn say(message: &str) {
    emit(&format!("jmend: {}", harmless(message)));
}

pub fn emit(text: &str) {
    // With standard error closed there is nowhere left to complain.
    let _ = writeln!(anstream::stderr(), "{text}");
}

/// Control characters, and those that reorder text.
fn is_harmful(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// They are invisible, and can spell out a whole instruction.
fn is_tag(character: char) -> bool {
    matches!(character, '\u{E0000}'..='\u{E007F}')
}

/// Shows harmful characters as visible stand-ins, and tag characters escaped.
pub fn harmless(text: &str) -> String {
    let stand_in = |character| match character {
        '\t' => ' ',
        ..' ' => char::from_u32(0x2400 + u32::from(character)).unwrap_or('\u{FFFD}'),
        _ if is_harmful(character) => '\u{FFFD}',
        _ => character,
    };
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match is_tag(character) {
            true => shown.extend(character.escape_unicode()),
            false => shown.push(stand_in(character)),
        }
    }
    shown
}

/// The same value as compact `json`, with harmful characters escaped.
pub fn json_for_terminal(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        match is_harmful(character) || is_tag(character) {
            true => escaped.extend(
                character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")),
            ),
            false => escaped.push(character),
        }
    }
    escaped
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
pub fn removals(outcome: &Outcome) -> impl Iterator<Item = String> {
    let removed = outcome.records().filter_map(|record| {
        let Range { start, end } = record.span();
        let is_removal =
            record.rule().stage() == Some(Stage::Syntax) && record.replacement().is_empty();
        let text = String::from_utf8_lossy(
            outcome.input().get(start as usize..end as usize).filter(|_| is_removal)?,
        );
        text.contains(char::is_alphanumeric).then(|| (record.rule().name(), text))
    });
    let more = removed.clone().skip(MOST_REMOVALS).count();
    let line = |(rule, text): (&str, std::borrow::Cow<str>)| {
        format!("removed {rule}: {}", clip(text.trim(), LONGEST_QUOTE))
    };
    removed.take(MOST_REMOVALS).map(line).chain((more > 0).then(|| format!("removed {more} more")))
}

/// Counts records as they go by, for the one line that a lossy repair earns.
#[derive(Default)]
pub struct Tally {
    pub records: usize,
    lossy: usize,
    first_lossy: Option<(Rule, Position)>,
}

impl Tally {
    /// `position` is asked for only if this is the first lossy record.
    pub fn add(&mut self, record: &Record, position: impl FnOnce() -> Position) {
        self.records += 1;
        if record.is_lossy() && !record.rule().drops_words() {
            self.lossy += 1;
            self.first_lossy.get_or_insert_with(|| (record.rule(), position()));
        }
    }

    pub fn add_all(&mut self, outcome: &Outcome) {
        for record in outcome.records() {
            self.add(&record, || {
                let (line, column) = line_and_column(outcome, &record);
                Position { line, column }
            });
        }
    }

    pub fn lossy_line(&self) -> Option<String> {
        let (rule, Position { line, column }) = self.first_lossy?;
        let more = match self.lossy - 1 {
            0 => String::new(),
            more => format!(" (and {more} more; see --report)"),
        };
        let message = rule.message();
        Some(format!("lossy repair {rule} at line {line}, column {column}: {message}{more}"))
    }
}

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

/// Shows each record and finding as a compiler would, and then the verdict.
pub fn show_report(report: &Report, source: Source, options: &Options) {
    let mut diagnostics: Vec<&Diagnostic> =
        report.records.iter().chain(&report.findings).chain(&report.notices).collect();
    let unlisted = report
        .objections
        .iter()
        .filter(|objection| objection.replacement.is_some() && !report.records.contains(objection));
    diagnostics.extend(unlisted);
    diagnostics.sort_by_key(|diagnostic| diagnostic.input_span.start);
    // The two quotes of a string are two records; one excerpt shows both.
    let belong_together = |a: &&Diagnostic, b: &&Diagnostic| {
        (a.rule, a.line, &a.path, &a.message) == (b.rule, b.line, &b.path, &b.message)
            && b.input_span.start - a.input_span.start <= EXCERPT
    };
    for group in diagnostics.chunk_by(belong_together).flat_map(|group| group.chunks(4)) {
        emit(&render(group, source, options));
    }
    let records = count(report.records.len() + report.omitted, "record");
    let omitted =
        if report.omitted > 0 { format!(" ({} not shown)", report.omitted) } else { String::new() };
    let line = source.line.map(|line| format!("line {line}: ")).unwrap_or_default();
    let file = source.file.map(|file| harmless(file) + ": ").unwrap_or_default();
    let findings = count(report.findings.len(), "finding");
    emit(&format!(
        "{file}{line}verdict: {} ({records}{omitted}, {findings})",
        report.verdict.name()
    ));
}

fn render(group: &[&Diagnostic], source: Source, options: &Options) -> String {
    let first = group[0];
    let line = first.line + source.line.map_or(0, |line| line - 1);
    let (text, spans, skipped_lines) = excerpt(source.bytes, group);
    let level =
        if options.trusts_at(first.rule, &first.path) { Level::NOTE } else { Level::WARNING };
    let level = level.with_name(first.rule.exactness().map_or("finding", Exactness::name));
    let title = format!("{}: {}", first.rule.name(), harmless(&first.message));
    let annotations = group.iter().zip(spans).map(|(diagnostic, span)| {
        let label = diagnostic.replacement.as_deref().map(|replacement| {
            match (replacement, diagnostic.input_span.is_empty()) {
                ("", true) => "here".to_owned(),
                ("", false) => "removed".to_owned(),
                (text, true) => format!("added {}", clip(text, LONGEST_QUOTE)),
                (text, false) => format!("now {}", clip(text, LONGEST_QUOTE)),
            }
        });
        AnnotationKind::Primary.span(span).label(label)
    });
    let is_clipped = text.starts_with("...");
    let snippet = Snippet::source(text).line_start(line + skipped_lines).annotations(annotations);
    let shown = Group::with_title(level.primary_title(title).id(first.rule.code()));
    // The renderer counts the column in the excerpt, which is wrong once its start is clipped.
    let mut shown = match is_clipped {
        true => shown
            .element(Origin::path(harmless(source.name)).line(line).char_column(first.column))
            .element(snippet),
        false => shown.element(snippet.path(harmless(source.name))),
    };
    if !first.path.is_empty() {
        shown =
            shown.element(Level::NOTE.with_name("path").message(clip(&first.path, LONGEST_QUOTE)));
    }
    Renderer::styled().term_width(240).render(&[shown]) + "\n"
}

/// The start of `text`, made harmless.
pub fn clip(text: &str, longest: usize) -> String {
    let end = text.char_indices().nth(longest).map_or(text.len(), |(at, _)| at);
    harmless(text.part(..end)) + if end < text.len() { "..." } else { "" }
}

/// A short part of one line, the group's spans in it, and how many blank lines were passed first.
fn excerpt(bytes: &[u8], group: &[&Diagnostic]) -> (String, Vec<Range<usize>>, usize) {
    let is_break = |byte: &u8| b"\r\n".contains(byte);
    let boundary =
        |at: usize| at + bytes[at..].iter().take(3).take_while(|&byte| byte & 0xC0 == 0x80).count();
    let span = group[0].input_span.clone();
    let blank =
        bytes[span.clone()].iter().position(|byte| !byte.is_ascii_whitespace()).unwrap_or(0);
    let anchor = span.start + blank;
    let skipped_lines = bytes[span.start..anchor].iter().filter(|&&byte| byte == b'\n').count();

    let earliest = boundary(anchor.saturating_sub(2 * EXCERPT)).min(anchor);
    let start =
        bytes[earliest..anchor].iter().rposition(is_break).map_or(earliest, |at| earliest + at + 1);
    let last = group[group.len() - 1].input_span.start.max(anchor);
    let latest = boundary(bytes.len().min(last + EXCERPT + span.len().min(EXCERPT)));
    let end = bytes[anchor..latest].iter().position(is_break).map_or(latest, |at| anchor + at);

    let mut text = String::from(if start == earliest && start > 0 && bytes[start - 1] != b'\n' {
        "..."
    } else {
        ""
    });
    let mut copied = start;
    let mut copy_until = |at: usize| {
        let at = at.clamp(copied, end);
        text += &harmless(&String::from_utf8_lossy(&bytes[std::mem::replace(&mut copied, at)..at]));
        text.len()
    };
    let spans = group
        .iter()
        .map(|diagnostic| {
            copy_until(diagnostic.input_span.start.max(anchor))
                ..copy_until(diagnostic.input_span.end)
        })
        .collect();
    copy_until(end);
    text += if bytes.get(end).is_some_and(|byte| !is_break(byte)) { "..." } else { " " };
    (text, spans, skipped_lines)
}
