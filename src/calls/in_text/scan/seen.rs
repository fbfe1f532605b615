//! What a scan keeps of the text behind it, beside its calls.

use std::ops::Range;

use super::fences::{FenceEnds, FenceLine, SoleFence};
use crate::calls::in_text::shown::Markup;
use crate::calls::in_text::written::UnmarkedCall;
use crate::rule::{Rule, RuleSet};

/// So many restarts forget the brackets that are open. Each may read all the rest of the text again.
const MOST_CLEAN_RESTARTS: u64 = 4;

#[derive(Default)]
pub struct Seen {
    /// More text may come.
    pub(super) is_growing: bool,
    pub markup: Markup,
    /// The part of the markup that is reasoning after a call.
    pub(super) later_reasoning: Vec<Range<usize>>,
    /// The writer's own words since the last call.
    pub(super) prose: Vec<Range<usize>>,
    /// Where the stretch of prose that is open started.
    pub(super) prose_start: usize,
    /// The first of the calls that the prose follows.
    pub(super) last_calls: usize,
    /// Where the last call that was read ends.
    pub(super) calls_end: usize,
    /// The first call that has no marker.
    pub(super) unmarked: Option<UnmarkedCall>,
    /// Why each call from here on is in doubt.
    pub(super) doubt: Option<Doubt>,
    pub(super) section: Option<Section>,
    /// The fence that is open holds all of the answer, or all but a lead-in.
    pub(super) fence: Option<SoleFence>,
    pub last_fence: FenceLine,
    pub(super) fence_ends: FenceEnds,
    /// Brackets before here have been looked at as a whole.
    pub(super) skips_until: usize,
    /// Brackets before here stand in one that was tried as calls, and was none.
    pub(super) no_calls_until: usize,
    /// A special token has opened the answer, and a model that has such tokens marks its calls too.
    pub(super) is_answering: bool,
    /// The cosmetic rules that what stands around the calls falls under.
    pub(super) around: RuleSet,
    /// How often all that came before has proved to be reasoning.
    pub restarts: u64,
    /// Where the calls started that a restart of this scan, or this fork, has forgotten.
    pub forgotten_from: Option<usize>,
    /// Where a value starts that is still open, and may prove to be a call.
    pub open_value: Option<usize>,
}

/// An open marker that holds the markers of calls, such as `<function_calls>`.
#[derive(Clone, Copy)]
pub struct Section {
    /// Where its contents start.
    pub start: usize,
    pub calls_before: usize,
}

/// A reason to refuse a call for where it stands.
#[derive(Clone, Copy)]
pub struct Doubt {
    pub rule: Rule,
    pub message: &'static str,
}

impl Seen {
    /// For a text that is still arriving.
    pub fn growing() -> Self {
        Self { is_growing: true, ..Self::default() }
    }

    /// For a scan that looks ahead from here. It gathers its own markup.
    pub fn fork(&self) -> Self {
        Self {
            prose: Vec::new(),
            later_reasoning: Vec::new(),
            unmarked: None,
            forgotten_from: None,
            markup: self.markup.fork(),
            ..*self
        }
    }

    /// Forgets the calls and the words before `at`, which have proved to be no part of the answer.
    pub(super) fn restart(&mut self, at: usize) {
        self.restarts += 1;
        self.forgotten_from = self.forgotten_from.or(self.markup.calls_from);
        self.markup.calls_from = None;
        self.prose.clear();
        self.prose_start = at;
        self.last_calls = 0;
        self.calls_end = 0;
        self.unmarked = None;
        self.doubt = None;
        self.section = None;
        self.fence = None;
        if self.restarts <= MOST_CLEAN_RESTARTS {
            self.skips_until = 0;
            self.no_calls_until = 0;
        }
    }
}

impl Doubt {
    pub const ONLY_AN_EXAMPLE: Self = Self {
        rule: Rule::AmbiguousCall,
        message: "the call may be only a quoted example; write it on its own lines",
    };
    pub const OPEN_REASONING: Self = Self {
        rule: Rule::AmbiguousCall,
        message: "the call may stand in reasoning that is still open",
    };
    pub const OPEN_JSON: Self = Self {
        rule: Rule::AmbiguousCall,
        message: "the call may be only a part of the JSON before it",
    };
    pub const UNKNOWN_TAG: Self = Self {
        rule: Rule::UnknownTag,
        message: "the call stands in an unknown tag; write it by itself",
    };
    pub const UNKNOWN_TOKEN: Self = Self {
        rule: Rule::UnknownMarker,
        message: "the text holds a special token that may start reasoning",
    };
}
