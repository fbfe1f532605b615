//! Reads one tag or token, in any of the shapes that models write, and looks up its role.

use super::harmony;
use super::table::{self, Reach, Role};
use crate::text::*;

/// No marker is longer.
pub const LONGEST: usize = 320;

/// MiniMax M3 writes this before each tag.
pub const MINIMAX: &str = "]<]minimax[>[";
const BARS: [&str; 2] = ["|", "｜"];
/// Brackets that hold a token. Prose uses all but the first too, so those count only around a
/// name that means reasoning.
const BRACKETS: [(&str, &str); 5] = [("◁", "▷"), ("⟨", "⟩"), ("⟦", "⟧"), ("‹", "›"), ("<<", ">>")];
const OPENING_AFFIXES: [&str; 7] =
    ["begin_of_", "start_of_", "begin_", "start_", "_begin", "_start", "_prefix"];
const CLOSING_AFFIXES: [&str; 5] = ["end_of_", "end_", "_end", "_stop", "_suffix"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Opens,
    Closes,
    Alone,
}

#[derive(Clone, Debug)]
pub struct Marker<'a> {
    pub len: usize,
    /// As the table spells it.
    pub name: String,
    /// What follows the name inside the marker.
    pub attributes: &'a [u8],
    pub side: Side,
    /// `None` if it is in no row.
    pub role: Option<Role>,
    pub reach: Reach,
    /// It is shaped like a special token, and not like a plain tag.
    pub is_token: bool,
}

/// The marker that starts `rest`.
pub fn marker(rest: &[u8]) -> Option<Marker<'_>> {
    let rest = whole_characters(rest, LONGEST);
    match rest {
        [b'<', b'!', b'-', b'-', ..] => Some(Marker::named(b"!--", Side::Opens, 4, false)),
        [b'-', b'-', b'>', ..] => Some(Marker::named(b"!--", Side::Closes, 3, false)),
        [b'<', b'<', ..] | [0xE2, ..] => in_odd_brackets(rest),
        [b'<', ..] => harmony::header(rest).or_else(|| in_angles(rest)),
        [b'[', ..] => in_square_brackets(rest),
        [b']', ..] => {
            let tag = in_angles(rest.strip_prefix(MINIMAX.as_bytes())?)?;
            Some(Marker { len: MINIMAX.len() + tag.len, is_token: true, ..tag })
        }
        [0x1B, b'[', code @ ..] => {
            let len = count(code, |byte| (b'0'..=b'?').contains(&byte));
            code.get(len)?.is_ascii_alphabetic().then(|| Marker::padding(len + 3))
        }
        _ => None,
    }
}

/// Whether `rest` starts with a marker that closes reasoning.
#[inline]
pub fn ends_reasoning(rest: &[u8]) -> bool {
    matches!(rest, [b'<', ..] | [b'[', b'/', ..] | [0xE2, 0x97, ..])
        && marker(rest).is_some_and(|marker| marker.is(Role::Reasoning, Side::Closes))
}

