//! Numbers in English words.

use bigdecimal::BigDecimal;

use super::{decimal, scaled};
use crate::text::{Words, is_among};
use crate::verify::source::words::tokens;

static SMALL: Words = Words::of(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen",
);
static ORDINALS: Words = Words::of(
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
);
static TENS: Words = Words::of("twenty thirty forty fifty sixty seventy eighty ninety");
const OTHER_WORDS: [(&str, &str); 6] = [
    ("once single", "1"),
    ("twice double both pair couple", "2"),
    ("thrice triple", "3"),
    ("dozen", "12"),
    ("half", "0.5"),
    ("quarter", "0.25"),
];
const SCALES: [(&str, u32); 7] = [
    ("hundred", 2),
    ("thousand", 3),
    ("lakh", 5),
    ("million", 6),
    ("crore", 7),
    ("billion", 9),
    ("trillion", 12),
];

/// `seven`, `twenty-one`, `third`, `two hundred and five`, `a dozen`.
pub fn in_words(text: &str) -> Vec<(BigDecimal, usize)> {
    let mut found = Vec::new();
    // Where the number in progress starts, its finished thousands, and the rest.
    let mut open: Option<(usize, u64, u64)> = None;
    let mut reached = 0;
    for token in tokens(text).chain(std::iter::once(text.len()..text.len())) {
        let (word, adjoins) =
            (&text[token.clone()], matches!(&text[reached..token.start], " " | "-"));
        reached = token.end;
        let small = SMALL
            .position(word)
            .or(ORDINALS.position(word))
            .or(TENS.position(word).map(|tens| 20 + 10 * tens));
        let power =
            SCALES.iter().find(|(name, _)| *name == word).map(|&(_, power)| 10u64.pow(power));
        let extended =
            open.filter(|_| adjoins).and_then(|(start, thousands, rest)| match (small, power) {
                (Some(small), _)
                    if rest % 100 == 0 && thousands + rest > 0
                        || small < 10 && rest % 10 == 0 && rest % 100 >= 20 =>
                {
                    Some((start, thousands, rest + small))
                }
                (_, Some(100)) if rest < 100 => Some((start, thousands, rest * 100)),
                (_, Some(power)) if power > 100 => {
                    Some((start, thousands.checked_add(rest.checked_mul(power)?)?, 0))
                }
                _ => (word == "and" && rest % 100 == 0 && thousands + rest > 0)
                    .then_some((start, thousands, rest)),
            });
        if let (Some((start, thousands, rest)), None) = (open, extended) {
            let number = (BigDecimal::from(thousands) + BigDecimal::from(rest)).normalized();
            found.extend((word == "percent").then(|| (scaled(&number, -2), start)));
            found.push((number, start));
        }
        let follows_digits =
            text[..token.start].trim_end_matches(' ').ends_with(|last: char| last.is_ascii_digit());
        open = extended
            .or(small.or(power.filter(|_| !follows_digits)).map(|value| (token.start, 0, value)));
        let other = OTHER_WORDS
            .iter()
            .find(|(words, _)| !word.is_empty() && is_among(word.as_bytes(), words));
        found.extend(other.and_then(|(_, value)| Some((decimal(value)?, token.start))));
    }
    found
}
