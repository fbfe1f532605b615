//! The header of a gpt-oss message, with its tokens or as a server leaves it that strips them.

use super::marker::{Marker, Side};
use super::table::{Reach, Role};
use crate::text::*;

/// Every header has this name.
pub const NAME: &str = "harmony";
pub const AUTHOR: &str = "assistant";
/// What stands before the tool that a message is for.
pub const RECIPIENT: &[u8] = b"to=";
const CHANNELS: [(&str, Role); 3] =
    [("analysis", Role::Reasoning), ("commentary", Role::Answer), ("final", Role::Answer)];
const MESSAGE: &[u8] = b"<|message|>";

/// What a header has said so far, and what is left of it.
struct Header<'a> {
    rest: &'a [u8],
    has_tokens: bool,
    has_author: bool,
    is_stranger: bool,
    channel: Option<Role>,
    recipient: &'a [u8],
}

/// The header that starts `rest` with a token.
pub fn header(rest: &[u8]) -> Option<Marker<'_>> {
    let starts = rest.starts_with(b"<|start|>") || rest.starts_with(b"<|channel|>");
    starts.then(|| Header::read(rest).marker(rest))
}

/// The header that starts `rest` with a bare word. Words run together only where a token was lost.
pub fn stripped(rest: &[u8], starts_reply: bool) -> Option<Marker<'_>> {
    if !matches!(rest, [b'a' | b'c' | b'f' | b't', ..]) {
        return None;
    }
    let header = Header::read(rest);
    let is_glued = matches!(header.rest, [b'A'..=b'Z' | b'{' | b'[' | b'`' | 0x80.., ..]);
    let is_header = match header.recipient {
        [] => header.channel.is_some() && (header.has_author || starts_reply && is_glued),
        _ => {
            header.has_tokens
                || skip(header.rest, is_space).starts_with(b"{")
                || header.channel.is_some()
        }
    };
    is_header.then(|| header.marker(rest))
}

/// Whether more text could make a header of all of `rest`, which starts with a bare word.
pub fn is_half_stripped(rest: &[u8], starts_line: bool) -> bool {
    let agrees_with = |word: &str| word.bytes().zip(rest).all(|(one, &other)| one == other);
    let may_start = |word: &str| starts_line && agrees_with(word);
    let first_words = CHANNELS.iter().map(|(name, _)| *name).chain(["to="]);
    if !agrees_with(AUTHOR) && !first_words.clone().any(may_start) {
        return false;
    }
    let header = Header::read(rest);
    // The arguments may start on another line.
    let left = skip(header.rest, if header.recipient.is_empty() { is_blank } else { is_space });
    let is_half_token = left == b"<" || left.starts_with(b"<|") && !left.contains(&b'>');
    let mut words = first_words.chain([AUTHOR, "json", "code"]);
    is_half_token || words.any(|word| word.as_bytes().starts_with(left))
}

impl<'a> Header<'a> {
    fn read(rest: &'a [u8]) -> Self {
        let mut header = Self {
            rest,
            has_tokens: false,
            has_author: false,
            is_stranger: false,
            channel: None,
            recipient: &[],
        };
        if header.eat("<|start|>") && !header.rest.starts_with(AUTHOR.as_bytes()) {
            header.is_stranger = !header.word().is_empty();
        }
        header.has_author = header.eat(AUTHOR);
        // Models repeat the parts, but only so often.
        for _ in 0..6 {
            header.part();
        }
        header.rest = skip(header.rest, is_blank).strip_prefix(MESSAGE).unwrap_or(header.rest);
        header
    }

    fn part(&mut self) {
        let (is_after_recipient, solid) = (!self.recipient.is_empty(), skip(self.rest, is_blank));
        if solid.starts_with(b"<|") && !solid.starts_with(MESSAGE) || is_after_recipient {
            self.rest = solid;
        }
        let is_announced = self.eat("<|channel|>");
        if (is_announced || self.channel.is_none())
            && let Some((_, role)) = CHANNELS.iter().find(|(name, _)| self.eat(name))
        {
            self.channel = Some(*role);
        } else if let Some(name) = solid.strip_prefix(RECIPIENT).filter(|_| !is_announced) {
            self.rest = name;
            let name = self.word();
            // With its token gone, the channel runs on from the name.
            let channel = CHANNELS.iter().find(|(channel, _)| name.ends_with(channel.as_bytes()));
            let is_glued = self.channel.is_none() && !skip(self.rest, is_blank).starts_with(b"<|");
            self.recipient =
                &name[..name.len() - channel.filter(|_| is_glued).map_or(0, |row| row.0.len())];
        } else if self.eat("<|constrain|>") {
            self.rest = skip(self.rest, is_blank);
            self.word();
        } else if is_after_recipient || solid.starts_with(b"json<|") {
            self.rest = solid;
            let _ = self.eat("json") || self.eat("code");
        }
    }

    fn eat(&mut self, part: &str) -> bool {
        let rest = self.rest.strip_prefix(part.as_bytes());
        self.has_tokens |= rest.is_some() && part.starts_with('<');
        rest.map(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> &'a [u8] {
        let in_word = |byte| is_word_byte(byte) || b".-:/".contains(&byte) || byte >= 0x80;
        let word;
        (word, self.rest) = self.rest.split_at(count(self.rest, in_word));
        word
    }

    /// Its attributes are its recipient. A message to a tool is a call on any channel.
    fn marker(self, whole: &'a [u8]) -> Marker<'a> {
        let len = whole.len() - self.rest.len();
        let role = match self.channel {
            _ if self.is_stranger => Some(Role::Speaker),
            _ if !self.recipient.is_empty() && self.recipient != AUTHOR.as_bytes() => {
                Some(Role::Call)
            }
            None if whole[..len].ends_with(b"<|channel|>") && !self.rest.is_empty() => None,
            channel => channel.or(Some(Role::Answer)),
        };
        let side = if role == Some(Role::Reasoning) { Side::Opens } else { Side::Alone };
        let (name, attributes) = (NAME.to_owned(), self.recipient);
        Marker { len, name, attributes, side, role, reach: Reach::Turn, is_token: true }
    }
}
