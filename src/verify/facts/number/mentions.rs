//! Finds the numbers in a text, and reads each as that text's habits have it.

use std::ops::Range;

use bigdecimal::BigDecimal;

use super::around::{self, currency_after, currency_before};
use super::{Measure, Number, decimal, readings, scaled};
use crate::text::{Slice, count, is_among};
use crate::verify::facts::{Habits, Role, Surety, Text, numerals};
use crate::verify::locale::{self, Currency};

/// What may stand directly before a number without making it part of an identifier.
const PREFIXES: &str = "no nr x q v fy xx xxx xxxx";
/// As in `W140xD45`.
const SIDES: &str = "w h d l b t";
/// The names of a hundredth, each with its currency if only one has it.
const HUNDREDTHS: [(&str, Option<&str>, Surety); 3] = [
    ("p pence", Some("GBP"), Surety::Surely),
    ("¢ cent cents centimes centavos centimos", None, Surety::Surely),
    ("c ct", None, Surety::Maybe),
];
const NO_CENTS: [&str; 3] = [",-", ".-", "/-"];
const LONGEST_NUMBER: usize = 400;
/// No more of a number's cell is looked at on each side.
const NEAR: usize = 32;

/// A reading that takes in more than the first digits, with its length.
type Longer = (BigDecimal, usize, Surety);

#[derive(Default)]
pub struct Mention {
    pub span: Range<usize>,
    pub number: Number,
    /// The power of ten that a word after it gives.
    pub scale: Option<(i64, Surety)>,
    pub has_currency_before: bool,
}

impl Mention {
    /// A sure change leaves only look-alikes of the readings so far.
    pub fn change(&mut self, surety: Surety, change: impl Fn(&BigDecimal) -> BigDecimal) {
        let Number { readings, look_alikes, .. } = &mut self.number;
        let mut changed = Vec::from_iter(readings.iter().map(&change));
        let mut alike = Vec::from_iter(look_alikes.iter().map(&change));
        look_alikes.append(&mut alike);
        match surety {
            Surety::Surely => look_alikes.append(&mut std::mem::replace(readings, changed)),
            Surety::Maybe => readings.append(&mut changed),
        }
    }

    /// After a scale that was only possible, which doubled the readings.
    pub fn keep_only_scaled(&mut self) {
        let Number { readings, look_alikes, measures, .. } = &mut self.number;
        look_alikes.extend(readings.drain(..readings.len() / 2));
        measures.clear();
    }
}

/// Whether a number may follow these letters, as in `x2`, `EUR5` or `1h30`.
pub fn may_stand_before(letters: &str) -> bool {
    is_among(letters.as_bytes(), PREFIXES) || locale::currency(letters).is_some()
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

/// Every number that this part of the text can be taken to state in figures or numerals.
pub fn within(text: &Text, part: Range<usize>) -> Vec<Mention> {
    let (letters, mut at, mut all) = (text.all().part(..part.end), part.start, Vec::new());
    let in_numerals = |within| in_numerals(letters, within).filter(|_| text.role == Role::Source);
    while let Some(run) = runs(letters, at).next() {
        all.extend(in_numerals(at..run.start));
        let found = Site::at(text, run.clone(), part.end).mention();
        at = found.as_ref().map_or(run.end, |found| found.1.max(run.end));
        all.extend(found.map(|(mention, _)| mention));
    }
    all.extend(in_numerals(at..part.end));
    all
}

fn in_numerals(text: &str, within: Range<usize>) -> impl Iterator<Item = Mention> {
    let mut at = within.start;
    std::iter::from_fn(move || {
        let is_numeral =
            |next: char| next >= '〇' && (numerals::digit(next).is_some() || next == '十');
        let start = at + text.part(at..within.end).find(is_numeral)?;
        let (number, len) = numerals::read(text.part(start..within.end))?;
        at = start + len;
        let number = Number { readings: vec![number], ..Number::default() };
        Some(Mention { span: start..at, number, ..Mention::default() })
    })
}

/// A run of digits, with what stands near it in its cell.
struct Site<'a> {
    before: &'a str,
    digits: &'a str,
    /// From the digits on.
    rest: &'a str,
    cased: &'a str,
    start: usize,
    habits: &'a Habits,
    role: Role,
}

