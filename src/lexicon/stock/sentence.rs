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
        let (mut at, mut is_in_word) = (0, false);
        while at < text.len() {
            let mark = first_char(&text[at..])?;
            let is_doubled = text[at + 1..].first() == Some(&text[at]);
            at += mark.len_utf8();
            let goes_on = std::mem::replace(&mut is_in_word, is_letter(mark));
            match mark {
                _ if is_in_word => self.push(mark, goes_on)?,
                '.' if is_doubled => self.push('…', false)?,
                // A rule under a heading.
                '=' if is_doubled || text[..at].ends_with(b"==") => {}
                _ if ENDS.contains(mark) => break,
                _ if mark.is_whitespace() || SILENT.contains(mark) => {}
                _ if BREAKS.contains(mark) => self.breaks |= 1 << self.len(),
                _ if QUESTION_MARKS.contains(mark) => {
                    self.push('?', false)?;
                    break;
                }
                _ => self.push(mark, false)?,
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
        let start = place.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.text.part(start..self.ends[place])
    }

    pub fn units(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|place| self.unit(place))
    }

    fn push(&mut self, mark: char, goes_on: bool) -> Option<()> {
        if goes_on {
            self.ends.pop();
        }
        self.text.extend(mark.to_lowercase());
        self.ends.push(self.text.len());
        (self.len() <= MOST_UNITS).then_some(())
    }
}

/// Whether it is part of a word in a script that has spaces.
fn is_letter(mark: char) -> bool {
    let is_thai = ('\u{E00}'..='\u{E7F}').contains(&mark);
    mark.is_ascii_alphanumeric()
        || !mark.is_ascii()
            && unicode_ident::is_xid_continue(mark)
            && !(stands_alone(mark) || is_thai || SILENT.contains(mark))
}
