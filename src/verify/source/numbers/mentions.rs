//! Finds the numbers in a text, and reads each as that text's habits have it.

use std::ops::Range;

use bigdecimal::BigDecimal;

use super::around::{self, Surety, currency_after};
use super::{decimal, readings, scaled};
use crate::text::{count, is_among};
use crate::verify::source::folded::Folded;
use crate::verify::source::habits::Habits;
use crate::verify::{locale, numerals};

/// What may stand directly before a number without making it part of an identifier.
const PREFIXES: &str = "no nr x q v";
const NO_CENTS: [&str; 3] = [",-", ".-", "/-"];
const LONGEST_NUMBER: usize = 400;
/// No more of a number's cell is looked at on each side.
const NEAR: usize = 32;

/// A reading that takes in more than the first digits, with its length.
type Longer = (BigDecimal, usize, Surety);

#[derive(Default)]
pub struct Mention {
    pub span: Range<usize>,
    pub readings: Vec<BigDecimal>,
    /// What its digits would be without their sign or scale, or with their marks misread.
    pub look_alikes: Vec<BigDecimal>,
}

impl Mention {
    /// A sure change leaves only look-alikes of the readings so far.
    fn change(&mut self, surety: Surety, change: impl Fn(&BigDecimal) -> BigDecimal) {
        let mut changed = Vec::from_iter(self.readings.iter().map(&change));
        let mut alike = Vec::from_iter(self.look_alikes.iter().map(&change));
        self.look_alikes.append(&mut alike);
        match surety {
            Surety::Surely => {
                self.look_alikes.append(&mut std::mem::replace(&mut self.readings, changed))
            }
            Surety::Maybe => self.readings.append(&mut changed),
        }
    }
}

/// Each run of digits, with the marks between them.
pub fn runs(text: &str, from: usize) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut at) = (text.as_bytes(), from);
    std::iter::from_fn(move || {
        let start = at + bytes[at..].iter().position(u8::is_ascii_digit)?;
        at = start;
        while matches!(bytes[at..], [b'0'..=b'9', ..] | [b'.' | b',' | b'\'', b'0'..=b'9', ..]) {
            at += 1;
        }
        Some(start..at)
    })
}

/// Every number that the text can be taken to state in figures or numerals.
pub fn mentions(folded: &Folded, habits: &Habits) -> Vec<Mention> {
    let (text, mut at, mut all) = (&folded.text, 0, Vec::new());
    while let Some(run) = runs(text, at).next() {
        all.extend(in_numerals(text, at..run.start));
        let found = Site::at(folded, run.clone(), habits).mention();
        at = found.as_ref().map_or(run.end, |found| found.1.max(run.end));
        all.extend(found.map(|(mention, _)| mention));
    }
    all.extend(in_numerals(text, at..text.len()));
    all
}

fn in_numerals(text: &str, within: Range<usize>) -> impl Iterator<Item = Mention> {
    let mut at = within.start;
    std::iter::from_fn(move || {
        let is_numeral =
            |next: char| next >= '〇' && (numerals::digit(next).is_some() || next == '十');
        let start = at + text[at..within.end].find(is_numeral)?;
        let (number, len) = numerals::read(&text[start..within.end])?;
        at = start + len;
        Some(Mention { span: start..at, readings: vec![number], ..Mention::default() })
    })
}

/// A run of digits, with what stands near it in its cell.
struct Site<'a> {
    before: &'a str,
    digits: &'a str,
    /// From the digits on.
    rest: &'a str,
    start: usize,
    habits: &'a Habits,
}

impl<'a> Site<'a> {
    fn at(folded: &'a Folded, run: Range<usize>, habits: &'a Habits) -> Self {
        let (text, cell) = (&folded.text, folded.cell(folded.cell_at(run.start)));
        let boundary =
            |at: usize| (0..=at).rev().find(|&at| text.is_char_boundary(at)).unwrap_or(0);
        // `.5`
        let has_point =
            matches!(text.as_bytes()[..run.start], [b'.'] | [.., b' ' | b'(' | b'$' | b'-', b'.']);
        let start = run.start - usize::from(has_point);
        let from = boundary(start.saturating_sub(NEAR)).max(cell.start).min(start);
        let to = boundary((run.end + 4 * NEAR).min(cell.end)).max(run.end);
        Self {
            before: &text[from..start],
            digits: &text[start..run.end],
            rest: &text[start..to],
            start,
            habits,
        }
    }

