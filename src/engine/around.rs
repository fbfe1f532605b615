//! Turns the text around a value into edits, with or without an account of what it says.

use std::ops::Range;

use super::syntax::Syntax;
use crate::lexicon::{self, Zone};
use crate::locate::{Answer, Choice, Demands, Dismissal, Ruled, Selection, Survey, Wording};
use crate::markup::Reader;
use crate::record::{Edit, emit};
use crate::rule::Rule;
use crate::text::{Text, is_space};

/// A stretch of a window that holds no part of the value.
pub struct Stretch<'a> {
    pub text: Text<'a>,
    pub survey: &'a Survey,
    pub syntax: &'a Syntax,
    pub range: Range<usize>,
}

/// What is known of the stretch after a value.
pub struct Tail<'a> {
    pub zone: Zone,
    pub demands: Demands,
    /// The doubt about what directly follows the value.
    pub doubt: Option<Rule>,
    /// The reader, if the text ends with the stretch.
    pub ended: Option<&'a Reader>,
}

/// A way to drop the text around a value. It is a type, so that a program which never asks for the
/// account holds none of its code.
pub trait Around {
    /// What it is lossy to drop beside the candidates that are kept.
    fn rivals(text: Text, survey: &Survey, answer: &Answer, choice: &Choice) -> Vec<Ruled>;

    /// Removes a stretch that no value follows in its window.
    fn drop_passed(passed: Stretch, edits: &mut Vec<Edit>);

    /// Removes the stretch before a value.
    fn drop_head(head: Stretch, selection: &Selection, edits: &mut Vec<Edit>);

    /// Removes the stretch after a value.
    fn drop_tail(stretch: Stretch, tail: Tail, edits: &mut Vec<Edit>);

    /// The rule for dropping a comment that raises no doubt.
    fn rule_for_comment(comment: &[u8]) -> Rule;
}

/// Each piece goes under the rule that says what dropping it costs.
pub struct Accounted;

/// All of it goes as prose.
pub struct Unread;

impl Around for Accounted {
    fn rivals(text: Text, survey: &Survey, answer: &Answer, choice: &Choice) -> Vec<Ruled> {
        answer.rivals(text, survey, choice)
    }

    fn drop_passed(passed: Stretch, edits: &mut Vec<Edit>) {
        let wording = passed.wording(Zone::Before, Demands::default(), &String::new);
        passed.dismiss(&wording, &[], edits);
    }

    fn drop_head(head: Stretch, selection: &Selection, edits: &mut Vec<Edit>) {
        let Stretch { text, survey, syntax, ref range } = head;
        let last = range.end.saturating_sub(1);
        let mut doubts =
            Vec::from_iter(selection.doubts_before.iter().map(|&rule| (last..last, rule)));
        let demands = selection.answer.demands;
        let value =
            || emit::apply(text.bytes, selection.span.clone(), &selection.edits).into_owned();
        let wording = head.wording(Zone::Before, demands, &value);
        // A lead-in that an earlier value or window has removed is read all the same.
        let lead_in = selection.floor..range.end;
        if lead_in != *range || !head.is_settled_by(&wording) {
            doubts.extend(survey.words_before(text, lead_in, demands, syntax.trust));
        }
        head.dismiss(&wording, &doubts, edits);
    }

    fn drop_tail(stretch: Stretch, tail: Tail, edits: &mut Vec<Edit>) {
        let Stretch { text, survey, syntax, ref range } = stretch;
        let mut doubts = survey.doubts(text, range.clone(), tail.demands, tail.ended);
        let wording = stretch.wording(tail.zone, tail.demands, &String::new);
        if !stretch.is_settled_by(&wording) {
            doubts.extend(survey.words_after(text, range.clone(), syntax.trust));
        }
        if let Some(rule) = tail.doubt
            && doubts.iter().all(|&(_, other)| other != rule)
        {
            let next = text.skip_space(range.start);
            doubts.insert(0, (next..next, rule));
        }
        stretch.dismiss(&wording, &doubts, edits);
    }

    fn rule_for_comment(comment: &[u8]) -> Rule {
        if lexicon::is_label(comment) { Rule::Comment } else { Rule::Remark }
    }
}

impl Around for Unread {
    /// Only a last candidate that is cut counts, since the white space at the end of the text goes with it.
    fn rivals(_: Text, survey: &Survey, _: &Answer, choice: &Choice) -> Vec<Ruled> {
        let later = survey.candidates[choice.kept.end..].last().filter(|last| last.is_cut());
        Vec::from_iter(later.map(|cut| (cut.span.clone(), Rule::CutAfterValue)))
    }

    fn drop_passed(Stretch { text, range, .. }: Stretch, edits: &mut Vec<Edit>) {
        if !text.bytes[range.clone()].iter().all(|&byte| is_space(byte)) {
            edits.push(Edit::new(Rule::Prose, range, ""));
        }
    }

    fn drop_head(head: Stretch, _: &Selection, edits: &mut Vec<Edit>) {
        Self::drop_passed(head, edits);
    }

    fn drop_tail(stretch: Stretch, _: Tail, edits: &mut Vec<Edit>) {
        Self::drop_passed(stretch, edits);
    }

    fn rule_for_comment(_: &[u8]) -> Rule {
        Rule::Comment
    }
}

impl Stretch<'_> {
    fn wording(&self, zone: Zone, demands: Demands, value: &dyn Fn() -> String) -> Wording {
        Wording::of(self.text, self.survey, self.range.clone(), zone, demands, value)
    }

    /// Whether the lists of doubt can change nothing about these words.
    fn is_settled_by(&self, wording: &Wording) -> bool {
        wording.is_stock || self.syntax.is_hasty && wording.has_unknown()
    }

    fn dismiss(self, wording: &Wording, doubts: &[Ruled], edits: &mut Vec<Edit>) {
        let Self { text, survey, syntax, range } = self;
        Dismissal { range, marks: &survey.marks, doubts, wording, trust: syntax.trust }
            .add_to(edits, text);
    }
}
