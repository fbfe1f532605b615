//! Guesses about brackets.

use super::{GuessContext, Proposal};
use crate::grammar::{self, Container, Effect, Expect};
use crate::plan::cues::{self, loose_key_follows};
use crate::plan::weights::Cue::*;
use crate::rule::Rule;
use crate::text::*;

fn after_first<'a>(context: &GuessContext<'a>) -> &'a [u8] {
    cues::skip_space(&context.rest[1..])
}

/// How far back a key is looked for.
const ROW: usize = 1024;
/// At one place. They pass no text, so nothing else would end a row of them.
const MOST_LOST_OPENERS: u8 = 8;

/// Whether the quoted key that starts `rest` was used shortly before, as the rows of a list do.
fn was_key_seen(context: &GuessContext, rest: &[u8]) -> Option<bool> {
    let key = &rest[..cues::quoted_key_len(rest)?];
    let before = context.text.behind(context.at, ROW);
    Some(memchr::memrchr_iter(b':', before).any(|colon| before[..=colon].ends_with(key)))
}

/// Whether the object that is open at the context has that key already, going by its braces alone.
fn has_key(context: &GuessContext, rest: &[u8]) -> bool {
    let Some(key) = cues::quoted_key_len(rest).map(|len| &rest[..len]) else { return false };
    let (before, mut depth) = (context.text.behind(context.at, ROW), 0);
    for at in memchr::memrchr3_iter(b':', b'{', b'}', before) {
        match before[at] {
            b':' if depth == 0 && before[..=at].ends_with(key) => return true,
            b'{' if depth == 0 => break,
            b'{' => depth -= 1,
            b'}' => depth += 1,
            _ => {}
        }
    }
    false
}

pub fn missing_opener(context: &GuessContext) -> Option<Proposal> {
    let GuessContext { rest, state, .. } = *context;
    let (opener, container) = match rest[0] {
        b'}' => ("{", Container::Object),
        _ if loose_key_follows(rest) => ("{", Container::Object),
        b']' => ("[", Container::Array),
        _ if cues::starts_value(rest) => ("[", Container::Array),
        _ => return None,
    };
    // An item is usually of the same kind as the one before it.
    let sibling = match context.before() {
        [earlier @ .., b','] => skip_back(earlier, is_space).last().copied(),
        _ => None,
    };
    let like_sibling = sibling == container.closer().bytes().next();
    let is_new_key = like_sibling && was_key_seen(context, rest) == Some(false);
    let repeats = context.just_guessed(Rule::MissingOpener);
    if repeats && context.habits.repeats + 1 >= MOST_LOST_OPENERS {
        return None;
    }
    Some(
        context
            .insert(opener, Effect::Open(container))
            .cue(like_sibling, OpenerLikeSibling)
            .cue(
                state.expect == Expect::Element && !like_sibling && opener == "[",
                OpenerUnlikeSibling,
            )
            .cue(b"}]".contains(&rest[0]), OpenerBeforeCloser)
            .cue(is_new_key, OpenerBeforeNewKey)
            .cue(rest[0] == b'[' && !like_sibling, OpenerDoubles)
            .cue(repeats, OpenerRepeats),
    )
}

pub fn missing_closer(context: &GuessContext) -> Option<Proposal> {
    let GuessContext { rest, state, .. } = *context;
    let top = state.nest.top().filter(|_| state.nest.depth() > 1)?;
    if state.expect != Expect::Comma && !(state.expect.is_first() && b",}]".contains(&rest[0])) {
        return None;
    }
    // Before its own kind it only puts the loss off, and at the end of the text that is a cut.
    if rest.starts_with(top.closer().as_bytes()) && !context.starts_line() {
        return None;
    }
    let next = if rest[0] == b',' { after_first(context) } else { rest };
    let fits_here = match top.has_keys() {
        true => loose_key_follows(next),
        // A list of scalars seldom goes on with a list.
        false => {
            !loose_key_follows(next)
                && (!next.starts_with(b"[") || context.before().ends_with(b"]"))
        }
    };
    let proposal = context.append(top.closer(), Effect::Close);
    Some(
        proposal
            .cue(state.expect.is_first(), CloserOfEmpty)
            .cue(fits_here && !b"}]".contains(&rest[0]), CloserNotNeeded),
    )
}

pub fn wrong_opener(context: &GuessContext) -> Option<Proposal> {
    match (context.rest[0], loose_key_follows(after_first(context))) {
        (b'[' | b'(', true) => Some(
            context
                .replace(1, "{", Effect::Open(Container::Object))
                .cue(true, WrongOpenerBeforeKey),
        ),
        (b'{' | b'(', false) => Some(context.replace(1, "[", Effect::Open(Container::Array))),
        _ => None,
    }
}

