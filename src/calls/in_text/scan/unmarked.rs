//! Calls with no marker, as servers leave them when they strip special tokens.
//!
//! Such a call is only a value. It is read if it stands on its own lines or in its own fence, and
//! the judge then holds the rest of the text to the gate. Anywhere else it may be only JSON or code
//! in a reply, so it is neither run nor passed over.

use super::seen::Doubt;
use super::shapes::{
    ends_in_head_of_call, is_link, is_tail_of_call, name_of, starts_call_list, starts_sentence,
    word_at_end,
};
use super::{Scan, is_over, past_closers};
use crate::calls::in_text::cursor::Cursor;
use crate::calls::in_text::envelope::{is_call_shaped, may_start_call, past_openers};
use crate::calls::in_text::written::UnmarkedCall;
use crate::markup::{Language, Place, Surroundings, Voice};
use crate::text::{Slice, at_line_end};

/// Phi-4-mini writes this before its list of calls.
const FUNCTOOLS: &str = "functools";
/// Gemma's and Gemini's own notations.
const CALL_PREFIXES: [&str; 2] = ["call:", "default_api:"];
/// So many bytes of closers may part a call from arguments that have strayed out of it.
const LONGEST_GAP: usize = 1024;
const LONGEST_LABEL: usize = 32;

/// What stands at a place where a value could start.
enum Found {
    /// Calls, which have been read.
    Calls,
    /// This much is no call.
    Value(usize),
    /// This much is a whole call, where none is read.
    Misplaced(usize),
    /// This much is shaped like a call.
    Unread(usize),
    /// Code or a link that is written as a call would be.
    Code,
}

/// An opening bracket that no marker has announced.
struct Bracket<'a> {
    at: usize,
    /// The text from the bracket on.
    rest: &'a str,
    /// The word that stands directly before it, or nothing.
    word: &'a str,
    /// That word is `functools`, and is not quoted.
    follows_functools: bool,
    around: Surroundings,
}

impl<'a> Scan<'a> {
    /// Takes what stands where the reader has stopped for a value.
    pub(super) fn take_text(&mut self) {
        let at = self.reader.pos;
        if at < self.seen.skips_until || !self.text.is_char_boundary(at) {
            return self.reader.pass_prose(1);
        }
        let is_bracket = self.text.part(at..).starts_with(['{', '[']);
        let found = if is_bracket { self.read_bracket(at) } else { self.weigh_word(at) };
        match found {
            Found::Calls => {}
            Found::Value(len) => self.reader.pass_prose(len),
            Found::Misplaced(len) => {
                let first = self.cursor.drafts.len();
                self.unread();
                let place = UnmarkedCall { floor: self.seen.calls_end, span: at..at + len };
                self.note_unmarked(first, place);
                self.seen.markup.add_call(at..at + len);
                self.reader.pass_prose(len);
            }
            Found::Unread(len) => {
                self.unread();
                let never_closes = self.seen.skips_until == self.text.len();
                if never_closes {
                    self.seen.markup.add_unread(at);
                } else if len > 1 {
                    self.seen.markup.add_call(at..at + len);
                }
                self.reader.pass_prose(len);
            }
            Found::Code => {
                self.unread_or_shown();
                self.reader.pass_prose(1);
            }
        }
    }

    /// `ls(path="src")` is shaped like a call if the answer starts with it.
    fn weigh_word(&self, at: usize) -> Found {
        let rest = self.text.part(at..);
        let around = self.surroundings(at);
        if is_shown(around) || !self.starts_answer(around) || !self.is_python_call(rest) {
            Found::Value(1)
        } else if starts_sentence(rest) {
            Found::Code
        } else {
            self.unread_or_code()
        }
    }

    fn read_bracket(&mut self, at: usize) -> Found {
        let (before, rest) = self.text.halves(at);
        let word = word_at_end(before);
        let follows_functools = word == FUNCTOOLS && !self.is_quoted(at);
        let bracket = Bracket { at, rest, word, follows_functools, around: self.surroundings(at) };
        if self.read_calls(&bracket) {
            return Found::Calls;
        }
        self.note_if_open(&bracket);
        let inside = past_openers(rest.part(1..), &['{']);
        if inside.starts_with(['"', '\'']) {
            self.weigh_json(&bracket)
        } else {
            self.weigh_other_than_json(&bracket, inside)
        }
    }

