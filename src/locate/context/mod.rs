//! What the shape of the text next to a value says about it, in any language. Each guard is narrow,
//! since a gate that refuses chatty replies gets switched off.

use super::opening::skip_filler;
use crate::lexicon::{self, Meaning};
use crate::markup::{self, Role, Side, marker};
use crate::plan::{quoted_key_len, starts_value};
use crate::rule::Rule;
use crate::text::*;

const REACH: usize = 256;

/// Whether the value at `start` is an inner part of what stands before it.
pub fn is_fragment(text: Text, start: usize, end: usize) -> bool {
    let before = text.behind(start, REACH);
    let solid = skip_back(before, is_space);
    let line = last_line(before);
    let glued_word = &before[before.len() - count_back(before, is_word_byte)..];
    let joins = match solid {
        [.., b'=' | b'(' | b'[' | b'{'] => !solid.ends_with(b"==="),
        [earlier @ .., b','] => {
            let item = skip_back(earlier, is_space);
            let word = &item[item.len() - count_back(item, is_word_byte)..];
            matches!(item.last(), Some(b'"' | b'\'' | b'}' | b']' | b'0'..=b'9'))
                || is_among(word, "true false null none")
        }
        [earlier @ .., b':'] => {
            ends_in_key(skip_back(earlier, is_blank)) || is_in_yaml(text, start, end)
        }
        _ if at_line_start(before) => false,
        [.., b':', b'*'] | [.., b':', b'*', b'*'] => false,
        [.., b'*', b'*'] => !text.after(end).starts_with(b"**"),
        [.., b'-'] => skip(skip_back(line, is_blank), is_blank) == b"-",
        [.., last] => b"\"'+|&*\\%^$".contains(last),
        [] => false,
    };
    joins || in_call(line) || !glued_word.is_empty() && !is_among(glued_word, "json assistant")
}

/// Whether the text before `start` ends as a part of a document does, in a way that `is_fragment`
/// does not see: with a full-width separator, a key after a label, or a quote glued to a fence.
pub fn is_inside_document(text: Text, start: usize, end: usize) -> bool {
    let solid = skip_back(text.behind(start, REACH), is_space);
    let follows_item = solid.strip_suffix("，".as_bytes()).is_some_and(|item| {
        item.ends_with(b"\"") || matches!(item.last(), Some(b'}' | b']' | b'0'..=b'9'))
    });
    let follows_key = last_line(solid).strip_suffix(b":").is_some_and(|label| {
        let (earlier, key) = label.split_at(label.len() - count_back(label, is_word_byte));
        key.first().is_some_and(u8::is_ascii_lowercase) && earlier.ends_with(b": ")
    });
    let closer = skip(text.ahead(end, REACH), is_space);
    follows_item || follows_key || closer.starts_with(b"```\"")
}

/// A quoted key that is not part of a sentence.
fn ends_in_key(before: &[u8]) -> bool {
    let [key @ .., quote @ (b'"' | b'\'')] = before else { return false };
    let line = last_line(key);
    memchr::memrchr(*quote, line)
        .is_none_or(|at| matches!(skip_back(&line[..at], is_blank), [] | [.., b',' | b'{']))
}

/// Whether `line` has a parenthesis open that is glued to a name.
fn in_call(line: &[u8]) -> bool {
    let mut closed = 0;
    for at in (1..line.len()).rev() {
        match line[at] {
            b')' => closed += 1,
            b'(' if closed > 0 => closed -= 1,
            b'(' => return is_word_byte(line[at - 1]),
            _ => {}
        }
    }
    false
}

/// Whether the value's label and a line next to it both read as `lower_case_key:`.
fn is_in_yaml(text: Text, start: usize, end: usize) -> bool {
    let is_entry = |line: &[u8]| {
        let entry = skip(line, |byte| is_blank(byte) || byte == b'-');
        let key = count(entry, |byte| is_word_byte(byte) || byte == b'-');
        entry.first().is_some_and(u8::is_ascii_lowercase)
            && matches!(entry[key..], [b':'] | [b':', b' ' | b'\r', ..])
    };
    let mut above = skip_back(text.behind(start, REACH), is_space).rsplit(|&byte| byte == b'\n');
    let below = text.ahead(end, REACH).split(|&byte| byte == b'\n').nth(1);
    above.next().is_some_and(is_entry)
        && (above.next().is_some_and(is_entry) || below.is_some_and(is_entry))
}

