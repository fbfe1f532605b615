//! Guesses about how a key or a value starts, when it is not with a known quote.

use super::{GuessContext, Proposal};
use crate::grammar::{Effect, Expect, Quote, ends_token, strict_number_len};
use crate::plan::cues::{self, key_follows, quoted_key_len, structure_follows};
use crate::plan::weights::Cue::*;
use crate::rule::Rule;
use crate::text::*;

pub fn literal(context: &GuessContext) -> Option<Proposal> {
    let len = count(context.rest, is_word_byte);
    let (word, after) = context.rest.split_at(len);
    let spellings = [("true", "true"), ("false", "false"), ("null nil", "null")];
    let (_, json) = spellings.into_iter().find(|(words, _)| is_among(word, words))?;
    let is_known = word == json.as_bytes() || word == b"True" || word == b"False";
    (!is_known && ends_token(after)).then(|| context.replace(len, json, Effect::VALUE))
}

pub fn odd_delimiter(context: &GuessContext) -> Option<Proposal> {
    use Quote::*;
    let prefix = count(context.rest, |byte| b"bBfFrRuU".contains(&byte));
    let quotes: &[Quote] = match prefix {
        0 => &[TripleDouble, TripleSingle, Backtick, Corner, WhiteCorner],
        1 | 2 => &[TripleDouble, TripleSingle, Double, Single],
        _ => return None,
    };
    let opens = |quote: &&Quote| context.rest[prefix..].starts_with(quote.opener().as_bytes());
    let quote = quotes.iter().find(opens).copied().or_else(|| Quote::marker(context.rest))?;
    Some(context.replace(prefix + quote.opener().len(), "\"", Effect::String(quote)))
}

pub fn escaped_opening_quote(context: &GuessContext) -> Option<Proposal> {
    context
        .rest
        .starts_with(b"\\\"")
        .then(|| context.replace(2, "\"", Effect::String(Quote::Escaped)))
}

/// The quote that would end a key or a string whose text is `rest`, and how far off it is.
fn closing_quote(rest: &[u8], context: &GuessContext) -> Option<(usize, Quote)> {
    let is_key = context.state.expect.wants_key();
    let near = &rest[..rest.len().min(if is_key { 96 } else { PIECE })];
    let ends_string = |at: usize| match is_key {
        true => cues::skip_space(&rest[at + 1..]).starts_with(b":"),
        false => structure_follows(&rest[at + 1..], context.state),
    };
    let quotes = memchr::memchr2_iter(b'"', b'\'', near)
        .filter(|&at| count_back(&near[..at], |byte| byte == b'\\') % 2 == 0);
    let mut single = None;
    for at in quotes.take(32) {
        match near[at] {
            b'"' if ends_string(at) => return Some((at, Quote::Double)),
            b'"' => break,
            _ if single.is_none() && ends_string(at) => single = Some((at, Quote::Single)),
            _ => {}
        }
    }
    single
}

pub fn wrong_opening_quote(context: &GuessContext) -> Option<Proposal> {
    let mark = first_char(context.rest).filter(|mark| "'“”‘’„«´「『".contains(*mark))?;
    let len = mark.len_utf8();
    let text = &context.rest[len..];
    // A writer who has just opened a quotation in a sentence with this mark is doing so again.
    let before = context.text.behind(context.at, 96);
    let opened = (mark == '„').then(|| memchr::memmem::rfind(before, "„".as_bytes())).flatten();
    if opened.is_some_and(|at| matches!(before[..at], [.., b'a'..=b'z' | b'A'..=b'Z', b' '])) {
        return None;
    }
    let has_curly_end = |end: usize| text[..end].windows(3).any(|mark| mark == "”".as_bytes());
    let quote = match closing_quote(text, context) {
        Some((end, _)) if mark == '”' && has_curly_end(end) => Quote::CurlyDouble,
        Some((end, _))
            if "「『".contains(mark)
                && text[..end].windows(3).any(|mark| matches!(mark, [0xE3, 0x80, 0x8D | 0x8F])) =>
        {
            return None;
        }
        Some((_, quote)) if mark != '\'' || quote == Quote::Double => quote,
        _ if "”„".contains(mark) => Quote::CurlyDouble,
        _ if mark == '’' => Quote::CurlySingle,
        _ => return None,
    };
    Some(context.replace(len, "\"", Effect::String(quote)))
}

