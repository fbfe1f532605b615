//! The inspector, which hands what the scan shows it to the modules for each kind of finding.
//!
//! As a [`Visitor`] it sees every string. As a [`Sifter`] it sees only those that the masks flag.

use std::ops::Range;

use super::blanks::{self, Blankness};
use super::findings::{Findings, Weigh};
use super::keys::Keys;
use super::purpose::key_before;
use super::stand_ins::{omitted_code, omitted_items, truncation};
use super::written::{body_of, line_start};
use super::{leaks, numbers, routing, strings, swallowed};
use crate::json::{decode, decode_piece};
use crate::rule::{Rule, RuleSet};
use crate::scan::{Sifter, Visitor};
use crate::text::utf8::{REPLACEMENT, REPLACEMENT_END};
use crate::text::{Slice, backslash, first_bytes, is_space, skip, starts_with_ignoring_case};

/// How many bytes of the document's first string show that it starts again.
const OPENING_LEN: usize = 3;

pub struct Inspector<'a> {
    json: &'a str,
    /// The rules that led to `json`.
    repairs: RuleSet,
    pub findings: Findings<'a>,
    keys: Keys<'a>,
    oddities: Oddities,
    /// The start of the first key or string, once that is needed.
    opening: Option<&'a [u8]>,
    /// The surest blank so far.
    blankness: Blankness,
    /// Numbers before here have been looked at.
    numbers_end: usize,
}

/// What the current string has shown. With any of these, it gets a closer look at its end.
#[derive(Clone, Copy, Default, PartialEq)]
struct Oddities {
    has_unintended_escape: bool,
    may_hide_text: bool,
    has_control_in_word: bool,
    has_escape_or_tag: bool,
    may_start_argument: bool,
    may_have_lost_letter: bool,
    has_link: bool,
    has_closing_tag: bool,
    has_routing_header: bool,
}

impl Sifter for Inspector<'_> {
    #[inline(always)]
    fn key(&mut self, span: Range<usize>) {
        self.keys.add(span.clone(), &self.json.as_bytes()[span.start + 1..span.end - 1]);
    }

    #[inline(never)]
    fn suspect(&mut self, span: Range<usize>) {
        let is_key = self.is_key(&span);
        self.look_at_ends(span.clone(), is_key);
        // With no oddity, escape or tag, the full inspection would not look any closer.
        if self.oddities != Oddities::default()
            || memchr::memchr2(b'\\', b'<', &self.json.as_bytes()[span.clone()]).is_some()
        {
            self.odd_string(span, is_key);
        }
    }

    #[inline(never)]
    fn joined_numbers(&mut self, at: usize) {
        let bytes = self.json.as_bytes();
        if at >= self.numbers_end {
            let numbers = numbers::around(bytes, at);
            self.numbers_end = numbers.end;
            if bytes[..numbers.start].ends_with(b"[") {
                self.look_for_split_number(numbers.start);
            }
        }
    }

    #[inline(always)]
    fn word_escape(&mut self, at: usize) {
        if let Some(rule) = unintended_escape(self.json.as_bytes(), at) {
            self.findings.add(rule, at..at + 2);
        }
    }

    #[inline(never)]
    fn note(&mut self, at: usize) {
        let (before, words) = self.json.as_bytes().split_at(at);
        // Directly after a backslash, `at` is inside the escape that the words start with.
        if before.ends_with(b"\\") || omitted_code::may_open_note(words) {
            let start = line_start(before);
            if omitted_code::line_omits(&self.json.as_bytes()[start..]) {
                self.findings.add(Rule::OmittedCode, start..start + 1);
            }
        }
    }
}

