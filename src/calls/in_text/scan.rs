//! Follows a text from call to call, and weighs where each stands and what is said around it.

use std::ops::Range;

use super::CALL;
use super::cursor::Cursor;
use super::envelope::{may_start_call, past_openers};
use super::fences::{FenceEnds, FenceLine, SoleFence};
use super::half_marker;
use super::shown::{Markup, gaps};
use super::unmarked::Unmarked;
use crate::calls::assembler::Draft;
use crate::gate::Options;
use crate::json::clip;
use crate::lexicon::{self, Cue};
use crate::markup::{
    Marker, Piece, Reader, Role, Side, Surroundings, Voice, ends_in_half_tag, marker,
};
use crate::rule::{Rule, RuleSet, Trust};
use crate::text::*;

pub const ONLY_AN_EXAMPLE: &str =
    "the call may be only a quoted example; write it on its own lines";
const UNKNOWN_FORM: &str = "the text holds something like a call, in no known form";

pub struct Written {
    pub drafts: Vec<Draft>,
    /// What the text ends inside, if it does.
    pub cut_in: Option<&'static str>,
    /// The spans that are calls, special tokens or reasoning, in order.
    pub markup: Vec<Range<usize>>,
    /// Where the first call starts, or the first thing that is shaped like one.
    pub calls_from: Option<usize>,
    /// The first that has no marker.
    pub unmarked: Option<Bare>,
    later_reasoning: Vec<Range<usize>>,
}

impl Written {
    /// Takes all that was read as a call for text.
    pub fn drop_calls(&mut self) {
        let from = self.calls_from.take().unwrap_or(usize::MAX);
        self.markup.retain(|span| span.end <= from);
        self.drafts.clear();
        self.cut_in.take_if(|place| *place == CALL);
    }

    /// The markup from the first call on, and not before `floor`, without any reasoning.
    pub fn spans_of_calls(&self, floor: usize) -> Vec<Range<usize>> {
        let from = self.calls_from.unwrap_or(usize::MAX).max(floor);
        let later = self.markup.iter().filter(|span| span.end > from);
        later.flat_map(|span| gaps(span.start.max(from)..span.end, &self.later_reasoning)).collect()
    }
}

/// Where a call with no marker stands.
pub struct Bare {
    /// The end of the call before it, which has answered for the text up to there.
    pub floor: usize,
    pub span: Range<usize>,
}

pub(super) struct Scan<'a> {
    pub text: &'a str,
    pub reader: Reader,
    pub cursor: Cursor<'a>,
    pub seen: Seen,
}

/// What a scan keeps of the text behind it, beside its calls.
#[derive(Default)]
pub(super) struct Seen {
    /// More text may come.
    pub is_growing: bool,
    /// The writer's own words since the last call, and where the stretch that is open started.
    pub prose: Vec<Range<usize>>,
    prose_start: usize,
    /// The first of the calls that those words follow.
    last_calls: usize,
    /// Why each call from here on is in doubt.
    pub doubt: Option<(Rule, &'static str)>,
    /// The fence that is open holds all of the answer, or all but a lead-in.
    pub fence: Option<SoleFence>,
    /// Where the contents of a marker for several calls start, and how many calls came before it.
    section: Option<(usize, usize)>,
    /// Brackets before here have been looked at as a whole.
    pub skips_until: usize,
    /// A special token has opened the answer, and a model that has such tokens marks its calls too.
    pub is_answering: bool,
    unmarked: Option<Bare>,
    /// Where the last call that was read ends.
    pub calls_end: usize,
    pub markup: Markup,
    /// The part of that which is reasoning after a call.
    reasoning: Vec<Range<usize>>,
    pub last_fence: FenceLine,
    pub fence_ends: FenceEnds,
    /// The cosmetic rules that what stands around the calls falls under.
    around: RuleSet,
    /// How often all that came before has proved to be reasoning.
    pub restarts: u64,
    /// Where a value starts that is still open, and may prove to be a call.
    pub open_value: Option<usize>,
}

impl Seen {
    /// For a scan that looks ahead from here. It gathers its own markup.
    pub fn fork(&self) -> Self {
        Self {
            prose: Vec::new(),
            reasoning: Vec::new(),
            unmarked: None,
            markup: self.markup.fork(),
            ..*self
        }
    }
}

pub fn read(text: &str, options: &Options) -> Written {
    let (len, text) = (text.len(), text.trim_start_matches('\u{FEFF}'));
    let cursor = Cursor::new(text, options);
    let mut scan = Scan { text, reader: Reader::default(), cursor, seen: Seen::default() };
    scan.take_rest();
    scan.finish(len - text.len())
}

impl<'a> Scan<'a> {
    pub fn next_piece(&mut self, stop: usize) -> Option<Piece<'a>> {
        self.reader.next(Text::valid(self.text.as_bytes()), stop)
    }

