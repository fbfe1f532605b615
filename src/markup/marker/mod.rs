//! One tag or token. `brackets` reads it in any of the shapes that models write, and `name` looks up
//! its role.

mod brackets;
mod name;

use super::harmony;
use super::table::{self, Reach, Role};
use crate::text::{Slice, is_among};
pub use brackets::{
    KIMI_CLOSER, KIMI_OPENER, KIMI_SEPARATOR, MINIMAX, ends_in_half_tag, ends_reasoning, marker,
};

/// No marker is longer.
pub const LONGEST: usize = 320;

/// A name that holds one of these is about a whole turn.
const TURN_STEMS: [&str; 9] =
    ["turn", "message", "msg", "text", "seq", "response", "reply", "assistant", "chat"];

#[derive(Clone, Debug)]
pub struct Marker<'a> {
    pub len: usize,
    /// As the table spells it.
    pub name: String,
    /// What follows the name inside the marker.
    pub attributes: &'a [u8],
    pub side: Side,
    /// `None` if the table does not know the name.
    pub role: Option<Role>,
    pub reach: Reach,
    /// It is shaped like a special token, and not like a plain tag.
    pub is_token: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Opens,
    Closes,
    Alone,
}

impl Marker<'_> {
    /// Markup that says nothing, such as a terminal's colour.
    pub(super) fn padding(len: usize) -> Self {
        Self {
            len,
            name: String::new(),
            attributes: &[],
            side: Side::Alone,
            role: Some(Role::Padding),
            reach: Reach::Nothing,
            is_token: true,
        }
    }

    pub fn is(&self, role: Role, side: Side) -> bool {
        self.role == Some(role) && self.side == side
    }

    /// Whether it ends what `opener` began. The end of a turn ends whatever has no closer of its own.
    pub fn closes(&self, opener: &Marker) -> bool {
        let ends_turn = opener.side == Side::Alone && self.reach == Reach::EndOfTurn;
        ends_turn || self.side == Side::Closes && self.name == opener.name
    }

    pub(super) fn opens_plain_tag(&self) -> bool {
        self.side == Side::Opens && !self.is_token
    }

    /// Whether it is an element around several calls, such as `<tool_calls>`.
    pub fn holds_several(&self) -> bool {
        self.reach == Reach::Element && (self.name.contains("calls") || self.name == "tools")
    }

    /// `<invoke name="now"/>`
    pub fn is_empty_tag(&self) -> bool {
        self.attributes.ends_with(b"/")
    }

    /// The value of `key="value"`. With an empty key, that of `<function=value>`.
    pub fn attribute(&self, key: &str) -> Option<String> {
        let mut values = self.pairs().filter(|(name, _)| *name == key).map(|(_, value)| value);
        let value = values.next()?;
        // Readers disagree on which of two counts.
        if values.next().is_some() {
            return None;
        }
        Some(value.replace("&quot;", "\"").replace("&amp;", "&"))
    }

    /// Whether it is a turn's header that names its speaker, and says nothing of what follows.
    pub fn names_speaker(&self) -> bool {
        self.reach == Reach::Turn && self.name != harmony::NAME
    }

    /// The name and the value of each attribute.
    fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut rest = std::str::from_utf8(self.attributes).unwrap_or_default();
        std::iter::from_fn(move || {
            let (name, written) = rest.split_once('=')?;
            let first = written.chars().next()?;
            let (value, after) = if matches!(first, '"' | '\'') {
                written.part(1..).split_once(first)?
            } else if name.is_empty() {
                (written.trim_end(), "")
            } else {
                written.split_once(' ').unwrap_or((written, ""))
            };
            rest = after;
            Some((name.trim(), value))
        })
    }

    /// The tool that a header of gpt-oss addresses.
    pub fn recipient(&self) -> Option<&str> {
        if self.name == harmony::NAME { std::str::from_utf8(self.attributes).ok() } else { None }
    }

    /// Whether it has no role, but its name says that it belongs to a tool call.
    pub fn suggests_call(&self) -> bool {
        self.role.is_none() && table::suggests_call(&self.name)
    }

    /// Whether its name plainly only ends a turn, for a marker that has no role.
    pub fn suggests_end(&self) -> bool {
        // `<|end_of_chat|>`
        let ends_turn = TURN_STEMS.iter().any(|stem| self.name.contains(stem))
            && (self.side == Side::Closes || self.name.starts_with("end"));
        // `<|eod|>`
        let is_abbreviated = self.name.starts_with("eo") && self.name.len() <= "eos_token".len();
        ends_turn || is_abbreviated || is_among(self.name.as_bytes(), "stop done finish finished")
    }
}
