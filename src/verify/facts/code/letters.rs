//! Codes with no digits, such as the booking reference `HXKQPL`.

use std::ops::RangeInclusive;

use crate::text::{Slice, is_among};

const LENGTHS: RangeInclusive<usize> = 5..=12;
/// A shorter run that cannot be spoken is more often an acronym, as `HTTPS` is.
const SHORTEST_UNSPEAKABLE: usize = 6;
const MOST_CONSONANTS_IN_A_ROW: usize = 4;
/// The pairs of consonants that words start with.
const ONSETS: &str = "bl br ch cl cr cz dr dw fl fr gh gl gn gr kh kl kn kr mc pf ph pl pn pr ps rh sc sh \
    sk sl sm sn sp sq st sv sw sz th tr ts tw vl vr wh wr zh zw";

/// Whether `word` is a run of capitals that is no word, as `HXKQPL`. A key may say that it is a code.
pub fn is_letters_code(word: &str, is_said_to_be: bool) -> bool {
    if !LENGTHS.contains(&word.len()) || !word.bytes().all(|each| each.is_ascii_uppercase()) {
        return false;
    }
    is_said_to_be || word.len() >= SHORTEST_UNSPEAKABLE && is_unspeakable(word)
}

fn is_unspeakable(word: &str) -> bool {
    let is_vowel = |letter: char| "AEIOUY".contains(letter);
    let onset = word.part(..2);
    let starts_oddly = !onset.contains(is_vowel) && !is_among(onset.as_bytes(), ONSETS);
    // `AQWERT`, but not `IRAQIS` or `SQLITE`
    let has_lone_q =
        word.as_bytes().windows(2).any(|pair| pair[0] == b'Q' && !b"UAIL".contains(&pair[1]));
    let has_cluster = word.split(is_vowel).any(|run| run.len() > MOST_CONSONANTS_IN_A_ROW);
    starts_oddly || has_lone_q || has_cluster
}
