//! Finds marks outside ASCII without decoding the text. A first byte turns most text away.

/// The first byte of curly quotes, dashes, `…`, and all else from U+2000 to U+2FFF.
pub const PUNCTUATION_LEAD: u8 = "“".as_bytes()[0];
/// The first byte of corner brackets, `、`, and all else from U+3000 to U+3FFF.
pub const CJK_LEAD: u8 = "「".as_bytes()[0];
/// The first byte of the full-width forms, and all else from U+F000 to U+FFFF.
pub const FULL_WIDTH_LEAD: u8 = "，".as_bytes()[0];

/// Whether `byte` stands inside a character of UTF-8, after its first byte.
#[inline(always)]
pub const fn is_continuation(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}

#[inline(always)]
pub fn starts_with_any<const N: usize>(bytes: &[u8], marks: [&str; N]) -> bool {
    marks.iter().any(|mark| bytes.starts_with(mark.as_bytes()))
}
