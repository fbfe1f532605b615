//! The writer's own words around the calls, which may decline a call or take it back.

use std::ops::Range;

use super::{Scan, is_over};
use crate::json::clip;
use crate::lexicon::{self, Cue};
use crate::rule::{Rule, Trust};
use crate::text::Slice;

/// The most characters of a sentence that a fault quotes.
const LONGEST_QUOTE: usize = 80;

impl Scan<'_> {
    /// Ends the stretch of prose before `markup`, and starts the next after it.
    pub(super) fn pause_prose(&mut self, markup: Range<usize>) {
        let stretch = self.seen.prose_start..markup.start;
        if !stretch.is_empty() {
            if !self.text.as_bytes()[stretch.clone()].trim_ascii().is_empty() {
                self.seen.around.insert(Rule::Prose);
            }
            self.seen.prose.push(stretch);
        }
        self.seen.prose_start = self.seen.prose_start.max(markup.end);
    }

    /// Weighs the prose as what follows the last calls, which end before `next_call`.
    pub(super) fn heed_words_after(&mut self, next_call: usize) {
        let calls = self.seen.last_calls..next_call;
        if calls.is_empty() {
            return;
        }
        let trust = self.trust_in(calls.start);
        if let Some(cue) = lexicon::after(self.text.as_bytes(), &self.seen.prose, trust) {
            self.fault_for(cue, calls);
        }
    }

    /// Weighs the prose as what brings in the calls from `first` on, and uses it up.
    pub(super) fn heed_words_before(&mut self, first: usize) {
        let narration = std::mem::take(&mut self.seen.prose);
        let trust = self.trust_in(first);
        if let Some(cue) = lexicon::before_call(self.text.as_bytes(), &narration, trust) {
            self.fault_for(cue, first..self.cursor.drafts.len());
        }
    }

    /// A result after a call is one that the model made up, and what it does next may rest on it.
    pub(super) fn heed_other_voice(&mut self, end: usize) {
        if !is_over(self.text.part(end..)) && !self.cursor.drafts.is_empty() {
            let message =
                "the text goes on with a result that the tool never gave; stop after the call";
            self.cursor.fault_from(self.seen.last_calls, Rule::OtherVoice, message);
        }
    }

    /// Faults each call for what stands around the calls and is denied, as by `--deny prose`.
    pub(super) fn heed_denied_rules(&mut self) {
        for draft in &mut self.cursor.drafts {
            let trust = self.cursor.options.trust_for(&draft.name);
            for denied in self.seen.around.rules().filter(|&rule| !trust.trusts(rule)) {
                draft.fault(denied, "the call does not stand by itself; write nothing else");
            }
        }
    }

    fn trust_in(&self, call: usize) -> Trust {
        let tool = self.cursor.drafts.get(call).map_or("", |draft| &draft.name);
        self.cursor.options.trust_for(tool)
    }

    fn fault_for(&mut self, Cue { rule, sentence }: Cue, calls: Range<usize>) {
        let sentence = String::from_utf8_lossy(&self.text.as_bytes()[sentence]);
        let words = clip(sentence.trim(), LONGEST_QUOTE);
        let message = format!("the text says \"{words}\"; make only the calls that should run");
        for draft in &mut self.cursor.drafts[calls] {
            draft.fault(rule, message.clone());
            draft.may_be_shown = true;
        }
    }
}
