//! Calls written as JSON that holds both the name and the arguments.

use std::ops::Range;

use super::cursor::{Bracketed, Cursor};
use crate::calls::arguments::Arguments;
use crate::calls::assembler::Draft;
use crate::calls::field::Field;
use crate::json::{Kind, Node, Tree, brief, quote};
use crate::outcome::Outcome;
use crate::rule::Rule;
use crate::text::{Slice, count, is_among, is_word_byte};

/// The keys of an envelope that is read.
const NAMES: &str = "name tool_name";
const ARGUMENTS: &str = "arguments parameters args";
const IDS: &str = "id tool_call_id";
/// Keys that are not read, but show that something is a call.
const OTHER_NAMES: &str = "tool function action recipient_name";
const OTHER_ARGUMENTS: &str = "input action_input tool_input params";
/// At most so many bytes of white space and openers are passed to see what a value starts with.
const LONGEST_LEAD: usize = 256;

impl Cursor<'_> {
    /// An envelope, a list of them, or several in a row.
    pub fn envelopes(&mut self) -> Option<()> {
        let count = self.drafts.len();
        // A list may come only first.
        while (self.sees("{") || self.drafts.len() == count && self.sees_list_with(&['{', ']']))
            && self.envelope().is_some()
        {
            self.eat(";").or_else(|| self.eat(","));
        }
        (self.drafts.len() > count).then_some(())
    }

    /// Without a marker, only a name beside arguments shows that a value is a call.
    pub fn bare_envelopes(&mut self) -> Option<()> {
        let count = self.drafts.len();
        if !self.sees("{") && !self.sees_list_with(&['{']) {
            return None;
        }
        self.envelopes()?;
        let is_call = |draft: &Draft| {
            !draft.name.is_empty()
                && !draft.arguments.is_empty()
                && !is_definition(draft.arguments.text())
        };
        if self.drafts[count..].iter().any(is_call) {
            return Some(());
        }
        self.drafts.truncate(count);
        None
    }

    /// Whether a `[` is next, and then one of `marks`.
    fn sees_list_with(&self, marks: &[char]) -> bool {
        let inside = self.rest.trim_start().strip_prefix('[');
        inside.is_some_and(|inside| inside.trim_start().starts_with(marks))
    }

    /// Reads one envelope, or one list of them.
    fn envelope(&mut self) -> Option<()> {
        let Bracketed { text, is_open } = self.bracketed()?;
        let Ok(outcome) = self.options.syntax_only().repair(text) else {
            self.unreadable();
            return Some(());
        };
        let tree = Tree::new(outcome.json());
        let envelopes: Vec<_> = match tree.root().kind() {
            Kind::Array => tree.root().children().collect(),
            _ => vec![tree.root()],
        };
        let spans = outcome.input_spans(
            envelopes.iter().map(|&envelope| arguments_of(envelope).map_or(0..0, Node::span)),
        );
        let damage = if is_open { None } else { fault_around(&outcome, &spans) };
        for (&envelope, span) in envelopes.iter().zip(spans) {
            let mut draft = draft_of(envelope, text.get(span).unwrap_or_default());
            draft.is_open = is_open;
            if let Some(rule) = damage {
                let message = format!("the JSON around the arguments is damaged ({})", rule.name());
                draft.fault(Rule::MalformedCall, message);
            }
            self.drafts.push(draft);
        }
        Some(())
    }
}

/// `rest` without the white space and the `openers` that it starts with.
pub fn past_openers<'t>(rest: &'t str, openers: &[char]) -> &'t str {
    let is_lead = |&byte: &u8| byte.is_ascii_whitespace() || openers.contains(&char::from(byte));
    rest.part(rest.bytes().take(LONGEST_LEAD).take_while(is_lead).count()..)
}

/// Whether a value that has only begun may prove to be an envelope, or a list of calls in Python.
pub fn may_start_call(rest: &str) -> bool {
    let inside = past_openers(rest, &['[', '{', '"', '\'']).as_bytes();
    let (word, after) = inside.split_at(count(inside, |byte| is_word_byte(byte) || byte == b'.'));
    let keys = [NAMES, ARGUMENTS, IDS, OTHER_NAMES, OTHER_ARGUMENTS, "type"];
    match after.first() {
        None => true,
        Some(b'(') => rest.starts_with('['),
        Some(_) => keys.iter().any(|keys| is_among(word, keys)),
    }
}

