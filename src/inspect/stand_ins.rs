//! Finds text in a string that stands for data: a note that some is left out, or a blank to fill in.

use crate::json::{Kind, Tokens, decode};
use crate::lexicon::{self, Zones};
use crate::markup::marker;
use crate::rule::Rule;
use crate::text::*;

const LONGEST_NOTE: usize = 120;
/// What a comment line, or a bracketed one, starts with.
static NOTE_STARTS: ByteSet = ByteSet::of(b"/#<-;{([%.*\xE2");
/// A comment with no ellipsis is looked up only if it starts so. Most files have hundreds.
static NOTE_OPENERS: Words =
    Words::of("rest remainder existing remaining previous original keep your other");
/// The first or last word of `YOUR_KEY_HERE`.
const YOURS: &str = "your dein deine ihr ihre votre tu su seu sua ВАШ";
const HERE: &str = "here hier ici aqui";
const HTML: &str =
    "a b i p s u br hr div span em strong ul ol li table tr td th html head body h1 h2 h3 img";

fn says(rule: Rule, written: &[u8], zones: Zones) -> bool {
    let token = ["\"", &String::from_utf8_lossy(written), "\""].concat();
    lexicon::remark(decode(&token).as_bytes(), zones).any(|said| said == rule)
}

/// What follows the ellipsis that starts `text`.
fn after_ellipsis(text: &[u8]) -> Option<&[u8]> {
    let dots = text.starts_with(b"...").then(|| skip(text, |byte| byte == b'.'));
    dots.or(text.strip_prefix("…".as_bytes())).or(text.strip_prefix(br"\u2026"))
}

fn is_ellipsis(text: &[u8]) -> bool {
    std::iter::successors(after_ellipsis(text), |rest| after_ellipsis(rest)).any(<[u8]>::is_empty)
}

/// The rule for a string that ends in a short bracketed note, if that says it was shortened.
#[inline(always)]
pub fn closing_note(string: &[u8]) -> Option<Rule> {
    matches!(string, [.., b']' | b')' | b'>' | b'd' | b'D' | b'n' | b' ' | b'.' | 0xA6 | 0x89, _])
        .then(|| read_closing_note(&string[1..string.len() - 1]))?
}

fn read_closing_note(mut body: &[u8]) -> Option<Rule> {
    while let [rest @ .., b'\\', b'n'] | [rest @ .., b' ' | b'.'] | [rest @ .., 0xE2, 0x80, 0xA6] =
        body
    {
        body = rest;
    }
    let (opener, inside) = match body {
        [inside @ .., b']'] => ("[", inside),
        [inside @ .., b')'] => ("(", inside),
        [inside @ .., b'>'] => ("<", inside),
        [inside @ .., 0xEF, 0xBC, 0x89] => ("（", inside),
        [.., b'd' | b'D'] => return ends_in_bare_marker(body).then_some(Rule::TruncationMarker),
        _ => return None,
    };
    let near = &inside[inside.len().saturating_sub(64)..];
    let start = memchr::memmem::rfind(near, opener.as_bytes())?;
    let note = &near[start + opener.len()..];
    // Code that only names a marker has it in quotes, or as an argument. A marker is terse, too.
    let is_code = note.iter().any(|byte| b"\"'=/_".contains(byte))
        || opener == "(" && near[..start].last().is_some_and(|&byte| is_word_byte(byte));
    let has_words =
        note.iter().filter(|byte| byte.is_ascii_alphabetic() || **byte >= 0x80).count() > 3;
    if is_code || !has_words || note.split(|&byte| byte == b' ').count() > 8 {
        return None;
    }
    lexicon::remark(note, Zones::NOTE).find(|&rule| rule != Rule::OmittedItems)
}

/// `... truncated`
fn ends_in_bare_marker(body: &[u8]) -> bool {
    let (before, word) = body.split_at(body.len().saturating_sub("truncated".len()));
    let before = skip_back(before, is_blank);
    word.eq_ignore_ascii_case(b"truncated")
        && (before.ends_with(b"...") || before.ends_with("…".as_bytes()))
}

/// Where the line of a string starts, given the text up to the first of its words.
pub fn line_start(mut before: &[u8]) -> usize {
    loop {
        before = match before {
            [] | [.., b'"'] | [.., b'\\', b'n'] => return before.len(),
            [earlier @ .., _] => earlier,
        };
    }
}

/// Whether the line of a string that starts `rest` stands for text that is left out.
#[inline(always)]
pub fn line_omits(mut rest: &[u8]) -> bool {
    // Eight spaces at a time, and with no branch on how many: this runs for every line of a file.
    while let Some(&word) = rest.first_chunk() {
        let spaces = (u64::from_le_bytes(word) ^ u64::from_ne_bytes([b' '; 8])).trailing_zeros()
            as usize
            / 8;
        rest = &rest[spaces..];
        match rest {
            _ if spaces == 8 => {}
            [b'\\', b't', after @ ..] => rest = after,
            [first, ..] => return NOTE_STARTS.contains(*first) && note_omits(rest),
            [] => break,
        }
    }
    false
}

