//! The bytes that unusual marks start with, for looks that go byte by byte.

/// Curly quotes, the ellipsis and brackets such as `◁` and `⟨` share it.
pub const STARTS_TYPOGRAPHIC_MARK: u8 = "“".as_bytes()[0];
/// `｛`, `［`, `：` and `｜` share it with the byte-order mark.
pub const STARTS_FULL_WIDTH_MARK: u8 = "｛".as_bytes()[0];
/// The escape character, as before a colour.
pub const STARTS_TERMINAL_CODE: u8 = b'\x1B';
