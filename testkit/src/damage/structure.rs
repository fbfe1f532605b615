//! Punctuation that is lost, surplus or of the wrong kind, and documents written more than once.

use fastrand::Rng;

use crate::document::{Document, Kind};
use crate::pick;
use crate::words::Words;

fn change(
    document: &mut Document,
    rng: &mut Rng,
    kind: Kind,
    new_text: impl FnOnce(&str, &mut Rng) -> String,
) -> Option<()> {
    let index = document.find(rng, |token| token.kind == kind)?;
    let token = &mut document.tokens[index];
    token.text = new_text(&token.text, rng);
    // A bracket that had a line to itself is lost with its line.
    if token.text.is_empty() && kind == Kind::Closer {
        token.space.clear();
    }
    Some(())
}

/// Replaces the opening or the closing quote of a key or a string.
fn change_quote(document: &mut Document, rng: &mut Rng, with: &[&str]) -> Option<()> {
    let index = document.find(rng, |token| token.decoded().is_some())?;
    let text = &mut document.tokens[index].text;
    let at = if rng.bool() { 0 } else { text.len() - 1 };
    text.replace_range(at..=at, pick(rng, with));
    Some(())
}

pub fn lost_quote(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    change_quote(document, rng, &[""])
}

pub fn stray_quote(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    let kind = pick(rng, &[Kind::Number, Kind::Literal, Kind::Closer, Kind::Key, Kind::Comma]);
    change(document, rng, kind, |text, _| format!("{text}\""))
}

pub fn wrong_quote(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    change_quote(document, rng, &["'", "”", "“"])
}

pub fn lost_comma(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    change(document, rng, Kind::Comma, |_, _| String::new())
}

pub fn stray_comma(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    let kind = pick(rng, &[Kind::Comma, Kind::Comma, Kind::Opener, Kind::Colon]);
    change(document, rng, kind, |text, _| format!("{text},"))
}

pub fn wrong_comma(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    change(document, rng, Kind::Comma, |_, rng| pick(rng, &[";", ";", "."]).to_owned())
}

pub fn lost_colon(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    change(document, rng, Kind::Colon, |_, _| String::new())
}

pub fn stray_colon(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    let kind = pick(rng, &[Kind::Colon, Kind::Colon, Kind::String]);
    change(document, rng, kind, |text, _| format!("{text}:"))
}

pub fn wrong_colon(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    change(document, rng, Kind::Colon, |_, rng| pick(rng, &["=", " =", " =>", ";", ","]).to_owned())
}

fn other_bracket(bracket: &str, _: &mut Rng) -> String {
    bracket
        .bytes()
        .map(|byte| char::from(byte ^ if b"[]{}".contains(&byte) { 0x20 } else { 0 }))
        .collect()
}

pub fn lost_opener(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    change(document, rng, Kind::Opener, |_, _| String::new())
}

/// A doubled `[` is left out: with one closer short, that is a cut document as much as anything.
pub fn stray_opener(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    let kind = pick(rng, &[Kind::Opener, Kind::Key]);
    change(document, rng, kind, |text, _| format!("{{{text}"))
}

pub fn wrong_opener(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    change(document, rng, Kind::Opener, other_bracket)
}

pub fn lost_closer(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    change(document, rng, Kind::Closer, |_, _| String::new())
}

pub fn stray_closer(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    change(document, rng, Kind::Closer, |text, rng| {
        format!("{text}{}", pick(rng, &[text, text, "}", "]"]))
    })
}

pub fn wrong_closer(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    change(document, rng, Kind::Closer, other_bracket)
}

pub fn closed_early(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    let index = document.find(rng, |token| token.kind == Kind::Comma)?;
    let comma = &mut document.tokens[index];
    comma.text.insert(0, if comma.in_array { ']' } else { '}' });
    Some(())
}

fn prepend(document: &mut Document, text: &str) -> Option<()> {
    document.tokens.first_mut().map(|first| first.space.insert_str(0, text))
}

pub fn restart(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    let text = document.text();
    let start = text.get(..rng.usize(text.find(':')?..text.len()))?;
    prepend(
        document,
        &format!("{start}{}", pick(rng, &["\n", "\n\n", "\n\nLet me start again.\n\n", ""])),
    )
}

pub fn self_correction(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    let mut draft = document.clone();
    let index = draft.find(rng, |token| matches!(token.kind, Kind::String | Kind::Number))?;
    draft.tokens[index].text = "\"unsure\"".to_owned();
    let remarks =
        ["\n\nWait, that is wrong. It should be:\n\n", "\nCorrection:\n", "\n\nOder besser:\n"];
    prepend(document, &(draft.text() + pick(rng, &remarks)))
}

pub fn repeated_copy(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    prepend(document, &(document.text() + pick(rng, &["", "\n", "\n\n"])))
}

/// The value over and over, until the token limit cuts the last copy.
pub fn repetition_loop(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    let copy = pick(rng, &["", "\n"]).to_string() + &document.text();
    let rest = copy.repeat(rng.usize(1..6)) + copy.get(..rng.usize(1..copy.len()))?;
    document.tokens.last_mut().map(|last| last.text += &rest)
}
