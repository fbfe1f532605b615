//! Findings: reasons to doubt a value that change none of its bytes. One pass over the output.

mod blanks;
mod excuses;
mod findings;
mod keys;
mod layout;
mod leaks;
mod numbers;
mod purpose;
mod stand_ins;
mod strings;
mod swallowed;

use std::ops::Range;

use blanks::Blankness;
pub use excuses::{Evidence, Excuses, Marker};
use findings::Weigh;
pub use findings::{Finding, Findings, MOST_OF_A_KIND, Standing};

use purpose::key_before;

use crate::json::decode;
use crate::rule::{Rule, RuleSet};
use crate::scan::{self, Job, Sifter, Visitor};
use crate::simd::Backend;
use crate::text::{Slice, backslash};
use crate::text::{is_space, skip, starts_with_ignoring_case};

/// `input` as text, if it is one strict array or object with no finding. It takes one pass, and
/// `None` proves nothing.
#[inline]
pub fn clear(backend: Backend, input: &[u8], max_depth: usize) -> Option<&str> {
    scan::sift(backend, input, max_depth, Screening)
}

/// The findings in `json`, in no order. `repairs` are the rules that led to it.
pub fn inspect(backend: Backend, json: &str, repairs: RuleSet, weigh: Weigh) -> Vec<Finding> {
    if repairs.is_empty() && clear(backend, json.as_bytes(), usize::MAX).is_some() {
        return Vec::new();
    }
    every_finding(backend, json, repairs, weigh)
}

fn every_finding(backend: Backend, json: &str, repairs: RuleSet, weigh: Weigh) -> Vec<Finding> {
    let mut inspector = Inspector::new(json, repairs, Some(weigh));
    scan::outline(backend, json, &mut inspector);
    inspector.finish();
    inspector.findings.list
}

struct Screening;

impl<'a> Job<'a> for Screening {
    type Sifter = Inspector<'a>;

    #[inline(always)]
    fn start(self, json: &'a str) -> Inspector<'a> {
        Inspector::new(json, RuleSet::default(), None)
    }

    #[inline(always)]
    fn is_clear(inspector: &mut Inspector<'a>) -> bool {
        inspector.finish();
        inspector.findings.list.is_empty()
    }
}

struct Inspector<'a> {
    json: &'a str,
    repairs: RuleSet,
    findings: Findings<'a>,
    keys: keys::Keys<'a>,
    oddities: Oddities,
    /// The start of the first key or string, once that is needed.
    opening: Option<&'a [u8]>,
    /// The surest blank so far.
    blankness: Blankness,
    /// Numbers before here have been looked at.
    numbers_end: usize,
}

/// What the current string has shown.
#[derive(Clone, Copy, Default, PartialEq)]
struct Oddities {
    has_unintended_escape: bool,
    may_hide: bool,
    has_control_in_word: bool,
    /// An escape or a tag.
    is_marked: bool,
    may_hold_markup: bool,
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
        self.look_at(span.clone(), is_key);
        // Without either, the full inspection would not look any closer.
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
        if before.ends_with(b"\\") || stand_ins::may_open_note(words) {
            let start = stand_ins::line_start(before);
            if stand_ins::line_omits(&self.json.as_bytes()[start..]) {
                self.findings.add(Rule::OmittedCode, start..start + 1);
            }
        }
    }
}

