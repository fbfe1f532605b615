//! Numbers in their ordinary spellings. Each is normalised, so that equal ones hash alike.

use std::str::FromStr;

use bigdecimal::BigDecimal;

use super::words::tokens;
use crate::text::{Words, count, is_among};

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
const SCALES: [(&str, i64); 6] = [
    ("hundred", 2),
    ("thousand k", 3),
    ("lakh", 5),
    ("million mn mio m", 6),
    ("billion bn b", 9),
    ("trillion tn", 12),
];
/// What may stand directly before a number without making it part of an identifier.
const PREFIXES: &str = "usd eur gbp chf jpy cad aud inr rs kr no nr x q v";
const UNITS: &str = "% mm cm km mi ft in kg mg lb lbs oz ml ms sec min mins hr hrs h mph kph kmh kb mb gb tb px pt kw kwh mah hz khz mhz ghz st nd rd th usd eur gbp";

/// A number in JSON's or a similar spelling, of a size that exact arithmetic can afford.
pub fn decimal(text: &str) -> Option<BigDecimal> {
    let is_plain = text.len() <= 400
        && text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
    let number = BigDecimal::from_str(text).ok().filter(|_| is_plain)?;
    (number.fractional_digit_count().unsigned_abs() <= 1000).then(|| number.normalized())
}

fn scaled(number: &BigDecimal, power: i64) -> BigDecimal {
    (number * BigDecimal::new(1.into(), -power)).normalized()
}

/// `digits` read with one kind of mark between groups, and the other before the decimals.
fn with_marks(digits: &str, group: char, point: char) -> Option<BigDecimal> {
    let (whole, fraction) = digits.split_once(point).unwrap_or((digits, "0"));
    let groups: Vec<_> = whole.split([group, '\'']).collect();
    let is_grouped = match groups[..] {
        [_] => true,
        // Indian grouping has twos before the last three.
        [first, ref middle @ .., last] => {
            (1..=3).contains(&first.len())
                && first != "0"
                && last.len() == 3
                && middle.iter().all(|group| (2..=3).contains(&group.len()))
        }
        [] => false,
    };
    decimal(&format!("{}.{fraction}", groups.concat())).filter(|_| is_grouped)
}

/// `1,200` and `1.200` are read as English has them, and the other way too if `either`.
fn readings(digits: &str, either: bool) -> Vec<BigDecimal> {
    match (with_marks(digits, ',', '.'), with_marks(digits, '.', ',')) {
        (Some(english), Some(other)) if either && english != other => vec![english, other],
        (english, other) => english.or(other).into_iter().collect(),
    }
}

/// Splits off the sign and currency before a number, and whatever follows its digits.
fn split(text: &str) -> Option<(bool, &str, &str)> {
    let start = text.find(|character: char| character.is_alphanumeric() || character == '.')?;
    let len =
        count(&text.as_bytes()[start..], |byte| byte.is_ascii_digit() || b".,'".contains(&byte));
    let is_amount = text[..start].chars().all(|character| "+-~#$€£¥₹ ".contains(character));
    is_amount
        .then(|| (text[..start].contains('-'), &text[start..start + len], &text[start + len..]))
}

/// The readings of a word in a value, if it is a number.
pub fn in_value(word: &str) -> Option<Vec<BigDecimal>> {
    let (is_negative, digits, rest) = split(word).filter(|(.., rest)| matches!(*rest, "" | "%"))?;
    let mut found = readings(digits, true);
    if rest == "%" {
        found.extend(found.first().map(|number| scaled(number, -2)));
    }
    (!found.is_empty()).then(|| {
        found.into_iter().map(|number| if is_negative { -number } else { number }).collect()
    })
}

/// The likeliest reading of a number with separators, leading zeros, a currency or a unit.
pub fn written_number(text: &str) -> Option<BigDecimal> {
    let (is_negative, digits, unit) = split(text)?;
    let is_scale = SCALES.iter().any(|(words, _)| is_among(unit.trim().as_bytes(), words));
    let number = readings(digits, false)
        .pop()
        .filter(|_| !is_scale && !unit.contains(|character: char| character.is_ascii_digit()))?;
    Some(if is_negative { -number } else { number })
}

/// The amount in `500mg` or `3rd`.
pub fn before_unit(word: &str) -> Option<BigDecimal> {
    split(word)
        .filter(|(.., unit)| is_among(unit.as_bytes(), UNITS))
        .and_then(|_| written_number(word))
}

