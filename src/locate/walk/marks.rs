//! Lists each piece of markup with the rule that removes it, and notes what it says of earlier values.

use std::ops::Range;

use super::{Walk, Walker};
use crate::lexicon;
use crate::locate::candidate::Candidate;
use crate::locate::context::NEARBY;
use crate::locate::survey::Survey;
use crate::markup::{Marker, Place, Role, Side, Voice, fence_has_words, has_words};
use crate::rule::Rule;
use crate::text::at_line_start;

impl Walk<'_, '_> {
    pub(super) fn take_fence(&mut self, span: Range<usize>) {
        let opens = self.walker.in_fence();
        let before = self.text.behind(span.start, NEARBY);
        // A block that opens in the middle of a list, as after `[1, `, holds only a part of it.
        let is_in_list = self.walker.open_in_prose > 0 || before.ends_with(b",");
        self.walker.in_doubt |= opens && is_in_list && !at_line_start(before);
        self.walker.open_in_prose = 0;

        if let Some(block) = self.survey.blocks.last_mut() {
            block.end = block.end.min(span.start);
        }
        if opens {
            self.survey.blocks.push(span.end..self.text.len());
        }
        let is_remark = fence_has_words(&self.text.bytes[span.clone()]);
        self.survey.marks.push((span, if is_remark { Rule::UnknownTag } else { Rule::CodeFence }));
    }

    pub(super) fn take_marker(&mut self, span: Range<usize>, marker: &Marker) {
        let rule = self.rule_for(marker, &self.text.bytes[span.clone()]);
        self.survey.marks.push((span, rule));
    }

    /// The opener was in the prompt, so the text so far stood in its element.
    pub(super) fn take_unopened(&mut self, span: Range<usize>, closer: &Marker) {
        match closer.role {
            Some(Role::Reasoning) => {
                self.forget_earlier();
                self.survey.marks.push((self.start..span.end, Rule::Reasoning));
                return;
            }
            Some(Role::Speaker) => self.disown_earlier(),
            None if !closer.is_token => {
                if let Some(last) = self.survey.candidates.last_mut() {
                    last.demands.to_be_last = Some(Rule::UnknownTag);
                }
            }
            _ => {}
        }
        self.take_marker(span, closer);
    }

    /// `Wording` turns `UnknownTag` into a rule for words, unless such a tag holds the value.
    fn rule_for(&self, marker: &Marker, written: &[u8]) -> Rule {
        let rule_by_name =
            |name| if lexicon::is_label(name) { Rule::SpecialToken } else { Rule::UnknownTag };
        if self.is_remark(marker) {
            return Rule::UnknownTag;
        }
        // `<do_not_run/>`
        if marker.role == Some(Role::Padding)
            && let [b'<', name @ .., b'/', b'>'] = written
        {
            return rule_by_name(name);
        }
        if marker.role.is_some() {
            return Rule::SpecialToken;
        }
        if !marker.is_token
            && let [b'<', name @ .., b'>'] = written
        {
            return rule_by_name(name);
        }
        let ends_turn = self.walker.answer_seen && marker.suggests_end();
        if ends_turn { Rule::SpecialToken } else { Rule::UnknownMarker }
    }

    /// `<answer status="rejected">`, or `[REJECTED]` after the value
    fn is_remark(&self, marker: &Marker) -> bool {
        match marker.role {
            Some(Role::Answer | Role::Padding) => !marker.is_token && has_words(marker.attributes),
            Some(Role::Speaker) => marker.side == Side::Opens && self.walker.answer_seen,
            _ => false,
        }
    }

    /// Everything so far was reasoning.
    fn forget_earlier(&mut self) {
        // A document that never closed may hold the closing tag in one of its strings.
        let may_hold_tag = |earlier: &Candidate| earlier.is_cut() && earlier.place != Place::Aside;
        let in_doubt = self.survey.candidates.iter().any(may_hold_tag);
        self.survey = Survey { disowns_earlier: true, ..Survey::default() };
        self.run = 0;
        let reader = std::mem::take(&mut self.walker.reader);
        *self.walker = Walker { reader, quota: self.walker.quota, in_doubt, ..Walker::new() };
    }

    /// The values so far were someone else's.
    fn disown_earlier(&mut self) {
        self.survey.disowns_earlier = true;
        let earlier = self.survey.candidates.iter_mut().rev();
        for value in earlier.take_while(|value| value.voice != Voice::Other) {
            value.voice = Voice::Other;
        }
    }
}