impl Marker<'_> {
    pub fn is(&self, role: Role, side: Side) -> bool {
        self.role == Some(role) && self.side == side
    }

    /// Whether it ends what `opener` began. The end of a turn ends whatever has no closer of its own.
    pub fn closes(&self, opener: &Marker) -> bool {
        match opener.side {
            Side::Alone if self.reach == Reach::EndOfTurn => true,
            _ => self.side == Side::Closes && self.name == opener.name,
        }
    }

    /// Whether it is a call's, and its name is a plural.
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
        // Readers disagree on which of two counts.
        let value = values.next().filter(|_| values.next().is_none())?;
        Some(value.replace("&quot;", "\"").replace("&amp;", "&"))
    }

    /// Whether it is a turn's header that names its speaker, and says nothing of what follows.
    pub fn names_speaker(&self) -> bool {
        self.reach == Reach::Turn && self.name != harmony::NAME
    }

    fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut rest = std::str::from_utf8(self.attributes).unwrap_or_default();
        std::iter::from_fn(move || {
            let (name, written) = rest.split_once('=')?;
            let (value, after) = match written.chars().next()? {
                quote @ ('"' | '\'') => written.part(1..).split_once(quote)?,
                _ if name.is_empty() => (written.trim_end(), ""),
                _ => written.split_once(' ').unwrap_or((written, "")),
            };
            rest = after;
            Some((name.trim(), value))
        })
    }

    /// The tool that a header of gpt-oss addresses.
    pub fn recipient(&self) -> Option<&str> {
        std::str::from_utf8(self.attributes).ok().filter(|_| self.name == harmony::NAME)
    }

    /// Whether it is in no row, but its name says that it belongs to a tool call.
    pub fn suggests_call(&self) -> bool {
        self.role.is_none() && table::suggests_call(&self.name)
    }

    /// Whether it is in no row, but plainly only ends a turn.
    pub fn suggests_end(&self) -> bool {
        let words =
            ["turn", "message", "msg", "text", "seq", "response", "reply", "assistant", "chat"];
        let is_about_turn = words.iter().any(|word| self.name.contains(word));
        is_about_turn && (self.side == Side::Closes || self.name.starts_with("end"))
            || self.name.starts_with("eo") && self.name.len() <= "eos_token".len()
            || is_among(self.name.as_bytes(), "stop done finish finished")
    }

    pub(super) fn padding(len: usize) -> Self {
        let (role, reach) = (Some(Role::Padding), Reach::Nothing);
        Self {
            len,
            name: String::new(),
            attributes: &[],
            side: Side::Alone,
            role,
            reach,
            is_token: true,
        }
    }

    fn named(written: &[u8], side: Side, len: usize, is_token: bool) -> Self {
        let respelt = |letter| match letter {
            '-' | '▁' | ' ' => '_',
            '|' => ':',
            _ => letter,
        };
        let mut name = String::with_capacity(written.len());
        name.extend(
            String::from_utf8_lossy(written).chars().flat_map(char::to_lowercase).map(respelt),
        );
        // Hunyuan gives its tags a suffix such as `:6124c78e`.
        let suffix = name.rfind(':').filter(|&at| {
            name.len() - at == 9 && name.part(at + 1..).bytes().all(|byte| byte.is_ascii_hexdigit())
        });
        name.truncate(suffix.unwrap_or(name.len()));
        let mut marker =
            Self { name, side, is_token, role: None, reach: Reach::Element, ..Self::padding(len) };
        let is_element = |reach| reach == Reach::Element;
        // `<|user|>` starts a turn, and `<user>` is an element.
        let row = table::find(&marker.name, |reach| is_element(reach) != (side == Side::Alone))
            .or_else(|| table::find(&marker.name, |reach| reach != Reach::Turn))
            .or_else(|| marker.without_affix());
        if let Some((role, reach)) = row {
            (marker.role, marker.reach) = (Some(role), reach);
        }
        // `</s>` and `<turn|>`
        if side == Side::Closes && (marker.reach == Reach::Header || marker.name == "s") {
            marker.reach = Reach::EndOfTurn;
        }
        marker.side = match marker.side {
            Side::Alone if marker.role.is_some() && marker.reach == Reach::Element => Side::Opens,
            _ if marker.reach != Reach::Element => Side::Alone,
            side => side,
        };
        marker
    }

    fn without_affix(&mut self) -> Option<(Role, Reach)> {
        let stripped = |affixes: &[&str]| {
            let strip = |affix: &&str| match affix.starts_with('_') {
                true => self.name.strip_suffix(affix),
                false => self.name.strip_prefix(affix),
            };
            affixes.iter().find_map(strip).map(str::to_owned)
        };
        let opens = stripped(&OPENING_AFFIXES).map(|name| (name, Side::Opens));
        if let Some(bare) = opens.or(stripped(&CLOSING_AFFIXES).map(|name| (name, Side::Closes)))
            && self.side != Side::Closes
            && (self.is_token
                || table::suggests_call(&bare.0)
                || table::role_by_stem(&bare.0).is_some())
        {
            (self.name, self.side, self.is_token) = (bare.0, bare.1, true);
        }
        let element = |name| table::find(name, |reach| reach == Reach::Element);
        // An unknown namespace may give a harmless name another meaning.
        let local = self.name.rsplit_once(':').and_then(|(_, local)| element(local));
        element(&self.name)
            .or(local.filter(|(role, _)| !matches!(role, Role::Answer | Role::Padding)))
            .or(table::role_by_stem(&self.name).map(|role| (role, Reach::Element)))
    }

    /// `<|im_start|>user`
    fn with_author(self, after: &[u8]) -> Self {
        let word = &after[..count(after, |byte| byte.is_ascii_lowercase() || byte == b'_')];
        if word.is_empty() {
            return Self { reach: Reach::Nothing, ..self };
        }
        let author = Self::named(word, Side::Alone, self.len + word.len(), true);
        match author.role {
            Some(Role::Reasoning) => Self { reach: Reach::Turn, ..author },
            _ if author.reach == Reach::Turn => author,
            _ => Self { role: None, side: Side::Alone, ..author },
        }
    }
}

fn strip_bar(text: &[u8]) -> Option<&[u8]> {
    BARS.iter().find_map(|bar| text.strip_prefix(bar.as_bytes()))
}

fn strip_bar_back(text: &[u8]) -> Option<&[u8]> {
    BARS.iter().find_map(|bar| text.strip_suffix(bar.as_bytes()))
}

fn strip_slash(text: &[u8]) -> (bool, &[u8]) {
    text.strip_prefix(b"/").map_or((false, text), |name| (true, name))
}

