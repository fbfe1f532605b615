//! Guesses about where a string ends.

use super::{GuessContext, Guesses, Proposal};
use crate::grammar::{Effect, Inside, Quote, State};
use crate::markup;
use crate::plan::cues::{self, ends_in_quote, quoted_key_len, structure_follows};
use crate::plan::reading::Scene;
use crate::plan::weights::Cue::*;
use crate::text::*;

/// The first position from the string's on at which a stop or one of `wanted` may apply, or at
/// which to look again.
#[inline]
pub fn next_in_string(
    scene: &Scene,
    state: &State,
    quote: Quote,
    wanted: Guesses,
    from: usize,
) -> usize {
    let rest = scene.text.after(from);
    let mut at = 0;
    loop {
        at += count(&rest[at..], |byte| !wanted.may_start_with(byte));
        if at == rest.len() || may_apply(scene, state, quote, from + at, &rest[at..]) {
            return from + at;
        }
        at += 1;
    }
}

/// Most commas and brackets in a string are turned away by the next byte or two.
#[inline(always)]
fn may_apply(
    &Scene { text, style, .. }: &Scene,
    state: &State,
    quote: Quote,
    at: usize,
    rest: &[u8],
) -> bool {
    static AFTER_LINE: ByteSet = ByteSet::of(b",{}[])\"'`<&\xE2\xE3");
    static AFTER_CLOSER: ByteSet = ByteSet::of(b" \t\r\n,}]`</");
    let is_mark = match rest {
        [b'"', ..] | [b'\\', b'"', ..] => true,
        [b'\n' | b'\r', ..] => {
            state.in_key()
                || cues::skip_space(rest).first().is_none_or(|&next| AFTER_LINE.contains(next))
        }
        [b'}' | b']' | b')', next, ..] if !AFTER_CLOSER.contains(*next) => false,
        [b'}' | b']' | b')', b' ', next, ..] if !AFTER_CLOSER.contains(*next) => false,
        [b')', ..] if state.nest.frames().in_json() => false,
        [b',', b' ', b'a'..=b'z' | b'A'..=b'Z', ..]
            if state.nest.has_keys() && !style.has_bare_keys() =>
        {
            false
        }
        [b',' | b'}' | b']' | b')', ..] => structure_follows(rest, state),
        [b'\'' | b'`', after @ ..] | [0xE3, 0x80, 0x8D | 0x8F, after @ ..] => {
            structure_follows(after, state)
        }
        [b':', ..] => state.in_key(),
        [b'[' | 0xE2, ..] if markup::ends_reasoning(rest) => true,
        [b'{' | b'[', ..] => state.in_key() || style.restarts(text, at),
        [b'<', ..] => rest.starts_with(b"<|") || markup::ends_reasoning(rest),
        [0xE2, 0x80, 0x98 | 0x99 | 0x9C | 0x9D, ..] => true,
        _ => false,
    };
    is_mark || quote != Quote::Double && own_mark(rest, quote).is_some()
}

/// The opening or closing quote of this kind that starts `rest`.
#[inline]
fn own_mark(rest: &[u8], quote: Quote) -> Option<&'static str> {
    let starts = |mark: &&str| {
        rest.first() == mark.as_bytes().first()
            && (mark.len() == 1 || rest.starts_with(mark.as_bytes()))
    };
    [quote.closer(), quote.opener()].into_iter().find(starts)
}

