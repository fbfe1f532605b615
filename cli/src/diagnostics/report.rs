//! `--report`: shows each record and finding as a compiler would, and then the verdict.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use jmend::parts::{Diagnostic, Exactness};
use jmend::{Options, Report};

use super::excerpt::{Excerpt, SHOWN_AFTER};
use super::{LONGEST_QUOTE, Source, clip, count, emit, harmless};

const MOST_IN_ONE_EXCERPT: usize = 4;
/// In columns. The renderer would clip an excerpt that is wider.
const WIDTH: usize = 240;

pub fn show_report(report: &Report, source: Source, options: &Options) {
    let mut diagnostics: Vec<&Diagnostic> =
        report.records.iter().chain(&report.findings).chain(&report.notices).collect();
    let is_omitted_record = |objection: &&Diagnostic| {
        objection.replacement.is_some() && !report.records.contains(objection)
    };
    diagnostics.extend(report.objections.iter().filter(is_omitted_record));
    diagnostics.sort_by_key(|diagnostic| diagnostic.input_span.start);
    for alike in diagnostics.chunk_by(|one, next| belong_together(one, next)) {
        for group in alike.chunks(MOST_IN_ONE_EXCERPT) {
            emit(&render(group, source, options));
        }
    }
    emit(&verdict_line(report, source));
}

/// The two quotes of `'a'` are two records, and one excerpt shows both.
fn belong_together(one: &Diagnostic, next: &Diagnostic) -> bool {
    let says_the_same =
        one.rule == next.rule && one.path == next.path && one.message == next.message;
    says_the_same
        && one.line == next.line
        && next.input_span.start - one.input_span.start <= SHOWN_AFTER
}

fn verdict_line(report: &Report, source: Source) -> String {
    let file = source.file.map(|file| harmless(file) + ": ").unwrap_or_default();
    let line = source.line.map(|line| format!("line {line}: ")).unwrap_or_default();
    let verdict = report.verdict.name();
    let mut records = count(report.records.len() + report.omitted, "record");
    if report.omitted > 0 {
        records += &format!(" ({} not shown)", report.omitted);
    }
    let findings = count(report.findings.len(), "finding");
    format!("{file}{line}verdict: {verdict} ({records}, {findings})")
}

fn render(group: &[&Diagnostic], source: Source, options: &Options) -> String {
    let first = group[0];
    let line = first.line + source.line.unwrap_or(1) - 1;
    let level =
        if options.trusts_at(first.rule, &first.path) { Level::NOTE } else { Level::WARNING };
    let level = level.with_name(first.rule.exactness().map_or("finding", Exactness::name));
    let title = format!("{}: {}", first.rule.name(), harmless(&first.message));
    let mut shown = Group::with_title(level.primary_title(title).id(first.rule.code()));

    let excerpt = Excerpt::of(source.bytes, group);
    let is_clipped = excerpt.starts_inside_line;
    let annotations = group
        .iter()
        .zip(excerpt.spans)
        .map(|(diagnostic, span)| AnnotationKind::Primary.span(span).label(label(diagnostic)));
    let snippet = Snippet::source(excerpt.text)
        .line_start(line + excerpt.skipped_lines)
        .annotations(annotations);
    // The renderer counts the column in the excerpt, which is wrong once its start is clipped.
    if is_clipped {
        let origin = Origin::path(harmless(source.name)).line(line).char_column(first.column);
        shown = shown.element(origin).element(snippet);
    } else {
        shown = shown.element(snippet.path(harmless(source.name)));
    }
    if !first.path.is_empty() {
        let path = clip(&first.path, LONGEST_QUOTE);
        shown = shown.element(Level::NOTE.with_name("path").message(path));
    }
    Renderer::styled().term_width(WIDTH).render(&[shown]) + "\n"
}

/// What a record did to its span. A finding has no label.
fn label(diagnostic: &Diagnostic) -> Option<String> {
    let replacement = diagnostic.replacement.as_deref()?;
    Some(match (replacement, diagnostic.input_span.is_empty()) {
        ("", true) => "here".to_owned(),
        ("", false) => "removed".to_owned(),
        (text, true) => format!("added {}", clip(text, LONGEST_QUOTE)),
        (text, false) => format!("now {}", clip(text, LONGEST_QUOTE)),
    })
}
