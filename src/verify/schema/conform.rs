//! Repairs a value towards its schema, round by round, and explains what is left.

use std::ops::ControlFlow;

use jsonschema::json::{JsonText, JsonTextNode};
use jsonschema::{ValidationError, Validator};

use super::compose::Composed;
use super::fixes::{self, Listings};
use super::mended::Mended;
use super::{Compiled, Enabled, Schema, Subject, keys, loose, messages, pieces, wrapper};
use crate::inspect::{Finding, MOST_OF_A_KIND};
use crate::json::{Finder, Tree};
use crate::record::{Edit, emit};
use crate::rule::Rule;
use crate::verify::VALIDATOR_DEPTH;

/// One repair can expose another, as in a quoted list of quoted numbers, but not without end.
const MOST_ROUNDS: usize = 8;
/// To list errors, the validator tries every branch of a union at every level, which can take
/// exponential time. It is not asked to if that could take more steps than these allow.
const STEPS: usize = 400_000;
const STEPS_PER_BYTE: usize = 2;
/// A value is looked at in pieces if its length times the schema's breadth is more than this.
const MOST_AT_ONCE: usize = 1 << 20;
const SHORTEST_PIECE: usize = 256;

pub(crate) struct Conformed {
    pub json: String,
    /// Their spans are in the JSON that was given.
    pub edits: Vec<Edit>,
    /// The errors that remain, in the new JSON.
    pub findings: Vec<Finding>,
}

impl Schema {
    /// Repairs `json` under the `enabled` rules, as far as that goes.
    pub(crate) fn conform(&self, json: &str, enabled: Enabled) -> Conformed {
        let conformer = Conformer { schema: &self.0, enabled, listings: Listings::default() };
        let size = SHORTEST_PIECE.max(MOST_AT_ONCE / self.0.outline.breadth());
        // A value that fits may still be wrapped in a key.
        let may_need_work = || enabled.somewhere(Rule::UnwrapKey) || !self.accepts(json);
        if json.len() > size && may_need_work() && JsonText::parse(json.as_bytes()).is_ok() {
            conformer.in_pieces(json, size)
        } else {
            conformer.in_one_piece(Composed::new(json))
        }
    }
}

struct Conformer<'a> {
    schema: &'a Compiled,
    enabled: Enabled<'a>,
    listings: Listings,
}

/// What a look at the value is for.
#[derive(Clone, Copy, PartialEq)]
enum Goal {
    Repair,
    OnlyExplain,
}

/// What a look at the value leads to.
enum Next {
    Apply(Vec<Edit>),
    /// Nothing more can be repaired. The list is empty if the value fits.
    Report(Vec<Finding>),
}

impl Next {
    /// Reports a fault that has no place in the value.
    fn give_up(message: String) -> Self {
        Self::Report(vec![Finding::with_message(Rule::Schema, 0..0, message)])
    }
}

impl Conformer<'_> {
    fn in_one_piece(&self, mut composed: Composed) -> Conformed {
        let mut rounds = 0;
        let findings = loop {
            rounds += 1;
            let goal = if rounds <= MOST_ROUNDS { Goal::Repair } else { Goal::OnlyExplain };
            match self.examine(composed.json(), goal) {
                Next::Apply(edits) => composed.apply(edits),
                Next::Report(findings) => break findings,
            }
        };
        let (json, edits) = composed.finish();
        Conformed { json, edits, findings }
    }

    /// Mends the items of large containers a run at a time. Only if few errors are left then is the
    /// value looked at as a whole.
    fn in_pieces(&self, json: &str, size: usize) -> Conformed {
        let mut mended = Mended::default();
        let fixed = self.schema.outline.longest_prefix();
        pieces::cut(Tree::new(json).root(), size, fixed, &mut |piece| {
            mended.add(&piece, self.in_one_piece(Composed::new(&piece.json)));
            if mended.has_room_for_findings() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });

        let json = emit::apply(json.as_bytes(), 0..json.len(), &mended.edits).into_owned();
        if mended.has_room_for_findings() {
            match self.examine(&json, Goal::Repair) {
                Next::Report(remaining) => mended.findings = remaining,
                Next::Apply(more) => {
                    let mut composed = Composed::after(json, &mended.edits);
                    composed.apply(more);
                    return self.in_one_piece(composed);
                }
            }
        }
        mended.findings.truncate(MOST_OF_A_KIND);
        Conformed { json, edits: mended.edits, findings: mended.findings }
    }

    fn examine(&self, json: &str, goal: Goal) -> Next {
        let document = match JsonText::parse(json.as_bytes()) {
            Ok(document) => document,
            Err(error) => {
                let levels = VALIDATOR_DEPTH - 1;
                return Next::give_up(format!(
                    "the value is past what a schema can check, such as {levels} levels: {error}"
                ));
            }
        };
        if goal == Goal::Repair && self.enabled.at(Rule::UnwrapKey, "") {
            let edits =
                wrapper::unwrap(&self.schema.outline, Tree::new(json).root(), self.enabled.tool);
            if !edits.is_empty() {
                return Next::Apply(edits);
            }
        }
        match self.schema.judge(json) {
            Err(finding) => Next::Report(vec![finding]),
            Ok(judge) if judge.is_valid(document.root()) => Next::Report(Vec::new()),
            Ok(judge) => self.examine_misfit(json, document.root(), judge, goal),
        }
    }

    /// For a value that `judge` has refused. `root` is `json` as the validator has parsed it.
    fn examine_misfit(
        &self,
        json: &str,
        root: JsonTextNode,
        judge: &Validator<JsonText>,
        goal: Goal,
    ) -> Next {
        let Self { schema: Compiled { outline, validator, .. }, enabled, listings } = self;
        let tree = Tree::new(json);
        if outline.branches_beyond(tree.root(), STEPS + STEPS_PER_BYTE * json.len()) {
            let message =
                "the value does not fit the schema, and its unions nest too deeply to say where";
            return Next::give_up(message.to_owned());
        }
        let subject = Subject { finder: Finder::new(&tree), outline, enabled: *enabled, listings };
        let is_tolerated = |error: &ValidationError| {
            enabled.at(Rule::LooseFit, error.instance_path().as_str())
                && loose::is_tolerated(&subject, error)
        };
        // Repairs are worked out from the ordinary validator's errors, which say more.
        let (mut tolerated, mut errors): (Vec<_>, Vec<_>) =
            validator.iter_errors(root).partition(is_tolerated);
        if goal == Goal::Repair {
            let edits = repairs(&subject, &errors);
            if !edits.is_empty() {
                return Next::Apply(edits);
            }
        }
        if !std::ptr::eq(judge, validator) {
            (tolerated, errors) = judge.iter_errors(root).partition(is_tolerated);
        }
        if errors.is_empty() {
            let notes = messages::explain(&subject, &tolerated).into_iter();
            return Next::Report(
                notes.map(|note| Finding { rule: Rule::LooseFit, ..note }).collect(),
            );
        }
        Next::Report(messages::explain(&subject, &errors))
    }
}

/// Keys come first: a value under a misspelt key is not yet checked, or about to be dropped.
fn repairs(subject: &Subject, errors: &[ValidationError]) -> Vec<Edit> {
    let respelt = keys::respell(subject, errors);
    if respelt.is_empty() { fixes::for_errors(subject, errors) } else { respelt }
}
