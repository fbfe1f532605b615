//! Collects what the events of any provider say: text, calls, and how the response ended.

use std::collections::HashMap;
use std::ops::Range;

use super::End;
use super::arguments::{Ambiguous, Arguments, is_same};
use super::field::Field;
use super::in_text::{CALL, Written};
use super::joined::Joined;
use super::turn::{Envelope, Turn};
use super::usage::Usage;
use crate::json::{brief, clip};
use crate::rule::Rule;
use crate::text::is_among;

const LONGEST_MESSAGE: usize = 600;

#[derive(Default)]
pub struct Assembler {
    /// Which of several choices is read.
    pub choice: u64,
    pub turn: Turn,
    pub text: Joined,
    pub refusal: Joined,
    pub drafts: Vec<Draft>,
    /// The latest draft under each of the provider's indexes. `None` is a tool that it runs itself.
    slots: HashMap<Option<u64>, Option<usize>>,
    /// The provider's own reason.
    pub signal: Option<(End, String)>,
    /// The gravest sign, apart from that reason, that something went wrong.
    fault: Option<(End, String)>,
    /// A sign that counts only if the end is otherwise normal, under a rule of its own.
    hidden: Option<(Rule, End, String)>,
    pub progress: Progress,
    /// The reason says that a tool was called.
    promises_call: bool,
    pub nuance: Nuance,
    pub usage: Usage,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Progress {
    /// The response may end after its reason.
    #[default]
    Free,
    /// Its format has a last event, which has not come.
    Started,
    Over,
}

/// What sets a reason apart from the others of its [`End`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Nuance {
    #[default]
    Usual,
    /// The server stopped between its own steps, and goes on when it gets the turn back as it is.
    Paused,
    /// The server could not read a call, and may have sent none of it.
    MalformedCall,
}

impl Nuance {
    fn of(reason: &str) -> Self {
        let lists = [
            (Self::Paused, "pause_turn compaction"),
            (
                Self::MalformedCall,
                "malformed_function_call malformed_tool_use unexpected_tool_call",
            ),
        ];
        let row = lists.into_iter().find(|(_, reasons)| is_among(reason.as_bytes(), reasons));
        row.map_or(Self::Usual, |(nuance, _)| nuance)
    }
}

/// A call before it is judged.
#[derive(Default)]
pub struct Draft {
    pub id: Option<String>,
    pub name: String,
    /// Its name came in pieces, or else changed as it came.
    pub last_piece_of_name: Option<String>,
    pub namespace: Option<String>,
    pub arguments: Arguments,
    /// Its format marks the end of a call, and this one has had no such mark.
    pub is_open: bool,
    pub faults: Vec<(Rule, String)>,
    /// Its framework's own validator takes its arguments.
    pub is_validated: bool,
    pub is_in_text: bool,
    /// It stood in the text with no marker.
    pub is_unmarked: bool,
    /// It stood in the text, where an answer may only show it.
    pub may_be_shown: bool,
    pub envelope: Envelope,
}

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
    pub promises_call: bool,
    pub nuance: Nuance,
    pub usage: Usage,
}

/// The reasons that a format has for each way to end, with spaces between them.
pub struct Reasons {
    pub complete: &'static str,
    pub cut_off: &'static str,
    pub refused: &'static str,
    pub error: &'static str,
}

impl Reasons {
    pub fn find(&self, reason: &str) -> Option<End> {
        let lists = [self.complete, self.cut_off, self.refused, self.error];
        let ends = [End::Complete, End::CutOff, End::Refused, End::Error];
        let holds = |list: &str| is_among(reason.as_bytes(), list);
        lists.into_iter().zip(ends).find_map(|(list, end)| holds(list).then_some(end))
    }
}

impl Draft {
    pub fn new(id: Field, name: Field) -> Self {
        Self { id: id.label(), name: name.str().into_owned(), ..Self::default() }
    }

    /// Stands for something that is shaped like a call, so that no other call runs without it.
    pub fn unread(message: impl Into<String>) -> Self {
        Self { faults: vec![(Rule::UnreadCall, message.into())], ..Self::default() }
    }

    /// Notes that it is no function's call. `kind` is its type, as JSON.
    pub fn mark_foreign(&mut self, kind: &str) {
        self.envelope.is_foreign = true;
        self.envelope.fields.set("type", kind);
        self.fault(Rule::MalformedCall, "it is not a function call with JSON arguments");
    }

    pub fn is_unread(&self) -> bool {
        self.faults.iter().any(|(rule, _)| *rule == Rule::UnreadCall)
    }

