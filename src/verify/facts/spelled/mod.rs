//! Numbers in words. A cell that has some is read once more with figures in their place, so that
//! `quarter to eight` is a time, and `twelve to fifteen thousand dollars` a range.

mod counting;

use std::ops::Range;

use regex::Regex;

use super::number::decimal;
use super::{Fact, Facts, Folded, Kind, Number, Text, pattern, tokens};
use crate::lazy::Lazy;
use crate::text::{Slice, is_among};

/// Words that stand for a number by themselves, and take no part in a longer one.
const LONE_WORDS: [(&str, &str); 6] = [
    ("once single", "1"),
    ("twice double both pair couple", "2"),
    ("thrice triple", "3"),
    ("dozen", "12"),
    ("half", "0.5"),
    ("quarter", "0.25"),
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

/// All these facts are only possible: `second` may be a unit.
pub fn read(text: &Text) -> Vec<Fact> {
    let mut spelled = Vec::from_iter(fractions(text.all()).chain(spoken_digits(text.all())));
    spelled.extend(counting::numbers_in(text.all(), text.habits.language));
    spelled.sort_by_key(|each| each.span.start);
    spelled.dedup_by(|later, earlier| later.span.start < earlier.span.end);
    let cell_of = |each: &Spelled| text.folded.cell_at(each.span.start);
    let mut facts = Vec::new();
    for in_cell in spelled.chunk_by(|one, next| cell_of(one) == cell_of(next)) {
        facts.extend(read_again(text, text.folded.cell(cell_of(&in_cell[0])), in_cell));
    }
    facts.extend(tokens(text.all()).filter_map(|span| lone_word(text, span)));
    facts
}

/// The facts of a cell that take in some of its numbers in words, each at the place of the first.
fn read_again(text: &Text, cell: Range<usize>, spelled: &[Spelled]) -> Vec<Fact> {
    let cased = &text.folded.cased;
    let mut rewritten = String::new();
    // Where each number's figures start in `rewritten`.
    let mut places = Vec::new();
    let mut at = cell.start;
    for Spelled { span, figures } in spelled {
        rewritten += cased.part(at..span.start);
        places.push(rewritten.len());
        rewritten += figures;
        at = span.end;
    }
    rewritten += cased.get(at..cell.end).unwrap_or_default();
    let facts = Facts::in_figures(&Text { folded: &Folded::new(&rewritten), ..*text }).all;
    let placed = |fact: Fact| {
        let first = places.partition_point(|&place| place < fact.span.start);
        let takes_it_in = *places.get(first)? < fact.span.end;
        takes_it_in.then(|| Fact::possible(spelled[first].span.clone(), fact.kind))
    };
    facts.into_iter().filter_map(placed).collect()
}

fn lone_word(text: &Text, span: Range<usize>) -> Option<Fact> {
    let word = text.at(&span).as_bytes();
    let (_, figures) = LONE_WORDS.iter().find(|(words, _)| is_among(word, words))?;
    let number = Number { readings: vec![decimal(figures)?], ..Number::default() };
    Some(Fact::possible(span, Kind::Number(number)))
}

/// `a quarter of a million`, and the end of `three and one-half`.
fn fractions(text: &str) -> impl Iterator<Item = Spelled> {
    FRACTION.captures_iter(text).map(|found| {
        let share = match (found.name("three"), found.name("half")) {
            (Some(_), _) => "0.75",
            (_, Some(_)) => "0.5",
            _ => "0.25",
        };
        let figures = match found.name("scale") {
            Some(scale) => format!("{share} {}", scale.as_str()),
            None => "and a half".to_owned(),
        };
        Spelled { span: found.get_match().range(), figures }
    })
}

/// A telephone number as it is read out: `three one two, double five, oh one`.
fn spoken_digits(text: &str) -> impl Iterator<Item = Spelled> {
    SPOKEN.find_iter(text).map(|found| {
        let mut figures = String::new();
        let mut times = 1;
        for word in tokens(found.as_str()).map(|word| found.as_str().part(word)) {
            match word {
                "double" => times = 2,
                "triple" => times = 3,
                _ => {
                    // Only `oh` is not a number's name.
                    let digit = counting::below_hundred(word).unwrap_or(0);
                    figures += &digit.to_string().repeat(times);
                    times = 1;
                }
            }
        }
        Spelled { span: found.range(), figures }
    })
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
