//! Tells a backslash that is text (in a path, a pattern, LaTeX or code) from one that starts an escape.
//!
//! Each answer rests on a bounded stretch of the string around the backslash.

mod code;
mod paths;

pub use code::{escapes_in_literals, has_raw_double_quotes, may_belong_to_code};
pub use paths::splits_relative_path;

use crate::text::*;

/// LaTeX commands that start like an escape and whose remainder is no ordinary word.
static LATEX: Words = Words::of(
    "times text textbf textit textrm textsf texttt textsc textstyle textcolor \
    textnormal textsuperscript textdegree theta tau tan tanh tfrac tilde triangle triangleq \
    therefore tbinom thinspace right rightarrow rightleftharpoons rho rangle rfloor rceil rvert \
    rVert rbrace rm renewcommand neq nabla notin nleq ngeq ngtr newline newcommand \
    nonumber noindent nsubseteq frac forall flat frown fbox footnote vec varphi \
    varepsilon vartheta vdots vert vee vspace",
);
/// Those that are commands only in mathematics: `\to` is also a tab before an `o`.
static LATEX_IN_MATH: Words =
    Words::of("to top tag tt ne neg ni nu not root rbrack nexists nmid nless nparallel");
const REACH: usize = 160;

/// The string's text before and after the backslash at `at`, as far as `REACH`.
fn around(bytes: &[u8], at: usize) -> (&[u8], &[u8]) {
    let before = &bytes[at.saturating_sub(REACH)..at];
    let after = &bytes[at + 1..bytes.len().min(at + REACH)];
    let start = memchr::memrchr2(b'"', b'\n', before).map_or(0, |edge| edge + 1);
    (&before[start..], &after[..memchr::memchr2(b'"', b'\n', after).unwrap_or(after.len())])
}

/// The last word of the key whose string value starts at `start`.
fn key_before(bytes: &[u8], start: usize) -> &[u8] {
    let before = &bytes[start.saturating_sub(64)..start.saturating_sub(1)];
    let member = skip_back(before, |byte| is_space(byte) || byte == b'[');
    let key =
        skip_back(member.strip_suffix(b":").unwrap_or_default(), |byte| b"\"' ".contains(&byte));
    let lower = count_back(key, |byte| byte.is_ascii_lowercase());
    let has_initial = key[..key.len() - lower].last().is_some_and(u8::is_ascii_uppercase);
    &key[key.len() - lower - usize::from(has_initial)..]
}

fn letters(after: &[u8]) -> &[u8] {
    &after[..count(after, |byte| byte.is_ascii_alphabetic())]
}

/// Whether the valid JSON escape at `at` was plainly meant as a backslash and a letter.
#[inline(always)]
pub fn is_unintended(bytes: &[u8], at: usize) -> bool {
    let letter = bytes.get(at + 1).copied().unwrap_or_default();
    let next = bytes.get(at + 2).copied().unwrap_or_default();
    // Most escapes are line breaks before a capital or a space; this keeps them cheap.
    if !matches!(letter, b'b' | b'f' | b'n' | b'r' | b't')
        || letter != b'b' && !next.is_ascii_lowercase()
    {
        return false;
    }
    let word = &bytes[at + 1..];
    let may_be_latex = LATEX.may_start(word) | LATEX_IN_MATH.may_start(word);
    (letter == b'b' || may_be_latex || paths::may_follow_root(&bytes[..at]))
        && reads_as_text(bytes, at, letter, next)
}

fn reads_as_text(bytes: &[u8], at: usize, letter: u8, next: u8) -> bool {
    let word = letters(&bytes[at + 1..bytes.len().min(at + 32)]);
    let may_be_latex = LATEX.may_have(word) || LATEX_IN_MATH.may_have(word);
    if letter != b'b' && !may_be_latex && !paths::may_follow_root(&bytes[..at]) {
        return false;
    }
    let (before, after) = around(bytes, at);
    if letter == b'b' {
        let ends_pattern = after.len() == 1 && !before.contains(&b' ');
        return next.is_ascii_alphanumeric()
            || b"([".contains(&next)
            || matches!(after, [b'b', b'\\', b'\\', b'd' | b'w', ..])
            || ends_pattern
                && before.last().is_some_and(|&b| is_word_byte(b) || b")]+*".contains(&b));
    }
    is_latex(before, after) || paths::is_in_rooted_path(before, after)
}

