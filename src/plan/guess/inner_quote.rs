//! The guess that a quote inside a string is text: `"She said "no" twice"`.

use super::in_string::own_mark;
use super::{GuessContext, Proposal};
use crate::grammar::{Effect, Quote, State};
use crate::plan::cues::{self, quoted_key_len, structure_follows};
use crate::plan::tally::Tally;
use crate::plan::weights::Cue;
use crate::text::utf8::PUNCTUATION_START;
use crate::text::{
    at_line_end, is_blank, is_space, is_word_byte, last_bytes, skip, skip_back, starts_with_any,
};

/// How far back the `„` that opened a quotation is looked for.
const QUOTATION_REACH: usize = 96;

pub fn propose(context: &GuessContext) -> Option<Proposal> {
    let GuessContext { rest, state, reading, .. } = *context;
    let quote = context.quote()?;
    let mark = own_mark(rest, quote)?;
    let (len, kept) = match quote {
        Quote::Double | Quote::TripleDouble => (1, "\\\""),
        Quote::TripleSingle => (1, "'"),
        Quote::Marker(_) if mark.contains('"') => (mark.len(), "\\\""),
        _ => (mark.len(), mark),
    };
    let inner = InnerQuote {
        state,
        tally: &reading.tally,
        mark,
        is_single: matches!(quote, Quote::Single | Quote::CurlySingle),
        before: context.string_so_far(),
        rest,
        after: &rest[len..],
    };
    let proposal = context
        .replace(len, kept, Effect::Nothing)
        .cue(state.in_key(), Cue::InnerInKey)
        .cue(inner.precedes_closer(), Cue::InnerBeforeCloser);
    Some(if inner.is_apostrophe() {
        proposal.cue(true, Cue::InnerApostrophe)
    } else if reading.tally.quote_open || inner.follows_low_quote() {
        inner.weigh_as_second(proposal)
    } else {
        inner.weigh_as_first(proposal)
    })
}

/// A quote that could end its string, and the text around it.
struct InnerQuote<'a> {
    state: &'a State,
    tally: &'a Tally,
    mark: &'static str,
    is_single: bool,
    /// The string so far.
    before: &'a [u8],
    /// The text from the quote on.
    rest: &'a [u8],
    after: &'a [u8],
}

impl InnerQuote<'_> {
    /// The cues for a quote that would end a pair.
    #[inline]
    fn weigh_as_second(&self, proposal: Proposal) -> Proposal {
        let reopens = self.before.ends_with(b" ") && self.precedes_word();
        let could_end = !self.in_brackets() && structure_follows(self.after, self.state);
        Proposal { pairs_quote: self.tally.quote_open, ..proposal }
            .cue(true, Cue::InnerEndsPair)
            .cue(reopens, Cue::InnerReopens)
            .cue(could_end && self.state.nest.has_keys(), Cue::InnerPairEndsMember)
            .cue(could_end, Cue::InnerPairCouldEnd)
    }

    /// The cues for a quote that would open a pair, or stand alone.
    #[inline]
    fn weigh_as_first(&self, proposal: Proposal) -> Proposal {
        let opens = self.opens();
        let stands_alone = self.stands_alone();
        let starts_member = self.starts_member();
        let opens_another = opens && self.tally.has_inner_quotes;
        let opens_word = self.precedes_word() && !starts_member;
        // `print("` opens an argument, whatever follows.
        let opens_argument = opens && self.in_brackets();
        let could_end = !opens_argument && structure_follows(self.after, self.state);
        let starts_member_outside_code = starts_member && !self.before.ends_with(b"`");
        let follows_member = matches!(skip_back(self.before, is_blank), [.., b',' | b'\n' | b'{']);
        // The quotes of `-d "{"a": 1}"` nest, so the outer two stay out of the pairing.
        let is_around_json = opens && self.precedes_json() || self.follows_json();
        Proposal { pairs_quote: !stands_alone && !is_around_json, ..proposal }
            .cue(opens_another && opens_word, Cue::InnerOpensAnotherWord)
            .cue(opens_another && !opens_word, Cue::InnerOpensAnother)
            .cue(!opens && !stands_alone, Cue::InnerUnopened)
            .cue(could_end, Cue::InnerCouldEnd)
            .cue(starts_member_outside_code && follows_member, Cue::InnerStartsNextMember)
            .cue(starts_member_outside_code && !follows_member, Cue::InnerStartsMember)
            .cue(!opens && self.precedes_element(), Cue::InnerPrecedesElement)
            .cue(at_line_end(self.after) && !stands_alone, Cue::InnerEndsLine)
    }

    fn in_brackets(&self) -> bool {
        self.tally.brackets > 0
    }

    fn precedes_word(&self) -> bool {
        self.after.first().is_some_and(|next| next.is_ascii_alphanumeric() || !next.is_ascii())
    }

    /// `"}` at the end of a line.
    fn precedes_closer(&self) -> bool {
        !self.in_brackets() && !self.after.starts_with(b")") && cues::closes_container(self.after)
    }

    /// `'I didn't'`
    fn is_apostrophe(&self) -> bool {
        self.is_single
            && self.before.last().is_some_and(u8::is_ascii_alphanumeric)
            && self.precedes_word()
    }

    /// Whether a pair has opened with another mark: `„Feierabend"`.
    fn follows_low_quote(&self) -> bool {
        let near = last_bytes(self.before, QUOTATION_REACH);
        let last_quotation = memchr::memrchr_iter(PUNCTUATION_START, near)
            .map(|at| &near[at..])
            .find(|text| starts_with_any(text, ["“", "”", "„"]));
        last_quotation.is_some_and(|text| text.starts_with("„".as_bytes()) && !text.contains(&b'"'))
    }

    /// Whether a quotation could open here: after a space, an operator, a `\n` or the `f` of `f"`.
    fn opens(&self) -> bool {
        match self.before {
            [] | [.., b'\\', b'n' | b't'] | [.., b' ' | b'(' | b'=', b'f' | b'r' | b'b'] => true,
            [.., last] => b" \n\t([{=:,`'>+*/$-".contains(last) || !last.is_ascii(),
        }
    }

    /// `27" monitor`, `the teachers' lounge` or `rollin''`
    fn stands_alone(&self) -> bool {
        let Some(&last) = self.before.last() else { return false };
        last.is_ascii_digit() || self.is_single && (last == b's' || self.after.starts_with(b"'"))
    }

    /// The last quote of `"one"` in `["one" "two"]`
    fn precedes_element(&self) -> bool {
        !self.state.nest.has_keys()
            && !self.in_brackets()
            && self.after.first().is_some_and(|&next| is_space(next))
            && cues::skip_space(self.after).starts_with(self.mark.as_bytes())
    }

    /// The first quote of `"b"` in `{"a": "one, "b": 2}`
    fn starts_member(&self) -> bool {
        let has_value = |len| cues::starts_value(cues::skip_space(&self.rest[len..]));
        self.state.nest.has_keys()
            && !self.in_brackets()
            && quoted_key_len(self.rest).is_some_and(has_value)
    }

    fn precedes_json(&self) -> bool {
        let inside = skip(self.after, |byte| byte == b'[' || byte == b'{');
        inside.len() < self.after.len() && matches!(inside, [b'"', next, ..] if is_word_byte(*next))
    }

    fn follows_json(&self) -> bool {
        !self.in_brackets()
            && self.tally.has_inner_quotes
            && matches!(self.before, [.., b'}' | b']'])
    }
}
