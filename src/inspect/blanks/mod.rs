//! Finds blanks that were left to be filled in. A blank names its key, or says what to fill in.

mod wording;

use super::purpose::Purpose;
use super::stand_ins::is_ellipsis;
use super::written::body_of;
use crate::json::{Kind, Token, Tokens, decode};
use crate::text::Slice;
use crate::text::utf8::{
    CJK_START, CYRILLIC_START, FULL_WIDTH_PAREN_END, FULL_WIDTH_START, LENTICULAR_END,
    PUNCTUATION_START,
};

/// How many bytes a blank may have as it is written, where a letter may take six.
const LONGEST: usize = 240;
/// A value that holds only blanks is refused if their [`Blankness`] adds up to this.
const FEWEST_POINTS: u8 = Blankness::Shaped as u8;

/// How surely a string is a blank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Blankness {
    None = 0,
    /// `[Name]` or `XXX-XX`, which can be data too.
    Slight = 1,
    /// `{{topic}}` or `...`
    Shaped = 2,
    /// `<city>` or `[Your name]`
    SaysWhat = 3,
    /// `"city": "{{city}}"`
    NamesKey = 4,
}

/// Turns most strings away by their ends. The sieve flags at least these.
#[inline(always)]
pub fn may_be_blank(body: &[u8]) -> bool {
    let has_shape = match body {
        [b'y' | b'Y', b'o', b'u', b'r', b'_' | b'-' | b' ', ..] => true,
        // A frame, or an ellipsis in any spelling.
        [b'<' | b'[' | b'{' | b'$' | b'(' | b'_' | b'.' | PUNCTUATION_START | b'\\', ..] => true,
        [CJK_START, .., LENTICULAR_END] => body.starts_with("【".as_bytes()),
        [FULL_WIDTH_START, .., FULL_WIDTH_PAREN_END] => body.starts_with("（".as_bytes()),
        [b'A'..=b'Z' | CYRILLIC_START, .., last] => {
            (is_capital_or_foreign(*last) || last.is_ascii_digit()) && is_shouted(body)
        }
        _ => false,
    };
    has_shape && body.len() <= LONGEST && !body.contains(&b'"')
}

/// `YOUR_KEY`, `XXX-XX` or `YYYY-MM-DD`
fn is_shouted(body: &[u8]) -> bool {
    let joins_words = |three: &[u8]| {
        three[1] == b'_' && (is_capital_or_foreign(three[0]) || three[2].is_ascii_uppercase())
    };
    !body.iter().any(u8::is_ascii_lowercase)
        && (body.starts_with(b"XXX") || body == b"YYYY-MM-DD" || body.windows(3).any(joins_words))
}

#[inline(always)]
fn is_capital_or_foreign(byte: u8) -> bool {
    byte.is_ascii_uppercase() || !byte.is_ascii()
}

/// `key` and `text` are decoded.
pub fn blankness(key: &str, text: &str) -> Blankness {
    let is_all = |marks: &str| text.chars().all(|mark| marks.contains(mark));
    let own = if text.starts_with("___") && is_all("_") || is_ellipsis(text.as_bytes()) {
        Blankness::Shaped
    } else if text.starts_with("XXX") && is_all("X.-/ ") || text == "YYYY-MM-DD" {
        Blankness::Slight
    } else {
        wording::blankness(key, text)
    };
    if matches!(own, Blankness::None | Blankness::NamesKey) {
        return own;
    }
    // `"template": "{{name}}"`
    let is_at_home = matches!(Purpose::of(key), Some(Purpose::Template | Purpose::Pattern));
    if is_at_home { Blankness::None } else { own }
}

/// Each string or other scalar in a container, with its blankness under its key.
pub fn leaves(json: &str) -> impl Iterator<Item = (Token, Blankness)> {
    // For each open container, the key that its items stand under. An array keeps the one it has.
    let mut keys = Vec::new();
    Tokens::new(json).filter_map(move |token| {
        let written = json.part(token.span.clone());
        match token.kind {
            Kind::Object | Kind::Array => keys.push(keys.last().copied().unwrap_or_default()),
            Kind::Close => drop(keys.pop()),
            Kind::Key => *keys.last_mut()? = written,
            Kind::String if may_be_blank(body_of(written.as_bytes())) => {
                return Some((token, blankness(&decode(keys.last()?), &decode(written))));
            }
            Kind::String | Kind::Scalar => return Some((token, Blankness::None)),
        }
        None
    })
}

/// Whether a container holds blanks, and no other data than a blank form has.
#[cold]
pub fn has_only_blanks(json: &str) -> bool {
    let mut points = 0u8;
    for (token, own) in leaves(json) {
        let is_empty = matches!(json.part(token.span), "0" | "0.0" | "null" | "\"\"");
        if own == Blankness::None && !is_empty {
            return false;
        }
        points = points.saturating_add(own as u8);
    }
    points >= FEWEST_POINTS
}

#[cfg(test)]
mod tests {
    use super::Blankness::*;
    use super::*;

    #[test]
    fn a_blank_names_its_key_or_says_what_to_fill_in() {
        for (key, text, expected) in [
            ("city", "<city>", NamesKey),
            ("stadt", "{{Stadt}}", NamesKey),
            ("emailAddress", "[EMAIL_ADDRESS]", NamesKey),
            ("api_key", "your-api-key-here", NamesKey),
            ("to", "<EMAIL>", SaysWhat),
            ("to", "[Naam invullen]", SaysWhat),
            ("to", "<vastaanottajan nimi>", SaysWhat),
            ("to", "【请填写收件人】", SaysWhat),
            ("auth", "YOUR_TOKEN", SaysWhat),
            ("about", "<topic>", Shaped),
            ("API_KEY", "${API_KEY}", Shaped),
            ("state", "YOUR_TURN", Shaped),
            ("column", "[Order Date]", Slight),
            ("use", "<Card>", Slight),
            ("press", "<Shift+Enter>", None),
            ("subject", "<no subject>", None),
            ("label", "[Click here]", None),
            ("from", "<ann@example.org>", None),
            ("template", "{{name}}", None),
            ("email", "{{ user.email }}", None),
            ("op", "INSERT_TEXT", None),
            ("reply", "your name is on the list", None),
        ] {
            assert!(may_be_blank(text.as_bytes()), "{text}");
            assert_eq!(blankness(key, text), expected, "{text}");
        }
    }
}
