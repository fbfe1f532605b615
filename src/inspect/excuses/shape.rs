//! The excuses that the value gives by itself: what a string is for, and how it is laid out.

use super::layout::is_prose;
use super::studied::Studied;
use crate::inspect::purpose::Purpose;
use crate::inspect::stand_ins::omitted_code::says_code_is_omitted;
use crate::rule::Rule;
use crate::text::{count, first_line, last_bytes, last_line};

/// How many bytes before a tab are read for the start of its line.
const LINE_REACH: usize = 256;

impl Studied<'_> {
    /// `at` is where in the text the finding starts.
    pub fn shape_excuses(&self, rule: Rule, at: usize) -> bool {
        match rule {
            Rule::OmittedCode => {
                self.is_sought_or_pattern()
                    || self.only_trails_off(at)
                    || self.ends_sentence_of_comment(at)
                    || self.layout().takes_out(at)
                    || self.only_shows_code(at)
            }
            Rule::TruncationMarker => self.is_sought_or_pattern() || self.takes_out_last_line(),
            // A string that goes on with the next argument has swallowed it. So an edit must still
            // have its replacement, and a patch only the one tag.
            Rule::LeakedMarkup => {
                self.is_sought() && self.has_replacement()
                    || self.takes_out_last_line() && self.markers(rule, at).len() == 1
            }
            Rule::Placeholder | Rule::OnlyPlaceholders => self.is_sought() && !self.names_key(),
            Rule::ControlInWord => self.is_sought() || self.purpose == Some(Purpose::Keystrokes),
            // `"args": ["test", "..."]`
            Rule::OmittedItems => self.purpose == Some(Purpose::Command) && self.text == "...",
            Rule::LinkedName => !matches!(self.purpose, Some(Purpose::Path | Purpose::Command)),
            Rule::PathEscape => self.is_layout(at),
            _ => false,
        }
    }

    fn is_sought_or_pattern(&self) -> bool {
        self.is_sought() || self.purpose == Some(Purpose::Pattern)
    }

    /// Whether the line at `at` is part of a longer remark, and only its dots suggest an omission.
    fn only_trails_off(&self, at: usize) -> bool {
        self.layout().is_remark(at)
            && !says_code_is_omitted(first_line(&self.text.as_bytes()[at..]))
    }

    /// Whether the line at `at` ends a sentence that the comment above it began: `// Only the header
    /// moves, and the` and then `// rest of the file is unchanged.`
    fn ends_sentence_of_comment(&self, at: usize) -> bool {
        let (before, onward) = self.text.as_bytes().split_at(at);
        let Some(before) = before.strip_suffix(b"\n") else { return false };
        let above = last_line(before);
        let line = first_line(onward).trim_ascii_end();
        let (frame, words) = line.split_at(count(line, |byte| !byte.is_ascii_alphabetic()));
        let has_dots = frame.contains(&b'.') || !frame.is_ascii() || words.ends_with(b"...");
        let goes_on = words.first().is_some_and(u8::is_ascii_lowercase) && words.ends_with(b".");
        // `340 lines omitted.` is a tool's note, whatever stands above it.
        let has_count = words.iter().any(u8::is_ascii_digit);
        let is_mid_sentence = matches!(above.trim_ascii_end().last(), Some(b'a'..=b'z' | b','));
        goes_on && !has_dots && !has_count && above.starts_with(frame) && is_mid_sentence
    }

    /// Whether `at` is in a fence that prose shows, and that goes into no source file.
    fn only_shows_code(&self, at: usize) -> bool {
        self.layout().sketches(at) && self.target().is_none_or(|target| is_prose(&target))
    }

    fn takes_out_last_line(&self) -> bool {
        self.layout().takes_out(self.text.trim_end().len().saturating_sub(1))
    }

    /// Whether the control character at `at` parts the lines or the cells of a file, or is typed.
    fn is_layout(&self, at: usize) -> bool {
        let is_table =
            || self.target().is_some_and(|path| path.ends_with(".tsv") || path.ends_with(".csv"));
        match self.text.as_bytes().get(at) {
            Some(b'\n' | b'\t') if self.purpose == Some(Purpose::Keystrokes) => true,
            Some(b'\n') => self.is_text_of_file(),
            Some(b'\t') => self.is_text_of_file() && (self.is_in_bare_line(at) || is_table()),
            _ => false,
        }
    }

    /// Whether no space or backslash comes before `at` in its line. A path in a sentence or a command
    /// has one.
    fn is_in_bare_line(&self, at: usize) -> bool {
        let mut before = last_bytes(&self.text.as_bytes()[..at], LINE_REACH).iter().rev();
        before.find(|byte| b" \n\\".contains(byte)).is_none_or(|&byte| byte == b'\n')
    }
}
