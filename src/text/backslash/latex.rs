//! Tells a LaTeX command, such as `\times`, from an escape before a word.

use super::{Around, letters};
use crate::text::{Words, is_blank, is_word_byte, skip};

/// LaTeX commands that start like an escape and whose remainder is no ordinary word.
static COMMANDS: Words = Words::of(
    "times text textbf textit textrm textsf texttt textsc textstyle textcolor \
    textnormal textsuperscript textdegree theta tau tan tanh tfrac tilde triangle triangleq \
    therefore tbinom thinspace right rightarrow rightleftharpoons rho rangle rfloor rceil rvert \
    rVert rbrace rm renewcommand neq nabla notin nleq ngeq ngtr newline newcommand \
    nonumber noindent nsubseteq frac forall flat frown fbox footnote vec varphi \
    varepsilon vartheta vdots vert vee vspace",
);
/// Words that are commands only in mathematics: `\to` is also a tab before an `o`.
static MATH_COMMANDS: Words =
    Words::of("to top tag tt ne neg ni nu not root rbrack nexists nmid nless nparallel");
/// With its backslash.
const LONGEST_COMMAND: usize = 32;
/// More letters than this after a `_` make a name in code.
const LONGEST_SUBSCRIPT: usize = 3;

/// The cheapest test: whether the first letters of `text` may start a command.
#[inline(always)]
pub fn may_start(text: &[u8]) -> bool {
    COMMANDS.may_start(text) | MATH_COMMANDS.may_start(text)
}

/// A closer test, of the whole word after the backslash at `at`.
#[inline]
pub fn may_be_command(bytes: &[u8], at: usize) -> bool {
    let word = letters(&bytes[at + 1..bytes.len().min(at + LONGEST_COMMAND)]);
    COMMANDS.may_have(word) || MATH_COMMANDS.may_have(word)
}

/// Whether the backslash starts a command. A letter must follow it.
pub fn is_command(around: Around) -> bool {
    let Around { before, after } = around;
    let word = letters(after);
    if starts_statement(around, word) && !before.contains(&b'$')
        || is_name_or_column(around, word) && !is_in_math(around)
    {
        return false;
    }
    if COMMANDS.has(word) {
        // After a real tab, `ext = 1` or `an apple` may start a line of code or of a table.
        let is_ambiguous = matches!(word, b"text" | b"tan" | b"rm" | b"right" | b"newline");
        let has_argument = after.get(word.len()).is_some_and(|next| b"{()]|^\\".contains(next));
        return !is_ambiguous || has_argument || is_in_math(around);
    }
    MATH_COMMANDS.has(word) && !before.ends_with(b".") && is_in_math(around)
}

/// In a document that has raw backslashes, a command needs no formula around it.
pub fn is_command_among_raw(Around { before, after }: Around) -> bool {
    let word = letters(after);
    let may_break_line = before.ends_with(b".") || before.ends_with(b"\\n");
    COMMANDS.has(word) || MATH_COMMANDS.has(word) && !may_break_line
}

/// Whether the backslash stands between two dollar signs, as in `$a \to b$`.
fn is_in_math(Around { before, after }: Around) -> bool {
    let is_open = before.iter().filter(|&&byte| byte == b'$').count() % 2 == 1;
    if !is_open {
        return false;
    }
    let Some(closer) = memchr::memchr(b'$', after) else { return false };
    // A shell's `$1` and `$name` close no formula, and its `${` and `$(` open none.
    let starts_variable =
        after.get(closer + 1).is_some_and(|&next| is_word_byte(next) || b"{(@#?".contains(&next));
    let has_expansion = || before.windows(2).any(|pair| matches!(pair, [b'$', b'{' | b'(']));
    !starts_variable && !has_expansion() && !ends_in_break_or_tab(before)
}

/// Whether `word` reads as a line break or a tab, and then as the start of a line of code.
fn starts_statement(Around { before, after }: Around, word: &[u8]) -> bool {
    // `a \neq b`
    let is_set_off = matches!(before, [] | [.., b' ' | b'$' | b'{' | b'(' | b'=' | b'^' | b'_']);
    if !matches!(word[0], b'n' | b't') || is_set_off {
        return false;
    }
    let rest = &after[word.len()..];
    // `x\neq = 1`
    let is_variable = matches!(skip(rest, is_blank), [b'=' | b'.' | b':' | b',', ..]);
    // `x\neq(a)` or `x\neq2 = 1`
    let uses_eq = word == b"neq"
        && (matches!(rest, [b'(' | b'_' | b'[', ..])
            || skip(skip(after, is_word_byte), is_blank).starts_with(b"="));
    // `x;\text(a)`
    let follows_statement = ends_in_break_or_tab(before) || matches!(before, [.., b';' | b'.']);
    is_variable || uses_eq || follows_statement && !rest.starts_with(b"{")
}

/// `frac_digits` is a name, and a tab after `ext` parts the columns of a listing.
fn is_name_or_column(Around { before, after }: Around, word: &[u8]) -> bool {
    match &after[word.len()..] {
        [b'_', name @ ..] => letters(name).len() > LONGEST_SUBSCRIPT,
        [b'\\', b't', ..] => word == b"text" && before.ends_with(b"\\n"),
        _ => false,
    }
}

fn ends_in_break_or_tab(before: &[u8]) -> bool {
    matches!(before, [.., b'\\', b'n' | b't'])
}
