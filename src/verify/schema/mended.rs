//! Carries the edits and the findings of each piece back to the whole value.

use super::compose::growth_by;
use super::conform::Conformed;
use super::pieces::Piece;
use crate::inspect::{Finding, MOST_OF_A_KIND};
use crate::record::Edit;
use crate::rule::Rule;

/// What has come of the pieces so far.
#[derive(Default)]
pub struct Mended {
    /// Their spans are in the whole value as it was given.
    pub edits: Vec<Edit>,
    /// Their spans are in the whole value after the edits.
    pub findings: Vec<Finding>,
    /// How much longer the edits make the value.
    growth: isize,
}

impl Mended {
    pub fn has_room_for_findings(&self) -> bool {
        self.findings.len() < MOST_OF_A_KIND
    }

    /// Takes in what conforming the next piece did to its run.
    pub fn add(&mut self, piece: &Piece, conformed: Conformed) {
        let run = &piece.run;
        let (inside, around): (Vec<_>, Vec<_>) =
            conformed.edits.into_iter().partition(|edit| is_within_run(edit, piece));
        // What touches the ends of a run may concern its container, which is not whole here.
        if around.iter().any(|edit| edit.span.end >= run.start && edit.span.start <= run.end) {
            return;
        }

        // Where the run is in the piece after its edits.
        let earlier = around.iter().filter(|edit| edit.span.end < run.start);
        let start = run.start.saturating_add_signed(earlier.map(growth_by).sum());
        let run_growth = inside.iter().map(growth_by).sum::<isize>();
        let end = (start + run.len()).saturating_add_signed(run_growth);

        let in_mended =
            |at: usize| (piece.origin + (at - start)).saturating_add_signed(self.growth);
        for finding in conformed.findings {
            let is_in_run = start <= finding.span.start && finding.span.end <= end;
            if is_in_run && finding.rule != Rule::LooseFit {
                let span = in_mended(finding.span.start)..in_mended(finding.span.end);
                self.findings.push(Finding { span, ..finding });
            }
        }
        let in_given = |at: usize| piece.origin + (at - run.start);
        for edit in inside {
            let span = in_given(edit.span.start)..in_given(edit.span.end);
            self.edits.push(Edit { span, ..edit });
        }
        self.growth += run_growth;
    }
}

/// An edit that drops or adds a member at either end does not count: it would leave a comma wrong.
fn is_within_run(edit: &Edit, Piece { json, run, .. }: &Piece) -> bool {
    if edit.span.start < run.start || edit.span.end > run.end {
        return false;
    }
    let is_at_edge = edit.span.start == run.start || edit.span.end == run.end;
    let is_in_list = json.as_bytes()[run.end] == b']';
    let changes_members =
        matches!(edit.rule, Rule::DropNull | Rule::DropUnknownKey | Rule::FillDefault);
    !is_at_edge || is_in_list || !changes_members
}
