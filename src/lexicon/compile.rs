//! Turns the files in `languages` into tables. `languages/README.md` describes their format.

use std::ops::Range;

use super::fold::fold_phrase;
use super::tables::*;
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

impl Compiler {
    fn finish(mut self) -> Lexicon {
        let (mut parts_of_phrases, mut parts_of_choices) = (Vec::new(), Vec::new());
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
        let (mut classes, mut section) = (Vec::new(), None);
        for line in file.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let added = if let Some(heading) = line.strip_prefix('[') {
                section = self.read_heading(language, heading);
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
                if choice.parts.last() != Some(&(part as u32)) {
                    choice.parts.push(part as u32);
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
            (rest, gap) = (after.part(operator.len()..), Some(*width));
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
        let width = self.text.part(start..).split_terminator(' ').map(width_of).sum();
        let text = start..self.text.len().checked_sub(stem.is_some().into())?;
        let folded = self.text.as_bytes().get(text.clone())?;
        match folded {
            _ if words.contains(['*', '@']) => return None,
            &[single, b' '] => self.choices[choice].singles |= 1 << single,
            _ => {
                let bucket = bucket_of(head_of(folded), key_len_of(folded.len())?);
                self.phrases.push(Filed { bucket, text, width, choice });
            }
        }
        Some(())
    }

    /// `only-part: lead next]`
    fn read_heading(&mut self, language: u8, heading: &'static str) -> Option<Section> {
        let (name, zones) = heading.strip_suffix(']')?.split_once(": ")?;
        if name != "any" && !self.meanings.contains(&name) {
            self.meanings.push(name);
        }
        let meaning =
            (0..).zip(&self.meanings).find(|(_, known)| **known == name).map(|(at, _)| at);
        let zone = |name| ZONES.iter().position(|&known| known == name).map(|bit| Zones(1 << bit));
        let zones =
            zones.split(' ').try_fold(Zones::default(), |all, name| Some(all.with(zone(name)?)))?;
        Some(Section { language, meaning, zones, is_exception: false })
    }
}