/// The same, or it stands in a relative path.
pub fn was_meant_as_text(bytes: &[u8], at: usize) -> bool {
    is_unintended(bytes, at) || splits_relative_path(bytes, at)
}

fn is_latex(before: &[u8], after: &[u8]) -> bool {
    let word = letters(after);
    let next = after.get(word.len());
    // After a real tab, `ext = 1` or `an apple` may start a line of code or of a table.
    let is_ambiguous = matches!(word, b"text" | b"tan" | b"rm" | b"right" | b"newline");
    // A shell's `$1` and `$name` are no formula: one ends in a `$` that no word follows.
    let in_math = || {
        let closer = memchr::memchr(b'$', after).map(|at| &after[at + 1..]);
        before.iter().filter(|&&byte| byte == b'$').count() % 2 == 1
            && closer.is_some_and(|rest| {
                !rest.first().is_some_and(|&next| is_word_byte(next) || b"{(@#?".contains(&next))
            })
            && !before.windows(2).any(|pair| matches!(pair, [b'$', b'{' | b'(']))
            && !matches!(before, [.., b'\\', b'n' | b't'])
    };
    // `eq = 1` and `ext(a)` are code on a new line, unless a space sets the command off.
    let starts_statement = matches!(word[0], b'n' | b't')
        && !matches!(before, [] | [.., b' ' | b'$' | b'{' | b'(' | b'=' | b'^' | b'_'])
        && (matches!(skip(&after[word.len()..], is_blank), [b'=' | b'.' | b':' | b',', ..])
            || matches!(skip(skip(after, is_word_byte), is_blank), [b'=', ..]) && word == b"neq"
            || matches!(before, [.., b'\\', b'n' | b't'] | [.., b';' | b'.'])
                && next.is_none_or(|&next| next != b'{')
            || word == b"neq" && next.is_some_and(|next| b"(_[".contains(next)));
    // `frac_digits` is a name, and a tab after `ext` parts the columns of a listing.
    let is_code = match &after[word.len()..] {
        [b'_', name @ ..] => letters(name).len() > 3,
        [b'\\', b't', ..] => word == b"text" && before.ends_with(b"\\n"),
        _ => false,
    };
    if starts_statement && !before.contains(&b'$') || is_code && !in_math() {
        return false;
    }
    if LATEX.has(word) {
        return !is_ambiguous || next.is_some_and(|byte| b"{()]|^\\".contains(byte)) || in_math();
    }
    LATEX_IN_MATH.has(word) && !before.ends_with(b".") && in_math()
}

/// Whether the stretch around `at` is a Windows path with single backslashes.
fn in_raw_path(before: &[u8], after: &[u8]) -> bool {
    let drives = memchr::memchr_iter(b':', before).filter_map(|colon| colon.checked_sub(1));
    let rooted = drives.chain([0]).any(|at| {
        let starts_token = at == 0 || !is_word_byte(before[at - 1]);
        let is_root = match &before[at..] {
            [drive, b':'] => drive.is_ascii_alphabetic() && !after.starts_with(b"\\"),
            [drive, b':', b'\\', next, ..] => drive.is_ascii_alphabetic() && *next != b'\\',
            [b'.'] | [b'.', b'.'] | [b'.', b'\\', ..] | [b'.', b'.', b'\\', ..] => at == 0,
            [b'\\', b'\\', host, ..] => at == 0 && host.is_ascii_alphanumeric(),
            _ => false,
        };
        // A sentence that ends after the root ends the path too.
        starts_token
            && is_root
            && !before[at..].windows(2).any(|pair| matches!(pair, b". " | b", "))
    });
    let in_path = |&byte: &u8| {
        byte.is_ascii_alphanumeric()
            | matches!(byte, b'_' | b'\\' | b'.' | b'-' | b'~' | b'%' | b'$' | 0x80..)
    };
    let is_path =
        |text: &[u8]| text[count_in_blocks(text, |byte| in_path(&byte))..].iter().all(in_path);
    let is_relative = || is_path(before) && is_path(after) && !before.is_empty();
    let has_raw =
        |text: &[u8]| text.windows(2).any(|pair| pair[0] == b'\\' && !b"nt\\".contains(&pair[1]));
    rooted || (after.contains(&b'.') || has_raw(before) || has_raw(after)) && is_relative()
}

