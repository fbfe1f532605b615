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

use std::ops::Range;

use crate::rule::{Rule, Trust};
use crate::text::Slice;
use fold::Folded;
use search::Search;
pub use stock::{Zone, first_unknown, is_label};
pub use tables::Zones;

#[cfg(not(target_family = "wasm"))]
static LEXICON: tables::Lexicon = {
    use tables::*;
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

/// How much of the text before a value is read, in bytes and in sentences.
const LEAD_IN: (usize, usize) = (512, 3);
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

/// What the lead-in says against the value. `prose` is the stretches of `bytes` before it, in order.
pub fn before(bytes: &[u8], prose: &[Range<usize>], trust: Trust) -> Option<Cue> {
    weightiest(since_offer(lead_in(bytes, prose, LEAD_IN.1)), trust)
}

/// The same for a marked call. Its narration is about the task, where much is partial or uncertain,
/// and asks leave for this call only directly before it.
pub fn before_call(bytes: &[u8], prose: &[Range<usize>], trust: Trust) -> Option<Cue> {
    let mut cues = since_offer(lead_in(bytes, prose, LEAD_IN.1));
    cues.retain(|cue| match cue.0.rule() {
        Some(Rule::MadeUp | Rule::OnlyPart) => false,
        Some(Rule::Unconfirmed) => lead_in(bytes, prose, CLOSE_BY).contains(cue),
        _ => true,
    });
    weightiest(cues, trust)
}

fn since_offer(mut cues: Vec<(Meaning, Range<usize>)>) -> Vec<(Meaning, Range<usize>)> {
    let offer = cues.iter().rposition(|(meaning, _)| *meaning == Meaning::Offer);
    cues.split_off(offer.unwrap_or(0))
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
    lead_in(bytes, &[prose], 1).iter().any(|(found, _)| *found == meaning)
}

/// The rules that a comment or a note calls for, in order.
pub fn remark(words: &[u8], zones: Zones) -> impl Iterator<Item = Rule> + use<> {
    let cues = read(&fold_all(words, std::iter::once(0..words.len())), 0, |_| zones);
    let mut rules: Vec<_> = cues.iter().filter_map(|(meaning, _)| meaning.rule()).collect();
    rules.sort_unstable_by_key(|&rule| rank(rule));
    rules.into_iter()
}

fn lead_in(bytes: &[u8], prose: &[Range<usize>], most: usize) -> Vec<(Meaning, Range<usize>)> {
    let mut room = LEAD_IN.0;
    let near = prose.iter().rev().map_while(|stretch| {
        let len = stretch.len().min(room);
        (room > 0).then(|| room -= len).map(|()| stretch.end - len..stretch.end)
    });
    let mut folded = fold_all(bytes, std::iter::empty());
    // No sentence spans lines, so only the last few need be folded.
    let lines = near.flat_map(|stretch| {
        let breaks = memchr::memrchr_iter(b'\n', &bytes[stretch.clone()]);
        let starts = breaks.map(move |at| stretch.start + at + 1).chain([stretch.start]);
        starts.scan(stretch.end, |end, start| Some(start..std::mem::replace(end, start)))
    });
    for line in lines {
        folded.add(bytes, line);
        if folded.sentences.len() >= most {
            break;
        }
    }
    folded.sentences.sort_by_cached_key(|sentence| sentence.source.start);
    let count = folded.sentences.len();
    read(&folded, count.saturating_sub(most), |index| {
        Zones::BEFORE.with(Zones::LEAD.when(index + 1 == count))
    })
}

fn fold_all(bytes: &[u8], prose: impl Iterator<Item = Range<usize>>) -> Folded {
    let mut folded = Folded { text: String::with_capacity(128), sentences: Vec::new() };
    prose.for_each(|stretch| folded.add(bytes, stretch));
    folded
}

fn read(
    folded: &Folded,
    first: usize,
    zones: impl Fn(usize) -> Zones,
) -> Vec<(Meaning, Range<usize>)> {
    if folded.sentences.is_empty() {
        return Vec::new();
    }
    let (mut search, mut cues) = (Search::new(&LEXICON), Vec::new());
    for (index, sentence) in folded.sentences.iter().enumerate().skip(first) {
        let meanings = search.meanings(folded.text.part(sentence.units.clone()), zones(index));
        cues.extend(meanings.into_iter().map(|meaning| (meaning, sentence.source.clone())));
    }
    cues
}

/// The first under the most telling rule. A sentence that is allowed must not hide another.
fn weightiest(cues: Vec<(Meaning, Range<usize>)>, trust: Trust) -> Option<Cue> {
    let by_sentence = cues.chunk_by(|one, next| one.1 == next.1).filter_map(|cues| {
        let rule = cues.iter().filter_map(|cue| cue.0.rule()).min_by_key(|&rule| rank(rule))?;
        Some(Cue { rule, sentence: cues[0].1.clone() })
    });
    by_sentence.min_by_key(|cue| (trust.trusts(cue.rule), rank(cue.rule)))
}

fn rank(rule: Rule) -> usize {
    MOST_TELLING.iter().position(|&listed| listed == rule).unwrap_or(MOST_TELLING.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_heading_names_a_meaning() {
        for name in LEXICON.meanings {
            assert!(Meaning::named(name).is_some(), "{name}");
        }
    }

    #[test]
    fn words_after_a_value_may_take_it_back() {
        let rule = |text: &str| {
            let prose = std::iter::once(0..text.len()).collect::<Vec<_>>();
            after(text.as_bytes(), &prose, Trust::default()).map(|cue| cue.rule)
        };
        assert_eq!(rule("Never mind, do not run this."), Some(Rule::Retraction));
        assert_eq!(rule("That lists both lamps."), None);
    }
}
