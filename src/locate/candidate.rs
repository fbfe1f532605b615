//! A stretch of the reply that reads as a value, and what is known of it.

use std::cell::OnceCell;
use std::ops::Range;

use crate::json::{Kind, Tokens};
use crate::markup::{Place, Voice};
use crate::plan::Ending;
use crate::record::Edit;
use crate::record::emit;
use crate::rule::Rule;
use crate::text::{Slice, Text, is_among};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Scalar,
    Array,
    /// An object, or an array that starts with one.
    Keyed,
}

/// What a value asks of the text around it.
#[derive(Clone, Copy, Default)]
pub struct Demands {
    /// A closed fence surrounds it, so nothing later can be the rest of it.
    pub is_sealed: bool,
    /// It is the answer only if nothing but markup follows. Otherwise this is the doubt.
    pub to_be_last: Option<Rule>,
    /// It is a number, so only the end of its fence or tag shows that it has all its digits.
    pub needs_closer: bool,
    pub is_marked_call: bool,
    /// It stands in a fence, a code span or a block quote.
    pub is_framed: bool,
    pub is_in_unknown_tag: bool,
}

pub struct Candidate {
    pub span: Range<usize>,
    pub edits: Vec<Edit>,
    pub ending: Ending,
    pub place: Place,
    /// What the text on each side of it gives reason to doubt.
    pub doubt_before: Option<Rule>,
    pub doubt_after: Option<Rule>,
    /// What its place in the markup or in a sentence gives reason to doubt.
    pub misplaced: Option<Rule>,
    pub voice: Voice,
    pub demands: Demands,
    /// A later candidate stands where an answer would.
    pub(super) is_followed: bool,
    pub(super) json: OnceCell<String>,
}

impl Candidate {
    pub fn json(&self, text: Text) -> &str {
        self.json
            .get_or_init(|| emit::apply(text.bytes, self.span.clone(), &self.edits).into_owned())
    }

    pub fn is_proper(&self) -> bool {
        self.place >= Place::Line
    }

    pub fn is_trivial(&self) -> bool {
        self.doubt_before == Some(Rule::TrivialValue)
    }

    pub fn is_own(&self) -> bool {
        self.voice > Voice::Thought
    }

    /// The doubts about it that come from before its start.
    pub fn doubts_before(&self) -> impl Iterator<Item = Rule> + use<> {
        let disowned = (!self.is_own()).then_some(Rule::OtherVoice);
        self.doubt_before.into_iter().chain(disowned.or(self.misplaced))
    }

    /// Whether it has names or types for values, as code and descriptions of a format have.
    pub fn is_sketch(&self, text: Text) -> bool {
        let is_name = |edit: &Edit| {
            matches!(edit.rule, Rule::BareText | Rule::Set | Rule::MissingValue | Rule::Ellipsis)
        };
        self.edits.iter().any(is_name)
            && (self.place == Place::Aside
                || !text.bytes[self.span.clone()].iter().any(u8::is_ascii_digit))
    }

    pub fn is_cut(&self) -> bool {
        self.ending == Ending::Cut
    }

    /// Whether its brackets do not match, so that it may be part of something larger.
    pub fn is_unbalanced(&self) -> bool {
        self.is_cut()
            || self
                .edits
                .iter()
                .any(|edit| matches!(edit.rule, Rule::MissingOpener | Rule::StrayBracket))
    }

    pub fn is_guessed(&self) -> bool {
        self.edits.iter().any(Edit::is_lossy)
    }

    /// Its shape, and its first key if it has one. This reads up to three tokens, which may be long.
    pub fn outline(&self, text: Text) -> (Shape, Option<&str>) {
        let json = self.json(text);
        let mut tokens = Tokens::new(json).take(3).skip_while(|token| token.kind == Kind::Array);
        match tokens.next().map(|token| token.kind) {
            Some(Kind::Object) => {
                let key = tokens.next().filter(|token| token.kind == Kind::Key);
                (Shape::Keyed, key.map(|key| json.part(key.span)))
            }
            _ if json.starts_with('[') => (Shape::Array, None),
            _ => (Shape::Scalar, None),
        }
    }

    /// Whether every value in it is a blank to fill in, as in the format that a prompt shows.
    pub fn is_template(&self, text: Text) -> bool {
        if self.span.len() < "[..]".len() {
            return false;
        }
        let json = self.json(text);
        let (mut key, mut blanks) = ("", 0);
        for token in Tokens::new(json) {
            let written = json.part(token.span);
            match token.kind {
                Kind::Key => key = written,
                Kind::String if is_blank_to_fill(written.trim_matches('"')) => blanks += 1,
                // These can also be data, so they are a template only before the answer.
                Kind::String
                    if self.is_followed && names_a_type(written.trim_matches('"'), key) =>
                {
                    blanks += 1
                }
                Kind::Scalar
                    if written == "null"
                        && self.edits.iter().take(64).any(|edit| edit.rule == Rule::Ellipsis) =>
                {
                    blanks += 1
                }
                Kind::String | Kind::Scalar => return false,
                _ => {}
            }
        }
        blanks > 0
    }
}

fn is_blank_to_fill(value: &str) -> bool {
    value.len() >= 3 && value.chars().all(|character| "_.…".contains(character))
        || placeholder(value).is_some_and(|name| name.contains(' '))
}

fn names_a_type(value: &str, key: &str) -> bool {
    placeholder(value).is_some()
        || !key.contains("type")
            && is_among(value.as_bytes(), "string number integer boolean str int float bool")
}

/// The words of `<your answer>`, which is not a tag of HTML.
fn placeholder(value: &str) -> Option<&str> {
    let name = value.strip_prefix('<')?.strip_suffix('>')?;
    (!name.contains(['<', '/', '=', '@', '|']) && !is_among(name.as_bytes(), "br hr p b i"))
        .then_some(name)
}
