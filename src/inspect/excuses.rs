//! Judges a marker by where it came from and what its string is for. This runs only once there is a
//! finding, and what it cannot tell stays one.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;

use super::Finding;
use super::blanks::{Blankness, blankness};
use super::layout::{Layout, is_prose};
use super::purpose::Purpose;
use super::stand_ins::{SHORTENED, says_code_is_omitted};
use crate::json::{Kind, Node, Place, decode};
use crate::markup::{self, Role};
use crate::rule::Rule;
use crate::text::{Slice, first_line, words_in};

/// So many members of an object are read for what they say of each other.
const MOST_NEIGHBOURS: usize = 32;
/// So many containers around a string are.
const MOST_LEVELS: usize = 4;
/// So many markers of one value are looked up in the request.
const MOST_LOOKUPS: usize = 200;

const LOST: &str = "\u{FFFD}";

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
    lookups: Cell<usize>,
    /// The string of the last finding. A string's findings come together.
    last: RefCell<Option<Studied<'a>>>,
}

/// A string, with what its neighbours say of it.
struct Studied<'a> {
    place: Place<'a>,
    text: Cow<'a, str>,
    key: Cow<'a, str>,
    purpose: Option<Purpose>,
    layout: OnceCell<Layout>,
    /// An offset in the string as it is written, and the same in `text`.
    cursor: Cell<(usize, usize)>,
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

    /// `place` is where the finding starts.
    pub fn excuse(&self, finding: &Finding, place: Place<'a>) -> bool {
        if place.node().kind() != Kind::String {
            return false;
        }
        let mut last = self.last.borrow_mut();
        last.take_if(|last| last.place.node().span() != place.node().span());
        let string = last.get_or_insert_with(|| Studied::at(place));
        let at = string.decoded_offset(finding.span.start);
        string.shape_excuses(finding.rule, at)
            || self.evidence.is_some_and(|evidence| {
                self.lookups.replace(self.lookups.get() + 1) < MOST_LOOKUPS
                    && string.request_excuses(evidence, finding.rule, at)
            })
    }
}

impl<'a> Studied<'a> {
    fn at(place: Place<'a>) -> Self {
        let key = place.and_ancestors().take(MOST_LEVELS).find_map(Place::key).unwrap_or_default();
        let (text, purpose) = (decode(place.node().text()), Purpose::of(&key));
        Self { place, text, key, purpose, layout: OnceCell::new(), cursor: Cell::new((1, 0)) }
    }

    fn decoded_offset(&self, in_output: usize) -> usize {
        let node = self.place.node();
        let written = (in_output - node.span().start).max(1);
        let (from, decoded) =
            Some(self.cursor.get()).filter(|at| at.0 <= written).unwrap_or((1, 0));
        let decoded =
            decoded + decode(&["\"", node.text().part(from..written), "\""].concat()).len();
        self.cursor.set((written, decoded));
        if self.text.is_char_boundary(decoded) { decoded } else { 0 }
    }

    fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| Layout::of(&self.text))
    }

    /// The nearest string with this purpose, in its own object or in one around that.
    fn neighbour(&self, purpose: Purpose, levels: usize) -> Option<Node<'a>> {
        let containers = self.place.and_ancestors().skip(1).take(levels).map(Place::node);
        let objects = containers.filter(|container| container.kind() == Kind::Object);
        let mut members = objects.flat_map(|object| object.members().take(MOST_NEIGHBOURS));
        let is_it = |(key, value): &(Node, Node)| {
            value.kind() == Kind::String
                && value.span() != self.place.node().span()
                && Purpose::of(&decode(key.text())) == Some(purpose)
        };
        members.find(is_it).map(|(_, value)| value)
    }

    fn target(&self) -> Option<Cow<'a, str>> {
        self.neighbour(Purpose::Path, MOST_LEVELS).map(|path| decode(path.text()))
    }

    /// Whether it is only looked for. `old_summary` in a record is not.
    fn is_sought(&self) -> bool {
        match self.purpose {
            Some(Purpose::Sought) => true,
            Some(Purpose::Replaced) => {
                self.neighbour(Purpose::Replacement, 1).is_some()
                    || self.key.starts_with("old") && self.target().is_some()
            }
            _ => false,
        }
    }

    fn is_body(&self) -> bool {
        self.purpose == Some(Purpose::Body)
            || self.purpose != Some(Purpose::Path) && self.is_of_file()
    }

    /// Whether it is text that an edit of a file looks for or puts in.
    fn is_of_file(&self) -> bool {
        use Purpose::*;
        matches!(self.purpose, Some(Replaced | Replacement | Sought | Literal))
            && self.target().is_some()
    }

    /// `at` is where in the text the finding starts.
    fn shape_excuses(&self, rule: Rule, at: usize) -> bool {
        let is_searched = || self.is_sought() || self.purpose == Some(Purpose::Pattern);
        match rule {
            Rule::OmittedCode => {
                let shows_code = || self.target().is_none_or(|target| is_prose(&target));
                let only_has_dots =
                    || !says_code_is_omitted(first_line(&self.text.as_bytes()[at..]));
                is_searched()
                    || self.layout().is_remark(at) && only_has_dots()
                    || self.layout().takes_out(at)
                    || self.layout().sketches(at) && shows_code()
            }
            Rule::TruncationMarker => is_searched() || self.takes_out_last_line(),
            // One that goes on with the next argument has swallowed it.
            Rule::LeakedMarkup => {
                self.is_sought() && self.neighbour(Purpose::Replacement, 1).is_some()
                    || self.takes_out_last_line() && self.markers(rule, at).len() == 1
            }
            Rule::Placeholder | Rule::OnlyPlaceholders => self.is_sought() && !self.names_key(),
            Rule::ControlInWord => self.is_sought() || self.purpose == Some(Purpose::Keystrokes),
            Rule::OmittedItems => self.purpose == Some(Purpose::Command) && self.text == "...",
            Rule::LinkedName => !matches!(self.purpose, Some(Purpose::Path | Purpose::Command)),
            Rule::PathEscape => self.is_layout(at),
            _ => false,
        }
    }

    fn takes_out_last_line(&self) -> bool {
        self.layout().takes_out(self.text.trim_end().len().saturating_sub(1))
    }

    fn names_key(&self) -> bool {
        blankness(&self.key, &self.text) == Blankness::NamesKey
    }

    /// Whether the control character at `at` parts the lines or the cells of a file, or is typed.
    fn is_layout(&self, at: usize) -> bool {
        let is_table =
            || self.target().is_some_and(|path| path.ends_with(".tsv") || path.ends_with(".csv"));
        match self.text.as_bytes().get(at) {
            Some(b'\n' | b'\t') if self.purpose == Some(Purpose::Keystrokes) => true,
            Some(b'\n') => self.is_body(),
            Some(b'\t') => self.is_body() && (self.is_in_bare_line(at) || is_table()),
            _ => false,
        }
    }

    /// A path in a sentence or a command has a space before it.
    fn is_in_bare_line(&self, at: usize) -> bool {
        let mut before = self.text.as_bytes()[..at].iter().rev().take(256);
        before.find(|byte| b" \n\\".contains(byte)).is_none_or(|&byte| byte == b'\n')
    }

    fn request_excuses(&self, evidence: &dyn Evidence, rule: Rule, at: usize) -> bool {
        let is_blank = matches!(rule, Rule::Placeholder | Rule::OnlyPlaceholders);
        // `<owner>` in a description only shows the form of a value.
        let is_variable = is_blank && self.text.starts_with(['{', '$']);
        let may_be_asked =
            is_variable || matches!(rule, Rule::OmittedCode | Rule::TruncationMarker);
        let names_key = is_blank && self.names_key();
        let is_excused = |span| {
            let is_in_patch = self.layout().is_patch;
            let marker = Marker { rule, text: &self.text, span, is_in_patch, names_key };
            may_be_asked && evidence.asks_for(&marker, &self.place.pointer())
                || evidence.user_gave(&marker, &self.key)
                || may_be_copied(&marker)
                    && (evidence.was_read(&marker) || self.keeps(evidence, &marker))
        };
        self.markers(rule, at).into_iter().all(is_excused)
    }

    /// Whether an edit keeps a marker that the text it replaces has too, and that one was read.
    fn keeps(&self, evidence: &dyn Evidence, marker: &Marker) -> bool {
        let replaced =
            [Purpose::Replaced, Purpose::Sought].map(|purpose| self.neighbour(purpose, 1));
        let Some(old) = replaced.into_iter().flatten().next() else { return false };
        let (old, words) = (decode(old.text()), marker.text.part(marker.span.clone()).trim());
        let was_read = |at: usize| {
            evidence.was_read(&Marker { text: &old, span: at..at + words.len(), ..marker.clone() })
        };
        self.text.matches(words).count() <= old.matches(words).count()
            && old.find(words).is_some_and(was_read)
    }

    /// The parts of the text that a finding is about. There is at least one.
    fn markers(&self, rule: Rule, at: usize) -> Vec<Range<usize>> {
        let (text, end) = (&*self.text, self.text.trim_end().len());
        let line_at = |at: usize| {
            let start = text.part(..at).rfind('\n').map_or(0, |at| at + 1);
            start..text.part(at..).find('\n').map_or(text.len(), |len| at + len)
        };
        let last_opened_by = |marks: &[char]| text.part(..end).rfind(marks).map(|start| start..end);
        let mut spans = Vec::from_iter(match rule {
            Rule::OmittedCode => Some(line_at(at)),
            Rule::TruncationMarker => last_opened_by(&['[', '(', '<', '（']),
            Rule::LeakedMarkup if !text.contains("to=") => {
                last_opened_by(&['<']).filter(|_| text.part(..end).ends_with('>'))
            }
            _ => None,
        });
        spans.extend(
            first_call_tag(text).filter(|_| rule == Rule::LeakedMarkup && !text.contains("to=")),
        );
        // A terminal code or a NUL is never copied, since the file would not show it.
        if rule == Rule::ControlInWord && !text.contains(['\0', '\x1B']) {
            spans.extend(
                text.match_indices(LOST).map(|(at, lost)| at..at + lost.len()).take(MOST_LOOKUPS),
            );
            spans.extend((spans.len() == MOST_LOOKUPS).then_some(0..text.len()));
        }
        spans.dedup();
        if spans.is_empty() { Vec::from_iter(Some(0..text.len())) } else { spans }
    }
}

fn first_call_tag(text: &str) -> Option<Range<usize>> {
    text.match_indices('<').find_map(|(at, _)| {
        let tag = markup::marker(&text.as_bytes()[at..])?;
        matches!(tag.role, Some(Role::Call | Role::Argument)).then_some(at..at + tag.len)
    })
}

/// What a tool cut from its result is lost if the note of that is written back.
fn may_be_copied(Marker { rule, text, span, .. }: &Marker) -> bool {
    let words = text.part(span.clone());
    let is_note_of_cut = || words.contains(char::is_numeric) || SHORTENED.any_of(&words_in(words));
    *rule == Rule::LeakedMarkup || words == LOST || *rule == Rule::OmittedCode && !is_note_of_cut()
}