pub fn inner_quote(context: &GuessContext) -> Option<Proposal> {
    let GuessContext { rest, state, .. } = *context;
    let (quote, tally) = (context.quote()?, context.reading.tally);
    let mark = own_mark(rest, quote)?;
    let (len, kept) = match quote {
        Quote::Double | Quote::TripleDouble => (1, "\\\""),
        Quote::TripleSingle => (1, "'"),
        _ => (mark.len(), if mark.contains("|\"|") { "\\\"" } else { mark }),
    };
    let (before, after) = (context.string_so_far(), &rest[len..]);
    let (previous, next) = (before.last().copied(), after.first().copied());
    let is_wordy =
        |byte: Option<u8>| byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || byte >= 0x80);
    let could_end = structure_follows(after, state);
    let in_brackets = tally.brackets > 0;
    let opens = previous.is_none_or(|byte| b" \n\t([{=:,`'>+*/$-".contains(&byte) || byte >= 0x80)
        || matches!(
            before,
            [.., b'\\', b'n' | b't'] | [.., b' ' | b'(' | b'=', b'f' | b'r' | b'b']
        );
    let proposal = context.replace(len, kept, Effect::Nothing).cue(state.in_key(), InnerInKey).cue(
        !in_brackets && after.first() != Some(&b')') && cues::closes_container(after),
        InnerBeforeCloser,
    );

    let is_single = matches!(quote, Quote::Single | Quote::CurlySingle);
    if is_single && is_wordy(previous) && is_wordy(next) && previous < Some(0x80) {
        return Some(proposal.cue(true, InnerApostrophe));
    }
    // A pair may have opened with another mark.
    if tally.quote_open || opens_low(before) {
        let reopens = previous == Some(b' ') && is_wordy(next);
        let ends_member = could_end && !in_brackets && state.nest.has_keys();
        let proposal = proposal
            .cue(true, InnerEndsPair)
            .cue(reopens, InnerReopens)
            .cue(ends_member, InnerPairEndsMember);
        return Some(Proposal {
            pairs_quote: tally.quote_open,
            ..proposal.cue(could_end && !in_brackets, InnerPairCouldEnd)
        });
    }
    // Inch marks and plural possessives.
    let stands_alone = previous.is_some_and(|byte| {
        byte.is_ascii_digit() || is_single && (byte == b's' || next == Some(b'\''))
    });
    let precedes_element = !state.nest.has_keys()
        && next.is_some_and(is_space)
        && cues::skip_space(after).starts_with(mark.as_bytes());
    let solid = skip_back(before, is_blank);
    let starts_member = state.nest.has_keys()
        && !in_brackets
        && quoted_key_len(rest)
            .is_some_and(|len| cues::starts_value(cues::skip_space(&rest[len..])));
    let proposal = proposal
        .cue(
            opens && tally.has_inner_quotes,
            if is_wordy(next) && !starts_member {
                InnerOpensAnotherWord
            } else {
                InnerOpensAnother
            },
        )
        .cue(!opens && !stands_alone, InnerUnopened)
        .cue(could_end && !(in_brackets && opens), InnerCouldEnd)
        .cue(
            starts_member && !before.ends_with(b"`"),
            if matches!(solid.last(), Some(b',' | b'\n' | b'{')) {
                InnerStartsNextMember
            } else {
                InnerStartsMember
            },
        )
        .cue(precedes_element && !in_brackets && !opens, InnerPrecedesElement)
        .cue(at_line_end(after) && !stands_alone, InnerEndsLine);
    // The quotes of `-d "{"a": 1}"` nest, so the outer two stay out of the pairing.
    let inside = skip(after, |byte| byte == b'[' || byte == b'{');
    let opens_json = opens
        && inside.len() < after.len()
        && matches!(inside, [b'"', next, ..] if is_word_byte(*next));
    let closes_json =
        !in_brackets && tally.has_inner_quotes && matches!(previous, Some(b'}' | b']'));
    Some(Proposal { pairs_quote: !(stands_alone || opens_json || closes_json), ..proposal })
}

/// Whether the last typographic quote nearby opens a quotation.
fn opens_low(before: &[u8]) -> bool {
    let near = &before[before.len().saturating_sub(96)..];
    let last = memchr::memrchr_iter(0xE2, near)
        .map(|at| &near[at..])
        .find(|mark| matches!(mark, [_, 0x80, 0x9C..=0x9E, ..]));
    last.is_some_and(|mark| mark.starts_with("„".as_bytes()) && !mark.contains(&b'"'))
}

pub fn missing_closing_quote(context: &GuessContext) -> Option<Proposal> {
    let GuessContext { rest, state, .. } = *context;
    let tally = context.reading.tally;
    let close = context.append("\"", Effect::LEAVE);
    if state.in_key() {
        return rest.starts_with(b":").then_some(close);
    }
    let before = context.string_so_far();
    // The quote goes directly after the text, not after the space that follows it.
    let trails_space = matches!(skip_back(before, is_blank), [.., b'\n']);
    let breaks_line = matches!(rest[0], b'\n' | b'\r') && !before.ends_with(b"\r");
    let next = cues::skip_space(rest);
    let at_structure = (breaks_line || b",}])".contains(&rest[0]))
        && structure_follows(rest, state)
        || breaks_line && (next.starts_with(b"\"") || next.starts_with(b"{"));
    if at_structure && !trails_space && !next.is_empty() {
        let closes_own_bracket = tally.brackets > 0 && !breaks_line;
        let after_comma = before.ends_with(b",") && breaks_line;
        let spaces = if breaks_line && next.starts_with(b"\"") {
            count_back(before, |byte| byte == b' ')
        } else {
            0
        };
        let close = Proposal { span: context.at - spaces..context.at, ..close };
        return Some(
            close
                .cue(
                    closes_own_bracket,
                    if rest[0] == b',' { UnclosedBeforeOwnComma } else { UnclosedBeforeOwnBracket },
                )
                .cue(
                    after_comma || ends_in_quote(before) || tally.escaped_quote_open,
                    UnclosedAfterMark,
                ),
        );
    }
    // A key glued on after a space: the quote and the comma were lost together.
    let spaces = count_back(before, |byte| byte == b' ');
    let starts_member = state.nest.has_keys() && !trails_space && quoted_key_len(rest).is_some();
    let end = context.at - spaces;
    let after_comma = skip_back(before, is_blank).ends_with(b",");
    (starts_member && !after_comma)
        .then(|| Proposal { span: end..context.at, ..close.cue(true, UnclosedBeforeKey) })
}

