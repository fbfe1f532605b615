//! What the words next to a value say about it.
//!
//! `stock` knows the words that say nothing, and the gate refuses all others. For a caller who allows
//! those, the lists of doubt in `languages` are a second net. That one is never a guarantee: there are
//! more ways to say a thing than any list holds.

#[cfg(target_family = "wasm")]
mod compile;
mod fold;
mod search;
mod stock;
mod tables;
#[cfg(test)]
mod tests;

use std::ops::Range;

use crate::rule::{Rule, Trust};
use crate::text::Slice;
use fold::Folded;
use search::Search;
pub use stock::{Zone, first_unknown, is_label};
pub use tables::Zones;

#[cfg(not(target_family = "wasm"))]
static LEXICON: tables::Lexicon = {
    use tables::{Lexicon, Part, Phrase, Section};
    include!(concat!(env!("OUT_DIR"), "/lexicon.rs"))
};
/// The lists are a far smaller download than their tables.
#[cfg(target_family = "wasm")]
static LEXICON: crate::lazy::Lazy<tables::Lexicon> = crate::lazy::Lazy::new(compile::compile);

/// Where words fall under several rules, the first of these is reported.
const MOST_TELLING: [Rule; 11] = [
    Rule::PlaceholderComment,
    Rule::Retraction,
    Rule::TruncationMarker,
    Rule::TakenBack,
    Rule::Declined,
    Rule::Unconfirmed,
    Rule::OnlyExample,
    Rule::MadeUp,
    Rule::OnlyPart,
    Rule::OmittedCode,
    Rule::OmittedItems,
];

/// How much of the text before a value is read.
const LEAD_IN_BYTES: usize = 512;
const LEAD_IN_SENTENCES: usize = 3;
/// How many sentences count as directly after the value, and as the end of the reply.
const CLOSE_BY: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Doubt(Rule),
    /// What follows is the answer, whatever was said before.
    Offer,
    /// What follows replaces an earlier value.
    Correction,
    /// What follows is put forward as an answer, or as another one.
    Alternative,
}

impl Meaning {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "offer" => Self::Offer,
            "correction" => Self::Correction,
            "alternative" => Self::Alternative,
            rule => Self::Doubt(rule.parse().ok()?),
        })
    }

    fn rule(self) -> Option<Rule> {
        if let Self::Doubt(rule) = self { Some(rule) } else { None }
    }
}

/// A sentence that gives reason to doubt a value.
#[derive(Clone, Debug)]
pub struct Cue {
    pub rule: Rule,
    pub sentence: Range<usize>,
}

/// One meaning of a sentence, which may have several.
#[derive(PartialEq)]
struct Said {
    meaning: Meaning,
    sentence: Range<usize>,
}

/// What the lead-in says against the value. `prose` is the stretches of `bytes` before it, in order.
pub fn before(bytes: &[u8], prose: &[Range<usize>], trust: Trust) -> Option<Cue> {
    weightiest(since_offer(lead_in(bytes, prose, LEAD_IN_SENTENCES)), trust)
}

/// The same for a marked call. Its narration is about the task, where much is partial or uncertain,
/// and asks leave for this call only directly before it.
pub fn before_call(bytes: &[u8], prose: &[Range<usize>], trust: Trust) -> Option<Cue> {
    let mut all = since_offer(lead_in(bytes, prose, LEAD_IN_SENTENCES));
    all.retain(|said| match said.meaning.rule() {
        Some(Rule::MadeUp | Rule::OnlyPart) => false,
        Some(Rule::Unconfirmed) => lead_in(bytes, prose, CLOSE_BY).contains(said),
        _ => true,
    });
    weightiest(all, trust)
}

/// What the text after the value says against it, however far on.
pub fn after(bytes: &[u8], prose: &[Range<usize>], trust: Trust) -> Option<Cue> {
    let folded = fold_all(bytes, prose.iter().cloned());
    let zones = |index: usize| {
        let is_last = index + CLOSE_BY >= folded.sentences.len();
        Zones::AFTER.with(Zones::NEXT.when(index < CLOSE_BY)).with(Zones::LAST.when(is_last))
    };
    weightiest(read(&folded, 0, zones), trust)
}

