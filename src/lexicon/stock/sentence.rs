//! Cuts text into sentences, and those into the units that stock words are matched by.

use crate::lexicon::fold::stands_alone;
use crate::text::{Slice, first_char};

/// No stock sentence has more units, and so a set of places in one fits a word.
const MOST_UNITS: usize = 63;
const ENDS: &str = "\n.!。！।";
const QUESTION_MARKS: &str = "?？؟";
const BREAKS: &str = ",:;，：；、،؛—–";
/// These only part words or decorate them. Any other mark is a unit, which must be listed.
const SILENT: &str = "'’‘\"“”„«»「」『』()（）【】-_*#/`¿¡・\u{200C}\u{FE0F}\u{FEFF}";

#[derive(Default)]
pub struct Sentence {
    /// The units in lower case, back to back.
    text: String,
    /// Where each unit ends in `text`.
    ends: Vec<usize>,
    /// A bit for each place between units where a clause may end.
    pub breaks: u64,
}

impl Sentence {
    /// Takes the sentence that starts `text`, and gives its length in bytes. `None` if it is too
    /// long to be stock, or is not UTF-8.
    pub fn read(&mut self, text: &[u8]) -> Option<usize> {
        self.text.clear();
        self.ends.clear();
        self.breaks = 0;
        let mut at = 0;
        let mut is_in_word = false;
        while at < text.len() {
            let mark = first_char(&text[at..])?;
            let is_doubled = text[at + 1..].first() == Some(&text[at]);
            at += mark.len_utf8();
            let was_in_word = is_in_word;
            is_in_word = is_letter(mark);
            let underlines_heading = mark == '=' && (is_doubled || text[..at].ends_with(b"=="));
            if is_in_word && was_in_word {
                self.add_to_last_unit(mark);
            } else if is_in_word {
                self.add_unit(mark)?;
            } else if mark == '.' && is_doubled {
                self.add_unit('…')?;
            } else if ENDS.contains(mark) {
                break;
            } else if underlines_heading || mark.is_whitespace() || SILENT.contains(mark) {
                continue;
            } else if BREAKS.contains(mark) {
                self.breaks |= 1 << self.len();
            } else if QUESTION_MARKS.contains(mark) {
                self.add_unit('?')?;
                break;
            } else {
                self.add_unit(mark)?;
            }
        }
        self.breaks |= 1 << self.len();
        Some(at)
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn unit(&self, place: usize) -> &str {
        let start = if place == 0 { 0 } else { self.ends[place - 1] };
        self.text.part(start..self.ends[place])
    }

    pub fn units(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|place| self.unit(place))
    }

    /// Fails if that is one unit too many.
    fn add_unit(&mut self, mark: char) -> Option<()> {
        self.text.extend(mark.to_lowercase());
        self.ends.push(self.text.len());
        (self.len() <= MOST_UNITS).then_some(())
    }

    fn add_to_last_unit(&mut self, letter: char) {
        self.text.extend(letter.to_lowercase());
        if let Some(end) = self.ends.last_mut() {
            *end = self.text.len();
        }
    }
}

/// Whether `mark` is part of a word in a script that has spaces.
fn is_letter(mark: char) -> bool {
    if mark.is_ascii() {
        return mark.is_ascii_alphanumeric();
    }
    let is_thai = ('\u{E00}'..='\u{E7F}').contains(&mark);
    unicode_ident::is_xid_continue(mark)
        && !(stands_alone(mark) || is_thai || SILENT.contains(mark))
}
