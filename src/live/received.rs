//! The input so far, checked as UTF-8 one chunk at a time.

use crate::outcome::Error;
use crate::text::{Invalid, Text};

#[derive(Default)]
pub struct Received {
    bytes: Vec<u8>,
    invalid: Invalid,
    /// After here there is at most half a character.
    checked: usize,
    /// How many bytes were pushed, with those that were refused.
    offered: u64,
}

impl Received {
    #[inline]
    pub fn push(&mut self, chunk: &[u8], limit: u64) -> Result<(), Error> {
        self.offered = self.offered.saturating_add(chunk.len() as u64);
        if self.offered > limit {
            return Err(Error::too_large(limit));
        }
        self.bytes.extend_from_slice(chunk);
        while let Err(error) = std::str::from_utf8(&self.bytes[self.checked..]) {
            self.checked += error.valid_up_to();
            let Some(len) = error.error_len() else { return Ok(()) };
            self.invalid.mark(self.checked..self.checked + len);
            self.checked += len;
        }
        self.checked = self.bytes.len();
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    #[inline]
    pub fn text(&self) -> Text<'_> {
        Text::new(&self.bytes[..self.checked], &self.invalid)
    }

    /// Fails if more than `limit` bytes were offered.
    pub fn into_bytes(mut self, limit: u64) -> Result<Vec<u8>, Error> {
        self.push(&[], limit)?;
        Ok(self.bytes)
    }
}
