//! Numbers in Chinese, Japanese and Korean, where digits and units mix: `3억 2,000만`, `二十一`.

use bigdecimal::BigDecimal;

use crate::text::{Slice, count};

/// From zero, each with the forms that cheques use.
const DIGITS: [&str; 10] =
    ["〇零", "一壹壱", "二两兩贰貳弐", "三叁參", "四肆", "五伍", "六陆陸", "七柒", "八捌", "九玖"];
const UNITS: [(&str, i64); 6] =
    [("十拾십", 1), ("百佰백", 2), ("千仟천", 3), ("万萬만", 4), ("亿億억", 8), ("兆조", 12)];
/// From this power on, a unit multiplies all that stands before it.
const MYRIAD: i64 = 4;
const LONGEST: usize = 120;

pub fn digit(character: char) -> Option<u8> {
    (0..).zip(DIGITS).find(|(_, forms)| forms.contains(character)).map(|(digit, _)| digit)
}

/// As a power of ten.
pub fn unit(character: char) -> Option<i64> {
    UNITS.iter().find(|(forms, _)| forms.contains(character)).map(|&(_, power)| power)
}

/// The number that starts `text`, and its length.
pub fn read(text: &str) -> Option<(BigDecimal, usize)> {
    let (mut total, mut section) = (BigDecimal::default(), BigDecimal::default());
    let mut current = None::<BigDecimal>;
    let (mut at, mut last_myriad) = (0, i64::MAX);
    while at < LONGEST {
        let rest = text.part(at..);
        let spaced = rest.strip_prefix(' ').unwrap_or(rest);
        let Some(next) = spaced.chars().next() else { break };
        let mut len = next.len_utf8();
        match (unit(next), digit(next)) {
            (Some(power), _)
                if spaced.len() < rest.len() && (current.is_none() || power < MYRIAD) =>
            {
                break;
            }
            (Some(power), _) if power < MYRIAD => {
                section += current.take().unwrap_or(1.into()) * ten_to(power)
            }
            (Some(_), _) if at == 0 => return None,
            (Some(power), _) => {
                let part = std::mem::take(&mut section) + current.take().unwrap_or_default();
                total = match power > std::mem::replace(&mut last_myriad, power) {
                    true => (total + part) * ten_to(power),
                    false => total + part * ten_to(power),
                };
            }
            (_, Some(digit)) if spaced.len() == rest.len() => {
                current = Some(
                    current.unwrap_or_default() * BigDecimal::from(10) + BigDecimal::from(digit),
                )
            }
            _ if next.is_ascii_digit() && current.is_none() => {
                let run = spaced.part(
                    ..count(spaced.as_bytes(), |byte| {
                        byte.is_ascii_digit() || b",.".contains(&byte)
                    }),
                );
                let run = run.trim_end_matches([',', '.']);
                let goes_on = spaced
                    .part(run.len()..)
                    .starts_with(|after| unit(after).is_some() || "원円元".contains(after));
                if spaced.len() < rest.len() && !goes_on || run.len() > LONGEST {
                    break;
                }
                (current, len) = (Some(run.replace(',', "").parse().ok()?), run.len());
            }
            _ => break,
        }
        at += rest.len() - spaced.len() + len;
    }
    (at > 0).then(|| ((total + section + current.unwrap_or_default()).normalized(), at))
}

pub fn ten_to(power: i64) -> BigDecimal {
    BigDecimal::new(1.into(), -power)
}