    pub fn take_rest(&mut self) {
        while let Some(piece) = self.next_piece(self.text.len()) {
            self.take(piece);
            if self.cursor.options.has_too_many(self.cursor.drafts.len()) {
                return self.seen.markup.add_unread(self.reader.pos);
            }
        }
    }

    pub fn take(&mut self, piece: Piece<'a>) {
        rule_around(&piece).into_iter().for_each(|rule| self.seen.around.insert(rule));
        match &piece {
            Piece::Reasoning(span) => {
                self.seen.markup.add(span.clone());
                self.seen.reasoning.extend(self.seen.markup.calls_from.map(|_| span.clone()));
            }
            Piece::Unopened(span, closer) if closer.role == Some(Role::Reasoning) => {
                self.seen.markup.add(0..span.end)
            }
            Piece::Marker(span, marker) | Piece::Unopened(span, marker)
                if !self.is_quoted(span.start) =>
            {
                self.seen.markup.add_marker(span.clone(), marker)
            }
            _ => {}
        }
        match piece {
            Piece::Text => self.take_text(),
            Piece::EmptyLine => {}
            Piece::Label(span, Role::Call) if !self.is_quoted(span.start) => {
                let first = self.cursor.drafts.len();
                self.read_at(span.start, Cursor::react);
                self.doubt_unlisted(first);
            }
            Piece::Label(span, Role::Speaker) => self.heed_other_voice(span.end),
            Piece::Label(..) => {}
            Piece::Quote(span) | Piece::Reasoning(span) => self.pause_prose(span),
            Piece::Fence(span) => self.take_fence(span),
            // Its opener was in the prompt, so all that came before was reasoning, or someone else's.
            Piece::Unopened(span, closer)
                if matches!(closer.role, Some(Role::Reasoning | Role::Speaker)) =>
            {
                self.cursor.drafts.clear();
                self.seen.prose.clear();
                self.seen.restarts += 1;
                self.seen.markup.calls_from = None;
                (self.seen.unmarked, self.seen.calls_end) = (None, 0);
                (self.seen.prose_start, self.seen.last_calls, self.seen.doubt) =
                    (span.end, 0, None);
                (self.seen.section, self.seen.fence, self.cursor.cut_in) = (None, None, None);
            }
            Piece::Unopened(span, closer) => self.take_closer(span, &closer, false),
            Piece::Marker(span, closer) if closer.side == Side::Closes => {
                self.take_closer(span, &closer, true)
            }
            Piece::Marker(span, opener) => self.take_opener(span, &opener),
        }
    }

    /// Whether what stands at `at` is only shown: in code, in a block quote or in another voice.
    pub fn is_quoted(&self, at: usize) -> bool {
        let around = self.surroundings(at);
        around.is_quoted() || around.is_fenced() && self.seen.fence != Some(SoleFence::Alone)
    }

    pub fn surroundings(&self, at: usize) -> Surroundings {
        Surroundings::of(&self.reader, Text::valid(self.text.as_bytes()), at)
    }

    pub fn in_section(&self) -> bool {
        self.seen.section.is_some()
    }

    fn take_opener(&mut self, span: Range<usize>, opener: &Marker<'a>) {
        let is_in_open_fence = self.reader.language().is_some() && self.seen.doubt.is_some();
        if self.is_quoted(span.start) && !is_in_open_fence {
            if opener.role == Some(Role::Speaker) && opener.name != "!__" {
                self.heed_other_voice(span.end);
            }
            return self.pause_prose(span);
        }
        let is_tool = || self.cursor.options.lists_tool(&opener.name);
        match opener.role {
            Some(Role::Call) => return self.take_call(span, opener),
            Some(Role::Answer) if opener.is_token => {
                self.seen.is_answering |= !opener.names_speaker()
            }
            Some(Role::Argument)
                if opener.is_token
                    || !opener.attributes.is_empty()
                    || self.stands_apart(span.start) =>
            {
                self.unread()
            }
            None if opener.suggests_call() && (opener.is_token || opener.name.contains("call"))
                || !opener.is_token && is_tool() =>
            {
                self.unread()
            }
            None if !opener.is_token && opener.name.split('_').any(|part| part == "tool") => {
                self.unread_or_shown()
            }
            None if opener.is_token
                && !(opener.suggests_end() && is_over(self.text.part(span.end..))) =>
            {
                let doubt = (
                    Rule::UnknownMarker,
                    "the text holds a special token that may start reasoning",
                );
                self.seen.doubt.get_or_insert(doubt);
            }
            _ => {}
        }
        self.pause_prose(span);
    }

