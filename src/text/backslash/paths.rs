//! Tells the separator in a Windows path from an escape, by the shape of the text around it.

use super::{REACH, around, key_before};
use crate::text::*;

/// The last word of a key whose value is one path.
const PATH_KEYS: &str = "path filepath file filename dir directory folder cwd";

static WORD_EDGES: ByteSet = ByteSet::of(b" \t\r\n\"'(=,;");

fn has_extension(name: &[u8]) -> bool {
    let (stem, extension) =
        name.split_at(name.len() - count_back(name, |byte| byte.is_ascii_alphanumeric()));
    (1..=4).contains(&extension.len())
        && extension.iter().any(u8::is_ascii_alphabetic)
        && matches!(stem, [.., _, b'.'])
}

fn is_path_byte(byte: u8) -> bool {
    is_word_byte(byte) || b"\\.-".contains(&byte) || byte >= 0x80
}

/// The word that a backslash stands in, on each side of it.
fn word<'a>(before: &'a [u8], after: &'a [u8]) -> (&'a [u8], &'a [u8]) {
    let in_word = |byte| !WORD_EDGES.contains(byte);
    (&before[before.len() - count_back(before, in_word)..], &after[..count(after, in_word)])
}

/// Whether the word that ends `before` starts as a rooted path does. This spares most line breaks of
/// a file a closer look.
#[inline]
pub fn may_follow_root(before: &[u8]) -> bool {
    // After an empty line, indentation or a block, a word is just the start of its line.
    if matches!(before, [.., b'\\', b'n' | b't'] | [.., b')' | b'}' | b'{']) {
        return false;
    }
    let (head, _) = word(&before[before.len().saturating_sub(REACH)..], &[]);
    matches!(head, [_, b':', ..] | [b'.' | b'~'] | [b'.', b'.'] | [b'%', ..])
}

/// Whether the escape between `before` and `after` follows a drive, a dot or a variable.
pub fn is_in_rooted_path(before: &[u8], after: &[u8]) -> bool {
    let (head, tail) = word(before, after);
    let opens_string =
        head.len() == before.len() || before[..before.len() - head.len()].ends_with(b"'");
    // A line break is by far the likeliest escape, so it takes more to doubt one.
    let is_line_break = after[0] == b'n';
    // `Plan A:`, `Q:` and the like label a list or a dialogue.
    let is_drive = |letter: &u8| {
        !b"AaBbQq".contains(letter)
            && !tail.contains(&b':')
            && (letter.is_ascii_uppercase()
                || opens_string && (b'c'..=b'h').contains(letter) && tail.len() == after.len())
    };
    match head {
        [drive, b':'] if drive.is_ascii_alphabetic() => {
            let lead = skip_back(&before[..before.len() - 2], is_blank);
            let is_titled = lead[lead.len() - count_back(lead, is_word_byte)..]
                .first()
                .is_some_and(u8::is_ascii_uppercase);
            has_extension(tail)
                || is_drive(drive)
                    && (opens_string || tail.contains(&b'\\') || !is_line_break && !is_titled)
        }
        // A sentence ends after a quotation, and the next line calls a method.
        [b'.'] if is_line_break && after[tail.len()..].starts_with(b"(") => false,
        [b'.'] | [b'.', b'.'] | [b'~'] | [b'%', _, .., b'%'] => {
            has_extension(tail) || !is_line_break || opens_string && tail.len() == after.len()
        }
        // A folder of a path whose other backslashes are doubled.
        [drive, b':', b'\\', b'\\', ..] if drive.is_ascii_alphabetic() => {
            !is_line_break && !has_extension(head)
        }
        // A later part of a path whose backslashes are single.
        [drive, b':', b'\\', parts @ ..] => {
            is_drive(drive) && !parts.contains(&b':') && !has_extension(head)
        }
        _ => false,
    }
}

/// Whether the valid JSON escape at `at` stands where the separator of a relative path would.
#[inline]
pub fn splits_relative_path(bytes: &[u8], at: usize) -> bool {
    let is_inside_word = matches!(bytes[..at], [.., earlier, last] if is_word_byte(last) && earlier != b'\\')
        && matches!(
            bytes[at + 1..],
            [b'f' | b'n' | b'r' | b't', b'a'..=b'z' | b'0'..=b'9' | b'_', ..]
        );
    is_inside_word && has_shape_of_path(bytes, at)
}

fn has_shape_of_path(bytes: &[u8], at: usize) -> bool {
    // Most such escapes are line breaks, before a word that neither ends the string nor names a file.
    let tail = &bytes[at + 1..bytes.len().min(at + REACH)];
    let tail = &tail[..count(tail, |byte| !WORD_EDGES.contains(byte))];
    let ends_string = matches!(bytes.get(at + 1 + tail.len()), None | Some(b'"' | b'\n'));
    if tail[0] == b'n' && !ends_string && !has_extension(tail) {
        return false;
    }
    let (before, after) = around(bytes, at);
    let (head, tail) = word(before, after);
    let is_whole = head.len() == before.len() && tail.len() == after.len();
    let has_lines = |text: &[u8]| memchr::memmem::find(text, b"\\n").is_some();
    if before.len().max(after.len()) >= REACH - 1
        || !head.iter().chain(tail).all(|&byte| {
            is_path_byte(byte)
                || byte == b':' && head.get(1) == Some(&b':') && head.contains(&b'\\')
        })
        || has_lines(&before[..before.len() - head.len()])
        || has_lines(&after[tail.len()..])
    {
        return false;
    }
    let mut folders =
        head.split(|&byte| byte == b'\\').chain(tail.split(|&byte| byte == b'\\').rev().skip(1));
    if tail.ends_with(b"\\n") || folders.any(has_extension) {
        return false;
    }
    let is_named = is_whole && is_among(key_before(bytes, at - before.len()), PATH_KEYS);
    let ends_in_file =
        has_extension(tail) && head.len() > 1 && !head.iter().all(u8::is_ascii_digit);
    let has_doubled = memchr::memmem::find(head, b"\\\\").is_some();
    is_named
        || match after[0] {
            b'n' => ends_in_file && (has_doubled || is_whole && head[0].is_ascii_lowercase()),
            b't' => ends_in_file || has_doubled,
            _ => is_whole || ends_in_file,
        }
}
