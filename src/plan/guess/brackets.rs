//! Guesses about brackets.

use super::{GuessContext, Proposal};
use crate::grammar::{self, Container, Effect, Expect};
use crate::plan::cues::{self, loose_key_follows};
use crate::plan::weights::Cue;
use crate::rule::Rule;
use crate::text::{first_bytes, is_space, last_line, skip, skip_back, starts_with_any};

/// How far back a key is looked for.
const ROW_REACH: usize = 1024;
/// How far back the start of a line is looked for.
const LINE_REACH: usize = 2048;
/// So many openers may be guessed at one place. They pass no text, so nothing else would end a row
/// of them.
const MOST_LOST_OPENERS: u8 = 8;
/// With its parenthesis.
const LONGEST_WRAPPER: usize = 64;

/// `[{"a": 1}, "a": 2}]`
pub fn missing_opener(context: &GuessContext) -> Option<Proposal> {
    let GuessContext { rest, state, .. } = *context;
    let (opener, container) = if rest[0] == b'}' || loose_key_follows(rest) {
        ("{", Container::Object)
    } else if rest[0] == b']' || cues::starts_value(rest) {
        ("[", Container::Array)
    } else {
        return None;
    };
    let repeats = context.just_guessed(Rule::MissingOpener);
    if repeats && context.habits.repeats + 1 >= MOST_LOST_OPENERS {
        return None;
    }
    // An item is usually of the same kind as the one before it.
    let like_sibling = match context.before() {
        [earlier @ .., b','] => {
            skip_back(earlier, is_space).last() == container.closer().as_bytes().first()
        }
        _ => false,
    };
    let is_list_among_others =
        state.expect == Expect::Element && container == Container::Array && !like_sibling;
    let is_new_key = like_sibling && was_key_seen(context, rest) == Some(false);
    Some(
        context
            .insert(opener, Effect::Open(container))
            .cue(like_sibling, Cue::OpenerLikeSibling)
            .cue(is_list_among_others, Cue::OpenerUnlikeSibling)
            .cue(b"}]".contains(&rest[0]), Cue::OpenerBeforeCloser)
            .cue(is_new_key, Cue::OpenerBeforeNewKey)
            .cue(rest[0] == b'[' && !like_sibling, Cue::OpenerDoubles)
            .cue(repeats, Cue::OpenerRepeats),
    )
}

/// `{"a": [1, 2, "b": 3}`
pub fn missing_closer(context: &GuessContext) -> Option<Proposal> {
    let GuessContext { rest, state, .. } = *context;
    let top = state.nest.top()?;
    let closes_empty = state.expect.is_first() && b",}]".contains(&rest[0]);
    let may_close = state.expect == Expect::Comma || closes_empty;
    if state.nest.depth() == 1 || !may_close {
        return None;
    }
    // Before its own kind it only puts the loss off, and at the end of the text that is a cut.
    if rest.starts_with(top.closer().as_bytes()) && !context.starts_line() {
        return None;
    }
    let next = if rest[0] == b',' { after_first(context) } else { rest };
    let next_fits_inside = if top.has_keys() {
        loose_key_follows(next)
    } else {
        // A list of scalars seldom goes on with a list.
        !loose_key_follows(next) && (!next.starts_with(b"[") || context.before().ends_with(b"]"))
    };
    Some(
        context
            .append(top.closer(), Effect::Close)
            .cue(closes_empty, Cue::CloserOfEmpty)
            .cue(next_fits_inside && !b"}]".contains(&rest[0]), Cue::CloserNotNeeded),
    )
}

/// `["a": 1}` or `{1, 2]`
pub fn wrong_opener(context: &GuessContext) -> Option<Proposal> {
    let has_key = loose_key_follows(after_first(context));
    let (opener, container) = match context.rest[0] {
        b'[' | b'(' if has_key => ("{", Container::Object),
        b'{' | b'(' if !has_key => ("[", Container::Array),
        _ => return None,
    };
    Some(
        context.replace(1, opener, Effect::Open(container)).cue(has_key, Cue::WrongOpenerBeforeKey),
    )
}

/// `[1, 2}`
pub fn wrong_closer(context: &GuessContext) -> Option<Proposal> {
    let state = context.state;
    let top = state.nest.top()?;
    let found = context.rest[0];
    let is_wrong = match found {
        b'}' => !top.has_keys(),
        b']' => top.has_keys() || top == Container::Set,
        b')' => state.nest.frames().in_json(),
        _ => false,
    };
    if !is_wrong || !state.expect.may_close() || top == Container::Wrapper {
        return None;
    }
    Some(
        context
            .replace(1, top.closer(), Effect::Close)
            .cue(found == b')', Cue::WrongCloserIsParenthesis),
    )
}

/// `{"a": [1]], "b": 2}`
pub fn stray(context: &GuessContext) -> Option<Proposal> {
    let bracket = context.rest[0];
    if !b"{}[]".contains(&bracket) || context.state.nest.top().is_none() || ends_document(context) {
        return None;
    }
    let doubles = bracket != b'[' && context.before().last() == Some(&bracket);
    Some(
        context
            .replace(1, "", Effect::Nothing)
            .cue(doubles || crowds_item(context), Cue::StrayBracketDoubles)
            .cue(bracket == b'[', Cue::StrayListOpener)
            .cue(!doubles && precedes_sibling(context), Cue::StrayBracketBeforeSibling)
            .cue(merges_rows(context), Cue::StrayBracketMergesRows),
    )
}

