//! The excuses that the request gives: a marker was asked for, given by the user, or read in a file.

use std::ops::Range;

use super::studied::Studied;
use super::{Evidence, MOST_LOOKUPS, Marker};
use crate::inspect::leaks::{is_of_call, tags_in};
use crate::inspect::purpose::Purpose;
use crate::inspect::stand_ins::SHORTENED;
use crate::json::decode;
use crate::rule::Rule;
use crate::text::{Slice, words_in};

/// What a lost letter has become.
const LOST: &str = "\u{FFFD}";

impl Studied<'_> {
    /// Whether each marker of the finding is excused. `at` is where in the text the finding starts.
    pub fn request_excuses(&self, evidence: &dyn Evidence, rule: Rule, at: usize) -> bool {
        let is_blank = matches!(rule, Rule::Placeholder | Rule::OnlyPlaceholders);
        // `<owner>` in a description only shows the form of a value.
        let is_variable = is_blank && self.text.starts_with(['{', '$']);
        let may_be_asked =
            is_variable || matches!(rule, Rule::OmittedCode | Rule::TruncationMarker);
        let names_key = is_blank && self.names_key();
        self.markers(rule, at).into_iter().all(|span| {
            let is_in_patch = self.layout().is_patch;
            let marker = Marker { rule, text: &self.text, span, is_in_patch, names_key };
            let was_asked_for = may_be_asked && evidence.asks_for(&marker, &self.place.pointer());
            was_asked_for
                || evidence.user_gave(&marker, &self.key)
                || self.copies(evidence, &marker)
        })
    }

    /// Whether the marker is copied from something that the model read.
    fn copies(&self, evidence: &dyn Evidence, marker: &Marker) -> bool {
        may_be_copied(marker) && (evidence.was_read(marker) || self.keeps(evidence, marker))
    }

    /// Whether an edit keeps a marker that the text it replaces has too, and that one was read.
    fn keeps(&self, evidence: &dyn Evidence, marker: &Marker) -> bool {
        let replaced = self.sibling(Purpose::Replaced).or_else(|| self.sibling(Purpose::Sought));
        let Some(replaced) = replaced else { return false };
        let old = decode(replaced.text());
        let words = marker.text.part(marker.span.clone()).trim();
        let Some(at) = old.find(words) else { return false };
        let adds_none = self.text.matches(words).count() <= old.matches(words).count();
        let in_old = Marker { text: &old, span: at..at + words.len(), ..marker.clone() };
        adds_none && evidence.was_read(&in_old)
    }

    /// The parts of the text that a finding is about. Where none can be told, that is all of it.
    pub fn markers(&self, rule: Rule, at: usize) -> Vec<Range<usize>> {
        let text = &*self.text;
        let mut spans = match rule {
            Rule::OmittedCode => Vec::from([line_at(text, at)]),
            Rule::TruncationMarker => Vec::from_iter(last_opened_by(text, &['[', '(', '<', '（'])),
            Rule::LeakedMarkup => leaked_tags(text),
            Rule::ControlInWord => lost_letters(text),
            _ => Vec::new(),
        };
        if spans.is_empty() {
            spans.push(0..text.len());
        }
        spans
    }
}

fn line_at(text: &str, at: usize) -> Range<usize> {
    let start = text.part(..at).rfind('\n').map_or(0, |line_break| line_break + 1);
    let end = text.part(at..).find('\n').map_or(text.len(), |len| at + len);
    start..end
}

/// From the last of the `openers` to the end of the words.
fn last_opened_by(text: &str, openers: &[char]) -> Option<Range<usize>> {
    let words = text.trim_end();
    Some(words.rfind(openers)?..words.len())
}

/// The tag that `text` ends in, and the first tag of a call.
fn leaked_tags(text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    // A routing header has no clear ends.
    if text.contains("to=") {
        return spans;
    }
    if text.trim_end().ends_with('>') {
        spans.extend(last_opened_by(text, &['<']));
    }
    if let Some((at, tag)) = tags_in(text).find(|(_, tag)| is_of_call(tag)) {
        spans.push(at..at + tag.len);
    }
    spans.dedup();
    spans
}

fn lost_letters(text: &str) -> Vec<Range<usize>> {
    // A terminal code or a NUL is never copied, since the file would not show it.
    if text.contains(['\0', '\x1B']) {
        return Vec::new();
    }
    let lost = text.match_indices(LOST).map(|(at, _)| at..at + LOST.len());
    let mut spans = Vec::from_iter(lost.take(MOST_LOOKUPS));
    // The whole text stands for those that are not listed.
    if spans.len() == MOST_LOOKUPS {
        spans.push(0..text.len());
    }
    spans
}

/// Whether it is harmless to write the marker back as it was read.
fn may_be_copied(Marker { rule, text, span, .. }: &Marker) -> bool {
    let words = text.part(span.clone());
    // What a tool cut from its result is lost if the note of that is written back.
    let is_note_of_cut = || words.contains(char::is_numeric) || SHORTENED.any_of(&words_in(words));
    *rule == Rule::LeakedMarkup || words == LOST || *rule == Rule::OmittedCode && !is_note_of_cut()
}
