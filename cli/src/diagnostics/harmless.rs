//! Keeps text from the input from steering a terminal, or from hiding words in it.

use jmend::__private::Slice;

/// Unicode has a picture of each ASCII control character, in their order, from this one on.
const FIRST_CONTROL_PICTURE: char = '␀';

/// Shows harmful characters as visible stand-ins, and tag characters escaped.
pub fn harmless(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_tag(character) {
            shown.extend(character.escape_unicode());
        } else if is_harmful(character) {
            shown.push(stand_in(character));
        } else {
            shown.push(character);
        }
    }
    shown
}

/// The first `longest` characters of `text`, made harmless.
pub fn clip(text: &str, longest: usize) -> String {
    match text.char_indices().nth(longest) {
        Some((end, _)) => harmless(text.part(..end)) + "...",
        None => harmless(text),
    }
}

/// The same value as compact `json`, with harmful characters escaped.
pub fn json_for_terminal(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if is_harmful(character) || is_tag(character) {
            for unit in character.encode_utf16(&mut [0; 2]) {
                escaped += &format!("\\u{unit:04x}");
            }
        } else {
            escaped.push(character);
        }
    }
    escaped
}

fn is_harmful(character: char) -> bool {
    let breaks_or_reorders_text = matches!(
        character,
        '\u{61C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}'
    );
    character.is_control() || breaks_or_reorders_text
}

/// Tag characters are invisible, and can spell out a whole instruction.
fn is_tag(character: char) -> bool {
    matches!(character, '\u{E0000}'..='\u{E007F}')
}

fn stand_in(harmful: char) -> char {
    match harmful {
        '\t' => ' ',
        ..' ' => char::from_u32(u32::from(FIRST_CONTROL_PICTURE) + u32::from(harmful))
            .unwrap_or(char::REPLACEMENT_CHARACTER),
        _ => char::REPLACEMENT_CHARACTER,
    }
}
