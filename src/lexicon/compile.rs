//! Turns the files in `languages` into tables. `languages/README.md` describes their format.

use std::ops::Range;

use super::fold::{fold_phrase, stands_alone};
use super::{Meaning, Zones};

/// A word is this far, and a character that stands alone is half of it.
pub const WORD: u32 = 2;
const GAPS: [(&str, u32); 3] = [(" + ", 0), (" ~ ", 5 * WORD), (" ~~ ", u32::MAX)];
const BUCKETS: usize = 1 << 13;
/// A phrase is filed under the longest of these starts that it has, or common ones would crowd.
const KEY_LENS: [usize; 3] = [8, 5, 3];

#[derive(Default)]
pub struct Lexicon {
    /// Every phrase, folded.
    text: String,
    /// Sorted by bucket.
    phrases: Vec<Phrase>,
    bucket_starts: Vec<u32>,
    /// A choice is a set of phrases: a class, or those that one part spells out.
    pub choices: Vec<Choice>,
    /// The parts of all patterns, each after the one that must come before it.
    pub parts: Vec<Part>,
    /// The first parts of the patterns that units of one byte could make up alone.
    pub wordless: Vec<usize>,
}

pub struct Phrase {
    text: Range<usize>,
    /// Its first eight bytes, and which of them it has, to turn most texts away at once.
    head: (u64, u64),
    bucket: usize,
    zones: Zones,
    pub width: u32,
    pub choice: usize,
}

#[derive(Default)]
pub struct Choice {
    pub parts: Vec<usize>,
    zones: Zones,
    /// Its phrases of one byte, a bit for each. They are in no bucket.
    singles: u128,
}

#[derive(Clone, Copy)]
pub struct Part {
    /// How far it may stand from the part before it. The first part has none.
    pub gap: Option<u32>,
    pub is_last: bool,
    /// The first part of its pattern.
    pub first: usize,
    pub singles: u128,
    pub section: Section,
}

#[derive(Clone, Copy)]
pub struct Section {
    pub language: usize,
    /// `None` for exceptions to every section of the language.
    pub meaning: Option<Meaning>,
    pub zones: Zones,
    pub is_exception: bool,
}

