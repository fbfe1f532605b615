//! One way to read a document, with what it has cost so far.

use super::cues;
use super::guide::{Place, Steering};
use super::rows::Rows;
use super::style::Style;
use super::tally::Tally;
use super::turn::Turn;
use super::weights::{Bill, Cost, Toll};
use crate::grammar::{Effect, Inside, Move, Quote, State};
use crate::record::Edit;
use crate::text::{ByteSet, Text, count_back, is_blank, is_space, leading, skip, skip_back};

/// A comment of no more bytes pays nothing for the marks in it.
const SHORT_COMMENT: usize = 8;
/// How far before a line break the line's last mark is looked for.
const LINE_END_REACH: usize = 8;
const LONGEST_TIDY_KEY: usize = 64;

/// What all readings in a search share.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub text: Text<'a>,
    pub style: &'a Style,
    pub steering: Option<&'a Steering>,
}

#[derive(Clone)]
pub struct Reading {
    pub state: State,
    pub bill: Bill,
    pub tally: Tally,
    /// The last bytes of the latest key, which tell one place in a row from another.
    pub key: u32,
    /// How far the last line's indentation was from what the depth predicts.
    skew: Option<i16>,
    pub place: Place,
    /// The reading has met a key or a container that the guide has no place for. Whoever acts on
    /// this clears it.
    pub has_misfit: bool,
    rows: Rows,
}

impl Reading {
    pub fn new(state: State) -> Self {
        Self {
            tally: Tally::starting_at(state.pos),
            state,
            bill: Bill::default(),
            key: 0,
            skew: None,
            place: Place::START,
            has_misfit: false,
            rows: Rows::default(),
        }
    }

    /// Brings the tally up to the reading's position.
    #[inline]
    pub fn count(&mut self, text: Text) {
        if matches!(self.state.inside, Inside::String(_)) {
            self.tally.count_until(text, self.state.pos);
        }
    }

    /// Charges the tolls for `next`, and takes it. No toll depends on how a string's plain text is
    /// split into moves.
    #[inline(always)]
    pub fn take(&mut self, scene: &Scene, next: &Move) {
        match self.state.inside {
            Inside::String(_) if next.effect == Effect::LEAVE => self.leave_string(scene),
            Inside::String(quote) if next.edit.is_some() => self.pass_oddity(scene, quote),
            Inside::Nothing if scene.style.indent > 0 => self.pass_indentation(scene, next),
            _ => {}
        }
        if let Some(edit) = &next.edit
            && edit.span.len() > SHORT_COMMENT
        {
            self.drop_comment(scene, edit);
        }
        if let Some(turn) = Turn::of(scene.text, &self.state, next, self.tally.start) {
            self.take_turn(scene, turn);
        }
        match next.effect {
            Effect::String(_) => self.tally = Tally::starting_at(next.end),
            Effect::Colon => {
                let last = scene.text.bytes[..self.state.pos].last_chunk();
                self.key = last.map_or(0, |&last| u32::from_le_bytes(last));
            }
            _ => {}
        }
        self.state.pass(next);
    }

    /// In a document on one line, a comment takes all the rest. Each quote and escape speaks
    /// against that.
    fn drop_comment(&mut self, &Scene { text, .. }: &Scene, edit: &Edit) {
        if matches!(text.after(edit.span.start), [b'#' | b'/', ..]) && edit.text.is_empty() {
            let marks = memchr::memchr2_iter(b'"', b'\\', &text.bytes[edit.span.clone()]).count();
            self.bill.charge(Toll::DroppedMarkOfString, marks as Cost);
        }
    }

    #[inline]
    fn take_turn(&mut self, scene: &Scene, turn: Turn) {
        let mut toll = self.rows.take(turn, &self.state);
        if let Some(steering) = scene.steering {
            let (place, misfit) = steering.take(self.place, turn);
            self.place = place;
            self.has_misfit |= misfit.is_some_and(|toll| toll != Toll::WrongScalar);
            toll = misfit.or(toll);
        }
        if let Some(toll) = toll {
            self.bill.charge(toll, 1);
        }
    }

