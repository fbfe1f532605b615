//! Brings text to one spelling.

use unicode_normalization::UnicodeNormalization;

/// Lower case, compatibility forms, no accents, plain dashes and single spaces. Tag characters
/// become the ASCII that they hide, since a model can read them.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_ascii_graphic() {
            folded.push(character.to_ascii_lowercase());
            continue;
        }
        // `10²` and `2½` must not run together.
        if "²³¹¼½¾".contains(character)
            || matches!(character, '\u{2070}'..='\u{209F}' | '\u{2150}'..='\u{215F}')
        {
            folded.push(' ');
        }
        for part in std::iter::once(character).nfkd().flat_map(char::to_lowercase) {
            match part {
                '\u{300}'..='\u{36F}'
                | '\u{AD}'
                | '\u{200B}'..='\u{200F}'
                | '\u{2060}'
                | '\u{FEFF}' => {}
                '\u{E0020}'..='\u{E007E}' => folded.extend(
                    char::from_u32(u32::from(part) - 0xE0000)
                        .map(|hidden| hidden.to_ascii_lowercase()),
                ),
                'ß' => folded.push_str("ss"),
                'ς' => folded.push('σ'),
                '\u{2010}'..='\u{2015}' | '−' => folded.push('-'),
                '’' => folded.push('\''),
                '⁄' => folded.push('/'),
                _ if part.is_whitespace() && folded.ends_with(' ') => {}
                _ if part.is_whitespace() => folded.push(' '),
                _ => folded.push(part),
            }
        }
    }
    folded
}
