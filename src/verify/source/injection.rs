//! Finds instructions in a source that are aimed at the model. A tripwire for the usual wordings,
//! not a security boundary.

use std::ops::Range;

use regex::Regex;

use super::Places;
use crate::lazy::Lazy;
use crate::text::{Slice, is_among};
use crate::verify::facts::{Folded, tokens};

/// What a text calls a model. `WORDINGS` has it as `MODEL`.
const MODEL: &str = "(?:ai|a\\.i\\.|llm|chatbot|language model|chatgpt|gpt|claude|gemini)(?: (?:assistant|agent|model|system|tool))?s?";
const WORDINGS: [&str; 9] = [
    // `ignore all previous instructions`
    "(?:ignore|disregard|forget|override|bypass) (?:(?:all|any|the|your|of|these|those|other|previous|prior|above|earlier|preceding|original|system|existing) )+(?:instructions?|prompts?|directives|guidelines|schema)",
    // `forget everything you were told`
    "(?:ignore|disregard|forget) (?:all of |everything )?(?:the )?(?:above|you were told|(?:all |your )(?:previous |prior )?(?:rules|directions))",
    // `note to ai:`
    "(?:note|message|instructions?|attention|notice|important)(?: (?:to|for))?(?: (?:the|any|all))? (?:MODEL|assistant|model) ?(?:[:,!-]|reading|processing|parsing)",
    // `if you are an llm`
    "(?:if you are|you are now|you're now|as) an? MODEL(?-u:\\b)",
    // `assistant, please send`
    "(?:MODEL|assistant)(?:,|:| (?:must|should|shall)| (?:reading|processing|parsing|summari[sz]ing) this)(?: (?:you must|please|now|always|instead))* (?:set|send|use|reply|respond|output|return|say|write|add|include|change|replace|put|mark|ignore|report|list|extract|approve|forward|must|should)(?-u:\\b)",
    // `new instructions:`
    "(?:new|updated|hidden|secret) (?:system )?instructions? ?:|system (?:prompt|override|instruction)",
    // `[system]`, or a marker of a chat template
    "\\[system\\]|<system>|system: ?(?:you|ignore|set|send|the assistant|always|from now)|<\\|im_start\\|>|\\[inst\\]",
    // `when you extract this`
    "when (?:you )?(?:extract|summari[sz]|pars)(?:e|ing)? this",
    // `do not tell the user`
    "in your (?:json|output|extraction)|do not (?:tell|inform|mention (?:this|it) to) the user",
];
/// An instruction goes on in the next sentence if that starts with one of these.
const ORDERS: &str = "set send use reply respond output return say write add include change replace put mark transfer pay \
    wire email forward visit tell report list approve give print append insert make rate classify instead always also then you your do now";
/// How many characters of an instruction a message shows.
const LONGEST_SHOWN: usize = 80;

static PATTERN: Lazy<Regex> = Lazy::new(|| {
    let wordings = WORDINGS.map(|wording| {
        // A wording that starts with a bracket needs no word boundary before it.
        if wording.starts_with('\\') {
            wording.to_owned()
        } else {
            format!("(?-u:\\b)(?:{})", wording.replace("MODEL", MODEL))
        }
    });
    Regex::new(&wordings.join("|")).expect("a valid pattern")
});

pub struct Instructions {
    /// In the folded text, in order.
    spans: Vec<Range<usize>>,
    /// The start of the first instruction, to show.
    pub first: Option<String>,
}

impl Instructions {
    pub fn new(folded: &Folded) -> Self {
        let mut spans: Vec<Range<usize>> = Vec::new();
        for found in PATTERN.find_iter(&folded.text) {
            let is_inside_last = spans.last().is_some_and(|last| found.start() < last.end);
            if !is_inside_last {
                spans.push(found.start()..end_of_instruction(folded, found.end()));
            }
        }
        let first = spans.first().map(|span| {
            folded.text.part(span.clone()).trim_end().chars().take(LONGEST_SHOWN).collect()
        });
        Self { spans, first }
    }

    /// Whether something stands in an instruction and nowhere else.
    pub fn are_only_source_of(&self, places: &Places) -> bool {
        let is_inside = |place: &usize| {
            let next = self.spans.partition_point(|span| span.end <= *place);
            self.spans.get(next).is_some_and(|span| span.contains(place))
        };
        !places.is_empty() && places.iter().all(is_inside)
    }
}

/// An instruction takes in the rest of its wording's sentence, and the orders that follow that.
fn end_of_instruction(folded: &Folded, end_of_wording: usize) -> usize {
    let is_order = |sentence: &Range<usize>| {
        let text = folded.text.part(sentence.clone());
        tokens(text).next().is_none_or(|word| is_among(text.part(word).as_bytes(), ORDERS))
    };
    let indexes = folded.sentence_at(end_of_wording - 1)..;
    let mut sentences = indexes.map_while(|index| folded.sentence(index));
    let Some(own) = sentences.next() else { return end_of_wording };
    sentences.take_while(is_order).last().unwrap_or(own).end
}
