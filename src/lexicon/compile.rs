//! Turns the files in `languages` into tables. `languages/README.md` describes their format.

use std::ops::Range;

use super::fold::fold_phrase;
use super::tables::{
    BUCKETS, Lexicon, Part, Phrase, Section, WORD, Zones, bucket_of, head_of, key_len_of, width_of,
};
use crate::text::Slice;

const LANGUAGES: [&str; 9] = [
    include_str!("languages/en.txt"),
    include_str!("languages/zh.txt"),
    include_str!("languages/ja.txt"),
    include_str!("languages/ko.txt"),
    include_str!("languages/de.txt"),
    include_str!("languages/fr.txt"),
    include_str!("languages/es.txt"),
    include_str!("languages/pt.txt"),
    include_str!("languages/ru.txt"),
];

/// Each operator, with how far apart it lets two parts stand.
const GAPS: [(&str, u32); 3] = [(" + ", 0), (" ~ ", 5 * WORD), (" ~~ ", u32::MAX)];
/// In the order of their bits.
const ZONES: [&str; 9] =
    ["lead", "before", "next", "last", "after", "comment", "gap", "note", "elision"];

/// A process does this once, so the tables are never freed.
pub fn compile() -> Lexicon {
    let mut compiler = Compiler::default();
    for (language, file) in (0..).zip(LANGUAGES) {
        if let Err(line) = compiler.add_language(language, file) {
            panic!("the lists of doubt have a malformed line: {line}");
        }
    }
    compiler.finish()
}

#[derive(Default)]
struct Compiler {
    text: String,
    phrases: Vec<Filed>,
    choices: Vec<Choice>,
    parts: Vec<Part>,
    wordless: Vec<usize>,
    meanings: Vec<&'static str>,
}

/// A phrase whose choice may still be named by further patterns.
struct Filed {
    bucket: usize,
    text: Range<usize>,
    width: u32,
    choice: usize,
}

/// A set of phrases: a class, or those that one part spells out.
#[derive(Default)]
struct Choice {
    parts: Vec<u32>,
    zones: Zones,
    singles: u128,
}

/// A choice with a name, such as `@act`.
struct Class {
    name: &'static str,
    choice: usize,
}

impl Compiler {
    fn finish(mut self) -> Lexicon {
        let mut parts_of_phrases = Vec::new();
        let mut parts_of_choices = Vec::new();
        for choice in &self.choices {
            let start = parts_of_phrases.len() as u32;
            parts_of_phrases.extend(&choice.parts);
            parts_of_choices.push(start..parts_of_phrases.len() as u32);
        }
        self.phrases.sort_by_cached_key(|phrase| phrase.bucket);
        let start_of =
            |bucket| self.phrases.partition_point(|phrase| phrase.bucket < bucket) as u32;
        let phrase = |Filed { text, width, choice, .. }: &Filed| Phrase {
            head: head_of(&self.text.as_bytes()[text.clone()]),
            text: text.start as u32..text.end as u32,
            parts: parts_of_choices[*choice].clone(),
            zones: self.choices[*choice].zones,
            width: *width,
        };
        Lexicon {
            phrases: Vec::from_iter(self.phrases.iter().map(phrase)).leak(),
            bucket_starts: Vec::from_iter((0..=BUCKETS).map(start_of)).leak(),
            parts_of_phrases: parts_of_phrases.leak(),
            text: self.text.leak(),
            parts: self.parts.leak(),
            wordless: self.wordless.leak(),
            meanings: self.meanings.leak(),
        }
    }

    /// Fails with the first line that is not understood.
    fn add_language(&mut self, language: u8, file: &'static str) -> Result<(), &'static str> {
        let mut classes = Vec::new();
        let mut section = None;
        for line in file.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if let Some(heading) = line.strip_prefix('[') {
                section = Some(self.read_heading(language, heading).ok_or(line)?);
            } else if let Some((name, phrases)) = line.split_once(" = ") {
                self.add_to_class(name, phrases, &mut classes).ok_or(line)?;
            } else {
                self.add_pattern(line, section.ok_or(line)?, &classes).ok_or(line)?;
            }
        }
        Ok(())
    }

