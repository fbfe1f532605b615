//! Judges a marker by where it came from and what its string is for. This runs only once there is a
//! finding, and what it cannot tell stays one.

mod layout;
mod request;
mod shape;
mod studied;

use std::cell::{Cell, RefCell};
use std::ops::Range;

use super::Finding;
use crate::json::{Kind, Place};
use crate::rule::Rule;
use studied::Studied;

/// So many markers of one value are looked up in the request.
const MOST_LOOKUPS: usize = 200;

/// A marker in a string, to be looked up in the request.
#[derive(Clone)]
pub struct Marker<'a> {
    pub rule: Rule,
    /// All of the string, decoded.
    pub text: &'a str,
    pub span: Range<usize>,
    /// Each line starts with a patch's mark.
    pub is_in_patch: bool,
    /// It is a blank that names its own key.
    pub names_key: bool,
}

/// What the request for a value shows.
pub trait Evidence: Send + Sync + std::fmt::Debug {
    /// Whether the tool, or the schema at `path`, asks for such a marker.
    fn asks_for(&self, marker: &Marker, path: &str) -> bool;

    /// Whether the user gave the whole string, as something to use under `key`.
    fn user_gave(&self, marker: &Marker, key: &str) -> bool;

    /// Whether a tool's result has the marker with the text next to it.
    fn was_read(&self, marker: &Marker) -> bool;
}

pub struct Excuses<'a> {
    evidence: Option<&'a dyn Evidence>,
    /// How many findings have come as far as the request.
    lookups: Cell<usize>,
    /// The string of the last finding. A string's findings come together.
    last: RefCell<Option<Studied<'a>>>,
}

impl<'a> Excuses<'a> {
    pub fn new(evidence: Option<&'a dyn Evidence>) -> Self {
        Self { evidence, lookups: Cell::new(0), last: RefCell::new(None) }
    }

    /// Whether anything could make a finding of this rule innocent.
    pub fn exist_for(rule: Rule) -> bool {
        use Rule::*;
        matches!(
            rule,
            OmittedCode
                | TruncationMarker
                | LeakedMarkup
                | Placeholder
                | OnlyPlaceholders
                | OmittedItems
                | ControlInWord
                | PathEscape
                | UnintendedEscape
                | LinkedName
        )
    }

    /// Whether the finding is innocent. `place` is where it starts.
    pub fn excuse(&self, finding: &Finding, place: Place<'a>) -> bool {
        if place.node().kind() != Kind::String {
            return false;
        }
        let mut last = self.last.borrow_mut();
        if last.as_ref().is_some_and(|last| last.place.node().span() != place.node().span()) {
            *last = None;
        }
        let string = last.get_or_insert_with(|| Studied::at(place));
        let at = string.decoded_offset(finding.span.start);
        if string.shape_excuses(finding.rule, at) {
            return true;
        }
        let Some(evidence) = self.evidence else { return false };
        self.lookups.set(self.lookups.get() + 1);
        self.lookups.get() <= MOST_LOOKUPS && string.request_excuses(evidence, finding.rule, at)
    }
}
