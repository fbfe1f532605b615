//! Reads fences, tags and special tokens.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_while_m_n};
use nom::combinator::{opt, recognize, verify};
use nom::sequence::delimited;
use nom::{IResult, Parser};

use crate::text::*;

const REASONING_TAGS: &str = "think thinking thought thoughts reasoning reflection scratchpad \
    analysis seed:think inner_monologue internal_reasoning";
const CALL_TAGS: &str = "tool_call tool_calls toolcall tool_use function_call function_calls \
    functioncall function invoke";
const ANSWER_TAGS: &str = "answer final_answer final output json result response reply solution";
const TOKEN_TAGS: &str = "s eos bos pad unk end_of_turn start_of_turn end_of_text br";
const BRACKET_TOKENS: &str = "[INST] [/INST] [ARGS] [CALL_ID] [END] [EOS] [END_TOOL_REQUEST]";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Json,
    Unnamed,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    ReasoningOpen,
    ReasoningClose,
    /// A token after which a call or a message must follow.
    Announcement,
    Token,
    Open(Tag),
    Close,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    /// It holds a whole call or answer.
    Wrapper,
    Other,
}

/// A run of three or more backticks or tildes, and what follows it on its line.
pub struct FenceLine {
    pub marks: usize,
    pub language: Language,
    /// With the language and attributes.
    pub len: usize,
}

pub fn fence_line(rest: &[u8]) -> Option<FenceLine> {
    let mark = *rest.first().filter(|mark| b"`~".contains(mark))?;
    let marks = count(rest, |byte| byte == mark);
    if marks < 3 {
        return None;
    }
    let info = skip(&rest[marks..], is_blank);
    // Some models put the language on the next line.
    let next_line =
        info.strip_prefix(b"\n").filter(|line| skip_back(first_line(line), is_blank) == b"json");
    let info = next_line.unwrap_or(info);
    let name = match info.first() {
        Some(first) if first.is_ascii_alphabetic() => {
            &info[..count(info, |byte| is_word_byte(byte) || b"+-#/".contains(&byte))]
        }
        _ => &[],
    };
    let language = match name {
        _ if name.windows(4).any(|part| part.eq_ignore_ascii_case(b"json")) => Language::Json,
        _ if name.is_empty()
            || name.starts_with(b"tool")
            || is_among(name, "text txt plaintext") =>
        {
            Language::Unnamed
        }
        _ => Language::Other,
    };
    let attributes = first_line(&info[name.len()..]);
    let has_attributes =
        attributes.contains(&b'=') && !attributes.iter().any(|b| b"{[`".contains(b));
    let len = match name {
        [] => marks,
        _ => {
            rest.len() - info.len() + name.len() + if has_attributes { attributes.len() } else { 0 }
        }
    };
    Some(FenceLine { marks, language, len })
}

/// The tag or token that starts `rest`, and its length.
pub fn markup(rest: &[u8]) -> Option<(Markup, usize)> {
    let (after, markup) = match rest.first()? {
        b'<' => alt((special_token, element)).parse(rest).ok()?,
        b'[' => bracket_token(rest)?,
        0xE2 => match (
            rest.strip_prefix("◁think▷".as_bytes()),
            rest.strip_prefix("◁/think▷".as_bytes()),
        ) {
            (Some(after), _) => (after, Markup::ReasoningOpen),
            (_, after) => (after?, Markup::ReasoningClose),
        },
        _ => return None,
    };
    Some((markup, rest.len() - after.len()))
}

/// `<|name|>`, or DeepSeek's `<｜name｜>`.
fn special_token(rest: &[u8]) -> IResult<&[u8], Markup> {
    let name = take_while_m_n(1, 64, |byte: u8| byte > b' ' && !b"<>\"".contains(&byte));
    let barred = |name: &[u8]| {
        ["|", "｜"]
            .iter()
            .any(|bar| name.starts_with(bar.as_bytes()) && name.ends_with(bar.as_bytes()))
    };
    let (after, name) = delimited(tag("<"), verify(name, barred), tag(">")).parse(rest)?;
    let has = |word: &str| {
        name.windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes()))
    };
    let opens = has("begin") || has("start");
    Ok(match name {
        b"|channel|" if after.starts_with(b"analysis") => (&after[8..], Markup::ReasoningOpen),
        _ if has("thought") || has("think") => (
            after,
            if has("end") || has("/") { Markup::ReasoningClose } else { Markup::ReasoningOpen },
        ),
        b"|channel|" | b"|message|" | b"|constrain|" | b"|python_tag|" | b"|tool_call|" => {
            (after, Markup::Announcement)
        }
        _ if opens && (has("call") || has("action")) || has("sep") && has("tool") => {
            (after, Markup::Announcement)
        }
        _ => (after, Markup::Token),
    })
}

fn element(rest: &[u8]) -> IResult<&[u8], Markup> {
    let name = verify(
        take_while_m_n(1, 48, |byte| is_word_byte(byte) || b":-".contains(&byte)),
        |name: &[u8]| name[0].is_ascii_alphabetic(),
    );
    let attributes = recognize((
        alt((tag(" "), tag("="), tag("/"))),
        take_while_m_n(0, 128, |byte| !b"<>{[\n".contains(&byte)),
    ));
    let is_markup =
        |text: &[u8]| text.contains(&b'=') || matches!(skip(text, is_blank), [] | [b'/']);
    let inside = (opt(tag("/")), name, opt(verify(attributes, is_markup)));
    let (after, (slash, name, attributes)) = delimited(tag("<"), inside, tag(">")).parse(rest)?;
    let markup = match slash {
        Some(_) if is_among(name, REASONING_TAGS) => Markup::ReasoningClose,
        None if is_among(name, REASONING_TAGS) => Markup::ReasoningOpen,
        _ if is_among(name, TOKEN_TAGS) || attributes.is_some_and(|text| text.ends_with(b"/")) => {
            Markup::Token
        }
        Some(_) => Markup::Close,
        None if is_among(name, CALL_TAGS) || is_among(name, ANSWER_TAGS) => {
            Markup::Open(Tag::Wrapper)
        }
        None => Markup::Open(Tag::Other),
    };
    Ok((after, markup))
}

fn bracket_token(rest: &[u8]) -> Option<(&[u8], Markup)> {
    let len = 1 + count(&rest[1..], |byte| byte.is_ascii_uppercase() || b"/_".contains(&byte));
    let (token, after) = rest.split_at_checked(len + 1)?;
    let markup = match token {
        b"[THINK]" => Markup::ReasoningOpen,
        b"[/THINK]" => Markup::ReasoningClose,
        b"[TOOL_CALLS]" | b"[TOOL_REQUEST]" => Markup::Announcement,
        _ if len > 3 && is_among(token, BRACKET_TOKENS) => Markup::Token,
        _ => return None,
    };
    Some((after, markup))
}

/// Whether `before` ends in the start of a tag or token.
pub fn ends_in_half_tag(before: &[u8]) -> bool {
    let line = last_line(before);
    memchr::memrchr(b'<', line).is_some_and(|at| match &line[at + 1..] {
        [] => true,
        name @ [b'/' | b'|' | b'a'..=b'z' | b'A'..=b'Z' | 0xEF, ..] => {
            !name.contains(&b'>')
                && (!name.contains(&b' ') || name.contains(&b'=') && at_line_start(&line[..at]))
        }
        _ => false,
    })
}
