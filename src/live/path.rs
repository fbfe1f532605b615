//! The path of the value being told. A key can be long, so it is never copied for an event.

use super::event::{Event, Listener};

#[derive(Default)]
pub struct Path {
    pub text: String,
    /// This much has not changed since the last `set` or `append`.
    kept: usize,
}

impl Path {
    pub fn truncate(&mut self, len: usize) {
        self.text.truncate(len);
        self.kept = self.kept.min(len);
    }

    /// Notes that the listener has not followed this path, and so has kept none of it.
    pub fn forget(&mut self) {
        self.kept = 0;
    }

    pub fn set(&mut self, value: &str, listener: Listener) {
        let kept = std::mem::replace(&mut self.kept, self.text.len());
        listener(Event::Set { path: &self.text, value, kept });
    }

    pub fn append(&mut self, text: &str, listener: Listener) {
        let kept = std::mem::replace(&mut self.kept, self.text.len());
        listener(Event::Append { path: &self.text, text, kept });
    }
}