pub fn wrong_closing_quote(context: &GuessContext) -> Option<Proposal> {
    let mark = first_char(context.rest).filter(|mark| "\"'`“”‘’＂」』".contains(*mark))?;
    let len = mark.len_utf8();
    if context.rest.starts_with(context.quote()?.closer().as_bytes())
        || !structure_follows(&context.rest[len..], context.state)
    {
        return None;
    }
    let before = String::from_utf8_lossy(context.string_so_far());
    let opener = match mark {
        '”' => '“',
        '’' => '‘',
        '」' => '「',
        '』' => '『',
        other => other,
    };
    let opens = |(at, _): &(usize, &str)| {
        !before.part(..*at).ends_with(|c: char| c.is_ascii_alphanumeric())
    };
    let ends_pair = before.rmatch_indices([opener, mark]).next().is_some_and(|last| {
        last.1.starts_with(opener)
            && opens(&last)
            && (opener != mark || before.matches(mark).count() % 2 == 1)
    });
    Some(
        context
            .replace(len, "\"", Effect::LEAVE)
            .cue(ends_pair, WrongQuoteEndsPair)
            .cue(before.split(mark).skip(1).any(|after| after.starts_with(',')), WrongQuoteInList),
    )
}

pub fn join(context: &GuessContext) -> Option<Proposal> {
    let quote = context.quote()?;
    let between = context.rest.strip_prefix(quote.closer().as_bytes())?;
    let joint = cues::skip_space(between);
    let has_operator = matches!(joint, [b'+' | b'\\', ..]);
    let next = cues::skip_space(&joint[usize::from(has_operator)..]);
    let next_quote = cues::opening_quote(next).filter(|_| has_operator).unwrap_or(quote);
    let after = next.strip_prefix(next_quote.opener().as_bytes())?;
    if next.len() == between.len() || context.state.in_key() {
        return None;
    }
    let proposal = context.replace(
        context.rest.len() - after.len(),
        "",
        Effect::Enter(Inside::String(next_quote)),
    );
    let in_list = !context.state.nest.has_keys() && !has_operator;
    let tally = context.reading.tally;
    Some(
        proposal
            .cue(has_operator, JoinWithOperator)
            .cue(!has_operator && !in_list && at_line_end(between), JoinAcrossLines)
            .cue(in_list, JoinInList)
            .cue(tally.quote_open || tally.has_inner_quotes, JoinAmongInnerQuotes),
    )
}

/// The escaped quote at the context, if the document could go on after it.
fn ends_at_escaped_quote(context: &GuessContext) -> bool {
    let after = context.rest.strip_prefix(b"\\\"").filter(|after| !after.is_empty());
    context.quote() == Some(Quote::Double)
        && after.is_some_and(|after| structure_follows(after, context.state))
}

/// `"C:\dir\"`
pub fn backslash_before_closing_quote(context: &GuessContext) -> Option<Proposal> {
    let tally = context.reading.tally;
    let before = context.string_so_far();
    let is_path = || before.ends_with(b":") || before.contains(&b'\\') && !before.contains(&b'$');
    (ends_at_escaped_quote(context) && !tally.escaped_quote_open)
        .then(|| context.replace(1, "\\\\", Effect::Nothing).cue(!is_path(), BackslashOutsidePath))
}

pub fn escaped_closing_quote(context: &GuessContext) -> Option<Proposal> {
    let ends_pair = context.reading.tally.escaped_quote_open;
    ends_at_escaped_quote(context)
        .then(|| context.replace(2, "\"", Effect::LEAVE).cue(ends_pair, EscapedQuoteEndsPair))
}

pub fn line_break_in_key(context: &GuessContext) -> Option<Proposal> {
    (context.state.in_key() && context.rest[0] == b'\n')
        .then(|| context.replace(count(context.rest, is_space), "", Effect::Nothing))
}

/// `"Noor," "last":` or `"habitat:" "river"`
pub fn separator_inside_quote(context: &GuessContext) -> Option<Proposal> {
    let separator = if context.state.in_key() { b':' } else { b',' };
    let after = context
        .rest
        .strip_prefix(b"\"")
        .filter(|_| context.string_so_far().last() == Some(&separator))?;
    let next = cues::skip_space(after);
    let fits = if context.state.in_key() {
        cues::starts_value(next) && after[0] == b' '
    } else {
        quoted_key_len(next).is_some()
    };
    let span = context.at - 1..context.at + 1;
    (fits && context.quote() == Some(Quote::Double))
        .then(|| Proposal { span, ..context.replace(1, "\"", Effect::LEAVE) })
}