    /// A call that came with all of its arguments.
    pub fn unstreamed(id: Field, name: Field, arguments: Field) -> Self {
        let mut draft = Self::new(id, name);
        draft.state(arguments);
        draft
    }

    pub fn state(&mut self, arguments: Field) {
        if let Err(Ambiguous(message)) = self.arguments.state(arguments) {
            self.fault(Rule::AmbiguousCall, message);
        }
    }

    /// Only the first fault under each rule is kept.
    pub fn fault(&mut self, rule: Rule, message: impl Into<String>) {
        if self.faults.iter().all(|(earlier, _)| *earlier != rule) {
            self.faults.push((rule, message.into()));
        }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.name == other.name && is_same(self.arguments.text().0, other.arguments.text().0)
    }
}

impl Assembler {
    /// Starts a call that later events find by `index`, or notes a tool that the provider runs.
    pub fn open(&mut self, index: Option<u64>, draft: Option<Draft>) {
        self.slots.insert(index, draft.is_some().then_some(self.drafts.len()));
        self.drafts.extend(draft);
    }

    pub fn point(&mut self, index: Option<u64>, draft: usize) {
        self.slots.insert(index, Some(draft));
    }

    pub fn slot(&self, index: Option<u64>) -> Option<usize> {
        self.slots.get(&index).copied().flatten()
    }

    pub fn draft(&mut self, index: Option<u64>) -> Option<&mut Draft> {
        self.slot(index).map(|slot| &mut self.drafts[slot])
    }

    pub fn add_fragment(&mut self, index: Option<u64>, fragment: Field) {
        match self.slots.get(&index) {
            Some(Some(slot)) => self.drafts[*slot].arguments.push(fragment),
            Some(None) => {}
            None => self.fail("arguments came for a call that never started"),
        }
    }

    pub fn close(&mut self, index: Option<u64>) {
        if let Some(draft) = self.draft(index) {
            draft.is_open = false;
        }
        if let Some(part) = self.turn.part(index) {
            part.is_open = false;
        }
    }

    /// Takes the provider's reason, if `reason` holds one. A normal end does not undo an abnormal one.
    pub fn stop(&mut self, reason: Field, reasons: &Reasons) {
        let Some(reason) = reason.label() else { return };
        self.promises_call |= is_among(reason.as_bytes(), "tool_calls function_call tool_use");
        self.stop_for(&reason, reasons.find(&reason));
    }

    /// `end` is what the `reason` means, if that is known.
    pub fn stop_for(&mut self, reason: &str, end: Option<End>) {
        let shown = clip(reason, 60);
        let signal = match end {
            Some(end) => (end, format!("its reason is {shown}")),
            None => (End::Error, format!("its reason, {shown}, is unknown")),
        };
        if self.signal.as_ref().is_none_or(|(earlier, _)| signal.0.is_graver_than(*earlier)) {
            self.signal = Some(signal);
            self.nuance = Nuance::of(reason);
        }
    }

    /// Adds the provider's explanation of its reason.
    pub fn explain(&mut self, message: Field) {
        if let (Some((_, reason)), Some(message)) = (&mut self.signal, message.label())
            && reason.len() < LONGEST_MESSAGE
        {
            *reason += &format!(" ({})", clip(&message, LONGEST_MESSAGE));
        }
    }

    pub fn note(&mut self, end: End, message: &str) {
        if self.fault.as_ref().is_none_or(|(earlier, _)| end.is_graver_than(*earlier)) {
            self.fault = Some((end, message.to_owned()));
        }
    }

    pub fn note_hidden(&mut self, rule: Rule, end: End, message: &str) {
        self.hidden.get_or_insert_with(|| (rule, end, message.to_owned()));
    }

    pub fn fail(&mut self, message: &str) {
        self.note(End::Error, message);
    }

    /// The provider's error: a string, or an object with a message.
    pub fn fail_with(&mut self, error: Field) {
        let message = error.get("message").or(error.get("errorMessage")).or(error).label();
        self.fail(&message.map_or_else(|| brief(error.raw()), |text| clip(&text, LONGEST_MESSAGE)));
    }

    /// Notes the start of a response, or all of one. There can be only one.
    pub fn begin(&mut self, progress: Progress) {
        if std::mem::replace(&mut self.progress, progress) != Progress::Free {
            self.fail(SEVERAL);
        }
    }

