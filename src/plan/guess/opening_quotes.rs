//! Guesses about the quote that opens a key or a value, when it is odd, wrong or missing.

use super::values::is_scalar;
use super::{GuessContext, Proposal};
use crate::grammar::{Effect, Quote};
use crate::plan::cues::{self, KEY_REACH, structure_follows};
use crate::plan::weights::Cue;
use crate::rule::Rule;
use crate::text::{PIECE, count, count_back, first_bytes, first_char, leading};

/// So many quotes are tried as the end of a string.
const MOST_QUOTES_TRIED: usize = 32;
/// How far back an earlier quotation is looked for.
const QUOTATION_REACH: usize = 96;

/// `"""text"""`, `r"text"` or `&quot;text&quot;`
pub fn odd_delimiter(context: &GuessContext) -> Option<Proposal> {
    use Quote::{Backtick, Corner, Double, Single, TripleDouble, TripleSingle, WhiteCorner};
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

/// `{\"a\": 1}`
pub fn escaped(context: &GuessContext) -> Option<Proposal> {
    let is_escaped = context.rest.starts_with(b"\\\"");
    is_escaped.then(|| context.replace(2, "\"", Effect::String(Quote::Escaped)))
}

/// `{“city": "Oslo"}`
pub fn wrong(context: &GuessContext) -> Option<Proposal> {
    let mark = first_char(context.rest).filter(|mark| "'“”‘’„«´「『".contains(*mark))?;
    if mark == '„' && quotes_low_in_sentences(context) {
        return None;
    }
    let quote = quote_opened_by(mark, context)?;
    Some(context.replace(mark.len_utf8(), "\"", Effect::String(quote)))
}

/// A writer who has just opened a quotation in a sentence with `„` is doing so again.
fn quotes_low_in_sentences(context: &GuessContext) -> bool {
    let before = context.text.behind(context.at, QUOTATION_REACH);
    let last = memchr::memmem::rfind(before, "„".as_bytes());
    last.is_some_and(|at| matches!(before[..at], [.., b'a'..=b'z' | b'A'..=b'Z', b' ']))
}

/// The kind of string that `mark`, at the context, was meant to open. That goes by how it ends.
fn quote_opened_by(mark: char, context: &GuessContext) -> Option<Quote> {
    let text = &context.rest[mark.len_utf8()..];
    if let Some(Closed { body, quote }) = closed_string(text, context) {
        let holds = |closer: &str| body.windows(closer.len()).any(|mark| mark == closer.as_bytes());
        if mark == '”' && holds("”") {
            return Some(Quote::CurlyDouble);
        }
        // A pair of corner brackets is an odd delimiter, or text.
        if matches!(mark, '「' | '『') && (holds("」") || holds("』")) {
            return None;
        }
        let is_plain_pair = mark == '\'' && quote == Quote::Single;
        if !is_plain_pair {
            return Some(quote);
        }
    }
    match mark {
        '”' | '„' => Some(Quote::CurlyDouble),
        '’' => Some(Quote::CurlySingle),
        _ => None,
    }
}

/// `{"address": 48 Tanner Row"}`
pub fn missing(context: &GuessContext) -> Option<Proposal> {
    let GuessContext { rest, state, .. } = *context;
    // In a list, `"a, "b"` lost a closing quote more often than `""` lost an opening one.
    let is_quoted = cues::opening_quote(rest).is_some_and(|quote| quote != Quote::CurlyDouble);
    if is_quoted || state.nest.top().is_none() {
        return None;
    }
    let Closed { body, quote } = closed_string(rest, context)?;
    let first = leading(body, |byte| byte != b',');
    let has_comma = first.len() < body.len();
    // `[red, green"]`
    let first_may_be_item = !state.nest.has_keys() && has_comma && !first.contains(&b' ');
    // `"answer": 42"` more often lost a quote than gained one; `true"` and `1.5"` the reverse.
    let is_count = state.nest.has_keys() && first.iter().all(u8::is_ascii_digit);
    Some(
        context
            .replace(0, "\"", Effect::String(quote))
            .cue(context.just_guessed(Rule::MissingComma), Cue::UnopenedAfterLostComma)
            .cue(b"{[,}]:".contains(&rest[0]), Cue::UnopenedPunctuation)
            .cue(body.contains(&b'\n'), Cue::UnopenedSpansLines)
            .cue(cues::starts_with_mark(rest), Cue::UnopenedBeforeMark)
            .cue(first_may_be_item, Cue::UnopenedWordThenComma)
            .cue(state.expect.wants_value() && is_scalar(first) && !is_count, Cue::UnopenedScalar)
            .cue(has_comma && is_scalar(first), Cue::UnopenedScalarThenMore),
    )
}

/// The text of a key or a string, and the straight quote that ends it.
struct Closed<'a> {
    body: &'a [u8],
    quote: Quote,
}

/// Where a key or a string whose text starts `rest` would end. The first double quote wins if the
/// document goes on after it; if not, a single quote before it may.
fn closed_string<'a>(rest: &'a [u8], context: &GuessContext) -> Option<Closed<'a>> {
    let is_key = context.state.expect.wants_key();
    let near = first_bytes(rest, if is_key { KEY_REACH } else { PIECE });
    let ends_string = |at: usize| {
        let after = &rest[at + 1..];
        if is_key {
            cues::skip_space(after).starts_with(b":")
        } else {
            structure_follows(after, context.state)
        }
    };
    let quotes = memchr::memchr2_iter(b'"', b'\'', near)
        .filter(|&at| count_back(&near[..at], |byte| byte == b'\\') % 2 == 0);
    let mut single = None;
    for at in quotes.take(MOST_QUOTES_TRIED) {
        if near[at] == b'"' {
            if ends_string(at) {
                return Some(Closed { body: &rest[..at], quote: Quote::Double });
            }
            break;
        }
        if single.is_none() && ends_string(at) {
            single = Some(Closed { body: &rest[..at], quote: Quote::Single });
        }
    }
    single
}