    fn after(&self, mention: &Mention) -> &'a str {
        &self.rest[mention.span.len()..]
    }

    /// With where the next number may start. That is inside it, if its parts may be numbers too.
    fn mention(&self) -> Option<(Mention, usize)> {
        let prefix = &self.before
            [self.before.trim_end_matches(|last: char| last.is_ascii_alphabetic()).len()..];
        let is_code = !prefix.is_empty()
            && !is_among(prefix.as_bytes(), PREFIXES)
            && locale::currency(prefix).is_none();
        if is_code || self.digits.len() > LONGEST_NUMBER && !self.digits.contains(',') {
            return None;
        }
        let mut mention = self.plain();
        let grouped = self.with_units().or_else(|| self.with_spaces());
        let next = self.lengthen(&mut mention, grouped);
        let with_cents = self.with_cents(&mention);
        let next = next.or(self.lengthen(&mut mention, with_cents));
        let written = &self.rest[..mention.span.len()];
        self.add_derived(&mut mention);
        if let Some((power, len, surety)) =
            around::scale(self.before, self.after(&mention), self.habits.language)
        {
            mention.change(surety, |number| scaled(number, power));
            mention.span.end += len;
            let with_more = self.with_smaller_scale(&mention, power);
            self.lengthen(&mut mention, with_more);
        }
        let leading = &self.before[..self.before.len()
            - if locale::currency(prefix).is_some() { 0 } else { prefix.len() }];
        if let Some(surety) =
            around::minus(leading, written, self.after(&mention), self.habits.is_east_asian)
        {
            mention.change(surety, |number| -number);
        }
        let next = next.unwrap_or(mention.span.end);
        Some((mention, next))
    }

    /// Gives where the shorter reading ends, if that still counts.
    fn lengthen(&self, mention: &mut Mention, longer: Option<Longer>) -> Option<usize> {
        let ((number, len, surety), end) = (longer?, mention.span.end);
        if surety == Surety::Surely {
            mention.look_alikes.append(&mut mention.readings);
        }
        let parts =
            runs(&self.rest[..len], mention.span.len()).flat_map(|run| readings(&self.rest[run]));
        mention.look_alikes.extend(parts.flatten());
        mention.readings.insert(0, number);
        mention.span.end = self.start + len;
        (surety == Surety::Maybe).then_some(end)
    }

    fn plain(&self) -> Mention {
        let digits = self.digits;
        let (mut found, mut look_alikes) = match readings(digits) {
            [Some(point), Some(comma)] if point != comma => match self.has_decimal_comma() {
                Some(true) => (vec![comma], vec![point]),
                Some(false) => (vec![point], vec![comma]),
                None => (vec![point, comma], Vec::new()),
            },
            [point, comma] => (Vec::from_iter(point.or(comma)), Vec::new()),
        };
        // A list, a date or a version.
        let is_listed = self.before.ends_with(['[', ','])
            || self.before.ends_with('(')
                && found.len() + look_alikes.len() > 1
                && !self.rest[digits.len()..].starts_with([')', ' ']);
        if found.is_empty() || is_listed && digits.contains(',') {
            let marks: &[char] = if digits.contains(',') { &[','] } else { &['.', '\''] };
            found.extend(digits.split(marks).filter_map(decimal));
        }
        // With its zeros it is a code.
        if digits.starts_with('0')
            && digits.len() > 3
            && digits.bytes().all(|byte| byte.is_ascii_digit())
        {
            look_alikes.append(&mut found);
        }
        Mention { span: self.start..self.start + digits.len(), readings: found, look_alikes }
    }

    /// For digits with one mark and three after it. Where a comma is neither of a locale's marks it is
    /// the decimal one, as in Swiss prose, and such a point stands between groups.
    fn has_decimal_comma(&self) -> Option<bool> {
        let after = &self.rest[self.digits.len()..];
        match (self.habits.marks, self.digits.contains(',')) {
            (_, has_comma) if NO_CENTS.iter().any(|end| after.starts_with(end)) => Some(!has_comma),
            (Some((_, group)), true) => Some(group != ','),
            (marks, _) => marks.map(|(decimal, _)| decimal != '.'),
        }
    }

    /// `33万`. With only a small unit and no currency it may be a word, as in `3千克`.
    fn with_units(&self) -> Option<Longer> {
        let (number, len) =
            self.habits.is_east_asian.then(|| numerals::read(self.rest)).flatten()?;
        let units = &self.rest[self.digits.len().min(len)..len];
        units.contains(|next| numerals::unit(next).is_some()).then_some(())?;
        let is_sure = units.contains(['万', '萬', '만', '亿', '億', '억'])
            || currency_after(&self.rest[len..]).is_some();
        Some((number, len, if is_sure { Surety::Surely } else { Surety::Maybe }))
    }

    /// `19 000` or `1 200,50`. Where a locale has no such groups, they may be a row of numbers.
    fn with_spaces(&self) -> Option<Longer> {
        let (first, after) = self.rest.split_at(self.digits.len());
        let is_group = |part: &&[u8]| matches!(part, [b' ', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9']);
        let groups = after.as_bytes().chunks(4).take(6).take_while(is_group).count();
        let (whole, rest) = after.split_at(4 * groups);
        let fraction = rest
            .strip_prefix([',', '.'])
            .map_or("", |rest| &rest[..count(rest.as_bytes(), |byte| byte.is_ascii_digit())]);
        let is_grouped = groups > 0
            && first.len() <= 3
            && !first.starts_with('0')
            && !rest.starts_with(|next: char| next.is_ascii_digit());
        let number = decimal(&format!("{first}{}.{fraction}0", whole.replace(' ', "")))
            .filter(|_| is_grouped)?;
        let len = first.len() + whole.len() + fraction.len() + usize::from(!fraction.is_empty());
        let is_sure = self.habits.marks.is_some_and(|(_, group)| matches!(group, ' ' | '\''))
            || currency_after(&self.rest[len..]).is_some()
            || around::currency_before(self.before).is_some()
            || rest.starts_with(',') && !fraction.is_empty();
        // In `2 150,00 300,00`, the first may be a quantity.
        let next = currency_after(&self.rest[len..]).map_or(&self.rest[len..], |(_, rest)| rest);
        let is_in_row = !fraction.is_empty() && matches!(next.as_bytes(), [b' ', b'0'..=b'9', ..]);
        Some((number, len, if is_sure && !is_in_row { Surety::Surely } else { Surety::Maybe }))
    }

    /// `2 crore 35 lakh`.
    fn with_smaller_scale(&self, larger: &Mention, power: i64) -> Option<Longer> {
        let rest = self.after(larger).strip_prefix(' ')?;
        let (digits, after) = rest.split_at(count(rest.as_bytes(), |byte| byte.is_ascii_digit()));
        let (smaller, len, surety) = around::scale("", after, self.habits.language)?;
        let part = Some(scaled(&decimal(digits)?, smaller))
            .filter(|part| *part < numerals::ten_to(power))?;
        let sum = (larger.readings.last()? + part).normalized();
        (surety == Surety::Surely).then_some((sum, self.rest.len() - after.len() + len, surety))
    }

    /// `40€92` and `146 Fr. 50`. In `2 € 15`, the first may be a quantity.
    fn with_cents(&self, whole: &Mention) -> Option<Longer> {
        let after = self.after(whole);
        let (currency, rest) = currency_after(after)?;
        let rest = rest.strip_prefix(' ').unwrap_or(rest);
        let cents = runs(rest, 0)
            .next()
            .filter(|run| *run == (0..2) && !rest[2..].starts_with(['%', '/', ':', '-']))?;
        let whole = whole.readings.iter().find(|number| {
            number.is_integer() && !self.digits.ends_with(",00") && !self.digits.ends_with(".00")
        })?;
        let is_spaced = after.starts_with(' ') || after[..after.len() - rest.len()].ends_with(' ');
        let is_last =
            rest[2..].trim_end_matches(['.', ' ']).is_empty() || rest[2..].starts_with(" коп");
        let is_word = currency.written.chars().count() > 1 && currency.written != currency.codes;
        let surety = if !is_spaced && !self.habits.is_east_asian || is_word && is_last {
            Surety::Surely
        } else {
            Surety::Maybe
        };
        Some((
            (whole + scaled(&decimal(&rest[cents])?, -2)).normalized(),
            self.rest.len() - rest.len() + 2,
            surety,
        ))
    }

    /// `1e-3`, `3/4` and `5%`.
    fn add_derived(&self, mention: &mut Mention) {
        let after = self.after(mention);
        let number_after = |mark: char| {
            let rest = after.strip_prefix(mark)?;
            Some(
                &rest[..count(&rest.as_bytes()[..rest.len().min(12)], |byte| {
                    byte.is_ascii_digit() || byte == b'-'
                })],
            )
        };
        let next = after.strip_prefix(' ').unwrap_or(after);
        if ["%", "percent", "pct", "per cent", "prozent"].iter().any(|word| next.starts_with(word))
        {
            mention.change(Surety::Maybe, |number| scaled(number, -2));
        }
        let divisor = number_after('/').and_then(|divisor| divisor.parse::<u8>().ok());
        if let Some(divisor) = divisor.filter(|divisor| [2, 4, 5, 8, 10, 16].contains(divisor)) {
            mention
                .change(Surety::Maybe, |number| (number / BigDecimal::from(divisor)).normalized());
        }
        mention.readings.extend(
            number_after('e').and_then(|exponent| decimal(&format!("{}e{exponent}", self.digits))),
        );
    }
}
