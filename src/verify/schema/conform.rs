//! Repairs a value towards its schema, round by round, and explains what is left.

use jsonschema::ValidationError;
use jsonschema::json::JsonText;

use super::compose::Composed;
use super::fixes::{self, Listings};
use super::pieces::{self, Piece};
use super::{Compiled, Enabled, Schema, Subject, keys, loose, messages, wrapper};
use crate::inspect::{Finding, MOST_OF_A_KIND};
use crate::json::{Finder, Tree};
use crate::record::Edit;
use crate::record::emit;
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
        let may_unwrap = enabled.somewhere.contains(Rule::UnwrapKey);
        let is_for_pieces = json.len() > size
            && (may_unwrap || !self.accepts(json))
            && JsonText::parse(json.as_bytes()).is_ok();
        match is_for_pieces {
            true => conformer.in_pieces(json, size),
            false => conformer.in_one_piece(Composed::new(json)),
        }
    }
}

struct Conformer<'a> {
    schema: &'a Compiled,
    enabled: Enabled<'a>,
    listings: Listings,
}

impl Conformer<'_> {
    fn in_one_piece(&self, mut composed: Composed) -> Conformed {
        let mut rounds = 0;
        let findings = loop {
            rounds += 1;
            match self.examine(composed.json(), rounds <= MOST_ROUNDS) {
                Ok(edits) => composed.apply(edits),
                Err(findings) => break findings,
            }
        };
        let (json, edits) = composed.finish();
        Conformed { json, edits, findings }
    }

    /// Mends the items of large containers a run at a time. Only if few errors are left then is the
    /// value looked at as a whole.
    fn in_pieces(&self, json: &str, size: usize) -> Conformed {
        let (mut edits, mut findings, mut growth) = (Vec::new(), Vec::new(), 0);
        let mut mend = |Piece { json: piece, run, origin }| {
            let conformed = self.in_one_piece(Composed::new(&piece));
            let growth_by =
                |edit: &Edit| edit.text.len().cast_signed() - edit.span.len().cast_signed();
            // What touches the ends of a run may concern its container, which is not whole here.
            let (inside, around): (Vec<_>, _) = conformed.edits.into_iter().partition(|edit| {
                run.start <= edit.span.start
                    && edit.span.end <= run.end
                    && is_within_items(edit, &piece, &run)
            });
            let is_whole =
                around.iter().all(|edit| edit.span.end < run.start || edit.span.start > run.end);
            let moved = around.iter().filter(|edit| edit.span.end < run.start).map(growth_by).sum();
            let (start, grown) = (
                run.start.saturating_add_signed(moved),
                inside.iter().map(growth_by).sum::<isize>(),
            );
            let end = (start + run.len()).saturating_add_signed(grown);
            let place = |at: usize| (origin + (at - start)).saturating_add_signed(growth);
            for finding in conformed
                .findings
                .into_iter()
                .filter(|found| found.rule != Rule::LooseFit)
                .filter(|found| is_whole && start <= found.span.start && found.span.end <= end)
            {
                findings.push(Finding {
                    span: place(finding.span.start)..place(finding.span.end),
                    ..finding
                });
            }
            if is_whole {
                growth += grown;
                let place = |at: usize| origin + (at - run.start);
                edits.extend(inside.into_iter().map(|edit| Edit {
                    span: place(edit.span.start)..place(edit.span.end),
                    ..edit
                }));
            }
            findings.len() < MOST_OF_A_KIND
        };
        pieces::cut(Tree::new(json).root(), size, self.schema.outline.longest_prefix(), &mut mend);

        let mended = emit::apply(json.as_bytes(), 0..json.len(), &edits).into_owned();
        if findings.len() < MOST_OF_A_KIND {
            match self.examine(&mended, true) {
                Err(remaining) => findings = remaining,
                Ok(more) => {
                    let mut composed = Composed::after(mended, &edits);
                    composed.apply(more);
                    return self.in_one_piece(composed);
                }
            }
        }
        findings.truncate(MOST_OF_A_KIND);
        Conformed { json: mended, edits, findings }
    }

    /// The next repairs or, if there are none, the errors.
    fn examine(&self, json: &str, may_repair: bool) -> Result<Vec<Edit>, Vec<Finding>> {
        let Self { schema: Compiled { outline, validator, .. }, enabled, listings } = self;
        let document = JsonText::parse(json.as_bytes()).map_err(|error| {
            let message = format!(
                "the value is past what a schema can check, such as {} levels: {error}",
                VALIDATOR_DEPTH - 1
            );
            vec![Finding::with_message(Rule::Schema, 0..0, message)]
        })?;
        if may_repair && enabled.at(Rule::UnwrapKey, "") {
            let edits = wrapper::unwrap(outline, Tree::new(json).root(), enabled.tool);
            if !edits.is_empty() {
                return Ok(edits);
            }
        }
        let judge = self.schema.judge(json).map_err(|finding| vec![finding])?;
        if judge.is_valid(document.root()) {
            return Err(Vec::new());
        }
        let tree = Tree::new(json);
        if outline.branches_beyond(tree.root(), STEPS + STEPS_PER_BYTE * json.len()) {
            let message =
                "the value does not fit the schema, and its unions nest too deeply to say where";
            return Err(vec![Finding::with_message(Rule::Schema, 0..0, message.to_owned())]);
        }
        // Repairs are worked out from the ordinary validator's errors, which say more.
        let subject = Subject { finder: Finder::new(&tree), outline, enabled: *enabled, listings };
        let is_tolerated = |error: &ValidationError| {
            enabled.at(Rule::LooseFit, error.instance_path().as_str())
                && loose::is_tolerated(&subject, error)
        };
        let (mut tolerated, mut errors): (Vec<_>, Vec<_>) =
            validator.iter_errors(document.root()).partition(is_tolerated);
        if may_repair {
            // Keys first: a value under a misspelt key is not yet checked, or about to be dropped.
            let mut edits = keys::respell(&subject, &errors);
            if edits.is_empty() {
                edits = fixes::for_errors(&subject, &errors);
            }
            if !edits.is_empty() {
                return Ok(edits);
            }
        }
        if !std::ptr::eq(judge, validator) {
            (tolerated, errors) = judge.iter_errors(document.root()).partition(is_tolerated);
        }
        if errors.is_empty() {
            let notes = messages::explain(&subject, &tolerated).into_iter();
            return Err(notes.map(|note| Finding { rule: Rule::LooseFit, ..note }).collect());
        }
        Err(messages::explain(&subject, &errors))
    }
}

/// Whether an edit leaves the run its items: one that drops the first or the last would leave a comma.
fn is_within_items(edit: &Edit, piece: &str, run: &std::ops::Range<usize>) -> bool {
    let is_at_edge = edit.span.start == run.start || edit.span.end == run.end;
    let is_in_list = piece.as_bytes()[run.end] == b']';
    !is_at_edge
        || is_in_list
        || !matches!(edit.rule, Rule::DropNull | Rule::DropUnknownKey | Rule::FillDefault)
}
