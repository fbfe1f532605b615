//! Finds the patterns of the lexicon in one sentence after another.
//!
//! Hundreds of patterns have a part such as `^` or `,`, so only a longer phrase calls a pattern up.

use std::ops::Range;

use super::Meaning;
use super::tables::{Lexicon, Section, WORD, Zones, width_of};
use crate::text::Slice;

/// A part goes on from one of this many of the latest places where the part before it ended.
const LOOK_BACK: usize = 4;

pub struct Search<'a> {
    lexicon: &'a Lexicon,
    /// The parts that the sentence's phrases stand for, each with its start and end.
    hits: Vec<(usize, u32, u32)>,
    /// Its units of one byte, each with its place.
    singles: Vec<(u8, u32)>,
    /// Where the latest two parts of the current pattern were reached.
    reached: [Vec<Reached>; 2],
    found: Vec<(Section, Reached)>,
}

#[derive(Clone)]
struct Reached {
    /// Where the part itself starts.
    at: u32,
    /// From the start of the pattern.
    span: Range<u32>,
}

/// A filter over the parts that a sentence has shown.
#[derive(Default)]
struct Seen {
    parts: [u64; 32],
    singles: u128,
}

impl Seen {
    fn add(&mut self, part: usize) {
        self.parts[part / 64 % 32] |= 1 << (part % 64);
    }

    fn may_have(&self, lexicon: &Lexicon, part: usize) -> bool {
        self.parts[part / 64 % 32] >> (part % 64) & 1 == 1
            || lexicon.parts[part].singles & self.singles != 0
    }
}

impl<'a> Search<'a> {
    pub fn new(lexicon: &'a Lexicon) -> Self {
        let (hits, singles) = (Vec::with_capacity(32), Vec::with_capacity(16));
        Self { lexicon, hits, singles, reached: Default::default(), found: Vec::new() }
    }

    /// What a folded sentence that stands in `zones` means, in the order of its words.
    pub fn meanings(&mut self, sentence: &str, zones: Zones) -> Vec<Meaning> {
        let lexicon = self.lexicon;
        let present = self.find_phrases(sentence, zones);
        self.found.clear();
        for &first in lexicon.wordless {
            self.follow(first, 0, present, zones);
        }
        let mut last_followed = None;
        for hit in 0..self.hits.len() {
            let first = lexicon.parts[self.hits[hit].0].first;
            if last_followed.replace(first) != Some(first) && !lexicon.wordless.contains(&first) {
                self.follow(first, hit, present, zones);
            }
        }
        self.found.sort_by_cached_key(|(_, reached)| reached.at);
        self.without_exceptions()
    }

    /// Returns the units of one byte that the sentence has, a bit for each.
    fn find_phrases(&mut self, sentence: &str, zones: Zones) -> u128 {
        let (lexicon, bytes) = (self.lexicon, sentence.as_bytes());
        let (mut at, mut place, mut seen) = (0, 0u32, Seen::default());
        self.hits.clear();
        self.singles.clear();
        while let Some(len) = bytes[at..].iter().position(|&byte| byte == b' ') {
            if len == 1 {
                self.singles.push((bytes[at], place));
                seen.singles |= 1 << bytes[at];
            }
            lexicon.starting(&bytes[at..], zones, |phrase| {
                let end = place.saturating_add(phrase.width);
                for index in lexicon.parts_of(phrase) {
                    // A part is of no use unless the one before it has been seen.
                    let part = &lexicon.parts[index];

                    if part.section.zones.meets(zones)
                        && (part.first == index || seen.may_have(lexicon, index - 1))
                    {
                        seen.add(index);
                        self.hits.push((index, place, end));
                    }
                }
            });
            (at, place) =
                (at + len + 1, place.saturating_add(width_of(sentence.part(at..at + len))));
        }

        self.hits
            .retain(|&(part, ..)| lexicon.parts[part].is_last || seen.may_have(lexicon, part + 1));
        self.hits.sort_unstable();
        seen.singles
    }

    /// Looks for the pattern that starts with the part `first`. No hit before `hit` is in it.
    fn follow(&mut self, first: usize, mut hit: usize, present: u128, zones: Zones) {
        let [earlier, reached] = &mut self.reached;
        for (index, part) in self.lexicon.parts.iter().enumerate().skip(first) {
            if self.hits.get(hit).is_some_and(|hit| hit.0 < index) {
                hit += self.hits[hit..].partition_point(|hit| hit.0 < index);
            }
            let words = self.hits[hit..].iter().take_while(|hit| hit.0 == index);
            let singles = if part.singles & present == 0 { &[][..] } else { &self.singles };
            let singles = singles.iter().filter(|(byte, _)| part.singles >> byte & 1 == 1);
            let places = words.map(|&(_, at, end)| (at, end));
            std::mem::swap(earlier, reached);
            reached.clear();
            for (at, end) in places.chain(singles.map(|&(_, at)| (at, at.saturating_add(WORD)))) {
                let start = part.gap.map_or(Some(at), |gap| start_within(earlier, at, gap));
                reached.extend(start.map(|start| Reached { at, span: start..end }));
            }
            if reached.is_empty() || !part.section.zones.meets(zones) {
                return;
            }
            if part.is_last {
                return self.found.extend(reached.drain(..).map(|end| (part.section, end)));
            }
            reached.sort_by_cached_key(|reached| reached.at);
        }
    }

    /// An exception voids what it overlaps. Past the first few, a sentence has no more of them.
    fn without_exceptions(&self) -> Vec<Meaning> {
        let exceptions: Vec<_> =
            self.found.iter().filter(|(section, _)| section.is_exception).take(64).collect();
        let stands = |(cue, Reached { span, .. }): &&(Section, Reached)| {
            let voids = |(exception, covered): &&(Section, Reached)| {
                exception.language == cue.language
                    && exception.meaning.is_none_or(|meaning| Some(meaning) == cue.meaning)
                    && covered.span.start < span.end
                    && span.start < covered.span.end
            };
            !cue.is_exception && !exceptions.iter().any(voids)
        };
        let meanings = self.found.iter().filter(stands).filter_map(|(cue, _)| cue.meaning);
        meanings.filter_map(|at| Meaning::named(self.lexicon.meanings[usize::from(at)])).collect()
    }
}

/// Where the pattern starts, if its last part so far ends at most `gap` before `at`.
fn start_within(earlier: &[Reached], at: u32, gap: u32) -> Option<u32> {
    let before = &earlier[..earlier.partition_point(|reached| reached.at < at)];
    let is_close = |end: u32| at.checked_sub(end).is_some_and(|distance| distance <= gap);
    let close = before.iter().rev().take(LOOK_BACK).find(|reached| is_close(reached.span.end));
    close.map(|reached| reached.span.start)
}