    /// Returns whether there were any.
    fn read_calls(&mut self, bracket: &Bracket<'a>) -> bool {
        if is_shown(bracket.around) || bracket.at < self.seen.no_calls_until {
            return false;
        }
        if bracket.follows_functools {
            return self.read_once(bracket, |cursor| {
                cursor.eat(FUNCTOOLS)?;
                cursor.bare_calls()
            });
        }
        let first = self.cursor.drafts.len();
        let floor = self.seen.calls_end;
        let starts_answer = self.starts_answer(bracket.around);
        let may_stand_amid_words = self.may_stand_amid_words(bracket);
        let read = |cursor: &mut Cursor| {
            cursor.bare_calls()?;
            let ends_answer = is_over(cursor.rest.trim_start().trim_start_matches(['`', '~']));
            let is_all_of_answer = starts_answer && ends_answer;
            let has_own_lines = may_stand_amid_words && at_line_end(cursor.rest.as_bytes());
            // Amid words, JSON that names none of the tools is only JSON.
            (is_all_of_answer || has_own_lines && are_whole_calls_to_tools(cursor, first))
                .then_some(())
        };
        let is_read = (starts_answer || may_stand_amid_words) && self.read_once(bracket, read);
        if is_read {
            self.note_unmarked(
                first,
                UnmarkedCall { floor, span: bracket.at..self.seen.calls_end },
            );
            self.doubt_unlisted(first);
        }
        is_read
    }

