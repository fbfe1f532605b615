//! Calls written as JSON that holds both the name and the arguments.

use super::cursor::Cursor;
use crate::calls::arguments::Arguments;
use crate::calls::assembler::Draft;
use crate::calls::field::Field;
use crate::json::{Kind, Node, Tree, brief};
use crate::outcome::Outcome;
use crate::rule::Rule;
use crate::text::is_among;

impl Cursor<'_> {
    /// An envelope, a list of them, or several with `;` between.
    pub fn envelopes(&mut self) -> Option<()> {
        let count = self.drafts.len();
        while (self.sees("{") || self.sees("["))
            && self.envelope().is_some()
            && self.eat(";").is_some()
        {}
        (self.drafts.len() > count).then_some(())
    }

    /// Without a marker, only a name beside arguments shows that a value is a call.
    pub fn bare_envelopes(&mut self) -> Option<()> {
        let count = self.drafts.len();
        self.sees("{").then_some(()).or_else(|| {
            self.rest.trim_start().strip_prefix('[')?.trim_start().starts_with('{').then_some(())
        })?;
        self.envelopes()?;
        if self.drafts[count..]
            .iter()
            .any(|draft| !draft.name.is_empty() && !draft.arguments.is_empty())
        {
            return Some(());
        }
        self.drafts.truncate(count);
        None
    }

    fn envelope(&mut self) -> Option<()> {
        let (text, is_open) = self.bracketed()?;
        let Ok(outcome) = self.judge.options.syntax_only().repair(text) else {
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

fn arguments_of(envelope: Node) -> Option<Node> {
    let mut entries = envelope.entries();
    entries.find(|(key, _)| key == "arguments" || key == "parameters").map(|(_, value)| value)
}

/// The arguments are taken as they were `written`, so that their repairs are recorded on the call.
fn open(envelope: Node, written: &str) -> Draft {
    let fields = Field::new(envelope);
    let mut draft = Draft::new(fields.get("id"), fields.get("name"));
    if let Some(arguments) = arguments_of(envelope).map(Field::new) {
        draft.arguments = match arguments.is_string() || !arguments.exists() {
            true => Arguments::of(&arguments.str()),
            false => Arguments::of(written),
        };
    }
    let mut keys = envelope.entries().map(|(key, _)| key);
    let has_both = fields.get("arguments").exists() && fields.get("parameters").exists();
    let stray = keys.find(|key| {
        !is_among(key.as_bytes(), "name id type")
            && key != "arguments"
            && (key != "parameters" || has_both)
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
