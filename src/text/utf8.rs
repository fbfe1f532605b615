//! The bytes by which characters beyond ASCII are told. A mask or a pattern compares one byte at a
//! time, and a first byte turns most text away, so the readers look for these before whole characters.

/// Starts all of U+2000 to U+2FFF: the ellipsis, curly quotes and the bidirectional overrides.
pub const PUNCTUATION_START: u8 = first_byte("…");
/// Starts the tag characters, which are invisible.
pub const TAG_CHARACTER_START: u8 = first_byte("\u{E0001}");
/// Starts corner brackets, `、`, `【`, and all else from U+3000 to U+3FFF.
pub const CJK_START: u8 = first_byte("「");
/// Starts the full-width forms such as `（`, the `｜` of DeepSeek's tokens, and the byte-order mark.
pub const FULL_WIDTH_START: u8 = first_byte("（");
/// Starts every Russian capital.
pub const CYRILLIC_START: u8 = first_byte("Я");
/// The escape character, as before a colour.
pub const TERMINAL_CODE_START: u8 = b'\x1B';

pub const LENTICULAR_END: u8 = last_byte("】");
pub const FULL_WIDTH_PAREN_END: u8 = last_byte("）");
pub const FULL_WIDTH_COMMA_END: u8 = last_byte("，");
pub const ELLIPSIS_END: u8 = last_byte("…");
pub const REPLACEMENT_END: u8 = last_byte("\u{FFFD}");

pub const ELLIPSIS: &[u8] = "…".as_bytes();
pub const REPLACEMENT: &[u8] = "\u{FFFD}".as_bytes();
/// The two overrides differ only in their last byte.
pub const LEFT_TO_RIGHT_OVERRIDE: &[u8] = "\u{202D}".as_bytes();
pub const RIGHT_TO_LEFT_OVERRIDE: &[u8] = "\u{202E}".as_bytes();

/// Whether `byte` stands inside a character, after its first byte.
#[inline(always)]
pub const fn is_continuation(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}

const fn first_byte(character: &str) -> u8 {
    character.as_bytes()[0]
}

const fn last_byte(character: &str) -> u8 {
    character.as_bytes()[character.len() - 1]
}