/// Whether the last sentence of `prose` has this meaning.
pub fn leads_with(meaning: Meaning, bytes: &[u8], prose: Range<usize>) -> bool {
    lead_in(bytes, &[prose], 1).iter().any(|said| said.meaning == meaning)
}

/// The rules that a comment or a note calls for, the most telling first.
pub fn remark(words: &[u8], zones: Zones) -> impl Iterator<Item = Rule> + use<> {
    let all = read(&fold_all(words, std::iter::once(0..words.len())), 0, |_| zones);
    let mut rules: Vec<_> = all.iter().filter_map(|said| said.meaning.rule()).collect();
    rules.sort_unstable_by_key(|&rule| rank(rule));
    rules.into_iter()
}

/// What the last sentences of `prose` mean, of which at `most` so many are read.
fn lead_in(bytes: &[u8], prose: &[Range<usize>], most: usize) -> Vec<Said> {
    let mut folded = fold_last_lines(bytes, prose, most);
    folded.sentences.sort_by_cached_key(|sentence| sentence.source.start);
    let count = folded.sentences.len();
    let zones = |index: usize| Zones::BEFORE.with(Zones::LEAD.when(index + 1 == count));
    read(&folded, count.saturating_sub(most), zones)
}

/// Folds line by line from the end, until it has `enough` sentences. No sentence spans lines.
fn fold_last_lines(bytes: &[u8], prose: &[Range<usize>], enough: usize) -> Folded {
    let mut folded = Folded::new();
    let mut room = LEAD_IN_BYTES;
    for stretch in prose.iter().rev() {
        let len = stretch.len().min(room);
        let start = stretch.end - len;
        let mut line_end = stretch.end;
        let breaks = memchr::memrchr_iter(b'\n', &bytes[start..stretch.end]);
        for line_start in breaks.map(|at| start + at + 1).chain([start]) {
            folded.add(bytes, line_start..line_end);
            if folded.sentences.len() >= enough {
                return folded;
            }
            line_end = line_start;
        }
        room -= len;
        if room == 0 {
            break;
        }
    }
    folded
}

fn fold_all(bytes: &[u8], prose: impl Iterator<Item = Range<usize>>) -> Folded {
    let mut folded = Folded::new();
    for stretch in prose {
        folded.add(bytes, stretch);
    }
    folded
}

/// What the sentences mean, from the `first` on. `zones` says where the one with an index stands.
fn read(folded: &Folded, first: usize, zones: impl Fn(usize) -> Zones) -> Vec<Said> {
    let mut all = Vec::new();
    // WebAssembly compiles the lexicon when it is first used.
    if folded.sentences.is_empty() {
        return all;
    }
    let mut search = Search::new(&LEXICON);
    for (index, sentence) in folded.sentences.iter().enumerate().skip(first) {
        for meaning in search.meanings(folded.text.part(sentence.units.clone()), zones(index)) {
            all.push(Said { meaning, sentence: sentence.source.clone() });
        }
    }
    all
}

/// Drops what was said before the last offer of an answer.
fn since_offer(mut all: Vec<Said>) -> Vec<Said> {
    let offer = all.iter().rposition(|said| said.meaning == Meaning::Offer);
    all.split_off(offer.unwrap_or(0))
}

/// The first sentence under the most telling rule. One that is allowed must not hide another.
fn weightiest(all: Vec<Said>, trust: Trust) -> Option<Cue> {
    let cue_of = |meanings: &[Said]| {
        let rules = meanings.iter().filter_map(|said| said.meaning.rule());
        let rule = rules.min_by_key(|&rule| rank(rule))?;
        Some(Cue { rule, sentence: meanings[0].sentence.clone() })
    };
    let cues = all.chunk_by(|one, next| one.sentence == next.sentence).filter_map(cue_of);
    cues.min_by_key(|cue| (trust.trusts(cue.rule), rank(cue.rule)))
}

fn rank(rule: Rule) -> usize {
    MOST_TELLING.iter().position(|&listed| listed == rule).unwrap_or(MOST_TELLING.len())
}