impl Visitor for Inspector<'_> {
    #[inline(always)]
    fn string(&mut self, span: Range<usize>) {
        let is_key = self.is_key(&span);
        self.look_at(span.clone(), is_key);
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
        let (bytes, seen) = (self.json.as_bytes(), &mut self.oddities);
        seen.may_hide |= strings::may_be_hidden(&bytes[at..]);
        match bytes[at..] {
            [b'<', ..] => {
                seen.is_marked = true;
                seen.has_closing_tag |= bytes[at..].starts_with(b"</");
                seen.may_hold_markup |= leaks::may_start_argument(&bytes[at..]);
            }
            [b'=', ..] => seen.has_routing_header |= leaks::is_routing_header(bytes, at),
            [b'(', ..] => seen.has_link |= bytes[at..].starts_with(b"(http"),
            [0xBD, ..] => {
                seen.may_have_lost_letter |= bytes[..=at].ends_with("\u{FFFD}".as_bytes())
            }
            [b'\\', b'u', ..] => {
                seen.may_have_lost_letter |= starts_with_ignoring_case(&bytes[at..], r"\ufffd");
                seen.is_marked = true;
                seen.may_hold_markup |= bytes[at..].starts_with(br"\u003c");
                seen.has_control_in_word |= strings::is_control_in_word(bytes, at);
            }
            [b'\\', letter, ..] => {
                seen.is_marked = true;
                if letter == b'n' && stand_ins::line_omits(&bytes[at + 2..]) {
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
    fn new(json: &'a str, repairs: RuleSet, weigh: Option<Weigh<'a>>) -> Self {
        let (findings, oddities, keys) =
            (Findings::weighed_by(weigh), Oddities::default(), keys::Keys::new(json));
        Self {
            json,
            repairs,
            findings,
            keys,
            oddities,
            opening: None,
            blankness: Blankness::None,
            numbers_end: 0,
        }
    }

    #[inline(always)]
    fn finish(&mut self) {
        if self.blankness > Blankness::None {
            self.add_blanks();
        }
    }

    #[cold]
    fn add_blanks(&mut self) {
        let (rule, least) = match blanks::has_only_blanks(self.json) {
            true => (Rule::OnlyPlaceholders, Blankness::Slight),
            false => (Rule::Placeholder, Blankness::SaysWhat),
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
            [next @ b'!'..=0xFF, ..] => *next == b':',
            after => skip(after, is_space).starts_with(b":"),
        }
    }

    #[inline(always)]
    fn look_at(&mut self, span: Range<usize>, is_key: bool) {
        let written = &self.json.as_bytes()[span.clone()];
        if stand_ins::may_stand_for_rest(written[1])
            && (!is_key || !written[1].is_ascii_alphanumeric())
        {
            self.look_for_rest(span.clone(), is_key);
        }
        if !is_key {
            if let Some(rule) = stand_ins::closing_note(written) {
                self.findings.add(rule, span.clone());
            }
            if blanks::may_be_blank(&written[1..written.len() - 1]) {
                self.look_at_blank(span);
            }
        }
    }

    #[inline(never)]
    fn look_at_blank(&mut self, span: Range<usize>) {
        if self.blankness < Blankness::SaysWhat {
            let key = ["\"", key_before(self.json, span.start), "\""].concat();
            let own = blanks::blankness(&decode(&key), &decode(self.json.part(span)));
            self.blankness = self.blankness.max(own);
        }
    }

    #[inline(never)]
    fn odd_string(&mut self, span: Range<usize>, is_key: bool) {
        let (written, seen) = (self.json.part(span.clone()), std::mem::take(&mut self.oddities));
        let body = written.part(1..written.len() - 1);
        if seen.may_hide
            && self.findings.wants(Rule::HiddenCharacters)
            && strings::hides_text(written)
        {
            self.findings.add(Rule::HiddenCharacters, span.clone());
        }
        if is_key {
            return self.odd_key(span, seen);
        }
        // Where jmend wrote the U+FFFD, its record says so.
        let is_own = || {
            [Rule::InvalidUtf8, Rule::LoneSurrogate].iter().any(|&rule| self.repairs.contains(rule))
        };
        if seen.has_control_in_word
            || seen.may_have_lost_letter && !is_own() && strings::has_lost_letter(&decode(written))
        {
            self.findings.add(Rule::ControlInWord, span.clone());
        }
        if seen.has_link && strings::has_linked_name(body) {
            self.findings.add(Rule::LinkedName, span.clone());
        }
        if body.contains('\\') && stand_ins::line_omits(&written.as_bytes()[1..]) {
            self.findings.add(Rule::OmittedCode, span.start + 1..span.start + 2);
        }
        if leaks::ends_in_leaked_markup(body.as_bytes())
            || seen.may_hold_markup && leaks::runs_into_next_argument(body)
            || seen.has_routing_header
            || seen.has_closing_tag
                && leaks::closes_own_key(key_before(self.json, span.start), written)
        {
            self.findings.add(Rule::LeakedMarkup, span);
        }
    }

    fn odd_key(&mut self, span: Range<usize>, seen: Oddities) {
        let written = self.json.part(span.clone());
        let key = decode(written);
        if seen.has_routing_header || key.contains('<') && leaks::key_holds_markup(&key) {
            self.findings.add(Rule::LeakedMarkup, span);
        } else if leaks::key_holds_json(&key) {
            self.findings.add(Rule::SwallowedStructure, span);
        }
    }

    #[inline(never)]
    fn look_for_rest(&mut self, span: Range<usize>, is_key: bool) {
        let (before, rest) = self.json.as_bytes().split_at(span.start);
        if stand_ins::stands_for_rest(before, &rest[1..span.len() - 1], is_key) {
            self.findings.add(Rule::OmittedItems, span);
        }
    }

    #[inline(never)]
    fn look_for_swallowed(&mut self, span: Range<usize>, is_key: bool) {
        let written = &self.json.as_bytes()[span.clone()];
        let body = &written[1..written.len() - 1];
        if is_key && swallowed::key_holds_member(body) {
            self.findings.add(Rule::SwallowedStructure, span.clone());
        }
        if body.contains(&b'\\') && swallowed::string_holds_items(body, self.repairs)
            || swallowed::string_runs_on(body, self.repairs)
        {
            self.findings.add(Rule::SwallowedStructure, span.clone());
        } else if swallowed::took_in_next(self.json.as_bytes(), span.clone(), self.repairs) {
            self.findings.add(Rule::SwallowedMember, span.clone());
        }
        if self.repairs.contains(Rule::RawControl) {
            let opening = *self.opening.get_or_insert(&body[..body.len().min(3)]);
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
    let is_plain = backslash::is_unintended(json, at).then_some(Rule::UnintendedEscape);
    is_plain.or_else(|| backslash::splits_relative_path(json, at).then_some(Rule::PathEscape))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sieve's masks must flag whatever the full inspection would find.
    #[test]
    fn the_sieve_clears_nothing_that_has_a_finding() {
        #[rustfmt::skip]
        const PARTS: &[&str] = &[
            r"\n", r"\t", r"\r", r"\b", r"\f", r"\\", r#"\""#, r"\u0000", r"\u202e", r"\u2026", r"\u001b[2D", " ", "    ",
            "a", "src", "ypes.ts", "imes", "rac{1}", "C:", "9", "_", "// ", "# ", "<!-- ", "/* ", "/// ", "{", "}", "[", "]",
            "(", ")", "<", ">", "...", "…", ".", "existing code", "Rest of the file", "the rest of the code", "其余代码不变",
            "truncated", "TRUNCATED", "（已截断）", "and 5 more", "98 more rows", "+3", "\u{202E}", "\u{E0041}", "YOUR_KEY",
            "KEY_HERE", "1_HERE", "ВАШ_", "XXX", "YYYY-MM-DD", "___", "{{x}}", "${x}", "NAME", "</tool_call>", "<|im_end|>",
            "</parameter>", "<parameter=a>", "</arg_value>", "<arg_key>", "<｜tool▁call▁end｜>", r#"", ""#, r#"": 1, ""#,
            "+", "Zeilen ongewijzigd", "\u{FFFD}", r"\ufffd", "analysis to=functions.f", "[a.md](http://a.md)", "</path>", "<b>",
            "your_", "Your ", "key", " here", "【请填写", "】", "Lines 1-5 of 9", "path", "--- ", "9 lines omitted", "' ",
            "<tool_call|>", "assistant", r"<\/tool_call>", "YOUR_KEY~A", "o", "eq", "ew", "$", "~", "%A%", "Output truncated",
        ];
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut cleared, mut found) = (0, 0);
        for _ in 0..60_000 {
            let text =
                String::from_iter((0..rng.usize(1..6)).map(|_| PARTS[rng.usize(..PARTS.len())]));
            let most_padding = [100, 1100][rng.usize(..2)];
            let (pad, blank) =
                (" ".repeat(rng.usize(..most_padding)), ["", "[Name]"][rng.usize(..2)]);
            let json = match rng.usize(..4) {
                0 => format!(r#"[{pad}"{blank}", "{text}"]"#),
                1 => format!(r#"{{{pad}"path": "{text}"}}"#),
                2 => {
                    let numbers = ["1", "200", "3.5", "400.50", "12", "-7"];
                    let each = |_| numbers[rng.usize(..6)].to_owned() + [",", ", "][rng.usize(..2)];
                    format!(r#"{{{pad}"a": [{}100]}}"#, String::from_iter((0..4).map(each)))
                }
                _ => format!(r#"{{{pad}"a": 2, "{text}": 3}}"#),
            };
            let is_strict = serde_json::from_str::<serde::de::IgnoredAny>(&json).is_ok();
            for backend in Backend::available() {
                let is_clear = clear(backend, json.as_bytes(), 16).is_some();
                let has_none = is_strict
                    && every_finding(backend, &json, RuleSet::default(), &|_| Standing::Refused)
                        .is_empty();
                assert!(has_none || !is_clear, "{backend:?} {}", json.replace(&pad, ""));
                (cleared, found) =
                    (cleared + usize::from(is_clear), found + usize::from(is_strict && !has_none));
            }
        }
        assert!(cleared > 20_000 && found > 5_000, "{cleared} {found}");
    }
}