fn in_angles(rest: &[u8]) -> Option<Marker<'_>> {
    let len = count(rest.strip_prefix(b"<")?, |byte| !b"<>{\n".contains(&byte));
    let (inside, after) = (&rest[1..1 + len], rest[1 + len..].strip_prefix(b">")?);
    let (closes, inside) = strip_slash(inside);
    let side = if closes { Side::Closes } else { Side::Opens };
    let len = len + 2;
    let token = |name: &[u8], side| {
        let (has_slash, name) = strip_slash(name);
        let is_name =
            (1..=64).contains(&name.len()) && !name.contains(&b'"') && name.trim_ascii() == name;
        is_name.then(|| {
            Marker::named(name, if closes || has_slash { Side::Closes } else { side }, len, true)
        })
    };
    let marker = match (strip_bar(inside), strip_bar_back(inside)) {
        (Some(barred), Some(_)) => match strip_bar_back(barred)? {
            // Kimi K3 spells a tag as three tokens.
            name @ (b"open" | b"close") => {
                let tag = &after[..memchr::memmem::find(after, b"<|sep|>").unwrap_or(0)];
                let side = if name == b"open" { Side::Opens } else { Side::Closes };
                element(tag, side, len + tag.len() + "<|sep|>".len(), true)
                    .or(token(name, Side::Alone))?
            }
            name => token(name, Side::Alone)?,
        },
        (Some(barred), None) => match dsml_tag(barred) {
            Some(tag) => element(tag, side, len, true)?,
            None => token(barred, Side::Opens)?,
        },
        (None, Some(name)) => token(name, Side::Closes)?,
        (None, None) => element(inside, side, len, false)?,
    };
    Some(if marker.reach == Reach::Header { marker.with_author(after) } else { marker })
}

/// DeepSeek's `｜DSML｜invoke`, whose bars servers double or respell.
fn dsml_tag(barred: &[u8]) -> Option<&[u8]> {
    fn skip_bars(mut text: &[u8]) -> &[u8] {
        while let Some(rest) = strip_bar(skip(text, is_blank)) {
            text = rest;
        }
        skip(text, is_blank)
    }
    ["DSML", "GCML"]
        .iter()
        .find_map(|dialect| skip_bars(barred).strip_prefix(dialect.as_bytes()))
        .map(skip_bars)
}

fn element(inside: &[u8], side: Side, len: usize, is_token: bool) -> Option<Marker<'_>> {
    let in_name = |byte| is_word_byte(byte) || b":-.|".contains(&byte) || byte >= 0x80;
    let (name, attributes) = inside.split_at(count(inside, in_name));
    let is_name = name.len() <= 64 && first_char(name)?.is_alphabetic();
    let is_markup = matches!(attributes, [b' ' | b'=', ..]) && attributes.contains(&b'=')
        || matches!(skip(attributes, is_blank), [] | [b'/']);
    if !is_name || !is_markup {
        return None;
    }
    let is_numbered = ["ctrl", "unused"].iter().any(|stem| {
        name.strip_prefix(stem.as_bytes())
            .is_some_and(|number| number.first().is_some_and(u8::is_ascii_digit))
    });
    let marker = Marker {
        attributes,
        ..Marker::named(
            name,
            side,
            len,
            is_token || is_numbered || name.iter().any(|byte| b":|".contains(byte)),
        )
    };
    Some(
        match attributes.ends_with(b"/")
            && !matches!(marker.role, Some(Role::Call | Role::Argument))
            && !marker.is_token
        {
            true => Marker::padding(len),
            false => marker,
        },
    )
}

/// `[INST]`. Prose has such brackets too, so only a known name in capitals counts, or any closer.
fn in_square_brackets(rest: &[u8]) -> Option<Marker<'_>> {
    let (closes, inside) = strip_slash(&rest[1..]);
    let in_name =
        |byte: u8| byte.is_ascii_uppercase() || byte == b'_' || closes && byte.is_ascii_lowercase();
    let name = &inside[..count(inside, in_name)];
    if name.len() < 3 || inside.get(name.len()) != Some(&b']') {
        return None;
    }
    let len = name.len() + 2 + usize::from(closes);
    let marker = Marker::named(name, if closes { Side::Closes } else { Side::Alone }, len, true);
    (marker.role.is_some() || closes).then_some(marker)
}

fn in_odd_brackets(rest: &[u8]) -> Option<Marker<'_>> {
    let (opener, closer) =
        BRACKETS.iter().find(|(opener, _)| rest.starts_with(opener.as_bytes()))?;
    let inside = &rest[opener.len()..rest.len().min(64)];
    let inside = &inside[..memchr::memmem::find(first_line(inside), closer.as_bytes())?];
    let (closes, name) = strip_slash(inside);
    let len = opener.len() + inside.len() + closer.len();
    let marker = Marker::named(name, if closes { Side::Closes } else { Side::Alone }, len, true);
    let is_marker = *opener == BRACKETS[0].0 || marker.role == Some(Role::Reasoning);
    (is_marker && !name.is_empty() && !name.contains(&b' ')).then_some(marker)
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
