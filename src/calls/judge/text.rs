//! Weighs what the text of a response holds: calls, things like calls, and reasoning that ends in one.

use crate::calls::assembler::{Assembled, Draft};
use crate::calls::in_text::{self, Written};
use crate::calls::{End, LeftAsText};
use crate::gate::Options;
use crate::outcome::Diagnostic;
use crate::rule::Rule;

/// What the text of a response was found to hold.
#[derive(Default)]
pub struct InText {
    pub has_calls: bool,
    pub left_as_text: Option<LeftAsText>,
}

impl Options {
    /// The text beside a server's calls is read even without `in_text`: a server that cannot parse a
    /// call may leave it there, and report a normal end.
    pub(super) fn add_calls_in_text(&self, assembled: &mut Assembled) -> InText {
        if !self.calls.in_text && assembled.drafts.is_empty() {
            return InText::default();
        }
        let mut written = in_text::read(&assembled.text, self);
        let amid_words =
            if self.calls.in_text { self.weigh_unmarked(&mut written, assembled) } else { None };
        let only_shown = self.weigh_shown(&mut written, assembled);
        let has_calls = !written.drafts.is_empty();
        assembled.add_text(written, self.calls.in_text);
        InText { has_calls, left_as_text: amid_words.or(only_shown) }
    }

    /// Only a loose gate takes something like a call for text, and only after a normal end.
    fn may_leave_as_text(&self, assembled: &Assembled) -> bool {
        self.is_loose_on_calls() && assembled.end == End::Complete
    }

    /// A call with no marker is only a value, so the words around it count. A loose gate takes it for
    /// a part of those words, and then gives the flag that would make a call of it.
    fn weigh_unmarked(&self, written: &mut Written, assembled: &Assembled) -> Option<LeftAsText> {
        let place = written.unmarked.as_ref()?;
        let first = written.drafts.iter().find(|draft| draft.is_unmarked);
        let options = self.for_tool(None, first.map_or("", |draft| &draft.name));
        let objections = place.objections_around(&assembled.text, &options);
        let rules_on_words = Vec::from_iter(
            objections.iter().map(|each| each.rule).filter(|rule| rule.drops_words()),
        );
        let has_only_unmarked =
            assembled.drafts.is_empty() && written.drafts.iter().all(|draft| draft.is_unmarked);
        if self.may_leave_as_text(assembled) && has_only_unmarked && !rules_on_words.is_empty() {
            let was_read = written.drafts.iter().all(|draft| !draft.name.is_empty());
            written.drop_calls();
            return was_read.then(|| LeftAsText::AmidWords(Rule::flag_allowing(rules_on_words)));
        }
        for draft in &mut written.drafts {
            if draft.is_unmarked && !draft.is_unread() {
                for Diagnostic { rule, message, .. } in &objections {
                    draft.fault(*rule, format!("the call has no marker, and reading it {message}"));
                }
            }
        }
        None
    }

    /// A loose gate leaves an answer whole if all that is like a call in it may be only shown.
    fn weigh_shown(&self, written: &mut Written, assembled: &Assembled) -> Option<LeftAsText> {
        if !self.may_leave_as_text(assembled) {
            return None;
        }
        if written.drafts.is_empty() {
            // Before a call that the server has read, `i<n` is no half of a marker.
            if written.calls_from.is_none() && !assembled.drafts.is_empty() {
                written.cut_in = None;
            }
            return None;
        }
        let may_be_cut_call = |draft: &Draft| draft.is_open && self.tool_for(draft).is_some();
        if written.drafts.iter().any(|draft| !draft.may_be_shown || may_be_cut_call(draft)) {
            return None;
        }
        written.drop_calls();
        Some(LeftAsText::MayBeShown)
    }

    /// A turn whose reasoning ends in a call, and which says nothing after it, is not done.
    pub(super) fn heed_reasoning(&self, assembled: &mut Assembled) {
        let expects_calls = self.calls.in_text || self.calls.tools.is_some();
        if !expects_calls || assembled.end != End::Complete || !says_nothing(assembled) {
            return;
        }
        let reasoning = match between_tags(&assembled.text) {
            Some(inside) => inside.to_owned(),
            None => assembled.turn.reasoning(),
        };
        let written = in_text::read(&reasoning, self);
        let ends_in_markup =
            written.markup.last().is_some_and(|last| last.end >= reasoning.trim_end().len());
        if ends_in_markup && !written.drafts.is_empty() {
            let message = "the call stands in your reasoning; end that first, and then make it";
            assembled.drafts.push(Draft::unread(message));
        }
    }

    /// An answer may show JSON that is shaped like a call, to none of the tools.
    pub(super) fn is_only_text(&self, assembled: &Assembled) -> bool {
        let names_tool = |text| self.calls.tools.iter().any(|tools| tools.is_any_named_in(text));
        self.may_leave_as_text(assembled)
            && assembled.drafts.iter().all(|draft| draft.is_in_text && draft.name.is_empty())
            && !names_tool(&assembled.text)
    }
}

/// Whether a response has no call, and no text but markup and reasoning.
fn says_nothing(Assembled { drafts, text, markup, .. }: &Assembled) -> bool {
    let markup = markup.as_deref().unwrap_or_default();
    drafts.is_empty() && in_text::shown(text, markup).trim().is_empty()
}

/// The `...` of `<think>...</think>`.
fn between_tags(text: &str) -> Option<&str> {
    let (_, after_opener) = text.split_once('>')?;
    let (inside, _) = after_opener.rsplit_once("</")?;
    Some(inside)
}
