//! Lays strict JSON out again, touching nothing but the white space between tokens.

use crate::text::{Slice, is_space};

/// Reformats repaired JSON, which may arrive in pieces. Key order, digits and escapes stay.
///
/// ```
/// assert_eq!(jmend::__private::Formatter::compact().format("{ \"n\": 1.50 }"), r#"{"n":1.50}"#);
/// ```
#[derive(Clone, Debug)]
pub struct Formatter {
    indent: Option<usize>,
    depth: usize,
    in_string: bool,
    escaped: bool,
    /// An opener was the last token; a line break follows unless the container is empty.
    just_opened: bool,
}

impl Formatter {
    /// No white space between tokens.
    pub fn compact() -> Self {
        Self { indent: None, depth: 0, in_string: false, escaped: false, just_opened: false }
    }

    /// One item a line, indented by `spaces` for each level.
    pub fn indented(spaces: usize) -> Self {
        Self { indent: Some(spaces), ..Self::compact() }
    }

    /// Formats the next piece of the document.
    pub fn format(&mut self, piece: &str) -> String {
        let mut output = String::with_capacity(piece.len());
        let mut copied = 0;
        for (at, byte) in piece.bytes().enumerate() {
            if self.in_string {
                self.in_string = self.escaped || byte != b'"';
                self.escaped = !self.escaped && byte == b'\\';
                continue;
            }
            if is_space(byte) {
                output.push_str(piece.part(copied..at));
                copied = at + 1;
                continue;
            }
            self.in_string = byte == b'"';
            let Some(indent) = self.indent else { continue };
            let closes = matches!(byte, b'}' | b']');
            self.depth = self.depth.saturating_sub(closes.into());
            // A line ends after an opener or before a closer, but not between the two of `[]`.
            if std::mem::take(&mut self.just_opened) != closes {
                output.push_str(piece.part(copied..at));
                copied = at;
                self.break_line(indent, &mut output);
            }
            match byte {
                b'{' | b'[' => {
                    self.depth += 1;
                    self.just_opened = true;
                }
                b',' | b':' => {
                    output.push_str(piece.part(copied..=at));
                    copied = at + 1;
                    if byte == b',' {
                        self.break_line(indent, &mut output);
                    } else {
                        output.push(' ');
                    }
                }
                _ => {}
            }
        }
        output + piece.part(copied..)
    }

    fn break_line(&self, indent: usize, output: &mut String) {
        output.push('\n');
        output.extend(std::iter::repeat_n(' ', indent * self.depth));
    }
}