pub fn missing_opening_quote(context: &GuessContext) -> Option<Proposal> {
    let GuessContext { rest, state, .. } = *context;
    // In a list, `"a, "b"` lost a closing quote more often than `""` lost an opening one.
    let is_quoted = cues::opening_quote(rest).is_some_and(|quote| quote != Quote::CurlyDouble);
    if is_quoted || state.nest.top().is_none() {
        return None;
    }
    let (end, quote) = closing_quote(rest, context)?;
    let starts_other = b"{[,}]:".contains(&rest[0]);
    // `"answer": 42"` more often lost a quote than gained one; `true"` and `1.5"` the reverse.
    let first = &rest[..count(&rest[..end], |byte| byte != b',')];
    let is_count = state.nest.has_keys() && first.iter().all(u8::is_ascii_digit);
    Some(
        context
            .replace(0, "\"", Effect::String(quote))
            .cue(context.just_guessed(Rule::MissingComma), UnopenedAfterLostComma)
            .cue(starts_other, UnopenedPunctuation)
            .cue(rest[..end].contains(&b'\n'), UnopenedSpansLines)
            .cue(cues::mark_len(rest) > 0, UnopenedBeforeMark)
            .cue(
                !state.nest.has_keys() && first.len() < end && !first.contains(&b' '),
                UnopenedWordThenComma,
            )
            .cue(state.expect.wants_value() && is_scalar(first) && !is_count, UnopenedScalar)
            .cue(first.len() < end && is_scalar(first), UnopenedScalarThenMore),
    )
}

fn is_scalar(word: &[u8]) -> bool {
    matches!(word, b"true" | b"false" | b"null" | b"True" | b"False" | b"None")
        || !word.is_empty() && strict_number_len(word) == word.len()
}

pub fn bare_value(context: &GuessContext) -> Option<Proposal> {
    let GuessContext { rest, state, .. } = *context;
    let is_comment = matches!(rest, [b'/', b'*', ..] | [b'/', b'/', b' ', ..] | [b'#', b' ', ..]);
    let is_quoted =
        cues::opening_quote(rest).is_some() || matches!(rest, [b'\\', b'n', b' ' | b'\\', ..]);
    if is_quoted || is_comment || state.nest.top().is_none() {
        return None;
    }
    // However long a row of scalars is, it has lost its commas.
    let start = rest[..rest.len().min(96)].split(|&byte| byte == b' ').take(4);
    if !state.nest.has_keys() && start.take_while(|word| is_scalar(word)).count() == 4 {
        return None;
    }
    let bare = skip_back(&rest[..bare_len(context)], is_blank);
    if bare.is_empty() {
        return None;
    }
    let words = || {
        bare.split(|byte| b" ,;".contains(byte))
            .map(|word| word.strip_suffix(b".").unwrap_or(word))
            .filter(|word| !word.is_empty())
    };
    if is_scalar(bare) {
        return None;
    }
    let scalars_only = words().all(is_scalar);
    let quoted = serde_json::to_string(std::str::from_utf8(bare).ok()?).ok()?;
    let quotes = bare.iter().filter(|&&byte| byte == b'"').count();
    let first = &bare[..count(bare, |byte| byte != b',')];
    Some(
        context
            .replace(bare.len(), quoted, Effect::VALUE)
            .cue(bare.contains(&b' '), BareHasSpace)
            .cue(is_in_marks(bare), BareInMarks)
            .cue(scalars_only, BareScalarsOnly)
            .cue(
                is_scalar(&bare[..count(bare, |byte| !b"[{".contains(&byte))]),
                BareScalarThenBracket,
            )
            .cue(first.len() < bare.len() && !bare.contains(&b'('), BareHasComma)
            .cue(first.len() < bare.len() && is_scalar(first), BareScalarThenComma)
            .cue(key_follows(bare) || bare.ends_with(b":"), BareLikeKey)
            .cue(quotes > 0, if quotes % 2 == 1 { BareUnpairedQuote } else { BarePairedQuotes }),
    )
}

/// A value of several lines with no quotes: code in its own brackets, or a paragraph.
pub fn bare_lines(context: &GuessContext) -> Option<Proposal> {
    let GuessContext { rest, state, .. } = *context;
    let is_comment = matches!(rest, [b'/', b'*' | b'/', ..] | [b'#', ..]);
    let after_parenthesis = cues::skip_space(skip(rest, |byte| byte == b'('));
    let starts_value =
        cues::mark_len(after_parenthesis) > 0 || cues::starts_value(after_parenthesis);
    if !state.nest.has_keys() || is_comment || starts_value || cues::opening_quote(rest).is_some() {
        return None;
    }
    memchr::memchr(b'\n', rest)?;
    let (len, is_bracketed) = bare_lines_len(rest);
    let bare = skip_back(&rest[..len], is_space);
    memchr::memchr(b'\n', bare)?;
    let quoted = serde_json::to_string(std::str::from_utf8(bare).ok()?).ok()?;
    let quotes = memchr::memchr_iter(b'"', bare).count();
    Some(
        context
            .replace(bare.len(), quoted, Effect::VALUE)
            .cue(!is_bracketed, BareLinesInProse)
            .cue(quotes > 0, if quotes % 2 == 1 { BareUnpairedQuote } else { BarePairedQuotes }),
    )
}

