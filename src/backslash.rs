//! Tells a backslash that is text (in a path, a pattern or LaTeX) from one that starts an escape.
//!
//! Each answer rests on a bounded stretch of the string around the backslash.

use crate::text::*;

/// LaTeX commands that start like an escape and whose remainder is no ordinary word.
static LATEX: Words = Words::of(
    "times text textbf textit textrm textsf texttt textsc textstyle textcolor \
    textnormal textsuperscript textdegree theta tau tan tanh tfrac tilde triangle triangleq \
    therefore tbinom thinspace right rightarrow rightleftharpoons rho rangle rfloor rceil rvert \
    rVert rbrace rm renewcommand neq nabla notin nleq ngeq nmid nless ngtr newline newcommand \
    nonumber noindent nexists nsubseteq nparallel frac forall flat frown fbox footnote vec varphi \
    varepsilon vartheta vdots vert vee vspace",
);
/// Those that are commands only in mathematics: `\to` is also a tab before an `o`.
static LATEX_IN_MATH: Words = Words::of("to top tag tt ne neg ni nu not root rbrack");
/// Usual names of files and folders that start like an escape.
static PATH_WORDS: Words = Words::of(
    "temp tmp test tests testing tools tool tasks templates template train \
    training text target trash tables table todo new news newfolder newfile notes note node nodejs \
    node_modules network nginx name names notebooks notepad npm repo repos reports report root run \
    readme release results resources raw records recordings file files folder folders fonts foo \
    final forms",
);
const REACH: usize = 160;

/// The string's text before and after the backslash at `at`, as far as `REACH`.
fn around(bytes: &[u8], at: usize) -> (&[u8], &[u8]) {
    let before = &bytes[at.saturating_sub(REACH)..at];
    let after = &bytes[at + 1..bytes.len().min(at + REACH)];
    let start = memchr::memrchr2(b'"', b'\n', before).map_or(0, |edge| edge + 1);
    (&before[start..], &after[..memchr::memchr2(b'"', b'\n', after).unwrap_or(after.len())])
}

fn letters(after: &[u8]) -> &[u8] {
    &after[..count(after, |byte| byte.is_ascii_alphabetic())]
}

/// Whether the valid JSON escape at `at` was plainly meant as a backslash and a letter.
pub fn is_unintended(bytes: &[u8], at: usize) -> bool {
    let letter = bytes.get(at + 1).copied().unwrap_or_default();
    let next = bytes.get(at + 2).copied().unwrap_or_default();
    // Most escapes are line breaks before a capital or a space; this keeps them cheap.
    if !b"bfnrt".contains(&letter) || letter != b'b' && !next.is_ascii_lowercase() {
        return false;
    }
    let word = letters(&bytes[at + 1..bytes.len().min(at + 32)]);
    let follows_root = matches!(bytes[..at], [.., b':' | b'.' | b'~' | b'%']);
    let is_known = || [&LATEX, &LATEX_IN_MATH, &PATH_WORDS].iter().any(|list| list.may_have(word));
    if letter != b'b' && !follows_root && !is_known() {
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
    is_latex(before, after) || is_path(before, after)
}

fn is_latex(before: &[u8], after: &[u8]) -> bool {
    let word = letters(after);
    let next = after.get(word.len());
    // After a real tab, `ext = 1` or `an apple` may start a line of code or of a table.
    let is_ambiguous = matches!(word, b"text" | b"tan" | b"rm" | b"right" | b"newline");
    let in_math = || {
        before.iter().filter(|&&byte| byte == b'$').count() % 2 == 1
            && after.contains(&b'$')
            && !before.windows(2).any(|pair| matches!(pair, [b'$', b'{' | b'(']))
            && !matches!(before, [.., b'\\', b'n' | b't'])
    };
    if LATEX.has(word) {
        return !is_ambiguous || next.is_some_and(|byte| b"{()]|^\\".contains(byte)) || in_math();
    }
    LATEX_IN_MATH.has(word) && !before.ends_with(b".") && in_math()
}

fn is_path(before: &[u8], after: &[u8]) -> bool {
    let in_token = |byte| !is_space(byte) && !b"'(=,;".contains(&byte);
    let head = &before[before.len() - count_back(before, in_token)..];
    let tail = &after[..count(after, in_token)];
    let segment = &tail[..count(tail, |byte| byte != b'\\')];
    let usual_name = || PATH_WORDS.has_in_any_case(letters(segment));
    let has_extension = |name: &[u8]| {
        let extension = count_back(name, |byte| byte.is_ascii_alphanumeric());
        (1..=4).contains(&extension) && matches!(name[..name.len() - extension], [.., _, b'.'])
    };
    match head {
        // `Plan A:`, `Q:` and the like label a list or a dialogue.
        [drive, b':'] if drive.is_ascii_alphabetic() => {
            let opens_string = matches!(before, [_, _] | [.., b'\'', _, _]);
            let labels = tail.contains(&b':') || b"AaBbQq".contains(drive);
            usual_name() && !tail.contains(&b':')
                || has_extension(tail)
                || !labels && drive.is_ascii_uppercase() && (opens_string || segment != tail)
        }
        [b'.'] | [b'.', b'.'] | [b'~'] | [b'%', _, .., b'%'] => usual_name() || has_extension(tail),
        // A later segment of a path whose backslashes are single.
        [drive, b':', b'\\', next, ..] if drive.is_ascii_alphabetic() && *next != b'\\' => {
            !head[2..].contains(&b':') && usual_name()
        }
        // A folder of a path whose other backslashes are doubled.
        [drive, b':', b'\\', b'\\', ..] if drive.is_ascii_alphabetic() => {
            after[0] != b'n' && !has_extension(head) && usual_name()
        }
        [] => false,
        _ => {
            let whole_string = head.len() == before.len() && tail.len() == after.len();
            let folders = head.iter().all(|&byte| is_word_byte(byte) || b"\\-".contains(&byte));
            whole_string && folders && has_extension(tail) && usual_name()
        }
    }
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
    let in_path = |&byte: &u8| is_word_byte(byte) || b"\\.-~%$".contains(&byte) || byte >= 0x80;
    let is_relative =
        || before.iter().all(in_path) && after.iter().all(in_path) && !before.is_empty();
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
                || is_unintended(bytes, at)
        }
        _ => false,
    }
}