/// What the text directly after a value gives reason to doubt.
pub fn doubt_after(text: Text, end: usize) -> Option<Rule> {
    let rest = text.ahead(end, REACH);
    let (line, next) = (first_line(rest), skip(rest, is_space));
    if marker(next).is_some() {
        return None;
    }
    let is_operand = match skip(line, is_blank) {
        [b'.', method, ..] => is_word_byte(*method),
        [b'*', b'*', ..] => false,
        [b'+' | b'*' | b'|' | b'&' | b'%' | b'=' | b'^', ..] | [b'/', b' ', ..] => true,
        [b'i', b'f', b' ', condition @ ..] => {
            condition.split(|&byte| !is_word_byte(byte)).any(|word| is_among(word, "else"))
        }
        _ => matches!(line, [b'(' | b'[', ..]),
    };
    let is_glued = match line {
        [] | [b'`' | b'<', ..] | [b'*', b'*', ..] | [b'/', b'/' | b'*', ..] => false,
        [b'.' | b'!' | b';'] | [b'.' | b'!' | b';', b' ' | b'\r' | b'`' | b'<', ..] => false,
        [first, ..] => {
            !is_space(*first)
                && first_char(line)
                    .is_none_or(|c| c != '。' && !crate::grammar::is_unusual_space(c))
        }
    };
    let goes_on = || {
        matches!(next, [b',' | b':' | b'"' | b'\'', ..] | [b'.', b'.', ..])
            || ["，", "：", "…", "“", "”"].iter().any(|mark| next.starts_with(mark.as_bytes()))
            || memchr::memchr_iter(b'"', line).count() % 2 == 1
            || starts_bare_member(next)
            || holds_member(line)
    };
    is_operand.then_some(Rule::Fragment).or((is_glued || goes_on()).then_some(Rule::Leftover))
}

/// Whether two values with `gap` between them stand back to back.
pub fn is_separator(gap: &[u8]) -> bool {
    gap.len() <= PIECE && gap.iter().all(|&byte| is_space(byte) || byte == b',' || byte == b';')
}

/// Whether `line` has a quoted key and a value, before any code span or other value.
fn holds_member(line: &[u8]) -> bool {
    let open = &line[..memchr::memchr3(b'`', b'{', b'[', line).unwrap_or(line.len())];
    memchr::memchr_iter(b'"', open).any(|at| {
        quoted_key_len(&line[at..])
            .is_some_and(|len| starts_value(skip(&line[at + len..], is_blank)))
    })
}

/// `size: 2,` as in a JavaScript object.
fn starts_bare_member(rest: &[u8]) -> bool {
    let line = skip_back(first_line(rest), is_blank);
    let key = count(line, is_word_byte);
    let value = line[key..].strip_prefix(b":").map(|value| skip(value, is_blank));
    key > 0 && line[0].is_ascii_lowercase() && value.is_some_and(starts_value)
}

/// Whether the quote at `at` starts a member that stands outside any object. `fresh` says that no
/// prose comes before it.
pub fn is_loose_member(text: Text, at: usize, fresh: bool) -> bool {
    let rest = text.ahead(at, REACH);
    let before = skip_back(text.behind(at, 64), is_blank);
    let is_first_line = at < 64 && !before.contains(&b'\n');
    (fresh
        || matches!(before, [] | [.., b'\n' | b',' | b'}' | b']'])
        || is_first_line && before.ends_with(b":"))
        && quoted_key_len(rest).is_some_and(|len| {
            let value = skip(&rest[len..], is_space);
            value.is_empty() || starts_value(value)
        })
}

/// Whether nothing but comments stands between `end` and the end of the fence, tag or text.
pub fn fills(text: Text, end: usize) -> bool {
    let next = after_filler(text, end);
    next.is_empty()
        || markup::fence_line(next).is_some()
        || marker(next).is_some_and(|marker| {
            marker.side != Side::Opens && marker.role != Some(Role::Call)
                || marker.side == Side::Closes
        })
}

