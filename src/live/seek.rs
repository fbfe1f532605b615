//! Finds where a value starts in a text that is still arriving.
//!
//! This is a quick forecast of what `locate` will decide once it has seen all of the text.

use crate::locate::{FenceLine, Language, Markup, Opening, Place, fence_line, markup, opening};
use crate::plan::Setting;
use crate::text::*;

/// No tag, fence line or first token that matters is longer.
const LONGEST_MARK: usize = 200;

pub struct Seeker {
    pos: usize,
    fence: Option<Language>,
    in_reasoning: bool,
    /// Only white space has come since the start of the text, a fence or a tag.
    fresh: bool,
    /// Where the value being shown stands.
    shown: Option<Place>,
}

enum Sight {
    /// More input will tell.
    Unclear,
    Skip(usize),
    Value(Place),
}

impl Seeker {
    pub fn new() -> Self {
        Self { pos: 0, fence: None, in_reasoning: false, fresh: true, shown: None }
    }

    /// Goes on after a value.
    pub fn resume(&mut self, end: usize) {
        (self.pos, self.fresh) = (end.max(self.pos + 1), false);
    }

    /// The start of the next value that is at least as likely an answer as the one being shown.
    pub fn seek(&mut self, text: Text) -> Option<(usize, Setting)> {
        while self.pos < text.len() {
            match self.look(text) {
                Sight::Unclear => break,
                Sight::Skip(len) => self.pos += len,
                Sight::Value(place) => {
                    self.shown = Some(place);
                    let setting =
                        if self.fence.is_some() { Setting::Fenced } else { Setting::Open };
                    return Some((self.pos, setting));
                }
            }
        }
        None
    }

    fn look(&mut self, text: Text) -> Sight {
        let rest = text.ahead(self.pos, LONGEST_MARK);
        let lacks =
            |ends: &[u8]| rest.len() < LONGEST_MARK && !rest[1..].iter().any(|b| ends.contains(b));
        match rest {
            [b'<', ..] if lacks(b">\n") || b"<|channel|>analysis".starts_with(rest) => {
                Sight::Unclear
            }
            [b'<', ..] if self.in_reasoning && b"<|channel|>final".starts_with(rest) => {
                Sight::Unclear
            }
            [b'[', name @ ..]
                if name.len() < 20
                    && name.iter().all(|b| b.is_ascii_uppercase() || b"/_".contains(b)) =>
            {
                Sight::Unclear
            }
            [b'<' | b'[', ..] if markup(rest).is_some() => self.pass_markup(rest),
            _ if self.in_reasoning => {
                Sight::Skip(1 + count(&rest[1..], |byte| !b"<[".contains(&byte)))
            }
            [b'`', b'`', b'`', ..] | [b'`', b'`'] | [b'`'] if lacks(b"\n{[") => Sight::Unclear,
            [b'`', ..] => {
                let Some(FenceLine { language, len, .. }) = fence_line(rest) else {
                    return self.pass_prose();
                };
                self.fence = self.fence.is_none().then_some(language);
                self.fresh = self.fence.is_some();
                Sight::Skip(len)
            }
            [0xEF, 0xBB, 0xBF, ..] => Sight::Skip(3),
            [first, ..] if is_space(*first) => Sight::Skip(1),
            [b'"', ..] if self.fresh && self.shown.is_none() => Sight::Value(Place::Aside),
            [b'{' | b'[', ..] => self.weigh_opener(text, rest),
            _ => self.pass_prose(),
        }
    }

    fn pass_prose(&mut self) -> Sight {
        self.fresh = false;
        Sight::Skip(1)
    }

    fn pass_markup(&mut self, rest: &[u8]) -> Sight {
        let Some((markup, len)) = markup(rest) else { return self.pass_prose() };
        let starts_answer = rest.starts_with(b"<|end|>") || rest.starts_with(b"<|channel|>final");
        match markup {
            Markup::ReasoningOpen => self.in_reasoning = true,
            Markup::ReasoningClose => *self = Self { pos: self.pos, ..Self::new() },
            _ => self.in_reasoning &= !starts_answer,
        }
        self.fresh = markup != Markup::Close;
        Sight::Skip(len)
    }

    fn weigh_opener(&mut self, text: Text, rest: &[u8]) -> Sight {
        let starts_line = self.fresh || at_line_start(text.behind(self.pos, 64));
        let place = match self.fence {
            _ if !starts_line && self.fence == Some(Language::Other) => Place::Aside,
            _ if !starts_line => Place::Sentence,
            Some(Language::Json) => Place::Fenced,
            _ => Place::Line,
        };
        if self.shown.is_some_and(|shown| shown > place || self.fence == Some(Language::Other)) {
            return self.pass_prose();
        }
        let is_first = starts_line && self.shown.is_none();
        let has_ended = rest.len() == LONGEST_MARK || rest.iter().any(|byte| b"]}".contains(byte));
        match opening(rest) {
            Opening::Strong => Sight::Value(place),
            Opening::Weak if is_first => Sight::Value(place),
            Opening::Weak if !has_ended => Sight::Unclear,
            _ => self.pass_prose(),
        }
    }
}