impl Lexicon {
    /// Fails with the first line that is not understood.
    pub fn compile<'a>(languages: &[&'a str]) -> Result<Self, &'a str> {
        let mut lexicon = Self::default();
        for (language, file) in languages.iter().enumerate() {
            lexicon.add_language(language, file)?;
        }
        lexicon.phrases.sort_by_cached_key(|phrase| phrase.bucket);
        lexicon.bucket_starts = vec![0; BUCKETS + 1];
        for phrase in &mut lexicon.phrases {
            phrase.zones = lexicon.choices[phrase.choice].zones;
            lexicon.bucket_starts[phrase.bucket + 1] += 1;
        }
        for bucket in 0..BUCKETS {
            lexicon.bucket_starts[bucket + 1] += lexicon.bucket_starts[bucket];
        }
        Ok(lexicon)
    }

    /// Shows `visit` the phrases for `zones` that the folded text `rest` starts with.
    #[inline]
    pub fn starting(&self, rest: &[u8], zones: Zones, mut visit: impl FnMut(&Phrase)) {
        let (head, _) = head_of(rest);
        for key_len in KEY_LENS {
            let bucket = bucket_of(head, key_len);
            let (first, end) = (self.bucket_starts[bucket], self.bucket_starts[bucket + 1]);
            for phrase in &self.phrases[first as usize..end as usize] {
                if head & phrase.head.1 == phrase.head.0
                    && phrase.zones.meets(zones)
                    && key_len_of(phrase.text.len()) == Some(key_len)
                    && (key_len < 8 || rest.starts_with(&self.text.as_bytes()[phrase.text.clone()]))
                {
                    visit(phrase);
                }
            }
        }
    }

    fn add_language<'a>(&mut self, language: usize, file: &'a str) -> Result<(), &'a str> {
        let (mut classes, mut section) = (Vec::new(), None);
        for line in file.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let added = if let Some(heading) = line.strip_prefix('[') {
                section = read_heading(language, heading);
                section.map(drop)
            } else if let Some((name, phrases)) = line.split_once(" = ") {
                // A class may take several lines.
                if classes.last().is_none_or(|&(last, _)| last != name) {
                    classes.push((name, self.add_choice()));
                }
                let choice = classes[classes.len() - 1].1;
                phrases.split('|').try_for_each(|phrase| self.add_phrase(phrase, choice))
            } else {
                section.and_then(|section| self.add_pattern(line, section, &classes))
            };
            added.ok_or(line)?;
        }
        Ok(())
    }

    fn add_pattern(
        &mut self,
        line: &str,
        section: Section,
        classes: &[(&str, usize)],
    ) -> Option<()> {
        let section = Section { is_exception: line.starts_with("! "), ..section };
        let (mut rest, mut gap, first) = (line.trim_start_matches("! "), None, self.parts.len());
        loop {
            let operator = rest.find(['+', '~']).map(|at| at.saturating_sub(1));
            let (written, after) = rest.split_at_checked(operator.unwrap_or(rest.len()))?;
            let (part, own) = (self.parts.len(), self.add_choice());
            self.parts.push(Part { gap, is_last: after.is_empty(), first, singles: 0, section });
            for phrase in written.split('|') {
                let choice = match phrase.starts_with('@') {
                    true => classes.iter().find(|(name, _)| *name == phrase)?.1,
                    false => self.add_phrase(phrase, own).map(|()| own)?,
                };
                let choice = &mut self.choices[choice];
                self.parts[part].singles |= choice.singles;
                if choice.parts.last() != Some(&part) {
                    choice.parts.push(part);
                    choice.zones = choice.zones.with(section.zones);
                }
            }
            if after.is_empty() {
                let is_wordless = self.parts[first..].iter().all(|part| part.singles != 0);
                self.wordless.extend(is_wordless.then_some(first));
                return (section.is_exception || section.meaning.is_some()).then_some(());
            }
            let (operator, width) =
                GAPS.iter().find(|(operator, _)| after.starts_with(operator))?;
            (rest, gap) = (&after[operator.len()..], Some(*width));
        }
    }

    fn add_choice(&mut self) -> usize {
        self.choices.push(Choice::default());
        self.choices.len() - 1
    }

    fn add_phrase(&mut self, phrase: &str, choice: usize) -> Option<()> {
        let (start, stem) = (self.text.len(), phrase.strip_suffix('*'));
        let words = stem.unwrap_or(phrase);
        fold_phrase(words, &mut self.text);
        let width = self.text[start..].split_terminator(' ').map(width_of).sum();
        let text = start..self.text.len().checked_sub(stem.is_some().into())?;
        let folded = self.text.as_bytes().get(text.clone())?;
        let (head, zones) = (head_of(folded), Zones::default());
        match folded {
            _ if words.contains(['*', '@']) => return None,
            &[single, b' '] => self.choices[choice].singles |= 1 << single,
            _ => {
                let bucket = bucket_of(head.0, key_len_of(folded.len())?);
                self.phrases.push(Phrase { text, head, bucket, zones, width, choice });
            }
        }
        Some(())
    }
}

/// `only-part: lead next]`
fn read_heading(language: usize, heading: &str) -> Option<Section> {
    let (meaning, zones) = heading.strip_suffix(']')?.split_once(": ")?;
    let meaning = if meaning == "any" { None } else { Some(Meaning::named(meaning)?) };
    let zones = zones
        .split(' ')
        .try_fold(Zones::default(), |all, name| Some(all.with(Zones::named(name)?)));
    Some(Section { language, meaning, zones: zones?, is_exception: false })
}

#[inline]
pub fn width_of(unit: &str) -> u32 {
    if unit.len() == 3 && unit.starts_with(stands_alone) { WORD / 2 } else { WORD }
}

#[inline]
fn head_of(text: &[u8]) -> (u64, u64) {
    if let Some(&head) = text.first_chunk() {
        return (u64::from_le_bytes(head), u64::MAX);
    }
    (
        text.iter().rev().fold(0, |head, &byte| head << 8 | u64::from(byte)),
        (1 << (8 * text.len())) - 1,
    )
}

#[inline]
fn key_len_of(len: usize) -> Option<usize> {
    KEY_LENS.into_iter().find(|&key_len| key_len <= len)
}

#[inline]
fn bucket_of(head: u64, key_len: usize) -> usize {
    let key = head & u64::MAX >> (64 - 8 * key_len);
    (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - BUCKETS.ilog2())) as usize
}
