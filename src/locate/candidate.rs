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

/// So many of a value's first edits are searched for an ellipsis.
const EDITS_IN_SIGHT: usize = 64;
/// `[`, `{` and a key.
const TOKENS_IN_OUTLINE: usize = 3;

pub struct Candidate {
    pub span: Range<usize>,
    pub edits: Vec<Edit>,
    pub ending: Ending,
    pub place: Place,
    /// What the text before it gives reason to doubt.
    pub doubt_before: Option<Rule>,
    /// What the text after it does.
    pub doubt_after: Option<Rule>,
    /// What its place in the markup or in a sentence gives reason to doubt.
    pub misplaced: Option<Rule>,
    pub voice: Voice,
    pub demands: Demands,
    /// A later candidate stands where an answer would.
    pub(super) is_followed: bool,
    pub(super) json: OnceCell<String>,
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

/// What the first tokens of a value show.
#[derive(Clone, Copy)]
pub struct Outline<'a> {
    pub shape: Shape,
    /// With its quotes.
    pub first_key: Option<&'a str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Scalar,
    Array,
    /// An object, or an array that starts with one.
    Keyed,
}

impl Outline<'_> {
    pub const SCALAR: Self = Self { shape: Shape::Scalar, first_key: None };
}

impl Candidate {
    pub fn written<'a>(&self, text: Text<'a>) -> &'a [u8] {
        &text.bytes[self.span.clone()]
    }

    pub fn json(&self, text: Text) -> &str {
        self.json
            .get_or_init(|| emit::apply(text.bytes, self.span.clone(), &self.edits).into_owned())
    }

    pub fn is_on_own_line(&self) -> bool {
        self.place >= Place::Line
    }

    /// Whether it is more likely a citation or a checkbox, as in `see [1]`.
    pub fn is_trivial(&self) -> bool {
        self.doubt_before == Some(Rule::TrivialValue)
    }

    /// Whether it is neither trivial nor a template.
    pub fn is_data(&self, text: Text) -> bool {
        !self.is_trivial() && !self.is_template(text)
    }

    /// Whether the writer gives it, and neither quotes it nor only thinks it.
    pub fn is_own(&self) -> bool {
        self.voice > Voice::Thought
    }

    /// The doubts about it that come from before its start.
    pub fn doubts_before(&self) -> impl Iterator<Item = Rule> + use<> {
        let of_place = if self.is_own() { self.misplaced } else { Some(Rule::OtherVoice) };
        self.doubt_before.into_iter().chain(of_place)
    }

    /// Whether it has names or types for values, as code and descriptions of a format have:
    /// `{name: string}`.
    pub fn is_sketch(&self, text: Text) -> bool {
        let is_name = |edit: &Edit| {
            matches!(edit.rule, Rule::BareText | Rule::Set | Rule::MissingValue | Rule::Ellipsis)
        };
        let has_digits = || self.written(text).iter().any(u8::is_ascii_digit);
        self.edits.iter().any(is_name) && (self.place == Place::Aside || !has_digits())
    }

    /// Whether it goes on past the window.
    pub fn is_paused(&self) -> bool {
        self.ending == Ending::Paused
    }

    pub fn is_cut(&self) -> bool {
        self.ending == Ending::Cut
    }

    /// Whether its brackets do not match, so that it may be part of something larger.
    pub fn is_unbalanced(&self) -> bool {
        let mends_bracket =
            |edit: &Edit| matches!(edit.rule, Rule::MissingOpener | Rule::StrayBracket);
        self.is_cut() || self.edits.iter().any(mends_bracket)
    }

    pub fn is_guessed(&self) -> bool {
        self.edits.iter().any(Edit::is_lossy)
    }

    /// This reads only a few tokens, but they may be long.
    pub fn outline(&self, text: Text) -> Outline<'_> {
        let json = self.json(text);
        let mut tokens =
            Tokens::new(json).take(TOKENS_IN_OUTLINE).skip_while(|token| token.kind == Kind::Array);
        if tokens.next().is_some_and(|token| token.kind == Kind::Object) {
            let key = tokens.next().filter(|token| token.kind == Kind::Key);
            Outline { shape: Shape::Keyed, first_key: key.map(|key| json.part(key.span)) }
        } else if json.starts_with('[') {
            Outline { shape: Shape::Array, first_key: None }
        } else {
            Outline::SCALAR
        }
    }

    /// Whether every value in it is a blank to fill in, as in the format that a prompt shows.
    pub fn is_template(&self, text: Text) -> bool {
        if self.span.len() < "[..]".len() {
            return false;
        }
        let json = self.json(text);
        let mut key = "";
        let mut has_blank = false;
        for token in Tokens::new(json) {
            let written = json.part(token.span);
            match token.kind {
                Kind::Key => key = written,
                Kind::String if self.stands_for_text(written, key) => has_blank = true,
                // The repair of `{"n": ...}` has a `null`.
                Kind::Scalar if written == "null" && self.has_ellipsis() => has_blank = true,
                Kind::String | Kind::Scalar => return false,
                _ => {}
            }
        }
        has_blank
    }

    fn stands_for_text(&self, written: &str, key: &str) -> bool {
        let value = written.trim_matches('"');
        // The name of a type can also be data, so it makes a template only before the answer.
        is_blank_to_fill(value) || self.is_followed && names_a_type(value, key)
    }

    fn has_ellipsis(&self) -> bool {
        self.edits.iter().take(EDITS_IN_SIGHT).any(|edit| edit.rule == Rule::Ellipsis)
    }
}

/// `...`, `___` or `<your answer>`
fn is_blank_to_fill(value: &str) -> bool {
    let is_dotted =
        value.len() >= "...".len() && value.chars().all(|character| "_.…".contains(character));
    is_dotted || placeholder(value).is_some_and(|name| name.contains(' '))
}

/// `<name>` or `string`. Under a key such as `type`, the latter is data.
fn names_a_type(value: &str, key: &str) -> bool {
    const TYPES: &str = "string number integer boolean str int float bool";
    placeholder(value).is_some() || !key.contains("type") && is_among(value.as_bytes(), TYPES)
}

/// The words of `<your answer>`, which is not a tag of HTML.
fn placeholder(value: &str) -> Option<&str> {
    let name = value.strip_prefix('<')?.strip_suffix('>')?;
    let is_markup =
        name.contains(['<', '/', '=', '@', '|']) || is_among(name.as_bytes(), "br hr p b i");
    if is_markup { None } else { Some(name) }
}
