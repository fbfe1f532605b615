//! Tells the separator in a Windows path from an escape, by the shape of the text around it.

use super::{Around, REACH, key_before};
use crate::text::{
    ByteSet, count_back, count_in_blocks, is_among, is_blank, is_word_byte, last_bytes, leading,
    skip, skip_back, trailing,
};

/// The last word of a key whose value is one path.
const PATH_KEYS: &str = "path filepath file filename dir directory folder cwd";
const LONGEST_EXTENSION: usize = 4;

/// The word that a backslash stands in, on each side of it.
#[derive(Clone, Copy)]
struct Word<'a> {
    head: &'a [u8],
    tail: &'a [u8],
}

impl<'a> Word<'a> {
    fn of(Around { before, after }: Around<'a>) -> Self {
        Self { head: trailing(before, is_in_word), tail: leading(after, is_in_word) }
    }
}

/// Whether the word that ends `before` starts as a rooted path does. This spares most line breaks
/// of a file a closer look.
#[inline]
pub fn may_follow_root(before: &[u8]) -> bool {
    // After an empty line, indentation or a block, a word is just the start of its line.
    if matches!(before, [.., b'\\', b'n' | b't'] | [.., b')' | b'}' | b'{']) {
        return false;
    }
    let head = trailing(last_bytes(before, REACH), is_in_word);
    matches!(head, [_, b':', ..] | [b'.' | b'~'] | [b'.', b'.'] | [b'%', ..])
}

