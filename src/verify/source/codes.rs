//! Finds an identifier only where it is whole.

use super::words::tokens;
use super::{Places, Source, grouped};

/// With fewer, it is a number, a date or a version.
const DIGITS_OF_DOTTED_CODE: usize = 9;

impl Source {
    /// `INV-2026` is not in `INV-2026-0042` or `INV-2026-B`, but `TiO2` is in `TiO2-based`.
    pub(super) fn find_identifier(&self, identifier: &str) -> Places {
        let len = tokens(identifier).map(|token| token.len()).sum::<usize>();
        let is_whole = |&place: &usize| {
            let (text, mut passed) = (&self.0.folded.text, 0);
            let own = tokens(&text[place..]).take_while(|token| {
                passed += token.len();
                passed <= len
            });
            let end = place + own.last().map_or(0, |last| last.end);
            !goes_on(&text[end..]) && !self.has_more_groups(place, end)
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

    /// Whether a stretch of groups, as of an IBAN, has another like them beside it in its cell.
    fn has_more_groups(&self, start: usize, end: usize) -> bool {
        let folded = &self.0.folded;
        let (text, cell) = (&folded.text, folded.cell(folded.cell_at(start)));
        let has_digit = |group: &&str| group.contains(|next: char| next.is_ascii_digit());
        let groups = Vec::from_iter(text[start..end].split(' '));
        if groups.iter().copied().filter(has_digit).count() < 2 || end > cell.end {
            return false;
        }
        let is_group =
            |word: &str| has_digit(&word) && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let before =
            text[cell.start..start].strip_suffix(' ').and_then(|before| before.rsplit(' ').next());
        let after = text[end..cell.end].strip_prefix(' ').and_then(|after| after.split(' ').next());
        let (first, last) = (groups[0].len(), groups[groups.len() - 1].len());
        // A last group that is shorter than the one before it has ended the code.
        let may_go_on = last >= groups[groups.len() - 2].len();
        before.is_some_and(|word| is_group(word) && word.len() == first)
            || may_go_on
                && after
                    .map(|word| word.trim_end_matches([',', '.', ';', ')']))
                    .is_some_and(|word| is_group(word) && word.len() <= last + 2)
    }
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
