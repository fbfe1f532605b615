//! Tells a Python or JavaScript escape, such as `\x41` or `\v`, from text that is spelt the same.

use super::paths::is_in_raw_path;
use super::patterns::{is_in_brackets, is_in_raw_pattern};
use super::{Around, letters};
use crate::text::{count, is_word_byte};

/// Whether the Python or JavaScript escape at `at` stands in a path, a pattern or LaTeX.
pub fn foreign_escape_is_text(bytes: &[u8], at: usize) -> bool {
    let around = within_single_quotes(Around::of(bytes, at));
    match around.after {
        [] | [b'\'' | b'\r' | 0x80.., ..] => follows_drive(around),
        [b'v' | b'0', ..] => {
            // `\vec`
            let starts_word = letters(around.after).len() > 2;
            starts_word
                || names_folder(around)
                || is_in_raw_path(around)
                || is_in_raw_pattern(around)
        }
        _ => {
            follows_drive(around)
                || is_in_brackets(around)
                || names_file(around)
                || around.before.starts_with(b"^")
                || is_in_raw_pattern(around)
        }
    }
}

/// In single quotes, the string may start and end nearer than `Around::of` can tell.
fn within_single_quotes(Around { before, after }: Around) -> Around {
    let start = memchr::memrchr(b'\'', before).map_or(0, |quote| quote + 1);
    // The first byte is escaped, so it ends nothing.
    let end = match after {
        [] => 0,
        [_, rest @ ..] => 1 + count(rest, |byte| byte != b'\''),
    };
    Around { before: &before[start..], after: &after[..end] }
}

/// `D:\build\x64`
fn follows_drive(around: Around) -> bool {
    matches!(around.before, [.., b':'] | [_, b':', ..]) && is_in_raw_path(around)
}

/// `api\v2` or `scans\0.png`
fn names_folder(Around { before, after }: Around) -> bool {
    before.last().is_some_and(|&last| is_word_byte(last))
        && matches!(after[1..], [b'0'..=b'9' | b'.' | b'_', ..] | [b'\\', _, b'a'..=b'z', ..])
}

/// `bin\x64.dll`, but not `caf\xe9.txt`, whose escape is an accented letter.
fn names_file(around: Around) -> bool {
    let name = around.after;
    name.iter().all(|&byte| is_word_byte(byte) || byte == b'.')
        && matches!(name, [_, _, _, .., b'.', b'a'..=b'z', _, _])
        && is_in_raw_path(around)
        && !matches!(name[1], b'c'..=b'f')
}
