//! Numbers in Chinese, Japanese and Korean, where digits and units mix: `3억 2,000만`, `二十一`.

use bigdecimal::{BigDecimal, ToPrimitive};

use super::chars::skip_space;
use crate::text::{Slice, count};

/// From zero, each with the forms that cheques use.
const DIGITS: [&str; 10] =
    ["〇零", "一壹壱", "二两兩贰貳弐", "三叁參", "四肆", "五伍", "六陆陸", "七柒", "八捌", "九玖"];
const UNITS: [(&str, i64); 6] =
    [("十拾십", 1), ("百佰백", 2), ("千仟천", 3), ("万萬만", 4), ("亿億억", 8), ("兆조", 12)];
/// From this power on, a unit multiplies all that stands before it.
const MYRIAD: i64 = 4;
const CURRENCIES: &str = "원円元";
/// A number is read no further once it has this many bytes.
const LONGEST: usize = 120;

/// A number as far as it has been read. After `3億2千5`, its parts are 3億, 2千 and 5.
#[derive(Default)]
struct Sum {
    /// What the myriads have finished.
    total: BigDecimal,
    /// What the smaller units have finished since then.
    section: BigDecimal,
    /// The digits since the last unit.
    digits: Option<BigDecimal>,
    last_myriad: Option<i64>,
}

impl Sum {
    fn add_digit(&mut self, digit: u8) {
        let so_far = self.digits.take().unwrap_or_default();
        self.digits = Some(so_far * BigDecimal::from(10) + BigDecimal::from(digit));
    }

    fn add_unit(&mut self, power: i64) {
        let digits = self.digits.take();
        if power < MYRIAD {
            self.section += digits.unwrap_or(1.into()) * ten_to(power);
            return;
        }
        let part = std::mem::take(&mut self.section) + digits.unwrap_or_default();
        let total = std::mem::take(&mut self.total);
        // In `3万亿`, the larger unit multiplies the smaller.
        self.total = if self.last_myriad.is_some_and(|last| power > last) {
            (total + part) * ten_to(power)
        } else {
            total + part * ten_to(power)
        };
        self.last_myriad = Some(power);
    }

    fn finish(self) -> BigDecimal {
        (self.total + self.section + self.digits.unwrap_or_default()).normalized()
    }
}

pub fn digit(character: char) -> Option<u8> {
    (0..).zip(DIGITS).find(|(_, forms)| forms.contains(character)).map(|(digit, _)| digit)
}

/// The power of ten that a unit stands for.
pub fn unit(character: char) -> Option<i64> {
    UNITS.iter().find(|(forms, _)| forms.contains(character)).map(|&(_, power)| power)
}

/// The number that starts `text`, and its length.
pub fn read(text: &str) -> Option<(BigDecimal, usize)> {
    let mut sum = Sum::default();
    let mut at = 0;
    while at < LONGEST {
        let is_spaced = text.part(at..).starts_with(' ');
        let rest = skip_space(text.part(at..));
        let Some(next) = rest.chars().next() else { break };
        let mut len = next.len_utf8();
        if let Some(power) = unit(next) {
            // Only a myriad may stand apart from its digits, as in `33 万`.
            if is_spaced && (sum.digits.is_none() || power < MYRIAD) {
                break;
            }
            if at == 0 && power >= MYRIAD {
                return None;
            }
            sum.add_unit(power);
        } else if !is_spaced && let Some(digit) = digit(next) {
            sum.add_digit(digit);
        } else if next.is_ascii_digit() && sum.digits.is_none() {
            let figures = leading_figures(rest);
            // `2,000만` goes on from `3억`, but bare figures after a space are another number.
            let is_another = is_spaced && !starts_with_unit_or_currency(rest.part(figures.len()..));
            if is_another || figures.len() > LONGEST {
                break;
            }
            sum.digits = Some(figures.replace(',', "").parse().ok()?);
            len = figures.len();
        } else {
            break;
        }
        at += usize::from(is_spaced) + len;
    }
    (at > 0).then(|| (sum.finish(), at))
}

/// A part of a date or a time, in figures or in numerals: `21` or `二十一`.
pub fn figure(written: &str) -> Option<i32> {
    if let Ok(figure) = written.parse() {
        return Some(figure);
    }
    let (number, _) = read(written)?;
    number.to_i32()
}

/// The ASCII digits that start `text`, with the marks between them.
fn leading_figures(text: &str) -> &str {
    let len = count(text.as_bytes(), |byte| byte.is_ascii_digit() || b",.".contains(&byte));
    text.part(..len).trim_end_matches([',', '.'])
}

fn starts_with_unit_or_currency(text: &str) -> bool {
    text.starts_with(|first| unit(first).is_some() || CURRENCIES.contains(first))
}

pub fn ten_to(power: i64) -> BigDecimal {
    BigDecimal::new(1.into(), -power)
}