    pub fn finish(mut self) -> Assembled {
        if !self.refusal.as_str().is_empty() {
            self.note(End::Refused, &clip(self.refusal.as_str(), LONGEST_MESSAGE));
        }
        // A pause does not explain a stream that breaks off after it.
        if self.nuance == Nuance::Paused
            && (self.progress == Progress::Started || self.fault.is_some())
        {
            self.nuance = Nuance::Usual;
        }
        let (end, reason) = match self.signal.take() {
            Some((End::Complete, _)) if self.progress == Progress::Started => {
                (End::CutOff, "its last event never came".to_owned())
            }
            Some((End::Complete, _)) if self.text.is_damaged() => {
                (End::Error, "its text holds half a character".to_owned())
            }
            Some(signal) => signal,
            None => (End::CutOff, "it has no end signal".to_owned()),
        };
        let (end, reason) = self
            .fault
            .filter(|(other, _)| other.is_graver_than(end) || *other == End::Error)
            .unwrap_or((end, reason));
        let (end_rule, end, reason) = self.hidden.filter(|_| end == End::Complete).unwrap_or((
            Rule::AbnormalEnd,
            end,
            reason,
        ));
        let reason = (end != End::Complete).then_some(reason);
        drop_copies(&mut self.drafts);
        let Self { turn, text, drafts, promises_call, nuance, usage, .. } = self;
        Assembled {
            turn,
            markup: None,
            text: text.as_str().to_owned(),
            drafts,
            end,
            reason,
            end_rule,
            promises_call,
            nuance,
            usage,
        }
    }
}

/// An id stands for one call, however often it is sent.
fn drop_copies(drafts: &mut Vec<Draft>) {
    let mut first_with_id = HashMap::new();
    let is_copy = |(index, draft): (usize, &Draft)| {
        let first = draft.id.clone().map_or(index, |id| *first_with_id.entry(id).or_insert(index));
        first < index
            && draft.faults.is_empty()
            && !draft.is_open
            && drafts[first].is_same_as(draft)
    };
    let mut are_copies = drafts.iter().enumerate().map(is_copy).collect::<Vec<_>>().into_iter();
    drafts.retain(|_| are_copies.next() == Some(false));
}

pub const SEVERAL: &str = "the input holds more than one response";

impl Assembled {
    pub fn of_text(text: String) -> Self {
        let mut out = Assembler::default();
        out.stop_for("", Some(End::Complete));
        Self { text, ..out.finish() }
    }

    /// Takes what the text holds. Unless its calls are `wanted`, they only stop the others.
    pub fn add_text(&mut self, Written { drafts, cut_in, markup, .. }: Written, are_wanted: bool) {
        self.markup = Some(markup);
        let ends_in_call = cut_in == Some(CALL) || drafts.last().is_some_and(|last| last.is_open);
        // Some servers take the end of the reasoning away with the call that they read.
        let is_closed_by_call = !self.drafts.is_empty() && !ends_in_call;
        let cut_in =
            if are_wanted && !is_closed_by_call { cut_in } else { ends_in_call.then_some(CALL) };
        if let Some(place) = cut_in.filter(|_| self.end == End::Complete) {
            self.end = End::CutOff;
            self.reason = Some(format!("its text ends inside {place}"));
        }
        if are_wanted || cut_in.is_none() {
            self.add_written(drafts, are_wanted);
        }
    }

    /// Some servers close what is open at the limit, and report a normal end.
    pub fn heed_limit(&mut self, limit: Option<u64>) {
        if let Some(limit) = limit
            && let Some(used) = self.usage.stopped_at(limit)
            && self.end == End::Complete
        {
            let reason = format!("it used {used} tokens, and the request's limit is {limit}");
            (self.end, self.reason, self.end_rule) = (End::CutOff, Some(reason), Rule::TokenLimit);
        }
    }

    /// A server that parses a call may leave it in the text too, and it must not run twice.
    fn add_written(&mut self, written: Vec<Draft>, are_wanted: bool) {
        let mut parsed = HashMap::<String, Vec<usize>>::new();
        for (index, draft) in self.drafts.iter().enumerate().rev() {
            parsed.entry(draft.name.clone()).or_default().push(index);
        }
        for mut draft in written {
            match parsed.get_mut(&draft.name).map(Vec::pop) {
                Some(Some(twin)) if self.drafts[twin].is_same_as(&draft) => continue,
                _ if !are_wanted => {
                    return self.drafts.push(Draft::unread(
                        "the text holds a call, or a part of one, that the server did not read",
                    ));
                }
                Some(_) => draft.fault(
                    Rule::AmbiguousCall,
                    "the text holds another version of a call to this tool",
                ),
                None => {}
            }
            self.drafts.push(Draft { is_in_text: true, ..draft });
        }
    }

    pub fn heed_promise(&mut self) {
        if self.promises_call && self.drafts.is_empty() && self.end == End::Complete {
            self.drafts
                .push(Draft::unread("the response says that a tool was called, but holds no call"));
        }
    }
}
