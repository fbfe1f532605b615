//! Finds the end of a JSON object that arrives in chunks.

#[derive(Default)]
pub struct ValueEnd {
    depth: usize,
    in_string: bool,
    escaped: bool,
}

impl ValueEnd {
    /// The length of the part of `chunk` that completes the object. It is then ready for another.
    pub fn find(&mut self, chunk: &[u8]) -> Option<usize> {
        let last = chunk.iter().position(|&byte| self.ends_with(byte))?;
        *self = Self::default();
        Some(last + 1)
    }

    /// Takes the next byte, and returns whether it is the last.
    #[inline]
    fn ends_with(&mut self, byte: u8) -> bool {
        // No string holds a line break, so the event is damaged; the next may not be.
        if self.in_string && byte == b'\n' {
            return true;
        }
        if self.escaped {
            self.escaped = false;
        } else {
            match byte {
                b'\\' => self.escaped = self.in_string,
                b'"' => self.in_string = !self.in_string,
                b'{' if !self.in_string => self.depth += 1,
                b'}' if !self.in_string => self.depth -= 1,
                _ => {}
            }
        }
        self.depth == 0
    }
}
