//! Brings text to one spelling.

use unicode_normalization::UnicodeNormalization;

/// Lower case, compatibility forms, no accents, plain digits and dashes, and single spaces. Tag characters
/// become the ASCII that they hide, since a model can read them.
pub fn fold(text: &str) -> String {
    let mut folded = fold_but_case(text);
    folded.make_ascii_lowercase();
    folded
}

/// The same, but the capitals that are ASCII stay.
pub fn fold_but_case(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_ascii_graphic() {
            folded.push(character);
            continue;
        }
        // Its letters would come apart, and a syllable that starts another word would match.
        if matches!(character, '가'..='힣') {
            folded.push(character);
            continue;
        }
        // `10²` and `2½` must not run together.
        if "²³¹¼½¾".contains(character)
            || matches!(character, '\u{2070}'..='\u{209F}' | '\u{2150}'..='\u{215F}')
        {
            folded.push(' ');
        }
        for part in std::iter::once(character).nfkd().flat_map(lower_unless_ascii) {
            match part {
                '\u{300}'..='\u{36F}'
                | '\u{AD}'
                | '\u{200B}'..='\u{200F}'
                | '\u{61C}'
                | '\u{2060}'
                | '\u{FEFF}' => {}
                '\u{E0020}'..='\u{E007E}' => folded.extend(
                    char::from_u32(u32::from(part) - 0xE0000)
                        .map(|hidden| hidden.to_ascii_lowercase()),
                ),
                'ß' => folded.push_str("ss"),
                'ς' => folded.push('σ'),
                '\u{2010}'..='\u{2015}' | '−' => folded.push('-'),
                '’' | '٬' => folded.push('\''),
                '٫' => folded.push('.'),
                '٪' => folded.push('%'),
                '⁄' => folded.push('/'),
                _ if part.is_whitespace() && folded.ends_with(' ') => {}
                _ if part.is_whitespace() => folded.push(' '),
                _ => folded.push(plain_digit(part).unwrap_or(part)),
            }
        }
    }
    folded
}

/// Unicode gives each script's digits in order from its zero.
fn plain_digit(character: char) -> Option<char> {
    let code = Some(u32::from(character)).filter(|code| (0x660..0x1820).contains(code))?;
    let indic = (0x966..=0xDE6).step_by(0x80);
    let mut zeros = indic.chain([0x660, 0x6F0, 0xE50, 0xED0, 0xF20, 0x1040, 0x17E0, 0x1810]);
    zeros.find_map(|zero| char::from_digit(code.checked_sub(zero)?, 10))
}

fn lower_unless_ascii(character: char) -> impl Iterator<Item = char> {
    character.to_lowercase().map(move |lower| if character.is_ascii() { character } else { lower })
}
