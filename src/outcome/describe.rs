//! Gives records and findings their lines, columns and paths, through both stages.

use std::ops::Range;

use super::position::{Offsets, is_continuation};
use super::{Diagnostic, Outcome};
use crate::json::{clip, paths};
use crate::lexicon::{self, Zone};
use crate::record::Record;
use crate::rule::{Rule, Stage};
use crate::text::{LONGEST_CHARACTER, count, first_line, whole_characters};

/// How many characters of dropped words a message quotes.
const LONGEST_QUOTATION: usize = 60;
/// How many bytes of dropped words are searched for the first that is not stock.
const LONGEST_STOCK: usize = 1024;

pub struct Describer<'a> {
    outcome: &'a Outcome<'a>,
    syntax: Offsets<'a>,
    schema: Offsets<'a>,
}

impl<'a> Describer<'a> {
    pub fn new(outcome: &'a Outcome) -> Self {
        let mut records = outcome.records.iter();
        let syntax = Offsets::take(&mut records, Stage::Syntax, outcome.origin.offset);
        let schema = Offsets::take(&mut records, Stage::Schema, 0);
        Self { outcome, syntax, schema }
    }

    /// The last record of a cut, and where the cut is in the output.
    pub fn cut(&self) -> Option<(Record, usize)> {
        let records = &self.outcome.records;
        // The rules alone are quicker to go through than the records.
        if !records.rules().any(|rule| rule == Rule::CutOff) {
            return None;
        }
        let cuts = records.iter().enumerate().filter(|(_, record)| record.rule() == Rule::CutOff);
        let (index, _) = cuts.last()?;
        self.record(index)
    }

    pub fn records(&self, indexes: impl Iterator<Item = usize>) -> Vec<Diagnostic> {
        self.place(indexes.filter_map(|index| {
            let (record, offset) = self.record(index)?;
            let rule = record.rule();
            let span = record.held_span();
            let is_of_syntax = index < self.syntax.len;
            let input_span = if is_of_syntax { span.clone() } else { self.in_input(span.clone()) };
            let replacement = Some(record.replacement().to_owned());
            let mut diagnostic = Diagnostic { span, replacement, ..unplaced(rule, input_span) };
            if rule.drops_words() {
                diagnostic.message += &self.quotation(rule, diagnostic.input_span.clone());
            }
            Some((offset, diagnostic))
        }))
    }

    pub fn findings(&self) -> Vec<Diagnostic> {
        self.place(self.outcome.findings().iter().map(|finding| {
            let Range { start, end } = finding.span;
            let between_stages = self.schema.to_input(start)..self.schema.to_input(end);
            let mut diagnostic = unplaced(finding.rule, self.in_input(between_stages));
            if let Some(message) = &finding.message {
                diagnostic.message.clone_from(message);
            }
            diagnostic.lacked_key.clone_from(&finding.lacked_key);
            (start, diagnostic)
        }))
    }

    /// The first words in `span` that are not stock. An empty span stands before words that another
    /// record removes.
    fn quotation(&self, rule: Rule, span: Range<usize>) -> String {
        let rest = &self.outcome.input[span.start..];
        let rest = whole_characters(rest, LONGEST_STOCK);
        let len =
            if span.is_empty() { count(rest, |byte| !b"{[".contains(&byte)) } else { span.len() };
        let words = &rest[..len.min(rest.len())];
        let zone = match rule {
            Rule::Preamble => Zone::Before,
            Rule::Explanation => Zone::After,
            _ => Zone::Label,
        };
        let unknown = &words[lexicon::first_unknown(words, zone, &|_| false).unwrap_or(0)..];
        let line = String::from_utf8_lossy(first_line(unknown.trim_ascii_start()));
        format!(": \"{}\"", clip(line.trim(), LONGEST_QUOTATION))
    }

    /// A record, and where its replacement starts in the output.
    pub fn record(&self, index: usize) -> Option<(Record, usize)> {
        if index >= self.syntax.len {
            return self.schema.record(index - self.syntax.len);
        }
        let (record, between_stages) = self.syntax.record(index)?;
        Some((record, self.schema.to_output(between_stages)))
    }

    /// The input that a span of the first stage's output came from.
    pub fn in_input(&self, span: Range<usize>) -> Range<usize> {
        let input = &self.outcome.input;
        let start = self.syntax.to_input(span.start).min(input.len());
        let end = if span.is_empty() {
            start
        } else {
            // Going by its last byte leaves out whatever was removed directly after it.
            (self.syntax.to_input(span.end - 1) + 1).clamp(start, input.len())
        };
        let after = &input[end..input.len().min(end + LONGEST_CHARACTER - 1)];
        start..end + count(after, is_continuation)
    }

    /// Fills in the line, column and path of each diagnostic, given its offset in the output.
    fn place(&self, diagnostics: impl Iterator<Item = (usize, Diagnostic)>) -> Vec<Diagnostic> {
        let (offsets, mut diagnostics): (Vec<_>, Vec<_>) = diagnostics.unzip();
        let mut order: Vec<_> = (0..offsets.len()).collect();
        // Paths take one walk through the output, and positions one through the input.
        order.sort_by_cached_key(|&index| offsets[index]);
        let paths = paths(&self.outcome.json, order.iter().map(|&index| offsets[index]));
        for (&index, path) in order.iter().zip(paths) {
            diagnostics[index].path = path;
        }
        order.sort_by_cached_key(|&index| diagnostics[index].input_span.start);
        let mut position = self.outcome.origin;
        for index in order {
            let diagnostic = &mut diagnostics[index];
            position = position.advance(&self.outcome.input, diagnostic.input_span.start);
            diagnostic.line = position.line;
            diagnostic.column = position.column;
        }
        diagnostics
    }
}

impl Outcome<'_> {
    /// Where in the output the text of a cut value ends.
    pub(crate) fn cut_offset(&self) -> Option<usize> {
        if self.is_complete() {
            return None;
        }
        Describer::new(self).cut().map(|(_, offset)| offset)
    }

    /// The input that each span of the first stage's output came from.
    pub(crate) fn input_spans(
        &self,
        spans: impl Iterator<Item = Range<usize>>,
    ) -> Vec<Range<usize>> {
        let describer = Describer::new(self);
        spans.map(|span| describer.in_input(span)).collect()
    }

    /// Each record and finding that is not trusted, with where it starts in the input.
    pub(crate) fn places_of_objections(&self) -> Vec<(Rule, usize)> {
        let starts = Vec::from_iter(self.records.iter().map(|record| record.held_span().start));
        let records = self.refused_records().map(|(index, rule)| (rule, starts[index]));
        let spans = self.input_spans(self.refused_findings().map(|finding| finding.span.clone()));
        let findings = self.objections().zip(spans).map(|(rule, span)| (rule, span.start));
        records.chain(findings).collect()
    }
}

/// A diagnostic with the rule's own message, and with no line, column or path yet.
pub fn unplaced(rule: Rule, input_span: Range<usize>) -> Diagnostic {
    Diagnostic {
        rule,
        span: input_span.clone(),
        input_span,
        line: 0,
        column: 0,
        path: String::new(),
        replacement: None,
        message: rule.message().to_owned(),
        lacked_key: None,
    }
}
