//! Finds the patterns of the lexicon in one sentence after another.
//!
//! Hundreds of patterns have a part such as `^` or `,`, so only a longer phrase calls a pattern up.

use std::ops::Range;

use super::Meaning;
use super::tables::{Lexicon, Section, WORD, Zones, width_of};
use crate::text::Slice;

/// A part goes on from one of this many of the latest places where the part before it ended.
const LOOK_BACK: usize = 4;
/// Any further exceptions in one sentence void nothing.
const MOST_EXCEPTIONS: usize = 64;
/// Most sentences have no more hits and no more units of one byte than this.
const USUAL_HITS: usize = 32;
const USUAL_SINGLES: usize = 16;
/// The size of the filter over parts, in words of 64 bits.
const FILTER_WORDS: usize = 32;

/// Places in a sentence are counted in the widths of its units.
pub struct Search<'a> {
    lexicon: &'a Lexicon,
    /// Sorted by part, and so by pattern.
    hits: Vec<Hit>,
    singles: Vec<Single>,
    /// Where the latest two parts of the current pattern were reached.
    reached: [Vec<Reached>; 2],
    found: Vec<Found>,
}

/// A part that one of the sentence's phrases stands for.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Hit {
    part: usize,
    start: u32,
    end: u32,
}

/// A unit of one byte, such as `^` or `,`.
struct Single {
    byte: u8,
    place: u32,
}

/// A match of a pattern, up to one of its parts.
struct Reached {
    /// Where the part itself starts.
    at: u32,
    /// From the start of the pattern.
    span: Range<u32>,
}

/// A match of a whole pattern.
struct Found {
    section: Section,
    reached: Reached,
}

/// A filter over the parts that a sentence has shown.
#[derive(Default)]
struct Seen {
    parts: [u64; FILTER_WORDS],
    singles: u128,
}

impl<'a> Search<'a> {
    pub fn new(lexicon: &'a Lexicon) -> Self {
        Self {
            lexicon,
            hits: Vec::with_capacity(USUAL_HITS),
            singles: Vec::with_capacity(USUAL_SINGLES),
            reached: Default::default(),
            found: Vec::new(),
        }
    }

    /// What a folded sentence that stands in `zones` means, in the order of its words.
    pub fn meanings(&mut self, sentence: &str, zones: Zones) -> Vec<Meaning> {
        let lexicon = self.lexicon;
        let present = self.find_phrases(sentence, zones);
        self.found.clear();
        for &first in lexicon.wordless {
            self.follow(first, 0, present, zones);
        }
        let mut last_pattern = None;
        for hit in 0..self.hits.len() {
            let first = lexicon.parts[self.hits[hit].part].first;
            if last_pattern != Some(first) && !lexicon.wordless.contains(&first) {
                self.follow(first, hit, present, zones);
            }
            last_pattern = Some(first);
        }
        self.found.sort_by_cached_key(|found| found.reached.at);
        self.without_exceptions()
    }

    /// Lists the hits and the singles. Returns the latter again, as a bit for each byte.
    fn find_phrases(&mut self, sentence: &str, zones: Zones) -> u128 {
        let lexicon = self.lexicon;
        let bytes = sentence.as_bytes();
        let mut seen = Seen::default();
        let mut at = 0;
        let mut place = 0u32;
        self.hits.clear();
        self.singles.clear();
        while let Some(len) = bytes[at..].iter().position(|&byte| byte == b' ') {
            if len == 1 {
                self.singles.push(Single { byte: bytes[at], place });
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
                        self.hits.push(Hit { part: index, start: place, end });
                    }
                }
            });
            place = place.saturating_add(width_of(sentence.part(at..at + len)));
            at += len + 1;
        }
        // Nor is it of use without the one after it.
        self.hits
            .retain(|hit| lexicon.parts[hit.part].is_last || seen.may_have(lexicon, hit.part + 1));
        self.hits.sort_unstable();
        seen.singles
    }

    /// Looks for the pattern that starts with the part `first`. No hit before `next_hit` is in it.
    /// `present` has a bit for each of the sentence's singles.
    fn follow(&mut self, first: usize, mut next_hit: usize, present: u128, zones: Zones) {
        let [earlier, reached] = &mut self.reached;
        for (index, part) in self.lexicon.parts.iter().enumerate().skip(first) {
            if self.hits.get(next_hit).is_some_and(|hit| hit.part < index) {
                next_hit += self.hits[next_hit..].partition_point(|hit| hit.part < index);
            }
            std::mem::swap(earlier, reached);
            reached.clear();
            let mut reach = |at: u32, end: u32| {
                let start = match part.gap {
                    Some(gap) => start_within(earlier, at, gap),
                    None => Some(at),
                };
                if let Some(start) = start {
                    reached.push(Reached { at, span: start..end });
                }
            };
            for hit in self.hits[next_hit..].iter().take_while(|hit| hit.part == index) {
                reach(hit.start, hit.end);
            }
            if part.singles & present != 0 {
                let is_listed = |single: &&Single| (part.singles >> single.byte) & 1 == 1;
                for single in self.singles.iter().filter(is_listed) {
                    reach(single.place, single.place.saturating_add(WORD));
                }
            }
            if reached.is_empty() || !part.section.zones.meets(zones) {
                return;
            }
            if part.is_last {
                let section = part.section;
                self.found.extend(reached.drain(..).map(|reached| Found { section, reached }));
                return;
            }
            reached.sort_by_cached_key(|reached| reached.at);
        }
    }

    /// The meanings of the matches that no exception voids.
    fn without_exceptions(&self) -> Vec<Meaning> {
        let exceptions = self.found.iter().filter(|found| found.section.is_exception);
        let exceptions = Vec::from_iter(exceptions.take(MOST_EXCEPTIONS));
        let stands = |cue: &&Found| {
            !cue.section.is_exception && !exceptions.iter().any(|exception| exception.voids(cue))
        };
        let meanings = self.found.iter().filter(stands).filter_map(|cue| cue.section.meaning);
        meanings.filter_map(|at| Meaning::named(self.lexicon.meanings[usize::from(at)])).collect()
    }
}

impl Found {
    /// An exception voids what it overlaps, if that has its language and its meaning.
    fn voids(&self, cue: &Found) -> bool {
        let Section { language, meaning, .. } = self.section;
        let is_about_cue = language == cue.section.language
            && (meaning.is_none() || meaning == cue.section.meaning);
        let Range { start, end } = self.reached.span;
        is_about_cue && start < cue.reached.span.end && cue.reached.span.start < end
    }
}

impl Seen {
    fn add(&mut self, part: usize) {
        self.parts[part / 64 % FILTER_WORDS] |= 1 << (part % 64);
    }

    fn may_have(&self, lexicon: &Lexicon, part: usize) -> bool {
        let is_marked = (self.parts[part / 64 % FILTER_WORDS] >> (part % 64)) & 1 == 1;
        is_marked || lexicon.parts[part].singles & self.singles != 0
    }
}

/// Where the pattern starts, if its last part so far ends at most `gap` before `at`.
fn start_within(earlier: &[Reached], at: u32, gap: u32) -> Option<u32> {
    let before = &earlier[..earlier.partition_point(|reached| reached.at < at)];
    let is_close = |end: u32| at.checked_sub(end).is_some_and(|distance| distance <= gap);
    let close = before.iter().rev().take(LOOK_BACK).find(|reached| is_close(reached.span.end));
    close.map(|reached| reached.span.start)
}
