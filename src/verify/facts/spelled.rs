//! Numbers in words. A cell that has some is read once more with figures in their place, so that
//! `quarter to eight` is a time, and `twelve to fifteen thousand dollars` a range.

use std::ops::Range;

use regex::Regex;

use super::number::decimal;
use super::{Fact, Facts, Folded, Kind, Number, Surety, Text, pattern, tokens};
use crate::lazy::Lazy;
use crate::text::{Slice, Words, is_among};

/// From two on, folded. One is mostly an article.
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

static FRACTION: Lazy<Regex> = Lazy::new(|| {
    pattern(
        "(?:(?<three>three[ -]quarters)|(?<half>half)|quarter)(?: of)?(?: a)? (?<scale>[mb]illion|lakh|crore)|and one[ -]half",
    )
});
static SPOKEN: Lazy<Regex> = Lazy::new(|| {
    let digit = "(?:(?:double|triple) )?(?:oh|zero|one|two|three|four|five|six|seven|eight|nine)";
    pattern(&format!(r"(?-u:\b){digit}(?:,?[ -]{digit}){{5,14}}(?-u:\b)"))
});

/// Words that are a number, and that in figures.
struct Spelled {
    span: Range<usize>,
    figures: String,
}

/// All are only possible: `second` may be a unit.
pub fn read(text: &Text) -> Vec<Fact> {
    let mut spelled = Vec::from_iter(fractions(text.all()).chain(spoken_digits(text.all())));
    spelled.extend(in_words(text.all(), text.habits.language));
    spelled.sort_by_key(|each| each.span.start);
    spelled.dedup_by(|later, earlier| later.span.start < earlier.span.end);
    let cell_of = |each: &Spelled| text.folded.cell_at(each.span.start);
    let cells = spelled.chunk_by(|one, next| cell_of(one) == cell_of(next));
    let mut facts = Vec::from_iter(
        cells.flat_map(|all| read_again(text, text.folded.cell(cell_of(&all[0])), all)),
    );
    facts.extend(tokens(text.all()).filter_map(|span| {
        let (_, value) = OTHER_WORDS
            .iter()
            .find(|(words, _)| is_among(text.all().part(span.clone()).as_bytes(), words))?;
        let number = Number { readings: vec![decimal(value)?], ..Number::default() };
        Some(Fact::new(span, Kind::Number(number), false))
    }));
    facts
}

/// The facts of a cell that take in some of its numbers in words, each at the place of the first.
fn read_again(text: &Text, cell: Range<usize>, spelled: &[Spelled]) -> Vec<Fact> {
    let (cased, mut at) = (&text.folded.cased, cell.start);
    let (mut rewritten, mut places) = (String::new(), Vec::new());
    for Spelled { span, figures } in spelled {
        rewritten += cased.part(std::mem::replace(&mut at, span.end)..span.start);
        places.push(rewritten.len());
        rewritten += figures;
    }
    rewritten += cased.get(at..cell.end).unwrap_or_default();
    let facts = Facts::in_figures(&Text { folded: &Folded::new(&rewritten), ..*text }).all;
    let placed = |fact: Fact| {
        let first = places.partition_point(|&place| place < fact.span.start);
        let span = places
            .get(first)
            .filter(|&&place| place < fact.span.end)
            .map(|_| spelled[first].span.clone())?;
        Some(Fact { span, surety: Surety::Maybe, ..fact })
    };
    facts.into_iter().filter_map(placed).collect()
}

/// `a quarter of a million`, and the end of `three and one-half`.
fn fractions(text: &str) -> impl Iterator<Item = Spelled> {
    FRACTION.captures_iter(text).map(|found| {
        let share = match (found.name("three"), found.name("half")) {
            (Some(_), _) => "0.75",
            (_, Some(_)) => "0.5",
            _ => "0.25",
        };
        let figures = found
            .name("scale")
            .map_or("and a half".to_owned(), |scale| format!("{share} {}", scale.as_str()));
        Spelled { span: found.get_match().range(), figures }
    })
}

/// A telephone number as it is read out.
fn spoken_digits(text: &str) -> impl Iterator<Item = Spelled> {
    SPOKEN.find_iter(text).map(|found| {
        let (mut figures, mut times) = (String::new(), 1);
        for word in tokens(found.as_str()).map(|word| found.as_str().part(word)) {
            match word {
                "double" => times = 2,
                "triple" => times = 3,
                _ => {
                    figures += &small(word)
                        .unwrap_or(0)
                        .to_string()
                        .repeat(std::mem::replace(&mut times, 1))
                }
            }
        }
        Spelled { span: found.range(), figures }
    })
}