impl Visitor for Inspector<'_> {
    #[inline(always)]
    fn string(&mut self, span: Range<usize>) {
        let is_key = self.is_key(&span);
        self.look_at_ends(span.clone(), is_key);
        if !self.repairs.is_empty() {
            self.look_for_swallowed(span.clone(), is_key);
        }
        if self.oddities != Oddities::default() {
            self.odd_string(span.clone(), is_key);
            if is_key {
                self.keys.add(span.clone(), decode(self.json.part(span)).as_bytes());
            }
        } else if is_key {
            self.key(span);
        }
    }

    #[inline(always)]
    fn oddity(&mut self, at: usize) {
        let bytes = self.json.as_bytes();
        let seen = &mut self.oddities;
        seen.may_hide_text |= strings::may_be_hidden(&bytes[at..]);
        match bytes[at..] {
            [b'<', ..] => {
                seen.has_escape_or_tag = true;
                seen.has_closing_tag |= bytes[at..].starts_with(b"</");
                seen.may_start_argument |= leaks::may_start_argument(&bytes[at..]);
            }
            [b'=', ..] => seen.has_routing_header |= routing::is_header(bytes, at),
            [b'(', ..] => seen.has_link |= bytes[at..].starts_with(b"(http"),
            [REPLACEMENT_END, ..] => {
                seen.may_have_lost_letter |= bytes[..=at].ends_with(REPLACEMENT)
            }
            [b'\\', b'u', ..] => {
                seen.may_have_lost_letter |= starts_with_ignoring_case(&bytes[at..], r"\ufffd");
                seen.has_escape_or_tag = true;
                seen.may_start_argument |= bytes[at..].starts_with(br"\u003c");
                seen.has_control_in_word |= strings::is_control_in_word(bytes, at);
            }
            [b'\\', letter, ..] => {
                seen.has_escape_or_tag = true;
                if letter == b'n' && omitted_code::line_omits(&bytes[at + 2..]) {
                    self.findings.add(Rule::OmittedCode, at + 2..at + 3);
                }
                if !seen.has_unintended_escape
                    && let Some(rule) = unintended_escape(bytes, at)
                {
                    seen.has_unintended_escape = self.findings.add(rule, at..at + 2);
                }
            }
            _ => {}
        }
    }

    #[inline(always)]
    fn bracket(&mut self, at: usize) {
        match self.json.as_bytes()[at] {
            b'{' => self.keys.open(),
            b'}' => self.keys.close(at, &mut self.findings),
            b'[' => self.look_for_split_number(at + 1),
            _ => {}
        }
    }
}

impl<'a> Inspector<'a> {
    #[inline(always)]
    pub fn new(json: &'a str, repairs: RuleSet, weigh: Option<Weigh<'a>>) -> Self {
        Self {
            json,
            repairs,
            findings: Findings::weighed_by(weigh),
            keys: Keys::new(json),
            oddities: Oddities::default(),
            opening: None,
            blankness: Blankness::None,
            numbers_end: 0,
        }
    }

    /// Adds the findings that depend on the whole value.
    #[inline(always)]
    pub fn finish(&mut self) {
        if self.blankness > Blankness::None {
            self.add_blanks();
        }
    }

    #[cold]
    fn add_blanks(&mut self) {
        let (rule, least) = if blanks::has_only_blanks(self.json) {
            (Rule::OnlyPlaceholders, Blankness::Slight)
        } else {
            (Rule::Placeholder, Blankness::SaysWhat)
        };
        if self.blankness >= least {
            for (token, _) in blanks::leaves(self.json).filter(|&(_, own)| own >= least) {
                self.findings.add(rule, token.span);
            }
        }
    }

    #[inline(always)]
    fn look_for_split_number(&mut self, start: usize) {
        let was_repaired = !self.repairs.is_empty();
        if let Some(span) = numbers::split_number(self.json.as_bytes(), start, was_repaired) {
            self.findings.add(Rule::SplitNumber, span);
        }
    }

    #[inline(always)]
    fn is_key(&self, span: &Range<usize>) -> bool {
        match &self.json.as_bytes()[span.end..] {
            // Most strings have no white space after them.
            [next @ b'!'..=u8::MAX, ..] => *next == b':',
            after => skip(after, is_space).starts_with(b":"),
        }
    }

    /// Looks for what a string's first or last bytes give away.
    #[inline(always)]
    fn look_at_ends(&mut self, span: Range<usize>, is_key: bool) {
        let written = &self.json.as_bytes()[span.clone()];
        let first = written[1];
        // A key stands for the rest only with an ellipsis, so one that starts a word does not.
        if omitted_items::may_stand_for_rest(first) && !(is_key && first.is_ascii_alphanumeric()) {
            self.look_for_rest(span.clone(), is_key);
        }
        if !is_key {
            if let Some(rule) = truncation::closing_note(written) {
                self.findings.add(rule, span.clone());
            }
            if blanks::may_be_blank(body_of(written)) {
                self.look_at_blank(span);
            }
        }
    }

    #[inline(never)]
    fn look_at_blank(&mut self, span: Range<usize>) {
        if self.blankness < Blankness::SaysWhat {
            let key = decode_piece(key_before(self.json, span.start));
            let own = blanks::blankness(&key, &decode(self.json.part(span)));
            self.blankness = self.blankness.max(own);
        }
    }