pub fn after_filler<'a>(text: Text<'a>, end: usize) -> &'a [u8] {
    let rest = text.after(end);
    let next = skip_filler(rest.strip_prefix(b";").unwrap_or(rest));
    // The fence that closes a quoted block.
    let quoted = skip(next, |byte| byte == b'>' || is_blank(byte));
    if markup::fence_line(quoted).is_some() { quoted } else { next }
}

/// Whether a value is so slight that amid a sentence it is more likely a citation or a checkbox.
pub fn is_trivial(written: &[u8]) -> bool {
    let commas = || written.iter().filter(|&&byte| byte == b',').count();
    let numbers_only = || written.iter().all(|byte| b"[]{}0123456789, -".contains(byte));
    written.len() <= 40
        && !written.contains(&b':')
        && (commas() == 0 || commas() == 1 && numbers_only())
}

/// Whether the words between `floor` and `start` end in a sentence with this meaning.
pub fn is_led_in(meaning: Meaning, text: Text, start: usize, floor: usize) -> bool {
    let before = skip_back(text.behind(start, (start - floor.min(start)).min(REACH)), is_space);
    let fence = Some(last_line(before)).filter(|line| skip(line, is_blank).starts_with(b"```"));
    let words = &before[..before.len() - fence.map_or(0, <[u8]>::len)];
    lexicon::leads_with(meaning, words, 0..words.len())
}

/// Whether the rest of the sentence that goes on at `end` has this meaning.
pub fn is_led_out(meaning: Meaning, text: Text, end: usize) -> bool {
    let line = first_line(text.ahead(end, REACH));
    lexicon::leads_with(meaning, line, 0..count(line, |byte| byte != b'.'))
}

/// Whether there are words on both sides of a value: in `before`, and on its line from `end` on.
pub fn is_mid_sentence(before: &[u8], text: Text, end: usize) -> bool {
    let has_words =
        |line: &[u8]| line.utf8_chunks().any(|chunk| chunk.valid().contains(char::is_alphabetic));
    let line = first_line(text.ahead(end, REACH));
    let is_markup = |&at: &usize| marker(&line[at..]).is_some() || line[at..].starts_with(b"```");
    let markup = memchr::memchr3_iter(b'<', b'[', b'`', line)
        .chain(memchr::memchr(0x1B, line))
        .filter(is_markup)
        .min();
    has_words(before) && has_words(&line[..markup.unwrap_or(line.len())])
}

/// Whether the last line of `prose` is only a list's number or a heading.
pub fn ends_in_opening_line(prose: &[u8]) -> bool {
    let solid = skip_back(&prose[prose.len().saturating_sub(REACH)..], is_space);
    let line = skip(last_line(solid), is_blank);
    let bare = skip_back(skip(line, |byte| b"*(".contains(&byte)), |byte| byte == b'*');
    let digits = count(bare, |byte| byte.is_ascii_digit());
    let is_number = (1..=3).contains(&digits)
        && [".", ")", "、", "）"].iter().any(|mark| &bare[digits..] == mark.as_bytes());
    let is_heading =
        line.starts_with(b"#") && matches!(skip(line, |byte| byte == b'#'), [b' ', ..]);
    let is_numbered_title =
        matches!(line, [b'*', b'*', .., b'0'..=b'9', b'*', b'*'] if !bare.contains(&b':'));
    solid.contains(&b'\n') && (is_number || is_heading || is_numbered_title || line == b"-")
}

/// Whether a reply that ends with `prose` stops in the middle of something.
pub fn ends_open(prose: &[u8]) -> bool {
    let solid = skip_back(&prose[prose.len().saturating_sub(REACH)..], is_space);
    let line = last_line(solid);
    let excess = |open: &[u8], close: &[u8]| {
        line.iter().fold(0u32, |depth, byte| {
            (depth + u32::from(open.contains(byte))).saturating_sub(close.contains(byte).into())
        })
    };
    let announced = skip_back(solid, |byte| b"*_".contains(&byte));
    announced.ends_with(b":")
        || announced.ends_with("：".as_bytes())
        || markup::ends_in_half_tag(solid)
        || line.len() < solid.len() && matches!(skip(line, is_blank), b"`" | b"``")
        || excess(b"([{", b")]}") > 0
            && !line.contains(&0x1B)
            && !solid.ends_with(b":(")
            && !solid.ends_with(b".")
}
