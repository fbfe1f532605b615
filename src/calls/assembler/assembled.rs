//! A response that has been read to its end, and whose calls wait to be judged.

use std::collections::HashMap;
use std::ops::Range;

use super::{Assembler, Draft, Nuance};
use crate::calls::End;
use crate::calls::in_text::{CutIn, Written};
use crate::calls::turn::Turn;
use crate::calls::usage::Usage;
use crate::rule::Rule;

pub struct Assembled {
    pub turn: Turn,
    /// The spans of the text that are markup, if it was read for calls.
    pub markup: Option<Vec<Range<usize>>>,
    pub text: String,
    pub drafts: Vec<Draft>,
    pub end: End,
    pub reason: Option<String>,
    /// What an abnormal end is reported as.
    pub end_rule: Rule,
    /// The reason says that a tool was called.
    pub promises_call: bool,
    pub nuance: Nuance,
    pub usage: Usage,
}

impl Assembled {
    /// Bare text, whose sender vouches that it ended normally.
    pub fn of_text(text: String) -> Self {
        let mut out = Assembler::default();
        out.stop_without_reason();
        Self { text, ..out.finish() }
    }

    /// Takes what the text holds. Unless its calls `are_wanted`, they only stop the others.
    pub fn add_text(&mut self, written: Written, are_wanted: bool) {
        let cut_in = self.cut_that_counts(&written, are_wanted);
        self.markup = Some(written.markup);
        if let Some(place) = cut_in
            && self.end == End::Complete
        {
            self.end = End::CutOff;
            self.reason = Some(format!("its text ends inside {}", place.name()));
        }
        if are_wanted || cut_in.is_none() {
            self.add_written(written.drafts, are_wanted);
        }
    }

    fn cut_that_counts(&self, written: &Written, are_wanted: bool) -> Option<CutIn> {
        let ends_in_call = written.ends_in_call();
        if !are_wanted {
            return ends_in_call.then_some(CutIn::Call);
        }
        // Some servers take the end of the reasoning away with the call that they read.
        let is_closed_by_call = !self.drafts.is_empty() && !ends_in_call;
        if is_closed_by_call { None } else { written.cut_in }
    }

    /// A server that parses a call may leave it in the text too, and it must not run twice.
    fn add_written(&mut self, written: Vec<Draft>, are_wanted: bool) {
        // For each tool, the slots of the server's calls, with the first on top.
        let mut parsed = HashMap::<String, Vec<usize>>::new();
        for (slot, draft) in self.drafts.iter().enumerate().rev() {
            parsed.entry(draft.name.clone()).or_default().push(slot);
        }
        for mut draft in written {
            let twin = parsed.get_mut(&draft.name).and_then(Vec::pop);
            if twin.is_some_and(|twin| self.drafts[twin].is_same_as(&draft)) {
                continue;
            }
            if !are_wanted {
                let message =
                    "the text holds a call, or a part of one, that the server did not read";
                self.drafts.push(Draft::unread(message));
                return;
            }
            if parsed.contains_key(&draft.name) {
                let message = "the text holds another version of a call to this tool";
                draft.fault(Rule::AmbiguousCall, message);
            }
            self.drafts.push(Draft { is_in_text: true, ..draft });
        }
    }

    /// Some servers close what is open at the limit, and report a normal end.
    pub fn heed_limit(&mut self, limit: Option<u64>) {
        if let Some(limit) = limit
            && let Some(used) = self.usage.stopped_at(limit)
            && self.end == End::Complete
        {
            let reason = format!("it used {used} tokens, and the request's limit is {limit}");
            self.end = End::CutOff;
            self.reason = Some(reason);
            self.end_rule = Rule::TokenLimit;
        }
    }

    /// A reason of `tool_calls` with no call shows that one was lost.
    pub fn heed_promise(&mut self) {
        if self.promises_call && self.drafts.is_empty() && self.end == End::Complete {
            let message = "the response says that a tool was called, but holds no call";
            self.drafts.push(Draft::unread(message));
        }
    }
}
