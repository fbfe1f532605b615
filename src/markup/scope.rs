//! The elements, the turn and the label that are open at a point of the text.

use super::harmony;
use super::marker::{Marker, Side};
use super::table::{Reach, Role};
use crate::lexicon;

/// Past this depth, only someone else's voice is still noted.
const DEEPEST: usize = 32;

/// Whose words stand at a point. An earlier variant is further from being the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Voice {
    /// Someone else's, or something that the writer only shows.
    Other,
    /// The writer's thoughts, under a label and not in a block of reasoning.
    Thought,
    /// In an unknown tag or a block quote, which may be either's.
    Unknown,
    Call,
    /// In a tag or a turn that holds the answer.
    Answer,
    Plain,
}

/// What a plain tag holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    /// An answer or a call.
    Whole,
    /// An argument, or something unknown.
    Part,
}

#[derive(Clone, Default)]
pub struct Scope {
    elements: Vec<Element>,
    turn: Option<Role>,
    /// The role of a label such as `Thought:`, which lasts to the end of its paragraph.
    pub label: Option<Role>,
    /// How many plain tags have opened, apart from those for layout.
    pub tags_seen: usize,
}

#[derive(Clone)]
struct Element {
    name: String,
    role: Option<Role>,
    is_token: bool,
}

impl Element {
    fn is_speaker(&self) -> bool {
        self.role == Some(Role::Speaker)
    }
}

impl Scope {
    /// Returns `false` for a closer that nothing opened.
    pub fn follow(&mut self, marker: &Marker) -> bool {
        match (marker.reach, marker.side) {
            (Reach::Turn | Reach::EndOfTurn, _) => self.change_turn(marker),
            (Reach::Element, Side::Opens) => self.open(marker),
            (Reach::Element, Side::Closes) => return self.close(marker),
            _ => {}
        }
        true
    }

    fn change_turn(&mut self, marker: &Marker) {
        // A call such as `<|python_tag|>` ends no turn, and in someone else's it stays theirs.
        let is_call = marker.role == Some(Role::Call) && marker.name != harmony::NAME;
        if is_call && self.turn == Some(Role::Speaker) {
            return;
        }
        if !is_call {
            // No token ends the element of someone who may be quoting it.
            self.elements.retain(Element::is_speaker);
            self.label = None;
        }
        self.turn = if marker.reach == Reach::Turn { marker.role } else { None };
    }

    fn open(&mut self, opener: &Marker) {
        let Marker { ref name, role, is_token, .. } = *opener;
        let starts_quoting = || role == Some(Role::Speaker) && !self.is_quoting();
        if self.elements.len() < DEEPEST || starts_quoting() {
            self.elements.push(Element { name: name.clone(), role, is_token });
        }
        if !is_token && role != Some(Role::Padding) {
            self.tags_seen += 1;
        }
    }

    /// Returns whether an element of that name was open.
    fn close(&mut self, closer: &Marker) -> bool {
        let Some(depth) = self.elements.iter().rposition(|open| open.name == closer.name) else {
            // A closer with another name still ends a tag that is not a speaker's.
            self.elements.pop_if(|innermost| !innermost.is_speaker());
            return false;
        };
        // In `<answer><quote></answer>`, the closer is a part of what is quoted.
        let is_quoted = self.elements[depth + 1..].iter().any(Element::is_speaker);
        if !is_quoted || closer.role == Some(Role::Speaker) {
            self.elements.truncate(depth);
        }
        true
    }

    /// Leaves the call that `marker` began.
    pub fn leave(&mut self, marker: &Marker) {
        if marker.side == Side::Opens {
            self.elements.pop_if(|last| last.name == marker.name);
        }
        if self.turn == Some(Role::Call) {
            self.turn = None;
        }
    }

    /// Whether a turn or an element of someone else's is open.
    pub fn is_quoting(&self) -> bool {
        self.turn == Some(Role::Speaker) || self.elements.iter().any(Element::is_speaker)
    }

    /// Whether an element is open that is plainly a call's: a token, or a tag such as `<tool_call>`.
    pub fn is_in_call(&self) -> bool {
        self.elements.iter().any(|element| {
            element.role == Some(Role::Call) && (element.is_token || element.name.contains("call"))
        })
    }

    /// Whether a marker is open that only a call has. `<python>` or `<action>` may be any tag.
    pub fn is_in_marked_call(&self) -> bool {
        let is_tag_of_call = ["function", "invoke", "tool_use"].iter().any(|name| self.is_in(name));
        self.turn == Some(Role::Call) || self.is_in_call() || is_tag_of_call
    }

    /// Whether a plain tag is open that has no role and no stock name.
    pub fn is_in_unknown_tag(&self) -> bool {
        let mut plain = self.elements.iter().filter(|open| !open.is_token && open.role.is_none());
        plain.any(|open| !lexicon::is_label(open.name.as_bytes()))
    }

    pub fn is_in_element(&self) -> bool {
        !self.elements.is_empty()
    }

    pub fn is_in(&self, name: &str) -> bool {
        self.elements.iter().any(|element| element.name == name)
    }

    /// What the innermost element holds, if it is a plain tag. A value must fill such a tag.
    pub fn tag(&self) -> Option<Holds> {
        let innermost = self.elements.last()?;
        if innermost.is_token {
            return None;
        }
        match innermost.role {
            Some(Role::Padding | Role::Speaker) => None,
            Some(Role::Answer | Role::Call) => Some(Holds::Whole),
            Some(Role::Reasoning | Role::Argument) | None => Some(Holds::Part),
        }
    }

    /// Of the voices of the open elements, the turn and `label`, the furthest from an answer.
    pub fn voice(&self, label: Option<Role>) -> Voice {
        let of_role = |role| match role {
            Some(Role::Speaker) => Voice::Other,
            Some(Role::Reasoning) => Voice::Thought,
            None | Some(Role::Argument) => Voice::Unknown,
            Some(Role::Call) => Voice::Call,
            Some(Role::Answer) => Voice::Answer,
            Some(Role::Padding) => Voice::Plain,
        };
        let label = label.filter(|&role| role != Role::Answer);
        let roles = self.elements.iter().map(|element| element.role);
        let others = self.turn.into_iter().chain(label).map(Some);
        roles.chain(others).map(of_role).min().unwrap_or(Voice::Plain)
    }

    /// Whether the innermost tag says that it holds the answer.
    pub fn names_answer(&self) -> bool {
        self.elements.last().is_some_and(|element| element.role == Some(Role::Answer))
    }
}
