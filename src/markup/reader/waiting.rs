//! In a text that is still growing, tells where the reader must wait for more.

use super::Reader;
use super::prose::LONGEST_CODE_SPAN;
use crate::markup::marker::{LONGEST, marker};
use crate::text::{Text, first_line, is_space, skip};

/// How much of a text that starts with `"""` shows whether that is a delimiter before a value.
const DELIMITER_IN_SIGHT: usize = 8;

impl Reader {
    /// Whether text that is still to come could change what the markup at `at` is.
    pub(super) fn must_wait(&self, text: Text, at: usize) -> bool {
        if !self.is_growing {
            return false;
        }
        let longest = if text.get(at) == Some(b'`') { LONGEST_CODE_SPAN } else { LONGEST };
        let rest = text.ahead(at, longest);
        let reaches_end = at + rest.len() >= text.len();
        reaches_end && !is_settled(rest)
    }
}

/// Whether `rest`, which is all the text so far, already shows what it starts with.
fn is_settled(rest: &[u8]) -> bool {
    let in_name = |byte: &u8| byte.is_ascii_alphabetic() || b"/_".contains(byte);
    match rest {
        [b'{' | b'}' | b'\n', ..] => true,
        // `[1` is no marker, and `[TOOL_CALLS]f{` is a whole one.
        [b'[', name @ ..] if !name.iter().all(in_name) => {
            marker(rest).is_none() || rest.contains(&b'\n') || rest.contains(&b'{')
        }
        // `"a` is no delimiter.
        [mark @ (b'"' | b'\''), ..] if rest.iter().any(|byte| byte != mark) => {
            !rest.starts_with(&[*mark; 3]) || rest.len() > DELIMITER_IN_SIGHT
        }
        // A code span starts with a value, or shows where it ends.
        [b'`', after @ ..] if !after.starts_with(b"``") => {
            let has_end = || after.len() > 1 && after.iter().any(|byte| b"`\n".contains(byte));
            matches!(after, [b'{' | b'[', ..]) || has_end()
        }
        _ => shows_next_line(rest) || shows_value(rest),
    }
}

/// "```⏎js" does not yet, since it may become "```⏎json", with the language on its own line.
fn shows_next_line(rest: &[u8]) -> bool {
    let next_line = skip(&rest[first_line(rest).len()..], is_space);
    !b"json".starts_with(next_line)
}

fn shows_value(rest: &[u8]) -> bool {
    // `<answer>[1`, where `]<]minimax[>[` is still the start of a marker.
    let has_list = rest[1..].contains(&b'[') && !rest.starts_with(b"]<");
    // `<answer>{` and `<answer>"Once`
    let has_object = rest.contains(&b'{');
    let has_string = rest.windows(2).any(|pair| pair == b">\"");
    has_list || has_object || has_string
}
