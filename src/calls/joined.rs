//! Text that arrives as JSON strings, which may split a surrogate pair between them.

use super::field::Field;

const HALF_PAIR_LEN: usize = r"\ud800".len();

#[derive(Default)]
pub struct Joined {
    text: String,
    /// An escape that waits for the second half of its pair.
    half: String,
    is_damaged: bool,
}

impl Joined {
    /// Anything but a string adds nothing.
    pub fn push(&mut self, fragment: Field) {
        let Some(body) = fragment.raw().strip_prefix('"').and_then(|raw| raw.strip_suffix('"'))
        else {
            return;
        };
        if self.half.is_empty() && !body.contains('\\') {
            return self.text.push_str(body);
        }
        let body = std::mem::take(&mut self.half) + body;
        if let Some(text) = decode(&body) {
            self.text += &text;
        } else if let Some(half_start) = body.len().checked_sub(HALF_PAIR_LEN)
            && let Some((head, half)) = body.split_at_checked(half_start)
            && let Some(text) = decode(head)
        {
            self.text += &text;
            self.half += half;
        } else {
            self.is_damaged = true;
            let mended = crate::engine::syntax::repair(fragment.raw().as_bytes())
                .and_then(|mended| mended.deserialize());
            self.text += &mended.unwrap_or(body);
        }
    }

    pub fn push_str(&mut self, text: &str) {
        self.text += text;
    }

    pub fn push_bytes(&mut self, bytes: &[u8]) {
        self.is_damaged |= std::str::from_utf8(bytes).is_err();
        self.text += &String::from_utf8_lossy(bytes);
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether half a character was lost.
    pub fn is_damaged(&self) -> bool {
        self.is_damaged || !self.half.is_empty()
    }
}

/// The text of a JSON string, from what stands between its quotes.
fn decode(body: &str) -> Option<String> {
    serde_json::from_str(&format!("\"{body}\"")).ok()
}
