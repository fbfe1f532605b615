//! A call as it was read, before it is judged.

use crate::calls::arguments::{Ambiguous, Arguments, is_same};
use crate::calls::field::Field;
use crate::calls::turn::Envelope;
use crate::rule::Rule;

pub const NAME_CHANGES: &str = "the call's name changes as it arrives";

#[derive(Default)]
pub struct Draft {
    pub id: Option<String>,
    pub name: String,
    /// Set if the name came in pieces, which may as well be a name that changed as it came.
    pub last_piece_of_name: Option<String>,
    pub namespace: Option<String>,
    pub arguments: Arguments,
    /// Its format marks the end of a call, and this one has had no such mark.
    pub is_open: bool,
    pub faults: Vec<Fault>,
    /// Its framework's own validator takes its arguments.
    pub is_validated: bool,
    pub is_in_text: bool,
    /// It stood in the text with no marker.
    pub is_unmarked: bool,
    /// It stood in the text, where an answer may only show it.
    pub may_be_shown: bool,
    pub envelope: Envelope,
}

/// Something that reading a call showed to be wrong with it.
pub struct Fault {
    pub rule: Rule,
    pub message: String,
}

impl Draft {
    pub fn new(id: Field, name: Field) -> Self {
        Self { id: id.label(), name: name.str().into_owned(), ..Self::default() }
    }

    /// A call that came with all of its arguments.
    pub fn unstreamed(id: Field, name: Field, arguments: Field) -> Self {
        let mut draft = Self::new(id, name);
        draft.state(arguments);
        draft
    }

    /// Stands for something that is shaped like a call, so that no other call runs without it.
    pub fn unread(message: impl Into<String>) -> Self {
        let fault = Fault { rule: Rule::UnreadCall, message: message.into() };
        Self { faults: vec![fault], ..Self::default() }
    }

    /// Notes that it is no function's call. `kind` is its type, as JSON.
    pub fn mark_foreign(&mut self, kind: &str) {
        self.envelope.is_foreign = true;
        self.envelope.fields.set("type", kind);
        self.fault(Rule::MalformedCall, "it is not a function call with JSON arguments");
    }

    /// Takes all of the arguments at once.
    pub fn state(&mut self, arguments: Field) {
        if let Err(Ambiguous(message)) = self.arguments.state(arguments) {
            self.fault(Rule::AmbiguousCall, message);
        }
    }

    /// Only the first fault under each rule is kept.
    pub fn fault(&mut self, rule: Rule, message: impl Into<String>) {
        if !self.has_fault(rule) {
            self.faults.push(Fault { rule, message: message.into() });
        }
    }

    fn has_fault(&self, rule: Rule) -> bool {
        self.faults.iter().any(|fault| fault.rule == rule)
    }

    pub fn is_unread(&self) -> bool {
        self.has_fault(Rule::UnreadCall)
    }

    /// Whether it was read to its end with no fault.
    pub fn is_sound(&self) -> bool {
        self.faults.is_empty() && !self.is_open
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.name == other.name && is_same(self.arguments.text(), other.arguments.text())
    }
}