    /// A class may take several lines in a row.
    fn add_to_class(
        &mut self,
        name: &'static str,
        phrases: &str,
        classes: &mut Vec<Class>,
    ) -> Option<()> {
        if classes.last().is_none_or(|last| last.name != name) {
            classes.push(Class { name, choice: self.add_choice() });
        }
        let choice = classes.last()?.choice;
        for phrase in phrases.split('|') {
            self.add_phrase(phrase, choice)?;
        }
        Some(())
    }

    fn add_pattern(&mut self, line: &str, section: Section, classes: &[Class]) -> Option<()> {
        let section = Section { is_exception: line.starts_with("! "), ..section };
        // A section for `any` meaning holds only exceptions.
        if section.meaning.is_none() && !section.is_exception {
            return None;
        }
        let first = self.parts.len();
        let mut rest = line.trim_start_matches("! ");
        let mut gap = None;
        loop {
            let len = rest.find(['+', '~']).map_or(rest.len(), |at| at.saturating_sub(" ".len()));
            let (written, after) = rest.split_at_checked(len)?;
            let part = Part { gap, is_last: after.is_empty(), first, singles: 0, section };
            self.add_part(part, written, classes)?;
            if after.is_empty() {
                break;
            }
            let &(operator, width) =
                GAPS.iter().find(|(operator, _)| after.starts_with(operator))?;
            rest = after.part(operator.len()..);
            gap = Some(width);
        }
        if self.parts[first..].iter().all(|part| part.singles != 0) {
            self.wordless.push(first);
        }
        Some(())
    }

    /// `written` lists the part's phrases and classes: `cannot|won't|@refuse`.
    fn add_part(&mut self, mut part: Part, written: &str, classes: &[Class]) -> Option<()> {
        let index = self.parts.len() as u32;
        let own_choice = self.add_choice();
        for phrase in written.split('|') {
            let choice = if phrase.starts_with('@') {
                classes.iter().find(|class| class.name == phrase)?.choice
            } else {
                self.add_phrase(phrase, own_choice)?;
                own_choice
            };
            let choice = &mut self.choices[choice];
            part.singles |= choice.singles;
            if choice.parts.last() != Some(&index) {
                choice.parts.push(index);
                choice.zones = choice.zones.with(part.section.zones);
            }
        }
        self.parts.push(part);
        Some(())
    }

    fn add_choice(&mut self) -> usize {
        self.choices.push(Choice::default());
        self.choices.len() - 1
    }

    fn add_phrase(&mut self, phrase: &str, choice: usize) -> Option<()> {
        let stem = phrase.strip_suffix('*');
        let words = stem.unwrap_or(phrase);
        if words.contains(['*', '@']) {
            return None;
        }
        let start = self.text.len();
        fold_phrase(words, &mut self.text);
        let width = self.text.part(start..).split_terminator(' ').map(width_of).sum();
        // A stem matches without the space that ends its last unit.
        let end = self.text.len().checked_sub(usize::from(stem.is_some()))?;
        match self.text.as_bytes().get(start..end)? {
            &[single, b' '] => self.choices[choice].singles |= 1 << single,
            folded => {
                let bucket = bucket_of(head_of(folded), key_len_of(folded.len())?);
                self.phrases.push(Filed { bucket, text: start..end, width, choice });
            }
        }
        Some(())
    }

    /// `only-part: lead next]`
    fn read_heading(&mut self, language: u8, heading: &'static str) -> Option<Section> {
        let (name, zone_names) = heading.strip_suffix(']')?.split_once(": ")?;
        if name != "any" && !self.meanings.contains(&name) {
            self.meanings.push(name);
        }
        let meaning = self.meanings.iter().position(|&known| known == name).map(|at| at as u8);
        let mut zones = Zones::default();
        for zone in zone_names.split(' ') {
            let bit = ZONES.iter().position(|&known| known == zone)?;
            zones = zones.with(Zones(1 << bit));
        }
        Some(Section { language, meaning, zones, is_exception: false })
    }
}