/// Whether the stretch around `at` is a regular expression with single backslashes.
fn in_raw_pattern(before: &[u8], after: &[u8]) -> bool {
    let has_class = |bytes: &[u8]| {
        let is_class = |at: usize| match bytes[at + 1..] {
            [b'd' | b'w' | b's' | b'D' | b'W' | b'S', ref rest @ ..] => letters(rest).is_empty(),
            [b'.', ..] => true,
            _ => false,
        };
        (0..bytes.len())
            .any(|at| bytes[at] == b'\\' && is_class(at) && (at == 0 || bytes[at - 1] != b'\\'))
    };
    has_class(&before[memchr::memrchr(b' ', before).map_or(0, |space| space + 1)..])
        || has_class(&after[..memchr::memchr(b' ', after).unwrap_or(after.len())])
}

/// Whether the Python or JavaScript escape at `at` stands in a path, a pattern or LaTeX.
pub fn foreign_escape_is_text(bytes: &[u8], at: usize) -> bool {
    let (before, after) = around(bytes, at);
    // In single quotes, the string may start and end nearer than `around` can tell.
    let before = &before[memchr::memrchr(b'\'', before).map_or(0, |quote| quote + 1)..];
    let word = letters(after);
    let after =
        &after[..1.min(after.len()) + count(after.get(1..).unwrap_or_default(), |b| b != b'\'')];
    let rooted = matches!(before, [.., b':'] | [_, b':', ..]) && in_raw_path(before, after);
    match after {
        [] | [b'\'' | b'\r' | 0x80.., ..] => rooted,
        [b'v' | b'0', ..] => {
            let names_folder = before.last().is_some_and(|&byte| is_word_byte(byte))
                && matches!(
                    after[1..],
                    [b'0'..=b'9' | b'.' | b'_', ..] | [b'\\', _, b'a'..=b'z', ..]
                );
            word.len() > 2
                || names_folder
                || in_raw_path(before, after)
                || in_raw_pattern(before, after)
        }
        _ => {
            let in_class = before.iter().rev().find(|byte| b"[]".contains(byte)) == Some(&b'[')
                && matches!(before, [.., b'[' | b'^' | b'-'])
                && after.contains(&b']')
                && !before.ends_with(b"\\x1b[");
            let in_file_name = after.iter().all(|&byte| is_word_byte(byte) || byte == b'.')
                && matches!(after, [_, _, _, .., b'.', b'a'..=b'z', _, _])
                && in_raw_path(before, after)
                && !matches!(after[1], b'c'..=b'f');
            rooted
                || in_class
                || in_file_name
                || before.starts_with(b"^")
                || in_raw_pattern(before, after)
        }
    }
}

/// Whether the valid JSON escape at `at` is text, in a document that has raw backslashes.
pub fn is_text_among_raw(bytes: &[u8], at: usize) -> bool {
    let (before, after) = around(bytes, at);
    let word = letters(after);
    match after {
        // The two backslashes that start a network path.
        [b'\\', host, rest @ ..] if host.is_ascii_alphanumeric() => {
            let share = skip(rest, |byte| is_word_byte(byte) || b".-".contains(&byte));
            matches!(before, [] | [.., b' ' | b'\''])
                && matches!(share, [b'\\', next, ..] if next.is_ascii_alphanumeric())
        }
        [b'\\', ..] => false,
        [b'/', ..] => in_raw_pattern(before, after),
        [b'u', ..] => matches!(before, [_, b':', ..]) && in_raw_path(before, after),
        [b'b', ..] => true,
        [b'f', ..] if word.len() > 1 => true,
        [b'f' | b'n' | b'r' | b't', rest @ ..] => {
            let names_something = rest
                .first()
                .is_some_and(|&b| b.is_ascii_lowercase() || b"0123456789_-.\\".contains(&b));
            let is_command = LATEX.has(word)
                || LATEX_IN_MATH.has(word) && !before.ends_with(b".") && !before.ends_with(b"\\n");
            is_command
                || names_something
                    && !after.starts_with(b"n\\n")
                    && !after.starts_with(b"r\\n")
                    && in_raw_path(before, after)
                || in_raw_pattern(before, after)
                || was_meant_as_text(bytes, at)
        }
        _ => false,
    }
}
