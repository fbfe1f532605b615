//! Reads a value that starts with no bracket: a scalar, a tuple, or a document that lost its opener.

use super::Walk;
use super::read::Read;
use crate::grammar::{Container, Effect, Move};
use crate::locate::context::{self, NEARBY};
use crate::locate::opening::opener;
use crate::markup::Place;
use crate::plan::{Effort, Ending, TooDeep, starts_value};
use crate::record::Edit;
use crate::rule::Rule;
use crate::text::{Text, is_blank, is_space, skip, skip_back};

/// A text of this length or more is not taken for one cut number.
const TOO_LONG_FOR_NUMBER: usize = 32;

impl Walk<'_, '_> {
    /// Takes scalars and tuples, but only if they fill the text, fence or tag: plain words are
    /// not a value, and neither is the number that starts a sentence.
    pub(super) fn take_unbracketed(&mut self) -> Result<bool, TooDeep> {
        let first = self.walker.reader.pos;
        let place = self.place_at(first);
        let rest = self.text.after(first);
        let is_code = place == Place::Aside && !rest.starts_with(b"(");
        // The grammar has moves for an ellipsis and a comment, but neither starts a value.
        let is_no_value = matches!(rest, [b'.', b'.', ..] | [b'#' | b'/', ..])
            || rest.starts_with("…".as_bytes());
        if first < self.walker.tried_until || is_code || is_no_value {
            return Ok(false);
        }
        let Some(reads) = self.read_scalars(first)? else { return Ok(false) };
        for read in reads {
            self.add(read, place);
        }
        Ok(true)
    }

    /// The values that stand back to back from `first` on, unless something else follows them.
    fn read_scalars(&mut self, first: usize) -> Result<Option<Vec<Read>>, TooDeep> {
        let text = self.text;
        let mut reads = Vec::new();
        let mut start = first;
        loop {
            let mut read = self.read(start, text.len(), Effort::NoGuess)?;
            self.walker.tried_until = read.end();
            if start == first && !self.walker.answer_seen {
                read = self.search_if_damaged(read)?;
            }
            if read.ending == Ending::Stuck {
                return Ok(None);
            }
            let end = read.end();
            let is_container =
                read.document.edits.first().is_some_and(|edit| edit.rule == Rule::MissingOpener);
            let is_last = read.ending != Ending::Whole || is_container || context::fills(text, end);
            reads.push(read);
            if is_last {
                return Ok(Some(reads));
            }
            start = next_item(text, end);
            let must_stop = start >= self.stop || reads.len() >= self.walker.quota.in_run;
            if must_stop {
                // The next window goes on with the run, if there is any text left for it.
                return Ok((start < text.len()).then_some(reads));
            }
            if opener(text.after(start)).is_some() {
                return Ok(None);
            }
        }
    }

    /// A reading with guesses in place of the `plain` one, where that shows a damaged value.
    fn search_if_damaged(&mut self, plain: Read) -> Result<Read, TooDeep> {
        let text = self.text;
        let is_list = starts_list(text, &plain);
        if !is_list && !is_broken_scalar(text, &plain) {
            return Ok(plain);
        }
        let searched = self.read(plain.start, text.len(), Effort::Search)?;
        let is_better = if is_list {
            searched.end() > plain.end()
        } else {
            // Guesses can make a value of any words, so only a string may need more than closing.
            let only_closes =
                |edit: &Edit| matches!(edit.rule, Rule::CutOff | Rule::Tuple | Rule::SingleQuotes);
            text.get(plain.start) == Some(b'"') || searched.document.edits.iter().all(only_closes)
        };
        Ok(if is_better { searched } else { plain })
    }

    /// A member outside any object: the start of a document that lost its opener, or a stray.
    pub(super) fn take_loose_member(&mut self) -> Result<bool, TooDeep> {
        let start = self.walker.reader.pos;
        let place = self.place_at(start);
        let is_labelled = skip_back(self.text.behind(start, NEARBY), is_blank).ends_with(b":");
        if self.walker.answer_seen {
            self.survey.strays.push(start);
            return Ok(false);
        }
        // A value that comes later may be a part of this member's document.
        if place < Place::Line && !is_labelled {
            self.survey.strays.push(start);
            self.walker.open_in_prose += 1;
            return Ok(false);
        }
        let mut document = self.document(start);
        let opens_object = Effect::Open(Container::Object);
        document.take(Move::repair(Rule::MissingOpener, start..start, "{", opens_object));
        let read = self.read_into(document, start, self.text.len(), Effort::Search)?;
        let has_advanced = read.end() > start;
        if has_advanced {
            self.add(read, place);
        }
        Ok(has_advanced)
    }
}

/// The position past the white space and the one comma that may follow `end`.
fn next_item(text: Text, end: usize) -> usize {
    let next = text.skip_space(end);
    text.skip_space(if text.get(next) == Some(b',') { next + 1 } else { next })
}

/// Whether a scalar goes on as the first item of a list does: `1, 2]`.
fn starts_list(text: Text, read: &Read) -> bool {
    read.ending == Ending::Whole
        && match skip(text.after(read.end()), is_space) {
            [b']', ..] => true,
            [b',', item @ ..] => starts_value(skip(item, is_space)),
            _ => false,
        }
}

/// Whether a reading got stuck in what is plainly a string, a tuple or a number.
fn is_broken_scalar(text: Text, read: &Read) -> bool {
    if read.ending != Ending::Stuck {
        return false;
    }
    match text.after(read.start) {
        [b'"', ..] => true,
        // `(1, 2`, at the end of the text
        [b'(', item @ ..] => {
            let starts_with_scalar = starts_value(item) && opener(item).is_none();
            let went_on = read.end() > read.start + "(1".len();
            starts_with_scalar && went_on && skip(text.after(read.end()), is_space).is_empty()
        }
        // `1.5e`, at the end of the text
        rest @ [b'-' | b'0'..=b'9', ..] => {
            rest.len() < TOO_LONG_FOR_NUMBER && !rest.iter().any(|&byte| is_space(byte))
        }
        _ => false,
    }
}
