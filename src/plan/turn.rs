//! What a move does to the structure of a document, as the guide and the rows see it.

use crate::grammar::{Container, Effect, Move, State};
use crate::rule::Rule;
use crate::text::{Text, is_space, skip};

/// So much of a key tells it from others.
const LONGEST_KEY: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Object,
    List,
    String,
    Number,
    Boolean,
    Null,
}

#[derive(Clone, Copy)]
pub enum Turn {
    Key(KeyHash),
    /// A scalar, or the opener of a container.
    Starts(ValueKind),
    Closes,
}

/// The same for keys that differ only in case and in the marks between their words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KeyHash(pub u32);

impl KeyHash {
    pub fn of(key: &[u8]) -> Self {
        // FNV-1a
        const BASIS: u32 = 0x811C_9DC5;
        const PRIME: u32 = 0x0100_0193;
        const LOWER_CASE: u8 = 0x20;
        let letters = key.iter().filter(|byte| !matches!(byte, b'_' | b'-' | b' ' | b'\n' | b'\\'));
        let mix = |hash: u32, byte: &u8| (hash ^ u32::from(byte | LOWER_CASE)).wrapping_mul(PRIME);
        Self(letters.take(LONGEST_KEY).fold(BASIS, mix))
    }
}

impl ValueKind {
    pub fn is_container(self) -> bool {
        matches!(self, Self::Object | Self::List)
    }
}

impl Turn {
    /// The turn that `next` makes from `state`. Any string that is open began at `string_start`.
    #[inline(always)]
    pub fn of(text: Text, state: &State, next: &Move, string_start: usize) -> Option<Self> {
        let passed = || skip(&text.bytes[state.pos.min(next.end)..next.end], is_space);
        Some(match next.effect {
            Effect::LEAVE if state.in_key() => {
                Self::Key(KeyHash::of(&text.bytes[string_start.min(state.pos)..state.pos]))
            }
            Effect::Key => Self::Key(KeyHash::of(passed())),
            Effect::Open(Container::Wrapper) => return None,
            Effect::Open(container) if container.has_keys() => Self::Starts(ValueKind::Object),
            Effect::Open(_) => Self::Starts(ValueKind::List),
            Effect::Close if state.nest.top() == Some(Container::Wrapper) => return None,
            Effect::Close => Self::Closes,
            Effect::String(_) if state.expect.wants_value() => Self::Starts(ValueKind::String),
            Effect::Value(_) => Self::Starts(match &next.edit {
                Some(edit) if edit.rule == Rule::TrailingComma => return None,
                Some(edit) => kind_of_scalar(edit.text.as_bytes()),
                None => kind_of_scalar(passed()),
            }),
            _ => return None,
        })
    }
}

fn kind_of_scalar(json: &[u8]) -> ValueKind {
    match json.first() {
        Some(b'"') => ValueKind::String,
        Some(b't' | b'f') => ValueKind::Boolean,
        // A lone key is completed with `:null`.
        Some(b'n' | b':') => ValueKind::Null,
        _ => ValueKind::Number,
    }
}
