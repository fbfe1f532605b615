//! Finds an identifier only where it is whole.

use std::ops::Range;

use super::{Places, Source, grouped};
use crate::text::Slice;
use crate::verify::facts::{Kind, tokens};

/// With fewer, it is a number, a date or a version.
const DIGITS_OF_DOTTED_CODE: usize = 9;
const DIGITS_IN_ANY_GROUPS: usize = 7;

impl Source {
    /// `INV-2026` is not in `INV-2026-0042` or `INV-2026-B`, but `TiO2` is in `TiO2-based`.
    pub(super) fn find_identifier(&self, identifier: &str) -> Places {
        let is_whole = |&place: &usize| {
            let (span, text) = (self.span_of(identifier, place), &self.0.folded.text);
            // `72100-50` is roubles and kopecks.
            let joins_cents =
                !identifier.contains('-') && is_figures_with_cents(text.part(span.clone()));
            let is_one_code = self.facts_at(place).any(|fact| fact.kind == Kind::Code);
            let joins_phrases = text.part(span.clone()).contains(|mark| {
                ("(),;|".contains(mark) || mark == '/' && !is_one_code && identifier.len() > 15)
                    && !identifier.contains(mark)
            });
            // `145000` is not in `1'145'000`, but `132748` is in `13 27 48`.
            let joins_figures = identifier.len() < DIGITS_IN_ANY_GROUPS
                && span.len() > identifier.len()
                && identifier.bytes().all(|byte| byte.is_ascii_digit())
                && tokens(text.part(span.clone())).last().is_some_and(|last| last.len() == 3)
                && !is_one_code;
            !self.0.facts.is_piece(&self.0.folded, &span)
                && !goes_on(text.part(span.end..))
                && !self.has_more_groups(span.start, span.end)
                && !joins_cents
                && !joins_figures
                && !joins_phrases
        };
        let places =
            Places::from_iter(self.0.words.find(identifier, false).into_iter().filter(is_whole));
        // A value may leave the dots out, but not move them: `192.168.1.110` is not `192.168.11.10`.
        if !places.is_empty() || identifier.contains([',', '.']) {
            return places;
        }
        let dotted = self
            .0
            .dotted_codes
            .get_or_init(|| Box::new(grouped(dotted_codes(&self.0.folded.text))));
        dotted.get(&without_marks(identifier)).cloned().unwrap_or_default()
    }

    /// Where the letters and digits of `phrase` stand, if they start at `place`.
    pub(super) fn span_of(&self, phrase: &str, place: usize) -> Range<usize> {
        let (len, mut passed) = (tokens(phrase).map(|token| token.len()).sum::<usize>(), 0);
        let own = tokens(self.0.folded.text.part(place..)).take_while(|token| {
            passed += token.len();
            passed <= len
        });
        place..place + own.last().map_or(0, |last| last.end)
    }

    /// Whether a stretch of groups, as of an IBAN, has another like them beside it in its cell.
    fn has_more_groups(&self, start: usize, end: usize) -> bool {
        let folded = &self.0.folded;
        let (text, cell) = (&folded.text, folded.cell(folded.cell_at(start)));
        let has_digit = |group: &&str| group.contains(|next: char| next.is_ascii_digit());
        let groups = Vec::from_iter(text.part(start..end).split(' '));
        if groups.iter().copied().filter(has_digit).count() < 2 || end > cell.end {
            return false;
        }
        let is_group =
            |word: &str| has_digit(&word) && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let before = text
            .part(cell.start..start)
            .strip_suffix(' ')
            .and_then(|before| before.rsplit(' ').next());
        let after =
            text.part(end..cell.end).strip_prefix(' ').and_then(|after| after.split(' ').next());
        let (first, last) = (groups[0].len(), groups[groups.len() - 1].len());
        // A last group that is shorter than the one before it has ended the code.
        let may_go_on = last >= groups[groups.len() - 2].len();
        // `QQ 48 21 73 C`
        let has_check_letter = groups.len() >= 3
            && matches!(
                folded.cased.part(end..cell.end).trim_end().as_bytes(),
                [b' ', b'A'..=b'Z']
            );
        has_check_letter
            || before.is_some_and(|word| is_group(word) && word.len() == first)
            || may_go_on
                && after
                    .map(|word| word.trim_end_matches([',', '.', ';', ')']))
                    .is_some_and(|word| is_group(word) && word.len() <= last + 2)
    }
}

fn is_figures_with_cents(text: &str) -> bool {
    let is_figures = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    text.split_once('-')
        .is_some_and(|(whole, cents)| cents.len() == 2 && is_figures(whole) && is_figures(cents))
}

fn goes_on(rest: &str) -> bool {
    rest.strip_prefix(['-', '_']).is_some_and(|rest| {
        tokens(rest).next().is_some_and(|next| {
            next.start == 0
                && (next.len() <= 2 || rest.starts_with(|first: char| first.is_ascii_digit()))
        })
    })
}

/// Codes such as `312.555.0164` and `123.456.789-09`, whose dots make them one token.
fn dotted_codes(text: &str) -> impl Iterator<Item = (String, usize)> {
    let is_part = |next: char| next.is_ascii_alphanumeric() || ".,/-".contains(next);
    text.split(move |next| !is_part(next)).filter_map(move |word| {
        let code = Some(word.trim_end_matches(['.', ',']))
            .filter(|code| code.matches('.').count() > 1 && !code.contains(','))
            .map(without_marks)
            .filter(|code| code.len() >= DIGITS_OF_DOTTED_CODE)?;
        Some((code, word.as_ptr().addr() - text.as_ptr().addr()))
    })
}

fn without_marks(code: &str) -> String {
    code.matches(char::is_alphanumeric).collect()
}