/// Whether the bracket closes the whole document, and only more of its kind follow. Those are text
/// that is left over.
fn ends_document(context: &GuessContext) -> bool {
    let GuessContext { rest, state, .. } = *context;
    let closes_all = state.nest.depth() == 1
        && state.nest.top().is_some_and(|top| top.closer().as_bytes() == [rest[0]]);
    closes_all
        && !state.expect.is_pending()
        && cues::skip_space(skip(rest, |byte| byte == rest[0])).is_empty()
}

/// Where items have their own lines, so does the closer of a container that opened further up.
fn crowds_item(context: &GuessContext) -> bool {
    let bracket = context.rest[0];
    context.style.indent > 0
        && b"}]".contains(&bracket)
        && !context.starts_line()
        && !last_line(context.text.behind(context.at, LINE_REACH)).contains(&opener_of(bracket))
}

/// `}, {` or `], [`
fn precedes_sibling(context: &GuessContext) -> bool {
    let [b',', next @ ..] = after_first(context) else { return false };
    matches!((context.rest[0], cues::skip_space(next)), (b'}', [b'{', ..]) | (b']', [b'[', ..]))
}

/// Whether dropping the brace would give the open object one of its keys a second time.
fn merges_rows(context: &GuessContext) -> bool {
    context.state.nest.has_keys()
        && match (context.rest[0], after_first(context)) {
            (b'{', key) => context.state.expect == Expect::Key && has_key(context, key),
            (b'}', [b',', next @ ..]) => has_key(context, cues::skip_space(next)),
            _ => false,
        }
}

/// `{1, 2}`
pub fn set(context: &GuessContext) -> Option<Proposal> {
    let first = after_first(context);
    let may_be_object = matches!(first, [b'}' | b'/' | b'#', ..]) || loose_key_follows(first);
    if context.rest[0] != b'{' || may_be_object {
        return None;
    }
    let holds_container = matches!(first, [b'[' | b'{', ..]);
    Some(
        context
            .replace(1, "[", Effect::Open(Container::Set))
            .cue(holds_container, Cue::SetOfContainers),
    )
}

/// `{{"a": 1}}`
pub fn doubled_opener(context: &GuessContext) -> Option<Proposal> {
    let is_doubled = context.rest.starts_with(b"{{");
    is_doubled.then(|| context.replace(2, "{", Effect::Open(Container::Doubled)))
}

/// `{{"a": 1}`
pub fn single_closer(context: &GuessContext) -> Option<Proposal> {
    (context.rest[0] == b'}' && context.state.nest.top() == Some(Container::Doubled))
        .then(|| context.replace(1, "}", Effect::Close))
}

/// `ObjectId(`, `new Date(`, or a parenthesis alone.
pub fn wrapper(context: &GuessContext) -> Option<Proposal> {
    let near = first_bytes(context.rest, LONGEST_WRAPPER);
    let call = near.strip_prefix(b"new ").unwrap_or(near);
    let (name, after_name) = call.split_at(grammar::key_len(call));
    let argument = after_name.strip_prefix(b"(")?;
    // A type's name has a capital or a dot.
    let is_function = name.first().is_some_and(u8::is_ascii_lowercase) && !name.contains(&b'.')
        || starts_with_any(name, ["Math.", "math."]);
    // `sqrt(2)` or `3(4)`
    let is_arithmetic = matches!(argument, [b'0'..=b'9' | b'-' | b'.', ..])
        && (is_function || name.first().is_some_and(u8::is_ascii_digit));
    if is_arithmetic || context.state.nest.top().is_none() {
        return None;
    }
    Some(
        context
            .replace(near.len() - argument.len(), "", Effect::Open(Container::Wrapper))
            .cue(is_function && name.contains(&b'_'), Cue::WrapperLikeCall),
    )
}

/// What follows the first byte at the context, and any space after that.
fn after_first<'a>(context: &GuessContext<'a>) -> &'a [u8] {
    cues::skip_space(&context.rest[1..])
}

/// In ASCII, `{` and `[` each stand two before their closer.
fn opener_of(closer: u8) -> u8 {
    closer - 2
}

/// Whether the quoted key that starts `rest` was used shortly before, as the rows of a list do.
fn was_key_seen(context: &GuessContext, rest: &[u8]) -> Option<bool> {
    let key = &rest[..cues::quoted_key_len(rest)?];
    let before = context.text.behind(context.at, ROW_REACH);
    Some(memchr::memrchr_iter(b':', before).any(|colon| before[..=colon].ends_with(key)))
}

/// Whether the object that is open at the context already has the key that starts `rest`,
/// going by its braces alone.
fn has_key(context: &GuessContext, rest: &[u8]) -> bool {
    let Some(key) = cues::quoted_key_len(rest).map(|len| &rest[..len]) else { return false };
    let before = context.text.behind(context.at, ROW_REACH);
    let mut depth = 0;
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