    /// Follows up the oddities of the string that has just ended, and forgets them.
    #[inline(never)]
    fn odd_string(&mut self, span: Range<usize>, is_key: bool) {
        let seen = std::mem::take(&mut self.oddities);
        if seen.may_hide_text
            && self.findings.wants(Rule::HiddenCharacters)
            && strings::hides_text(self.json.part(span.clone()))
        {
            self.findings.add(Rule::HiddenCharacters, span.clone());
        }
        if is_key { self.odd_key(span, seen) } else { self.odd_value(span, seen) }
    }

    fn odd_value(&mut self, span: Range<usize>, seen: Oddities) {
        let written = self.json.part(span.clone());
        let body = written.part(1..written.len() - 1);
        if seen.has_control_in_word || seen.may_have_lost_letter && self.has_lost_letter(written) {
            self.findings.add(Rule::ControlInWord, span.clone());
        }
        if seen.has_link && strings::has_linked_name(body) {
            self.findings.add(Rule::LinkedName, span.clone());
        }
        // Each later line was looked at with the `\n` before it.
        if body.contains('\\') && omitted_code::line_omits(&written.as_bytes()[1..]) {
            self.findings.add(Rule::OmittedCode, span.start + 1..span.start + 2);
        }
        let runs_on = || seen.may_start_argument && leaks::runs_into_next_argument(body);
        let closes_own_key = || {
            seen.has_closing_tag
                && leaks::closes_own_key(key_before(self.json, span.start), written)
        };
        if seen.has_routing_header
            || leaks::ends_in_leaked_markup(body.as_bytes())
            || runs_on()
            || closes_own_key()
        {
            self.findings.add(Rule::LeakedMarkup, span);
        }
    }

    /// Where jmend wrote a U+FFFD itself, its record says so, and no finding needs to.
    fn has_lost_letter(&self, string: &str) -> bool {
        let may_be_own =
            self.repairs.contains(Rule::InvalidUtf8) || self.repairs.contains(Rule::LoneSurrogate);
        !may_be_own && strings::has_lost_letter(&decode(string))
    }

    fn odd_key(&mut self, span: Range<usize>, seen: Oddities) {
        let written = self.json.part(span.clone());
        let key = decode(written);
        if seen.has_routing_header || key.contains('<') && leaks::key_holds_markup(&key) {
            self.findings.add(Rule::LeakedMarkup, span);
        } else if swallowed::key_holds_json(&key) {
            self.findings.add(Rule::SwallowedStructure, span);
        }
    }

    #[inline(never)]
    fn look_for_rest(&mut self, span: Range<usize>, is_key: bool) {
        let (before, rest) = self.json.as_bytes().split_at(span.start);
        if omitted_items::stands_for_rest(before, &rest[1..span.len() - 1], is_key) {
            self.findings.add(Rule::OmittedItems, span);
        }
    }

    #[inline(never)]
    fn look_for_swallowed(&mut self, span: Range<usize>, is_key: bool) {
        let written = &self.json.as_bytes()[span.clone()];
        let body = body_of(written);
        if is_key && swallowed::key_holds_member(body) {
            self.findings.add(Rule::SwallowedStructure, span.clone());
        }
        let holds_items =
            body.contains(&b'\\') && swallowed::string_holds_items(body, self.repairs);
        if holds_items || swallowed::string_runs_on(body, self.repairs) {
            self.findings.add(Rule::SwallowedStructure, span.clone());
        } else if swallowed::took_in_next(self.json.as_bytes(), span.clone(), self.repairs) {
            self.findings.add(Rule::SwallowedMember, span.clone());
        }
        if self.repairs.contains(Rule::RawControl) {
            let opening = *self.opening.get_or_insert(first_bytes(body, OPENING_LEN));
            if body.contains(&b'\\')
                && !opening.is_empty()
                && swallowed::string_holds_restart(written, opening)
            {
                self.findings.add(Rule::SwallowedStructure, span);
            }
        }
    }
}

#[inline(always)]
fn unintended_escape(json: &[u8], at: usize) -> Option<Rule> {
    if backslash::is_unintended(json, at) {
        Some(Rule::UnintendedEscape)
    } else if backslash::splits_relative_path(json, at) {
        Some(Rule::PathEscape)
    } else {
        None
    }
}