    fn take_call(&mut self, span: Range<usize>, opener: &Marker<'a>) {
        let stands_apart = self.stands_apart(span.start);
        let (first, body) = (self.cursor.drafts.len(), self.text.part(span.end..));
        let is_read = self.read_at(span.start, |cursor| {
            cursor.skip(span.len());
            cursor.call(opener)
        });
        if !is_read {
            let next = past_openers(body, &[]);
            let is_undecided = next.len() <= half_marker::len_at_end(next, false);
            if is_undecided
                || self.cursor.unclosed.is_some()
                    && next.starts_with(['{', '['])
                    && may_start_call(next)
            {
                self.seen.open_value.get_or_insert(span.start);
            }
            self.pause_prose(span.clone());
            if opener.name.contains("call") && body.trim_start().starts_with(['<', '{', '[']) {
                self.seen.markup.add_unread(span.start);
            }
            if opener.holds_several()
                || marker(body.trim_start().as_bytes())
                    .is_some_and(|next| next.role == Some(Role::Call) && next.side != Side::Closes)
            {
                self.seen.section.get_or_insert((span.end, first));
                self.seen.markup.add_unread(span.start);
            } else if opener.is_token
                || opener.name.contains("call") && (stands_apart || body.trim().is_empty())
                || !opener.attributes.is_empty()
            {
                self.cursor.rest = body;
                self.cursor.unreadable();
                self.seen.markup.add_unread(span.start);
            }
            return;
        }
        self.reader.pass_call(opener, self.reader.pos);
        let names_kind = opener.name.contains("call") && opener.name != "call";
        let says_call = opener.is_token || names_kind || opener.recipient().is_some();
        if !says_call && !self.reader.scope().is_in_call() {
            self.doubt_unlisted(first);
        }
        let (before, after) =
            (self.text.part(..span.start), self.cursor.rest.trim_start_matches([' ', '\t']));
        let is_in_sentence = !stands_apart
            && !opener.is_token
            && !after.is_empty()
            && !after.starts_with(['\r', '\n', '<', '[']);
        // Four spaces after an empty line make a block of code.
        let is_indented = before.ends_with("    ")
            && before.trim_end_matches(' ').ends_with("\n\n")
            && !self.in_section();
        if is_in_sentence
            || is_indented
            || self.seen.is_answering && (!opener.is_token || opener.name.contains(':'))
            || before.ends_with(['"', '\'', '`'])
        {
            self.cursor.fault_from(first, Rule::AmbiguousCall, ONLY_AN_EXAMPLE);
            self.cursor.drafts[first..].iter_mut().for_each(|draft| draft.may_be_shown = true);
        }
    }

    fn take_closer(&mut self, span: Range<usize>, closer: &Marker, was_opened: bool) {
        self.pause_prose(span.clone());
        let is_of_call = matches!(closer.role, Some(Role::Call | Role::Argument))
            || closer.suggests_call() && closer.is_token;
        if self.is_quoted(span.start) || !is_of_call {
            return;
        }
        match self.seen.section.take() {
            Some((start, calls))
                if calls == self.cursor.drafts.len()
                    && !self.text.part(start..span.start).trim().is_empty()
                    && closer.name.contains("call") =>
            {
                self.unread()
            }
            Some(_) => {}
            // Qwen leaves out the opener before a call that is whole all the same.
            None if was_opened
                || self.follows_call(span.start) && closer.role == Some(Role::Call) => {}
            None if self.stands_apart(span.start) || closer.is_token => {
                let draft = self.cursor.start("");
                draft.is_open = false;
                draft.fault(Rule::MalformedCall, "a call ends here that never began");
            }
            None => {}
        }
    }

    fn take_text(&mut self) {
        let at = self.reader.pos;
        if at < self.seen.skips_until || !self.text.is_char_boundary(at) {
            return self.reader.pass_prose(1);
        }
        match self.unmarked(at) {
            Unmarked::Calls => {}
            Unmarked::Misplaced(len) => {
                let first = self.cursor.drafts.len();
                self.unread();
                self.note_unmarked(first, Bare { floor: self.seen.calls_end, span: at..at + len });
                self.seen.markup.add_call(at..at + len);
                self.reader.pass_prose(len);
            }
            Unmarked::Code => {
                self.unread_or_shown();
                self.reader.pass_prose(1);
            }
            Unmarked::Value(len) => self.reader.pass_prose(len),
            Unmarked::Unread(len) => {
                self.unread();
                if self.seen.skips_until == self.text.len() {
                    self.seen.markup.add_unread(at);
                } else if len > 1 {
                    self.seen.markup.add_call(at..at + len);
                }
                self.reader.pass_prose(len);
            }
        }
    }