pub fn wrong_closer(context: &GuessContext) -> Option<Proposal> {
    let (top, found) = (context.state.nest.top()?, context.rest[0]);
    let may_close = context.state.expect == Expect::Comma || context.state.expect.is_first();
    let is_wrong = b"}])".contains(&found) && top.closer().as_bytes() != [found]
        || top == Container::Set && found == b']';
    (may_close
        && is_wrong
        && top != Container::Wrapper
        && (found != b')' || context.state.nest.frames().in_json()))
    .then(|| {
        context.replace(1, top.closer(), Effect::Close).cue(found == b')', WrongCloserIsParenthesis)
    })
}

pub fn stray(context: &GuessContext) -> Option<Proposal> {
    let bracket = context.rest[0];
    if !b"{}[]".contains(&bracket) || context.state.nest.top().is_none() {
        return None;
    }
    // A closer too many after the whole document is text that is left over.
    let ends_text = || cues::skip_space(skip(context.rest, |byte| byte == bracket)).is_empty();
    let closes_all = context.state.nest.depth() == 1
        && context.state.nest.top()?.closer().as_bytes() == [bracket];
    if closes_all && !context.state.expect.is_pending() && ends_text() {
        return None;
    }
    let doubles = bracket != b'[' && context.before().last() == Some(&bracket);
    let precedes_sibling = !doubles
        && matches!(after_first(context), [b',', next @ ..] if cues::skip_space(next).starts_with(&[bracket - 2]));
    // Where items have their own lines, so does the closer of a container that opened further up.
    let crowds_item = context.style.indent > 0
        && b"}]".contains(&bracket)
        && !context.starts_line()
        && !last_line(context.text.behind(context.at, 2048)).contains(&(bracket - 2));
    let merges_rows = context.state.nest.has_keys()
        && match (bracket, after_first(context)) {
            (b'{', key) => context.state.expect == Expect::Key && has_key(context, key),
            (b'}', [b',', next @ ..]) => has_key(context, cues::skip_space(next)),
            _ => false,
        };
    Some(
        context
            .replace(1, "", Effect::Nothing)
            .cue(doubles || crowds_item, StrayBracketDoubles)
            .cue(bracket == b'[', StrayListOpener)
            .cue(precedes_sibling, StrayBracketBeforeSibling)
            .cue(merges_rows, StrayBracketMergesRows),
    )
}

pub fn set(context: &GuessContext) -> Option<Proposal> {
    let first = after_first(context);
    (context.rest[0] == b'{'
        && !matches!(first, [b'}' | b'/' | b'#', ..])
        && !loose_key_follows(first))
    .then(|| {
        context
            .replace(1, "[", Effect::Open(Container::Set))
            .cue(matches!(first, [b'[' | b'{', ..]), SetOfContainers)
    })
}

pub fn doubled_opener(context: &GuessContext) -> Option<Proposal> {
    context
        .rest
        .starts_with(b"{{")
        .then(|| context.replace(2, "{", Effect::Open(Container::Doubled)))
}

pub fn single_closer(context: &GuessContext) -> Option<Proposal> {
    (context.rest[0] == b'}' && context.state.nest.top() == Some(Container::Doubled))
        .then(|| context.replace(1, "}", Effect::Close))
}

/// `ObjectId(`, `new Date(`, or a parenthesis alone.
pub fn wrapper(context: &GuessContext) -> Option<Proposal> {
    let near = &context.rest[..context.rest.len().min(64)];
    let name = near.strip_prefix(b"new ").unwrap_or(near);
    let argument = name[grammar::key_len(name)..].strip_prefix(b"(")?;
    // A function of a number, such as sqrt(2), is arithmetic; a type's name has a capital or a dot.
    let name = &name[..name.len() - argument.len() - 1];
    let is_function = name.first().is_some_and(u8::is_ascii_lowercase) && !name.contains(&b'.')
        || name.starts_with(b"Math.")
        || name.starts_with(b"math.");
    let holds_number = matches!(argument.first(), Some(b'0'..=b'9' | b'-' | b'.'));
    let is_arithmetic =
        holds_number && (is_function || name.first().is_some_and(u8::is_ascii_digit));
    (!is_arithmetic && context.state.nest.top().is_some()).then(|| {
        context
            .replace(near.len() - argument.len(), "", Effect::Open(Container::Wrapper))
            .cue(is_function && name.contains(&b'_'), WrapperLikeCall)
    })
}