/// Whether `before` ends in `"arguments": `, or the like.
pub fn ends_in_key_of_arguments(before: &str) -> bool {
    let Some(key) = before.trim_end().strip_suffix("\":") else { return false };
    ARGUMENTS.split(' ').any(|name| key.ends_with(name))
}

fn arguments_of(envelope: Node) -> Option<Node> {
    let mut entries = envelope.entries();
    entries.find(|(key, _)| is_among(key.as_bytes(), ARGUMENTS)).map(|(_, value)| value)
}

/// Whether `parameters` is a schema, as where a reply only lists its tools.
fn is_definition(parameters: &str) -> bool {
    serde_json::from_str::<serde_json::Value>(parameters)
        .is_ok_and(|schema| schema["type"] == "object" && schema["properties"].is_object())
}

/// Whether some object in `written` names a tool beside arguments, under any of the usual keys.
pub fn is_call_shaped(written: &str) -> bool {
    let mentions = |keys: &str| keys.split(' ').any(|key| written.contains(key));
    if !mentions(ARGUMENTS) && !mentions(OTHER_ARGUMENTS) {
        return false;
    }
    let Ok(outcome) = crate::engine::syntax::repair(written.as_bytes()) else { return false };
    let tree = Tree::new(outcome.json());
    let mut objects = tree.root().descendants().filter(|node| node.kind() == Kind::Object);
    objects.any(|object| has_name(object) && has_arguments(object))
}

fn has_name(object: Node) -> bool {
    object.entries().any(|(key, value)| {
        let is_name = is_among(key.as_bytes(), NAMES) || is_among(key.as_bytes(), OTHER_NAMES);
        is_name && value.kind() == Kind::String
    })
}

/// They may be an object, or a string that holds one.
fn has_arguments(object: Node) -> bool {
    object.entries().any(|(key, value)| {
        (is_among(key.as_bytes(), ARGUMENTS) || is_among(key.as_bytes(), OTHER_ARGUMENTS))
            && value.text().trim_start_matches('"').starts_with('{')
            && !is_definition(value.text())
    })
}

/// The arguments are taken as they were `written`, so that their repairs are recorded on the call.
fn draft_of(envelope: Node, written: &str) -> Draft {
    let first_of = |keys: &str| {
        keys.split(' ').map(|key| Field::new(envelope).get(key)).fold(Field::ABSENT, Field::or)
    };
    let mut draft = Draft::new(first_of(IDS), first_of(NAMES));
    if let Some(arguments) = arguments_of(envelope).map(Field::new) {
        draft.arguments = if arguments.is_string() || !arguments.exists() {
            Arguments::of(&arguments.str())
        } else {
            Arguments::of(written)
        };
    }
    if envelope.kind() == Kind::Object
        && let Some(key) = stray_key(envelope)
    {
        let message = format!("the key {} stands outside the arguments", brief(&quote(&key)));
        draft.fault(Rule::MalformedCall, message);
    }
    draft
}

/// The first key that is unknown, or the second of its kind.
fn stray_key(envelope: Node) -> Option<String> {
    let mut unused = vec![NAMES, ARGUMENTS, IDS, "type"];
    for (key, _) in envelope.entries() {
        let Some(kind) = unused.iter().position(|keys| is_among(key.as_bytes(), keys)) else {
            return Some(key.into());
        };
        unused.swap_remove(kind);
    }
    None
}

/// The first reason to refuse that the gate will not meet again in the arguments themselves.
fn fault_around(outcome: &Outcome, arguments: &[Range<usize>]) -> Option<Rule> {
    if outcome.verdict().is_accepted() {
        return None;
    }
    let objections = outcome.places_of_objections();
    let mut arguments: Vec<_> = arguments.iter().filter(|span| !span.is_empty()).collect();
    arguments.sort_by_key(|span| span.start);
    // Arguments in a string are judged once they are decoded, so a repair of that string counts here.
    let is_inside = |at: usize| {
        let span = arguments.get(arguments.partition_point(|span| span.end <= at + 1));
        span.is_some_and(|span| span.start < at && outcome.input()[span.start] != b'"')
    };
    objections.into_iter().find(|&(_, at)| !is_inside(at)).map(|(rule, _)| rule)
}