    #[inline]
    fn leave_string(&mut self, &Scene { text, .. }: &Scene) {
        if self.tally.has_inner_quotes {
            self.count(text);
            self.bill.charge(Toll::UnpairedQuote, std::mem::take(&mut self.tally.quote_open));
            self.bill.charge(Toll::UnbalancedString, self.tally.brackets > 0);
        }
        let pos = self.state.pos;
        if self.state.in_key() && is_odd_key(&text.bytes[self.tally.start.min(pos)..pos]) {
            self.bill.charge(Toll::OddKey, 1);
        }
    }

    /// A string that passes what the document itself would have has often lost its end.
    fn pass_oddity(&mut self, scene: &Scene, quote: Quote) {
        match scene.text.after(self.state.pos) {
            [b'\n', line @ ..] if quote != Quote::Backtick => self.pass_line_break(scene, line),
            // `{'a': 'one, "b": 2}`
            rest @ [b'"', ..] if quote != Quote::Double && cues::quoted_key_len(rest).is_some() => {
                self.count(scene.text);
                self.bill.charge(Toll::SwallowedMember, self.tally.brackets == 0);
            }
            _ => {}
        }
    }

    /// Charges for a raw line break in a string. `next_line` is the text after it.
    #[inline]
    fn pass_line_break(&mut self, &Scene { text, style, .. }: &Scene, next_line: &[u8]) {
        let pos = self.state.pos;
        let line_end = skip_back(text.behind(pos, LINE_END_REACH), is_blank);
        let last_mark = line_end.last();
        if matches!(last_mark, Some(b'}' | b']')) {
            self.count(text);
            let is_swallowed = self.tally.is_overclosed && !next_line.is_empty();
            self.bill.charge(Toll::SwallowedCloser, is_swallowed);
        }
        let next = skip(next_line, is_blank);
        if next.starts_with(b"```") {
            self.tally.fence_open ^= true;
            self.bill.charge(Toll::SwallowedFence, 1);
        } else if matches!(next, [b'{' | b'[' | b'\n', ..]) && style.restarts(text, pos + 1) {
            self.bill.charge(Toll::SwallowedRestart, 1);
        } else if matches!(last_mark, Some(b',' | b'{')) || line_end.ends_with("、".as_bytes()) {
            self.bill.charge(Toll::SwallowedMemberLine, cues::is_member_line(next_line));
        }
    }

    /// Charges for a line whose indentation changes otherwise than its depth does.
    #[inline]
    fn pass_indentation(&mut self, scene: &Scene, next: &Move) {
        let passed = &scene.text.bytes[self.state.pos.min(next.end)..next.end];
        if passed.len() < 2 || matches!(next.effect, Effect::Nothing | Effect::Enter(_)) {
            return;
        }
        let space = leading(passed, is_space);
        let indent = count_back(space, |byte| byte != b'\n');
        let starts_line = indent < space.len();
        // After a long string, a writer often starts the next key at the margin.
        let is_string_at_margin = indent == 0 && matches!(next.effect, Effect::String(_));
        if !starts_line || is_string_at_margin {
            return;
        }
        let depth = self.state.nest.depth() - usize::from(next.effect == Effect::Close);
        let skew = indent.wrapping_sub(depth * scene.style.indent) as i16;
        if let Some(before) = self.skew.replace(skew)
            && before != skew
        {
            let toll = if before > skew { Toll::IndentedTooLittle } else { Toll::IndentedTooMuch };
            self.bill.charge(toll, 1);
        }
    }
}

/// Keys are short and tidy. One that is not has usually swallowed punctuation or prose.
#[inline]
fn is_odd_key(key: &[u8]) -> bool {
    let ragged = |byte: Option<&u8>| matches!(byte, Some(b' ' | b',' | b':'));
    ragged(key.first())
        || ragged(key.last())
        || key.len() > LONGEST_TIDY_KEY
        || key.iter().any(|&byte| const { &ByteSet::of(b"{}[]\n,") }.contains(byte))
}
