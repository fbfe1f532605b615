//! A range writes its scale and its measure once: `$80-100k`.

use super::mentions::Mention;
use super::scaled;
use crate::text::is_among;
use crate::verify::facts::{Surety, Text};

const LINKS: &str = "- -- ~ 〜 to or bis a tot do до 至 到 から";
/// These link a range only after one of `OPENERS`.
const ANDS: &str = "and und et y e en";
const OPENERS: &str = "between zwischen entre tra tussen";

pub fn share(text: &Text, mentions: &mut [Mention]) {
    for at in 1..mentions.len() {
        let [from, to] = &mut mentions[at - 1..=at] else { continue };
        let Some(surety) = link(text, from, to) else { continue };
        if let (None, Some((power, own))) = (from.scale, to.scale) {
            let ends = from.number.readings.first().zip(to.number.readings.iter().max());
            if ends.is_some_and(|(from, to)| scaled(from, power) <= *to) || power < 0 {
                let is_sure = surety == Surety::Surely && own == Surety::Surely;
                let is_money =
                    !from.number.measures.is_empty() && from.number.measures != to.number.measures;
                let surety = if is_sure || is_money && surety == Surety::Surely {
                    Surety::Surely
                } else {
                    Surety::Maybe
                };
                from.change(surety, |number| scaled(number, power));
                // `100k` may be something else, but not after `$80-`.
                if is_money && own == Surety::Maybe && surety == Surety::Surely {
                    to.keep_only_scaled();
                }
            }
        }
        let [first, second] = [from, to].map(|end| &mut end.number.measures);
        if surety == Surety::Surely && first.is_empty() {
            first.clone_from(second);
        } else if surety == Surety::Surely && second.is_empty() {
            second.clone_from(first);
        }
    }
}

fn link(text: &Text, from: &Mention, to: &Mention) -> Option<Surety> {
    let gap = text.all().get(from.span.end..to.span.start).filter(|gap| gap.len() < 10)?;
    let is_linked = is_among(gap.trim().as_bytes(), LINKS)
        || gap == "/" && to.scale.is_some()
        || is_among(gap.trim().as_bytes(), ANDS) && text.is_labelled(&from.span, OPENERS);
    (is_linked && text.folded.is_in_one_cell(&(from.span.start..to.span.end))).then_some(())?;
    // In `Phase 2 - $5 million`, the dash leads from a label to its amount.
    let is_label = from.number.measures.is_empty() && to.has_currency_before;
    Some(if is_label { Surety::Maybe } else { Surety::Surely })
}

#[test]
fn examples() {
    let rows = [
        ("Salary £80-100k", "80000 GBP; 100000 GBP"),
        ("£800-£1.2k", "800 GBP; 1200 GBP"),
        ("between 2 and 3 million", "2000000; 3000000"),
        ("45 bis 55 Tsd. €", "45000 EUR; 55000 EUR"),
        ("年収400〜600万円", "4000000 JPY; 6000000 JPY"),
        ("10-20 mg", "10 mg; 20 mg"),
        ("Phase 2 - £5 million", "2|2000000; 5000000 GBP"),
    ];
    crate::verify::facts::examples::check(|kind| matches!(kind, super::Kind::Number(_)), &rows);
}
