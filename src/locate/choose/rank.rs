//! Ranks the candidates by how likely each is to be the answer.

use super::Fits;
use crate::lexicon::Meaning;
use crate::locate::candidate::{Candidate, Outline, Shape};
use crate::locate::context;
use crate::markup::Place;
use crate::text::Text;

/// An earlier field outweighs all later ones, and among equals the last candidate wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// It is the writer's own, and neither a citation nor a template.
    is_usable: bool,
    is_container: bool,
    is_on_own_line: bool,
    /// It is not a cut attempt at a value that is there whole.
    is_not_superseded: bool,
    is_fenced: bool,
    is_no_stray_scalar: bool,
    fits_schema: bool,
    /// In a sentence, an object beats a list.
    is_object_in_passing: bool,
    place: Place,
}

/// The index of the answer. While `more_text` is to come, only a usable candidate will do.
pub fn best(text: Text, candidates: &[Candidate], more_text: bool, fits: Fits) -> Option<usize> {
    let last = candidates.len().checked_sub(1)?;
    let is_alone = last == 0 && !more_text;
    // A value that outgrows the horizon is the value.
    if is_alone || candidates[last].is_paused() {
        return Some(last);
    }
    let is_usable = |candidate: &Candidate| candidate.is_own() && candidate.is_data(text);
    let usable: Vec<bool> = candidates.iter().map(is_usable).collect();
    let wholes = Wholes::among(text, candidates, &usable);
    let rank = |index: usize| {
        let candidate = &candidates[index];
        let Outline { shape, first_key } = candidate.outline(text);
        let is_container = shape != Shape::Scalar;
        Rank {
            is_usable: usable[index],
            is_container,
            is_on_own_line: candidate.is_on_own_line(),
            is_not_superseded: !wholes.supersede(candidate, first_key),
            is_fenced: candidate.place == Place::Fenced,
            is_no_stray_scalar: is_container || candidate.misplaced.is_none(),
            fits_schema: fits(candidate.json(text)),
            is_object_in_passing: !candidate.is_on_own_line() && shape == Shape::Keyed,
            place: candidate.place,
        }
    };
    let best = (0..=last).max_by_key(|&index| rank(index))?;
    if more_text && !usable[best] {
        return None;
    }
    Some(last_correction(text, candidates, &usable, best).unwrap_or(best))
}

/// A later value with the same first key, and words such as `Correction:` before it.
fn last_correction(
    text: Text,
    candidates: &[Candidate],
    usable: &[bool],
    best: usize,
) -> Option<usize> {
    let key = candidates[best].outline(text).first_key?;
    (best + 1..candidates.len()).rfind(|&index| {
        let later = &candidates[index];
        let floor = candidates[index - 1].span.end;
        usable[index]
            && !later.is_cut()
            && later.outline(text).first_key == Some(key)
            && context::is_led_in(Meaning::Correction, text, later.span.start, floor)
    })
}

/// The usable values that are not cut, and stand where an answer would.
struct Wholes<'a> {
    /// Sorted.
    first_keys: Vec<&'a str>,
    last_start: usize,
}

impl<'a> Wholes<'a> {
    fn among(text: Text, candidates: &'a [Candidate], usable: &[bool]) -> Self {
        let mut wholes = Self { first_keys: Vec::new(), last_start: 0 };
        for (candidate, &is_usable) in candidates.iter().zip(usable) {
            if is_usable && candidate.is_on_own_line() && !candidate.is_cut() {
                wholes.first_keys.extend(candidate.outline(text).first_key);
                wholes.last_start = candidate.span.start;
            }
        }
        wholes.first_keys.sort_unstable();
        wholes
    }

    /// Whether `attempt` was cut, and a whole object takes its place: `{"n": 1}`, and then `{"n": `.
    fn supersede(&self, attempt: &Candidate, first_key: Option<&str>) -> bool {
        if !attempt.is_cut() || self.first_keys.is_empty() {
            return false;
        }
        let is_started_again = attempt.span.end <= self.last_start;
        is_started_again || first_key.is_none_or(|key| self.first_keys.binary_search(&key).is_ok())
    }
}
