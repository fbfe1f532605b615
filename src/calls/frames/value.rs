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
        let last = chunk.iter().position(|&byte| {
            match byte {
                // No string holds a line break, so the event is damaged; the next may not be.
                b'\n' if self.in_string => return true,
                _ if self.escaped => self.escaped = false,
                b'\\' => self.escaped = self.in_string,
                b'"' => self.in_string = !self.in_string,
                b'{' if !self.in_string => self.depth += 1,
                b'}' if !self.in_string => self.depth -= 1,
                _ => {}
            }
            self.depth == 0
        })?;
        *self = Self::default();
        Some(last + 1)
    }
}
