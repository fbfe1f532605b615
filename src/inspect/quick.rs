//! Rules out all findings in a small, plain value without allocating. Most tool calls are such.

use super::strings;
use crate::text::{is_space, skip};

const LONGEST: usize = 1024;

/// `true` only if untouched `json` has no finding. `false` says nothing.
#[inline]
pub fn is_clear(json: &[u8]) -> bool {
    // With no escape, each quote opens or closes a string. The other two start hidden characters.
    if json.len() > LONGEST || memchr::memchr3(b'\\', 0xE2, 0xF3, json).is_some() {
        return false;
    }
    // Two bits for each key, whatever object it is in: a key that finds both set may be a repeat.
    let (mut seen, mut open) = (0u128, None);
    for at in quotes(json) {
        let Some(start) = open.take() else {
            open = Some(at);
            continue;
        };
        let string = &json[start..=at];
        if !skip(&json[at + 1..], is_space).starts_with(b":") {
            if strings::ends_in_marker(string) {
                return false;
            }
            continue;
        }
        let sample =
            [string.len() as u8, string[1], string[string.len() / 2], string[string.len() - 2]];
        let hash = u32::from_le_bytes(sample).wrapping_mul(0x9E37_79B1);
        let bits = 1 << (hash >> 25) | 1 << (hash >> 18 & 127);
        if seen & bits == bits {
            return false;
        }
        seen |= bits;
    }
    true
}

/// Quotes are too close together here for a vector search to pay for its set-up.
#[inline]
fn quotes(json: &[u8]) -> impl Iterator<Item = usize> {
    const LOW: u64 = u64::from_ne_bytes([0x7F; 8]);
    let (words, rest) = json.as_chunks::<8>();
    let last = rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    let words = words.iter().map(|word| u64::from_le_bytes(*word)).chain([last]);
    words.enumerate().flat_map(|(index, word)| {
        let differs = word ^ u64::from_ne_bytes([b'"'; 8]);
        crate::scan::bits(!(((differs & LOW) + LOW) | differs | LOW))
            .map(move |bit| index * 8 + bit / 8)
    })
}
