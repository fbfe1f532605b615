//! Finds the places in a string at which a guess or a stop is worth asking.

use super::Guesses;
use crate::grammar::{Quote, State};
use crate::markup;
use crate::plan::cues::{self, structure_follows};
use crate::plan::reading::Scene;
use crate::text::utf8::{CJK_START, PUNCTUATION_START};
use crate::text::{ByteSet, count, starts_with_any};

/// The first position from `from` on at which a stop or one of `wanted` may apply, or at
/// which to look again.
#[inline]
pub fn next_in_string(
    scene: &Scene,
    state: &State,
    quote: Quote,
    wanted: Guesses,
    from: usize,
) -> usize {
    let rest = scene.text.after(from);
    let mut at = 0;
    loop {
        at += count(&rest[at..], |byte| !wanted.may_start_with(byte));
        if at == rest.len() || may_apply(scene, state, quote, from + at, &rest[at..]) {
            return from + at;
        }
        at += 1;
    }
}

/// Most commas and brackets in a string are turned away by the next byte or two.
#[inline(always)]
fn may_apply(
    &Scene { text, style, .. }: &Scene,
    state: &State,
    quote: Quote,
    at: usize,
    rest: &[u8],
) -> bool {
    // What may come next if the string ends at a line break, or at a closer.
    static AFTER_LINE: ByteSet = ByteSet::of_first_bytes(",{}[])\"'`<&“「");
    static AFTER_CLOSER: ByteSet = ByteSet::of(b" \t\r\n,}]`</");
    let is_mark = match rest {
        [b'"', ..] | [b'\\', b'"', ..] => true,
        [b'\n' | b'\r', ..] => {
            state.in_key()
                || cues::skip_space(rest).first().is_none_or(|&next| AFTER_LINE.contains(next))
        }
        [b'}' | b']' | b')', next, ..] if !AFTER_CLOSER.contains(*next) => false,
        [b'}' | b']' | b')', b' ', next, ..] if !AFTER_CLOSER.contains(*next) => false,
        [b')', ..] if state.nest.frames().in_json() => false,
        // `, and` starts no member where keys have quotes.
        [b',', b' ', b'a'..=b'z' | b'A'..=b'Z', ..]
            if state.nest.has_keys() && !style.has_bare_keys() =>
        {
            false
        }
        [b',' | b'}' | b']' | b')', ..] => structure_follows(rest, state),
        [b'\'' | b'`', after @ ..] => structure_follows(after, state),
        [CJK_START, _, _, after @ ..] if starts_with_any(rest, ["」", "』"]) => {
            structure_follows(after, state)
        }
        [b':', ..] => state.in_key(),
        [b'[' | PUNCTUATION_START, ..] if markup::ends_reasoning(rest) => true,
        [b'{' | b'[', ..] => state.in_key() || style.restarts(text, at),
        [b'<', ..] => rest.starts_with(b"<|") || markup::ends_reasoning(rest),
        [PUNCTUATION_START, ..] => starts_with_any(rest, ["“", "”", "‘", "’"]),
        _ => false,
    };
    is_mark || quote != Quote::Double && own_mark(rest, quote).is_some()
}

/// The opening or closing quote of this kind that starts `rest`.
#[inline]
pub fn own_mark(rest: &[u8], quote: Quote) -> Option<&'static str> {
    let starts = |mark: &&str| {
        rest.first() == mark.as_bytes().first()
            && (mark.len() == 1 || rest.starts_with(mark.as_bytes()))
    };
    [quote.closer(), quote.opener()].into_iter().find(starts)
}
