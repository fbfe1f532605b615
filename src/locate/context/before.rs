//! Whether the text before a value makes it a part of something larger.

use super::REACH;
use crate::text::{
    Text, at_line_start, count, count_back, is_among, is_blank, is_space, is_word_byte, last_line,
    skip, skip_back,
};

const COMMAS: [&str; 2] = [",", "，"];
const COLONS: [&str; 2] = [":", "："];

/// Whether the value at `start` is an inner part of what stands before it.
pub fn is_fragment(text: Text, start: usize, end: usize) -> bool {
    let before = text.behind(start, REACH);
    let solid = skip_back(before, is_space);
    let is_joined = match solid {
        // `limits = {}`, but not the rule under a heading
        [.., b'=' | b'(' | b'[' | b'{'] => !solid.ends_with(b"==="),
        [earlier @ .., b','] => ends_in_item(skip_back(earlier, is_space)),
        [earlier @ .., b':'] => {
            ends_in_key(skip_back(earlier, is_blank)) || is_in_yaml(text, start, end)
        }
        _ => !at_line_start(before) && ends_in_operator(before, text.after(end)),
    };
    // `items[0]`, but not what is left of a fence or a header
    let glued_word = last_word(before);
    let is_glued = || !glued_word.is_empty() && !is_among(glued_word, "json assistant");
    is_joined || is_in_call(last_line(before)) || is_glued()
}

/// Whether the text before `start` ends as a part of a document does, in a way that `is_fragment`
/// does not see: with a full-width separator, behind a comment, with a bare key after a member or a
/// label, or with a quote glued to a fence.
pub fn is_inside_document(text: Text, start: usize, end: usize) -> bool {
    let solid = skip_back(text.behind(start, REACH), is_space);
    // `"a"，{}`, or `force: false, // a note⏎{}`
    let follows_item =
        ends_in_item_and_comma(solid) || ends_in_item_and_comma(before_comments(solid));
    // `Result: limits: {}`
    let follows_key = last_line(solid).strip_suffix(b":").is_some_and(|label| {
        let (earlier, key) = label.split_at(label.len() - count_back(label, is_word_byte));
        key.first().is_some_and(u8::is_ascii_lowercase) && earlier.ends_with(b": ")
    });
    // The value's fence is inside a string.
    let closer = skip(text.ahead(end, REACH), is_space);
    follows_item || follows_key || ends_in_member_and_key(solid) || closer.starts_with(b"```\"")
}

fn ends_in_item_and_comma(before: &[u8]) -> bool {
    without_last(before, COMMAS).is_some_and(ends_in_item)
}

/// `height: 3,⏎limits:`
fn ends_in_member_and_key(before: &[u8]) -> bool {
    let Some(label) = without_last(before, COLONS) else { return false };
    let key_len = last_word(label).len();
    let above = &label[..label.len() - key_len];
    let member = before_comments(above);
    let has_colon =
        |colon: &&str| memchr::memmem::find(last_line(member), colon.as_bytes()).is_some();
    key_len > 0
        && at_line_start(above)
        && ends_in_item_and_comma(member)
        && COLONS.iter().any(has_colon)
}

/// `text` without the one of `marks` that it ends in.
fn without_last<'t>(text: &'t [u8], marks: [&str; 2]) -> Option<&'t [u8]> {
    marks.iter().find_map(|mark| text.strip_suffix(mark.as_bytes()))
}

/// `text` without the comments and the white space that it ends in.
fn before_comments(mut text: &[u8]) -> &[u8] {
    loop {
        text = skip_back(text, is_space);
        let Some(start) = start_of_last_comment(text) else { return text };
        text = &text[..start];
    }
}

/// Where the comment starts that `text` ends in.
fn start_of_last_comment(text: &[u8]) -> Option<usize> {
    if text.ends_with(b"*/") {
        return memchr::memmem::rfind(text, b"/*");
    }
    let line = last_line(text);
    // Not the `//` of a URL, or the `#` of `C# code`
    let starts_comment = |&at: &usize| {
        let (before, rest) = line.split_at(at);
        let is_slashes = rest.starts_with(b"//") && !before.ends_with(b":");
        is_slashes
            || rest.starts_with(b"# ") && !before.last().is_some_and(|&byte| is_word_byte(byte))
    };
    let at = memchr::memchr2_iter(b'/', b'#', line).find(starts_comment)?;
    Some(text.len() - line.len() + at)
}

/// Whether `before` ends as a value does.
fn ends_in_item(before: &[u8]) -> bool {
    matches!(before, [.., b'"' | b'\'' | b'}' | b']' | b'0'..=b'9'])
        || is_among(last_word(before), "true false null none")
}

/// Whether `before` ends in a quoted key that is not part of a sentence.
fn ends_in_key(before: &[u8]) -> bool {
    let [key @ .., quote @ (b'"' | b'\'')] = before else { return false };
    let line = last_line(key);
    memchr::memrchr(*quote, line)
        .is_none_or(|at| matches!(skip_back(&line[..at], is_blank), [] | [.., b',' | b'{']))
}

/// Whether `before` ends in an operator, a quote or a list's dash. `after` follows the value.
fn ends_in_operator(before: &[u8], after: &[u8]) -> bool {
    match skip_back(before, is_space) {
        // `**Result:** {}`
        [.., b':', b'*'] | [.., b':', b'*', b'*'] => false,
        // `**{}` unpacks, and `**{}**` is bold.
        [.., b'*', b'*'] => !after.starts_with(b"**"),
        // `- {}` is an item, and `Result - {}` is not.
        [.., b'-'] => skip(skip_back(last_line(before), is_blank), is_blank) == b"-",
        [.., last] => b"\"'+|&*\\%^$".contains(last),
        [] => false,
    }
}

/// Whether `line` has a parenthesis open that is glued to a name.
fn is_in_call(line: &[u8]) -> bool {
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
        let key_len = count(entry, |byte| is_word_byte(byte) || byte == b'-');
        entry.first().is_some_and(u8::is_ascii_lowercase)
            && matches!(entry[key_len..], [b':'] | [b':', b' ' | b'\r', ..])
    };
    let mut upwards = skip_back(text.behind(start, REACH), is_space).rsplit(|&byte| byte == b'\n');
    if !upwards.next().is_some_and(is_entry) {
        return false;
    }
    let above = upwards.next();
    let below = text.ahead(end, REACH).split(|&byte| byte == b'\n').nth(1);
    above.is_some_and(is_entry) || below.is_some_and(is_entry)
}

fn last_word(before: &[u8]) -> &[u8] {
    &before[before.len() - count_back(before, is_word_byte)..]
}
