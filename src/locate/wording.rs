//! What dropping the words on one side of a value costs. It is lossy, unless they are known to say nothing.

use std::cell::{Cell, OnceCell};
use std::ops::Range;

use super::candidate::Demands;
use super::survey::Survey;
use crate::json::{Kind, Token, Tokens, decode};
use crate::lexicon::{self, Zone};
use crate::markup::Role;
use crate::rule::Rule;
use crate::text::{Slice, Text, count, first_line, is_blank, is_space, is_word_byte, skip};

/// So many of a value's keys may fill a lead-in.
const MOST_KEYS: usize = 64;

pub struct Wording {
    zone: Zone,
    /// The stretches that hold other words than stock ones, in order.
    unknown: Vec<Range<usize>>,
    /// An unknown tag holds the value. Any other such tag is only words.
    is_in_unknown_tag: bool,
    /// All of it is stock, and so the lists of doubt have nothing to find.
    pub is_stock: bool,
}

impl Wording {
    /// `value` gives the JSON whose keys may fill a lead-in.
    pub fn of(
        text: Text,
        survey: &Survey,
        range: Range<usize>,
        zone: Zone,
        demands: Demands,
        value: &dyn Fn() -> String,
    ) -> Self {
        let keys = OnceCell::new();
        let has_key = Cell::new(false);
        let is_key = |word: &str| {
            let keys: &Vec<String> = keys.get_or_init(|| key_words(&value()));
            let is_same = |key: &String| key.trim_end_matches('s') == word.trim_end_matches('s');
            let is_key = keys.iter().any(is_same);
            has_key.set(has_key.get() || is_key);
            is_key
        };
        let labelled =
            if zone == Zone::After { Vec::new() } else { labelled(text, survey, &range) };
        let mut unknown = Vec::new();
        for stretch in survey.gaps(text, range).flat_map(|gap| outside(gap, &labelled)) {
            let words = &text.bytes[stretch.clone()];
            if let Some(known_len) = lexicon::first_unknown(words, zone, &is_key) {
                unknown.push(stretch.start + known_len..stretch.end);
            }
        }
        let is_stock = unknown.is_empty() && labelled.is_empty() && !has_key.get();
        // A marked call is the model's own act, and the words around it only narrate that.
        if demands.is_marked_call && !demands.is_framed {
            unknown.clear();
        }
        Self { zone, unknown, is_in_unknown_tag: demands.is_in_unknown_tag, is_stock }
    }

    /// The rule for words on this side that are not stock.
    pub fn rule(&self) -> Rule {
        if self.zone == Zone::Before { Rule::Preamble } else { Rule::Explanation }
    }

    pub fn has_unknown(&self) -> bool {
        !self.unknown.is_empty()
    }

    /// The rule for dropping `span` as prose.
    pub fn rule_for_prose(&self, span: &Range<usize>) -> Rule {
        let next = self.unknown.get(self.unknown.partition_point(|words| words.end <= span.start));
        if next.is_some_and(|words| words.start < span.end) { self.rule() } else { Rule::Prose }
    }

    /// The rule for dropping markup that the walk gave this `rule`.
    pub fn rule_for_mark(&self, rule: Rule) -> Rule {
        match rule {
            Rule::UnknownTag if !self.is_in_unknown_tag => self.rule(),
            Rule::Reasoning if self.zone != Zone::Before => self.rule(),
            other => other,
        }
    }
}

/// The stretches of `range` that ReAct's labels account for: each label, a thought, and a tool's name.
fn labelled(text: Text, survey: &Survey, range: &Range<usize>) -> Vec<Range<usize>> {
    let labels = survey.labels_in(range);
    let stretch = |(index, (label, role)): (usize, &(Range<usize>, Role))| {
        let next = labels.get(index + 1).map(|(next, _)| next.start);
        let rest = &text.bytes[label.end..next.unwrap_or(range.end)];
        let len = match role {
            // A thought lasts to the next label, and the last one to the end of its paragraph.
            Role::Reasoning if next.is_some() => rest.len(),
            Role::Reasoning => paragraph_len(rest),
            Role::Call if is_one_name(first_line(rest)) => first_line(rest).len(),
            Role::Call | Role::Answer => 0,
            _ => return None,
        };
        Some(label.start..label.end + len)
    };
    labels.iter().enumerate().filter_map(stretch).collect()
}

fn paragraph_len(text: &[u8]) -> usize {
    let start = count(text, is_space);
    let lines = text[start..].split_inclusive(|&byte| byte == b'\n');
    start + lines.take_while(|line| !line.trim_ascii().is_empty()).map(<[u8]>::len).sum::<usize>()
}

/// Whether the rest of a line after `Action:` is only a tool's name, with any Markdown around it.
fn is_one_name(line: &[u8]) -> bool {
    let name = skip(line.trim_ascii(), |byte| byte == b'*' || is_blank(byte));
    name.iter().all(|&byte| is_word_byte(byte) || b".-:/`*\"[]".contains(&byte))
}

/// The parts of `gap` that are in none of `stretches`, which are in order.
fn outside(gap: Range<usize>, stretches: &[Range<usize>]) -> Vec<Range<usize>> {
    let later = &stretches[stretches.partition_point(|stretch| stretch.end <= gap.start)..];
    let mut parts = Vec::new();
    let mut at = gap.start;
    for stretch in later.iter().take_while(|stretch| stretch.start < gap.end) {
        parts.push(at..stretch.start.max(at));
        at = stretch.end.min(gap.end);
    }
    parts.push(at..gap.end);
    parts
}

/// `invoiceNumber` and `invoice_number` both have `invoice` and `number`.
fn key_words(json: &str) -> Vec<String> {
    let mut spaced = String::new();
    let members = Tokens::new(json).zip(Tokens::new(json).skip(1));
    // The key of a flag names a state, as in "the cancelled order", and that says something.
    let is_flag =
        |value: &Token| ["true", "false", "null"].contains(&json.part(value.span.clone()));
    let things = members.filter(|(key, value)| key.kind == Kind::Key && !is_flag(value));
    for (key, _) in things.take(MOST_KEYS) {
        add_spaced(&decode(json.part(key.span)), &mut spaced);
    }
    // A letter by itself is an article, or a part of `n't`.
    let words = spaced.split(|letter: char| !letter.is_alphabetic()).filter(|word| word.len() > 1);
    words.map(str::to_owned).collect()
}

/// Appends `invoiceNumber` as `invoice number `.
fn add_spaced(key: &str, spaced: &mut String) {
    let mut follows_lower_case = false;
    for letter in key.chars() {
        if follows_lower_case && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase());
        follows_lower_case = letter.is_lowercase();
    }
    spaced.push(' ');
}
