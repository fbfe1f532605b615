//! Reduces a marker's name to the table's spelling, and looks up its role.

use super::{Marker, Side};
use crate::markup::table::{self, Reach, Role};
use crate::text::{Slice, count};

/// One that starts with `_` is a suffix, and the others are prefixes.
const OPENING_AFFIXES: [&str; 7] =
    ["begin_of_", "start_of_", "begin_", "start_", "_begin", "_start", "_prefix"];
const CLOSING_AFFIXES: [&str; 5] = ["end_of_", "end_", "_end", "_stop", "_suffix"];
/// Hunyuan gives its tags a suffix such as `:6124c78e`.
const HASH_DIGITS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// `<answer>`
    Tag,
    /// `<|answer|>`, `[ANSWER]`
    Token,
}

impl Marker<'_> {
    /// `side` is what the brackets say. The name may overrule that, as in `<|end_of_thought|>`.
    pub(super) fn named(written: &[u8], side: Side, len: usize, form: Form) -> Self {
        let mut marker = Self {
            len,
            name: respelt(written),
            attributes: &[],
            side,
            role: None,
            reach: Reach::Element,
            is_token: form == Form::Token,
        };
        let mut row = row_by_name(&marker.name, side);
        if row.is_none() {
            marker.drop_affix();
            row = row_by_parts(&marker.name);
        }
        if let Some((role, reach)) = row {
            marker.role = Some(role);
            marker.reach = reach;
        }
        // `</s>` and `<turn|>`
        if side == Side::Closes && (marker.reach == Reach::Header || marker.name == "s") {
            marker.reach = Reach::EndOfTurn;
        }
        // Only an element has two sides, and one that stands alone, as `[THINK]` does, opens.
        if marker.reach != Reach::Element {
            marker.side = Side::Alone;
        } else if marker.side == Side::Alone && marker.role.is_some() {
            marker.side = Side::Opens;
        }
        marker
    }

    /// Turns `<|begin_of_thought|>` into an opener named `thought`.
    fn drop_affix(&mut self) {
        let Some((bare, side)) = without_affix(&self.name) else { return };
        // In a plain tag such as `<start_date>`, the affix is a part of the name.
        let is_affix =
            || self.is_token || table::suggests_call(bare) || table::role_by_stem(bare).is_some();
        if self.side != Side::Closes && is_affix() {
            self.name = bare.to_owned();
            self.side = side;
            self.is_token = true;
        }
    }

    /// Takes in the word after a header, as in `<|im_start|>user`.
    pub(super) fn with_author(self, after: &[u8]) -> Self {
        let word = &after[..count(after, |byte| byte.is_ascii_lowercase() || byte == b'_')];
        if word.is_empty() {
            return Self { reach: Reach::Nothing, ..self };
        }
        let author = Self::named(word, Side::Alone, self.len + word.len(), Form::Token);
        if author.role == Some(Role::Reasoning) || author.reach == Reach::Turn {
            Self { reach: Reach::Turn, ..author }
        } else {
            Self { role: None, side: Side::Alone, ..author }
        }
    }
}

fn respelt(written: &[u8]) -> String {
    let respell = |letter| match letter {
        '-' | '▁' | ' ' => '_',
        '|' => ':',
        _ => letter,
    };
    let mut name = String::with_capacity(written.len());
    name.extend(String::from_utf8_lossy(written).chars().flat_map(char::to_lowercase).map(respell));
    if let Some(colon) = name.rfind(':')
        && is_hash(name.part(colon + 1..))
    {
        name.truncate(colon);
    }
    name
}

fn is_hash(suffix: &str) -> bool {
    suffix.len() == HASH_DIGITS && suffix.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The rest of the name, and the side that its affix stands for.
fn without_affix(name: &str) -> Option<(&str, Side)> {
    let strip = |affix: &&str| {
        if affix.starts_with('_') { name.strip_suffix(affix) } else { name.strip_prefix(affix) }
    };
    if let Some(bare) = OPENING_AFFIXES.iter().find_map(strip) {
        return Some((bare, Side::Opens));
    }
    Some((CLOSING_AFFIXES.iter().find_map(strip)?, Side::Closes))
}

/// A name may be in two rows: `<|user|>` starts a turn, and `<user>` is an element.
fn row_by_name(name: &str, side: Side) -> Option<(Role, Reach)> {
    let has_two_sides = side != Side::Alone;
    table::find(name, |reach| (reach == Reach::Element) == has_two_sides)
        .or_else(|| table::find(name, |reach| reach != Reach::Turn))
}

/// The last tries: the name as an element's, then without its namespace, then by its stems.
fn row_by_parts(name: &str) -> Option<(Role, Reach)> {
    let element = |name| table::find(name, |reach| reach == Reach::Element);
    if let Some(row) = element(name) {
        return Some(row);
    }
    // An unknown namespace may give a harmless name another meaning.
    if let Some((_, local)) = name.rsplit_once(':')
        && let Some((role, reach)) = element(local)
        && !matches!(role, Role::Answer | Role::Padding)
    {
        return Some((role, reach));
    }
    Some((table::role_by_stem(name)?, Reach::Element))
}