/// Whether the escape follows a drive, a dot or a variable: `C:\temp`, `.\run.bat`, `%TEMP%\runs`.
pub fn is_in_rooted_path(around: Around) -> bool {
    let Around { before, after } = around;
    let Word { head, tail } = Word::of(around);
    let lead = &before[..before.len() - head.len()];
    let opens_string = lead.is_empty() || lead.ends_with(b"'");
    let fills_string = opens_string && tail.len() == after.len();
    // A line break is by far the likeliest escape, so it takes more to doubt one.
    let is_line_break = after[0] == b'n';
    let is_drive = |letter: &u8| {
        // `Plan A:`, `Q:` and the like label a list or a dialogue.
        let is_label = b"AaBbQq".contains(letter) || tail.contains(&b':');
        !is_label && (letter.is_ascii_uppercase() || fills_string && (b'c'..=b'h').contains(letter))
    };
    match head {
        [drive, b':'] if drive.is_ascii_alphabetic() => {
            // `Column C:\ttotal`
            let word_before = trailing(skip_back(lead, is_blank), is_word_byte);
            let is_titled = word_before.first().is_some_and(u8::is_ascii_uppercase);
            let reads_as_path =
                opens_string || tail.contains(&b'\\') || !is_line_break && !is_titled;
            has_extension(tail) || is_drive(drive) && reads_as_path
        }
        // A sentence ends after a quotation, and the next line calls a method.
        [b'.'] if is_line_break && after[tail.len()..].starts_with(b"(") => false,
        [b'.'] | [b'.', b'.'] | [b'~'] | [b'%', _, .., b'%'] => {
            has_extension(tail) || !is_line_break || fills_string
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

/// Whether the valid JSON escape at `at` stands where the separator of a relative path would:
/// `src\types.ts`.
#[inline]
pub fn splits_relative_path(bytes: &[u8], at: usize) -> bool {
    let follows_word =
        matches!(bytes[..at], [.., earlier, last] if is_word_byte(last) && earlier != b'\\');
    follows_word && starts_name(&bytes[at + 1..]) && has_shape_of_path(bytes, at)
}

#[inline(always)]
fn starts_name(after: &[u8]) -> bool {
    matches!(after, [b'f' | b'n' | b'r' | b't', b'a'..=b'z' | b'0'..=b'9' | b'_', ..])
}

fn has_shape_of_path(bytes: &[u8], at: usize) -> bool {
    if is_plain_line_break(bytes, at) {
        return false;
    }
    let around = Around::of(bytes, at);
    let word = Word::of(around);
    if !is_alone_on_short_line(around, word) || !is_spelt_as_path(word) {
        return false;
    }
    let Around { before, after } = around;
    let Word { head, tail } = word;
    let fills_string = head.len() == before.len() && tail.len() == after.len();
    if fills_string && is_among(key_before(bytes, at - before.len()), PATH_KEYS) {
        return true;
    }
    let ends_in_file =
        has_extension(tail) && head.len() > 1 && !head.iter().all(u8::is_ascii_digit);
    let has_doubled = memchr::memmem::find(head, b"\\\\").is_some();
    // The likelier the escape, the more it takes to doubt it.
    match after[0] {
        b'n' => ends_in_file && (has_doubled || fills_string && head[0].is_ascii_lowercase()),
        b't' => ends_in_file || has_doubled,
        _ => fills_string || ends_in_file,
    }
}

/// Most escapes inside a word are line breaks, before a word that neither ends the string nor names
/// a file.
#[inline]
fn is_plain_line_break(bytes: &[u8], at: usize) -> bool {
    let tail = leading(&bytes[at + 1..bytes.len().min(at + REACH)], is_in_word);
    let ends_string = matches!(bytes.get(at + 1 + tail.len()), None | Some(b'"' | b'\n'));
    tail[0] == b'n' && !ends_string && !has_extension(tail)
}

/// Whether all of the string is in sight, and has no `\n` outside `word`.
fn is_alone_on_short_line(Around { before, after }: Around, word: Word) -> bool {
    let has_lines = |text: &[u8]| memchr::memmem::find(text, b"\\n").is_some();
    before.len().max(after.len()) < REACH - 1
        && !has_lines(&before[..before.len() - word.head.len()])
        && !has_lines(&after[word.tail.len()..])
}

/// Whether `word` is one path, and not a listing such as `a.txt\nb.txt`.
fn is_spelt_as_path(Word { head, tail }: Word) -> bool {
    let has_drive = || head.get(1) == Some(&b':') && head.contains(&b'\\');
    let fits = |&byte: &u8| is_path_byte(byte) || byte == b':' && has_drive();
    let is_separator = |&byte: &u8| byte == b'\\';
    let mut folders = head.split(is_separator).chain(tail.split(is_separator).rev().skip(1));
    head.iter().chain(tail).all(fits) && !tail.ends_with(b"\\n") && !folders.any(has_extension)
}

/// Whether the backslash is the first of the two that start a network path: `\\nas\share`.
pub fn starts_network_path(Around { before, after }: Around) -> bool {
    let [b'\\', host, rest @ ..] = after else { return false };
    if !host.is_ascii_alphanumeric() {
        return false;
    }
    let share = skip(rest, |byte| is_word_byte(byte) || b".-".contains(&byte));
    matches!(before, [] | [.., b' ' | b'\''])
        && matches!(share, [b'\\', next, ..] if next.is_ascii_alphanumeric())
}

/// Whether the escaped letter starts the name of a folder or a file, in a path with single
/// backslashes.
pub fn starts_name_in_raw_path(around: Around) -> bool {
    let goes_on_as_name =
        matches!(around.after, [_, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-' | b'.' | b'\\', ..]);
    let is_line_break = matches!(around.after, [b'n' | b'r', b'\\', b'n', ..]);
    goes_on_as_name && !is_line_break && is_in_raw_path(around)
}

/// Whether the backslash stands in a Windows path with single backslashes.
pub fn is_in_raw_path(around: Around) -> bool {
    let colons = memchr::memchr_iter(b':', around.before);
    let drives = colons.filter_map(|colon| colon.checked_sub(1));
    drives.chain([0]).any(|at| has_raw_root_at(around, at)) || is_raw_relative_path(around)
}

/// Whether a path that the backslash is part of starts at `at` in the text before it.
fn has_raw_root_at(Around { before, after }: Around, at: usize) -> bool {
    let path = &before[at..];
    let starts_token = at == 0 || !is_word_byte(before[at - 1]);
    let is_root = match path {
        [drive, b':'] => drive.is_ascii_alphabetic() && !after.starts_with(b"\\"),
        [drive, b':', b'\\', next, ..] => drive.is_ascii_alphabetic() && *next != b'\\',
        [b'.'] | [b'.', b'.'] | [b'.', b'\\', ..] | [b'.', b'.', b'\\', ..] => at == 0,
        [b'\\', b'\\', host, ..] => at == 0 && host.is_ascii_alphanumeric(),
        _ => false,
    };
    // A sentence that ends after the root ends the path too.
    starts_token && is_root && !path.windows(2).any(|pair| matches!(pair, b". " | b", "))
}

/// Whether the whole string is a path with a dot or another raw backslash: `src\utils\retry`.
fn is_raw_relative_path(Around { before, after }: Around) -> bool {
    let has_raw =
        |text: &[u8]| text.windows(2).any(|pair| pair[0] == b'\\' && !b"nt\\".contains(&pair[1]));
    let fits = |byte: u8| {
        byte.is_ascii_alphanumeric()
            | matches!(byte, b'_' | b'\\' | b'.' | b'-' | b'~' | b'%' | b'$' | 0x80..)
    };
    let is_path = |text: &[u8]| text[count_in_blocks(text, fits)..].iter().copied().all(fits);
    let has_sign_of_path = after.contains(&b'.') || has_raw(before) || has_raw(after);
    has_sign_of_path && is_path(before) && is_path(after) && !before.is_empty()
}

fn has_extension(name: &[u8]) -> bool {
    let (stem, extension) =
        name.split_at(name.len() - count_back(name, |byte| byte.is_ascii_alphanumeric()));
    (1..=LONGEST_EXTENSION).contains(&extension.len())
        && extension.iter().any(u8::is_ascii_alphabetic)
        && matches!(stem, [.., _, b'.'])
}

fn is_path_byte(byte: u8) -> bool {
    is_word_byte(byte) || b"\\.-".contains(&byte) || !byte.is_ascii()
}

#[inline(always)]
fn is_in_word(byte: u8) -> bool {
    static EDGES: ByteSet = ByteSet::of(b" \t\r\n\"'(=,;");
    !EDGES.contains(byte)
}