    /// Reads the calls of one form that start at `start`. Returns whether there were any.
    pub fn read_at(
        &mut self,
        start: usize,
        form: impl FnOnce(&mut Cursor<'a>) -> Option<()>,
    ) -> bool {
        let first = self.cursor.drafts.len();
        let voice = self.surroundings(start).voice;
        self.cursor.rest = self.text.part(start..);
        if form(&mut self.cursor).is_none() {
            self.cursor.drafts.truncate(first);
            return false;
        }
        let end = self.text.len() - self.cursor.rest.len();
        self.pause_prose(start..end);
        self.seen.markup.add_call(start..end);
        self.seen.calls_end = end;
        self.heed_words_after(first);
        let narration = std::mem::take(&mut self.seen.prose);
        let cue = lexicon::before_call(self.text.as_bytes(), &narration, self.trust_in(first));
        self.object(first..self.cursor.drafts.len(), cue);
        let doubt = match voice {
            _ if self.reader.in_doubt => {
                Some((Rule::AmbiguousCall, "the call may stand in reasoning that is still open"))
            }
            Voice::Unknown => {
                Some((Rule::UnknownTag, "the call stands in an unknown tag; write it by itself"))
            }
            _ => self.seen.doubt,
        };
        doubt.into_iter().for_each(|(rule, message)| self.cursor.fault_from(first, rule, message));
        self.seen.last_calls = first;
        self.reader.pass_value(end.max(self.reader.pos), false);
        true
    }

    /// The calls from `first` on have no marker.
    pub fn note_unmarked(&mut self, first: usize, place: Bare) {
        self.cursor.drafts[first..].iter_mut().for_each(|draft| draft.is_unmarked = true);
        self.seen.unmarked.get_or_insert(place);
    }

    /// Notes something that is shaped like a call.
    pub fn unread(&mut self) {
        if self.unread_is_new() {
            self.cursor.drafts.push(Draft::unread(UNKNOWN_FORM));
        }
        self.cursor.last().may_be_shown = false;
    }

    /// The same for what code or an ordinary tag may look like too.
    fn unread_or_shown(&mut self) {
        if self.unread_is_new() {
            self.cursor.drafts.push(Draft { may_be_shown: true, ..Draft::unread(UNKNOWN_FORM) });
        }
    }

    /// A run of faults is one refusal.
    fn unread_is_new(&self) -> bool {
        self.cursor.drafts.last().is_none_or(|last| last.faults.is_empty() && !last.is_open)
    }

    /// Where no marker says that it is a call, only a tool's name does.
    pub fn doubt_unlisted(&mut self, first: usize) {
        let Some(tools) = &self.cursor.options.calls.tools else { return };
        for draft in self.cursor.drafts[first..].iter_mut().filter(|draft| !draft.name.is_empty()) {
            draft.may_be_shown |= tools.find(None, &draft.name).is_none();
        }
    }

    /// Whether only white space stands between the last call and `at`.
    pub fn follows_call(&self, at: usize) -> bool {
        let gap = self.text.get(self.seen.calls_end..at).filter(|_| self.seen.calls_end > 0);
        gap.is_some_and(|gap| gap.trim_start().is_empty())
    }

    /// A result after a call is one that the model made up, and what it does next may rest on it.
    fn heed_other_voice(&mut self, end: usize) {
        if !is_over(self.text.part(end..)) && !self.cursor.drafts.is_empty() {
            let message =
                "the text goes on with a result that the tool never gave; stop after the call";
            self.cursor.fault_from(self.seen.last_calls, Rule::OtherVoice, message);
        }
    }

    fn stands_apart(&self, at: usize) -> bool {
        let before = &self.text.as_bytes()[at.saturating_sub(64)..at];
        at_line_start(before) || matches!(before.last(), Some(b'>' | b'}' | b']'))
    }

    /// Ends the stretch of prose before `markup`, and starts the next after it.
    pub fn pause_prose(&mut self, markup: Range<usize>) {
        if self.seen.prose_start < markup.start {
            if !self.text.as_bytes()[self.seen.prose_start..markup.start].trim_ascii().is_empty() {
                self.seen.around.insert(Rule::Prose);
            }
            self.seen.prose.push(self.seen.prose_start..markup.start);
        }
        self.seen.prose_start = self.seen.prose_start.max(markup.end);
    }

    fn heed_words_after(&mut self, next_call: usize) {
        if self.seen.last_calls < next_call {
            let cue = lexicon::after(
                self.text.as_bytes(),
                &self.seen.prose,
                self.trust_in(self.seen.last_calls),
            );
            self.object(self.seen.last_calls..next_call, cue);
        }
    }

    fn trust_in(&self, call: usize) -> Trust {
        self.cursor.options.trust_for(self.cursor.drafts.get(call).map_or("", |draft| &draft.name))
    }

    fn object(&mut self, calls: Range<usize>, cue: Option<Cue>) {
        let Some(Cue { rule, sentence }) = cue else { return };
        let words = clip(String::from_utf8_lossy(&self.text.as_bytes()[sentence]).trim(), 80);
        let message = format!("the text says \"{words}\"; make only the calls that should run");
        for draft in &mut self.cursor.drafts[calls] {
            draft.fault(rule, message.clone());
            draft.may_be_shown = true;
        }
    }

    /// What is open at the end of the text reaches to there.
    pub fn end_markup(&mut self) {
        let (end, Seen { fence, last_fence, markup, .. }) = (self.text.len(), &mut self.seen);
        if fence.is_some() && !self.cursor.drafts.is_empty() {
            markup.add_call(last_fence.start..end);
        }
        markup.close_unread(end);
    }

    fn finish(mut self, offset: usize) -> Written {
        let end = self.text.len();
        let tail = &self.text.as_bytes()[self.seen.prose_start..];
        self.pause_prose(end..end);
        let calls = self.cursor.drafts.len();
        self.heed_words_after(calls);
        for draft in &mut self.cursor.drafts {
            let trust = self.cursor.options.trust_for(&draft.name);
            for denied in self.seen.around.rules().filter(|&rule| !trust.trusts(rule)) {
                draft.fault(denied, "the call does not stand by itself; write nothing else");
            }
        }
        let solid = skip_back(tail, is_space);
        let is_half_marker = ends_in_half_tag(solid)
            || (2..12).any(|len| solid.ends_with(&b"[TOOL_CALLS]"[..len]))
            || last_line(solid).starts_with(b"]<");
        if self.reader.in_reasoning() {
            self.cursor.cut_in = Some("reasoning");
        } else if is_half_marker && !self.is_quoted(end)
            || self.seen.section.is_some_and(|(start, before)| {
                before == calls && self.text.part(start..).trim().is_empty()
            })
        {
            self.cursor.cut_in = Some(CALL);
        } else if self.seen.section.is_some_and(|(_, before)| before == calls)
            && self.reader.scope().is_in_call()
        {
            self.unread();
        }
        self.end_markup();
        let calls_from = self.seen.markup.calls_from.map(|from| offset + from);
        let unmarked = self.seen.unmarked.map(|Bare { floor, span }| Bare {
            floor: offset + floor,
            span: offset + span.start..offset + span.end,
        });
        let placed = |spans: &[Range<usize>]| {
            Vec::from_iter(spans.iter().map(|span| offset + span.start..offset + span.end))
        };
        let (markup, later_reasoning) =
            (placed(self.seen.markup.spans()), placed(&self.seen.reasoning));
        Written {
            drafts: self.cursor.drafts,
            cut_in: self.cursor.cut_in,
            markup,
            calls_from,
            unmarked,
            later_reasoning,
        }
    }
}

/// The rule that would remove this piece from around a value. A call's own markers are a part of it.
fn rule_around(piece: &Piece) -> Option<Rule> {
    match piece {
        Piece::Fence(_) => Some(Rule::CodeFence),
        Piece::Quote(_) => Some(Rule::BlockQuote),
        Piece::Reasoning(_) => Some(Rule::Reasoning),
        Piece::Marker(_, marker) | Piece::Unopened(_, marker) => match marker.role {
            Some(Role::Call | Role::Argument) => None,
            Some(Role::Reasoning) => Some(Rule::Reasoning),
            _ => Some(Rule::SpecialToken),
        },
        Piece::Label(..) | Piece::EmptyLine | Piece::Text => None,
    }
}

/// Whether `rest` holds nothing but white space and tokens that end something.
pub fn is_over(mut rest: &str) -> bool {
    for _ in 0..8 {
        rest = rest.trim_start();
        match marker(rest.as_bytes()) {
            Some(token)
                if token.side == Side::Closes
                    || matches!(token.role, Some(Role::Padding | Role::Speaker)) =>
            {
                rest = rest.part(token.len..)
            }
            _ => break,
        }
    }
    rest.is_empty()
}
