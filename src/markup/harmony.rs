//! The header of a gpt-oss message, with its tokens or as a server leaves it that strips them.

use super::marker::{Marker, Side};
use super::table::{Reach, Role};
use crate::text::{count, is_blank, is_space, is_word_byte, skip};

/// Every header has this name.
pub const NAME: &str = "harmony";
pub const AUTHOR: &str = "assistant";
/// What stands before the tool that a message is for.
pub const RECIPIENT: &[u8] = b"to=";
const CHANNELS: [(&str, Role); 3] =
    [("analysis", Role::Reasoning), ("commentary", Role::Answer), ("final", Role::Answer)];
const MESSAGE: &[u8] = b"<|message|>";
/// Models repeat the parts of a header, but only so often.
const MOST_PARTS: usize = 6;

/// What a header has said so far, and what is left of it.
struct Header<'a> {
    rest: &'a [u8],
    has_tokens: bool,
    has_author: bool,
    /// It names another author than the assistant.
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
    // The first letters of the author, of the channels and of `to=`.
    if !matches!(rest, [b'a' | b'c' | b'f' | b't', ..]) {
        return None;
    }
    let header = Header::read(rest);
    let is_header = if header.recipient.is_empty() {
        // `assistantfinal`, or `analysisWe need` at the very start
        let is_glued = matches!(header.rest, [b'A'..=b'Z' | b'{' | b'[' | b'`' | 0x80.., ..]);
        header.channel.is_some() && (header.has_author || starts_reply && is_glued)
    } else {
        // `to=functions.now {`, but not `to=me is wrong`
        let has_arguments = || skip(header.rest, is_space).starts_with(b"{");
        header.has_tokens || header.channel.is_some() || has_arguments()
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
            header.is_stranger = !header.eat_word().is_empty();
        }
        header.has_author = header.eat(AUTHOR);
        for _ in 0..MOST_PARTS {
            header.eat_part();
        }
        header.rest = skip(header.rest, is_blank).strip_prefix(MESSAGE).unwrap_or(header.rest);
        header
    }

    /// Takes a channel, a recipient or the type of the content, if one of them comes next.
    fn eat_part(&mut self) {
        let is_after_recipient = !self.recipient.is_empty();
        let next = skip(self.rest, is_blank);
        let is_token = next.starts_with(b"<|") && !next.starts_with(MESSAGE);
        if is_token || is_after_recipient {
            self.rest = next;
        }
        let is_announced = self.eat("<|channel|>");
        if (is_announced || self.channel.is_none()) && self.eat_channel() {
            return;
        }
        if !is_announced && let Some(name) = next.strip_prefix(RECIPIENT) {
            self.rest = name;
            self.eat_recipient();
        } else if self.eat("<|constrain|>") {
            self.rest = skip(self.rest, is_blank);
            self.eat_word();
        } else if is_after_recipient || next.starts_with(b"json<|") {
            self.rest = next;
            if !self.eat("json") {
                self.eat("code");
            }
        }
    }

    fn eat_channel(&mut self) -> bool {
        for (name, role) in CHANNELS {
            if self.eat(name) {
                self.channel = Some(role);
                return true;
            }
        }
        false
    }

    fn eat_recipient(&mut self) {
        let word = self.eat_word();
        // With its token gone, the channel runs on from the name: `to=functions.nowcommentary`.
        let may_be_glued = self.channel.is_none() && !skip(self.rest, is_blank).starts_with(b"<|");
        let name = CHANNELS.iter().find_map(|(channel, _)| word.strip_suffix(channel.as_bytes()));
        self.recipient = if may_be_glued { name.unwrap_or(word) } else { word };
    }

    fn eat(&mut self, part: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(part.as_bytes()) else { return false };
        self.rest = rest;
        self.has_tokens |= part.starts_with('<');
        true
    }

    fn eat_word(&mut self) -> &'a [u8] {
        let in_word = |byte| is_word_byte(byte) || b".-:/".contains(&byte) || !byte.is_ascii();
        let (word, rest) = self.rest.split_at(count(self.rest, in_word));
        self.rest = rest;
        word
    }

    /// `whole` starts with the header. The marker's attributes are the recipient.
    fn marker(self, whole: &'a [u8]) -> Marker<'a> {
        let len = whole.len() - self.rest.len();
        let role = self.role(&whole[..len]);
        Marker {
            len,
            name: NAME.to_owned(),
            attributes: self.recipient,
            side: if role == Some(Role::Reasoning) { Side::Opens } else { Side::Alone },
            role,
            reach: Reach::Turn,
            is_token: true,
        }
    }

    fn role(&self, written: &[u8]) -> Option<Role> {
        if self.is_stranger {
            return Some(Role::Speaker);
        }
        // A message to a tool is a call on any channel.
        if !self.recipient.is_empty() && self.recipient != AUTHOR.as_bytes() {
            return Some(Role::Call);
        }
        if self.channel.is_some() {
            return self.channel;
        }
        // `<|channel|>notes`
        let has_unknown_channel = written.ends_with(b"<|channel|>") && !self.rest.is_empty();
        if has_unknown_channel { None } else { Some(Role::Answer) }
    }
}
