//! `Thought:`, `User:` and the like: words that say whose text follows.

use super::table::{self, Role};
use crate::text::utf8::FULL_WIDTH_START;
use crate::text::{count_back, is_space, skip, skip_back};

/// A label's colon stands within so many bytes of the start of its line.
const LONGEST: usize = 40;

/// The label that starts `line`, and its length.
pub fn starting(line: &[u8]) -> Option<(Role, usize)> {
    let near = &line[..line.len().min(LONGEST)];
    let end = memchr::memchr3(b':', FULL_WIDTH_START, b'\n', near)?;
    let colon = [":", "："].into_iter().find(|colon| line[end..].starts_with(colon.as_bytes()))?;
    Some((role_of(&near[..end])?, end + colon.len()))
}

/// The label that ends `before`, in the middle of a line.
pub fn ending(before: &[u8]) -> Option<Role> {
    let words = skip_back(before, |byte| is_space(byte) || byte == b'*').strip_suffix(b":")?;
    let len = count_back(words, |byte| byte.is_ascii_alphabetic() || byte == b' ');
    role_of(&words[words.len() - len..])
}

/// Markdown and a step's number do not count, as in `**Thought 2`.
fn role_of(written: &[u8]) -> Option<Role> {
    let words = skip(written, is_decoration);
    let words = skip_back(words, |byte| is_decoration(byte) || byte.is_ascii_digit());
    table::label_role(&std::str::from_utf8(words).ok()?.to_lowercase())
}

fn is_decoration(byte: u8) -> bool {
    b"*#_ \t".contains(&byte)
}
