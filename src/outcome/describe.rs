//! Gives records and findings their lines, columns and paths, through both stages.

use std::ops::Range;

use super::position::Offsets;
use super::{Diagnostic, Outcome};
use crate::json::{clip, paths};
use crate::lexicon::{self, Zone};
use crate::record::Record;
use crate::rule::{Rule, Stage};
use crate::text::{count, first_line, whole_characters};

/// In characters.
const LONGEST_QUOTATION: usize = 60;
/// So many bytes are read for the words to quote.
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
        Self { outcome, syntax, schema: Offsets::take(&mut records, Stage::Schema, 0) }
    }

    /// The record of a cut, and where the cut is in the output.
    pub fn cut(&self) -> Option<(Record, usize)> {
        let records = &self.outcome.records;
        records.rules().find(|&rule| rule == Rule::CutOff)?;
        let cuts = records.iter().enumerate().filter(|(_, record)| record.rule() == Rule::CutOff);
        self.record(cuts.last()?.0)
    }

    pub fn records(&self, indexes: impl Iterator<Item = usize>) -> Vec<Diagnostic> {
        self.place(indexes.filter_map(|index| {
            let (record, offset) = self.record(index)?;
            let span = record.span().start as usize..record.span().end as usize;
            let input_span =
                if index < self.syntax.len { span.clone() } else { self.in_input(span.clone()) };
            let replacement = Some(record.replacement().to_owned());
            let mut diagnostic =
                Diagnostic { span, replacement, ..unplaced(record.rule(), input_span) };
            if record.rule().drops_words() {
                diagnostic.message += &self.quotation(record.rule(), diagnostic.input_span.clone());
            }
            Some((offset, diagnostic))
        }))
    }

    pub fn findings(&self) -> Vec<Diagnostic> {
        self.place(self.outcome.findings().iter().map(|finding| {
            let between_stages =
                self.schema.to_input(finding.span.start)..self.schema.to_input(finding.span.end);
            let diagnostic = unplaced(finding.rule, self.in_input(between_stages));
            (
                finding.span.start,
                Diagnostic {
                    message: finding.message.clone().unwrap_or(diagnostic.message),
                    lacked_key: finding.lacked_key.clone(),
                    ..diagnostic
                },
            )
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
        match index.checked_sub(self.syntax.len) {
            Some(index) => self.schema.record(index),
            None => {
                self.syntax.record(index).map(|(record, at)| (record, self.schema.to_output(at)))
            }
        }
    }

    /// The input that a span of the first stage's output came from.
    pub fn in_input(&self, span: Range<usize>) -> Range<usize> {
        let input = &self.outcome.input;
        let start = self.syntax.to_input(span.start).min(input.len());
        // Going by its last byte leaves out whatever was removed directly after it.
        let last = span.end.checked_sub(1).filter(|_| !span.is_empty());
        let end =
            last.map_or(start, |last| self.syntax.to_input(last) + 1).clamp(start, input.len());
        start..end + count(&input[end..input.len().min(end + 3)], |byte| byte & 0xC0 == 0x80)
    }

    /// Fills in the line, column and path of each diagnostic, given its offset in the output.
    fn place(&self, diagnostics: impl Iterator<Item = (usize, Diagnostic)>) -> Vec<Diagnostic> {
        let (offsets, mut diagnostics): (Vec<_>, Vec<_>) = diagnostics.unzip();
        let mut order: Vec<_> = (0..offsets.len()).collect();
        order.sort_by_cached_key(|&index| offsets[index]);
        for (&index, path) in
            order.iter().zip(paths(&self.outcome.json, order.iter().map(|&index| offsets[index])))
        {
            diagnostics[index].path = path;
        }
        order.sort_by_cached_key(|&index| diagnostics[index].input_span.start);
        let mut position = self.outcome.origin;
        for index in order {
            let diagnostic = &mut diagnostics[index];
            position = position.advance(&self.outcome.input, diagnostic.input_span.start);
            (diagnostic.line, diagnostic.column) = (position.line, position.column);
        }
        diagnostics
    }
}

pub fn unplaced(rule: Rule, input_span: Range<usize>) -> Diagnostic {
    let (span, message) = (input_span.clone(), rule.message().to_owned());
    Diagnostic {
        rule,
        span,
        input_span,
        line: 0,
        column: 0,
        path: String::new(),
        replacement: None,
        message,
        lacked_key: None,
    }
}
