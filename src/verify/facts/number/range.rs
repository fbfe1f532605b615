//! A range writes its scale and its measure once: `$80-100k`.

use super::mention::Mention;
use super::scale::{Scale, scaled};
use crate::text::is_among;
use crate::verify::facts::{Surety, Text};

const LINKS: &str = "- -- ~ 〜 to or bis a tot do до 至 到 から";
/// These link a range only after one of `OPENERS`.
const ANDS: &str = "and und et y e en";
const OPENERS: &str = "between zwischen entre tra tussen";
/// The gap between the ends of a range is shorter than this, in bytes.
const GAP_LIMIT: usize = 10;

pub fn share(text: &Text, mentions: &mut [Mention]) {
    for at in 1..mentions.len() {
        let [from, to] = &mut mentions[at - 1..=at] else { continue };
        if !are_linked(text, from, to) {
            continue;
        }
        // In `Phase 2 - $5 million`, the dash may lead from a label to its amount.
        let may_be_label = from.number.measures.is_empty() && to.has_currency_before;
        let link = Surety::sure_if(!may_be_label);
        share_scale(from, to, link);
        if link.is_sure() {
            share_measures(from, to);
        }
    }
}

fn are_linked(text: &Text, from: &Mention, to: &Mention) -> bool {
    let Some(gap) = text.if_shorter(from.span.end..to.span.start, GAP_LIMIT) else { return false };
    let word = gap.trim().as_bytes();
    let has_link = is_among(word, LINKS)
        // `80/100k`
        || gap == "/" && to.scale.is_some()
        || is_among(word, ANDS) && text.is_labelled(&from.span, OPENERS);
    has_link && text.folded.is_in_one_cell(&(from.span.start..to.span.end))
}

/// Gives the start the end's scale, if it has none.
fn share_scale(from: &mut Mention, to: &mut Mention, link: Surety) {
    let (None, Some(scale)) = (from.scale, to.scale) else { return };
    let ends = from.number.readings.first().zip(to.number.readings.iter().max());
    // `£800-£1.2k` starts at 800, since a range rises.
    let still_rises = ends.is_some_and(|(from, to)| scaled(from, scale.power) <= *to);
    let is_in_cents = scale.power < 0;
    if !still_rises && !is_in_cents {
        return;
    }
    // `100m` may be metres, but not after `$80-`.
    let is_money = !from.number.measures.is_empty() && from.number.measures != to.number.measures;
    let is_sure = link.is_sure() && (scale.surety.is_sure() || is_money);
    from.multiply(Scale { surety: Surety::sure_if(is_sure), ..scale });
    if is_sure && !scale.surety.is_sure() {
        to.keep_only_scaled();
    }
}

/// An end with no measure takes the other's.
fn share_measures(from: &mut Mention, to: &mut Mention) {
    if from.number.measures.is_empty() {
        from.number.measures.clone_from(&to.number.measures);
    } else if to.number.measures.is_empty() {
        to.number.measures.clone_from(&from.number.measures);
    }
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
    crate::verify::facts::examples::check_numbers(&rows);
}
