//! Brings text to one spelling.

use unicode_normalization::UnicodeNormalization;

/// A tag character's code is this much above that of the ASCII character that it hides.
const TAG_OFFSET: u32 = 0xE0000;

/// Lower case, compatibility forms, no accents, plain digits and dashes, and single spaces. Tag characters
/// become the ASCII that they hide, since a model can read them.
pub fn fold(text: &str) -> String {
    let mut folded = fold_but_case(text);
    folded.make_ascii_lowercase();
    folded
}

/// Like [`fold`], but ASCII capitals stay.
pub fn fold_but_case(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for character in text.chars() {
        // A Hangul syllable stays whole. Taken apart, it would match the start of a longer one.
        if character.is_ascii_graphic() || matches!(character, '가'..='힣') {
            folded.push(character);
            continue;
        }
        // `10²` and `2½` must not become `102` and `21/2`.
        if is_script_or_fraction(character) {
            folded.push(' ');
        }
        for part in std::iter::once(character).nfkd().flat_map(lower_unless_ascii) {
            push_plain(&mut folded, part);
        }
    }
    folded
}

/// Whether it is a superscript, a subscript or a fraction.
fn is_script_or_fraction(character: char) -> bool {
    "²³¹¼½¾".contains(character) || matches!(character, '⁰'..='\u{209F}' | '⅐'..='⅟')
}

/// Adds the plain spelling of a character that has been decomposed.
fn push_plain(folded: &mut String, character: char) {
    match character {
        // Accents.
        '\u{300}'..='\u{36F}' => {}
        // The soft hyphen, characters of no width, and marks of direction.
        '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{61C}' | '\u{2060}' | '\u{FEFF}' => {}
        '\u{E0020}'..='\u{E007E}' => {
            if let Some(hidden) = char::from_u32(u32::from(character) - TAG_OFFSET) {
                folded.push(hidden.to_ascii_lowercase());
            }
        }
        'ß' => folded.push_str("ss"),
        'ς' => folded.push('σ'),
        '\u{2010}'..='\u{2015}' | '−' => folded.push('-'),
        '’' | '٬' => folded.push('\''),
        '٫' => folded.push('.'),
        '٪' => folded.push('%'),
        '⁄' => folded.push('/'),
        other => {
            if !other.is_whitespace() {
                folded.push(plain_digit(other).unwrap_or(other));
            } else if !folded.ends_with(' ') {
                folded.push(' ');
            }
        }
    }
}

/// The ASCII digit for one of another script. Unicode gives each script's digits in order from its zero.
fn plain_digit(character: char) -> Option<char> {
    const SCRIPTS_WITH_DIGITS: std::ops::Range<u32> = 0x660..0x1820;
    /// Arabic, Persian, Thai, Lao, Tibetan, Burmese, Khmer and Mongolian.
    const OTHER_ZEROS: [u32; 8] = [0x660, 0x6F0, 0xE50, 0xED0, 0xF20, 0x1040, 0x17E0, 0x1810];
    let code = u32::from(character);
    if !SCRIPTS_WITH_DIGITS.contains(&code) {
        return None;
    }
    // From Devanagari to Sinhala, each block has its zero at the same place.
    let indic_zeros = (0x966..=0xDE6).step_by(0x80);
    let mut zeros = indic_zeros.chain(OTHER_ZEROS);
    zeros.find_map(|zero| char::from_digit(code.checked_sub(zero)?, 10))
}

fn lower_unless_ascii(character: char) -> impl Iterator<Item = char> {
    character.to_lowercase().map(move |lower| if character.is_ascii() { character } else { lower })
}
