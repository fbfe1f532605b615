//! Calls written as JSON that holds both the name and the arguments.

use super::cursor::Cursor;
use crate::calls::arguments::Arguments;
use crate::calls::assembler::Draft;
use crate::calls::field::Field;
use crate::json::{Kind, Node, Tree, brief};
use crate::outcome::Outcome;
use crate::rule::Rule;
use crate::text::{Slice, count, is_among, is_word_byte};

/// The keys of an envelope that is read.
const NAMES: &str = "name tool_name";
const ARGUMENTS: &str = "arguments parameters args";
const IDS: &str = "id tool_call_id";
/// Those that only show that something is a call.
const OTHER_NAMES: &str = "tool function action recipient_name";
const OTHER_ARGUMENTS: &str = "input action_input tool_input params";

impl Cursor<'_> {
    /// An envelope, a list of them, or several in a row.
    pub fn envelopes(&mut self) -> Option<()> {
        let count = self.drafts.len();
        while (self.sees("{")
            || self.sees("[")
                && self.rest.trim_start().part(1..).trim_start().starts_with(['{', ']'])
                && self.drafts.len() == count)
            && self.envelope().is_some()
        {
            self.eat(";").or_else(|| self.eat(","));
        }
        (self.drafts.len() > count).then_some(())
    }

    /// Without a marker, only a name beside arguments shows that a value is a call.
    pub fn bare_envelopes(&mut self) -> Option<()> {
        let count = self.drafts.len();
        self.sees("{").then_some(()).or_else(|| {
            self.rest.trim_start().strip_prefix('[')?.trim_start().starts_with('{').then_some(())
        })?;
        self.envelopes()?;
        if self.drafts[count..].iter().any(|draft| {
            !draft.name.is_empty()
                && !draft.arguments.is_empty()
                && !is_definition(draft.arguments.text().0)
        }) {
            return Some(());
        }
        self.drafts.truncate(count);
        None
    }

    fn envelope(&mut self) -> Option<()> {
        let (text, is_open) = self.bracketed()?;
        let Ok(outcome) = self.options.syntax_only().repair(text) else {
            self.unreadable();
            return Some(());
        };
        let (tree, count) = (Tree::new(outcome.json()), self.drafts.len());
        let envelopes: Vec<_> = match tree.root().kind() {
            Kind::Array => tree.root().children().collect(),
            _ => vec![tree.root()],
        };
        let spans = outcome.input_spans(
            envelopes.iter().map(|&envelope| arguments_of(envelope).map_or(0..0, Node::span)),
        );
        for (&envelope, span) in envelopes.iter().zip(&spans) {
            self.drafts.push(open(envelope, text.get(span.clone()).unwrap_or_default()));
        }
        let fault = fault_around(&outcome, &spans);
        for draft in &mut self.drafts[count..] {
            draft.is_open = is_open;
            if let Some(rule) = fault.filter(|_| !is_open) {
                draft.fault(
                    Rule::MalformedCall,
                    format!("the JSON around the arguments is damaged ({})", rule.name()),
                );
            }
        }
        Some(())
    }
}

/// `rest` without the white space and the `openers` that it starts with, up to a few.
pub fn past_openers<'t>(rest: &'t str, openers: &[char]) -> &'t str {
    const MOST: usize = 256;
    let is_lead = |&byte: &u8| byte.is_ascii_whitespace() || openers.contains(&char::from(byte));
    rest.part(rest.bytes().take(MOST).take_while(is_lead).count()..)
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
    let has_key = |keys: &str| keys.split(' ').any(|key| written.contains(key));
    let may_be = has_key(ARGUMENTS) || has_key(OTHER_ARGUMENTS);
    let Some(outcome) =
        may_be.then(|| crate::engine::syntax::repair(written.as_bytes()).ok()).flatten()
    else {
        return false;
    };
    let tree = Tree::new(outcome.json());
    tree.root().descendants().filter(|node| node.kind() == Kind::Object).any(|object| {
        let has = |keys: [&str; 2], is_fit: &dyn Fn(Node) -> bool| {
            object.entries().any(|(key, value)| {
                keys.iter().any(|keys| is_among(key.as_bytes(), keys)) && is_fit(value)
            })
        };
        has([NAMES, OTHER_NAMES], &|name| name.kind() == Kind::String)
            && has([ARGUMENTS, OTHER_ARGUMENTS], &|value| {
                value.text().trim_start_matches('"').starts_with('{')
                    && !is_definition(value.text())
            })
    })
}

/// The arguments are taken as they were `written`, so that their repairs are recorded on the call.
fn open(envelope: Node, written: &str) -> Draft {
    let field =
        |keys: &str| keys.split(' ').map(|key| Field::new(envelope).get(key)).reduce(Field::or);
    let mut draft =
        field(IDS).zip(field(NAMES)).map(|(id, name)| Draft::new(id, name)).unwrap_or_default();
    if let Some(arguments) = arguments_of(envelope).map(Field::new) {
        draft.arguments = match arguments.is_string() || !arguments.exists() {
            true => Arguments::of(&arguments.str()),
            false => Arguments::of(written),
        };
    }
    // A second key of one kind is a stray too.
    let mut kinds = vec![NAMES, ARGUMENTS, IDS, "type"];
    let stray = envelope.entries().map(|(key, _)| key).find(|key| {
        let kind = kinds.iter().position(|keys| is_among(key.as_bytes(), keys));
        kind.map(|kind| kinds.swap_remove(kind)).is_none()
    });
    if let Some(key) = stray.filter(|_| envelope.kind() == Kind::Object) {
        draft.fault(
            Rule::MalformedCall,
            format!("the key {} stands outside the arguments", brief(&crate::json::quote(&key))),
        );
    }
    draft
}

/// The first reason to refuse that the gate will not meet again in the arguments themselves.
fn fault_around(outcome: &Outcome, arguments: &[std::ops::Range<usize>]) -> Option<Rule> {
    if outcome.verdict().is_accepted() {
        return None;
    }
    let objects = outcome.places_of_objections();
    let mut arguments: Vec<_> = arguments.iter().filter(|span| !span.is_empty()).collect();
    arguments.sort_by_key(|span| span.start);
    let is_inside = |at: usize| {
        let span = arguments.get(arguments.partition_point(|span| span.end <= at + 1));
        span.is_some_and(|span| span.start < at && outcome.input()[span.start] != b'"')
    };
    objects.into_iter().find(|&(_, at)| !is_inside(at)).map(|(rule, _)| rule)
}
