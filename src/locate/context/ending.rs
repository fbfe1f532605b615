//! Whether the prose that ends a reply looks cut off.

use super::REACH;
use crate::markup;
use crate::text::utf8::TERMINAL_CODE_START;
use crate::text::{count, is_blank, is_space, last_line, skip, skip_back};

const MOST_DIGITS_IN_LIST: usize = 3;

/// Whether a reply that ends with `prose` stops in the middle of something.
pub fn ends_open(prose: &[u8]) -> bool {
    let solid = solid_end(prose);
    let line = last_line(solid);
    // `**Next steps:**`
    let words = skip_back(solid, |byte| b"*_".contains(&byte));
    let announces_more = words.ends_with(b":") || words.ends_with("：".as_bytes());
    let is_half_fence = line.len() < solid.len() && matches!(skip(line, is_blank), b"`" | b"``");
    announces_more || is_half_fence || markup::ends_in_half_tag(solid) || ends_in_brackets(line)
}

/// Whether the last line of `prose` is only a list's number or dash, or a heading.
pub fn ends_in_opening_line(prose: &[u8]) -> bool {
    let solid = solid_end(prose);
    let line = skip(last_line(solid), is_blank);
    let bare = skip_back(skip(line, |byte| b"*(".contains(&byte)), |byte| byte == b'*');
    // `2.` or `(2)`
    let (digits, mark) = bare.split_at(count(bare, |byte| byte.is_ascii_digit()));
    let is_number = (1..=MOST_DIGITS_IN_LIST).contains(&digits.len())
        && [".", ")", "、", "）"].iter().any(|known| mark == known.as_bytes());
    // `## Notes`
    let is_heading = line.starts_with(b"#") && skip(line, |byte| byte == b'#').starts_with(b" ");
    // `**Option 2**`
    let is_numbered_title =
        matches!(line, [b'*', b'*', .., b'0'..=b'9', b'*', b'*']) && !bare.contains(&b':');
    solid.contains(&b'\n') && (is_number || is_heading || is_numbered_title || line == b"-")
}

/// The end of `prose`, without the white space after it.
fn solid_end(prose: &[u8]) -> &[u8] {
    skip_back(&prose[prose.len().saturating_sub(REACH)..], is_space)
}

/// `Note (see the`. A terminal's colour, a sad face or a full stop excuses the open bracket.
fn ends_in_brackets(line: &[u8]) -> bool {
    let mut depth = 0usize;
    for byte in line {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    let is_excused =
        || line.contains(&TERMINAL_CODE_START) || line.ends_with(b":(") || line.ends_with(b".");
    depth > 0 && !is_excused()
}