fn note_omits(rest: &[u8]) -> bool {
    let is_frame = |byte| b"/#<!-;{([%* ".contains(&byte);
    let words = skip(&rest[..rest.len().min(LONGEST_NOTE)], is_frame);
    let frame = &rest[..rest.len().min(LONGEST_NOTE) - words.len()];
    let unarticled = words.strip_prefix(b"The ").or(words.strip_prefix(b"the ")).unwrap_or(words);
    let first = &unarticled[..count(unarticled, is_word_byte)];
    let is_foreign = words.first().is_some_and(|&byte| byte >= 0x80) || words.starts_with(br"\u");
    let leads = after_ellipsis(words).is_some();
    // A list, a documentation comment and a prompt's `...` start real text.
    let is_text = matches!(frame, [b'-' | b'*', b' ', ..] | [b'/', b'*', b'*', ..])
        || frame.windows(3).any(|marks| matches!(marks, b"///" | b"//!"));
    if is_text || !(leads || is_foreign || NOTE_OPENERS.has_in_any_case(first) || frame == b"[") {
        return false;
    }
    let ends_line = |at: usize| matches!(words[at..], [b'\\', b'n' | b'r' | b'"', ..] | [b'"', ..]);
    let Some(len) = (0..words.len()).find(|&at| ends_line(at)) else { return false };
    let line = skip_back(&words[..len], |byte| b" */->})]".contains(&byte));
    let trails = line.ends_with(b"...") || line.ends_with("…".as_bytes());
    // `...rest,` spreads an object.
    let is_note = !frame.is_empty()
        || after_ellipsis(line).is_some_and(|words| trails || words.starts_with(b" ("));
    let ends_sentence = !leads && !trails && line.ends_with(b".") && line[0].is_ascii_lowercase();
    is_note
        && !ends_sentence
        && says(Rule::OmittedCode, line, if leads || trails { Zones::ELISION } else { Zones::NOTE })
}

/// Whether a string that starts with this byte may be one that `stands_for_rest`.
#[inline(always)]
pub fn may_stand_for_rest(first: u8) -> bool {
    const { &ByteSet::of(b".\xE2\\([+<a123456789") }.contains(first)
}

/// Whether the string `body`, which follows `before`, stands for further items or members.
pub fn stands_for_rest(before: &[u8], body: &[u8], is_key: bool) -> bool {
    let is_later_item = || skip_back(before, is_space).ends_with(b",");
    if body.len() > LONGEST_NOTE {
        return false;
    }
    let Some(words) = after_ellipsis(skip(body, |byte| b"([<".contains(&byte))) else {
        let counts = || {
            body.iter().any(u8::is_ascii_digit)
                && (!body[0].is_ascii_alphanumeric()
                    || memchr::memmem::find(body, b" more").is_some())
        };
        return !is_key
            && is_later_item()
            && body[0] != b'\\'
            && counts()
            && says(Rule::OmittedItems, body, Zones::NOTE);
    };
    // `... 5 more`. The digits of an escape such as `\u2026` are no count, and other scripts are left
    // to the lexicon.
    let is_plain = body.is_ascii() && !body.windows(2).any(|pair| pair == br"\u");
    let is_short = words.len() < 32;
    let has_count = is_plain && is_short && words.iter().any(u8::is_ascii_digit);
    match is_key || is_later_item() {
        true => {
            is_ellipsis(body)
                || has_count && words.starts_with(b" ")
                || says(Rule::OmittedItems, body, Zones::ELISION)
        }
        false => says(Rule::OmittedItems, body, Zones::NOTE),
    }
}

/// How surely a string is a blank to fill in: 2 for `<NAME>`, `{{name}}`, `YOUR_KEY` or `...`, and 1 for
/// `[Name]` or `XXX-XX`, which can be data too.
#[inline]
pub fn blankness(body: &[u8]) -> u8 {
    if matches!(body, [b'a'..=b'z' | b'0'..=b'9', ..] | [_, b'a'..=b'z', .., b'a'..=b'z']) {
        return 0;
    }
    let is_name = |name: &[u8]| {
        (1..64).contains(&name.len()) && !name.iter().any(|byte| b"<>{}[]=@|\"/".contains(byte))
    };
    let is_sure = match body {
        [b'<', name @ .., b'>'] => {
            let is_markup = || {
                marker(body).is_some_and(|tag| tag.role.is_some()) && !name[0].is_ascii_uppercase()
            };
            is_name(name) && !is_among(name, HTML) && !is_markup()
        }
        [b'{', b'{', name @ .., b'}', b'}'] | [b'$', b'{', name @ .., b'}'] => is_name(name),
        [b'[', name @ .., b']'] => {
            let is_word =
                is_name(name) && !name.iter().any(u8::is_ascii_digit) && marker(body).is_none();
            return u8::from(is_word)
                * (1 + u8::from(name.contains(&b'_') || starts_with_ignoring_case(name, "your ")));
        }
        [b'X', b'X', b'X', ..] => return body.iter().all(|byte| b"X.-/ ".contains(byte)).into(),
        b"YYYY-MM-DD" => return 1,
        [b'_', b'_', b'_', rest @ ..] => rest.iter().all(|&byte| byte == b'_'),
        [b'.' | 0xE2 | b'\\', ..] => is_ellipsis(body),
        _ => {
            let mut words = body.split(|&byte| byte == b'_');
            let (first, last) = (words.next().unwrap_or_default(), words.next_back());
            body.len() < 64
                && last.is_some_and(|last| is_among(first, YOURS) || is_among(last, HERE))
                && !body.iter().any(u8::is_ascii_lowercase)
        }
    };
    2 * u8::from(is_sure)
}

/// Whether a container holds blanks to fill in, and no other data than a blank form has.
#[cold]
pub fn has_only_blanks(json: &str) -> bool {
    let sureness =
        Tokens::new(json).try_fold(0, |sum: u8, token| match (token.kind, &json[token.span]) {
            (Kind::Scalar, written) => matches!(written, "0" | "0.0" | "null").then_some(sum),
            (Kind::String, written) if written.len() > 2 => {
                let own = blankness(&written.as_bytes()[1..written.len() - 1]);
                (own > 0).then(|| sum.saturating_add(own))
            }
            _ => Some(sum),
        });
    !json.trim_start().starts_with('"') && sureness >= Some(2)
}