/// Up to where the object goes on, and whether the first line leaves a bracket open or the next opens one.
/// Parentheses are often miscounted, so only other brackets hide the object's own.
fn bare_lines_len(rest: &[u8]) -> (usize, bool) {
    let (mut brackets, mut parentheses, mut is_bracketed) = (0usize, 0usize, None);
    let mut ends_at = |at: usize| {
        let next = || cues::skip_space(&rest[at + 1..]);
        match rest[at] {
            b'(' => parentheses += 1,
            b')' => parentheses = parentheses.saturating_sub(1),
            b'{' | b'[' => brackets += 1,
            b'}' | b']' if brackets > 0 => brackets -= 1,
            b'}' | b']' => return true,
            b',' if brackets == 0 => {
                let is_outside = parentheses == 0;
                return quoted_key_len(next()).is_some()
                    || is_outside && (cues::loose_key_follows(next()) || next().starts_with(b"}"));
            }
            b'\n' => {
                let is_inside =
                    brackets + parentheses > 0 || matches!(next(), [b'(' | b')' | b':' | b';', ..]);
                let is_code = *is_bracketed.get_or_insert(is_inside);
                let starts_paragraph = at_line_end(&rest[at + 1..])
                    && next().first().is_some_and(u8::is_ascii_uppercase);
                return next().starts_with(b"```")
                    || brackets == 0 && quoted_key_len(next()).is_some()
                    || starts_paragraph && (is_code || !is_inside)
                    || !is_inside
                        && (cues::loose_key_follows(next()) || cues::mark_len(next()) > 0);
            }
            _ => {}
        }
        false
    };
    let len = (0..rest.len()).find(|&at| ends_at(at)).unwrap_or(rest.len());
    (len, is_bracketed == Some(true))
}

fn is_in_marks(text: &[u8]) -> bool {
    cues::mark_len(text) == 3
        && text.last_chunk::<3>().is_some_and(|last| cues::mark_len(last) == 3)
}

/// Bare text runs to the end of its line, or to the first place where the document goes on.
fn bare_len(context: &GuessContext) -> usize {
    let GuessContext { rest, state, .. } = *context;
    let mut depth = 0usize;
    let mut ends_at = |at: usize| match rest[at] {
        b'\n' => true,
        b'(' | b'[' | b'{' => {
            depth += 1;
            false
        }
        b')' | b']' | b'}' if depth > 0 => {
            depth -= 1;
            false
        }
        b']' | b'}' => true,
        b')' => !state.nest.frames().in_json(),
        b',' | b';' | b'.' if quoted_key_len(cues::skip_space(&rest[at + 1..])).is_some() => {
            rest[at] != b'.' || is_scalar(&rest[..at])
        }
        _ if depth > 0 => false,
        b'"' => quoted_key_len(&rest[at..]).is_some(),
        b'<' => rest[at..].starts_with(b"<|"),
        b'\\' => context.habits.rules.contains(Rule::OverEscaped),
        b',' if context.habits.rules.contains(Rule::OverEscaped) => true,
        b',' => {
            !state.nest.has_keys()
                || at_line_end(&rest[at + 1..])
                || structure_follows(&rest[at..], state)
        }
        b' ' => {
            let next = &rest[at + 1..];
            next.starts_with(b"// ") || next.starts_with(b"# ") || quoted_key_len(next).is_some()
        }
        0xE3 | 0xEF if matches!(first_char(&rest[at..]), Some('、' | '，')) => {
            let next = &rest[at + 3..];
            at_line_end(next) || cues::loose_key_follows(cues::skip_space(next))
        }
        _ => false,
    };
    (0..rest.len()).find(|&at| ends_at(at)).unwrap_or(rest.len())
}

pub fn bare_key(context: &GuessContext) -> Option<Proposal> {
    const LONGEST: usize = 80;
    static ENDS: ByteSet = ByteSet::of(b":=,\"'{}[]\n");
    let near = &context.rest[..context.rest.len().min(LONGEST)];
    let len = count(near, |byte| !ENDS.contains(byte));
    let key = skip_back(&near[..len], |byte| is_blank(byte) || byte == b'*');
    if matches!(key, [] | [b'*', ..]) || !matches!(near.get(len), Some(b':' | b'=')) {
        return None;
    }
    let quoted = serde_json::to_string(std::str::from_utf8(key).ok()?).ok()?;
    let spaces = key.iter().filter(|&&byte| byte == b' ').count();
    Some(
        context
            .replace(key.len(), quoted, Effect::Key)
            .cue(spaces > 2, BareKeyManyWords)
            .cue(is_in_marks(key), BareInMarks),
    )
}

pub fn missing_value(context: &GuessContext) -> Option<Proposal> {
    let is_missing = b",}".contains(&context.rest[0]) || quoted_key_len(context.rest).is_some();
    let after_colon = context.state.expect == Expect::Value && context.state.nest.has_keys();
    (is_missing && after_colon).then(|| context.insert("null", Effect::VALUE))
}

pub fn lone_key(context: &GuessContext) -> Option<Proposal> {
    b",}".contains(&context.rest[0]).then(|| context.append(":null", Effect::VALUE))
}
