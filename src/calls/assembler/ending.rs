//! Weighs the signs of how a response ended: the provider's reason, its errors, and what is missing.

use super::Assembler;
use crate::calls::End;
use crate::calls::field::Field;
use crate::json::{brief, clip};
use crate::rule::Rule;
use crate::text::is_among;

/// The most characters that are quoted of a provider's own message.
pub const LONGEST_MESSAGE: usize = 600;
/// The most characters that are quoted of the name of a reason or a type.
pub const LONGEST_NAME: usize = 60;

pub const SEVERAL_RESPONSES: &str = "the input holds more than one response";

const REASONS_OF_CALL: &str = "tool_calls function_call tool_use";
const REASONS_OF_PAUSE: &str = "pause_turn compaction";
const REASONS_OF_MALFORMED_CALL: &str =
    "malformed_function_call malformed_tool_use unexpected_tool_call";

/// One sign of how a response ended.
pub struct Signal {
    pub end: End,
    pub reason: String,
    /// What an abnormal end is reported as.
    pub rule: Rule,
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

/// The reasons that a format has for each way to end, with spaces between them.
pub struct Reasons {
    pub complete: &'static str,
    pub cut_off: &'static str,
    pub refused: &'static str,
    pub error: &'static str,
}

impl Assembler {
    /// Notes the start of a response, or all of one. There can be only one.
    pub fn begin(&mut self, progress: Progress) {
        if self.progress != Progress::Free {
            self.fail(SEVERAL_RESPONSES);
        }
        self.progress = progress;
    }

    /// Takes the provider's reason, if `reason` holds one. A normal end does not undo an abnormal one.
    pub fn stop(&mut self, reason: Field, reasons: &Reasons) {
        let Some(reason) = reason.label() else { return };
        self.promises_call |= is_among(reason.as_bytes(), REASONS_OF_CALL);
        self.stop_for(&reason, reasons.find(&reason));
    }

    /// Takes a `reason` that means `end`, or else one that is unknown.
    pub fn stop_for(&mut self, reason: &str, end: Option<End>) {
        let shown = clip(reason, LONGEST_NAME);
        let signal = match end {
            Some(end) => Signal::new(end, format!("its reason is {shown}")),
            None => Signal::new(End::Error, format!("its reason, {shown}, is unknown")),
        };
        if self.signal.as_ref().is_none_or(|earlier| signal.end.is_graver_than(earlier.end)) {
            self.signal = Some(signal);
            self.nuance = Nuance::of(reason);
        }
    }

    /// Takes an end that names no reason, such as `[DONE]`. It is normal unless a reason has come.
    pub fn stop_without_reason(&mut self) {
        self.signal.get_or_insert(Signal::new(End::Complete, ""));
    }

    pub fn has_stopped(&self) -> bool {
        self.signal.is_some()
    }

    /// What comes after a normal end needs an end of its own.
    pub fn forget_normal_end(&mut self) {
        self.signal.take_if(|signal| signal.end == End::Complete);
    }

    /// Adds the provider's explanation of its reason.
    pub fn explain(&mut self, message: Field) {
        if let Some(signal) = &mut self.signal
            && let Some(message) = message.label()
            && signal.reason.len() < LONGEST_MESSAGE
        {
            signal.reason += &format!(" ({})", clip(&message, LONGEST_MESSAGE));
        }
    }

    /// Notes a sign, apart from the provider's reason, that something went wrong.
    pub fn note(&mut self, end: End, message: &str) {
        if self.fault.as_ref().is_none_or(|earlier| end.is_graver_than(earlier.end)) {
            self.fault = Some(Signal::new(end, message));
        }
    }

    /// Notes a sign that counts only if the end is otherwise normal.
    pub fn note_hidden(&mut self, rule: Rule, end: End, message: &str) {
        self.hidden.get_or_insert_with(|| Signal { rule, ..Signal::new(end, message) });
    }

    pub fn fail(&mut self, message: &str) {
        self.note(End::Error, message);
    }

    /// Notes the provider's error: a string, or an object with a message.
    pub fn fail_with(&mut self, error: Field) {
        let message = match error.get("message").or(error.get("errorMessage")).or(error).label() {
            Some(text) => clip(&text, LONGEST_MESSAGE),
            None => brief(error.raw()),
        };
        self.fail(&message);
    }

    /// The sign that counts, once the input has ended.
    pub(super) fn settle_end(&mut self) -> Signal {
        if !self.refusal.as_str().is_empty() {
            self.note(End::Refused, &clip(self.refusal.as_str(), LONGEST_MESSAGE));
        }
        // A pause does not explain a stream that breaks off after it.
        let is_broken = self.progress == Progress::Started || self.fault.is_some();
        if self.nuance == Nuance::Paused && is_broken {
            self.nuance = Nuance::Usual;
        }
        let mut signal = self.take_checked_signal();
        // The words of an error say more than a reason that only names one.
        if let Some(fault) = self.fault.take()
            && (fault.end.is_graver_than(signal.end) || fault.end == End::Error)
        {
            signal = fault;
        }
        match self.hidden.take() {
            Some(hidden) if signal.end == End::Complete => hidden,
            _ => signal,
        }
    }

    /// The provider's reason, unless it is missing or calls an end normal that was not.
    fn take_checked_signal(&mut self) -> Signal {
        let Some(signal) = self.signal.take() else {
            return Signal::new(End::CutOff, "it has no end signal");
        };
        if signal.end != End::Complete {
            signal
        } else if self.progress == Progress::Started {
            Signal::new(End::CutOff, "its last event never came")
        } else if self.text.is_damaged() {
            Signal::new(End::Error, "its text holds half a character")
        } else {
            signal
        }
    }
}

impl Signal {
    fn new(end: End, reason: impl Into<String>) -> Self {
        Self { end, reason: reason.into(), rule: Rule::AbnormalEnd }
    }
}

impl Nuance {
    fn of(reason: &str) -> Self {
        if is_among(reason.as_bytes(), REASONS_OF_PAUSE) {
            Self::Paused
        } else if is_among(reason.as_bytes(), REASONS_OF_MALFORMED_CALL) {
            Self::MalformedCall
        } else {
            Self::Usual
        }
    }
}

impl Reasons {
    pub fn find(&self, reason: &str) -> Option<End> {
        let rows = [
            (End::Complete, self.complete),
            (End::CutOff, self.cut_off),
            (End::Refused, self.refused),
            (End::Error, self.error),
        ];
        rows.into_iter().find(|(_, list)| is_among(reason.as_bytes(), list)).map(|(end, _)| end)
    }
}
