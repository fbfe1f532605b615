//! Finds an identifier only where it is whole.

use std::ops::Range;

use super::words::Breaks;
use super::{Places, Source, grouped, start_in};
use crate::text::Slice;
use crate::verify::facts::chars::{has_digit, is_figures, starts_with_digit};
use crate::verify::facts::{Kind, tokens};

/// With fewer letters and digits, a token with dots is a number, a date or a version.
const SHORTEST_DOTTED_CODE: usize = 9;
/// With fewer, digits that end in a group of three are more often a piece of an amount.
const DIGITS_IN_ANY_GROUPS: usize = 7;
/// In a longer identifier, a slash that it lacks is between two things, unless those are one code.
const LONGEST_ACROSS_SLASH: usize = 15;
/// After a dash, a token this short goes on with a code, and a longer one is a word.
const LONGEST_SUFFIX: usize = 2;
/// The next group of a code is at most this much longer than the one before it.
const MOST_GROWTH_OF_GROUP: usize = 2;

impl Source {
    /// `INV-2026` is not in `INV-2026-0042` or `INV-2026-B`, but `TiO2` is in `TiO2-based`.
    pub(super) fn find_identifier(&self, identifier: &str) -> Places {
        let mut places = self.0.words.find(identifier, Breaks::Loose);
        places.retain(|&place| {
            let span = self.span_of(identifier, place);
            !self.is_piece(&span) && !self.joins_several(identifier, &span)
        });
        // A value may leave the dots out, but not move them: `192.168.1.110` is not `192.168.11.10`.
        if !places.is_empty() || identifier.contains([',', '.']) {
            return places;
        }
        let text = &self.0.folded.text;
        let dotted = self.0.dotted_codes.get_or_init(|| Box::new(grouped(dotted_codes(text))));
        dotted.get(&without_marks(identifier)).cloned().unwrap_or_default()
    }

    /// Where the letters and digits of `phrase` stand, if they start at `place`.
    fn span_of(&self, phrase: &str, place: usize) -> Range<usize> {
        let len: usize = tokens(phrase).map(|token| token.len()).sum();
        let mut passed = 0;
        let own = tokens(self.0.folded.text.part(place..)).take_while(|token| {
            passed += token.len();
            passed <= len
        });
        place..place + own.last().map_or(0, |last| last.end)
    }

    /// Whether `span` is only a piece of something longer.
    fn is_piece(&self, span: &Range<usize>) -> bool {
        let folded = &self.0.folded;
        self.0.facts.is_piece(folded, span)
            || starts_with_suffix(folded.text.part(span.end..))
            || self.has_more_groups(span)
    }

    /// Whether `span` has the characters of `identifier` only by running separate things together.
    fn joins_several(&self, identifier: &str, span: &Range<usize>) -> bool {
        let written = self.0.folded.text.part(span.clone());
        let adds = |mark: char| written.contains(mark) && !identifier.contains(mark);
        let is_one_code = self.facts_at(span.start).any(|fact| fact.kind == Kind::Code);
        // `72100-50` is roubles and kopecks.
        let joins_cents = adds('-') && is_figures_with_cents(written);
        let joins_phrases = "(),;|".chars().any(adds);
        let joins_alternatives =
            adds('/') && !is_one_code && identifier.len() > LONGEST_ACROSS_SLASH;
        // `145000` is not in `1'145'000`, but `132748` is in `13 27 48`.
        let joins_thousands = identifier.len() < DIGITS_IN_ANY_GROUPS
            && written.len() > identifier.len()
            && is_figures(identifier)
            && tokens(written).last().is_some_and(|last| last.len() == "000".len())
            && !is_one_code;
        joins_cents || joins_phrases || joins_alternatives || joins_thousands
    }

    /// Whether a stretch of groups, as of an IBAN, has another like them beside it in its cell.
    fn has_more_groups(&self, span: &Range<usize>) -> bool {
        let folded = &self.0.folded;
        let cell = folded.cell_around(span.start);
        let groups = Vec::from_iter(folded.text.part(span.clone()).split(' '));
        if groups.iter().filter(|group| has_digit(group)).count() < 2 || span.end > cell.end {
            return false;
        }
        let is_group =
            |word: &str| has_digit(word) && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let has_earlier = last_word(folded.text.part(cell.start..span.start))
            .is_some_and(|word| is_group(word) && word.len() == groups[0].len());
        let last_len = groups[groups.len() - 1].len();
        // A last group that is shorter than the one before it has ended the code.
        let may_go_on = last_len >= groups[groups.len() - 2].len();
        let has_later = next_word(folded.text.part(span.end..cell.end))
            .is_some_and(|word| is_group(word) && word.len() <= last_len + MOST_GROWTH_OF_GROUP);
        // `QQ 48 21 73 C`
        let rest_of_cell = folded.cased.part(span.end..cell.end).trim_end();
        let has_check_letter =
            groups.len() > 2 && matches!(rest_of_cell.as_bytes(), [b' ', b'A'..=b'Z']);
        has_earlier || may_go_on && has_later || has_check_letter
    }
}

/// The word before the space that ends `text`.
fn last_word(text: &str) -> Option<&str> {
    text.strip_suffix(' ')?.rsplit(' ').next()
}

/// The word after the space that starts `text`, without its punctuation.
fn next_word(text: &str) -> Option<&str> {
    let word = text.strip_prefix(' ')?.split(' ').next()?;
    Some(word.trim_end_matches([',', '.', ';', ')']))
}

fn is_figures_with_cents(text: &str) -> bool {
    text.split_once('-')
        .is_some_and(|(whole, cents)| cents.len() == 2 && is_figures(whole) && is_figures(cents))
}

/// Whether `rest` goes on with a code, as `-0042` and `-B` do, and `-based` does not.
fn starts_with_suffix(rest: &str) -> bool {
    let Some(rest) = rest.strip_prefix(['-', '_']) else { return false };
    let is_short =
        tokens(rest).next().is_some_and(|next| next.start == 0 && next.len() <= LONGEST_SUFFIX);
    is_short || starts_with_digit(rest)
}

/// Codes such as `312.555.0164` and `123.456.789-09`, whose dots make them one token.
fn dotted_codes(text: &str) -> impl Iterator<Item = (String, usize)> {
    let is_part = |next: char| next.is_ascii_alphanumeric() || ".,/-".contains(next);
    text.split(move |next| !is_part(next)).filter_map(move |word| {
        let written = word.trim_end_matches(['.', ',']);
        if written.matches('.').count() < 2 || written.contains(',') {
            return None;
        }
        let code = without_marks(written);
        (code.len() >= SHORTEST_DOTTED_CODE).then(|| (code, start_in(text, word)))
    })
}

fn without_marks(code: &str) -> String {
    code.matches(char::is_alphanumeric).collect()
}