/// A number in English words, as far as it has been read.
#[derive(Clone, Copy)]
struct Open {
    start: usize,
    end: usize,
    /// What the scales so far have finished, and the rest.
    thousands: u64,
    rest: u64,
    is_ordinal: bool,
    /// The word of its one scale, if that has ended it. A range may share it.
    scale: Option<(&'static str, u64)>,
}

impl Open {
    /// With the next word, if that goes on.
    fn extended(self, word: &str, end: usize) -> Option<Self> {
        let Self { thousands, rest, .. } = self;
        let is_round = rest % 100 == 0 && thousands + rest > 0;
        let next = Self { end, scale: None, is_ordinal: ORDINALS.has(word.as_bytes()), ..self };
        match (small(word), scale(word)) {
            _ if self.is_ordinal => None,
            (Some(small), _) if is_round || small < 10 && rest % 10 == 0 && rest % 100 >= 20 => {
                Some(Self { rest: rest + small, ..next })
            }
            (_, Some((_, 100))) if rest < 100 => Some(Self { rest: rest * 100, ..next }),
            (_, Some((name, factor))) if factor > 100 => Some(Self {
                thousands: thousands.checked_add(rest.checked_mul(factor)?)?,
                rest: 0,
                scale: (thousands == 0).then_some((name, rest)),
                ..next
            }),
            _ => (word == "and" && is_round).then_some(self),
        }
    }

    fn spelled(self) -> Spelled {
        let number = self.thousands.saturating_add(self.rest);
        let figures = match self.scale {
            Some((name, count)) => format!("{count} {name}"),
            None if self.is_ordinal => format!("{number}th"),
            None => number.to_string(),
        };
        Spelled { span: self.start..self.end, figures }
    }
}

/// `seven`, `twenty-one`, `third`, `two hundred and five`.
fn in_words(text: &str, language: Option<&str>) -> Vec<Spelled> {
    let own_words = IN_OTHER_LANGUAGES.iter().find(|(own, _)| Some(*own) == language);
    let (mut found, mut open, mut reached) = (Vec::new(), None::<Open>, 0);
    for token in tokens(text) {
        let word = text.part(token.clone());
        let adjoins =
            matches!(text.part(std::mem::replace(&mut reached, token.end)..token.start), " " | "-");
        let extended = open.filter(|_| adjoins).and_then(|open| open.extended(word, token.end));
        found.extend(open.filter(|_| extended.is_none()).map(Open::spelled));
        // In `2 million`, the word is the figure's.
        let follows_digits = text
            .part(..token.start)
            .trim_end_matches(' ')
            .ends_with(|last: char| last.is_ascii_digit());
        let alone = scale(word).filter(|_| !follows_digits).map(|(_, factor)| factor);
        let foreign = || Some(2 + own_words?.1.split(' ').position(|own| own == word)? as u64);
        open = extended.or_else(|| {
            let (rest, is_ordinal) =
                (small(word).or(alone).or_else(foreign)?, ORDINALS.has(word.as_bytes()));
            Some(Open {
                start: token.start,
                end: token.end,
                thousands: 0,
                rest,
                is_ordinal,
                scale: None,
            })
        });
    }
    found.extend(open.map(Open::spelled));
    found
}

fn small(word: &str) -> Option<u64> {
    let ordinal = || ORDINALS.position(word).or((word == "thirtieth").then_some(30));
    SMALL.position(word).or_else(ordinal).or(TENS.position(word).map(|tens| 20 + 10 * tens))
}

fn scale(word: &str) -> Option<(&'static str, u64)> {
    SCALES.iter().find(|(name, _)| *name == word).map(|&(name, power)| (name, 10u64.pow(power)))
}

#[test]
fn examples() {
    let rows = [
        ("Twenty-one guests, two hundred and five chairs", "21?; 205?"),
        ("between twelve and fifteen thousand pounds", "12000 GBP|lb?; 15000 GBP|lb?"),
        ("ten past eight tonight", "20:10?"),
        ("the twenty-first day of October, 2024", "2024-10-21?; 2024-10-_"),
        ("a dozen", "12?"),
    ];
    super::examples::check(|_| true, &rows);
}
