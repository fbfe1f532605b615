//! Whole numbers in words: any in English, and the small ones in some other languages.

use std::ops::Range;

use super::Spelled;
use crate::text::{Slice, Words};
use crate::verify::facts::chars::ends_with_digit;
use crate::verify::facts::tokens;

/// From two on, folded. The word for one is mostly an article.
#[rustfmt::skip]
const IN_OTHER_LANGUAGES: [(&str, &str); 8] = [
    ("de", "zwei drei vier funf sechs sieben acht neun zehn elf zwolf dreizehn vierzehn funfzehn"),
    ("fr", "deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze"),
    ("es", "dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince dieciseis diecisiete dieciocho diecinueve veinte"),
    ("pt", "dois tres quatro cinco seis sete oito nove dez onze doze treze catorze quinze"),
    ("it", "due tre quattro cinque sei sette otto nove dieci undici dodici tredici quattordici quindici"),
    ("nl", "twee drie vier vijf zes zeven acht negen tien elf twaalf dertien veertien vijftien"),
    ("pl", "dwa trzy cztery piec szesc siedem osiem dziewiec dziesiec"),
    ("ru", "два три четыре пять шесть семь восемь девять десять одиннадцать двенадцать"),
];
static SMALL: Words = Words::of(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen",
);
static ORDINALS: Words = Words::of(
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
);
static TENS: Words = Words::of("twenty thirty forty fifty sixty seventy eighty ninety");
/// Each with its power of ten.
const SCALES: [(&str, u32); 7] = [
    ("hundred", 2),
    ("thousand", 3),
    ("lakh", 5),
    ("million", 6),
    ("crore", 7),
    ("billion", 9),
    ("trillion", 12),
];

/// A number in words, as far as it has been read.
#[derive(Clone, Copy)]
struct Open {
    start: usize,
    end: usize,
    /// What the scales from a thousand up have finished.
    thousands: u64,
    /// What has come since the last of those.
    rest: u64,
    is_ordinal: bool,
    ending: Option<Ending>,
}

/// A number whose only scale is its last word. It keeps the word, since a range may share that:
/// `twelve to fifteen thousand`.
#[derive(Clone, Copy)]
struct Ending {
    count: u64,
    scale: &'static str,
}

impl Open {
    /// The number that `token` starts, if it starts one. `own_words` are those of the text's language.
    fn at(text: &str, token: Range<usize>, own_words: Option<&str>) -> Option<Self> {
        let word = text.part(token.clone());
        let lone_scale = || {
            let (_, factor) = scale(word)?;
            // In `2 million`, the word belongs to the figure.
            let follows_figure = ends_with_digit(text.part(..token.start).trim_end_matches(' '));
            (!follows_figure).then_some(factor)
        };
        let in_own_language = || {
            let mut numbered = (2..).zip(own_words?.split(' '));
            numbered.find(|&(_, own)| own == word).map(|(number, _)| number)
        };
        Some(Self {
            start: token.start,
            end: token.end,
            thousands: 0,
            rest: below_hundred(word).or_else(lone_scale).or_else(in_own_language)?,
            is_ordinal: ORDINALS.has(word.as_bytes()),
            ending: None,
        })
    }

    /// The number with the next word, if that goes on with it.
    fn extended(self, word: &str, end: usize) -> Option<Self> {
        if self.is_ordinal {
            return None;
        }
        let Self { thousands, rest, .. } = self;
        let next = Self { end, ending: None, is_ordinal: ORDINALS.has(word.as_bytes()), ..self };
        // `two hundred`, which any smaller number may follow
        let is_round = rest % 100 == 0 && thousands + rest > 0;
        // `twenty`, which a digit may follow
        let ends_in_tens = rest % 10 == 0 && rest % 100 >= 20;
        if let Some(small) = below_hundred(word) {
            let fits = is_round || ends_in_tens && small < 10;
            return fits.then(|| Self { rest: rest + small, ..next });
        }
        match scale(word) {
            Some((_, 100)) => (rest < 100).then(|| Self { rest: rest * 100, ..next }),
            Some((scale, factor)) => Some(Self {
                thousands: thousands.checked_add(rest.checked_mul(factor)?)?,
                rest: 0,
                ending: (thousands == 0).then_some(Ending { count: rest, scale }),
                ..next
            }),
            None => (word == "and" && is_round).then_some(self),
        }
    }

    fn spelled(self) -> Spelled {
        let number = self.thousands.saturating_add(self.rest);
        let figures = match self.ending {
            Some(Ending { count, scale }) => format!("{count} {scale}"),
            None if self.is_ordinal => format!("{number}th"),
            None => number.to_string(),
        };
        Spelled { span: self.start..self.end, figures }
    }
}

/// `seven`, `twenty-one`, `third`, `two hundred and five`.
pub fn numbers_in(text: &str, language: Option<&str>) -> Vec<Spelled> {
    let own_row = IN_OTHER_LANGUAGES.iter().find(|(own, _)| Some(*own) == language);
    let own_words = own_row.map(|&(_, words)| words);
    let mut found = Vec::new();
    let mut open = None::<Open>;
    let mut last_end = 0;
    for token in tokens(text) {
        let adjoins = matches!(text.part(last_end..token.start), " " | "-");
        last_end = token.end;
        if let Some(number) = open {
            if adjoins && let Some(longer) = number.extended(text.part(token.clone()), token.end) {
                open = Some(longer);
                continue;
            }
            found.push(number.spelled());
        }
        open = Open::at(text, token, own_words);
    }
    found.extend(open.map(Open::spelled));
    found
}

/// The value of one English word, such as `seven`, `seventh` or `seventy`.
pub fn below_hundred(word: &str) -> Option<u64> {
    if word == "thirtieth" {
        return Some(30);
    }
    let tens = || TENS.position(word).map(|index| 20 + 10 * index);
    SMALL.position(word).or_else(|| ORDINALS.position(word)).or_else(tens)
}

/// The name of the scale that `word` is, and its factor.
fn scale(word: &str) -> Option<(&'static str, u64)> {
    SCALES.iter().find(|(name, _)| *name == word).map(|&(name, power)| (name, 10u64.pow(power)))
}