impl<'a> Site<'a> {
    fn at(&Text { folded, habits, role }: &Text<'a>, run: Range<usize>, end: usize) -> Self {
        let (text, cell) = (&folded.text, folded.cell(folded.cell_at(run.start)));
        let boundary =
            |at: usize| (0..=at).rev().find(|&at| text.is_char_boundary(at)).unwrap_or(0);
        // `.5`
        let has_point =
            matches!(text.as_bytes()[..run.start], [b'.'] | [.., b' ' | b'(' | b'$' | b'-', b'.']);
        let start = run.start - usize::from(has_point);
        let from = boundary(start.saturating_sub(NEAR)).max(cell.start).min(start);
        let to = boundary((run.end + 4 * NEAR).min(cell.end).min(end)).max(run.end);
        Self {
            before: text.part(from..start),
            digits: text.part(start..run.end),
            rest: text.part(start..to),
            cased: folded.cased.part(start..to),
            start,
            habits,
            role,
        }
    }

    fn after(&self, mention: &Mention) -> &'a str {
        self.rest.part(mention.span.len()..)
    }

    /// With where the next number may start. That is inside it, if its parts may be numbers too.
    fn mention(&self) -> Option<(Mention, usize)> {
        let prefix = self
            .before
            .part(self.before.trim_end_matches(|last: char| last.is_ascii_alphabetic()).len()..);
        let leading = self.before.part(..self.before.len() - prefix.len());
        let follows_quantity = leading.ends_with(|last: char| last.is_ascii_digit())
            && !Measure::named(prefix).is_empty();
        let is_side = is_among(prefix.trim_start_matches('x').as_bytes(), SIDES)
            && (prefix.len() == 2
                || self.rest.part(self.digits.len()..).trim_start().starts_with(['x', '×']));
        let is_code =
            !prefix.is_empty() && !may_stand_before(prefix) && !follows_quantity && !is_side;
        if is_code || self.digits.len() > LONGEST_NUMBER && !self.digits.contains(',') {
            return None;
        }
        let mut mention = self.plain();
        // `2.5千克` is in kilograms.
        let in_myriads =
            self.with_units().filter(|_| Measure::after(self.after(&mention)).is_none());
        mention.scale = in_myriads.as_ref().and_then(|(_, len, surety)| {
            Some((
                numerals::unit(self.rest.part(self.digits.len()..*len).trim().parse().ok()?)?,
                *surety,
            ))
        });
        let longer = in_myriads.or_else(|| self.with_exponent()).or_else(|| self.with_spaces());
        let next = self.lengthen(&mut mention, longer);
        let with_cents = self
            .with_cents(&mention)
            .or_else(|| self.with_kopecks(&mention))
            .or_else(|| self.with_fraction(&mention));
        let inner = with_cents.as_ref().and_then(|_| currency_after(self.after(&mention)));
        let next = next.or(self.lengthen(&mut mention, with_cents));
        let written = self.rest.part(..mention.span.len());
        self.add_quotient(&mut mention);
        // The quote that closes `"7"` is no inch mark.
        let is_quoted = self.before.ends_with('"') && self.after(&mention).starts_with('"');
        let units = Measure::after(self.after(&mention)).filter(|_| !is_quoted);
        self.add_scale(&mut mention, units.is_some());
        let leading = if locale::currency(prefix).is_some() { self.before } else { leading };
        if let Some(surety) =
            around::minus(leading, written, self.after(&mention), self.habits.is_east_asian)
        {
            mention.change(surety, |number| -number);
        }
        match inner {
            Some((currency, _)) => mention.number.measures.extend(Measure::of(currency)),
            None => self.add_measures(&mut mention, written.len(), units),
        }
        self.add_later_year(&mut mention);
        let next = next.unwrap_or(mention.span.end);
        Some((mention, next))
    }

    fn add_scale(&self, mention: &mut Mention, may_be_unit: bool) {
        let after = self.after(mention);
        // `$(6.1) million`
        if let Some((before, after)) = self.before.strip_suffix('(').zip(after.strip_prefix(')'))
            && let Some((power, _, surety)) = around::scale(before, after, self.habits.language)
        {
            mention.change(surety, |number| scaled(number, power));
        }
        if let Some((power, len, surety)) = around::scale(self.before, after, self.habits.language)
        {
            let is_meant = self.role == Role::Value && !may_be_unit && !after.starts_with(' ');
            // `4K` is a screen, and `401k` a pension.
            let is_thousands = self.cased.part(mention.span.len()..).starts_with('k')
                && len == 1
                && self.digits != "401";
            let surety = if is_meant || is_thousands { Surety::Surely } else { surety };
            mention.change(surety, |number| scaled(number, power));
            mention.scale = Some((power, surety));
            mention.span.end += len;
            let with_more = self.with_smaller_scale(mention, power);
            self.lengthen(mention, with_more);
        } else if let Some((currency, len, surety)) = self.hundredth(after) {
            mention.change(surety, |number| scaled(number, -2));
            mention.scale = Some((-2, surety));
            if surety == Surety::Surely {
                mention.number.measures.extend(currency.map(Measure::Currency));
                mention.span.end += len;
            }
        }
    }

    /// `85p`, but not `1080p` or `4 p. 12`.
    fn hundredth(&self, after: &str) -> Option<(Option<&'static str>, usize, Surety)> {
        let spaced = after.strip_prefix(' ').unwrap_or(after);
        let word = spaced.part(
            ..spaced.find(|next| !around::is_letter(next) && next != '¢').unwrap_or(spaced.len()),
        );
        let &(_, currency, surety) =
            HUNDREDTHS.iter().find(|(names, ..)| is_among(word.as_bytes(), names))?;
        let is_small = self.digits.split(['.', ',']).next().is_some_and(|whole| whole.len() <= 2)
            && currency_before(self.before).is_none();
        let is_letter_of_money =
            is_small && spaced.len() == after.len() && self.role == Role::Source
                || is_small && word == "p" && spaced.len() == after.len();
        let goes_on = spaced.part(word.len()..).starts_with(|next: char| next.is_ascii_digit());
        ((word.len() > 1 || is_letter_of_money) && !goes_on)
            .then(|| (currency, after.len() - spaced.len() + word.len(), surety))
    }

    /// `units` are what follows its first `figures` bytes, which a possible scale may also be.
    fn add_measures(
        &self,
        mention: &mut Mention,
        figures: usize,
        units: Option<(&'static [Measure], usize)>,
    ) {
        let after = self.after(mention);
        let is_scaled = mention.span.len() > figures;
        let past_point = after.strip_prefix('.').filter(|_| is_scaled).unwrap_or(after);
        // In `2 $15`, the sign is the next number's.
        let is_own = |(_, rest): &(_, &str)| !rest.starts_with(|next: char| next.is_ascii_digit());
        let trailing = currency_after(past_point).filter(is_own);
        let leading = currency_before(self.before.strip_suffix('-').unwrap_or(self.before));
        let is_code = |currency: &Currency| currency.written == currency.codes;
        let currency = match (leading, trailing) {
            (Some((sign, _)), Some((code, _)))
                if is_code(code) && sign.codes.contains(code.codes) =>
            {
                Some(code)
            }
            _ => leading.or(trailing).map(|(currency, _)| currency),
        };
        let units = match mention.scale {
            Some((_, Surety::Surely)) if is_scaled => {
                Measure::after(after).map(|(units, len)| (units, mention.span.len() + len))
            }
            _ => units.map(|(units, len)| (units, figures + len)),
        };
        let units = units.filter(|_| {
            leading.is_none_or(|(_, rest)| rest.trim_end().ends_with(char::is_numeric))
        });
        let measures = &mut mention.number.measures;
        measures.extend(currency.into_iter().flat_map(Measure::of));
        measures.extend(units.into_iter().flat_map(|(units, _)| units));
        mention.number.may_be_bare = currency.is_none()
            && units.is_some_and(|(_, end)| {
                end == figures + " l".len()
                    && self
                        .cased
                        .part(figures..)
                        .strip_prefix(' ')
                        .is_some_and(|unit| unit.starts_with(char::is_uppercase))
            });
        let ends =
            [trailing.map(|(_, rest)| self.rest.len() - rest.len()), units.map(|(_, end)| end)];
        mention.span.end =
            mention.span.end.max(self.start + ends.into_iter().flatten().max().unwrap_or(0));
        // In `10 € 20`, it may be the last number's.
        if let Some((_, rest)) =
            leading.filter(|(_, rest)| !rest.trim_end().ends_with(char::is_numeric))
        {
            mention.span.start -= self.before.len() - rest.len();
            mention.has_currency_before = true;
        }
    }

    /// Gives where the shorter reading ends, if that still counts.
    fn lengthen(&self, mention: &mut Mention, longer: Option<Longer>) -> Option<usize> {
        let ((number, len, surety), end) = (longer?, mention.span.end);
        let surety = if self.role == Role::Value { Surety::Surely } else { surety };
        let own = &mut mention.number;
        if surety == Surety::Surely {
            own.look_alikes.append(&mut own.readings);
        }
        let parts = runs(self.rest.part(..len), mention.span.len())
            .flat_map(|run| readings(self.rest.part(run)));
        own.look_alikes.extend(parts.flatten());
        own.readings.insert(0, number);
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
                && !self.rest.part(digits.len()..).starts_with([')', ' ']);
        if self.role == Role::Source && (found.is_empty() || is_listed && digits.contains(',')) {
            let marks: &[char] = if digits.contains(',') { &[','] } else { &['.', '\''] };
            found.extend(digits.split(marks).filter_map(decimal));
        }
        // With its zeros it is a code.
        if digits.starts_with('0')
            && digits.len() > if self.role == Role::Source { 3 } else { 2 }
            && digits.bytes().all(|byte| byte.is_ascii_digit())
        {
            look_alikes.append(&mut found);
        }
        let number = Number { readings: found, look_alikes, ..Number::default() };
        Mention { span: self.start..self.start + digits.len(), number, ..Mention::default() }
    }

    /// For digits with one mark and three after it. Where a comma is neither of a locale's marks it is
    /// the decimal one, as in Swiss prose, and such a point stands between groups.
    fn has_decimal_comma(&self) -> Option<bool> {
        let after = self.rest.part(self.digits.len()..);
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
        let units = self.rest.part(self.digits.len().min(len)..len);
        units.contains(|next| numerals::unit(next).is_some()).then_some(())?;
        let is_sure = units.contains(['万', '萬', '만', '亿', '億', '억'])
            || currency_after(self.rest.part(len..)).is_some();
        Some((number, len, if is_sure { Surety::Surely } else { Surety::Maybe }))
    }

    /// `19 000` or `1 200,50`. Where a locale has no such groups, they may be a row of numbers.
    fn with_spaces(&self) -> Option<Longer> {
        let (first, after) = self.rest.halves(self.digits.len());
        let is_group = |part: &&[u8]| matches!(part, [b' ', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9']);
        let groups = after.as_bytes().chunks(4).take(6).take_while(is_group).count();
        let (whole, rest) = after.halves(4 * groups);
        let fraction = rest
            .strip_prefix([',', '.'])
            .map_or("", |rest| rest.part(..count(rest.as_bytes(), |byte| byte.is_ascii_digit())));
        let is_grouped = groups > 0
            && first.len() <= 3
            && !first.starts_with('0')
            && !rest.starts_with(|next: char| next.is_ascii_digit());
        let number = decimal(&format!("{first}{}.{fraction}0", whole.replace(' ', "")))
            .filter(|_| is_grouped)?;
        let len = first.len() + whole.len() + fraction.len() + usize::from(!fraction.is_empty());
        let is_sure = self.habits.marks.is_some_and(|(_, group)| matches!(group, ' ' | '\''))
            || currency_after(self.rest.part(len..)).is_some()
            || around::currency_before(self.before).is_some()
            || rest.starts_with(',') && !fraction.is_empty();
        // In `2 150,00 300,00`, the first may be a quantity.
        let next =
            currency_after(self.rest.part(len..)).map_or(self.rest.part(len..), |(_, rest)| rest);
        let is_in_row = !fraction.is_empty() && matches!(next.as_bytes(), [b' ', b'0'..=b'9', ..]);
        let is_foreign = self.habits.marks == Some(('.', ',')) && !is_sure;
        let is_round = whole.ends_with("000") || groups > 1;
        (!is_foreign || is_round && !is_in_row || self.role == Role::Value).then_some(())?;
        Some((number, len, if is_sure && !is_in_row { Surety::Surely } else { Surety::Maybe }))
    }

    /// `2 crore 35 lakh`.
    fn with_smaller_scale(&self, larger: &Mention, power: i64) -> Option<Longer> {
        let rest = self.after(larger).strip_prefix(' ')?;
        let (digits, after) = rest.halves(count(rest.as_bytes(), |byte| byte.is_ascii_digit()));
        let (smaller, len, surety) = around::scale("", after, self.habits.language)?;
        let part = Some(scaled(&decimal(digits)?, smaller))
            .filter(|part| *part < numerals::ten_to(power))?;
        let sum = (larger.number.readings.last()? + part).normalized();
        (surety == Surety::Surely).then_some((sum, self.rest.len() - after.len() + len, surety))
    }

    /// `40€92` and `146 Fr. 50`. In `2 € 15`, the first may be a quantity.
    fn with_cents(&self, whole: &Mention) -> Option<Longer> {
        let after = self.after(whole);
        let (currency, rest) = currency_after(after)?;
        let rest = rest.strip_prefix(' ').unwrap_or(rest);
        let cents = runs(rest, 0)
            .next()
            .filter(|run| *run == (0..2) && !rest.part(2..).starts_with(['%', '/', ':', '-']))?;
        let whole = whole.number.readings.iter().find(|number| {
            number.is_integer() && !self.digits.ends_with(",00") && !self.digits.ends_with(".00")
        })?;
        let is_spaced =
            after.starts_with(' ') || after.part(..after.len() - rest.len()).ends_with(' ');
        let is_last = rest.part(2..).trim_end_matches(['.', ' ']).is_empty()
            || rest.part(2..).starts_with(" коп");
        let is_word = currency.written.chars().count() > 1 && currency.written != currency.codes;
        let surety = if !is_spaced && !self.habits.is_east_asian || is_word && is_last {
            Surety::Surely
        } else {
            Surety::Maybe
        };
        Some((
            (whole + scaled(&decimal(rest.part(cents))?, -2)).normalized(),
            self.rest.len() - rest.len() + 2,
            surety,
        ))
    }

    /// `72100-50`, as Russian bills have it.
    fn with_kopecks(&self, whole: &Mention) -> Option<Longer> {
        let rest = self
            .after(whole)
            .strip_prefix('-')
            .filter(|_| matches!(self.habits.language, Some("ru" | "uk")))?;
        let cents = runs(rest, 0)
            .next()
            .filter(|run| *run == (0..2) && !rest.part(2..).starts_with('-'))?;
        let (roubles, kopecks) = (whole.number.readings.first()?, decimal(rest.part(cents))?);
        // `10-15` is a range.
        let surety = if *roubles > 100 { Surety::Surely } else { Surety::Maybe };
        let is_meant =
            roubles.is_integer() && (surety == Surety::Surely || self.role == Role::Source);
        is_meant.then(|| {
            ((roubles + scaled(&kopecks, -2)).normalized(), whole.span.len() + "-00".len(), surety)
        })
    }

    /// `1 1/2`, `2 and a half`.
    fn with_fraction(&self, whole: &Mention) -> Option<Longer> {
        const HALF: &str = " and a half";
        if self.after(whole).starts_with(HALF) {
            let number = whole.number.readings.first()? + decimal("0.5")?;
            return Some((number, whole.span.len() + HALF.len(), Surety::Surely));
        }
        let [b' ' | b'-', above @ b'1'..=b'7', b'/', below @ (b'2' | b'4' | b'8'), ref rest @ ..] =
            *self.after(whole).as_bytes()
        else {
            return None;
        };
        (above < below && !rest.first().is_some_and(u8::is_ascii_digit)).then_some(())?;
        let part = BigDecimal::from(above - b'0') / BigDecimal::from(below - b'0');
        Some((
            (whole.number.readings.first()? + part).normalized(),
            whole.span.len() + " 1/2".len(),
            if Measure::after(self.after(whole).part(" 1/2".len()..)).is_some() {
                Surety::Surely
            } else {
                Surety::Maybe
            },
        ))
    }

    /// `1e-3`, `1.4 x 10^3`.
    fn with_exponent(&self) -> Option<Longer> {
        const MARKS: [&str; 7] = ["e", "x10^", " x 10^", "×10^", " × 10^", "×10 ", " × 10 "];
        let rest =
            MARKS.iter().find_map(|mark| self.rest.part(self.digits.len()..).strip_prefix(mark))?;
        let unsigned = rest.strip_prefix(['+', '-']).unwrap_or(rest);
        let after = unsigned.trim_start_matches(|next: char| next.is_ascii_digit());
        let len = self.rest.len() - after.len();
        let number = decimal(&format!(
            "{}e{}",
            self.digits.replace(',', "."),
            rest.part(..rest.len() - after.len())
        ))?;
        // A count of cells is as often given without its power.
        let surety = if self.rest.part(self.digits.len()..).starts_with('e') {
            Surety::Surely
        } else {
            Surety::Maybe
        };
        (!after.starts_with(char::is_alphabetic)).then_some((number, len, surety))
    }

    /// The 19 of `2016-19`, and the 25 of `FY25` or `'25`.
    fn add_later_year(&self, mention: &mut Mention) {
        let century = match self.before.as_bytes() {
            [
                ..,
                first @ (b'1' | b'2'),
                second @ (b'9' | b'0'),
                b'0'..=b'9',
                b'0'..=b'9',
                b'-' | b'/',
            ] => [*first, *second],
            [.., b'f', b'y'] | [.., b'f', b'y', b' '] | [.., b' ', b'\''] => *b"20",
            _ => return,
        };
        if self.digits.len() == 2 && self.role == Role::Source {
            let year = String::from_iter(century.map(char::from)) + self.digits;
            mention.number.readings.extend(decimal(&year));
        }
    }

    /// `3/4`.
    fn add_quotient(&self, mention: &mut Mention) {
        let below = self.after(mention).strip_prefix('/').and_then(|rest| {
            rest.part(..count(rest.as_bytes(), |byte| byte.is_ascii_digit())).parse::<u8>().ok()
        });
        if let Some(below) = below.filter(|below| [2, 4, 5, 8, 10, 16].contains(below)) {
            mention.change(Surety::Maybe, |number| (number / BigDecimal::from(below)).normalized());
        }
    }
}
