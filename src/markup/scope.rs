//! The elements, the turn and the label that are open at a point of the text.

use super::harmony;
use super::marker::{Marker, Side};
use super::table::{Reach, Role};
use crate::lexicon;

/// Past this depth, only someone else's voice is still noted.
const DEEPEST: usize = 32;

/// Whose words stand at a point. Earlier is further from being the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Voice {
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Whole,
    /// Or something unknown.
    Part,
}

#[derive(Clone, Default)]
pub struct Scope {
    elements: Vec<Element>,
    turn: Option<Role>,
    /// It lasts to the end of its paragraph.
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

impl Scope {
    /// Returns `false` for a closer that nothing opened.
    pub fn follow(&mut self, marker: &Marker) -> bool {
        let Marker { ref name, role, is_token, .. } = *marker;
        match (marker.reach, marker.side) {
            (Reach::Turn | Reach::EndOfTurn, _) => {
                // A call ends no turn, and no token ends the element of someone who may be quoting it.
                let is_call = role == Some(Role::Call) && name != harmony::NAME;
                if !is_call {
                    self.elements.retain(|element| element.role == Some(Role::Speaker));
                    self.label = None;
                }
                if !is_call || self.turn != Some(Role::Speaker) {
                    self.turn = role.filter(|_| marker.reach == Reach::Turn);
                }
            }
            (Reach::Element, Side::Opens) => {
                if self.elements.len() < DEEPEST
                    || role == Some(Role::Speaker) && !self.is_quoting()
                {
                    self.elements.push(Element { name: name.clone(), role, is_token });
                }
                self.tags_seen += usize::from(!is_token && role != Some(Role::Padding));
            }
            (Reach::Element, Side::Closes) => {
                let opener = self.elements.iter().rposition(|element| element.name == *name);
                // A closer with another name still ends a tag that is not a speaker's.
                let innermost =
                    self.elements.last().filter(|last| last.role != Some(Role::Speaker));
                let depth = opener.or(innermost.map(|_| self.elements.len() - 1));
                let speaker =
                    self.elements.iter().rposition(|open| open.role == Some(Role::Speaker));
                if let Some(depth) = depth.filter(|&depth| {
                    speaker.is_none_or(|at| at <= depth) || role == Some(Role::Speaker)
                }) {
                    self.elements.truncate(depth);
                }
                return opener.is_some();
            }
            _ => {}
        }
        true
    }

    /// Leaves the call that `marker` began.
    pub fn leave(&mut self, marker: &Marker) {
        if marker.side == Side::Opens {
            self.elements.pop_if(|last| last.name == marker.name);
        }
        self.turn = self.turn.filter(|&turn| turn != Role::Call);
    }

    pub fn is_quoting(&self) -> bool {
        self.turn == Some(Role::Speaker) || self.has(Some(Role::Speaker))
    }

    fn has(&self, role: Option<Role>) -> bool {
        self.elements.iter().any(|element| element.role == role)
    }

    pub fn is_in_call(&self) -> bool {
        self.elements.iter().any(|element| {
            element.role == Some(Role::Call) && (element.is_token || element.name.contains("call"))
        })
    }

    /// `<python>` or `<action>` may be any tag, where these are only a call's.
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

    /// Whether a plain tag is open, which a value must fill, and whether it holds a whole answer or call.
    pub fn tag(&self) -> Option<Holds> {
        let is_plain = |element: &&Element| {
            !element.is_token && !matches!(element.role, Some(Role::Padding | Role::Speaker))
        };
        self.elements.last().filter(is_plain).map(|element| match element.role {
            Some(Role::Answer | Role::Call) => Holds::Whole,
            _ => Holds::Part,
        })
    }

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