/// Every number that folded `text` can be taken to state, with its place.
pub fn mentions(text: &str) -> Vec<(BigDecimal, usize)> {
    let bytes = text.as_bytes();
    let has_decimal_comma = bytes
        .windows(5)
        .any(|part| matches!(part, [b'0'..=b'9', b',', b'0'..=b'9', b'0'..=b'9', b' ' | b'.']));
    let either = has_decimal_comma || text.contains('€') || text.contains(" eur");
    let (mut found, mut at) = (in_words(text), 0);
    while let Some(offset) = bytes[at..].iter().position(u8::is_ascii_digit) {
        let mut start = at + offset;
        at = start;
        while matches!(bytes[at..], [b'0'..=b'9', ..] | [b'.' | b',' | b'\'', b'0'..=b'9', ..]) {
            at += 1;
        }
        // Before a currency, `1 200` is one amount and its groups are not numbers.
        let groups = 4 * spaced_groups(&text[at..]);
        let cents = text[at + groups..]
            .strip_prefix(',')
            .map(|cents| cents.trim_start_matches(|next: char| next.is_ascii_digit()));
        let unit = cents.unwrap_or(&text[at + groups..]).trim_start();
        if groups > 0
            && ["€", "eur", "kr", "chf"].iter().any(|currency| unit.starts_with(currency))
            && let Some(amount) = with_spaced_groups(&text[start..at], &text[at..])
        {
            found.push((amount, start));
            at = text.len() - unit.len();
            continue;
        }
        // `.5`
        start -=
            usize::from(matches!(bytes[..start], [b'.'] | [.., b' ' | b'(' | b'$' | b'-', b'.']));
        found.extend(
            in_digits(&text[..start], &text[start..at], &text[at..], either)
                .into_iter()
                .map(|number| (number, start)),
        );
    }
    found
}

fn in_digits(before: &str, digits: &str, after: &str, either: bool) -> Vec<BigDecimal> {
    let prefix =
        before.as_bytes().rsplit(|byte| !byte.is_ascii_alphabetic()).next().unwrap_or_default();
    let leading = &before[..before.len() - prefix.len()];
    if !prefix.is_empty() && !is_among(prefix, PREFIXES)
        || digits.len() > 400 && !digits.contains(',')
    {
        return Vec::new();
    }
    let mut found = readings(digits, either);
    // A list, a date or a version.
    if found.is_empty() || leading.ends_with(['[', '(', ',']) && digits.contains(',') {
        let marks: &[char] = if digits.contains(',') { &[','] } else { &['.', '\''] };
        found.extend(digits.split(marks).filter_map(decimal));
    }
    let number_after = |mark: char| {
        after.strip_prefix(mark).map(|rest| {
            &rest[..count(&rest.as_bytes()[..rest.len().min(12)], |byte| {
                byte.is_ascii_digit() || byte == b'-'
            })]
        })
    };
    let next = after.strip_prefix(' ').unwrap_or(after);
    let word = &next.as_bytes()[..count(next.as_bytes(), |byte| byte.is_ascii_alphabetic())];

    let mut derived = Vec::new();
    derived.extend(number_after('e').and_then(|exponent| decimal(&format!("{digits}e{exponent}"))));
    derived.extend(with_spaced_groups(digits, after));
    if let Some(number) = found.first() {
        let divisor = number_after('/')
            .and_then(|divisor| divisor.parse::<u8>().ok())
            .filter(|divisor| [2, 4, 5, 8, 10, 16].contains(divisor));
        derived.extend(divisor.map(|divisor| (number / BigDecimal::from(divisor)).normalized()));
        let is_percent =
            next.starts_with('%') || is_among(word, "percent pct") || next.starts_with("per cent");
        derived.extend(is_percent.then(|| scaled(number, -2)));
        let scale = SCALES.iter().find(|(words, _)| {
            is_among(word, words) && (word.len() > 1 || next.len() == after.len())
        });
        derived.extend(scale.map(|&(_, power)| scaled(number, power)));
    }
    found.append(&mut derived);

    let signed = leading.trim_end_matches(['$', '€', '£']);
    let has_minus = signed.strip_suffix('-').is_some_and(|rest| {
        !rest.ends_with(|last: char| last.is_alphanumeric() || "%)-".contains(last))
    });
    let direction = next.trim_start_matches(['°', ' ']);
    let direction =
        &direction.as_bytes()[..count(direction.as_bytes(), |byte| byte.is_ascii_alphabetic())];
    let may_be_negative =
        ["minus ", "negative ", "loss of ", "down "].iter().any(|word| signed.ends_with(word))
            || is_among(direction, "w s west south below")
            || signed.ends_with('(') && after.starts_with(')');
    let negated =
        found.iter().filter(|_| has_minus || may_be_negative).map(|number| -number).collect();
    if has_minus { negated } else { [found, negated].concat() }
}

fn spaced_groups(after: &str) -> usize {
    let is_group = |part: &&[u8]| matches!(part, [b' ', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9']);
    after.as_bytes().chunks(4).take(6).take_while(is_group).count()
}

/// `19 000` or `1 200,50`, from its first group on.
fn with_spaced_groups(first: &str, after: &str) -> Option<BigDecimal> {
    let groups = spaced_groups(after);
    let (whole, rest) = after.split_at(4 * groups);
    let fraction = rest
        .strip_prefix([',', '.'])
        .map_or("", |rest| &rest[..count(rest.as_bytes(), |byte| byte.is_ascii_digit())]);
    let is_grouped =
        groups > 0 && first.len() <= 3 && !rest.starts_with(|next: char| next.is_ascii_digit());
    is_grouped.then(|| decimal(&format!("{first}{}.{fraction}0", whole.replace(' ', "")))).flatten()
}

/// `seven`, `twenty-one`, `third`, `two hundred and five`, `a dozen`.
fn in_words(text: &str) -> Vec<(BigDecimal, usize)> {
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
        let power = SCALES
            .iter()
            .find(|(words, _)| {
                words
                    .strip_prefix(word)
                    .is_some_and(|rest| matches!(rest.as_bytes(), [] | [b' ', ..]))
            })
            .map(|&(_, power)| 10u64.pow(power as u32));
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