    /// If the bracket holds no calls of this `form`, those inside it are not tried. Each try reads to
    /// its bracket's end, so nested ones would take quadratic time.
    fn read_once(
        &mut self,
        bracket: &Bracket<'a>,
        form: impl FnOnce(&mut Cursor<'a>) -> Option<()>,
    ) -> bool {
        let is_read = self.read_at(bracket.start(), form);
        if !is_read {
            let len = self.cursor.bracketed_len(bracket.rest).unwrap_or(bracket.rest.len());
            self.seen.no_calls_until = bracket.at + len;
        }
        is_read
    }

    /// Whether nothing stands before this place, or only a fence and its lead-in.
    fn starts_answer(&self, around: Surroundings) -> bool {
        let is_first = !around.follows_prose && !around.is_fenced();
        let is_first_in_sole_fence = self.seen.fence.is_some() && around.is_fresh;
        (is_first || is_first_in_sole_fence) && !self.seen.is_answering
    }

    /// Amid words only the first call of a text is read, and only at the start of a line.
    fn may_stand_amid_words(&self, bracket: &Bracket) -> bool {
        let inside = past_openers(bracket.rest, &['[']);
        let expects_marker = self.seen.is_answering || self.in_section();
        self.cursor.drafts.is_empty()
            && bracket.around.place >= Place::Line
            && !expects_marker
            && (inside.starts_with('{') || self.is_python_call(inside))
    }

    /// The calls from `first` on have no marker.
    fn note_unmarked(&mut self, first: usize, place: UnmarkedCall) {
        for draft in &mut self.cursor.drafts[first..] {
            draft.is_unmarked = true;
        }
        self.seen.unmarked.get_or_insert(place);
    }

    /// In a text that grows, a bracket that has not closed may yet prove to be a call.
    fn note_if_open(&mut self, bracket: &Bracket<'a>) {
        let &Bracket { rest, around, .. } = bracket;
        let may_become_call = bracket.follows_functools
            || around.starts_line && !is_shown(around) && may_start_call(rest);
        if self.seen.is_growing && may_become_call && self.cursor.bracketed_len(rest).is_none() {
            self.seen.open_value.get_or_insert(bracket.start());
        }
    }

    /// Weighs a bracket that was not read as calls, and whose contents start with a string.
    fn weigh_json(&mut self, bracket: &Bracket<'a>) -> Found {
        let &Bracket { at, rest, around, .. } = bracket;
        let is_announced = self.is_announced(bracket);
        let Some(len) = self.cursor.bracketed_len(rest) else {
            self.seen.skips_until = self.text.len();
            if is_shown(around) {
                return Found::Value(1);
            }
            // It never closes, so what follows may be its contents.
            if rest.starts_with('{') {
                self.seen.doubt.get_or_insert(Doubt::OPEN_JSON);
            }
            let is_call = is_announced || is_call_shaped(rest);
            return if is_call { Found::Unread(1) } else { Found::Value(1) };
        };
        let json = rest.part(..len);
        // An imitation counts even where it seems shown, since `Tool:` reads as another voice.
        if self.imitates_history(at..at + len) {
            Found::Unread(len)
        } else if is_shown(around) {
            Found::Value(len)
        } else if is_announced || is_tail_of_call(self.text.part(..at), rest.part(len..)) {
            Found::Unread(len)
        } else if is_call_shaped(json) || around.starts_line && self.only_names_tool(json) {
            Found::Misplaced(len)
        } else {
            Found::Value(len)
        }
    }

    /// Weighs any other bracket that was not read as calls. Its contents start with `inside`.
    fn weigh_other_than_json(&self, bracket: &Bracket, inside: &str) -> Found {
        let &Bracket { rest, around, .. } = bracket;
        let is_in_other_fence = around.is_fenced() && self.seen.fence.is_none();
        if is_shown(around) || is_in_other_fence {
            return Found::Value(1);
        }
        // `[ls(path="src")]`
        let is_python = rest.starts_with('[')
            && (around.starts_line || self.cursor.options.lists_tool(name_of(inside)))
            && self.is_python_call(inside);
        if is_python && is_link(rest) || bracket.follows_functools && !starts_call_list(rest) {
            Found::Code
        } else if is_python || self.is_announced(bracket) {
            self.unread_or_code()
        } else {
            Found::Value(1)
        }
    }

    /// Whether what stands before a bracket says that it is a call: `functools[`, `call:ls{`, `ls{`
    /// where that is a tool, an open `<function_calls>`, a call that lacks its arguments, or what is left
    /// of a damaged marker.
    fn is_announced(&self, bracket: &Bracket) -> bool {
        let &Bracket { word, rest, .. } = bracket;
        let names_tool = || {
            CALL_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
                || self.cursor.options.lists_tool(word)
        };
        let is_named = !word.is_empty() && rest.starts_with('{') && names_tool();
        is_named
            || bracket.follows_functools
            || self.in_section()
            || self.may_be_stray_arguments(bracket)
            || rest.starts_with('{') && ends_in_head_of_call(self.text.part(..bracket.at))
    }

    /// Whether an object follows a call that has no arguments, with only closers or a label between:
    /// `<function=ls></function>{"path": "src"}`
    fn may_be_stray_arguments(&self, bracket: &Bracket) -> bool {
        let Some(call) = self.cursor.drafts.last() else { return false };
        let Some(gap) = self.text.get(self.seen.calls_end..bracket.at) else { return false };
        let follows_call = || gap.len() <= LONGEST_GAP && is_label_or_nothing(past_closers(gap));
        bracket.rest.starts_with('{')
            && follows_call()
            && matches!(call.arguments.so_far().text, "" | "{}")
    }

    /// In a fence of another language, what is shaped like a call may be only code.
    fn unread_or_code(&self) -> Found {
        if self.reader.language() == Some(Language::Other) { Found::Code } else { Found::Unread(1) }
    }
}

impl Bracket<'_> {
    /// Where a call would start that has this bracket.
    fn start(&self) -> usize {
        if self.follows_functools { self.at - FUNCTOOLS.len() } else { self.at }
    }
}

/// `Arguments:`
fn is_label_or_nothing(text: &str) -> bool {
    let is_one_word = |word: &str| word.len() <= LONGEST_LABEL && !word.contains(' ');
    text.is_empty() || text.trim_end().strip_suffix(':').is_some_and(is_one_word)
}

/// Whether a place is quoted, someone else's, or in a thought of ReAct.
fn is_shown(around: Surroundings) -> bool {
    around.is_quoted() || around.voice == Voice::Thought
}

/// Whether each draft from `first` on is closed, and names a tool if there is a list of them.
fn are_whole_calls_to_tools(cursor: &Cursor, first: usize) -> bool {
    let tools = cursor.options.calls.tools.as_ref();
    let is_tool = |name: &str| tools.is_none_or(|tools| tools.find(None, name).is_some());
    cursor.drafts[first..].iter().all(|draft| !draft.is_open && is_tool(&draft.name))
}
